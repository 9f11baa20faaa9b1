//! One of a sweep's tables, read a row at a time, since it may be larger than memory.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use refugium_scenario::{Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

pub struct Table {
    path: PathBuf,
    reader: csv::Reader<File>,
    header: Vec<String>,
    /// How many columns are varied settings.
    varied: usize,
    row: csv::ByteRecord,
}

/// Something that a sweep measures.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Quantity {
    /// Its name in the tables.
    pub column: String,
    title: String,
    unit: &'static str,
    /// From 0 to 1.
    pub is_share: bool,
}

/// Columns with their titles and units. A name that ends in `.` or `_` begins several columns.
const QUANTITIES: [(&str, &str, &str); 15] = [
    ("tasks", "Common tasks", "in over 10% of the animals"),
    ("task.", "Performers of ", "alive"),
    ("family.", "Family of ", "alive"),
    ("region.", "Population of ", ""),
    ("region_endemic.", "Endemic to ", "animals"),
    ("population", "Population", ""),
    ("mature", "Mature cells", ""),
    ("species", "Species", ""),
    ("diversity", "Diversity", "nats"),
    ("generation", "Generation", ""),
    ("genome_length", "Genome length", "words"),
    ("cputime", "Cputime", "per animal"),
    ("food", "Food", "in all"),
    ("births", "Births", TOTAL),
    ("deaths_", "Deaths: ", TOTAL),
];
const TOTAL: &str = "per run";
const MAX_COLUMNS_PER_PREFIX: usize = 12;

impl Quantity {
    pub fn new_share(column: &str, title: &str) -> Quantity {
        Quantity { column: column.into(), title: title.into(), unit: "of the runs", is_share: true }
    }

    pub fn is_total(&self) -> bool {
        self.unit == TOTAL
    }
}

impl Table {
    pub fn open(path: &Path) -> Result<Table> {
        let reader =
            csv::Reader::from_reader(File::open(path).map_err(|cause| Error::io("read", path, cause))?);
        let mut table =
            Table { path: path.into(), reader, header: Vec::new(), varied: 0, row: Default::default() };
        let header = table.reader.headers().map(|header| header.iter().map(String::from).collect());
        table.header = header.map_err(|error| table.build_error(error))?;
        if table.header.len() == 1 {
            return Err(table.build_error("its first line is not a list of columns with commas between them"));
        }
        table.varied = table.find_column("replicate")?;
        Ok(table)
    }

    pub fn get_varied_keys(&self) -> Vec<String> {
        self.header[..self.varied].into()
    }

    /// The last of this name, since a setting may be called the same as a measurement.
    pub fn find_column(&self, name: &str) -> Result<usize> {
        let found = self.header.iter().rposition(|column| column == name);
        found.ok_or_else(|| self.build_error(format!("it has no column `{name}`")))
    }

    /// Those worth drawing, with their columns.
    pub fn list_quantities(&self) -> Vec<(usize, Quantity)> {
        let mut quantities = Vec::new();
        for (name, title, unit) in QUANTITIES {
            let is_match =
                |column: &str| column == name || (name.ends_with(['.', '_']) && column.starts_with(name));
            let columns =
                self.header.iter().enumerate().skip(self.varied).filter(|(_, column)| is_match(column));
            for (index, column) in columns.take(MAX_COLUMNS_PER_PREFIX) {
                let title = format!("{title}{}", &column[name.len()..]);
                quantities.push((index, Quantity { column: column.clone(), title, unit, is_share: false }));
            }
        }
        quantities
    }

    /// Moves to the next row that is not blank, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            let found =
                self.reader.read_byte_record(&mut self.row).map_err(|error| self.build_error(error))?;
            if !found || !self.row.as_slice().is_empty() {
                return Ok(found);
            }
        }
    }

    pub fn get_settings(&self) -> Vec<String> {
        self.row.iter().take(self.varied).map(|value| String::from_utf8_lossy(value).into()).collect()
    }

    /// The settings and the replicate, which tell one run from the next.
    pub fn get_run_identity(&self) -> impl Iterator<Item = &[u8]> {
        self.row.iter().take(self.varied + 1)
    }

    pub fn get_text(&self, column: usize) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.row[column])
    }

    /// `None` if the field is empty.
    pub fn parse_number(&self, column: usize) -> Result<Option<f64>> {
        let text = self.get_text(column);
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Some(number)),
            _ if text.is_empty() => Ok(None),
            _ => {
                let (line, name) = (self.row.position().map_or(0, csv::Position::line), &self.header[column]);
                Err(self.build_error(format!("`{name}` on line {line} is not a number")))
            }
        }
    }

    fn build_error(&self, cause: impl Display) -> Error {
        Error::input(format!("{} is not as the sweep wrote it: {cause}", self.path.display()))
            .help("rename it and repeat the sweep's command, which writes it again")
    }
}
