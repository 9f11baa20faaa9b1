//! The animals that a scenario places: listed by the user, or drawn.

use std::collections::HashSet;

use std::path::Path;

use refugium_animals::{Facing, MAX_CPUTIME, Placement, Site, Square};
use refugium_cells::Area;
use refugium_genebank_model::draw::SampledSpecies;
use refugium_genebank_model::label::Label;
use refugium_genome::{Genome, SpeciesId, assemble};
use serde::{Deserialize, Serialize};

use crate::capacity::{check_animal_count, check_area};
use crate::resources::{ResolveContext, decode_text, find_species};
use crate::rules::Rules;
use crate::{Error, Result};

/// Some animals of one species.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "RawAnimalGroup")]
pub struct AnimalGroup {
    pub genome: Genome,
    pub name: Option<String>,
    pub author: Option<String>,
    pub count: u64,
    /// Random squares if not given.
    pub at: Option<Square>,
    /// Where the random squares are; the whole world if `None`.
    pub area: Option<Area>,
    pub facing: Option<Facing>,
    pub cputime: Option<i64>,
    /// It came from a draw, so it is on record from the start.
    pub drawn: bool,
    /// The founder that it descends from, if not itself.
    pub family: Option<SpeciesId>,
    pub family_name: Option<String>,
}

/// One `[[animals]]` section.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RawAnimalGroup {
    name: Option<String>,
    author: Option<String>,
    count: Option<u64>,
    x: Option<u32>,
    y: Option<u32>,
    area: Option<Area>,
    facing: Option<Facing>,
    cputime: Option<i64>,
    drawn: Option<bool>,
    family: Option<SpeciesId>,
    family_name: Option<String>,
    file: Option<String>,
    species: Option<String>,
    code: Option<String>,
}

/// Errors point into `text`, which is called `name`.
pub fn parse_genome(name: &str, text: &str) -> Result<Genome> {
    assemble(text)
        .map_err(|error| Error { help: error.help, ..Error::input(error.message) }.at(name, text, error.span))
}

impl AnimalGroup {
    /// One animal on a random square.
    pub fn new(genome: Genome) -> AnimalGroup {
        AnimalGroup {
            genome,
            name: None,
            author: None,
            count: 1,
            at: None,
            area: None,
            facing: None,
            cputime: None,
            drawn: false,
            family: None,
            family_name: None,
        }
    }

    pub fn to_placement(&self, site: Site) -> Placement {
        let AnimalGroup { facing, cputime, drawn, family, .. } = *self;
        Placement { genome: self.genome.clone(), site, facing, cputime, drawn, family }
    }

    /// The label to report to the genebank, which already has the labels of the species that it drew.
    pub fn to_label(&self) -> Option<Label> {
        let label = Label::sanitize(self.name.as_deref().unwrap_or_default(), self.author.as_deref());
        (!self.drawn && !label.is_empty()).then_some(label)
    }

    /// An error's key is relative to the section.
    pub fn check(&self, rules: &Rules, width: u32, height: u32) -> Result<()> {
        if let Some(Square { x, y }) = self.at.filter(|at| at.x >= width || at.y >= height) {
            let outside = refugium_animals::Error::Outside { x, y, width, height };
            return Err(Error::input(outside).key(if x >= width { "x" } else { "y" }));
        }
        if let Some(cputime) = self.cputime.filter(|cputime| !(1..=MAX_CPUTIME).contains(cputime)) {
            return Err(Error::input(format!("cputime is {cputime}, but must be from 1 to {MAX_CPUTIME}"))
                .key("cputime"));
        }
        let (words, max_memory) = (self.genome.words().len(), rules.animals().map_or(0, |it| it.max_memory));
        if words > max_memory as usize {
            return Err(refugium_animals::Error::GenomeTooLong { words, max_memory }.into());
        }
        if let Err(error) = refugium_animals::check_instruction_set(&self.genome, rules.instruction_set()) {
            let help =
                "it needs world = \"meadow\" and rules.instruction_set = \"logic\", as in the preset `logic`";
            return Err(Error::input(error).help(help));
        }
        Ok(())
    }
}

