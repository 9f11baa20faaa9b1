//! The four metrics, as equations 1 to 3 and the complexity section of Dolson and others (2019) define them.

use std::collections::{BTreeMap, HashSet};

use refugium_genome::Word;

/// A genome's informative sites, in order.
pub type Component = Vec<Word>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metrics {
    pub component_count: usize,
    pub change: usize,
    pub novelty: usize,
    pub complexity: usize,
    pub ecology: f64,
}

/// Takes the time points in order.
#[derive(Default)]
pub struct MetricsTracker {
    previous: HashSet<Component>,
    seen: HashSet<Component>,
}

impl MetricsTracker {
    /// `persistent` has the component and the population of each genome that passed the filter. Several may share
    /// a component.
    pub fn add_time_point(&mut self, persistent: impl IntoIterator<Item = (Component, u64)>) -> Metrics {
        let mut populations = BTreeMap::<Component, u64>::new();
        for (component, population) in persistent {
            *populations.entry(component).or_default() += population;
        }
        let total_population: u64 = populations.values().sum();
        let mut ecology = 0.0;
        for &population in populations.values().filter(|&&population| population > 0) {
            let fraction = population as f64 / total_population as f64;
            ecology -= fraction * libm::log2(fraction);
        }
        let metrics = Metrics {
            component_count: populations.len(),
            change: populations.keys().filter(|&component| !self.previous.contains(component)).count(),
            novelty: populations.keys().filter(|&component| !self.seen.contains(component)).count(),
            complexity: populations.keys().map(Vec::len).max().unwrap_or(0),
            ecology,
        };
        self.seen.extend(populations.keys().cloned());
        self.previous = populations.into_keys().collect();
        metrics
    }
}
