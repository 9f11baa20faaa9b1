//! Moving a genebank's contents: `export`, `import` and `backup`.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use clap::Args;
use refugium_genebank::Bank;
use refugium_genebank::export::{ValidatedExport, import_bank, write_export};
use refugium_runner::output_file::{OutputKind, write_atomically};
use refugium_scenario::error::{Error, Result};
use refugium_scenario::format::{format_count, format_thousands};
use serde_json::json;

use super::output::Output;
use super::target::BankTarget;

#[derive(Args)]
pub struct Export {
    /// Where to write it; `-` is standard output
    #[arg(default_value = "-")]
    file: PathBuf,
}

#[derive(Args)]
pub struct Import {
    /// An export or a genebank's file; `-` is standard input
    file: PathBuf,
}

#[derive(Args)]
pub struct Backup {
    /// The copy, which must not exist yet
    file: PathBuf,
}

impl Export {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let target = target.require_existing()?;
        if self.file == Path::new("-") {
            write_export(&*target.open_or_create()?, output.out)??;
            return Ok(());
        }
        target.check_output(&self.file, OutputKind::BankExport)?;
        let bank = target.open_or_create()?;
        let mut species_count = 0;
        let mut bank_error = None;
        let write_result = write_atomically(&self.file, |out| {
            let result = write_export(&*bank, out);
            species_count = result.map_err(|error| io::Error::other(bank_error.insert(error).clone()))??;
            Ok(())
        });
        if let Some(error) = bank_error {
            return Err(error.into());
        }
        write_result?;
        let text =
            || format!("Exported {} to {}.", format_count(species_count, "species"), self.file.display());
        output.print(&json!({ "species": species_count }), text)
    }
}

impl Import {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let mut file = self.open_seekable()?;
        let stats = if self.file.is_file()
            && is_sqlite_file(&mut file).map_err(|cause| Error::io("read", &self.file, cause))?
        {
            // Closing it later would release the locks that SQLite holds on the same file.
            drop(file);
            import_bank(&*Bank::open(&self.file)?, &*target.open_or_create()?)?
        } else {
            let export =
                ValidatedExport::new(file).map_err(|error| error.with_context(self.file.display()))?;
            export.import_into(&*target.open_or_create()?)?
        };
        output.print(&stats, || {
            if stats == Default::default() {
                return "The genebank had all those species and scores already.".into();
            }
            format!(
                "Species new to a habitat: {}. Successes: {}. Extinctions: {}.",
                format_thousands(stats.new_species),
                format_thousands(stats.successes),
                format_thousands(stats.extinctions)
            )
        })
    }

    /// An import is read twice, which a pipe does not allow.
    fn open_seekable(&self) -> Result<File> {
        let mut pipe: Box<dyn Read> = match self.file.as_path() {
            path if path == "-" => Box::new(io::stdin()),
            path if path.is_file() => return open(path),
            path => Box::new(open(path)?),
        };
        let copy = tempfile::tempfile()
            .and_then(|mut copy| io::copy(&mut pipe, &mut copy).and(copy.rewind()).and(Ok(copy)));
        copy.map_err(|cause| Error::io("read", &self.file, cause))
    }
}

impl Backup {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        target.check_output(&self.file, OutputKind::NewFile)?;
        target.require_existing()?.open_file("back it up")?.back_up(&self.file)?;
        let file = self.file.display().to_string();
        output.print(&json!({ "file": file }), || format!("Copied the genebank to {file}."))
    }
}

fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|cause| Error::io("read", path, cause))
}

fn is_sqlite_file(file: &mut File) -> io::Result<bool> {
    const MAGIC: &[u8] = b"SQLite format 3";
    let mut prefix = Vec::new();
    file.take(MAGIC.len() as u64).read_to_end(&mut prefix)?;
    file.rewind()?;
    Ok(prefix == MAGIC)
}
