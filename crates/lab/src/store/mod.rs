//! What a lab stores, in the files of any [`Platform`](crate::platform::Platform).

pub mod bank_journal;
pub mod drafts;
mod legacy;
pub mod worlds;
