//! Output files: one check for every path that a user names, and atomic replacement.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use refugium_genome::SpeciesId;
use refugium_scenario::resources::decode_text;
use refugium_scenario::{Error, Result};
use refugium_simulation::snapshot::is_snapshot;

use crate::file_names::list_reserved_names;

/// The format of an output. An existing file is replaced only by one of the same format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Snapshot,
    State,
    Png,
    Svg,
    Gif,
    Report,
    BankExport,
    Phylogeny,
    Newick,
    /// Any output that never replaces a non-empty file, such as a backup.
    NewFile,
}

/// The files that one command reads and writes. Add all inputs, then check each output.
#[derive(Clone, Debug, Default)]
pub struct OutputGuard {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    run_directory: Option<PathBuf>,
}

/// The entries that belong to a sweep directory. The first identifies the directory.
const SWEEP_ENTRIES: [&str; 6] =
    ["work/plan.json", "work", "kept", "results.csv", "series.csv", "failures.csv"];
const SIGNATURE_BYTES: u64 = 1024;
const MAX_LINK_DEPTH: usize = 40;

impl OutputKind {
    /// Whether a file that starts with `prefix` has this format.
    pub fn matches(self, prefix: &[u8]) -> bool {
        let text = decode_text(prefix);
        match self {
            OutputKind::Snapshot => is_snapshot(prefix),
            // A `--json` summary also starts with `world`, but its second key is `tick`.
            OutputKind::State => {
                let second_field = text.split(',').nth(1).unwrap_or_default();
                text.starts_with("{\"world\":") && second_field.starts_with("\"width\":")
            }
            OutputKind::Png => prefix.starts_with(b"\x89PNG\r\n\x1a\n"),
            OutputKind::Svg => text.starts_with("<svg width="),
            OutputKind::Gif => prefix.starts_with(b"GIF8"),
            OutputKind::Report => text.contains("<title>Refugium report</title>"),
            OutputKind::BankExport => text.starts_with("{\"refugium_genebank\""),
            OutputKind::Phylogeny => {
                text.starts_with("id,ancestor_list,origin_time,destruction_time,season,")
            }
            OutputKind::Newick => is_newick(&text),
            OutputKind::NewFile => false,
        }
    }

    fn description(self) -> &'static str {
        match self {
            OutputKind::Snapshot => "a snapshot",
            OutputKind::State => "an earlier --state output",
            OutputKind::Png => "a PNG file",
            OutputKind::Svg => "an earlier SVG picture",
            OutputKind::Gif => "a GIF file",
            OutputKind::Report => "an earlier report",
            OutputKind::BankExport => "an earlier export",
            OutputKind::Phylogeny => "a run's phylogeny",
            OutputKind::Newick => "a run's Newick tree",
            OutputKind::NewFile => "empty",
        }
    }
}

impl OutputGuard {
    pub fn add_input(&mut self, path: &Path) {
        self.inputs.push(resolve_links(path));
    }

    /// Reserves the record names in `path`, which this command may still have to create.
    pub fn set_run_directory(&mut self, path: &Path) {
        self.run_directory = Some(resolve_links(path));
    }

    /// Whether `path` is one of the inputs, directly or through a link.
    pub fn is_input(&self, path: &Path) -> bool {
        let target = resolve_links(path);
        self.inputs.iter().any(|input| is_same_file(input, &target))
    }

