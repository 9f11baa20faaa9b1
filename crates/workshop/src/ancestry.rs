//! The mutations that made a genome out of its founder's.

use refugium_genome::{Change, DiffLine, Word, diff};
use refugium_scenario::format::format_count;
use schemars::JsonSchema;
use serde::Serialize;

use crate::subject::GenomeUnderTest;

/// What one species changed of its ancestor's genome.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Mutation {
    pub from: String,
    pub to: String,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Edit {
    /// In the newer genome of the two: of the word, or of the one after a word that was lost.
    pub address: usize,
    pub old: Option<String>,
    pub new: Option<String>,
    /// The line of the subject where the new word is today, if it has lasted.
    pub line: Option<usize>,
    /// The address of that word in the subject.
    #[serde(skip)]
    pub current_address: Option<usize>,
    /// As in "`sleep 180` became `sleep 40`".
    pub text: String,
}

/// From the founder's child to the subject itself.
pub fn list_mutations(subject: &GenomeUnderTest) -> Vec<Mutation> {
    // For each word of `new_words`, its address in the subject if it has lasted.
    let mut current_addresses: Vec<_> = (0..subject.words().len()).map(Some).collect();
    let (mut new_name, mut new_words) = (&subject.name, subject.words());
    let mut mutations = Vec::new();
    for ancestor in subject.ancestors.iter().rev() {
        let alignment = diff(ancestor.genome.words(), new_words);
        let edits = list_edits(subject, &alignment, &current_addresses);
        mutations.push(Mutation { from: ancestor.name.clone(), to: new_name.clone(), edits });
        let old_rows = alignment.iter().filter(|row| row.old.is_some());
        current_addresses = old_rows.map(|row| current_addresses[row.new?]).collect();
        (new_name, new_words) = (&ancestor.name, ancestor.genome.words());
    }
    mutations.reverse();
    mutations
}

/// How far the subject is from its nearest known ancestor, as a sentence.
pub(crate) fn describe_nearest_ancestor(subject: &GenomeUnderTest) -> Option<String> {
    let ancestor = subject.ancestors.last()?;
    let alignment = diff(ancestor.genome.words(), subject.words());
    let edit_count = list_edits(subject, &alignment, &vec![None; subject.words().len()]).len();
    let name = &subject.name;
    let relation = match subject.ancestor_distance {
        Some(1) => format!("the parent of {name}"),
        Some(distance) => {
            format!("the nearest known ancestor of {name}, {distance} steps back, not its parent")
        }
        None => format!("the nearest known ancestor of {name}, and may not be its parent"),
    };
    Some(format!(
        "{} is {relation}. They differ in {}.",
        ancestor.name,
        format_count(edit_count as u64, "word")
    ))
}

/// A removal and an addition at the same address are paired up as a substitution.
fn list_edits(
    subject: &GenomeUnderTest,
    alignment: &[DiffLine],
    current_addresses: &[Option<usize>],
) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut address = 0;
    for hunk in alignment.chunk_by(|a, b| (a.change == Change::Same) == (b.change == Change::Same)) {
        let select_words = |change| hunk.iter().filter(move |row| row.change == change).map(|row| row.word);
        let mut removed = select_words(Change::Removed);
        let mut added = select_words(Change::Added);
        address += select_words(Change::Same).count();
        loop {
            let (old, new) = (removed.next(), added.next());
            let text = match (old, new) {
                (Some(old), Some(new)) => format!("`{old}` became `{new}`"),
                (Some(old), None) => format!("lost `{old}`"),
                (None, Some(new)) => format!("gained `{new}`"),
                (None, None) => break,
            };
            let current_address = new.and_then(|_| current_addresses[address]);
            let line = current_address.map(|address| subject.line(address));
            let [old, new] = [old, new].map(|word| word.as_ref().map(Word::to_string));
            let next_address = address + usize::from(new.is_some());
            edits.push(Edit { address, old, new, line, current_address, text });
            address = next_address;
        }
    }
    edits
}
