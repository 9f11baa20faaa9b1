//! The resolved scenario of every season, which is all that replaying it takes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::checksums::build_edit_error;
use super::layout::{
    FIRST_SCENARIO, SEASONS, create_directory, get_pending_scenario_path, list_numbered_files, parse_number,
};
use crate::files::{read_bytes, read_text};
use crate::output_file::write_atomically;

/// Later seasons are compressed together, since a night can have 100,000 of some 6 kB each.
const MAX_UNPACKED_SEASON: u64 = 20_000;
const SEASONS_PER_PACK: u64 = 100;
/// Starts the first line of a scenario file, and is followed by the hash of the other lines.
const CHECKSUM_PREFIX: &str = "# Written by refugium. Edit a copy, not this file. Checksum: ";

#[derive(Clone, Debug)]
pub(crate) struct ScenarioArchive {
    pub root: PathBuf,
}

impl ScenarioArchive {
    /// A packed season has no such file, but `Source::open` still accepts its path.
    pub fn get_path(&self, season: u64) -> PathBuf {
        match season {
            1 => self.root.join(FIRST_SCENARIO),
            _ => self.root.join(SEASONS).join(format!("{season:06}.toml")),
        }
    }

    /// The seasons after the first that have a file of their own, lowest first.
    pub fn list_later_seasons(&self) -> Vec<u64> {
        let mut seasons = list_numbered_files(&self.root.join(SEASONS), "toml");
        seasons.retain(|&season| season > 1);
        seasons
    }

    pub fn read_scenario(&self, season: u64) -> Result<Option<Scenario>> {
        let path = self.get_path(season);
        let text = if path.exists() { Some(read_text(&path)?) } else { read_packed_scenario(&path)? };
        text.map(|text| Scenario::from_toml(&path.display().to_string(), &text)).transpose()
    }

    /// The scenario of `season`, if it has been drawn, whether or not its turn has come.
    pub fn read_drawn_scenario(&self, season: u64) -> Result<Option<Scenario>> {
        let path = get_pending_scenario_path(&self.root, season);
        if !path.exists() {
            return self.read_scenario(season);
        }
        let text = read_text(&path)?;
        if split_checksum(&text).is_none_or(|(checksum, body)| checksum != format_checksum(body)) {
            return Err(build_edit_error(&path));
        }
        Scenario::from_toml(&path.display().to_string(), &text).map(Some)
    }

    /// For a season that has been drawn ahead of its turn.
    pub fn write_pending_scenario(&self, season: u64, scenario: &Scenario) -> Result<()> {
        write_with_checksum(&get_pending_scenario_path(&self.root, season), &scenario.to_toml())
    }

    pub fn delete_pending_scenario(&self, season: u64) {
        let _ = fs::remove_file(get_pending_scenario_path(&self.root, season));
    }

    /// A budget deletes single seasons, so it needs `may_pack` to be `false`.
    pub fn write_scenario(&self, season: u64, scenario: &Scenario, may_pack: bool) -> Result<()> {
        let path = self.get_path(season);
        let directory = path.parent().unwrap_or(&self.root);
        create_directory(directory)?;
        if season <= MAX_UNPACKED_SEASON || !may_pack {
            return write_with_checksum(&path, &scenario.to_toml());
        }
        let pack_path = get_pack_path(directory, season);
        let mut pack = read_pack(&pack_path)?;
        pack.insert(season, scenario.to_toml());
        let json = serde_json::to_vec(&pack).map_err(Error::system)?;
        write_atomically(&pack_path, |out| {
            zstd::stream::copy_encode(&json[..], out, zstd::DEFAULT_COMPRESSION_LEVEL)
        })
    }

    /// Changes only that line, so that comments in a file of release 0.1.0 stay.
    pub fn set_ticks(&self, season: u64, ticks: Limit) -> Result<()> {
        let path = self.get_path(season);
        let text = read_text(&path)?;
        let body = split_checksum(&text).map_or(&text[..], |(_, body)| body);
        let Some(line) = body.lines().find(|line| line.starts_with("ticks = ")) else { return Ok(()) };
        let new_line = format!("\nticks = {}", ticks.to_toml());
        write_with_checksum(&path, &body.replacen(&format!("\n{line}"), &new_line, 1))
    }

    /// Fails if a file has been edited. Release 0.1.0 wrote no checksums.
    pub fn verify_files(&self, is_checksum_required: bool) -> Result<()> {
        for season in std::iter::once(1).chain(self.list_later_seasons()) {
            let path = self.get_path(season);
            if !path.exists() {
                continue;
            }
            let is_intact = match split_checksum(&read_text(&path)?) {
                Some((checksum, body)) => checksum == format_checksum(body),
                None => !is_checksum_required,
            };
            if !is_intact {
                return Err(build_edit_error(&path));
            }
        }
        Ok(())
    }

    pub fn get_file_size(&self, season: u64) -> u64 {
        self.get_path(season).metadata().map_or(0, |metadata| metadata.len())
    }

    /// Never deletes the first season's.
    pub fn delete_seasons_before(&self, first_retained_season: u64) {
        for season in self.list_later_seasons() {
            if season < first_retained_season {
                let _ = fs::remove_file(self.get_path(season));
            }
        }
    }
}

/// The text of a path such as `night/seasons/020001.toml`, if a pack beside it holds that season.
pub(crate) fn read_packed_scenario(path: &Path) -> Result<Option<String>> {
    let season = path.file_name().and_then(|name| parse_number(name.to_str()?, "toml"));
    let (Some(season @ 1..), Some(directory)) = (season, path.parent()) else { return Ok(None) };
    Ok(read_pack(&get_pack_path(directory, season))?.remove(&season))
}

/// A pack is named after its first season.
fn get_pack_path(directory: &Path, season: u64) -> PathBuf {
    directory.join(format!("{:06}.json.zst", season - (season - 1) % SEASONS_PER_PACK))
}

fn read_pack(path: &Path) -> Result<BTreeMap<u64, String>> {
    if !path.exists() {
        return Ok(BTreeMap::new());
    }
    let json = zstd::decode_all(&read_bytes(path)?[..]).map_err(|_| build_edit_error(path))?;
    serde_json::from_slice(&json).map_err(|_| build_edit_error(path))
}

fn write_with_checksum(path: &Path, body: &str) -> Result<()> {
    write_atomically(path, |out| write!(out, "{CHECKSUM_PREFIX}{}\n{body}", format_checksum(body)))
}

fn split_checksum(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix(CHECKSUM_PREFIX)?.split_once('\n')
}

fn format_checksum(body: &str) -> String {
    format!("{:016x}", xxh3_64(body.as_bytes()))
}
