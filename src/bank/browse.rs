//! The commands that read records: `list`, `show`, `lineage`, `leaders` and `habitats`.

use std::num::NonZeroUsize;

use clap::{Args, ValueEnum};
use refugium_genebank::Bank;
use refugium_genebank_model::query::{MAX_PAGE, Page, Query, Sort};
use refugium_genebank_model::species::Species;
use refugium_scenario::error::Result;
use refugium_scenario::format::{format_count, format_thousands};

use super::compare::summarise;
use super::output::{Output, print_note};
use super::target::{BankTarget, FoundSpecies, HabitatFlags};
use crate::table::{Column, format_table};

#[derive(Args)]
pub struct List {
    /// The start of a name, or any part of a nickname, an author or a tag
    search: Option<String>,
    /// The order [default: successes, or oldest when all are printed as JSON]
    #[arg(long)]
    sort: Option<Order>,
    /// Print at most this many [default: 30, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Print every species
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Only the children of this species
    #[arg(long, value_name = "SPECIES")]
    children_of: Option<String>,
    #[command(flatten)]
    habitat: HabitatFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    /// Most first
    Successes,
    /// Fewest first, as in the draw
    Extinctions,
    Newest,
    Oldest,
    Name,
}

#[derive(Args)]
pub struct SpeciesArgs {
    /// A name or its first six letters, a nickname or an identity
    species: String,
    #[command(flatten)]
    habitat: HabitatFlags,
}

#[derive(Args)]
pub struct Leaders {
    /// How many of each
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    habitat: HabitatFlags,
}

impl List {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let habitat = self.habitat.resolve()?;
        let sort = match self.sort {
            // Runs that report meanwhile cannot disturb this order, so no species is missed or repeated.
            None if output.json && self.limit.is_none() => Sort::Oldest,
            None | Some(Order::Successes) => Sort::Successes,
            Some(Order::Extinctions) => Sort::Extinctions,
            Some(Order::Newest) => Sort::Newest,
            Some(Order::Oldest) => Sort::Oldest,
            Some(Order::Name) => Sort::Name,
        };
        let (bank, habitat, parent) = match &self.children_of {
            Some(name) => {
                let parent = target.find_species(name, &habitat)?;
                (parent.bank, parent.habitat, Some(parent.species.id))
            }
            None => (target.open_for_reading(&habitat)?, habitat.name, None),
        };
        let query = Query { search: self.search, parent, sort, ..Query::for_habitat(&habitat) };
        let limit =
            self.limit.map_or(if self.all || output.json { usize::MAX } else { 30 }, NonZeroUsize::get);
        if output.json {
            let mut separator = "[";
            each_page(&bank, query, limit, |page| {
                for species in &page.species {
                    let json = serde_json::to_string(species).expect("plain data");
                    write!(output.out, "{}\n{json}", std::mem::replace(&mut separator, ","))?;
                }
                Ok(())
            })?;
            return Ok(writeln!(output.out, "{}]", if separator == "[" { "[" } else { "\n" })?);
        }
        let last = each_page(&bank, query, limit, |page| {
            if page.species.is_empty() {
                print_note("No species matches.");
                return Ok(());
            }
            output.print(&(), || species_table(&page.species))
        })?;
        let more = if last.next.is_some() { " Use --all or --limit to see more." } else { "" };
        // On a terminal, the table has to come first.
        output.out.flush()?;
        print_note(&format!("\nThe habitat `{habitat}` has {}.{more}", format_count(last.total, "species")));
        if bank.list_habitats()?.len() > 1 {
            print_note("`refugium bank habitats` lists the others, and --habitat chooses one.");
        }
        Ok(())
    }
}

impl SpeciesArgs {
    pub fn print_record(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let FoundSpecies { species, habitat, .. } =
            target.find_species(&self.species, &self.habitat.resolve()?)?;
        output.print(&species, || {
            let family = &species.family;
            let by = family.author.as_ref().map(|author| format!(", by {author}")).unwrap_or_default();
            let facts = [
                ("name", Some(species.name.clone())),
                ("nickname", species.nickname.clone()),
                ("author", species.author.clone()),
                ("tags", Some(species.tags.join(", ")).filter(|tags| !tags.is_empty())),
                ("identity", Some(species.id.to_hex())),
                ("family", (family.id != species.id).then(|| format!("{}{by}", family.name))),
                ("parent", species.parent.map(|parent| parent.to_string())),
                ("habitat", Some(habitat)),
                ("successes", Some(format_thousands(species.successes))),
                ("extinctions", Some(format_thousands(species.extinctions))),
                ("words", Some(words(&species))),
            ];
            let comment = |(fact, value): (_, Option<String>)| {
                Some(format!("# {fact:<12} {}\n", value?.replace('\n', " ")))
            };
            format!("{}\n{}", facts.into_iter().filter_map(comment).collect::<String>(), species.genome)
        })
    }

