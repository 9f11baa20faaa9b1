//! Which genebank to use.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use refugium_genebank::Bank;
use refugium_genebank::client::Remotes;
use refugium_genebank_model::draw::SampledSpecies;
use refugium_genebank_model::species::Species;
use refugium_genome::SpeciesId;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::{Draw, DrawRequest, ResourceLoader};
use refugium_scenario::{Error, Result};

pub use crate::data_directory::get_data_directory;
use crate::output_file::{OutputGuard, resolve_links};
use crate::records::names::SpeciesQuery;
use crate::species_index::SpeciesIndex;

/// A genebank that is opened, or created, only when first needed. Clones share it.
#[derive(Clone)]
pub struct LazyBank {
    location: BankLocation,
    is_default: bool,
    opened: Arc<OnceLock<Bank>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BankLocation {
    /// Founders are the built-in ones, and nothing is recorded.
    None,
    File(PathBuf),
    Url(String),
}

impl BankLocation {
    /// The file in the user's data directory.
    pub fn default_local() -> Result<BankLocation> {
        Ok(BankLocation::File(get_data_directory()?.join("genebank.db")))
    }
}

impl LazyBank {
    /// From `PATH`, `URL` or `none`. The default is `REFUGIUM_BANK`, else the genebank that the user has
    /// joined, else a file in the data directory.
    pub fn parse(argument: Option<&str>) -> Result<LazyBank> {
        let from_environment = std::env::var("REFUGIUM_BANK").ok().filter(|text| !text.is_empty());
        let location = match argument.or(from_environment.as_deref()) {
            None => match Remotes::new(&get_data_directory()?).joined()? {
                Some(url) => BankLocation::Url(url),
                None => BankLocation::default_local()?,
            },
            Some("") => {
                return Err(Error::input("the genebank's path is empty").help("give a path, a URL or `none`"));
            }
            Some(text) if text.eq_ignore_ascii_case("none") => BankLocation::None,
            Some(text) if text.contains("://") => BankLocation::Url(text.into()),
            Some(text) if is_address_without_scheme(text) => {
                return Err(Error::input("the genebank looks like a server's address, but lacks its start")
                    .help("begin it with https:// or http://, or with ./ if it is a file"));
            }
            Some(text) => BankLocation::File(text.into()),
        };
        Ok(LazyBank { is_default: argument.is_none(), ..LazyBank::new(location) })
    }

    pub fn new(location: BankLocation) -> LazyBank {
        LazyBank { location, is_default: false, opened: Arc::default() }
    }

    /// For a `bank` that cannot be opened from its `location`, such as a browser's.
    pub fn from_open_bank(location: BankLocation, bank: Bank) -> LazyBank {
        LazyBank { opened: Arc::new(bank.into()), ..LazyBank::new(location) }
    }

    pub fn none() -> LazyBank {
        LazyBank::new(BankLocation::None)
    }

    pub fn location(&self) -> &BankLocation {
        &self.location
    }

    /// Whether a command needs `--bank` to mean this one.
    pub fn was_given(&self) -> bool {
        !self.is_default
    }

    /// The first call fails unless a server answers and accepts the token.
    pub fn open(&self) -> Result<Option<Bank>> {
        self.open_with(|remotes, url| Ok(Bank::new(remotes.connect(url)?)))
    }

    /// As [`LazyBank::open`], but makes no request, so it succeeds while a server is down.
    pub fn open_offline(&self) -> Result<Option<Bank>> {
        self.open_with(|remotes, url| Ok(Bank::new(remotes.open(url)?)))
    }

    /// Stores the built-in founders in the habitat of a drawn `scenario`. Whoever reports the run calls
    /// this, since resolving a scenario writes nothing.
    pub fn insert_founders(&self, scenario: &Scenario) -> Result<()> {
        if scenario.is_drawn()
            && let Some(bank) = self.open()?
        {
            bank.insert_founders(&scenario.rules.habitat(), scenario.world.founders())?;
        }
        Ok(())
    }

    /// The species and its ancestors, nearest first. Empty if there is no genebank, or it lacks the species.
    pub fn get_known_lineage(&self, id: SpeciesId) -> Result<Vec<Species>> {
        let Some(bank) = self.open()? else { return Ok(Vec::new()) };
        match bank.get_full_lineage("", id).map_err(Error::from) {
            Err(error) if error.is_not_found => Ok(Vec::new()),
            result => result,
        }
    }

