//! A world that is saved and restored goes on as if it had not been.

use proptest::prelude::*;
use refugium_animals::{Rules, State, World};

use crate::support::*;

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn restoring_at_every_stop_changes_nothing(trial in any_trial()) {
        let (mut unbroken, mut restored) = (trial.world(), trial.world());
        unbroken.run_until(*trial.stops.last().unwrap());
        for stop in trial.stops {
            restored.run_until(stop);
            restored = World::from_state(restored.state()).unwrap();
        }
        prop_assert_eq!(restored.checksum(), unbroken.checksum());
        prop_assert_eq!(restored.state(), unbroken.state());
    }

    #[test]
    fn corrupt_animals_are_refused_or_run(trial in any_trial(), index: prop::sample::Index, byte: u8) {
        let mut world = trial.world();
        world.run_until(trial.stops[0]);
        let mut bytes = postcard::to_vec(&world.state().animals).unwrap();
        *index.get_mut(&mut bytes) = byte;
        if let Ok(animals) = postcard::from_bytes(&bytes)
            && let Ok(mut world) = World::from_state(State { animals, ..world.state() })
        {
            world.run_until(world.tick() + 500);
            prop_assert_eq!(world.animals().count(), world.population());
        }
    }
}

#[test]
fn an_impossible_state_is_refused_with_the_reason() {
    let mut world = empty_world(5, 5, 1, flawless());
    scatter(&mut world, FIGHTER, 2);
    let get_error = |corrupt: fn(&mut State)| {
        let mut state = world.state();
        corrupt(&mut state);
        World::from_state(state).err().unwrap().to_string()
    };
    assert!(get_error(|state| state.animals[1].x = 5).contains("animal 2 is on (5, "));
    assert!(get_error(|state| state.animals[0].threads[0].speed = 0).contains("has speed 0"));
    assert!(get_error(|state| state.animals.truncate(1)).contains("population 2, but 1 stored"));
}

#[test]
fn watching_and_following_change_nothing() {
    let mut unwatched = empty_world(12, 12, 1, Default::default());
    scatter(&mut unwatched, FIGHTER, 40);
    let mut watched = unwatched.clone();
    watched.watch(true);
    watched.follow(Some(3));
    [&mut watched, &mut unwatched].into_iter().for_each(|world| world.run_until(30_000));
    assert_eq!(watched.state(), unwatched.state());
    assert_eq!(watched.tracked_death().map(|death| death.event.animal), Some(3));
    assert_eq!((watched.take_animal_events().len(), unwatched.take_animal_events().len()), (4096, 0));
}

#[test]
fn tracked_death_has_the_values_of_the_last_tick() {
    let mut world = empty_world(12, 12, 1, Rules { mortality: 0.0005, ..flawless() });
    scatter(&mut world, FIGHTER, 1);
    world.follow(Some(1));
    let mut reference = world.clone();
    world.run_until(30_000);
    let death = world.tracked_death().unwrap();
    reference.run_reference_until(death.event.tick - 1);
    let animal = reference.animal(1).unwrap();
    assert!(animal.children() > 0);
    assert_eq!((death.born, death.children), (0, animal.children()));
    reference.run_reference_until(death.event.tick);
    assert_eq!(reference.tracked_death(), Some(death));
}
