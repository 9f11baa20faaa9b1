//! A genome as it is shown beside an ancestor's.

use refugium_genome::{Change, Word};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Serialize, JsonSchema)]
pub struct CodeLine {
    #[schemars(with = "String", extend("enum" = ["same", "removed", "added"]))]
    pub change: Change,
    /// For a removed word, its address in the other genome.
    pub address: usize,
    pub text: String,
}

impl CodeLine {
    pub fn compare(words: &[Word], against: Option<&[Word]>) -> Vec<CodeLine> {
        let lines = refugium_genome::diff(against.unwrap_or(words), words).into_iter();
        lines
            .map(|it| CodeLine {
                change: it.change,
                address: it.new.or(it.old).unwrap_or(0),
                text: it.word.to_string(),
            })
            .collect()
    }
}
