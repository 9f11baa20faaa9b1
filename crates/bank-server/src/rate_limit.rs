//! How fast each token may write.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use refugium_genebank::sqlite::Contributor;
use refugium_genebank_model::error::{BankError, ErrorKind, Result};

/// The generic cell rate algorithm: each report advances its token's theoretical arrival time, and a
/// token must wait while that is more than [`BURST`] ahead.
pub(crate) struct RateLimiter {
    per_second: u32,
    arrival_times: Mutex<HashMap<Contributor, Instant>>,
}

/// How many seconds' worth may be sent at once.
const BURST: Duration = Duration::from_secs(2);
/// What a request costs, in reports, before its own.
const REQUEST_COST: usize = 100;

impl RateLimiter {
    pub fn new(per_second: u32) -> RateLimiter {
        RateLimiter { per_second: per_second.max(1), arrival_times: Mutex::default() }
    }

    pub fn admit(&self, contributor: Contributor, now: Instant) -> Result<()> {
        let arrival_time =
            self.arrival_times.lock().unwrap_or_else(PoisonError::into_inner).get(&contributor).copied();
        if arrival_time.is_some_and(|arrival_time| arrival_time > now + BURST) {
            let message = format!("this token is over its rate of {} reports a second", self.per_second);
            return Err(
                BankError::new(ErrorKind::RateLimited, message).help("wait a moment, and send them again")
            );
        }
        self.charge(contributor, REQUEST_COST, now);
        Ok(())
    }

    /// Reports are paid for afterwards, so that no request is too large ever to be admitted.
    pub fn charge(&self, contributor: Contributor, reports: usize, now: Instant) {
        let mut arrival_times = self.arrival_times.lock().unwrap_or_else(PoisonError::into_inner);
        let arrival_time = arrival_times.entry(contributor).or_insert(now);
        *arrival_time = now.max(*arrival_time) + Duration::from_secs(reports as u64) / self.per_second;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_waits_as_long_as_its_reports_are_worth() {
        let (rate, start) = (RateLimiter::new(1000), Instant::now());
        let at = |seconds| rate.admit(Contributor::OWNER, start + Duration::from_secs(seconds)).is_ok();
        assert_eq!((0..100).filter(|_| at(0)).count(), 21);
        rate.charge(Contributor::OWNER, 5000, start);
        assert_eq!([at(5), at(6)], [false, true]);
    }
}
