//! `bank diff`.

use std::path::Path;

use clap::Args;
use refugium_genebank_model::error::ErrorKind;
use refugium_genome::{Change, DiffLine, Genome, diff};
use refugium_runner::files::read_genome;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::format::format_count;
use refugium_scenario::kind::WorldKind;
use serde_json::json;

use super::output::Output;
use super::target::BankTarget;

#[derive(Args)]
pub struct Diff {
    /// A species or a genome's file. Alone, it is compared with its parent
    first: String,
    /// Another species or file
    second: Option<String>,
    /// How many unchanged words to show around each change
    #[arg(long, value_name = "N", default_value_t = 3)]
    context: u16,
}

impl Diff {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let first = load(&self.first, target)?;
        let (old, new) = match &self.second {
            Some(second) => (first, load(second, target)?),
            None => (parent_of(&first, target)?, first),
        };
        let lines = diff(old.genome.words(), new.genome.words());
        let count = |change| lines.iter().filter(|line| line.change == change).count();
        let side = |side: &Side| json!({ "id": side.genome.id(), "name": side.genome.id().to_string() });
        let line = |line: &DiffLine| json!({ "change": line.change, "old": line.old, "new": line.new, "word": line.word, "text": line.word.to_string() });
        let value = json!({
            "old": side(&old),
            "new": side(&new),
            "removed": count(Change::Removed),
            "added": count(Change::Added),
            "lines": lines.iter().map(line).collect::<Vec<_>>(),
        });
        output.print(&value, || match old.genome == new.genome {
            true => format!("{} and {} are the same species.", old.name, new.name),
            false => format!("--- {}\n+++ {}\n{}", old.name, new.name, hunks(&lines, self.context.into())),
        })
    }
}

/// The first few changes, on one line.
pub fn summarise(old: &Genome, new: &Genome) -> String {
    const SHOWN: usize = 4;
    let changes: Vec<_> =
        diff(old.words(), new.words()).into_iter().filter(|line| line.change != Change::Same).collect();
    let mut parts: Vec<_> =
        changes.iter().take(SHOWN).map(|line| format!("{}{}", sign(line), line.word)).collect();
    if changes.len() > SHOWN {
        parts.push(format!("and {}", format_count((changes.len() - SHOWN) as u64, "other")));
    }
    parts.join(", ")
}

struct Side {
    name: String,
    genome: Genome,
}

fn load(animal: &str, target: &BankTarget) -> Result<Side> {
    let path = Path::new(animal);
    if path.is_file() || animal.contains(['/', '\\']) || path.extension().is_some_and(|it| it == "gene") {
        return Ok(Side { name: animal.into(), genome: read_genome(path)? });
    }
    let found = target.find_genome(animal, WorldKind::Animals)?;
    Ok(Side { name: found.name, genome: found.genome })
}

fn parent_of(child: &Side, target: &BankTarget) -> Result<Side> {
    let orphan = || {
        Error::input(format!("{} has no parent in the genebank", child.name))
            .help("name a second species or file")
    };
    let bank = target.open_if_exists()?.ok_or_else(orphan)?;
    let lineage = match bank.get_lineage("", child.genome.id(), 2) {
        Err(error) if error.kind == ErrorKind::NotFound => return Err(orphan()),
        lineage => lineage?,
    };
    let parent = lineage.into_iter().nth(1).ok_or_else(orphan)?;
    Ok(Side { name: parent.display_name().into(), genome: parent.genome })
}

/// Each word after its addresses in the old genome and the new.
fn hunks(lines: &[DiffLine], context: usize) -> String {
    let is_shown = |index: usize| {
        let around = &lines[index.saturating_sub(context)..lines.len().min(index + context + 1)];
        around.iter().any(|line| line.change != Change::Same)
    };
    let address = |address: Option<usize>| address.map(|address| address.to_string()).unwrap_or_default();
    let show = |(index, line): (usize, &DiffLine)| match is_shown(index) {
        true => {
            Some(format!("{} {:>4} {:>4}  {}\n", sign(line), address(line.old), address(line.new), line.word))
        }
        false => (index == 0 || is_shown(index - 1)).then(|| "     …\n".into()),
    };
    lines.iter().enumerate().filter_map(show).collect()
}

fn sign(line: &DiffLine) -> char {
    match line.change {
        Change::Same => ' ',
        Change::Removed => '-',
        Change::Added => '+',
    }
}
