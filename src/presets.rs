//! `refugium presets`.

use std::io::Write;

use refugium_scenario::Result;
use refugium_scenario::presets::Preset;

pub fn presets(name: Option<&str>, out: &mut dyn Write) -> Result<()> {
    if let Some(name) = name {
        return Ok(out.write_all(Preset::find(name)?.to_commented_toml()?.as_bytes())?);
    }
    writeln!(out, "{:<11} {:<8} What it shows", "Preset", "World")?;
    for preset in Preset::ALL {
        let world = preset.to_config().resolve_rules()?.kind().name();
        writeln!(out, "{:<11} {world:<8} {}", preset.name, preset.description())?;
    }
    writeln!(
        out,
        "\n`refugium run NAME` runs one; `refugium presets NAME > mine.toml` makes it a file to edit."
    )?;
    Ok(())
}
