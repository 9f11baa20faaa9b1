//! How much detail the records have. It depends only on the rows so far, never on the clock, so it is
//! the same however often a run is stopped and resumed.

use refugium_scenario::kind::WorldKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// A row at every multiple of this many ticks, and every episode.
    Fixed(u64),
    /// Full detail until the records reach this size. Each further quarter of it halves the detail, so the
    /// size grows with the logarithm of a season's length.
    Adaptive { full_detail_bytes: u64 },
}

pub const DEFAULT_FULL_DETAIL_BYTES: u64 = 48_000_000;

/// However large the records are, a season's interval is doubled at most this often, unless that leaves
/// it more than [`MIN_ROWS_PER_SEASON`] rows.
const MAX_DOUBLINGS_IN_SHORT_SEASON: u32 = 14;
const MIN_ROWS_PER_SEASON: u64 = 256;
/// Doubled at the first reduction, this exceeds the default `rules.save_at`.
const BASE_MIN_PEAK: u32 = 8;
const MAX_LEVEL: u64 = 28;

impl Sampling {
    /// The ticks between rows, and the smallest peak for which an episode is listed.
    pub(super) fn choose_resolution(self, world: WorldKind, estimated_bytes: u64, tick: u64) -> (u64, u32) {
        let full_detail_bytes = match self {
            Sampling::Fixed(interval) => return (interval, 0),
            Sampling::Adaptive { full_detail_bytes } => full_detail_bytes,
        };
        let base_interval = world.info().default_sample_interval;
        let Some(excess_bytes) = estimated_bytes.checked_sub(full_detail_bytes) else {
            return (base_interval, 0);
        };
        let level = (1 + excess_bytes / full_detail_bytes.div_ceil(4).max(1)).min(MAX_LEVEL) as u32;
        let season_doublings = (tick / base_interval / MIN_ROWS_PER_SEASON).max(1).ilog2();
        let doublings = level.min(season_doublings.max(MAX_DOUBLINGS_IN_SHORT_SEASON));
        (base_interval << doublings, BASE_MIN_PEAK << level)
    }
}
