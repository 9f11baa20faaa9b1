//! Which settings a sweep varies, worked out from the combinations in its table.

use indexmap::IndexSet;
use refugium_runner::output_directory::snapshot_archive::parse_archived_name;
use refugium_sweep::tables::START_TICK_COLUMN;

/// The most lines in a chart.
pub const MAX_LINES: usize = 7;

pub struct Design {
    /// The values of the varied settings, in the table's order.
    pub combinations: IndexSet<Vec<String>>,
    /// At least one.
    pub factors: Vec<Factor>,
}

/// A setting, or several that vary in step.
pub struct Factor {
    pub name: String,
    pub values: Vec<String>,
    /// Which value each combination has.
    pub indices: Vec<usize>,
}

/// A factor's values, some of which may stand for several.
pub struct Groups {
    pub names: Vec<String>,
    /// Which group each combination is in.
    pub indices: Vec<usize>,
}

impl Design {
    pub fn new(varied: Vec<String>, combinations: IndexSet<Vec<String>>) -> Design {
        let mut factors: Vec<Factor> = Vec::new();
        for (name, column) in list_columns(varied, &combinations) {
            let mut values = IndexSet::new();
            let indices: Vec<_> = column.into_iter().map(|value| values.insert_full(value).0).collect();
            match factors.iter_mut().find(|factor| factor.indices == indices) {
                Some(twin) => {
                    twin.name += &format!(", {name}");
                    twin.values
                        .iter_mut()
                        .zip(values)
                        .for_each(|(both, value)| *both += &format!(", {value}"));
                }
                None => factors.push(Factor {
                    name,
                    values: values.into_iter().map(String::from).collect(),
                    indices,
                }),
            }
        }
        if factors.len() > 1 {
            factors.retain(|factor| factor.len() > 1);
        }
        factors.iter_mut().for_each(Factor::sort_numbers);
        if factors.is_empty() {
            factors.push(Factor::new_constant(combinations.len()));
        }
        Design { combinations, factors }
    }
}

impl Factor {
    pub fn new_constant(combinations: usize) -> Factor {
        Factor { name: String::new(), values: vec![String::new()], indices: vec![0; combinations] }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Pools neighbouring values until there are `max_count` or fewer.
    pub fn group_values(&self, max_count: usize) -> Groups {
        let size = self.len().div_ceil(max_count).max(1);
        let name = |values: &[String]| match values {
            [first, .., last] => format!("{first} to {last}"),
            _ => values.concat(),
        };
        Groups {
            names: self.values.chunks(size).map(name).collect(),
            indices: self.indices.iter().map(|it| it / size).collect(),
        }
    }

    /// A value that was added to an experiment later belongs among the others.
    fn sort_numbers(&mut self) {
        let numbers: Result<Vec<f64>, _> = self.values.iter().map(|value| value.parse()).collect();
        let Ok(numbers) = numbers else { return };
        let mut order: IndexSet<usize> = (0..self.len()).collect();
        order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
        self.indices.iter_mut().for_each(|value| *value = order.get_index_of(value).unwrap_or_default());
        self.values = order.iter().map(|&value| self.values[value].clone()).collect();
    }
}

/// Each setting's name, with its value in every combination. Archived snapshots count as two settings, their run
/// and their tick, so that no chart pools the snapshots of different runs as neighbours.
fn list_columns(varied: Vec<String>, combinations: &IndexSet<Vec<String>>) -> Vec<(String, Vec<&str>)> {
    let mut columns = Vec::new();
    for (index, name) in varied.into_iter().enumerate() {
        let values: Vec<&str> = combinations.iter().map(|it| &*it[index]).collect();
        match values.iter().map(|value| split_archived_path(value)).collect::<Option<(Vec<_>, Vec<_>)>>() {
            Some((runs, ticks)) if values.len() > 1 => {
                columns.extend([(START_TICK_COLUMN.into(), ticks), (name, runs)]);
            }
            _ => columns.push((name, values)),
        }
    }
    columns
}

/// `night/archive/000000005000.snapshot` as `night` and `5000`.
fn split_archived_path(path: &str) -> Option<(&str, &str)> {
    let (directory, digits) = path.strip_suffix(".snapshot")?.rsplit_once('/')?;
    let (_, tick) =
        parse_archived_name(&path[directory.len() + 1..]).filter(|(season, _)| season.is_none())?;
    let tick_text = &digits[digits.len() - tick.to_string().len()..];
    Some((directory.strip_suffix("/archive").unwrap_or(directory), tick_text))
}
