//! Marks and parents' ages, which observe descent and change nothing.

use refugium_animals::{Rules, World};

use crate::support::{FIGHTER, empty_world, scatter};

fn list_marks(world: &World) -> Vec<u32> {
    world.iter_marked_animals().map(|(_, mark)| mark).collect()
}

#[test]
fn marks_and_parent_ages_are_the_same_in_partitions_and_after_restoring() {
    let mut unmarked = empty_world(24, 24, 3, Rules::default());
    scatter(&mut unmarked, FIGHTER, 20);
    unmarked.run_until(2000);
    let mut serial = unmarked.clone();
    serial.set_marks(&Vec::from_iter(1..=serial.population() as u32));
    let mut partitioned = serial.clone();
    let mut restored = World::from_state(serial.state()).unwrap();

    unmarked.run_until(8000);
    serial.run_until(8000);
    restored.run_until(8000);
    partitioned.run_partitioned_until(8000, 3);
    assert_eq!(serial.checksum(), unmarked.checksum());
    assert!(serial.animals().any(|animal| animal.born() > 2000) && !list_marks(&serial).contains(&0));
    for world in [&partitioned, &restored] {
        assert_eq!(list_marks(world), list_marks(&serial));
        assert_eq!(world.get_parent_age_sum(), serial.get_parent_age_sum());
    }
}
