//! Who may write to a served bank, and what they may claim.

use refugium_genebank_model::entry::Entry;
use refugium_genebank_model::error::{BankError, ErrorKind, Result, quote_text, suggest_closest_match};
use refugium_genebank_model::label::{Label, casefold};
use refugium_genebank_model::report::WriteStats;
use refugium_genome::SpeciesId;
use rusqlite::Connection;
use serde::Serialize;

use super::file::BankFile;
use super::merge::{self, Contributor, Source};
use super::read;
use super::remove::{self, RevertStats};
use super::sql::Statements;
use crate::token::Token;

/// The holder of a valid token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub person: String,
    pub contributor: Contributor,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TokenRecord {
    /// Counted from 1, in the order made.
    pub number: i64,
    pub person: String,
    pub revoked: bool,
}

impl BankFile {
    /// A new token for each person, in order. One who has a token gets none, unless `replace` revokes
    /// the old one. Only hashes are stored, so this is the one chance to see them.
    pub fn issue_tokens(&self, people: &[String], replace: bool) -> Result<Vec<Option<Token>>> {
        for person in people {
            Label { author: Some(person.clone()), ..Label::default() }.check_public()?;
        }
        self.write(|db| {
            let existing: Vec<_> =
                list_tokens(db)?.into_iter().map(|token| (casefold(&token.person), token)).collect();
            let issue = |person: &String| {
                let folded = casefold(person);
                let previous = existing.iter().rfind(|(name, _)| *name == folded).map(|(_, token)| token);
                match previous.filter(|token| !token.revoked) {
                    Some(token) if replace => revoke_token(db, token)?,
                    Some(_) => return Ok(None),
                    None => {}
                }
                let (token, person) = (Token::generate()?, previous.map_or(person, |token| &token.person));
                db.run_statement(
                    "INSERT INTO tokens (person, hash) VALUES (?1, ?2)",
                    (person, token.hash()),
                )?;
                Ok(Some(token))
            };
            people.iter().map(issue).collect()
        })
    }

    pub fn list_tokens(&self) -> Result<Vec<TokenRecord>> {
        self.read(list_tokens)
    }

    /// `selector` is a person, which means all their tokens, or one token's number. Returns the person.
    pub fn revoke_tokens(&self, selector: &str) -> Result<String> {
        self.write(|db| {
            let mut tokens = find_tokens(db, selector)?;
            tokens.iter().try_for_each(|token| revoke_token(db, token))?;
            Ok(tokens.remove(0).person)
        })
    }

    /// Removes the scores, species and labels that only these tokens contributed.
    pub fn revert_contributions(&self, selector: &str) -> Result<RevertStats> {
        self.write(|db| {
            let contributors: Vec<_> =
                find_tokens(db, selector)?.iter().map(|token| Contributor(token.number)).collect();
            remove::revert_contributions(db, &contributors)
        })
    }

    pub fn authenticate(&self, token: &Token) -> Result<Member> {
        let sql = "SELECT row, person, revoked FROM tokens WHERE hash = ?1";
        let message = match self.read(|db| db.query_optional(sql, [token.hash()]))? {
            Some((row, person, false)) => return Ok(Member { person, contributor: Contributor(row) }),
            Some(_) => "the token has been revoked",
            None => "the token is wrong: this genebank did not issue it",
        };
        Err(BankError::new(ErrorKind::Unauthorized, message)
            .help("ask the genebank's owner for a new one, then join again"))
    }

    /// A member is the author of the founders that are new to the genebank, and can name no other author.
    pub fn merge_entries_as(&self, member: &Member, entries: &[Entry]) -> Result<WriteStats> {
        entries.iter().try_for_each(|entry| entry.label.check_public())?;
        self.merge_from(Source::Member { person: &member.person, contributor: member.contributor }, entries)
    }

    /// A member can label a species that has no label, and change their own labels, but never an author.
    pub fn set_label_as(&self, member: &Member, id: SpeciesId, label: Label) -> Result<()> {
        label.check_public()?;
        self.write(|db| {
            let species_row = read::get_species_row(db, id)?;
            if merge::is_labelled_by_other(db, member.contributor, species_row)? {
                return Err(BankError::new(
                    ErrorKind::Forbidden,
                    format!("someone else has placed or named {id}"),
                )
                .help("only they or the genebank's owner can change its label"));
            }
            let label = Label { author: read::get_label(db, species_row)?.author, ..label };
            merge::replace_label(db, member.contributor, species_row, &label)
        })
    }
}

fn list_tokens(db: &Connection) -> Result<Vec<TokenRecord>> {
    let rows = db.query_all("SELECT row, person, revoked FROM tokens ORDER BY row", [])?;
    Ok(rows.into_iter().map(|(number, person, revoked)| TokenRecord { number, person, revoked }).collect())
}

fn revoke_token(db: &Connection, token: &TokenRecord) -> Result<()> {
    db.run_statement("UPDATE tokens SET revoked = 1 WHERE row = ?1", [token.number]).map(drop)
}

/// A person's name comes first, since a class may be listed by student number.
fn find_tokens(db: &Connection, selector: &str) -> Result<Vec<TokenRecord>> {
    if Token::parse(selector).is_ok() {
        return Err(BankError::invalid("give the token's person or number, not the token itself"));
    }
    let (all, folded) = (list_tokens(db)?, casefold(selector.trim()));
    let mut found: Vec<_> = all.iter().filter(|token| casefold(&token.person) == folded).cloned().collect();
    if found.is_empty() {
        found.extend(
            all.iter().find(|token| folded.trim_start_matches('#').parse() == Ok(token.number)).cloned(),
        );
    }
    if found.is_empty() {
        let help = suggest_closest_match(selector, all.iter().map(|token| token.person.as_str()));
        return Err(BankError::new(ErrorKind::NotFound, format!("{} has no token", quote_text(selector)))
            .help(help.unwrap_or_else(|| "`refugium bank token list` shows who has".into())));
    }
    Ok(found)
}
