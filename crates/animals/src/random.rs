//! Random streams. Each animal has its own, so the order in which animals are run cannot matter.

/// Stands for an event whose chance is 0.
pub(crate) const NEVER: u64 = u64::MAX;

/// A SplitMix64 generator: eight bytes of state, cheap enough to carry in every animal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rng(pub u64);

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

impl Rng {
    pub(crate) fn for_world(seed: u64) -> Rng {
        Rng(mix(seed.wrapping_add(GOLDEN_GAMMA)))
    }

    /// From when and where the animal appears. Its number would depend on births all over the world,
    /// and so keep regions from being run apart.
    pub(crate) fn for_animal(seed: u64, tick: u64, square: usize) -> Rng {
        Rng(mix(mix(Rng::for_world(seed).0 ^ tick) ^ square as u64))
    }

    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        mix(self.0)
    }

    /// From 0 to `bound - 1`.
    pub(crate) fn next_below(&mut self, bound: usize) -> usize {
        ((self.next() as u128 * bound as u128) >> 64) as usize
    }

    pub(crate) fn next_bool(&mut self) -> bool {
        self.next_below(2) == 0
    }

    /// Above 0 and at most 1.
    pub(crate) fn fraction(&mut self) -> f64 {
        ((self.next() >> 11) + 1) as f64 / (1_u64 << 53) as f64
    }

    /// How many trials pass before one comes up. One draw stands for them all.
    pub(crate) fn sample_trials(&mut self, chance: Geometric) -> u64 {
        if chance.log_of_miss == 0.0 {
            return NEVER;
        }
        (libm::log(self.fraction()) / chance.log_of_miss) as u64
    }
}

/// A probability, in the form that [`Rng::sample_trials`] needs.
#[derive(Clone, Copy)]
pub(crate) struct Geometric {
    log_of_miss: f64,
}

impl Geometric {
    pub fn new(probability: f64) -> Geometric {
        Geometric { log_of_miss: libm::log1p(-probability) }
    }
}

fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
