//! What a user can do to a world between two ticks. An edit that is refused changes nothing.

use refugium_genome::{Genome, InstructionSet, SpeciesId};

use crate::error::{Error, check_range};
use crate::geometry::{Facing, Square};
use crate::meadow::MAX_FOOD;
use crate::population::Slot;
use crate::random::{Geometric, Rng};
use crate::rules::{Limits, MAX_CPUTIME, MeadowRules, Rules};
use crate::totals::Cause;
use crate::transitions::TransitionCache;
use crate::world::{SchedulerCache, World};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub genome: Genome,
    pub site: Site,
    /// Random if not given.
    pub facing: Option<Facing>,
    /// `start_cputime` if not given.
    pub cputime: Option<i64>,
    /// A species drawn from the genebank is on record from the start.
    pub drawn: bool,
    /// The founder that it descends from; itself if not given.
    pub family: Option<SpeciesId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    At(Square),
    /// So many animals, each on a random empty square.
    Random(u64),
}

/// A rectangle of squares. What lies beyond the grid's edge is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Placement {
    pub fn new(genome: Genome, site: Site) -> Placement {
        Placement { genome, site, facing: None, cputime: None, drawn: false, family: None }
    }
}

impl Area {
    pub const EVERYWHERE: Area = Area { x: 0, y: 0, width: u32::MAX, height: u32::MAX };
}

/// Refuses a genome with an instruction outside `instruction_set`.
pub fn check_instruction_set(genome: &Genome, instruction_set: InstructionSet) -> Result<(), Error> {
    for (position, word) in genome.words().iter().enumerate() {
        if !instruction_set.contains(word.op()) {
            return Err(Error::UnknownInstruction { instruction: word.op().name(), position });
        }
    }
    Ok(())
}

impl World {
    pub fn place(&mut self, placement: &Placement) -> Result<(), Error> {
        let Placement { genome, site, facing, drawn, family, .. } = placement;
        let cputime = placement.cputime.unwrap_or(self.rules.start_cputime);
        check_range("cputime", cputime, 1..=MAX_CPUTIME)?;
        let (words, max_memory) = (genome.words().len(), self.rules.max_memory);
        if words > max_memory as usize {
            return Err(Error::GenomeTooLong { words, max_memory });
        }
        check_instruction_set(genome, self.instruction_set())?;
        let count = self.room_for(*site)?;
        if count == 0 {
            return Ok(());
        }
        self.scheduler_cache = SchedulerCache::default();
        self.population.reserve(count);
        let episode = self.census.episode_of_placed(genome, *family, *drawn, self.tick);
        for _ in 0..count {
            let square = match *site {
                Site::At(square) => square,
                Site::Random(_) => self.random_empty_square(),
            };
            let facing = facing.unwrap_or_else(|| Facing::ALL[self.rng.next_below(Facing::ALL.len())]);
            self.create_animal(episode, 0, square, facing, cputime);
            self.totals.accounts.placed += cputime as i128;
        }
        Ok(())
    }

    /// Removes a share of the animals in an area, to the nearest animal, chosen at random.
    /// Returns how many that was.
    pub fn remove(&mut self, area: Area, share: f64) -> Result<usize, Error> {
        self.remove_rounding(area, share, 0.5)
    }

    /// As [`World::remove`], but adds `rounding`, which is from 0 to under 1, and rounds the count down.
    pub fn remove_rounding(&mut self, area: Area, share: f64, rounding: f64) -> Result<usize, Error> {
        check_range("share", share, 0.0..=1.0)?;
        let mut slots: Vec<_> =
            self.squares_in(area).filter_map(|square| self.grid.occupant(square)).collect();
        let count = slots.len().min((slots.len() as f64 * share + rounding) as usize);
        for _ in 0..count {
            let slot = slots.swap_remove(self.rng.next_below(slots.len()));
            self.remove_by_edit(slot);
        }
        Ok(count)
    }