impl RawAnimalGroup {
    /// An error's key is relative to the section.
    pub fn resolve(self, context: &ResolveContext) -> Result<AnimalGroup> {
        let at = match (self.x, self.y) {
            (Some(x), Some(y)) => Some(Square { x, y }),
            (None, None) => None,
            _ => {
                return Err(
                    Error::input("a square needs both `x` and `y`").help("give neither for a random one")
                );
            }
        };
        if at.is_some() && self.count.is_some_and(|count| count != 1) {
            let error = Error::input("a square holds one animal").key("count");
            return Err(error.help("leave out `x` and `y` to scatter them, or leave out `count`"));
        }
        if let Some(area) = self.area {
            if at.is_some() {
                return Err(Error::input("give either `x` and `y`, or an `area`").key("area"));
            }
            check_area(area, Area::board(context.width, context.height))
                .map_err(|error| error.key("area"))?;
            check_animal_count(self.count.unwrap_or(1), area).map_err(|error| error.key("count"))?;
        }
        let species = self.load_species(context)?;
        let label = Label::sanitize(&self.name.or(species.name).unwrap_or_default(), self.author.as_deref());
        let group = AnimalGroup {
            name: label.nickname,
            author: label.author,
            count: self.count.unwrap_or(1),
            at,
            area: self.area,
            facing: self.facing,
            cputime: self.cputime,
            drawn: self.drawn.unwrap_or(false),
            family: self.family.or(species.family),
            family_name: self
                .family_name
                .and_then(|name| Label::sanitize(&name, None).nickname)
                .or(species.family_name),
            genome: species.genome,
        };
        group.check(&context.rules, context.width, context.height).map(|()| group)
    }

    fn load_species(&self, context: &ResolveContext) -> Result<AnimalGroup> {
        match (&self.file, &self.code, &self.species) {
            (Some(file), None, None) => {
                let text =
                    decode_text(&context.resources.read_file(file).map_err(|error| error.key("file"))?);
                let name = Path::new(file).file_stem().map(|stem| stem.to_string_lossy().into());
                Ok(AnimalGroup {
                    name,
                    ..AnimalGroup::new(parse_genome(&context.resources.format_path(file), &text)?)
                })
            }
            (None, Some(code), None) => {
                parse_genome("code", code).map(AnimalGroup::new).map_err(|error| error.key("code"))
            }
            (None, None, Some(name)) => {
                let species = find_species(name, context.rules.kind(), context.resources);
                species.map(AnimalGroup::from).map_err(|error| error.key("species"))
            }
            _ => Err(Error::input("an animal needs exactly one of `file`, `code` and `species`")),
        }
    }
}

impl From<SampledSpecies> for AnimalGroup {
    fn from(SampledSpecies { genome, name, family, family_name }: SampledSpecies) -> AnimalGroup {
        let id = genome.id();
        let nickname = |name: &str, of: SpeciesId| {
            Label::sanitize(name, None).nickname.filter(|name| *name != of.to_string())
        };
        let family = Some(family).filter(|&family| family != id);
        let family_name = family.and_then(|family| nickname(&family_name, family));
        AnimalGroup { name: nickname(&name, id), family, family_name, ..AnimalGroup::new(genome) }
    }
}

impl From<AnimalGroup> for RawAnimalGroup {
    fn from(group: AnimalGroup) -> RawAnimalGroup {
        RawAnimalGroup {
            name: group.name,
            author: group.author,
            count: Some(group.count).filter(|&count| count != 1),
            x: group.at.map(|at| at.x),
            y: group.at.map(|at| at.y),
            area: group.area,
            facing: group.facing,
            cputime: group.cputime,
            drawn: group.drawn.then_some(true),
            family: group.family,
            family_name: group.family_name,
            code: Some(group.genome.to_string()),
            ..RawAnimalGroup::default()
        }
    }
}

pub(crate) fn check_animal_capacity(groups: &[AnimalGroup], area: Area) -> Result<()> {
    let mut occupied = HashSet::new();
    let mut animal_count = 0u64;
    for (index, group) in groups.iter().enumerate() {
        if let Some(square) = group.at
            && !occupied.insert((square.x, square.y))
        {
            let error = refugium_animals::Error::Occupied { x: square.x, y: square.y };
            return Err(Error::input(error).key(format!("animals.{index}.x")));
        }
        animal_count = animal_count.saturating_add(group.count);
        check_animal_count(animal_count, area)
            .map_err(|error| error.key(format!("animals.{index}.count")))?;
    }
    Ok(())
}