    /// Where the resolved scenarios of runs without an output directory are stored.
    pub(crate) fn get_runs_directory(&self) -> Result<PathBuf> {
        match &self.location {
            BankLocation::File(path) => Ok(path.with_added_extension("runs")),
            BankLocation::None | BankLocation::Url(_) => Ok(get_data_directory()?.join("runs")),
        }
    }

    fn open_with(&self, open_remote: impl FnOnce(Remotes, &str) -> Result<Bank>) -> Result<Option<Bank>> {
        let bank = match (self.opened.get(), &self.location) {
            (Some(bank), _) => bank.clone(),
            (None, BankLocation::None) => return Ok(None),
            (None, BankLocation::File(path)) => Bank::open(path)?,
            (None, BankLocation::Url(url)) => open_remote(Remotes::new(&get_data_directory()?), url)?,
        };
        Ok(Some(self.opened.get_or_init(|| bank).clone()))
    }
}

impl OutputGuard {
    /// Adds the genebank's file and SQLite's auxiliary files, whether or not they exist yet.
    pub fn add_bank(&mut self, bank: &LazyBank) {
        let BankLocation::File(path) = bank.location() else { return };
        for suffix in ["", "-wal", "-shm", "-journal"] {
            let mut name = resolve_links(path).into_os_string();
            name.push(suffix);
            self.add_input(Path::new(&name));
        }
    }
}

/// Allows no files. A species that the genebank lacks is looked up in the user's [`SpeciesIndex`].
impl ResourceLoader for LazyBank {
    fn find_banked_species(&self, name: &str) -> Result<Option<SampledSpecies>> {
        let banked =
            self.open().and_then(|bank| Ok(bank.map(|bank| bank.find_species("", name)).transpose()?));
        if let Ok(Some(species)) = banked {
            return Ok(Some(species.into()));
        }
        if let Some(recorded) = SpeciesIndex::open_default().ok().and_then(|index| index.find_species(name)) {
            return Ok(Some(recorded.species));
        }
        let error = match banked {
            Err(error) if error.is_not_found && SpeciesQuery::parse(name).is_some() => {
                Error { message: format!("{}, and no run has named it", error.message), ..error }
            }
            Ok(_) if SpeciesQuery::parse(name).is_some() => {
                Error::input(format!("no run has named `{name}`, and there is no genebank to look in"))
            }
            other => return other.map(|_| None),
        };
        let hint = "if a run on another machine named it, put that run's output directory in the current one";
        let help = error.help.clone().unwrap_or_else(|| hint.into());
        Err(error.help(help))
    }

    fn draw_species(&self, request: &DrawRequest) -> Result<Vec<SampledSpecies>> {
        if request.source == Draw::Bank
            && let Some(bank) = self.open()?
        {
            if request.is_foreign && !bank.list_habitats()?.iter().any(|it| it.name == request.habitat) {
                let message = format!("the genebank has no species in the habitat `{}`", request.habitat);
                return Err(Error::input(message).help("`refugium bank habitats` lists those that it has"));
            }
            return Ok(bank.sample_species(&request.habitat, request.options, request.founders)?);
        }
        if request.is_foreign && request.source == Draw::Bank {
            return Err(Error::input(format!("there is no genebank to draw `{}` from", request.habitat))
                .help("name one with --bank, or take that world's built-in founders with --draw founders"));
        }
        Ok(request.draw_built_in())
    }
}

/// As `--bank` takes it.
impl fmt::Display for LazyBank {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.location {
            BankLocation::None => f.write_str("none"),
            BankLocation::File(path) => path.display().fmt(f),
            BankLocation::Url(url) => f.write_str(url),
        }
    }
}

/// Taken for a path, it would become a private genebank that looks like the shared one.
fn is_address_without_scheme(text: &str) -> bool {
    let host = text.split('/').next().unwrap_or(text);
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let has_domain = [".org", ".com", ".net", ".edu"].iter().any(|domain| host.ends_with(domain));
    (has_port || has_domain) && !Path::new(host).exists()
}
