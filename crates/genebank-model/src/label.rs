//! The nickname, author and tags of a species.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::error::{BankError, Result, quote_text};

/// A labelled species is never pruned.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Label {
    pub nickname: Option<String>,
    pub author: Option<String>,
    pub tags: Vec<String>,
}

impl Label {
    /// In characters, for a nickname, an author or a tag.
    pub const MAX_LENGTH: usize = 64;
    pub const MAX_TAGS: usize = 16;

    /// Builds a label that every genebank accepts from arbitrary text, such as a file name.
    pub fn sanitize(nickname: &str, author: Option<&str>) -> Label {
        Label { nickname: sanitize_text(nickname), author: author.and_then(sanitize_text), tags: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.texts().next().is_none()
    }

    pub fn check(&self) -> Result<()> {
        if self.tags.len() > Label::MAX_TAGS {
            return Err(BankError::invalid(format!("a species has at most {} tags", Label::MAX_TAGS)));
        }
        self.texts().try_for_each(|text| check_text("name", text, Label::MAX_LENGTH))
    }

    /// The stricter check of a shared genebank, which also rejects markup and spreadsheet formulas.
    pub fn check_public(&self) -> Result<()> {
        self.check()?;
        match self
            .texts()
            .find(|text| text.contains(MARKUP_CHARS) || text.trim_start().starts_with(FORMULA_PREFIXES))
        {
            Some(text) => {
                Err(BankError::invalid(format!("a shared genebank refuses the name {}", quote_text(text)))
                    .help("leave out < and >, and do not start with =, +, - or @"))
            }
            None => Ok(()),
        }
    }

    fn texts(&self) -> impl Iterator<Item = &String> {
        self.nickname.iter().chain(&self.author).chain(&self.tags)
    }
}

/// A change to some fields of a label. Its texts are trimmed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LabelEdit {
    /// Whether to empty the label first.
    pub clear: bool,
    /// `None` keeps the nickname, and a blank string removes it.
    pub nickname: Option<String>,
    /// `None` keeps the author, and a blank string removes it.
    pub author: Option<String>,
    pub add_tags: Vec<String>,
    pub remove_tags: Vec<String>,
}

impl LabelEdit {
    pub fn apply_to(&self, label: Label) -> Label {
        let mut label = if self.clear { Label::default() } else { label };
        for (field, new_text) in [(&mut label.nickname, &self.nickname), (&mut label.author, &self.author)] {
            if let Some(text) = new_text {
                *field = Some(text.trim().to_owned()).filter(|text| !text.is_empty());
            }
        }
        for tag in self.add_tags.iter().map(|tag| tag.trim().to_owned()) {
            if !label.tags.contains(&tag) {
                label.tags.push(tag);
            }
        }
        label.tags.retain(|tag| !self.remove_tags.iter().any(|removed| removed.trim() == tag.trim()));
        label
    }
}

const MARKUP_CHARS: [char; 2] = ['<', '>'];
const FORMULA_PREFIXES: [char; 4] = ['=', '+', '-', '@'];

/// Normalizes `text` for comparison: letter case and the encoding of accents are ignored.
pub fn casefold(text: &str) -> String {
    text.to_lowercase().nfc().collect()
}

fn sanitize_text(text: &str) -> Option<String> {
    let printable = text.replace(|c| is_unprintable(c) || MARKUP_CHARS.contains(&c), "");
    let trimmed = printable.trim_start_matches(|c: char| c.is_whitespace() || FORMULA_PREFIXES.contains(&c));
    let truncated: String = trimmed.chars().take(Label::MAX_LENGTH).collect();
    Some(truncated.trim_end().to_owned()).filter(|text| !text.is_empty())
}

/// Validates all text that a genebank stores, so that it can be printed without escaping.
pub fn check_text(field: &str, text: &str, max_length: usize) -> Result<()> {
    let reason = if text.trim().is_empty() {
        "is blank".to_owned()
    } else if text.chars().nth(max_length).is_some() {
        format!("is longer than {max_length} characters")
    } else if text.contains(is_unprintable) {
        "holds a control character".to_owned()
    } else {
        return Ok(());
    };
    Err(BankError::invalid(format!("the {field} {} {reason}", quote_text(text))))
}

/// Matches control characters, line separators and bidirectional overrides.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
