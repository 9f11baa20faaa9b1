//! Where the default genebank, the species index and the lab's saves are.

use std::path::PathBuf;

use refugium_scenario::{Error, Result};

/// The user's directory for this program's data.
pub fn get_data_directory() -> Result<PathBuf> {
    match directories::ProjectDirs::from("", "", "refugium") {
        Some(directories) => Ok(directories.data_dir().into()),
        None => Err(Error::input("there is no home directory to keep a genebank in")
            .help("pass --bank PATH, or --bank none")),
    }
}