    /// Memories and threads beyond a lowered limit stay, but cannot grow.
    pub fn set_rules(&mut self, rules: Rules) -> Result<(), Error> {
        rules.validate()?;
        let old = std::mem::replace(&mut self.rules, rules);
        (self.mutation, self.mortality) =
            (Geometric::new(rules.mutation_rate), Geometric::new(rules.mortality));
        self.decode_all_animals();
        self.replace_cache(TransitionCache::new(
            Limits::new(&rules, self.meadow_rules()),
            self.list_known_tasks(),
        ));
        for slot in self.population.list_slots() {
            let (hot, cold) = self.population.get_both_mut(slot);
            if rules.mutation_rate != old.mutation_rate {
                hot.writes_until_mutation = cold.rng.sample_trials(self.mutation);
            }
            if rules.mortality != old.mortality {
                cold.dies_at = cold.rng.sample_trials(self.mortality).saturating_add(self.tick + 1);
            }
        }
        Ok(())
    }

    /// Replaces every random stream. Each animal's next mutation and its death by `mortality` are sampled
    /// again, which biases neither, since both waiting times are geometric.
    pub fn reseed(&mut self, seed: u64) {
        self.decode_all_animals();
        self.seed = seed;
        self.rng = Rng::for_world(seed);
        for slot in self.population.list_slots() {
            let (hot, cold) = self.population.get_both_mut(slot);
            cold.rng = Rng::for_animal(seed, self.tick, self.grid.index(hot.square()));
            hot.writes_until_mutation = cold.rng.sample_trials(self.mutation);
            cold.dies_at = cold.rng.sample_trials(self.mortality).saturating_add(self.tick + 1);
        }
    }

    pub fn set_meadow_rules(&mut self, rules: MeadowRules) -> Result<(), Error> {
        rules.validate()?;
        let meadow = self.meadow.as_mut().ok_or(Error::NoFood)?;
        meadow.rules.check_change(&rules)?;
        meadow.set_rules(rules);
        Ok(())
    }

    pub fn set_food(&mut self, square: Square, food: u32) -> Result<(), Error> {
        self.check_inside(square)?;
        check_range("food", food, 0..=MAX_FOOD)?;
        self.meadow.as_mut().ok_or(Error::NoFood)?.set_food(self.grid.index(square), food);
        Ok(())
    }

    /// Lets time pass in a world where nobody lives, as it must if animals are to be placed later.
    pub fn idle_until(&mut self, tick: u64) {
        if self.population.len() > 0 || tick <= self.tick {
            return;
        }
        if let Some(meadow) = &mut self.meadow {
            let every = meadow.rules.grow_every as u64;
            meadow.grow(tick / every - self.tick / every);
        }
        self.tick = tick;
    }

    pub(crate) fn remove_by_edit(&mut self, slot: Slot) {
        self.scheduler_cache = SchedulerCache::default();
        self.remove_dead_animal(slot, Cause::Removed, None);
    }

    fn room_for(&self, site: Site) -> Result<usize, Error> {
        let free = (self.count_habitable_squares() - self.population.len()) as u64;
        match site {
            Site::Random(requested) if requested > free => Err(Error::NoRoom { requested, free }),
            Site::Random(requested) => Ok(requested as usize),
            Site::At(square) => {
                self.check_inside(square)?;
                if self.grid.is_wall(square) {
                    return Err(Error::Wall { x: square.x, y: square.y });
                }
                self.grid
                    .occupant(square)
                    .map_or(Ok(1), |_| Err(Error::Occupied { x: square.x, y: square.y }))
            }
        }
    }

    pub(crate) fn check_inside(&self, square: Square) -> Result<(), Error> {
        let outside = Error::Outside { x: square.x, y: square.y, width: self.width(), height: self.height() };
        if self.grid.contains(square) { Ok(()) } else { Err(outside) }
    }

    fn random_empty_square(&mut self) -> Square {
        loop {
            let index = self.rng.next_below(self.grid.squares()) as u32;
            let square = Square { x: index % self.width(), y: index / self.width() };
            if self.grid.is_free(square) {
                return square;
            }
        }
    }

    fn squares_in(&self, area: Area) -> impl Iterator<Item = Square> + use<> {
        let columns = area.x..area.x.saturating_add(area.width).min(self.width());
        let rows = area.y..area.y.saturating_add(area.height).min(self.height());
        rows.flat_map(move |y| columns.clone().map(move |x| Square { x, y }))
    }
}
