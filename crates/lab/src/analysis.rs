//! The workshop's tools that run a draft.

use std::collections::BTreeMap;

use refugium_genebank_model::draw::SampledSpecies;
use refugium_genome::assemble;
use refugium_scenario::kind::WorldKind;
use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::{ResourceLoader, find_species};
use refugium_scenario::rules::Rules;
use refugium_scenario::{Error, Result};
use refugium_workshop::check::{Check, add_label_repair, check_genome};
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::explain::{Explanation, explain_genome};
use refugium_workshop::habitat::Habitat;
use refugium_workshop::sandbox::SandboxOptions;
use refugium_workshop::subject::GenomeUnderTest;
use refugium_workshop::tournament::{
    DEFAULT_INVADER_FRACTION, Format, Ranking, Tournament, collect_entrants,
};
use refugium_workshop::trace::{Debugger, DebuggerState};
use serde::{Deserialize, Serialize};

use crate::message::{Response, parse_json};
use crate::wire::{DebugRequest, Draft, TournamentRequest};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Tool {
    Check,
    Debug,
    Explain,
    Tournament,
}

/// A request to a tool, with what it needs to know of the lab.
#[derive(Serialize, Deserialize)]
pub struct Analysis {
    tool: Tool,
    /// As the page sent it.
    request_json: String,
    world: WorldSettings,
    /// The species that the request names.
    species: BTreeMap<String, SampledSpecies>,
}

/// The lab's world at one instant.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "WorldSettingsToml", try_from = "WorldSettingsToml")]
pub struct WorldSettings {
    pub scenario: Scenario,
    /// Those of `scenario`, with the changes made since.
    pub rules: Rules,
}

#[derive(Serialize, Deserialize)]
struct WorldSettingsToml {
    scenario: String,
    rules: String,
}

/// Called with the number of parts, each time that one is done.
type OnProgress<'a> = &'a (dyn Fn(u64) + Sync);

impl Analysis {
    /// Looks up the species that `request` names in `bank`.
    pub(crate) fn new(
        tool: Tool,
        request: Vec<u8>,
        world: WorldSettings,
        bank: &dyn ResourceLoader,
    ) -> Result<Analysis> {
        let names = match tool {
            Tool::Check | Tool::Explain => Vec::new(),
            Tool::Debug => Vec::from_iter(parse_json::<DebugRequest>(&request)?.company),
            Tool::Tournament => parse_json::<TournamentRequest>(&request)?.rivals,
        };
        let mut species = BTreeMap::new();
        for name in names {
            let found = find_species(name.trim(), WorldKind::Animals, bank)?;
            species.insert(name, found);
        }
        let request_json =
            String::from_utf8(request).map_err(|_| Error::input("the request is not UTF-8"))?;
        Ok(Analysis { tool, request_json, world, species })
    }

    pub(crate) fn is_parallel(&self) -> bool {
        matches!(self.tool, Tool::Explain | Tool::Tournament)
    }

    pub(crate) fn run(&self, cancellation: &CancellationToken, on_progress: OnProgress) -> Response {
        match self.tool {
            Tool::Check => Response::from_answer(self.check_draft()),
            Tool::Debug => Response::from_answer(self.debug_draft()),
            Tool::Explain => Response::from_answer(self.explain_draft(cancellation, on_progress)),
            Tool::Tournament => Response::from_answer(self.run_tournament(cancellation, on_progress)),
        }
    }

    fn check_draft(&self) -> Result<Check> {
        let draft: Draft = parse_json(self.request_json.as_bytes())?;
        let habitat = self.build_habitat(&draft)?;
        let subject = draft.to_subject().map_err(|error| add_label_repair(error, &draft.source, &habitat))?;
        check_genome(&subject, &habitat)
    }

