//! The servers that this user has joined: their tokens, and which one is the default genebank.

use std::fs;
use std::path::{Path, PathBuf};

use refugium_genebank_model::error::{ErrorKind, Result};
use refugium_genebank_model::label::{Label, check_text};
use refugium_genebank_model::wire::{self, CurrentUser};
use serde::Serialize;

use super::address::Address;
use super::credentials::{Credentials, Environment, ServerDirectory, read_settings_file};
use super::dead_letter::requeue_dead_letters;
use super::files::{remove_if_exists, write_json_atomically};
use super::http::HttpClient;
use super::remote_bank::RemoteBank;
use super::spool::{SpoolDirectory, list_spool_directories};
use crate::format_v1::Membership;
use crate::token::Token;

/// The `remotes` directory in the user's data directory.
#[derive(Clone, Debug)]
pub struct Remotes {
    directory: PathBuf,
    environment: Environment,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Joined {
    pub url: String,
    pub person: String,
}

impl Remotes {
    /// Reads `REFUGIUM_TOKEN` and `REFUGIUM_ALLOW_HTTP`.
    pub fn new(data_directory: &Path) -> Remotes {
        Remotes { environment: Environment::read(), ..Remotes::ignoring_environment(data_directory) }
    }

    pub fn ignoring_environment(data_directory: &Path) -> Remotes {
        Remotes { directory: data_directory.join("remotes"), environment: Environment::default() }
    }

    /// Checks `token` with the server, stores it, makes `url` the default genebank, and requeues refused
    /// reports. `allow_http` lets the token cross a network unencrypted.
    pub fn join(&self, url: &str, token: &str, allow_http: bool) -> Result<Joined> {
        let address = Address::parse(url)?;
        let token = Token::parse(token)?;
        self.environment.check_encryption(&address, allow_http)?;
        let client = HttpClient::new(address.clone())?;
        let CurrentUser { person } = client.get_with_token(wire::ME, &token)?;
        check_text("name", &person, Label::MAX_LENGTH)?;

        let directory = ServerDirectory::new(&self.directory, &address);
        let previous_membership = directory.read_membership().unwrap_or_default();
        let membership = Membership {
            token: token.reveal().into(),
            allow_http,
            person: Some(person.clone()),
            replaced_token_hash: self.environment.hash_token(),
        };
        write_json_atomically(&directory.membership_path(), &membership)?;
        write_json_atomically(&self.default_url_path(), &address.url)?;

        let queue_directory = directory.queue_directory(Some(&person));
        requeue_dead_letters(&directory.dead_letter_directory(&person), &queue_directory)?;
        // A revoked token's replacement may be issued under another name.
        if let Some(Membership { token: previous_token, person: Some(previous_person), .. }) =
            previous_membership
            && previous_person != person
            && is_token_rejected(&client, &previous_token)
        {
            requeue_dead_letters(&directory.dead_letter_directory(&previous_person), &queue_directory)?;
            move_orphaned_spools(&directory.queue_directory(Some(&previous_person)), &queue_directory)?;
        }
        Ok(Joined { url: address.url, person })
    }

    /// The URL of the default genebank, if one has been joined.
    pub fn joined(&self) -> Result<Option<String>> {
        read_settings_file(&self.default_url_path())
    }

    /// Deletes the token for `url`, or else for the default genebank, and returns that genebank's URL.
    /// Makes no request, and keeps queued reports.
    pub fn leave(&self, url: Option<&str>) -> Result<Option<String>> {
        let default_url = self.joined()?;
        let Some(url) = url.or(default_url.as_deref()) else { return Ok(None) };
        let address = Address::parse(url)?;
        if default_url.as_ref() == Some(&address.url) {
            remove_if_exists(&self.default_url_path())?;
        }
        let was_member =
            remove_if_exists(&ServerDirectory::new(&self.directory, &address).membership_path())?;
        Ok(was_member.then_some(address.url))
    }

    /// Makes no request, so it succeeds even if the server is down or the token is revoked.
    /// Without a token the genebank is read-only.
    pub fn open(&self, url: &str) -> Result<RemoteBank> {
        let address = Address::parse(url)?;
        let directory = ServerDirectory::new(&self.directory, &address);
        let credentials = Credentials::new(directory, address.clone(), self.environment.clone())?;
        Ok(RemoteBank::new(HttpClient::new(address)?, credentials))
    }

    /// Like [`Remotes::open`], but fails unless the server answers and accepts the token, if there is one.
    pub fn connect(&self, url: &str) -> Result<RemoteBank> {
        let bank = self.open(url)?;
        bank.check_connection()?;
        Ok(bank)
    }

    fn default_url_path(&self) -> PathBuf {
        self.directory.join("default.json")
    }
}

fn is_token_rejected(client: &HttpClient, token: &str) -> bool {
    let response =
        Token::parse(token).and_then(|token| client.get_with_token::<CurrentUser>(wire::ME, &token));
    response.is_err_and(|error| error.kind == ErrorKind::Unauthorized)
}

fn move_orphaned_spools(source_directory: &Path, target_directory: &Path) -> Result<()> {
    fs::create_dir_all(target_directory)?;
    for spool in list_spool_directories(source_directory)?.into_iter().filter_map(SpoolDirectory::try_adopt) {
        fs::rename(&spool.path, target_directory.join(spool.path.file_name().unwrap_or_default()))?;
    }
    Ok(())
}