    pub fn print_lineage(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let FoundSpecies { species, habitat, bank } =
            target.find_species(&self.species, &self.habitat.resolve()?)?;
        let lineage = bank.get_full_lineage(&habitat, species.id)?;
        let row = |(index, species): (usize, &Species)| {
            let change = match lineage.get(index + 1) {
                Some(parent) => summarise(&parent.genome, &species.genome),
                None if species.family.id == species.id => "the founder".into(),
                None => format!("descends from {}", species.family.name),
            };
            let [successes, extinctions] = [species.successes, species.extinctions].map(format_thousands);
            [index.to_string(), full_name(species), words(species), successes, extinctions, change]
        };
        let columns = [
            Column::Number("Back"),
            Column::Text("Name"),
            Column::Number("Words"),
            Column::Number("Successes"),
            Column::Number("Extinctions"),
            Column::Text("Change from its parent"),
        ];
        output.print(&lineage, || format_table(&columns, lineage.iter().enumerate().map(row)))
    }
}

impl Leaders {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let habitat = self.habitat.resolve()?;
        let board = target.open_for_reading(&habitat)?.get_leaderboard(&habitat.name, self.limit)?;
        let families = board.families.iter().map(|rank| {
            [
                rank.family.name.clone(),
                rank.family.author.clone().unwrap_or_default(),
                format_thousands(rank.descendants),
            ]
        });
        let authors = board.authors.iter().map(|rank| {
            [rank.author.clone(), format_thousands(rank.species), format_thousands(rank.descendants)]
        });
        output.print(&board, || {
            let families = format_table(
                &[Column::Text("Family"), Column::Text("Author"), Column::Number("Descendants")],
                families,
            );
            let authors = format_table(
                &[Column::Text("Author"), Column::Number("Species"), Column::Number("Descendants")],
                authors,
            );
            [species_table(&board.species), families, authors].join("\n")
        })
    }
}

pub fn list_habitats(target: &BankTarget, output: &mut Output) -> Result<()> {
    let habitats = target.open_if_exists()?.map(|bank| bank.list_habitats()).transpose()?.unwrap_or_default();
    let rows = habitats.iter().map(|habitat| [format_thousands(habitat.species), habitat.name.clone()]);
    output.print(&habitats, || format_table(&[Column::Number("Species"), Column::Text("Habitat")], rows))
}

pub fn full_name(species: &Species) -> String {
    match &species.nickname {
        Some(nickname) => format!("{} ({nickname})", species.name),
        None => species.name.clone(),
    }
}

/// Returns the last page.
fn each_page(
    bank: &Bank,
    mut query: Query,
    mut limit: usize,
    mut take: impl FnMut(&Page) -> Result<()>,
) -> Result<Page> {
    loop {
        query.limit = limit.min(MAX_PAGE);
        let page = bank.get_page(&query)?;
        take(&page)?;
        limit -= query.limit;
        if limit == 0 || page.next.is_none() {
            return Ok(page);
        }
        query.after = page.next;
    }
}

fn species_table(species: &[Species]) -> String {
    let row = |species: &Species| {
        let [successes, extinctions] = [species.successes, species.extinctions].map(format_thousands);
        let author = species.author.clone().unwrap_or_default();
        [full_name(species), species.family.name.clone(), words(species), successes, extinctions, author]
    };
    format_table(
        &[
            Column::Text("Name"),
            Column::Text("Family"),
            Column::Number("Words"),
            Column::Number("Successes"),
            Column::Number("Extinctions"),
            Column::Text("Author"),
        ],
        species.iter().map(row),
    )
}

fn words(species: &Species) -> String {
    format_thousands(species.genome.words().len() as u64)
}
