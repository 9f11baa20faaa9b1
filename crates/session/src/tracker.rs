//! Follows one animal or cell through time, in both directions.

use refugium_animals::{self as animals, Animal, AnimalEventKind, Cause, Square, Task, TrackedDeath};
use refugium_cells::{self as cells, Area, Cell, Occupant};
use refugium_history::history::History;
use refugium_render::colors;
use refugium_scenario::format::format_thousands;
use refugium_simulation::world::World;
use refugium_workshop::trace::ThreadView;

use crate::activity::describe_activity;
use crate::protocol::entity::{AbsenceReason, AnimalDetail, Bracket, CellDetail, CellNeighbor, EntityDetail};

/// The greatest distance from a click at which an entity is found, in squares.
const MAX_REACH: u32 = 64;

pub struct EntityTracker {
    /// As last observed alive.
    detail: EntityDetail,
    death: Option<TrackedDeath>,
    /// At the last observation.
    is_present: bool,
}

impl EntityTracker {
    /// Tracks the entity with `id` if it is alive, or else the nearest within `reach` of `square`.
    pub fn find(history: &History, square: Square, id: Option<u64>, reach: u32) -> Option<EntityTracker> {
        let world = history.run().world();
        let nearby = get_area_around(square, reach.min(MAX_REACH).into()).overlap(world.area());
        let get_distance = |x: u32, y: u32| x.abs_diff(square.x).pow(2) + y.abs_diff(square.y).pow(2);
        let detail = match world {
            World::Animals(world) => {
                let animal = id.and_then(|id| world.animal(id)).or_else(|| {
                    let animals = nearby.squares().filter_map(|(x, y)| world.animal_at(Square { x, y }));
                    animals.min_by_key(|animal| get_distance(animal.square().x, animal.square().y))
                });
                describe_animal(animal?, world, history)
            }
            World::Cells(world) => {
                let known = id.and_then(|id| find_cell(world, id, get_area_around(square, MAX_REACH.into())));
                let cell =
                    known.or_else(|| world.cells(nearby).min_by_key(|cell| get_distance(cell.x, cell.y)));
                describe_cell(cell?, world)
            }
        };
        Some(EntityTracker { detail, death: None, is_present: true })
    }

    /// Call before `world` changes.
    pub fn attach(&self, world: &mut World) {
        let EntityDetail { id, x, y, observed_tick, .. } = self.detail;
        match world {
            World::Animals(world) => world.follow(Some(id)),
            World::Cells(world) if id == 0 && world.tick() == observed_tick && self.is_present => {
                world.mark_cell(x, y)
            }
            World::Cells(_) => {}
        }
    }

    /// Whether the entity was alive when it was last observed, or is yet to be born on `tick`.
    pub fn may_be_alive_after(&self, tick: u64) -> bool {
        self.is_present || tick <= self.detail.observed_tick
    }

    /// Call after `world` has changed.
    pub fn record_death(&mut self, world: &World) {
        if let Some(death) = world.animals().and_then(|world| world.tracked_death()) {
            self.death = Some(death);
        }
    }

    /// Call when a branch begins at `tick`, having observed that tick. Returns `false` if the entity is
    /// not born yet, because the new branch gives its id to another.
    pub fn enter_branch(&mut self, tick: u64) -> bool {
        self.death.take_if(|death| death.event.tick > tick);
        self.detail.observed_tick <= tick
    }

    pub fn observe(&mut self, history: &History) -> EntityDetail {
        let alive = self.find_alive(history);
        self.is_present = alive.is_some();
        if let Some(detail) = alive {
            self.detail = detail;
            return self.detail.clone();
        }
        let tick = history.run().tick();
        let mut detail = self.detail.clone();
        if let (Some(animal), Some(world)) = (&mut detail.animal, history.run().world().animals()) {
            animal.parent_alive = animal.parent.is_some_and(|parent| world.animal(parent).is_some());
        }
        match (self.death.filter(|death| death.event.tick <= tick), &mut detail.animal) {
            (Some(death), Some(animal)) => {
                animal.age = death.event.tick - death.born;
                animal.children = death.children;
                animal.cputime = death.cputime;
                detail.x = death.event.square.x;
                detail.y = death.event.square.y;
                detail.absence = describe_death(&death);
            }
            _ => detail.absence = Some(self.describe_absence(history.run().world())),
        }
        detail
    }

    fn find_alive(&self, history: &History) -> Option<EntityDetail> {
        let EntityDetail { id, x, y, observed_tick, .. } = self.detail;
        let square = Square { x, y };
        match history.run().world() {
            World::Animals(world) => {
                let unmoved = world.animal_at(square).filter(|animal| animal.id() == id);
                Some(describe_animal(unmoved.or_else(|| world.animal(id))?, world, history))
            }
            World::Cells(world) => {
                // A cell moves at most one square a tick.
                let area = get_area_around(square, world.tick().abs_diff(observed_tick));
                let cell = match id {
                    0 if world.tick() == observed_tick => world.cells(area).next(),
                    0 => world.find_marked_cell(area),
                    _ => find_cell(world, id, area),
                };
                Some(describe_cell(cell?, world))
            }
        }
    }

