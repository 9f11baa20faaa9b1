//! What the workshop's page asks, and the answers that `refugium-workshop` has no type for.

use refugium_genome::OperandKind;
use refugium_scenario::kind::WorldKind;
use refugium_workshop::diagnostic::Diagnostic;
use refugium_workshop::subject::Ancestor;
use refugium_workshop::tournament::Tournament;
use refugium_workshop::trace::StepCommand;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Problem;

/// An answer is lines of JSON: any progress, and then a result or a problem.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Answer<T> {
    /// From 0 to 1.
    Progress(f32),
    Result(T),
    Problem(Problem),
}

#[derive(Serialize, JsonSchema)]
pub struct EditorReference {
    pub instructions: Vec<InstructionHelp>,
    pub founders: Vec<FounderCard>,
    /// The defaults.
    pub tournament: Tournament,
}

#[derive(Serialize, JsonSchema)]
pub struct InstructionHelp {
    pub name: &'static str,
    #[serde(with = "Operand")]
    pub operand: OperandKind,
    pub meaning: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[serde(remote = "OperandKind", rename = "Operand", rename_all = "snake_case")]
enum Operand {
    Unused,
    Number,
    Label,
    Register,
    Input,
}

#[derive(Serialize, JsonSchema)]
pub struct FounderCard {
    pub name: &'static str,
    pub description: &'static str,
    pub world: WorldKind,
}

/// An animal as the editor holds it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Draft {
    pub name: String,
    pub source: String,
    /// Whose default rules it is tested under, if not under those of the lab's world.
    pub world: Option<WorldKind>,
    /// From its founder to the animal that was opened, which is its parent once it has been edited.
    #[serde(rename = "line")]
    pub ancestry: Vec<Ancestor>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DraftVersion {
    pub id: String,
    /// Changes whenever the stored draft does.
    pub revision: String,
}

#[derive(Serialize, JsonSchema)]
pub struct StoredDraft {
    pub version: DraftVersion,
    /// In milliseconds since 1970.
    pub edited_at: u64,
    pub draft: Draft,
}

#[derive(Serialize, JsonSchema)]
pub struct DraftSummary {
    pub version: DraftVersion,
    pub edited_at: u64,
    pub name: String,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct DraftList {
    pub drafts: Vec<DraftSummary>,
    /// One for each file that cannot be read.
    pub errors: Vec<Problem>,
}

#[derive(Deserialize, JsonSchema)]
pub struct SaveDraftRequest {
    pub id: String,
    /// The revision that was edited, unless the draft is new.
    pub base_revision: Option<String>,
    /// Unique to one opening of a draft in one tab. `edited_at` increases within a session.
    pub session: String,
    pub edited_at: u64,
    pub draft: Draft,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GenomeSource {
    /// A built-in founder, or a species in the genebank.
    Species(String),
    /// A species of the lab's world.
    Episode(u64),
}

/// What can be said of a draft without running it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AssemblyResult {
    Assembles {
        species: String,
        words: usize,
        warnings: Vec<Diagnostic>,
    },
    /// `from` and `to` count UTF-16 units, as JavaScript does.
    Fails {
        line: usize,
        from: usize,
        to: usize,
        message: String,
        help: Option<String>,
    },
}

#[derive(Deserialize, JsonSchema)]
pub struct DebugRequest {
    pub draft: Draft,
    pub step: u64,
    pub motion: StepCommand,
    /// Lines. One without an instruction stands for the next that has one.
    pub breakpoints: Vec<usize>,
    /// As typed; if empty, a founder's.
    pub cputime: String,
    /// The name of the animal to put ahead of it.
    pub company: Option<String>,
    pub keep_children: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct TournamentRequest {
    pub draft: Draft,
    /// Names of founders, and of species in the genebank.
    pub rivals: Vec<String>,
    pub drafts: Vec<Draft>,
    pub parent: bool,
    pub founders: bool,
    pub duels: bool,
    pub mutation: bool,
    pub invade: bool,
    /// As typed. `animals` is empty for the default.
    pub rounds: String,
    pub ticks: String,
    pub animals: String,
    pub seed: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct ReleaseRequest {
    pub draft: Draft,
    /// As typed.
    pub count: String,
}

/// The root of the workshop's part of the wire schema.
#[cfg(test)]
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct WorkshopSchema {
    requests: (GenomeSource, DebugRequest, TournamentRequest, ReleaseRequest),
    responses: (Answer<serde_json::Value>, EditorReference, AssemblyResult),
    drafts: (SaveDraftRequest, StoredDraft, DraftList),
    results: (
        refugium_workshop::trace::DebuggerState,
        refugium_workshop::explain::Explanation,
        refugium_workshop::tournament::Ranking,
    ),
}
