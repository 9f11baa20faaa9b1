//! `refugium.Genome`.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString, PyType};
use refugium_genebank_model::draw::SampledSpecies;
use refugium_genebank_model::label::Label;
use refugium_genome::{Change, SpeciesId, Word};
use refugium_runner::files::read_text;
use refugium_scenario::Error;
use refugium_scenario::animal_group::{AnimalGroup, parse_genome};
use refugium_scenario::format::format_count;
use refugium_workshop::check::check_genome;
use refugium_workshop::subject::GenomeUnderTest;

use crate::columns::{Column, Columns, columns};
use crate::convert::from_json;
use crate::error::Result;
use crate::habitat::load_habitat;

/// The program that an animal is born with, from a .gene file's text or from its words as numbers.
///
/// str() gives the text. Two are equal if their words are.
#[pyclass(frozen, module = "refugium")]
#[derive(Clone)]
pub struct Genome {
    /// With its nickname and family, which it takes along to another world.
    pub group: AnimalGroup,
    /// As it was written, so that findings name the right lines.
    source: Option<String>,
}

type Pickled = (String, Option<String>, Option<u64>, Option<String>);

#[pymethods]
impl Genome {
    #[new]
    #[pyo3(signature = (code, name = None))]
    fn new(code: &Bound<PyAny>, name: Option<&str>) -> Result<Genome> {
        let genome = if code.is_instance_of::<PyString>() {
            Genome::parse(name.unwrap_or("the code"), code.extract()?)?
        } else {
            let word = |bits: PyResult<Bound<PyAny>>| -> Result<Word> {
                let bits = bits?;
                let unfit = |_| Error::input(format!("{bits} is not a word: a whole number of 32 bits"));
                Ok(Word::try_from(bits.extract::<u32>().map_err(unfit)?).map_err(Error::input)?)
            };
            let words = code.try_iter()?.map(word).collect::<Result<Vec<_>>>()?;
            Genome::unnamed(words.try_into().map_err(Error::input)?)
        };
        Ok(genome.called(name.unwrap_or_default()))
    }

    /// Reads a .gene file, and calls the genome after it.
    #[staticmethod]
    fn read(path: PathBuf) -> Result<Genome> {
        let genome = Genome::parse(&path.to_string_lossy(), read_text(&path)?)?;
        Ok(genome.called(&path.file_stem().unwrap_or_default().to_string_lossy()))
    }

    /// Its nickname, or else its species.
    #[getter]
    pub fn name(&self) -> String {
        self.group.name.clone().unwrap_or_else(|| self.species())
    }

    /// The name that follows from its words.
    #[getter]
    pub fn species(&self) -> String {
        self.group.genome.id().to_string()
    }

    /// The name of the founder that it descends from, as far as that is known.
    #[getter]
    pub fn family(&self) -> String {
        let AnimalGroup { family, family_name, .. } = &self.group;
        family_name.clone().or(family.map(|id| id.to_string())).unwrap_or_else(|| self.name())
    }

    /// Its words, as numbers.
    #[getter]
    fn words(&self) -> Vec<u32> {
        self.group.genome.words().iter().map(|word| word.bits()).collect()
    }

    /// Raises it alone, and gives what `refugium check --json` prints.
    ///
    /// The default world is the command's: `meadow` for the family of a meadow founder, and otherwise `animals`.
    #[pyo3(signature = (world = None, *, set = None))]
    fn check(
        &self,
        py: Python,
        world: Option<&Bound<PyAny>>,
        set: Option<&Bound<PyMapping>>,
    ) -> Result<Py<PyAny>> {
        let subjects = [self.to_subject()?];
        let habitat = load_habitat(py, &subjects, world, set)?;
        from_json(py, &py.detach(|| check_genome(&subjects[0], &habitat))?)
    }

    /// The words of both genomes, aligned: the columns `change`, `old`, `new` and `text`.
    fn diff(&self, other: &Genome) -> Columns {
        let lines = refugium_genome::diff(self.group.genome.words(), other.group.genome.words());
        columns!(lines, |line| {
            change: String::from(match line.change {
                Change::Same => "same",
                Change::Removed => "removed",
                Change::Added => "added",
            }),
            old: line.old,
            new: line.new,
            text: line.word.to_string(),
        })
    }

    fn __len__(&self) -> usize {
        self.group.genome.words().len()
    }

    fn __eq__(&self, other: &Genome) -> bool {
        self.group.genome == other.group.genome
    }

    fn __hash__(&self) -> u64 {
        self.group.genome.id().0
    }

    fn __str__(&self) -> String {
        self.source.clone().unwrap_or_else(|| self.group.genome.to_string())
    }

    fn __repr__(&self) -> String {
        format!("<Genome {}: {}>", self.name(), format_count(self.__len__() as u64, "word"))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Pickled,))> {
        let AnimalGroup { name, family, family_name, .. } = self.group.clone();
        let pickled = (self.__str__(), name, family.map(|id| id.0), family_name);
        Ok((py.get_type::<Genome>().getattr("_unpickle")?, (pickled,)))
    }

    #[classmethod]
    fn _unpickle(_class: &Bound<PyType>, pickled: Pickled) -> Result<Genome> {
        let (source, name, family, family_name) = pickled;
        let Genome { group, source } = Genome::parse("the pickle", source)?;
        Ok(Genome {
            group: AnimalGroup { name, family: family.map(SpeciesId), family_name, ..group },
            source,
        })
    }
}

impl Genome {
    pub fn unnamed(genome: refugium_genome::Genome) -> Genome {
        Genome { group: AnimalGroup::new(genome), source: None }
    }

    pub fn to_subject(&self) -> refugium_scenario::Result<GenomeUnderTest> {
        let family = self.group.family.unwrap_or_else(|| self.group.genome.id());
        GenomeUnderTest::parse(&self.name(), &self.__str__())?.with_family(family)
    }

    fn parse(origin: &str, source: String) -> refugium_scenario::Result<Genome> {
        Ok(Genome { group: AnimalGroup::new(parse_genome(origin, &source)?), source: Some(source) })
    }

    fn called(mut self, name: &str) -> Genome {
        self.group.name = Label::sanitize(name, None).nickname;
        self
    }
}

impl FromIterator<Genome> for Column {
    fn from_iter<I: IntoIterator<Item = Genome>>(genomes: I) -> Column {
        let genomes = Vec::from_iter(genomes);
        Column::Objects(Box::new(move |py| genomes.into_py_any(py)))
    }
}

impl From<SampledSpecies> for Genome {
    fn from(drawn: SampledSpecies) -> Genome {
        Genome { group: drawn.into(), source: None }
    }
}

/// The built-in founders of `animals` or `meadow`, by name.
#[pyfunction]
#[pyo3(signature = (world = "animals"))]
pub fn founders<'py>(py: Python<'py>, world: &str) -> Result<Bound<'py, PyDict>> {
    let built_in = match world {
        "animals" => refugium_animals::founders::animals(),
        "meadow" => refugium_animals::founders::meadow(),
        _ => Err(Error::input(format!("`{world}` has no founders")).suggest(world, ["animals", "meadow"]))?,
    };
    let by_name = PyDict::new(py);
    for founder in built_in {
        let genome = Genome { group: AnimalGroup::new(founder.genome), source: Some(founder.source.into()) };
        by_name.set_item(founder.name, genome.called(founder.name))?;
    }
    Ok(by_name)
}
