//! Genebank errors.

use std::fmt;

use refugium_genome::suggestion::find_closest_match;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = BankError> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct BankError {
    pub kind: ErrorKind,
    pub message: String,
    /// The remedy.
    pub help: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The request is malformed, or a name matches several species.
    Invalid,
    /// No such species or token.
    #[serde(rename = "unknown")]
    NotFound,
    /// Not a genebank, or one of a newer format.
    #[serde(rename = "not_a_bank")]
    InvalidFormat,
    /// The token is missing, wrong or revoked.
    Unauthorized,
    /// The token is valid, but does not permit the request.
    Forbidden,
    TooLarge,
    /// The token has exceeded its rate limit.
    #[serde(rename = "too_fast")]
    RateLimited,
    /// Locked by another process.
    Busy,
    /// The server does not answer.
    Unreachable,
    /// The disk is full, read-only or damaged.
    Storage,
}

impl ErrorKind {
    pub fn http_status(self) -> u16 {
        match self {
            ErrorKind::Invalid | ErrorKind::InvalidFormat => 400,
            ErrorKind::Unauthorized => 401,
            ErrorKind::Forbidden => 403,
            ErrorKind::NotFound => 404,
            ErrorKind::TooLarge => 413,
            ErrorKind::RateLimited => 429,
            ErrorKind::Storage => 500,
            ErrorKind::Busy | ErrorKind::Unreachable => 503,
        }
    }
}

impl BankError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> BankError {
        BankError { kind, message: message.into(), help: None }
    }

    pub fn invalid(message: impl Into<String>) -> BankError {
        BankError::new(ErrorKind::Invalid, message)
    }

    pub fn help(self, help: impl Into<String>) -> BankError {
        BankError { help: Some(help.into()), ..self }
    }

    /// Whether the cause is the user's input, as opposed to a system failure.
    pub fn is_bad_input(&self) -> bool {
        !matches!(
            self.kind,
            ErrorKind::RateLimited | ErrorKind::Busy | ErrorKind::Unreachable | ErrorKind::Storage
        )
    }

    /// Prefixes the message with `location`.
    pub fn with_context(self, location: impl fmt::Display) -> BankError {
        BankError { message: format!("{location}: {}", self.message), ..self }
    }
}

impl fmt::Display for BankError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        match &self.help {
            Some(help) => write!(f, "; {help}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for BankError {}

impl From<std::io::Error> for BankError {
    fn from(error: std::io::Error) -> BankError {
        BankError::new(ErrorKind::Storage, error.to_string())
    }
}

/// Quotes a user's text for an error message, truncated and with control characters escaped.
pub fn quote_text(text: &str) -> String {
    let prefix: String = text.chars().take(64).collect();
    format!("`{}{}`", prefix.escape_debug(), if prefix.len() < text.len() { "…" } else { "" })
}

/// Returns "did you mean …?" if one of `candidates` is close to `input`.
pub fn suggest_closest_match<'a>(input: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    find_closest_match(input, candidates).map(|closest| format!("did you mean {}?", quote_text(closest)))
}
