//! Reading the files that users name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use refugium_genome::Genome;
use refugium_scenario::animal_group::parse_genome;
use refugium_scenario::resources::{decode_text, decode_toml};
use refugium_scenario::{Error, Result};
use refugium_simulation::snapshot::{MAX_UNPACKED_BYTES, Snapshot};

/// The largest scenario, genome or food layout that is read.
const MAX_INPUT_BYTES: u64 = 1 << 30;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let too_large = || Error::input(format!("{} is larger than the limit of 1 GiB", path.display()));
    let to_error = |cause| Error::io("read", path, cause);
    let file = File::open(path).map_err(to_error)?;
    if file.metadata().map_err(to_error)?.len() > MAX_INPUT_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes).map_err(to_error)?;
    if bytes.len() as u64 > MAX_INPUT_BYTES { Err(too_large()) } else { Ok(bytes) }
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode_text(&read_bytes(path)?))
}

pub fn read_toml(path: &Path) -> Result<String> {
    decode_toml(&path.display().to_string(), &read_bytes(path)?)
}

pub fn read_genome(path: &Path) -> Result<Genome> {
    parse_genome(&path.display().to_string(), &read_text(path)?)
}

pub fn read_snapshot(path: &Path) -> Result<Snapshot> {
    let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, cause))?;
    Snapshot::decode(&bytes, MAX_UNPACKED_BYTES)
        .map_err(|error| Error { message: format!("{}: {}", path.display(), error.message), ..error })
}
