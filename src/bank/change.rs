//! The commands that change a genebank by hand: `add`, `label` and `prune`.

use std::path::PathBuf;

use clap::Args;
use refugium_genebank_model::entry::Entry;
use refugium_genebank_model::label::{Label, LabelEdit};
use refugium_runner::files::read_genome;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::format::{format_count, format_thousands};

use super::browse::full_name;
use super::output::{Output, print_note};
use super::target::{BankTarget, HabitatFlags};

#[derive(Args)]
pub struct Add {
    /// Genomes: .gene files, or either of EvolveJS's forms
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    label: LabelFlags,
    #[command(flatten)]
    habitat: HabitatFlags,
}

#[derive(Args)]
pub struct Relabel {
    /// A name or its first six letters, a nickname or an identity
    species: String,
    #[command(flatten)]
    label: LabelFlags,
    /// Remove a tag
    #[arg(long, value_name = "TAG")]
    untag: Vec<String>,
    /// First remove the nickname, the author and all tags
    #[arg(long)]
    clear: bool,
    #[command(flatten)]
    habitat: HabitatFlags,
}

#[derive(Args, Clone)]
struct LabelFlags {
    /// A nickname, which works wherever the species' name does [default when adding: the file's name]
    #[arg(long, visible_alias = "name")]
    nickname: Option<String>,
    /// Who wrote it. Adding sets this only for a new species, and a shared genebank uses the token's owner
    #[arg(long)]
    author: Option<String>,
    /// A word to find it by; may be repeated
    #[arg(long)]
    tag: Vec<String>,
}

#[derive(Args)]
pub struct Prune {
    /// Only count what would be dropped
    #[arg(long)]
    dry_run: bool,
}

impl Add {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        if self.files.len() > 1 && self.label.nickname.is_some() {
            return Err(
                Error::input("one nickname cannot serve several files").help("add them one at a time")
            );
        }
        let habitat = self.habitat.resolve()?;
        let entry = |file: &PathBuf| {
            let label = self
                .label
                .to_edit()
                .apply_to(Label::sanitize(&file.file_stem().unwrap_or_default().to_string_lossy(), None));
            label.check()?;
            Ok(Entry::added(&habitat.name, read_genome(file)?, label))
        };
        let entries = self.files.iter().map(entry).collect::<Result<Vec<_>>>()?;
        let bank = target.open_for_writing(&habitat)?;
        let new = bank.merge_entries(&entries)?.new_species;
        let banked =
            entries.iter().map(|entry| bank.find_species(&habitat.name, &entry.genome.id().to_hex()));
        let banked = banked.collect::<Result<Vec<_>, _>>()?;
        for species in &banked {
            if self
                .label
                .author
                .as_ref()
                .is_some_and(|author| species.author.as_deref() != Some(author.trim()))
            {
                print_note(&format!(
                    "The author of {} is {}: the first to place a species is its author, and an evolved one has none.",
                    species.name,
                    species.author.as_deref().unwrap_or("nobody")
                ));
            }
            let means_it = |nickname| {
                target.find_genome(nickname, habitat.kind).is_ok_and(|it| it.genome == species.genome)
            };
            if let Some(nickname) = species.nickname.as_deref().filter(|&nickname| !means_it(nickname)) {
                print_note(&format!(
                    "`{nickname}` also names another species, so call this one {}.",
                    species.name
                ));
            }
        }
        output.print(&banked, || {
            let mut text = String::new();
            for ((file, entry), species) in self.files.iter().zip(&entries).zip(&banked) {
                let kept =
                    if species.nickname == entry.label.nickname { "" } else { ", as it was called before" };
                text += &format!("{} is {}{kept}.\n", file.display(), full_name(species));
            }
            match new {
                0 => format!("{text}The habitat `{}` had that already.", habitat.name),
                _ => {
                    format!("{text}Added {} to the habitat `{}`.", format_count(new, "species"), habitat.name)
                }
            }
        })
    }
}

impl Relabel {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let habitat = self.habitat.resolve()?;
        let found = target.find_species(&self.species, &habitat)?;
        // A built-in founder may have been found in a preview.
        let bank =
            if found.habitat == habitat.name { target.open_for_writing(&habitat)? } else { found.bank };
        let edit = LabelEdit { clear: self.clear, remove_tags: self.untag, ..self.label.to_edit() };
        bank.edit_label(found.species.id, &edit)?;
        let species = bank.find_species(&found.habitat, &found.species.id.to_hex())?;
        let by = species.author.iter().map(|author| format!(", by {author}"));
        let tags = species.tags.iter().map(|tag| format!(" [{tag}]"));
        output.print(&species, || full_name(&species) + &by.chain(tags).collect::<String>())
    }
}

impl LabelFlags {
    fn to_edit(&self) -> LabelEdit {
        let LabelFlags { nickname, author, tag } = self.clone();
        LabelEdit { nickname, author, add_tags: tag, ..LabelEdit::default() }
    }
}

impl Prune {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let removed = target.require_existing()?.open_file("prune it")?.prune(self.dry_run)?;
        let (dropped, kept) = if self.dry_run { ("Would drop", "keep") } else { ("Dropped", "kept") };
        output.print(&removed, || {
            format!(
                "{dropped} {} and {kept} {}.",
                format_count(removed.species, "species"),
                format_thousands(removed.remaining)
            )
        })
    }
}
