//! The order of species by population, which every list of leaders shares.

use std::cmp::Reverse;

/// The sort key of a species: the leader's is the lowest.
pub fn get_rank_key(population: u64, episode_id: u64) -> (Reverse<u64>, u64) {
    (Reverse(population), episode_id)
}
