//! The one error type, which can point into a file and suggest a fix.

use std::ops::Range;
use std::path::Path;
use std::{fmt, io};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use refugium_genome::suggestion::find_closest_match;

use crate::format::escape_control_chars;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// `Display` gives the whole message as plain text, with the line that it points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub help: Option<String>,
    /// The scenario's setting at fault, such as `rules.mortality` or `animals.0.count`.
    pub key: Option<Box<str>>,
    pub source_span: Option<Box<SourceSpan>>,
    /// The genebank has no species of the requested name.
    pub is_not_found: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The user can fix it by changing the input.
    Input,
    /// A full disk, a locked genebank and the like.
    System,
    /// The reader of standard output has closed it, which the command line does not count as an error.
    ClosedPipe,
}

/// A byte range of a named source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceSpan {
    pub name: String,
    pub text: String,
    pub span: Range<usize>,
    /// `text` is a `--set` override, not a file.
    pub is_override: bool,
}

impl Error {
    pub fn input(message: impl ToString) -> Error {
        Error {
            kind: ErrorKind::Input,
            message: message.to_string(),
            help: None,
            key: None,
            source_span: None,
            is_not_found: false,
        }
    }

    pub fn system(message: impl ToString) -> Error {
        Error { kind: ErrorKind::System, ..Error::input(message) }
    }

    /// `action` completes "cannot …", as in `read` or `write`. A wrong path is bad input.
    pub fn io(action: &str, path: &Path, cause: io::Error) -> Error {
        use io::ErrorKind::*;
        let message = format!("cannot {action} {}: {cause}", path.display());
        match cause.kind() {
            NotFound | InvalidFilename if path.to_string_lossy().contains(char::is_control) => Error::input(
                message,
            )
            .help(
                "in \"double quotes\", a backslash starts an escape such as \\r; write / between directories",
            ),
            NotFound | IsADirectory | NotADirectory | InvalidFilename | AlreadyExists | PermissionDenied => {
                Error::input(message)
            }
            StorageFull | QuotaExceeded | FileTooLarge => Error::system(message)
                .help("the disk is full; nothing already stored is harmed, so free some space and try again"),
            BrokenPipe => Error { kind: ErrorKind::ClosedPipe, ..Error::input(message) },
            _ => Error::system(message),
        }
    }

    pub fn help(self, help: impl ToString) -> Error {
        Error { help: Some(help.to_string()), ..self }
    }

    /// Suggests the closest match to `typed` in `known`, or else lists `known`.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
        let known: Vec<_> = known.into_iter().collect();
        match find_closest_match(typed, known.iter().copied()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self.help(format!("the choices are {}", known.join(", "))),
        }
    }

    /// Attributes the error to a setting. `Document` turns the key into the line that sets it.
    pub fn key(self, key: impl ToString) -> Error {
        Error { key: Some(key.to_string().into()), ..self }
    }

    /// Prepends `prefix` to the key, or makes it the key if there is none.
    pub fn with_key_prefix(self, prefix: impl fmt::Display) -> Error {
        match self.key.clone().filter(|key| !key.is_empty()) {
            Some(key) => self.key(format!("{prefix}.{key}")),
            None => self.key(prefix),
        }
    }

    /// Points at the bytes `span` of `text`, which is called `name`.
    pub fn at(self, name: &str, text: &str, span: Range<usize>) -> Error {
        let start = text.floor_char_boundary(span.start);
        let span = start..text.ceil_char_boundary(span.end).max(start);
        Error {
            source_span: Some(Box::new(SourceSpan {
                name: name.into(),
                text: text.into(),
                span,
                is_override: false,
            })),
            ..self
        }
    }

    /// As a compiler would show it. Control characters in the user's text are escaped.
    pub fn render(&self, colour: bool) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        if let Some(source_span) = &self.source_span {
            group = group.element(source_span.build_snippet());
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(escape_control_chars(help)));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl SourceSpan {
    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.text[..self.span.start].matches('\n').count() + 1
    }

    /// Includes only the lines around the span, since the renderer spends 100 bytes on each line that it is given.
    fn build_snippet(&self) -> Snippet<'_, Annotation<'_>> {
        let (text, span) = (&self.text, &self.span);
        let start = text[..span.start].rmatch_indices('\n').nth(1).map_or(0, |(at, _)| at + 1);
        let end = text[span.end..].find('\n').map_or(text.len(), |at| span.end + at + 1);
        Snippet::source(&text[start..end])
            .line_start(text[..start].matches('\n').count() + 1)
            .path(&self.name)
            .annotation(AnnotationKind::Primary.span(span.start - start..span.end - start))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rendered = self.render(false);
        f.write_str(rendered.strip_prefix("error: ").unwrap_or(&rendered))
    }
}

impl std::error::Error for Error {}

/// For writes to standard output, so that `writeln!(out, …)?` works.
impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Error {
        Error::io("write", Path::new("the output"), cause)
    }
}

impl From<refugium_animals::Error> for Error {
    fn from(error: refugium_animals::Error) -> Error {
        match error {
            refugium_animals::Error::Setting { name, .. } => Error::input(error).key(name),
            _ => Error::input(error),
        }
    }
}

impl From<refugium_cells::Error> for Error {
    fn from(error: refugium_cells::Error) -> Error {
        Error { key: error.key().map(Into::into), ..Error::input(error) }
    }
}

impl From<refugium_genebank_model::error::BankError> for Error {
    fn from(error: refugium_genebank_model::error::BankError) -> Error {
        let kind = if error.is_bad_input() { ErrorKind::Input } else { ErrorKind::System };
        let is_not_found = error.kind == refugium_genebank_model::error::ErrorKind::NotFound;
        Error { kind, is_not_found, help: error.help, ..Error::input(error.message) }
    }
}
