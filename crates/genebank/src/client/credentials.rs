//! Which token to send to a server, and where its owner's reports are queued.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use refugium_genebank_model::error::{BankError, ErrorKind, Result};
use refugium_genebank_model::wire::{self, CurrentUser};
use serde::de::DeserializeOwned;

use super::address::Address;
use super::files::read_if_exists;
use super::http::HttpClient;
use crate::format_v1::Membership;
use crate::token::Token;

const TOKEN_VARIABLE: &str = "REFUGIUM_TOKEN";

#[derive(Clone, Debug, Default)]
pub(super) struct Environment {
    pub token: Option<Result<Token>>,
    pub allow_http: bool,
}

impl Environment {
    pub fn read() -> Environment {
        let token = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.trim().is_empty());
        Environment {
            token: token
                .map(|token| Token::parse(&token).map_err(|error| error.with_context(TOKEN_VARIABLE))),
            allow_http: std::env::var_os("REFUGIUM_ALLOW_HTTP").is_some_and(|value| value == "1"),
        }
    }

    pub fn hash_token(&self) -> Option<String> {
        let token = self.token.as_ref()?.as_ref().ok()?;
        Some(hash_text(token.reveal()))
    }

    /// Fails if a token would cross a network unencrypted without the user's consent.
    pub fn check_encryption(&self, address: &Address, allow_http: bool) -> Result<()> {
        if !address.is_exposed() || allow_http || self.allow_http {
            return Ok(());
        }
        let message =
            format!("{} is not encrypted, so others on the network could read your token", address.url);
        Err(BankError::invalid(message).help(
            "use https, or on a network that you trust, `refugium bank join --allow-http` or REFUGIUM_ALLOW_HTTP=1",
        ))
    }
}

/// The files of one server in the data directory.
///
/// Reports are kept per person, so that people can share an account and a replaced token finds them.
/// The person `None` has those that were queued before the server could identify a token.
#[derive(Clone)]
pub(super) struct ServerDirectory(PathBuf);

impl ServerDirectory {
    pub fn new(remotes_directory: &Path, address: &Address) -> ServerDirectory {
        ServerDirectory(remotes_directory.join(hash_text(&address.url)))
    }

    pub fn membership_path(&self) -> PathBuf {
        self.0.join("token.json")
    }

    pub fn read_membership(&self) -> Result<Option<Membership>> {
        read_settings_file(&self.membership_path())
    }

    pub fn queue_directory(&self, person: Option<&str>) -> PathBuf {
        self.0.join(person.map_or("unidentified".into(), hash_text)).join("queue")
    }

    pub fn dead_letter_directory(&self, person: &str) -> PathBuf {
        self.0.join(hash_text(person)).join("refused")
    }
}

/// Reads the stored token on each use, so that joining again affects a running process.
pub(super) struct Credentials {
    pub directory: ServerDirectory,
    address: Address,
    environment: Environment,
    initial_stored_token: Option<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Outlives `bank leave`, so that a running world can finish reporting.
    membership: Option<Membership>,
    is_environment_token_rejected: bool,
    /// The last token that the server accepted, and its owner.
    identity: Option<(Token, String)>,
}

impl Credentials {
    pub fn new(
        directory: ServerDirectory,
        address: Address,
        environment: Environment,
    ) -> Result<Credentials> {
        let membership = directory.read_membership()?;
        let initial_stored_token = membership.as_ref().map(|membership| membership.token.clone());
        let state = Mutex::new(State { membership, ..State::default() });
        Ok(Credentials { directory, address, environment, initial_stored_token, state })
    }

    pub fn has_token(&self) -> bool {
        self.environment.token.is_some() || self.initial_stored_token.is_some()
    }

    /// `REFUGIUM_TOKEN` takes precedence over the stored token, unless joining has replaced it.
    pub fn get_token(&self) -> Result<Token> {
        let stored = self.directory.read_membership()?;
        let mut state = self.lock();
        if stored.is_some() {
            state.membership = stored;
        }
        let token = match (&self.environment.token, &state.membership) {
            (Some(_), Some(membership)) if self.replaces_environment_token(membership, &state) => {
                Token::parse(&membership.token)?
            }
            (Some(token), _) => token.clone()?,
            (None, Some(membership)) => Token::parse(&membership.token)?,
            (None, None) => {
                let message = format!("writing to {} needs a token", self.address.url);
                return Err(BankError::new(ErrorKind::Unauthorized, message).help(
                    "use `refugium bank join` or set REFUGIUM_TOKEN; to run without the genebank, add `--bank none`",
                ));
            }
        };
        let allow_http = state.membership.as_ref().is_some_and(|membership| membership.allow_http);
        self.environment.check_encryption(&self.address, allow_http)?;
        Ok(token)
    }

    /// Returns the owner of `token`, if that is known without a request.
    pub fn get_cached_person(&self, token: &Token) -> Option<String> {
        let state = self.lock();
        match (&state.identity, &state.membership) {
            (Some((accepted_token, person)), _) if accepted_token == token => Some(person.clone()),
            (_, Some(membership)) if membership.token == token.reveal() => membership.person.clone(),
            _ => None,
        }
    }

    /// Asks the server whether it accepts `token`, and returns the token's owner.
    pub fn authenticate(&self, client: &HttpClient, token: &Token) -> Result<String> {
        match client.get_with_token(wire::ME, token) {
            Ok(CurrentUser { person }) => {
                self.lock().identity = Some((token.clone(), person.clone()));
                Ok(person)
            }
            Err(error) => Err(self.record_error(token, error)),
        }
    }

    /// Records the `error` of a request that was sent with `token`, and names the variable that it came from.
    pub fn record_error(&self, token: &Token, error: BankError) -> BankError {
        let is_environment_token = matches!(&self.environment.token, Some(Ok(other)) if other == token);
        if error.kind != ErrorKind::Unauthorized || !is_environment_token {
            return error;
        }
        self.lock().is_environment_token_rejected = true;
        error.with_context(TOKEN_VARIABLE)
    }

    fn replaces_environment_token(&self, membership: &Membership, state: &State) -> bool {
        if membership.replaced_token_hash.is_some()
            && membership.replaced_token_hash == self.environment.hash_token()
        {
            return true;
        }
        state.is_environment_token_rejected && self.initial_stored_token.as_ref() != Some(&membership.token)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn read_settings_file<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(json) = read_if_exists(path)? else { return Ok(None) };
    // serde's message could quote the token.
    serde_json::from_slice(&json).map_err(|_| {
        BankError::new(ErrorKind::Storage, format!("{}: the file is damaged", path.display()))
            .help("join the genebank again")
    })
}

fn hash_text(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()
}
