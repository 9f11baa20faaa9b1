//! Every unit of cputime, every animal and every turn is accounted for.

use std::collections::BTreeMap;

use proptest::prelude::*;
use refugium_animals::Totals;

use crate::support::*;

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_living_hold_what_was_gained_and_not_spent(trial in any_trial()) {
        let mut world = trial.world();
        let placed = world.population() as u64;
        for stop in trial.stops {
            world.run_until(stop);
            let (totals, deaths) = (world.totals(), world.totals().deaths);
            let held: i128 = world.animals().map(|animal| animal.cputime() as i128).sum();
            prop_assert_eq!(held, totals.accounts.balance());
            prop_assert!(world.animals().all(|animal| animal.cputime() > 0));
            let dead = deaths.battle + deaths.exhaustion + deaths.fault + deaths.mortality + deaths.starvation;
            prop_assert_eq!(world.population() as u64, placed + totals.births - dead);
        }
    }

    /// The engine's books are checked against a count that the test keeps itself.
    #[test]
    fn income_and_instructions_are_what_an_observer_counts(trial in any_trial()) {
        let (mut fast, mut observed) = (trial.world(), trial.world());
        let last = trial.stops[0].min(500);
        let (mut income, mut billed, mut executed) = (0, 0, 0);
        for tick in 1..=last {
            // A thread pays all turn long at the speed that it had when its turn began.
            let mut costs = BTreeMap::new();
            observed.run_observed_until(tick, |next| {
                let speed = next.animal.threads()[next.thread].speed() as i64;
                let cost = *costs.entry((next.animal.id(), next.thread)).or_insert(speed * speed);
                if next.word.is_some() && next.animal.cputime() > cost {
                    (billed, executed) = (billed + cost as i128, executed + 1);
                }
            });
            income += observed.population() as i128 * trial.setup.rules.income as i128;
        }
        fast.run_until(last);
        let Totals { accounts, instructions, .. } = fast.totals();
        prop_assert_eq!((accounts.income, accounts.spent_on_instructions, instructions), (income, billed, executed));
    }
}

#[test]
fn a_battle_and_a_birth_are_booked_to_the_unit() {
    let mut world = empty_world(5, 1, 1, flawless());
    put(&mut world, "push 4\nalloc\nmove\nincWritePtr\ndivide\nsleep 100", 0, 0, 1000);
    put(&mut world, "sleep 100\nnop 0\nnop 0", 1, 0, 100);
    world.run_until(5);
    let accounts = world.totals().accounts;
    assert_eq!((accounts.placed, accounts.spent_on_memory, accounts.remains), (1100, 20, 15));
    assert_eq!(accounts.lost_in_battle, 101 + 90);
    assert_eq!((accounts.spent_on_instructions, accounts.income), (6, 2 + 2 + 1 + 1 + 2));
    assert_eq!(world.totals().turns, 2 + 2 + 2 + 1 + 1);
}
