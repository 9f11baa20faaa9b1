//! Every founder breeds true, and does what its comments say.

mod animals;
mod meadow;
mod pen;

use std::collections::BTreeSet;

use pen::Pen;
use refugium_animals::{Rules, founders};

#[test]
fn each_set_fills_a_draw_with_distinct_described_founders() {
    let sets = [founders::animals(), founders::meadow()];
    assert!(sets.iter().all(|set| set.len() >= Rules::default().start_species as usize));
    let all = sets.concat();
    assert_eq!(all.iter().map(|it| it.name).collect::<BTreeSet<_>>().len(), all.len());
    assert_eq!(all.iter().map(|it| &it.genome).collect::<BTreeSet<_>>().len(), all.len());
    for founder in all {
        assert!(founder.description.ends_with('.') && !founder.description.contains('#'), "{}", founder.name);
    }
}

#[test]
fn every_founder_breeds_true_for_generations() {
    for founder in founders::animals().iter().chain(&founders::meadow()) {
        let mut world = Pen::of(founder.name).world;
        world.run_until(8000);
        let totals = world.totals();
        assert_eq!(totals.true_births, totals.births, "{}", founder.name);
        assert!(world.population() >= 10, "{}: {}", founder.name, world.population());
        assert!(world.animals().any(|animal| animal.generation() >= 4), "{}", founder.name);
    }
}
