//! The secret that lets one person write to a shared bank.

use std::fmt;

use refugium_genebank_model::error::{BankError, ErrorKind, Result};

/// It has no `Display`, and its `Debug` hides it, so it cannot slip into a message.
#[derive(Clone, PartialEq, Eq)]
pub struct Token(String);

impl Token {
    /// Accepts the spaces, quotation marks and capitals that copying by hand adds.
    pub fn parse(text: &str) -> Result<Token> {
        let text = text.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase();
        match text.strip_prefix(PREFIX) {
            Some(digits) if digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                Ok(Token(text))
            }
            _ => Err(BankError::new(ErrorKind::Unauthorized, "the token is wrong").help(format!(
                "a token is {PREFIX} and 32 letters and digits; check that all of it was copied"
            ))),
        }
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    pub(crate) fn generate() -> Result<Token> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|error| BankError::new(ErrorKind::Storage, error.to_string()))?;
        Ok(Token(format!("{PREFIX}{:032x}", u128::from_be_bytes(secret))))
    }

    /// 128 random bits cannot be guessed, so a fast hash without salt is enough.
    pub(crate) fn hash(&self) -> [u8; 32] {
        blake3::hash(self.0.as_bytes()).into()
    }
}

const PREFIX: &str = "rfg_";

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Token(hidden)")
    }
}