    fn debug_draft(&self) -> Result<DebuggerState> {
        let request: DebugRequest = parse_json(self.request_json.as_bytes())?;
        let subject = &request.draft.to_subject()?;
        let sandbox_options = &SandboxOptions {
            cputime: parse_optional_number("cputime", &request.cputime)?,
            neighbor: request.company.map(|name| self.species[&name].genome.clone()),
            keep_children: request.keep_children,
        };
        let lines = &subject.listing.lines;
        let find_code_line =
            |&requested: &usize| lines.get(lines.partition_point(|&line| line < requested)).copied();
        let breakpoints: &Vec<_> = &request.breakpoints.iter().filter_map(find_code_line).collect();
        let habitat = &self.build_habitat(&request.draft)?;
        Debugger { subject, habitat, sandbox_options, breakpoints }.seek(request.step, request.motion)
    }

    fn explain_draft(
        &self,
        cancellation: &CancellationToken,
        on_progress: OnProgress,
    ) -> Result<Explanation> {
        let draft: Draft = parse_json(self.request_json.as_bytes())?;
        explain_genome(&draft.to_subject()?, &self.build_habitat(&draft)?, cancellation, on_progress)
    }

    fn run_tournament(&self, cancellation: &CancellationToken, on_progress: OnProgress) -> Result<Ranking> {
        let request: TournamentRequest = parse_json(self.request_json.as_bytes())?;
        let tournament = Tournament {
            format: if request.duels { Format::Duels } else { Format::Melee },
            rounds: parse_number("rounds", &request.rounds)?,
            ticks: parse_number("ticks", &request.ticks)?,
            animal_count: parse_optional_number("animals", &request.animals)?,
            seed: parse_number("seed", &request.seed)?,
            mutation: request.mutation,
            measures_fitness: true,
            invader_fraction: request.invade.then_some(DEFAULT_INVADER_FRACTION),
        };
        let habitat = self.build_habitat(&request.draft)?;
        // Only the animal in the editor has ancestors, so only its parent can be entered.
        let mut entrants = vec![request.draft.to_subject()?];
        for draft in &request.drafts {
            entrants.push(GenomeUnderTest { ancestors: Vec::new(), ..draft.to_subject()? });
        }
        for name in &request.rivals {
            entrants.push(GenomeUnderTest::from_species(self.species[name].clone())?);
        }
        let entrants = collect_entrants(entrants, request.parent, request.founders, &habitat)?;
        tournament.run(&entrants, &habitat, cancellation, on_progress)
    }

    fn build_habitat(&self, draft: &Draft) -> Result<Habitat> {
        let WorldSettings { scenario, rules } = &self.world;
        let genome = assemble(&draft.source).ok();
        let fits_lab_world = rules.kind().info().has_animals
            && genome.as_ref().is_none_or(|genome| genome.fits_instruction_set(rules.instruction_set()));
        let kind = draft.world.unwrap_or(WorldKind::Animals);
        match genome {
            _ if draft.world.is_none() && fits_lab_world => Habitat::new(scenario, *rules),
            Some(genome) => Habitat::from_kind_and_genome(kind, &genome),
            None => Habitat::from_kind(kind),
        }
    }
}

impl From<WorldSettings> for WorldSettingsToml {
    fn from(WorldSettings { scenario, rules }: WorldSettings) -> WorldSettingsToml {
        WorldSettingsToml { scenario: scenario.to_toml(), rules: rules.to_table().to_string() }
    }
}

impl TryFrom<WorldSettingsToml> for WorldSettings {
    type Error = Error;

    fn try_from(texts: WorldSettingsToml) -> Result<WorldSettings> {
        let scenario = Scenario::from_toml("the lab's world", &texts.scenario)?;
        let rules = scenario.rules.with_changes(&texts.rules.parse().map_err(Error::system)?)?;
        Ok(WorldSettings { scenario, rules })
    }
}

/// `text` is the form's `field` as it was typed.
fn parse_number<T: TryFrom<u64>>(field: &str, text: &str) -> Result<T> {
    let number = text.trim().parse().ok().and_then(Limit::finite).and_then(|number| number.try_into().ok());
    number.ok_or_else(|| Error::input("give a whole number").key(field))
}

fn parse_optional_number<T: TryFrom<u64>>(field: &str, text: &str) -> Result<Option<T>> {
    if text.trim().is_empty() { Ok(None) } else { parse_number(field, text).map(Some) }
}
