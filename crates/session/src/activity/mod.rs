//! Says in one sentence what an animal is doing.

mod look_ahead;
#[cfg(test)]
mod tests;

use look_ahead::{Action, find_next_action};
use refugium_animals::{Animal, Facing, Square, World};
use refugium_genome::Op;
use refugium_scenario::format::{format_count, format_thousands};

/// Of an animal with many threads, only the first few are described.
const MAX_THREAD_CLAUSES: usize = 3;

pub fn describe_activity(animal: Animal, world: &World) -> String {
    let mut clauses = Vec::new();
    let mut upcoming_sleep = None;
    for thread in animal.threads().iter() {
        let next = find_next_action(animal, thread, world);
        let is_awake = thread.sleep(world.tick()) == 0;
        upcoming_sleep = upcoming_sleep.or(next.sleep_ticks.filter(|_| is_awake));
        let Some(action) = next.action else { continue };
        let is_imminent = is_awake && next.sleep_ticks.is_none();
        let Some(clause) = describe_action(action, is_imminent, animal, world) else { continue };
        if clauses.len() < MAX_THREAD_CLAUSES && !clauses.contains(&clause) {
            clauses.push(clause);
        }
    }
    let sleep_ticks = animal.threads().iter().map(|thread| thread.sleep(world.tick())).min().unwrap_or(0);
    if sleep_ticks > 0 {
        clauses.push(format!("asleep for {}", format_count(sleep_ticks.into(), "more tick")));
    } else if clauses.is_empty() {
        clauses.push(match upcoming_sleep {
            Some(ticks) => format!("about to sleep for {}", format_count(ticks.into(), "tick")),
            None => "running code that neither moves nor copies".into(),
        });
    }
    clauses.extend(describe_hunger(animal, world));
    let mut sentence = clauses.join("; ") + ".";
    sentence[..1].make_ascii_uppercase();
    sentence
}

/// An action that is not imminent comes after a sleep, and is mentioned only if the animal waits for it.
fn describe_action(action: Action, is_imminent: bool, animal: Animal, world: &World) -> Option<String> {
    if let Action::Divide(facing) = action
        && let Some(obstacle) = find_obstacle(animal, facing, world)
    {
        let cause = match obstacle {
            Obstacle::Animal => "occupied",
            Obstacle::Wall => "a wall",
        };
        return Some(format!("waiting to divide, because the square ahead is {cause}"));
    }
    is_imminent.then(|| match action {
        Action::Store { op, address } => describe_store(op, address, animal, world),
        Action::Divide(_) => "about to divide".into(),
        Action::Move(facing) => match find_obstacle(animal, facing, world) {
            Some(Obstacle::Animal) => "attacking the animal ahead".into(),
            Some(Obstacle::Wall) => "walking into a wall".into(),
            None => "walking".into(),
        },
        Action::Allocate { word_count, is_affordable } => {
            let verb = if is_affordable { "buying" } else { "short of the cputime for" };
            format!("{verb} {} of memory", format_count(word_count as u64, "word"))
        }
        Action::Smell => "smelling for food".into(),
        Action::Look => "looking ahead".into(),
        Action::Fault => "about to die of a pointer outside its memory".into(),
    })
}

/// The child's words are those beyond the genome, as in the inspector's listing.
fn describe_store(op: Op, address: usize, animal: Animal, world: &World) -> String {
    let genome_length = world.episode_of(animal).genome.words().len();
    let Some(offset) = address.checked_sub(genome_length) else {
        return format!("overwriting its own code at address {address}");
    };
    format!(
        "{} word {} of {}",
        if op == Op::Copy { "copying" } else { "writing" },
        format_thousands(offset as u64 + 1),
        format_thousands((animal.memory_len() - genome_length) as u64)
    )
}

/// An animal on a bare square is starving once it has missed over half of the meals that it can miss.
fn describe_hunger(animal: Animal, world: &World) -> Option<String> {
    let missed_count = animal.missed_meals();
    let is_starving =
        missed_count > world.meadow_rules()?.max_missed_meals / 2 && world.food_at(animal.square())? == 0;
    is_starving.then(|| format!("starving, after {}", format_count(missed_count.into(), "missed meal")))
}

enum Obstacle {
    Animal,
    Wall,
}

fn find_obstacle(animal: Animal, facing: Facing, world: &World) -> Option<Obstacle> {
    let (Square { x, y }, width, height) = (animal.square(), world.width(), world.height());
    let square = match facing {
        Facing::North => Square { x, y: (y + height - 1) % height },
        Facing::East => Square { x: (x + 1) % width, y },
        Facing::South => Square { x, y: (y + 1) % height },
        Facing::West => Square { x: (x + width - 1) % width, y },
    };
    if world.is_wall(square) {
        Some(Obstacle::Wall)
    } else {
        world.animal_at(square).map(|_| Obstacle::Animal)
    }
}
