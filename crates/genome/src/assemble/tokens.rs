//! Splits a genome's text into words and punctuation, without its comments.

use std::ops::Range;

use super::AssembleError;

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    start: usize,
    pub line: usize,
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_punctuation(&self) -> bool {
        self.text.starts_with(PUNCTUATION)
    }

    pub fn error(&self, message: impl Into<String>) -> AssembleError {
        AssembleError { message: message.into(), help: None, span: self.span(), line: self.line }
    }
}

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    source: &'a str,
    position: usize,
    line: usize,
}

const PUNCTUATION: [char; 4] = ['[', ']', ',', ';'];

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Tokens<'a> {
        Tokens { source, position: 0, line: 1 }
    }

    fn skip(&mut self, length: usize) {
        let bytes = self.source.as_bytes();
        let ends_line =
            |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        self.line += (self.position..self.position + length).filter(ends_line).count();
        self.position += length;
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let rest = &self.source[self.position..];
            let first = rest.chars().next()?;
            if is_blank(first) {
                self.skip(first.len_utf8());
            } else if first == '#' || rest.starts_with("//") {
                self.skip(rest.find(['\n', '\r']).unwrap_or(rest.len()));
            } else if let Some(inside) = rest.strip_prefix("/*").and_then(|comment| comment.find("*/")) {
                self.skip(inside + "/**/".len());
            } else {
                let ends_word = |c: char| is_blank(c) || PUNCTUATION.contains(&c) || c == '#' || c == '/';
                let length = rest.find(ends_word).unwrap_or(rest.len()).max(first.len_utf8());
                let token = Token { text: &rest[..length], start: self.position, line: self.line };
                self.position += length;
                return Some(token);
            }
        }
    }
}

/// Quotation marks mean nothing in any form, and word processors curl them.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '"' | '\'' | '“' | '”' | '‘' | '’')
}
