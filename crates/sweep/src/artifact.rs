//! `keep`: the files that a sweep writes for each finished run.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use refugium_render::image::{encode_png, encode_thumbnail};
use refugium_runner::output_file::{OutputKind, write_atomically};
use refugium_scenario::{Error, Result};
use refugium_simulation::leader::rank_species;
use refugium_simulation::run::Run;

pub use crate::format::ArtifactV1 as Artifact;
use crate::format::RunKey;

pub const ARTIFACT_DIRECTORY: &str = "kept";
/// Has a small copy of each picture under the same name, for the report.
const THUMBNAIL_DIRECTORY: &str = "work/thumbnails";
/// Above the size of any that a sweep writes.
const MAX_THUMBNAIL_BYTES: u64 = 100_000;

/// The names in a sweep's [`ARTIFACT_DIRECTORY`].
pub(crate) struct ArtifactIndex(HashSet<OsString>);

impl Artifact {
    /// The column of the results that has each run's path.
    pub fn column_name(self) -> &'static str {
        match self {
            Artifact::Picture => "picture_file",
            Artifact::Snapshot => "snapshot_file",
            Artifact::Leader => "leader_file",
        }
    }

    /// The setup is part of the name, since an edited scenario keeps its seeds.
    fn format_file_name(self, key: RunKey) -> String {
        let extension = match self {
            Artifact::Picture => "png",
            Artifact::Snapshot => "snapshot",
            Artifact::Leader => "gene",
        };
        format!("{}-{:08x}.{extension}", key.seed, key.setup_id >> 32)
    }

    /// Writes this artifact of a run that has ended into the sweep directory `root`. It replaces no file.
    pub(crate) fn write_file(self, root: &Path, key: RunKey, run: &Run) -> Result<()> {
        let name = self.format_file_name(key);
        let directory = root.join(ARTIFACT_DIRECTORY);
        if directory.join(&name).symlink_metadata().is_ok() {
            return Ok(());
        }
        let bytes = match self {
            Artifact::Picture => {
                write_bytes(&root.join(THUMBNAIL_DIRECTORY), &name, &encode_thumbnail(run.world())?)?;
                encode_png(run.world())?
            }
            Artifact::Snapshot => run.snapshot(),
            Artifact::Leader => {
                let Some(&leader) = rank_species(run.into()).first() else { return Ok(()) };
                let (species, tick) = (leader.genome.id(), run.tick());
                let header =
                    format!("# {species}, the commonest species at tick {tick} with seed {}", key.seed);
                format!("{header}\n{}", leader.genome).into_bytes()
            }
        };
        write_bytes(&directory, &name, &bytes)
    }
}

impl ArtifactIndex {
    pub fn scan(root: &Path) -> ArtifactIndex {
        let entries = root.join(ARTIFACT_DIRECTORY).read_dir().into_iter().flatten().flatten();
        ArtifactIndex(entries.map(|entry| entry.file_name()).collect())
    }

    /// Relative to the sweep's directory. `None` if the file does not exist.
    pub fn find_path(&self, artifact: Artifact, key: RunKey) -> Option<String> {
        let name = artifact.format_file_name(key);
        self.0.contains(&OsString::from(&name)).then(|| format!("{ARTIFACT_DIRECTORY}/{name}"))
    }
}

/// The thumbnail in the sweep directory `root` of the picture that the results give as `picture_path`.
/// The table may have been edited, so only the file's name is used, and no link is followed.
pub fn read_thumbnail(root: &Path, picture_path: &str) -> Option<Vec<u8>> {
    let path = root.join(THUMBNAIL_DIRECTORY).join(Path::new(picture_path).file_name()?);
    let metadata = path.symlink_metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_THUMBNAIL_BYTES {
        return None;
    }
    fs::read(path).ok().filter(|bytes| OutputKind::Png.matches(bytes))
}

fn write_bytes(directory: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(directory).map_err(|cause| Error::io("write", directory, cause))?;
    write_atomically(&directory.join(name), |out| out.write_all(bytes))
}
