//! `bank token`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use refugium_genebank::sqlite::BankFile;
use refugium_genebank::token::Token;
use refugium_runner::files::read_text;
use refugium_runner::output_file::OutputKind;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::format::{format_command_line, format_count, format_thousands};
use serde_json::json;
use tempfile::NamedTempFile;

use super::class_list;
use super::output::{Output, print_note};
use super::target::BankTarget;
use crate::table::{Column, format_table};

#[derive(Subcommand)]
pub enum Command {
    /// Make a token for a person, or one for everyone on a class list. It is shown only this once
    #[command(visible_alias = "create")]
    New(New),
    /// List who has a token
    List,
    /// Stop a token from working. What it contributed stays
    Revoke(TokenSelector),
    /// Take back the species, scores and labels that only this token vouches for
    Undo(TokenSelector),
}

#[derive(Args)]
pub struct New {
    /// The person's name, as leaderboards will show it
    #[arg(required_unless_present = "from", conflicts_with = "from")]
    person: Option<String>,
    /// A class list: one name a line, or a table with a column of names. Prints CSV
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The heading of the column of names; repeat it to join columns [default: name, or first and last name]
    #[arg(long, value_name = "HEADING", requires = "from")]
    column: Vec<String>,
    /// Revoke and replace the token of anyone who has one
    #[arg(long)]
    replace: bool,
    /// Write the tokens to this new CSV file, which only you can read, instead of printing them
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Args)]
pub struct TokenSelector {
    /// A person, for all the tokens that they have had, or one token's number
    #[arg(value_name = "PERSON|NUMBER")]
    selector: String,
}

impl Command {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        match &self {
            Command::New(New { out: Some(path), .. }) => target.check_output(path, OutputKind::NewFile)?,
            Command::New(_) => {}
            _ => _ = target.require_existing()?,
        }
        let file = &target.open_file("manage its tokens")?;
        match self {
            Command::New(new) => new.run(file, output),
            Command::List => {
                let tokens = file.list_tokens()?;
                let rows = tokens.iter().map(|token| {
                    [
                        token.number.to_string(),
                        token.person.clone(),
                        if token.revoked { "revoked" } else { "valid" }.into(),
                    ]
                });
                output.print(&tokens, || {
                    format_table(
                        &[Column::Number("Number"), Column::Text("Person"), Column::Text("Token")],
                        rows,
                    )
                })
            }
            Command::Revoke(TokenSelector { selector }) => {
                let person = file.revoke_tokens(&selector)?;
                let undo = format_command_line(&[
                    "bank",
                    "token",
                    "undo",
                    &selector,
                    "--bank",
                    &file.path().display().to_string(),
                ]);
                let text = || format!("Revoked. To take back what {person} contributed as well:\n  {undo}");
                output.print(&json!({ "person": person }), text)
            }
            Command::Undo(TokenSelector { selector }) => {
                let undone = file.revert_contributions(&selector)?;
                let [species, successes, extinctions, labels] =
                    [undone.species, undone.successes, undone.extinctions, undone.labels]
                        .map(format_thousands);
                output.print(&undone, || {
                    format!("Taken back. Species: {species}. Successes: {successes}. Extinctions: {extinctions}. Labels: {labels}.")
                })
            }
        }
    }
}

impl New {
    fn run(self, file: &BankFile, output: &mut Output) -> Result<()> {
        let people = match &self.from {
            Some(list) => {
                class_list::read_names(&list.display().to_string(), &read_text(list)?, &self.column)?
            }
            None => self.person.iter().map(|person| person.trim().to_owned()).collect(),
        };
        let token_file = self.out.as_deref().map(TokenFile::prepare).transpose()?;
        let mut issued: Vec<(&String, Token)> = Vec::new();
        for (person, token) in people.iter().zip(file.issue_tokens(&people, self.replace)?) {
            match token {
                Some(token) => issued.push((person, token)),
                None if self.from.is_some() => {
                    print_note(&format!("{person} has a token already, and keeps it."))
                }
                None => {
                    return Err(Error::input(format!("{person} has a token already"))
                        .help("--replace revokes that one and makes another"));
                }
            }
        }
        if let Some(token_file) = token_file {
            let path = token_file.path.display().to_string();
            token_file.write(&as_csv(&issued))?;
            let text = || format!("Wrote {} to {path}.", format_count(issued.len() as u64, "token"));
            return output.print(&json!({ "file": path, "tokens": issued.len() }), text);
        }
        let value: Vec<_> = issued
            .iter()
            .map(|(person, token)| json!({ "person": person, "token": token.reveal() }))
            .collect();
        output.print(&value, || match &issued[..] {
            [(_, token)] if self.from.is_none() => token.reveal().into(),
            _ => as_csv(&issued),
        })
    }
}

/// A file of tokens. They cannot be shown again, so it is checked before they are made, and replaces nothing.
struct TokenFile<'a> {
    path: &'a Path,
    private: NamedTempFile,
}

impl TokenFile<'_> {
    fn prepare(path: &Path) -> Result<TokenFile<'_>> {
        if path.exists() {
            return Err(Error::input(format!("{} exists already", path.display())).help("give a new name"));
        }
        let private = NamedTempFile::new_in(path.parent().unwrap_or(path));
        Ok(TokenFile { path, private: private.map_err(|cause| Error::io("write", path, cause))? })
    }

    /// Without the byte-order mark, Excel garbles accents.
    fn write(mut self, csv: &str) -> Result<()> {
        let written = write!(self.private, "\u{feff}{csv}")
            .and_then(|()| self.private.persist_noclobber(self.path)?.sync_all());
        written.map_err(|cause| {
            Error::io("write", self.path, cause).help("the new tokens are lost; --replace makes others")
        })
    }
}

/// The bank refuses names that a spreadsheet would take for a formula.
fn as_csv(issued: &[(&String, Token)]) -> String {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let rows = issued.iter().map(|(person, token)| [person.as_str(), token.reveal()]);
    std::iter::once(["person", "token"]).chain(rows).for_each(|row| csv.write_record(row).expect("memory"));
    String::from_utf8(csv.into_inner().expect("memory")).expect("text")
}
