//! The methods of `refugium.Bank`.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use refugium_genebank_model::draw::SampledSpecies;
use refugium_genebank_model::entry::Entry;
use refugium_genebank_model::label::Label;
use refugium_genebank_model::query::{MAX_PAGE, Query, Sort};
use refugium_genebank_model::species::Species;
use refugium_runner::bank::{BankLocation, LazyBank};
use refugium_runner::source::resolve_habitat_rules;
use refugium_scenario::Error;
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resources::find_species;
use refugium_scenario::rules::Rules;
use serde::Deserialize;

use crate::bank::Bank;
use crate::columns::{Columns, columns};
use crate::convert::{from_json, text_of_path};
use crate::error::Result;
use crate::genome::Genome;
use crate::world::World;

#[pymethods]
impl Bank {
    #[new]
    #[pyo3(signature = (location = None))]
    fn new(py: Python, location: Option<&Bound<PyAny>>) -> Result<Bank> {
        let lazy_bank = LazyBank::parse(location.map(text_of_path).transpose()?.as_deref())?;
        let none = || Error::input("`none` is no genebank").help("give a path or a URL");
        Ok(Bank { bank: py.detach(|| lazy_bank.open())?.ok_or_else(none)?, lazy_bank })
    }

    /// How many species each habitat has, the largest first.
    fn habitats<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let sizes = PyDict::new(py);
        for habitat in py.detach(|| self.bank.list_habitats()).map_err(Error::from)? {
            sizes.set_item(habitat.name, habitat.species)?;
        }
        Ok(sizes)
    }

    /// Columns with a row for each species of a habitat.
    ///
    /// `search` is the start of a name, or any part of a nickname, an author or a tag.
    #[pyo3(signature = (habitat = None, *, search = None, sort = "successes", limit = None))]
    fn species(
        &self,
        py: Python,
        habitat: Option<&Bound<PyAny>>,
        search: Option<String>,
        sort: &str,
        limit: Option<usize>,
    ) -> Result<Columns> {
        let sort = Sort::deserialize(toml::Value::from(sort)).map_err(|it| Error::input(it.message()))?;
        let mut query = Query { search, sort, ..Query::for_habitat(&resolve_rules(habitat)?.habitat()) };
        let (mut found, max_count) = (Vec::new(), limit.unwrap_or(usize::MAX));
        while found.len() < max_count {
            query.limit = MAX_PAGE.min(max_count - found.len());
            let page = py.detach(|| self.bank.get_page(&query)).map_err(Error::from)?;
            found.extend(page.species);
            let Some(next) = page.next else { break };
            query.after = Some(next);
            py.check_signals()?;
        }
        Ok(table(&found))
    }

    /// The genome of a species, by its nickname, its name or the start of that. Founders are known too.
    fn find(&self, py: Python, name: &str) -> Result<Genome> {
        Ok(py.detach(|| find_species(name, WorldKind::Animals, &self.lazy_bank))?.into())
    }

    /// Columns for a species and then its ancestors, with their scores in the habitat.
    #[pyo3(signature = (name, habitat = None))]
    fn lineage(&self, py: Python, name: &str, habitat: Option<&Bound<PyAny>>) -> Result<Columns> {
        let (id, habitat) = (self.find(py, name)?.group.genome.id(), resolve_rules(habitat)?.habitat());
        Ok(table(&py.detach(|| self.bank.get_full_lineage(&habitat, id)).map_err(Error::from)?))
    }

    /// Puts a genome into a habitat, under its nickname if it has one.
    #[pyo3(signature = (genome, habitat = None, *, author = None, tags = Vec::new()))]
    fn add(
        &self,
        py: Python,
        genome: &Genome,
        habitat: Option<&Bound<PyAny>>,
        author: Option<String>,
        tags: Vec<String>,
    ) -> Result<()> {
        let label = Label { nickname: genome.group.name.clone(), author, tags };
        let entry = Entry::added(&resolve_rules(habitat)?.habitat(), genome.group.genome.clone(), label);
        Ok(py.detach(|| self.bank.merge_entries(&[entry])).map(drop).map_err(Error::from)?)
    }

    /// Stores a world's species, successes and extinctions so far, and tells how many were new.
    fn record(&self, py: Python, world: &World) -> Result<Py<PyAny>> {
        from_json(py, &world.with(py, |it| it.report_to(&self.lazy_bank))?)
    }

    fn __repr__(&self) -> String {
        format!("<Bank {}>", self.lazy_bank)
    }

    /// A file must not be opened from the nodes of a cluster, so only a served bank travels.
    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (String,))> {
        match self.lazy_bank.location() {
            BankLocation::Url(url) => Ok((py.get_type::<Bank>(), (url.clone(),))),
            _ => Err(Error::input("a genebank's file cannot be sent to another process")
                .help("send the worlds back and call record() here, or serve it and use its URL"))?,
        }
    }
}

fn resolve_rules(habitat: Option<&Bound<PyAny>>) -> Result<Rules> {
    let habitat = habitat.map(text_of_path).transpose()?;
    Ok(resolve_habitat_rules(habitat.as_deref().unwrap_or(WorldKind::Animals.name()), &[])?)
}

fn table(species: &[Species]) -> Columns {
    columns!(species, |it| {
        name: it.name.clone(),
        nickname: it.nickname.clone(),
        author: it.author.clone(),
        tags: it.tags.clone(),
        family: it.family.name.clone(),
        parent: it.parent.map(|parent| parent.to_string()),
        successes: it.successes,
        extinctions: it.extinctions,
        genome_length: it.genome.words().len(),
        genome: Genome::from(SampledSpecies::from(it.clone())),
    })
}
