//! A member's side of a shared genebank: `join`, `leave` and `send`.

use std::io::{self, BufRead, IsTerminal, Read};

use clap::Args;
use refugium_genebank::client::{Joined, Remotes};
use refugium_genebank_model::error::ErrorKind;
use refugium_runner::bank::{BankLocation, get_data_directory};
use refugium_scenario::error::{Error, Result};
use refugium_scenario::format::format_count;
use serde_json::json;

use super::output::{Output, print_note};
use super::target::BankTarget;

#[derive(Args)]
pub struct Join {
    /// The genebank's address. The token is asked for, or taken from REFUGIUM_TOKEN or standard input
    url: String,
    /// Send the token unencrypted to another machine, on a network that you trust
    #[arg(long)]
    allow_http: bool,
    /// Catches a token typed after the address, which clap's own error would repeat.
    #[arg(hide = true, long = "token")]
    token_flag: Option<String>,
    #[arg(hide = true)]
    rest: Vec<String>,
}

#[derive(Args)]
pub struct Leave {
    /// The genebank's address [default: the one joined last]
    url: Option<String>,
}

#[derive(Args)]
pub struct Send {
    /// Also try again those that the genebank refused
    #[arg(long)]
    refused: bool,
}

impl Join {
    pub fn run(self, output: &mut Output) -> Result<()> {
        if self.token_flag.is_some() || !self.rest.is_empty() {
            return Err(Error::input(
                "`bank join` takes only an address, since others can see a command line",
            )
            .help("leave the token out, and paste it when asked"));
        }
        let remotes = Remotes::new(&get_data_directory()?);
        let joined = self.join_with_any_token(&remotes)?;
        if let Err(error) = send_backlog(&remotes, &joined.url) {
            print_note(&format!("Earlier reports still wait for `refugium bank send`: {}", error.message));
        }
        if std::env::var("REFUGIUM_BANK").is_ok_and(|bank| !bank.is_empty() && bank != joined.url) {
            print_note("REFUGIUM_BANK names another genebank, which comes first for as long as it is set.");
        }
        output.print(&joined, || {
            format!(
                "Joined {} as {}.\nRuns draw from it and report to it until you use `refugium bank leave`.",
                joined.url, joined.person
            )
        })
    }

    /// Prompts for a token if `REFUGIUM_TOKEN` is unset, or the server rejects it.
    fn join_with_any_token(&self, remotes: &Remotes) -> Result<Joined> {
        let join = |token: &str| remotes.join(&self.url, token, self.allow_http);
        let Some(token) = std::env::var("REFUGIUM_TOKEN").ok().filter(|token| !token.trim().is_empty())
        else {
            return Ok(join(&prompt_for_token()?)?);
        };
        match join(&token) {
            Err(error) if error.kind == ErrorKind::Unauthorized => {
                print_note(&format!("REFUGIUM_TOKEN was rejected: {}", error.message));
                Ok(join(&prompt_for_token()?)?)
            }
            result => Ok(result?),
        }
    }
}

impl Leave {
    pub fn run(self, output: &mut Output) -> Result<()> {
        let left = Remotes::new(&get_data_directory()?).leave(self.url.as_deref())?;
        output.print(&json!({ "url": left }), || match &left {
            Some(url) => format!("Left {url}, and forgot its token."),
            None => "There was no shared genebank to leave.".into(),
        })
    }
}

impl Send {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let BankLocation::Url(url) = target.lazy_bank.location() else {
            return Err(
                Error::input("only reports for a shared genebank ever wait").help("give its URL with --bank")
            );
        };
        let remote = Remotes::new(&get_data_directory()?).connect(url)?;
        if self.refused {
            remote.requeue_dead_letters()?;
        }
        remote.send_backlog()?;
        let queued = remote.count_queued_reports()?;
        let refused = remote.list_dead_letters()?;
        output.print(&json!({ "queued": queued, "refused": refused }), || {
            let mut text = match queued {
                0 => "No reports wait.\n".into(),
                _ => format!(
                    "Runs that are still going hold {}, and will send them.\n",
                    format_count(queued, "report")
                ),
            };
            for group in refused.chunk_by(|a, b| a.reason == b.reason) {
                let reports = format_count(group.iter().map(|it| it.report_count).sum(), "report");
                text += &format!("Refused {reports}: {}\n", group[0].reason);
            }
            if let Some(directory) = refused.first().and_then(|it| it.file.parent()) {
                text += &format!("They are kept in {}; --refused tries them again.", directory.display());
            }
            text
        })
    }
}

fn send_backlog(remotes: &Remotes, url: &str) -> Result<()> {
    let remote = remotes.open(url)?;
    let report_count = remote.count_queued_reports()?;
    if report_count > 0 {
        print_note(&format!("Sending {} from earlier.", format_count(report_count, "report")));
        remote.send_backlog()?;
    }
    Ok(())
}

/// The token is never a flag: other users of the machine can read those, and the shell stores them.
fn prompt_for_token() -> Result<String> {
    let token = if io::stdin().is_terminal() {
        rpassword::prompt_password("Your token (it will not show): ")
    } else {
        io::stdin().lock().take(1000).lines().next().unwrap_or(Ok(String::new()))
    };
    token.ok().filter(|token| !token.trim().is_empty()).ok_or_else(|| {
        Error::input("no token was given")
            .help("type it when asked, or set REFUGIUM_TOKEN; the genebank's owner makes it")
    })
}