    /// Refuses `path` if writing a file of `kind` there would lose data or fail. Changes no file.
    pub fn check_output(&mut self, path: &Path, kind: OutputKind) -> Result<()> {
        let metadata = fs::metadata(path).ok();
        if metadata.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            // A pipe or a device has no contents to lose.
            return check_writable(path);
        }
        let refuse = |cause: &str| {
            Err(Error::input(format!("{} {cause}", path.display())).help("choose another output path"))
        };
        let target = resolve_links(path);
        if self.is_input(path) {
            return refuse("is an input of this command");
        }
        if self.outputs.iter().any(|output| is_same_file(output, &target)) {
            return refuse("is also the path of another output of this command");
        }
        if let Some(directory) = self.find_owning_directory(&target) {
            return refuse(&format!("is reserved for the records in {}", directory.display()));
        }
        if let Some(metadata) = metadata {
            if metadata.permissions().readonly() {
                return refuse("is write-protected");
            }
            if metadata.len() > 0 && !kind.matches(&read_prefix(path)?) {
                let message = format!("{} exists and is not {}", path.display(), kind.description());
                return Err(
                    Error::input(message).help("choose another output path, or delete that file first")
                );
            }
        }
        let parent = target.parent();
        if parent != self.run_directory.as_deref() || parent.is_some_and(Path::exists) {
            check_writable(path)?;
        }
        self.outputs.push(target);
        Ok(())
    }

    /// The run or sweep directory in which `target` is, or would become, a record.
    fn find_owning_directory<'a>(&self, target: &'a Path) -> Option<&'a Path> {
        let run_entries = list_reserved_names();
        target.ancestors().find(|&directory| {
            let is_among =
                |entries: &[&str]| entries.iter().any(|name| target.starts_with(directory.join(name)));
            if self.run_directory.as_deref() == Some(directory) {
                return target == directory || is_among(&run_entries);
            }
            [&run_entries[..], &SWEEP_ENTRIES]
                .into_iter()
                .any(|entries| is_among(entries) && directory.join(entries[0]).is_file())
        })
    }
}

/// Afterwards `path` holds all that `fill` wrote or, after any failure, its previous contents.
/// An existing file keeps its mode, and a symbolic link keeps pointing to it.
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace_file(path, fill).map_err(|cause| Error::io("write", path, cause))
}

/// Detects before a long run, rather than after it, that `path` cannot be written.
pub fn check_writable(path: &Path) -> Result<()> {
    let result = match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(metadata) if !metadata.is_file() => Ok(()),
        _ => AtomicWriteFile::open(resolve_links(path)).and_then(AtomicWriteFile::discard),
    };
    result.map_err(|cause| Error::io("write", path, cause))
}

/// If `name` is that of a temporary file of [`write_atomically`], returns the name of its target.
pub fn parse_temporary_name(name: &str) -> Option<&str> {
    let (target, suffix) = name.strip_prefix('.')?.rsplit_once('.')?;
    let is_random_suffix = suffix.len() == 6 && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_random_suffix.then_some(target)
}

/// Whether `text` starts as a tree whose first label is a species' name and a number. An empty tree has no label,
/// and a deep one has none in its first [`SIGNATURE_BYTES`].
fn is_newick(text: &str) -> bool {
    let labels = text.trim_start_matches('(');
    match labels.split_once('.') {
        Some((name, _)) => name.contains('-') && SpeciesId::matching(name).is_some(),
        None => text == ";\n" || text.len() - labels.len() > SIGNATURE_BYTES as usize / 2,
    }
}

/// At most the first [`SIGNATURE_BYTES`] of a file.
pub(crate) fn read_prefix(path: &Path) -> Result<Vec<u8>> {
    let mut prefix = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SIGNATURE_BYTES).read_to_end(&mut prefix))
        .map_err(|cause| Error::io("read", path, cause))?;
    Ok(prefix)
}

fn replace_file(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let write = |file: &File| {
        let mut buffered = BufWriter::new(file);
        fill(&mut buffered)?;
        buffered.flush()
    };
    // Renaming would replace a pipe or a device.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return write(&File::options().write(true).open(path)?);
    }
    let file = AtomicWriteFile::open(resolve_links(path))?;
    write(file.as_file())?;
    file.commit()
}

/// Like [`fs::canonicalize`], but also for a path that does not exist yet or is a dangling link.
pub(crate) fn resolve_links(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    for _ in 0..MAX_LINK_DEPTH {
        let (Ok(link), Some(parent)) = (fs::read_link(&path), path.parent()) else { break };
        path = parent.join(link);
    }
    if let Ok(canonical) = fs::canonicalize(&path) {
        return canonical;
    }
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if !path.is_symlink() => resolve_links(parent).join(name),
        _ => path,
    }
}

/// Opens neither file, since closing a genebank's file would release SQLite's locks on it.
fn is_same_file(first: &Path, second: &Path) -> bool {
    #[cfg(unix)]
    if let (Ok(first), Ok(second)) = (fs::metadata(first), fs::metadata(second)) {
        use std::os::unix::fs::MetadataExt;
        return (first.dev(), first.ino()) == (second.dev(), second.ino());
    }
    first == second
}
