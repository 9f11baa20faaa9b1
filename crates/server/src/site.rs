//! The lab as static files, which run it in a visitor's browser.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use refugium_runner::output_file::write_atomically;
use refugium_scenario::{Error, Result};

use crate::bundle::Bundle;

const MODULE_FILES: [(&str, &[u8]); 2] = [
    ("module.js", include_bytes!("../../browser/bundle/module.js")),
    ("module.wasm.gz", include_bytes!("../../browser/bundle/module.wasm.gz")),
];
/// It tells the page to start a worker. The name of the assets' directory follows it.
const MARKER: &str = r#"<meta name="refugium-site" content=""#;
const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob:; \
                      base-uri 'none'; form-action 'none'";

type Assets = BTreeMap<String, Cow<'static, [u8]>>;

/// Replaces an earlier site in `directory`, and leaves any other file alone. Returns the bytes written.
pub fn write_site(directory: &Path) -> Result<usize> {
    let index_path = directory.join("index.html");
    let previous_name = read_assets_name(&index_path)?;
    let assets = collect_assets();
    let assets_name = name_assets_directory(&assets);
    let assets_directory = directory.join(&assets_name);
    fs::create_dir_all(&assets_directory).map_err(|cause| Error::io("create", &assets_directory, cause))?;
    for (name, bytes) in &assets {
        write_atomically(&assets_directory.join(name), |out| out.write_all(bytes))?;
    }
    // Last, so that a site that is being served is never incomplete.
    let index = build_index(&assets_name);
    write_atomically(&index_path, |out| out.write_all(index.as_bytes()))?;
    if let Some(previous_name) = previous_name.filter(|name| *name != assets_name) {
        // Files that stay behind are harmless.
        for name in assets.keys() {
            let _ = fs::remove_file(directory.join(&previous_name).join(name));
        }
        let _ = fs::remove_dir(directory.join(previous_name));
    }
    Ok(index.len() + assets.values().map(|bytes| bytes.len()).sum::<usize>())
}

/// Returns the name of the assets' directory of the site at `index_path`, if there is one.
fn read_assets_name(index_path: &Path) -> Result<Option<String>> {
    let index = match fs::read(index_path) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        Err(cause) => return Err(Error::io("read", index_path, cause)),
    };
    let name = index.split_once(MARKER).and_then(|(_, rest)| rest.split('"').next());
    let is_assets_name = |name: &&str| {
        name.strip_prefix("assets-").is_some_and(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    match name.filter(is_assets_name) {
        Some(name) => Ok(Some(name.into())),
        None => Err(Error::input(format!("{} exists and is not an earlier site", index_path.display()))
            .help("choose another directory, or delete that file first")),
    }
}

fn collect_assets() -> Assets {
    let mut assets = Assets::from(MODULE_FILES.map(|(name, bytes)| (name.into(), bytes.into())));
    for path in Bundle::iter() {
        if let Some((name, file)) = path.strip_prefix("assets/").zip(Bundle::get(&path)) {
            assets.insert(name.into(), file.data);
        }
    }
    assets
}

/// The name changes with the contents, so that no browser's cache mixes two versions.
fn name_assets_directory(assets: &Assets) -> String {
    let mut hasher = blake3::Hasher::new();
    for bytes in assets.values() {
        hasher.update(bytes);
    }
    format!("assets-{}", &hasher.finalize().to_hex()[..12])
}

fn build_index(assets_name: &str) -> String {
    let index = Bundle::get("index.html").expect("the bundle has an index").data;
    let head = format!(
        "{MARKER}{assets_name}\" />\n    \
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\" />\n    \
         <meta name=\"referrer\" content=\"no-referrer\" />\n    <title>"
    );
    String::from_utf8_lossy(&index)
        .replace("./assets/", &format!("./{assets_name}/"))
        .replace("<title>", &head)
}
