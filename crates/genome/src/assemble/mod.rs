//! From text to a genome.

mod error;
mod forms;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub use error::AssembleError;
use error::quoted;
use forms::Statement;
use tokens::Token;

use crate::suggestion::find_closest_match;
use crate::{Genome, Op, OperandKind, Word};

/// Reads a `.gene` text, EvolveJS's source form, or its stored form (words as integers).
pub fn assemble(source: &str) -> Result<Genome, AssembleError> {
    Ok(assemble_listing(source)?.genome)
}

/// Like [`assemble`], and keeps what ties the genome to its text.
pub fn assemble_listing(source: &str) -> Result<Listing, AssembleError> {
    let statements = forms::parse(source)?;
    let mut words = Vec::with_capacity(statements.len());
    let mut named = Vec::new();
    for statement in &statements {
        let word = match *statement {
            Statement::Stored(number) => stored_word(number)?,
            Statement::Written { name, operand: None } => Word::new(instruction(name)?, 0),
            Statement::Written { name, operand: Some(operand) } => {
                let op = instruction(name)?;
                if op.operand_kind() == OperandKind::Label && is_label_name(operand.text) {
                    named.push((words.len(), operand));
                    Word::new(op, 0)
                } else {
                    Word::new(op, number(op, operand)?)
                }
            }
        };
        words.push(word);
    }
    let labels = number_labels(&mut words, &named)?;
    let genome = Genome::new(&words).ok_or_else(|| AssembleError {
        message: "there are no instructions".into(),
        help: Some("write one instruction a line, such as `sleep 100`".into()),
        span: 0..0,
        line: 1,
    })?;
    Ok(Listing {
        genome,
        lines: statements.iter().map(|statement| statement.first().line).collect(),
        spans: statements.iter().map(Statement::span).collect(),
        labels,
    })
}

/// A genome with the place of each of its words in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub genome: Genome,
    /// Each word's line, counted from 1.
    pub lines: Vec<usize>,
    /// Each word's bytes.
    pub spans: Vec<Range<usize>>,
    /// The name of each named label, as first spelt, by the number that it was given.
    pub labels: BTreeMap<u32, String>,
}

fn instruction(name: Token) -> Result<Op, AssembleError> {
    if name.text.eq_ignore_ascii_case("divideProcess") {
        return Ok(Op::Divide);
    }
    Op::ALL.into_iter().find(|op| op.name().eq_ignore_ascii_case(name.text)).ok_or_else(|| {
        let (letters, digits) =
            name.text.split_at(name.text.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let fix = match name.text.strip_suffix(':') {
            Some(label) => Some(format!("nop {label}")),
            None => find_closest_match(letters, Op::ALL.map(Op::name)).map(|name| format!("{name} {digits}")),
        };
        name.error(format!("{} is not an instruction", quoted(name.text)))
            .did_you_mean(fix.as_deref().map(str::trim))
    })
}

fn number(op: Op, operand: Token) -> Result<u32, AssembleError> {
    operand.text.parse().ok().filter(|&number| number <= Word::MAX_OPERAND).ok_or_else(|| {
        let name = op.name();
        let help = match op.operand_kind() {
            OperandKind::Unused => format!("`{name}` needs no operand; put each instruction on its own line"),
            OperandKind::Label => {
                format!("a label is a word, or a whole number from 0 to {}", Word::MAX_OPERAND)
            }
            _ => format!("an operand is a whole number from 0 to {}", Word::MAX_OPERAND),
        };
        operand.error(format!("{} cannot be the operand of `{name}`", quoted(operand.text))).help(help)
    })
}

fn stored_word(number: Token) -> Result<Word, AssembleError> {
    let bits: u32 = number.text.parse().map_err(|_| {
        number
            .error(format!("{} is not a word", quoted(number.text)))
            .help("a genome that starts with a number is a list of words, each opcode × 16777216 + operand")
    })?;
    Word::try_from(bits).map_err(|message| number.error(message))
}

fn is_label_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

/// Gives named labels the lowest numbers from 1 that no other label uses, in order of first mention.
fn number_labels(
    words: &mut [Word],
    named: &[(usize, Token)],
) -> Result<BTreeMap<u32, String>, AssembleError> {
    let is_label = |word: &&Word| word.op().operand_kind() == OperandKind::Label;
    let taken: BTreeSet<u32> = words.iter().filter(is_label).map(|word| word.operand()).collect();
    let marked: BTreeMap<String, &str> = named
        .iter()
        .filter(|(index, _)| words[*index].op() == Op::Nop)
        .map(|(_, label)| (label.text.to_lowercase(), label.text))
        .collect();
    let mut numbers = BTreeMap::new();
    let mut names = BTreeMap::new();
    let mut last = 0;
    for &(index, label) in named {
        let key = label.text.to_lowercase();
        if !marked.contains_key(&key) {
            return Err(label
                .error(format!("no `nop` marks the label {}", quoted(label.text)))
                .help(format!("add {} where it should lead", quoted(&format!("nop {}", label.text))))
                .did_you_mean(find_closest_match(label.text, marked.values().copied())));
        }
        let number = *numbers.entry(key).or_insert_with(|| {
            last += 1;
            while taken.contains(&last) {
                last += 1;
            }
            names.insert(last, label.text.to_owned());
            last
        });
        words[index] = Word::new(words[index].op(), number);
    }
    Ok(names)
}
