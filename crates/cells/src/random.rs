use std::ops::{BitXor, Shr};

/// The random numbers of one tick and stream. Each is a function of a square alone, so the order
/// in which squares are visited cannot matter.
#[derive(Clone, Copy, Debug)]
pub struct CounterRng(pub(crate) u32);

/// What a draw decides.
#[derive(Clone, Copy)]
pub(crate) enum StreamId {
    Tie = 0,
    Contest = 1,
    HorizontalPair = 2,
    VerticalPair = 3,
    Start = 4,
    Food = 5,
}

impl CounterRng {
    /// Numbers for generating starting food, unrelated to any that the rules draw. Each `layer` has
    /// its own.
    pub fn for_food(seed: u64, layer: u32) -> Self {
        Self::new(seed, layer.into(), StreamId::Food)
    }

    pub fn hash(self, x: u32, y: u32) -> u32 {
        mix(mix(self.0 ^ y) ^ x)
    }

    /// A number below `n`.
    pub(crate) fn draw(self, x: u32, y: u32, n: usize) -> usize {
        scale(self.hash(x, y), n)
    }

    pub(crate) fn new(seed: u64, tick: u64, stream_id: StreamId) -> Self {
        let words = [seed as u32, (seed >> 32) as u32, tick as u32, stream_id as u32];
        Self(words.into_iter().fold(0x9e37_79b9, |hash, word| mix(hash ^ word)))
    }
}

/// Turns a hash into a number below `n`, which is at most 256.
fn scale(hash: u32, n: usize) -> usize {
    ((hash >> 8) as usize * n) >> 24
}

/// Scrambles one word, or a vector of them, given its wrapping multiplication.
#[inline(always)]
pub(crate) fn mix_with<T>(hash: T, multiply: impl Fn(T, u32) -> T) -> T
where
    T: Copy + BitXor<Output = T> + Shr<u32, Output = T>,
{
    finish_mix(hash ^ (hash >> 16), multiply)
}

/// [`mix_with`] after its first shift.
#[inline(always)]
pub(crate) fn finish_mix<T>(mut hash: T, multiply: impl Fn(T, u32) -> T) -> T
where
    T: Copy + BitXor<Output = T> + Shr<u32, Output = T>,
{
    hash = multiply(hash, 0x7feb_352d);
    hash = multiply(hash ^ (hash >> 15), 0x846c_a68b);
    hash ^ (hash >> 16)
}

fn mix(hash: u32) -> u32 {
    mix_with(hash, u32::wrapping_mul)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_has_its_documented_value() {
        assert_eq!(CounterRng::new(1, 1, StreamId::Tie).hash(2, 3), 0xda84_5bf4);
    }
}
