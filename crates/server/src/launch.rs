//! Hands the lab's address to a browser without putting its token into any command line.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

/// Writes a page that redirects to `url`. Only this user can read it, and dropping the path deletes it.
pub fn write_redirect_file(url: &str, data_directory: &Path) -> io::Result<TempPath> {
    let create_in = |directory: &Path| {
        std::fs::create_dir_all(directory)?;
        Builder::new().prefix("refugium-open-").suffix(".html").tempfile_in(directory)
    };
    let directory = find_snap_readable_directory().unwrap_or_else(|| data_directory.into());
    let mut file = create_in(&directory).or_else(|_| create_in(&std::env::temp_dir()))?;
    write!(
        file,
        "<!doctype html><meta charset=\"utf-8\"><meta http-equiv=\"refresh\" content=\"0;url={url}\">\
         <title>Refugium</title><a href=\"{url}\">Open the lab</a>"
    )?;
    Ok(file.into_temp_path())
}

/// A browser installed as a snap can read neither `/tmp` nor hidden directories such as `~/.local`.
fn find_snap_readable_directory() -> Option<PathBuf> {
    let home = std::env::home_dir()?;
    let has_snaps = home.join("snap").is_dir() || Path::new("/snap/bin").is_dir();
    has_snaps.then_some(home)
}
