//! The genebank and the habitat that a command applies to.

use std::path::Path;

use clap::Args;
use refugium_genebank::Bank;
use refugium_genebank::sqlite::BankFile;
use refugium_genebank_model::draw::SampledSpecies;
use refugium_genebank_model::error::ErrorKind;
use refugium_genebank_model::query::Query;
use refugium_genebank_model::species::Species;
use refugium_runner::bank::{BankLocation, LazyBank};
use refugium_runner::output_file::{OutputGuard, OutputKind};
use refugium_runner::source::resolve_habitat_rules;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resources::find_species;
use tempfile::TempDir;

use super::output::print_note;

pub struct BankTarget {
    pub lazy_bank: LazyBank,
    /// Holds the genebank of [`BankTarget::open_preview`].
    preview_directory: std::cell::OnceCell<TempDir>,
}

#[derive(Args)]
pub struct HabitatFlags {
    /// A habitat as `bank habitats` spells it, or the preset, scenario file or snapshot whose habitat is meant
    /// [default: animals, or else where the species lives]
    #[arg(long)]
    habitat: Option<String>,
    /// Change a rule of that habitat, as in `--set rules.mortality=1e-4`
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

pub struct Habitat {
    pub name: String,
    pub kind: WorldKind,
    is_explicit: bool,
}

/// A species with its counts in `habitat`, and the genebank that it was read from.
pub struct FoundSpecies {
    pub species: Species,
    pub habitat: String,
    pub bank: Bank,
}

impl BankTarget {
    pub fn new(lazy_bank: LazyBank) -> BankTarget {
        BankTarget { lazy_bank, preview_directory: Default::default() }
    }

    pub fn open_or_create(&self) -> Result<Bank> {
        self.lazy_bank.open()?.ok_or_else(no_bank_error)
    }

    /// For what only the owner may do. `action` completes "only the owner can …".
    pub fn open_file(&self, action: &str) -> Result<BankFile> {
        match self.lazy_bank.location() {
            BankLocation::File(path) => Ok(BankFile::open(path)?),
            BankLocation::None => Err(no_bank_error()),
            BankLocation::Url(_) => Err(Error::input(format!("only a shared genebank's owner can {action}"))
                .help("on the machine that keeps it, give its file with --bank")),
        }
    }

    /// Fails if the file does not exist, so that a mistyped path is not taken for an empty genebank.
    pub fn require_existing(&self) -> Result<&BankTarget> {
        let Some(path) = self.get_missing_path() else { return Ok(self) };
        Err(Error::input(format!("there is no genebank at {}", path.display()))
            .help("check the path; the first run or `refugium bank add` creates one"))
    }

    /// Opens the genebank, and gives an empty `habitat` its founders.
    pub fn open_for_writing(&self, habitat: &Habitat) -> Result<Bank> {
        let bank = self.open_or_create()?;
        if self.lacks_founders(&bank, habitat)? {
            bank.insert_founders(&habitat.name, habitat.kind.founders())?;
        }
        Ok(bank)
    }

    /// Creates nothing. For a `habitat` that is still empty, returns a preview of it.
    pub fn open_for_reading(&self, habitat: &Habitat) -> Result<Bank> {
        if let Some(bank) = self.open_if_exists()?
            && !self.lacks_founders(&bank, habitat)?
        {
            return Ok(bank);
        }
        print_note(&format!(
            "{} has no species in `{}` yet. A run starts from these founders.",
            self.lazy_bank, habitat.name
        ));
        self.open_preview(habitat)
    }

    /// Returns `None` if the default genebank has not been created yet. A missing `--bank` is an error.
    pub fn open_if_exists(&self) -> Result<Option<Bank>> {
        if self.get_missing_path().is_some() && !self.lazy_bank.was_given() {
            return Ok(None);
        }
        self.require_existing()?.open_or_create().map(Some)
    }

    /// Finds a built-in founder, or else a species of the genebank. Creates nothing.
    pub fn find_genome(&self, name: &str, kind: WorldKind) -> Result<SampledSpecies> {
        if self.get_missing_path().is_some() && self.open_if_exists()?.is_none() {
            return find_species(name, kind, &LazyBank::none());
        }
        find_species(name, kind, &self.lazy_bank)
    }

    /// Looks in the other habitats too, unless `habitat` is explicit. Creates nothing.
    pub fn find_species(&self, name: &str, habitat: &Habitat) -> Result<FoundSpecies> {
        let id = self.find_genome(name, habitat.kind)?.genome.id().to_hex();
        let existing_bank = self.open_if_exists()?;
        if let Some(bank) = &existing_bank
            && !habitat.is_explicit
        {
            let other_names = bank.list_habitats()?.into_iter().map(|other| other.name);
            for habitat_name in std::iter::once(habitat.name.clone()).chain(other_names) {
                let page =
                    bank.get_page(&Query { search: Some(id.clone()), ..Query::for_habitat(&habitat_name) })?;
                if let Some(species) = page.species.into_iter().find(|species| species.id.to_hex() == id) {
                    return Ok(FoundSpecies { species, habitat: habitat_name, bank: bank.clone() });
                }
            }
        }
        for bank in
            existing_bank.map(Ok).into_iter().chain(std::iter::once_with(|| self.open_preview(habitat)))
        {
            let bank = bank?;
            match bank.find_species(&habitat.name, &id) {
                Err(error) if error.kind == ErrorKind::NotFound => {}
                result => return Ok(FoundSpecies { species: result?, habitat: habitat.name.clone(), bank }),
            }
        }
        Err(Error::input(format!("`{name}` is built in, but not in this genebank yet"))
            .help("name its kind of world, as in `--habitat meadow`"))
    }

    /// Fails if writing `path` would replace the genebank, or any file that is not of this `kind`.
    pub fn check_output(&self, path: &Path, kind: OutputKind) -> Result<()> {
        let mut guard = OutputGuard::default();
        guard.add_bank(&self.lazy_bank);
        guard.check_output(path, kind)
    }

    fn get_missing_path(&self) -> Option<&Path> {
        match self.lazy_bank.location() {
            BankLocation::File(path) if matches!(path.try_exists(), Ok(false)) => Some(path),
            _ => None,
        }
    }

    fn lacks_founders(&self, bank: &Bank, habitat: &Habitat) -> Result<bool> {
        let is_file = matches!(self.lazy_bank.location(), BankLocation::File(_));
        Ok(is_file && bank.get_page(&Query { limit: 1, ..Query::for_habitat(&habitat.name) })?.total == 0)
    }

    /// Opens a temporary genebank that has only the founders of `habitat`.
    fn open_preview(&self, habitat: &Habitat) -> Result<Bank> {
        let directory = TempDir::new().map_err(|cause| Error::io("write", &std::env::temp_dir(), cause))?;
        let bank = Bank::open(&self.preview_directory.get_or_init(|| directory).path().join("preview.db"))?;
        bank.insert_founders(&habitat.name, habitat.kind.founders())?;
        Ok(bank)
    }
}

impl HabitatFlags {
    pub fn resolve(&self) -> Result<Habitat> {
        let rules =
            resolve_habitat_rules(self.habitat.as_deref().unwrap_or(WorldKind::Animals.name()), &self.set)?;
        let is_explicit = self.habitat.is_some() || !self.set.is_empty();
        Ok(Habitat { name: rules.habitat(), kind: rules.kind(), is_explicit })
    }
}

fn no_bank_error() -> Error {
    Error::input("this command needs a genebank, and `none` is none").help("give --bank a path or a URL")
}
