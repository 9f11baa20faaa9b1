//! Whether reports are reaching the genebank.

use crate::error::{BankError, ErrorKind};

/// Reading it does no I/O, so a simulation thread can poll it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeliveryStatus {
    /// The error of the last write or upload. It stays set until one succeeds.
    pub last_error: Option<BankError>,
    /// Reports that the genebank does not have yet, in memory or in the queue on disk.
    pub pending_count: u64,
    /// Reports of this process that the server rejected as invalid.
    pub refused_count: u64,
}

impl DeliveryStatus {
    /// Describes the failure and its remedy. The text excludes `pending_count`, so it changes only
    /// when the failure does.
    pub fn describe_failure(&self) -> Option<BankError> {
        if let Some(error) = &self.last_error {
            let help = match error.kind {
                ErrorKind::Unauthorized => Some(
                    "ask the genebank's owner for a new token and join again; the reports are kept, and sent then",
                ),
                ErrorKind::Unreachable => Some("the reports are kept, and sent when the server answers"),
                _ => error.help.as_deref(),
            };
            return Some(BankError {
                kind: error.kind,
                message: format!("reports are not reaching the genebank: {}", error.message),
                help: help.map(String::from),
            });
        }
        if self.refused_count > 0 {
            let error = BankError::invalid("the genebank refused some reports");
            return Some(error.help("`refugium bank send` lists them, with the reason"));
        }
        None
    }
}
