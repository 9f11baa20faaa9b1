//! `refugium site`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use refugium_scenario::Result;
use refugium_scenario::format::escape_control_chars;
use refugium_server::write_site;

#[derive(Args)]
pub struct SiteFlags {
    /// The directory to write to. An earlier site there is replaced, and other files are kept
    #[arg(long = "out", value_name = "DIR")]
    output_directory: PathBuf,
}

pub fn run_site(flags: SiteFlags, out: &mut dyn Write) -> Result<()> {
    let megabytes = write_site(&flags.output_directory)? as f64 / 1e6;
    let directory = escape_control_chars(&flags.output_directory.display().to_string()).to_string();
    writeln!(
        out,
        "The site is in {directory} ({megabytes:.1} MB). Any web server can serve it, under any path."
    )?;
    Ok(())
}
