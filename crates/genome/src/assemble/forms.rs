//! The grammar of the three forms of a genome.

use std::iter::Peekable;
use std::ops::Range;

use super::AssembleError;
use super::error::quoted;
use super::tokens::{Token, Tokens};
use crate::MAX_WORDS;

pub(super) enum Statement<'a> {
    Written { name: Token<'a>, operand: Option<Token<'a>> },
    Stored(Token<'a>),
}

impl<'a> Statement<'a> {
    pub fn first(&self) -> Token<'a> {
        match *self {
            Statement::Written { name, .. } => name,
            Statement::Stored(number) => number,
        }
    }

    pub fn span(&self) -> Range<usize> {
        match self {
            Statement::Written { name, operand: Some(operand) } => name.span().start..operand.span().end,
            _ => self.first().span(),
        }
    }
}

type Rest<'a> = Peekable<Tokens<'a>>;

pub(super) fn parse(source: &str) -> Result<Vec<Statement<'_>>, AssembleError> {
    let mut rest = Tokens::new(source).peekable();
    let bracketed = rest.peek().is_some_and(|token| token.text == "[");
    let first_word = rest.clone().find(|token| token.text != "[");
    let stored = first_word.is_some_and(|token| token.text.starts_with(|c: char| c.is_ascii_digit()));
    let mut statements = Vec::new();
    while let Some(first) = rest.find(|token| !((stored || bracketed) && token.is_punctuation())) {
        if statements.len() == MAX_WORDS {
            return Err(
                first.error(format!("a genome holds at most {MAX_WORDS} words, and this is one more"))
            );
        }
        statements.push(match (stored, bracketed) {
            (true, _) => stored_word(first, &mut rest)?,
            (false, true) => pair(first, &mut rest)?,
            (false, false) => line(first, &mut rest)?,
        });
    }
    Ok(statements)
}

/// `name` or `name operand`, alone on its line.
fn line<'a>(name: Token<'a>, rest: &mut Rest<'a>) -> Result<Statement<'a>, AssembleError> {
    let operand = rest.next_if(|token| token.line == name.line);
    if let Some(extra) = rest.next_if(|token| token.line == name.line) {
        super::instruction(name)?;
        return Err(extra
            .error(format!("{} is one thing too many on this line", quoted(extra.text)))
            .help("a line holds one instruction and at most one operand; a comment starts with `#`"));
    }
    Ok(Statement::Written { name, operand })
}

/// The rest of `["name", operand]` or `["name"]`.
fn pair<'a>(name: Token<'a>, rest: &mut Rest<'a>) -> Result<Statement<'a>, AssembleError> {
    rest.next_if(|token| token.text == ",");
    let operand = rest.next_if(|token| !token.is_punctuation());
    match rest.next_if(|token| token.text == "]") {
        Some(_) => Ok(Statement::Written { name, operand }),
        None => Err(operand
            .unwrap_or(name)
            .error("a `]` should follow this")
            .help("write each instruction as [\"name\", operand],")),
    }
}

/// One of a list of integers.
fn stored_word<'a>(number: Token<'a>, rest: &mut Rest<'a>) -> Result<Statement<'a>, AssembleError> {
    match rest.next_if(|token| token.line == number.line && token.text.starts_with(char::is_alphabetic)) {
        Some(_) => Err(number
            .error(format!("{} is not an instruction", quoted(number.text)))
            .help("start each line with the instruction's name, without a line number")),
        None => Ok(Statement::Stored(number)),
    }
}
