//! The genebank operations of a lab. All of them can block, so they run only in tasks.

use std::cell::OnceCell;
use std::sync::Arc;

use refugium_genebank_model::draw::SampledSpecies;
use refugium_genebank_model::label::{Label, LabelEdit};
use refugium_runner::bank::{BankLocation, LazyBank};
use refugium_scenario::resources::{DrawRequest, ResourceLoader};
use refugium_scenario::{Error, Result};
use refugium_session::effect::TaskOutput;
use refugium_simulation::run::Run;

use crate::platform::{Platform, Reporter};

/// The way from one world to its genebank.
#[derive(Clone)]
pub struct WorldReporter {
    pub location: BankLocation,
    pub queue: Arc<dyn Reporter>,
}

/// Calls `start` with `resources`. A failed draw from a shared `bank` gives the built-in founders,
/// and a notice that says so.
pub fn start_with_fallback(
    resources: &dyn ResourceLoader,
    bank: &LazyBank,
    start: impl FnOnce(&dyn ResourceLoader) -> Result<Run>,
) -> Result<(Run, Option<Error>)> {
    let resources =
        FallbackResources { resources, is_shared: is_shared(bank.location()), draw_error: OnceCell::new() };
    let run = start(&resources)?;
    let Some(error) = resources.draw_error.into_inner() else {
        // Without a shared genebank's answer its founders only lack their names.
        bank.insert_founders(run.scenario())
            .or_else(|error| if resources.is_shared { Ok(()) } else { Err(error) })?;
        return Ok((run, None));
    };
    let message =
        format!("this world started from the built-in founders, because the draw failed: {}", error.message);
    let help = "on the Genebank page you can join with a new token, or go back to your own genebank";
    Ok((run, Some(Error::system(message).help(help))))
}

struct FallbackResources<'a> {
    resources: &'a dyn ResourceLoader,
    is_shared: bool,
    draw_error: OnceCell<Error>,
}

impl ResourceLoader for FallbackResources<'_> {
    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        self.resources.read_file(path)
    }

    fn format_path(&self, path: &str) -> String {
        self.resources.format_path(path)
    }

    fn find_banked_species(&self, name: &str) -> Result<Option<SampledSpecies>> {
        self.resources.find_banked_species(name)
    }

    fn draw_species(&self, request: &DrawRequest) -> Result<Vec<SampledSpecies>> {
        match self.resources.draw_species(request) {
            Err(error) if self.is_shared => {
                let _ = self.draw_error.set(error);
                Ok(request.draw_built_in())
            }
            result => result,
        }
    }
}

/// Reuses `current` if it leads to `bank`. A shared genebank is not contacted, so it may be down.
pub(super) fn open_reporter(
    platform: &impl Platform,
    run: &Run,
    bank: &LazyBank,
    current: Option<WorldReporter>,
) -> Result<Option<WorldReporter>> {
    if run.world().animals().is_none() {
        return Ok(None);
    }
    let location = bank.location().clone();
    if let Some(current) = current.filter(|current| current.location == location) {
        return Ok(Some(current));
    }
    Ok(bank.open_offline()?.map(|bank| WorldReporter { location, queue: platform.create_reporter(bank) }))
}

pub(super) fn edit_label(bank: &LazyBank, species: &str, edit: &LabelEdit) -> Result<TaskOutput> {
    let bank = bank.open()?.ok_or_else(|| Error::input("there is no genebank"))?;
    let species = bank.find_species("", species)?;
    let label = edit.apply_to(species.label());
    let without_tags = Label { tags: Vec::new(), ..label.clone() };
    without_tags.check().map_err(|error| Error::from(error).key("nickname"))?;
    label.check().map_err(|error| Error::from(error).key("tags"))?;
    bank.edit_label(species.id, edit)?;
    Ok(TaskOutput::Label { species: species.id, nickname: label.nickname })
}

pub(super) fn is_shared(location: &BankLocation) -> bool {
    matches!(location, BankLocation::Url(_))
}

pub(super) fn format_location(location: &BankLocation) -> Option<String> {
    match location {
        BankLocation::None => None,
        BankLocation::File(path) => Some(path.display().to_string()),
        BankLocation::Url(url) => Some(url.clone()),
    }
}
