//! Runs the binary on copies of the fixtures, and compares its outputs with the release's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A CSV row, by column name.
pub type Row = BTreeMap<String, String>;

/// A temporary working directory that starts with the fixtures' scenarios and genomes.
pub struct Sandbox(TempDir);

/// A server process, which is killed on drop.
pub struct Server {
    process: Child,
    pub url: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let sandbox = Sandbox(TempDir::new().unwrap());
        sandbox.copy_fixture("inputs", "");
        sandbox
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Copies the fixture file or directory `source` to `target` in the sandbox.
    pub fn copy_fixture(&self, source: &str, target: &str) {
        copy_recursively(&get_fixture_path(source), &self.get_path(target));
    }

    /// `line` is a shell command line without the program's name.
    pub fn build_command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_refugium"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path()).stdin(Stdio::null());
        command.env("XDG_DATA_HOME", self.get_path("data")).env("HOME", self.get_path("home"));
        command.env("REFUGIUM_BANK", "none").env_remove("REFUGIUM_TOKEN");
        command
    }

    /// Returns the standard output and the standard error of a command that must succeed.
    #[track_caller]
    pub fn run_command(&self, line: &str) -> (String, String) {
        let output = self.build_command(line).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "refugium {line}\n{stderr}");
        (String::from_utf8(output.stdout).unwrap(), stderr)
    }

    #[track_caller]
    pub fn run_for_json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run_command(line).0).expect(line)
    }

    /// Starts a command whose first line of output is its URL.
    pub fn start_server(&self, line: &str) -> Server {
        let mut process =
            self.build_command(line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        assert!(url.starts_with("http://"), "refugium {line} printed {url:?}");
        Server { process, url: url.trim().into() }
    }

    /// Runs command `index` of a `continuation` fixture, and requires the world that the release reached.
    /// Returns the summary and the standard error.
    #[track_caller]
    pub fn assert_continuation(&self, continuation: &Value, index: usize) -> (Value, String) {
        let line = continuation["commands"][index].as_str().unwrap();
        let (stdout, stderr) = self.run_command(&format!("{line} --json"));
        let summary: Value = serde_json::from_str(&stdout).unwrap();
        let keys = "checksum world width height seed season tick stopped_because population births deaths turns \
            species diversity generation max_generation genome_length cputime true_births mature food \
            instructions run habitat scoring";
        for key in keys.split(' ') {
            assert_superset(&summary[key], &continuation["summary"][key], &format!("{line}: {key}"));
        }
        (summary, stderr)
    }

    /// Requires that `bank` holds exactly the species and episodes of the `export` fixture.
    #[track_caller]
    pub fn assert_bank_contents(&self, bank: &str, export: &str) {
        let actual = index_by_genome(&self.run_command(&format!("bank export --bank {bank}")).0);
        let expected = index_by_genome(&read_fixture(export));
        assert_eq!(actual.len(), expected.len(), "species count of {bank}");
        assert_superset(&actual.into(), &expected.into(), export);
    }

    /// Requires that the CSV file `name` has the rows of the `expected` fixture, in the released columns
    /// other than `ignored_columns`.
    #[track_caller]
    pub fn assert_table(&self, name: &str, expected: &str, ignored_columns: &[&str]) {
        let mut expected_rows = read_rows(&get_fixture_path(expected));
        for row in &mut expected_rows {
            row.retain(|column, _| !ignored_columns.contains(&column.as_str()));
        }
        assert_rows(&read_rows(&self.get_path(name)), &expected_rows, name);
    }
}

impl Server {
    /// `route` gets the query of the server's URL, which holds the lab's token.
    pub fn get_json(&self, route: &str) -> Value {
        let url = self.url.trim_start_matches("http://");
        let (address, query) = url.split_once('/').unwrap_or((url, ""));
        let mut stream = TcpStream::connect(address).unwrap();
        write!(stream, "GET {route}{query} HTTP/1.0\r\nHost: localhost\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).expect(&response)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release/0.1.0").join(name)
}

pub fn read_fixture(name: &str) -> String {
    fs::read_to_string(get_fixture_path(name)).expect(name)
}

pub fn read_json_fixture(name: &str) -> Value {
    serde_json::from_str(&read_fixture(name)).unwrap()
}

pub fn read_rows(path: &Path) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

/// `actual` may have further columns.
#[track_caller]
pub fn assert_rows(actual: &[Row], expected: &[Row], context: &str) {
    assert_superset(&serde_json::json!(actual), &serde_json::json!(expected), context);
}

/// Requires equality, except that objects in `actual` may have further keys.
#[track_caller]
pub fn assert_superset(actual: &Value, expected: &Value, context: &str) {
    match (actual, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, field) in fields {
                assert_superset(&actual[key], field, &format!("{context}.{key}"));
            }
        }
        (Value::Array(actual), Value::Array(expected)) => {
            for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
                assert_superset(actual, expected, &format!("{context}[{index}]"));
            }
            assert_eq!(actual.len(), expected.len(), "length of {context}");
        }
        _ => assert_eq!(actual, expected, "{context}"),
    }
}

/// Adds the path of every key in `value`, such as `.leaders[].name`, to `keys`.
pub fn collect_keys(value: &Value, prefix: &str, keys: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                let path = format!("{prefix}.{key}");
                collect_keys(field, &path, keys);
                keys.insert(path);
            }
        }
        Value::Array(items) => {
            for item in items {
                collect_keys(item, &format!("{prefix}[]"), keys);
            }
        }
        _ => {}
    }
}

/// The order of an export's species and episodes depends on the order of the reports, so it is discarded.
fn index_by_genome(export: &str) -> serde_json::Map<String, Value> {
    let mut species = serde_json::Map::new();
    for line in export.lines() {
        let mut entry: Value = serde_json::from_str(line).unwrap();
        if let Some(Value::Array(episodes)) = entry.get_mut("episodes") {
            episodes
                .sort_by_key(|episode| ["habitat", "run", "first_tick"].map(|key| episode[key].to_string()));
            species.insert(entry["genome"].to_string(), entry);
        }
    }
    species
}

fn copy_recursively(source: &Path, target: &Path) {
    if source.is_file() {
        fs::copy(source, target).unwrap();
        return;
    }
    fs::create_dir_all(target).unwrap();
    for entry in fs::read_dir(source).unwrap() {
        let name = entry.unwrap().file_name();
        copy_recursively(&source.join(&name), &target.join(&name));
    }
}
