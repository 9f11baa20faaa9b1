//! The largest values that a world can have.

/// The greatest width or height.
pub const MAX_SIDE: u32 = 16_384;
/// Food stops growing here, so that the sum of five squares fits 32 bits.
pub const MAX_FOOD: u32 = 500_000_000;
/// The greatest `grow_every`, `eat_every` or `maturity`.
pub const MAX_PERIOD: u64 = 1_000_000_000_000_000;
/// The greatest `countdown` or `hunger`. It is below 2^53, so JSON readers keep it exact.
pub const MAX_COUNTER: u64 = 4 * MAX_PERIOD;
