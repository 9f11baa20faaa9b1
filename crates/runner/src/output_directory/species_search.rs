//! Finding a species in the records of an output directory by its name.

use refugium_genebank_model::draw::SampledSpecies;
use refugium_genome::Genome;
use refugium_scenario::Result;
use serde::Deserialize;

use super::layout::{PHYLOGENY, Record};
use super::reader::OutputReader;
use crate::records::names::{RecordedSpecies, SpeciesQuery, build_sampled_species};
use crate::records::space_separated_words;

/// The columns that all records with genomes have.
#[derive(Deserialize)]
pub struct SpeciesMention {
    pub season: u64,
    /// One at which it lived. A row of the phylogeny has none.
    pub tick: Option<u64>,
    family: String,
    #[serde(with = "space_separated_words")]
    pub genome: Genome,
}

impl OutputReader {
    /// `name` is a whole name, an id, or a nickname in the first season's scenario.
    pub fn find_species(&self, name: &str) -> Result<Option<RecordedSpecies>> {
        let Some(query) = SpeciesQuery::parse(name) else { return self.find_nicknamed_species(name) };
        let Some(SpeciesMention { season, family, genome, .. }) = self.find_mention(&query, None)? else {
            return Ok(None);
        };
        let scenario = self.read_scenario(season).or_else(|_| self.read_scenario(1))?;
        Ok(Some(RecordedSpecies::new(build_sampled_species(&scenario, genome, &family), &scenario)))
    }

    /// The last row of the first record that has the species, in `season` if that is given. Only lines with its name
    /// are parsed, so this takes about as long as reading the files.
    pub fn find_mention(&self, query: &SpeciesQuery, season: Option<u64>) -> Result<Option<SpeciesMention>> {
        let records = [Record::Genomes, Record::Persistence, Record::EndedEpisodes];
        for name in [PHYLOGENY].into_iter().chain(records.map(Record::relative_path)) {
            if !self.has_file(name) {
                continue;
            }
            let text = String::from_utf8_lossy_owned(self.read_complete_lines(name)?);
            let mut lines = text.lines();
            let mut selected = Vec::from_iter(lines.next());
            selected.extend(lines.filter(|line| line.contains(&query.name)));
            let csv = selected.join("\n");
            let reader = csv::ReaderBuilder::new().flexible(true).from_reader(csv.as_bytes());
            let is_match =
                |row: &SpeciesMention| query.matches(&row.genome) && season.is_none_or(|it| it == row.season);
            if let Some(mention) = reader.into_deserialize().flatten().filter(is_match).last() {
                return Ok(Some(mention));
            }
        }
        Ok(None)
    }

    fn find_nicknamed_species(&self, nickname: &str) -> Result<Option<RecordedSpecies>> {
        let scenario = self.read_scenario(1)?;
        for group in scenario.animal_groups() {
            if let Some(name) = group.name.clone().filter(|it| it.to_lowercase() == nickname.to_lowercase()) {
                let family = group.family.unwrap_or_else(|| group.genome.id());
                let family_name = scenario.get_display_name(family);
                let species = SampledSpecies { genome: group.genome.clone(), name, family, family_name };
                return Ok(Some(RecordedSpecies::new(species, &scenario)));
            }
        }
        Ok(None)
    }
}