    /// For an absence without a recorded death.
    fn describe_absence(&self, world: &World) -> AbsenceReason {
        let tick = world.tick();
        let observed = format_thousands(self.detail.observed_tick);
        let text = if self.detail.id == 0 && !world.cells().is_some_and(cells::World::has_mark) {
            format!("This cell has no number, so it can be followed only from tick {observed} on.")
        } else if tick < self.detail.observed_tick {
            format!("Not born yet. This is how it will be on tick {observed}.")
        } else if self.detail.cell.is_some() {
            format!("Gone: eaten, starved or removed after tick {observed}. This is how it was then.")
        } else {
            format!(
                "Died in ticks that were skipped. This is how it was on tick {observed}; play on from there to \
                 see why."
            )
        };
        AbsenceReason { text, last_alive_tick: Some(self.detail.observed_tick), killer: None }
    }
}

fn describe_death(death: &TrackedDeath) -> Option<AbsenceReason> {
    let AnimalEventKind::Death { cause, killer } = death.event.kind else { return None };
    let cause = match cause {
        Cause::Battle => &format!("killed in battle by animal {}", format_thousands(killer.unwrap_or(0))),
        Cause::Exhaustion => "exhaustion, since it had no cputime left for its next instruction",
        Cause::Fault => "a fault, since it used a pointer that was outside its memory",
        Cause::Mortality => "chance, under the mortality rule",
        Cause::Starvation => "starvation, after too many missed meals",
        Cause::Removed => "removed from the world",
    };
    let tick = death.event.tick;
    let text = format!("Died on tick {}: {cause}.", format_thousands(tick));
    Some(AbsenceReason { text, last_alive_tick: Some(tick.saturating_sub(1)), killer })
}

fn describe_animal(animal: Animal, world: &animals::World, history: &History) -> EntityDetail {
    let episode = world.episode_of(animal);
    let detail = AnimalDetail {
        episode: episode.id,
        species: history.names.get_name(episode.genome.id()),
        colour: colors::to_css(colors::species_color(episode.hue)),
        facing: animal.facing(),
        cputime: animal.cputime(),
        age: world.tick() - animal.born(),
        generation: animal.generation(),
        children: animal.children(),
        parent: animal.parent(),
        parent_alive: animal.parent().and_then(|parent| world.animal(parent)).is_some(),
        food: world.food_at(animal.square()),
        fertility: world.fertility_at(animal.square()),
        missed_meals: animal.missed_meals(),
        activity: describe_activity(animal, world),
        tasks: world.has_logic().then(|| animal.tasks().iter().map(Task::name).collect()),
        genome_words: episode.genome.words().len(),
        memory: animal.memory().iter().map(ToString::to_string).collect(),
        threads: ThreadView::all_of(animal, world).collect(),
    };
    let Square { x, y } = animal.square();
    let observed_tick = world.tick();
    EntityDetail { id: animal.id(), x, y, animal: Some(detail), cell: None, absence: None, observed_tick }
}

fn describe_cell(cell: Cell, world: &cells::World) -> EntityDetail {
    let Cell { x, y, countdown, hunger, number } = cell;
    let mut around = Vec::new();
    for index in 0..9 {
        let position = x.checked_add_signed(index % 3 - 1).zip(y.checked_add_signed(index / 3 - 1));
        let square = position.and_then(|(x, y)| world.squares(Area { x, y, width: 1, height: 1 }, 1).pop());
        let occupied = square.is_some_and(|square| square.occupant != Occupant::Nobody);
        around.push(CellNeighbor { index, food: square.map(|square| square.food), occupied });
    }
    let scores = world.inspect(x, y).map(|inspection| inspection.scores).unwrap_or_default();
    let mut brackets = Vec::new();
    for (index, direction) in ["up", "right", "down", "left"].into_iter().enumerate() {
        let offsets = cells::reference::BRACKETS[index];
        brackets.push(Bracket {
            direction,
            indices: offsets.iter().map(|(right, down)| 4 + right + 3 * down).collect(),
            mean: f64::from(scores[index]) / offsets.len() as f64,
            best: scores.iter().all(|&other| other <= scores[index]),
        });
    }
    let detail =
        CellDetail { countdown, hunger, hunger_limit: world.rules().hunger_limit(), around, brackets };
    let observed_tick = world.tick();
    EntityDetail {
        id: number.unwrap_or(0),
        x,
        y,
        animal: None,
        cell: Some(detail),
        absence: None,
        observed_tick,
    }
}

fn find_cell(world: &cells::World, id: u64, area: Area) -> Option<Cell> {
    world.cells(area).find(|cell| cell.number == Some(id))
}

fn get_area_around(Square { x, y }: Square, reach: u64) -> Area {
    let reach = reach.min(cells::MAX_SIDE.into()) as u32;
    let left = x.saturating_sub(reach);
    let top = y.saturating_sub(reach);
    Area { x: left, y: top, width: x - left + reach + 1, height: y - top + reach + 1 }
}
