//! Downloads, and imports into the genebank. No name that a page supplies is used as a path.

use std::io::{self, Cursor, Write};

use refugium_genebank::Bank;
use refugium_genebank::export::{ValidatedExport, write_export};
use refugium_history::history::History;
use refugium_render::image::encode_png;
use refugium_report::Report;
use refugium_runner::records::rows::{PhylogenyRow, format_csv, format_stats_csv};
use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_session::world::Origin;

use crate::host::HostHandle;
use crate::message::{Request, Response};
use crate::platform::Platform;
use crate::wire::Problem;

pub const MAX_FILE_BYTES: usize = 512 << 20;

/// Holds up to [`MAX_FILE_BYTES`].
struct BoundedBuffer(Vec<u8>);

pub async fn download_file<H: HostHandle>(host: &H, kind: String) -> Result<Response> {
    let response = host.call(move |host| {
        let Origin { title, season, .. } = host.session.world().origin.clone();
        let history = host.session.get_current_history(&H::Platform::read_clock);
        let (suffix, bytes) = export_file(history, &title, season, &kind)?;
        Ok(Response::from_file(&format!("{title}-{}{suffix}", history.run().tick()), bytes))
    });
    response.await?
}

/// As `refugium bank export`.
pub fn export_bank(bank: &Bank) -> Result<Response> {
    let mut buffer = BoundedBuffer(Vec::new());
    write_export(&**bank, &mut buffer)?.map_err(|_| build_size_error("refugium bank export"))?;
    Ok(Response::from_file("genebank.jsonl", buffer.0))
}

/// As `refugium bank import`, of an export.
pub async fn import_bank(host: &impl HostHandle, request: Request) -> Response {
    let imported = async {
        let bytes = request.body.ok_or_else(|| build_size_error("refugium bank import FILE"))?;
        if bytes.starts_with(b"SQLite format 3") {
            return Err(Error::input("this is a genebank's own file, but the lab imports only exports")
                .help("make one with `refugium bank export --bank FILE`"));
        }
        let bank = host.get_bank().await?.open()?.ok_or_else(|| Error::input("there is no genebank"))?;
        ValidatedExport::new(Cursor::new(bytes))?.import_into(&*bank)?;
        host.platform().sync_bank().await
    };
    describe_outcome(imported.await)
}

/// A file that cannot be used is an answer like any other, as it is to a command.
pub fn describe_outcome(outcome: Result<()>) -> Response {
    Response::from_json(&outcome.err().map(Problem::from))
}

pub fn build_size_error(command: &str) -> Error {
    let help = format!("a file may have up to {} MB; for a larger one use `{command}`", MAX_FILE_BYTES >> 20);
    Error::input("the file is too large or incomplete").help(help)
}

/// Returns the end of the file's name, and its contents.
fn export_file(history: &History, title: &str, season: u64, kind: &str) -> Result<(&'static str, Vec<u8>)> {
    let run = history.run();
    Ok(match kind {
        "snapshot" => (".snapshot", run.snapshot()),
        "scenario" => {
            let scenario = Scenario { ticks: Limit::new(run.tick()), ..run.scenario().clone() };
            (".toml", scenario.to_toml().into())
        }
        "stats" => {
            let samples: Vec<_> = history.points().iter().map(|point| point.sample).collect();
            ("-stats.csv", format_stats_csv(&samples, season))
        }
        "phylogeny" => {
            let mut rows = Vec::new();
            for (episode, parent) in history.list_phylogeny() {
                rows.push(PhylogenyRow::from_episode(
                    episode,
                    parent,
                    season,
                    &history.names.get_name(episode.family),
                ));
            }
            ("-phylogeny.csv", format_csv(&rows))
        }
        "picture" => (".png", encode_png(run.world())?),
        "report" => ("-report.html", Report::from_history(history, title, season).to_html().into()),
        _ => return Err(Error::input("there is no such download")),
    })
}

impl Write for BoundedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
