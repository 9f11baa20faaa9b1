//! A world without copying errors, in which one founder is watched.

use refugium_animals::{
    Animal, AnimalEvent, AnimalEventKind, Facing, MeadowRules, MeadowSetup, Placement, Rules, Setup, Site,
    Square, World, founders,
};
use refugium_genome::{Genome, assemble};

pub const SIDE: u32 = 41;
/// Where the founder starts, facing north.
pub const MIDDLE: Square = Square { x: SIDE / 2, y: SIDE / 2 };
const FOUNDER: u64 = 1;

pub struct Pen {
    pub world: World,
}

/// A step of the founder: its tick, and the initial of its compass direction.
pub type Step = (u64, char);

pub fn genome(name: &str) -> Genome {
    let mut all = founders::animals().into_iter().chain(founders::meadow());
    all.find(|founder| founder.name == name).unwrap().genome
}

/// The square so far east and north of the middle.
pub fn square(east: i32, north: i32) -> Square {
    Square { x: MIDDLE.x.strict_add_signed(east), y: MIDDLE.y.strict_add_signed(-north) }
}

impl Pen {
    /// In the meadow, every square has 20 units of food.
    pub fn of(name: &str) -> Pen {
        Pen::with_cputime(name, 3000)
    }

    pub fn with_cputime(name: &str, cputime: i64) -> Pen {
        let grazes = founders::meadow().iter().any(|founder| founder.name == name);
        let food = vec![20; (SIDE * SIDE) as usize];
        let meadow = grazes.then(|| MeadowSetup { rules: MeadowRules::default(), food });
        let rules = Rules { mutation_rate: 0.0, ..Rules::default() };
        let mut world = World::new(Setup { width: SIDE, height: SIDE, seed: 1, rules, meadow }).unwrap();
        world.watch(true);
        Pen { world }.with(genome(name), MIDDLE, cputime)
    }

    /// Leaves no room in memory for a child, so that births cannot disturb the walk.
    pub fn barren(self) -> Pen {
        let max_memory = 2 * self.founder().memory_len() as u32 - 1;
        self.with_rules(|rules| rules.max_memory = max_memory)
    }

    pub fn with_rules(mut self, change: impl FnOnce(&mut Rules)) -> Pen {
        let mut rules = *self.world.rules();
        change(&mut rules);
        self.world.set_rules(rules).unwrap();
        self
    }

    pub fn with(mut self, genome: Genome, square: Square, cputime: i64) -> Pen {
        let placement = Placement::new(genome, Site::At(square));
        self.world
            .place(&Placement { facing: Some(Facing::North), cputime: Some(cputime), ..placement })
            .unwrap();
        self
    }

    /// Adds an animal of another species, which neither moves nor grows richer.
    pub fn with_stranger(self, square: Square, cputime: i64) -> Pen {
        self.with(assemble("nop 1\njmpB 1").unwrap(), square, cputime)
    }

    /// Lays food that does not grow, by squares east and north of the middle.
    pub fn with_food(mut self, food: impl Fn(i32, i32) -> u32) -> Pen {
        self.world.set_meadow_rules(MeadowRules { max_food: 0, ..MeadowRules::default() }).unwrap();
        let offsets = -(MIDDLE.x as i32)..=MIDDLE.x as i32;
        for east in offsets.clone() {
            for north in offsets.clone() {
                self.world.set_food(square(east, north), food(east, north)).unwrap();
            }
        }
        self
    }

    pub fn founder(&self) -> Animal<'_> {
        self.world.animal(FOUNDER).expect("the founder is alive")
    }

    pub fn founder_is_alive(&self) -> bool {
        self.world.animal(FOUNDER).is_some()
    }

    /// Runs for so many more ticks, and returns the founder's steps.
    pub fn steps(&mut self, ticks: u64) -> Vec<Step> {
        let (mut last, mut steps) = ((self.world.tick(), self.founder().square()), Vec::new());
        self.world.run_observed_until(self.world.tick() + ticks, |now| {
            if now.animal.id() == FOUNDER {
                if now.animal.square() != last.1 {
                    steps.push((last.0, direction(last.1, now.animal.square())));
                }
                last = (now.tick, now.animal.square());
            }
        });
        steps
    }

    /// The directions of [`Pen::steps`], such as `"NNE"`.
    pub fn route(&mut self, ticks: u64) -> String {
        self.steps(ticks).into_iter().map(|(_, direction)| direction).collect()
    }

    /// Runs for so many more ticks, and returns the births of the founder's children.
    pub fn births(&mut self, ticks: u64) -> Vec<AnimalEvent> {
        self.collect_events(ticks, |kind| kind == AnimalEventKind::Birth { parent: FOUNDER })
    }

    /// Runs for so many more ticks, and returns the founder's attacks.
    pub fn attacks(&mut self, ticks: u64) -> Vec<AnimalEvent> {
        self.collect_events(ticks, |kind| matches!(kind, AnimalEventKind::Attack { attacker: FOUNDER, .. }))
    }

    /// Runs to the end of the tick in which the founder's next child is born, and returns the child.
    pub fn next_child(&mut self) -> Animal<'_> {
        let birth = (0..10_000).find_map(|_| self.births(1).pop()).expect("a child is born");
        self.world.animal(birth.animal).unwrap()
    }

    fn collect_events(
        &mut self,
        ticks: u64,
        predicate: impl Fn(AnimalEventKind) -> bool,
    ) -> Vec<AnimalEvent> {
        self.world.take_animal_events();
        self.world.run_until(self.world.tick() + ticks);
        self.world.take_animal_events().into_iter().filter(|it| predicate(it.kind)).collect()
    }
}

fn direction(from: Square, to: Square) -> char {
    match ((to.x + SIDE - from.x) % SIDE, (to.y + SIDE - from.y) % SIDE) {
        (1, _) => 'E',
        (_, 1) => 'S',
        (0, _) => 'N',
        _ => 'W',
    }
}

#[track_caller]
pub fn assert_starts(route: String, start: &str) {
    assert!(route.starts_with(start), "{route} does not start with {start}");
}
