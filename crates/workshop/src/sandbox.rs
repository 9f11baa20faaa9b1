//! A small world in which one animal is raised and traced.

use refugium_animals::{Animal, AnimalEventKind, Area, Cause, Facing, Placement, Site, Square, World};
use refugium_genome::Genome;
use refugium_scenario::Result;

use crate::habitat::Habitat;
use crate::step::Origin;
use crate::tracer::{InstructionTracer, Observer};

/// The id of the animal that is traced, which is placed first.
pub(crate) const SUBJECT_ID: u64 = 1;
/// How far ahead of it a neighbor stands: near enough to be seen.
const NEIGHBOR_DISTANCE: u32 = 3;

/// How an animal is raised. By default it is alone, with a founder's cputime.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SandboxOptions {
    pub cputime: Option<i64>,
    /// Another animal, which starts three squares ahead with a tenth of a founder's cputime.
    pub neighbor: Option<Genome>,
    /// Otherwise children are taken away in the tick of their birth.
    pub keep_children: bool,
}

pub(crate) struct Sandbox {
    pub world: World,
    tracer: InstructionTracer,
    /// Unless children are kept: how many animals were placed.
    placed_count: Option<u64>,
}

impl Sandbox {
    pub fn new(genome: &Genome, habitat: &Habitat, options: &SandboxOptions) -> Result<Sandbox> {
        Sandbox::with_origins(genome, (0..genome.words().len()).map(Some).collect(), habitat, options)
    }

    /// For a descendant, whose words are traced back to the subject's.
    pub fn with_origins(
        genome: &Genome,
        origins: Vec<Origin>,
        habitat: &Habitat,
        options: &SandboxOptions,
    ) -> Result<Sandbox> {
        let mut world = habitat.create_sandbox_world()?;
        let square = place_subject(&mut world, genome, options.cputime)?;
        if let Some(neighbor) = &options.neighbor {
            let cputime = (habitat.rules().start_cputime / 10).max(1);
            place_facing_north(
                &mut world,
                neighbor,
                Square { y: square.y - NEIGHBOR_DISTANCE, ..square },
                Some(cputime),
            )?;
        }
        world.follow(Some(SUBJECT_ID));
        let mut tracer = InstructionTracer::default();
        tracer.origins.insert(SUBJECT_ID, origins);
        Ok(Sandbox {
            placed_count: (!options.keep_children).then_some(world.population() as u64),
            world,
            tracer,
        })
    }

    /// Stops at the end of `last_tick`, or of the tick in which the animal dies or the observer is done.
    pub fn run(&mut self, last_tick: u64, observer: &mut impl Observer) {
        while self.world.tick() < last_tick && !observer.is_done() {
            let Some(subject) = self.subject() else { break };
            let tick = self.world.tick();
            let sleep_ticks = subject.threads().iter().map(|thread| thread.sleep(tick)).min().unwrap_or(0);
            let births = self.world.birth_count();
            if sleep_ticks > 0 && (self.world.population() == 1 || self.placed_count.is_none()) {
                self.world.run_until(last_tick.min(tick + sleep_ticks as u64));
            } else {
                self.tracer.run_tick(&mut self.world, observer);
            }
            if self.world.birth_count() > births {
                self.remove_children();
            }
        }
    }

    pub fn subject(&self) -> Option<Animal<'_>> {
        self.world.tracked_death().is_none().then(|| self.world.animal(SUBJECT_ID)).flatten()
    }

    pub fn origins(&self) -> &[Origin] {
        self.tracer.origins.get(&SUBJECT_ID).map_or(&[], Vec::as_slice)
    }

    /// When and how the animal died, if it has.
    pub fn death(&self) -> Option<(u64, Cause)> {
        let event = self.world.tracked_death()?.event;
        let AnimalEventKind::Death { cause, .. } = event.kind else { return None };
        Some((event.tick, cause))
    }

    fn remove_children(&mut self) {
        let Some(placed_count) = self.placed_count else { return };
        let children = self.world.animals().filter(|animal| animal.id() > placed_count);
        for Square { x, y } in children.map(Animal::square).collect::<Vec<_>>() {
            self.world.remove(Area { x, y, width: 1, height: 1 }, 1.0).expect("the fraction is in range");
        }
        self.world.take_events();
    }
}

/// Places `genome` in the middle of `world`, and returns that square.
pub(crate) fn place_subject(world: &mut World, genome: &Genome, cputime: Option<i64>) -> Result<Square> {
    let square = Square { x: world.width() / 2, y: world.height() / 2 };
    place_facing_north(world, genome, square, cputime)?;
    Ok(square)
}

fn place_facing_north(
    world: &mut World,
    genome: &Genome,
    square: Square,
    cputime: Option<i64>,
) -> Result<()> {
    let placement = Placement::new(genome.clone(), Site::At(square));
    Ok(world.place(&Placement { facing: Some(Facing::North), cputime, ..placement })?)
}
