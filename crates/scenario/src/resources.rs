//! What resolving a scenario needs from outside: files, and species from a genebank.

use std::str::FromStr;

use refugium_genebank_model::draw::{DrawOptions, Founder, SampledSpecies, draw_founders};
use serde::{Deserialize, Serialize};

use crate::kind::WorldKind;
use crate::rules::Rules;
use crate::{Error, Result};
use refugium_genome::suggestion::find_closest_match;

/// The default methods allow no files and have no genebank.
pub trait ResourceLoader {
    /// `path` is as the scenario has it.
    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        Err(Error::input(format!("this scenario cannot read the file `{path}`"))
            .help("put the file's contents into the scenario itself"))
    }

    /// `path` as an error message should show it.
    fn format_path(&self, path: &str) -> String {
        path.into()
    }

    /// Looks up a nickname, a name or an id in the genebank. Returns `None` if there is no genebank.
    fn find_banked_species(&self, _name: &str) -> Result<Option<SampledSpecies>> {
        Ok(None)
    }

    fn draw_species(&self, request: &DrawRequest) -> Result<Vec<SampledSpecies>> {
        Ok(request.draw_built_in())
    }
}

/// For scenarios from someone who must not read this machine's files, and for resolved ones.
pub struct BuiltInResources;

impl ResourceLoader for BuiltInResources {}

/// Where founders come from when a scenario lists none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Draw {
    #[default]
    Bank,
    Founders,
}

pub struct DrawRequest {
    pub source: Draw,
    pub habitat: String,
    /// `habitat` is not the world's own, so the genebank must have it already.
    pub is_foreign: bool,
    /// Its `max_genome_length` is `rules.max_memory`, which at least one of `founders` fits.
    pub options: DrawOptions,
    pub founders: &'static [Founder],
}

impl DrawRequest {
    /// What a new genebank would draw.
    pub fn draw_built_in(&self) -> Vec<SampledSpecies> {
        draw_founders(self.options, self.founders)
    }
}

/// What resolving one section of a scenario needs to know about the rest.
pub struct ResolveContext<'a> {
    pub rules: Rules,
    pub width: u32,
    pub height: u32,
    pub resources: &'a dyn ResourceLoader,
}

/// The species called `name`: a built-in founder, those of `kind` first, or else one in the genebank.
pub fn find_species(name: &str, kind: WorldKind, resources: &dyn ResourceLoader) -> Result<SampledSpecies> {
    let all_founders = || WorldKind::ALL.into_iter().flat_map(WorldKind::founders);
    for founder in kind.founders().iter().chain(all_founders()) {
        let id = founder.genome.id().to_string();
        if founder.name.eq_ignore_ascii_case(name) || id.eq_ignore_ascii_case(name) {
            return Ok(founder.into());
        }
    }
    let founder_names = || all_founders().map(|founder| founder.name.as_str());
    match resources.find_banked_species(name) {
        Ok(Some(species)) => Ok(species),
        Ok(None) => {
            let message =
                format!("no built-in founder is called `{name}`, and there is no genebank to look in");
            Err(Error::input(message).suggest(name, founder_names()))
        }
        Err(error) if error.is_not_found && find_closest_match(name, founder_names()).is_some() => {
            Err(error.suggest(name, founder_names()))
        }
        Err(error) => Err(error),
    }
}

/// Decodes UTF-8, or UTF-16 after a byte-order mark. Every kind of line end becomes `\n`.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// As [`decode_text`], but refuses a file whose settings would lose characters. Its comments may.
/// Binary data is left to the caller.
pub fn decode_toml(name: &str, bytes: &[u8]) -> Result<String> {
    let text = decode_text(bytes);
    let (_, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let is_lossy = |table: toml::Table| table.to_string().contains(char::REPLACEMENT_CHARACTER);
    if let Some(offset) = text.rfind(char::REPLACEMENT_CHARACTER)
        && is_malformed
        && !text.contains('\0')
        && text.parse().map_or(true, is_lossy)
    {
        let error = Error::input("this file is not UTF-8; its encoding may be Windows-1252 (\"ANSI\")");
        return Err(error.help("save it as UTF-8").at(name, &text, offset..offset + 1));
    }
    Ok(text)
}

impl FromStr for Draw {
    type Err = Error;

    fn from_str(text: &str) -> Result<Draw> {
        match text {
            "bank" => Ok(Draw::Bank),
            "founders" => Ok(Draw::Founders),
            _ => {
                let error = Error::input(format!("there is no draw called `{text}`"));
                Err(error.suggest(text, ["bank", "founders"]))
            }
        }
    }
}
