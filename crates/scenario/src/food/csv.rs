//! Food from a CSV file.

use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};

use super::Amount;
use super::grid::{Grid, MAX_SQUARES};
use crate::format::format_count;
use crate::{Error, Result};

/// Empty rows, titles or headings above the numbers, and blanks or labels at either side are skipped.
pub(super) fn read_grid(path: &str, text: &str) -> Result<Grid> {
    let separator = detect_separator(text);
    let (heading_count, label_count) =
        find_numeric_labels(text, separator).map_or((0, 0), |index| (index + 1, 1));
    let (mut food, mut top) = (Vec::new(), None);
    for record in read_records(text, separator).skip(heading_count) {
        let record = record.map_err(|cause| Error::input(format!("cannot read {path}: {cause}")))?;
        let row = Row::new(record, separator, label_count);
        if row.numbers.is_empty() && (top.is_none() || row.fields.iter().all(str::is_empty)) {
            continue;
        }
        let top = &*top.get_or_insert_with(|| row.clone());
        let build_error = |row: &Row, column: Option<usize>, message: String| {
            let (line, column) = (row.line(text), column.map(|i| format!(", column {}", i + 1)));
            Error::input(format!("{path}, line {line}{}: {message}", column.unwrap_or_default()))
        };
        if row.numbers != top.numbers {
            // Either row may be the one with a gap or a word where the other has a number.
            let invalid_field = [(&row, top), (top, &row)].into_iter().find_map(|(invalid_row, other)| {
                let message = |column| {
                    Some((invalid_row, column, parse_amount(invalid_row.fields.get(column)?).err()?))
                };
                other.numbers.clone().find_map(message)
            });
            return Err(match invalid_field {
                Some((invalid_row, column, message)) => build_error(invalid_row, Some(column), message),
                None => {
                    let (numbers, expected) =
                        (format_count(row.numbers.len() as u64, "number"), top.numbers.len());
                    let counts =
                        format!("this one has {numbers}, but line {} has {expected}", top.line(text));
                    build_error(&row, None, format!("the rows are ragged: {counts}"))
                }
            });
        }
        for column in row.numbers.clone() {
            food.push(
                parse_amount(&row.fields[column])
                    .map_err(|message| build_error(&row, Some(column), message))?
                    .0,
            );
        }
        if food.len() > MAX_SQUARES {
            return Err(build_error(&row, None, format!("no board has more than {MAX_SQUARES} squares")));
        }
    }
    let width = top.ok_or_else(|| Error::input(format!("{path} holds no numbers")))?.numbers.len();
    Ok(Grid { width: width as u32, height: (food.len() / width) as u32, is_scalable: false, food })
}

fn read_records(text: &str, separator: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes()).into_records()
}

/// The index of the headings' record, if the rows below it are numbered in a first column without a heading, as
/// pandas and R write them.
fn find_numeric_labels(text: &str, separator: u8) -> Option<usize> {
    let is_filled = |(_, record): &(usize, StringRecord)| record.iter().any(|field| !field.trim().is_empty());
    let mut records = read_records(text, separator).map_while(Result::ok).enumerate().filter(is_filled);
    let has_numbers = |record: &StringRecord| record.iter().any(looks_numeric);
    let (index, headings) = records.find(|(_, record)| record[0].is_empty() || has_numbers(record))?;
    let has_headings = separator != b' '
        && headings[0].is_empty()
        && (!has_numbers(&headings) || is_numbering(headings.iter().skip(1)));
    (has_headings && is_numbering(records.map(|(_, record)| record[0].to_owned()))).then_some(index)
}

/// Whether `labels` count up from 0 or from 1.
fn is_numbering(labels: impl Iterator<Item = impl AsRef<str>>) -> bool {
    let mut numbers = labels.map(|label| label.as_ref().trim().parse::<u32>().ok());
    let Some(Some(first @ 0..=1)) = numbers.next() else { return false };
    numbers.zip(first + 1..).all(|(number, expected)| number == Some(expected))
}

#[derive(Clone)]
struct Row {
    fields: StringRecord,
    /// The columns from its first number to its last.
    numbers: Range<usize>,
    /// Where in the text the record before it ends.
    offset: usize,
}

impl Row {
    fn new(record: StringRecord, separator: u8, label_count: usize) -> Row {
        let fields: StringRecord =
            record.iter().map(str::trim).filter(|field| separator != b' ' || !field.is_empty()).collect();
        let first =
            fields.iter().skip(label_count).position(looks_numeric).map_or(0, |index| label_count + index);
        let end = fields.iter().rev().position(looks_numeric).map_or(0, |after| fields.len() - after);
        Row { fields, numbers: first..end, offset: record.position().map_or(0, |at| at.byte() as usize) }
    }

    /// The reader's own count is that of the end of the record before.
    fn line(&self, text: &str) -> usize {
        let before = &text[..text.len() - text[self.offset..].trim_start_matches('\n').len()];
        1 + before.matches('\n').count()
    }
}

/// Judged by a line of mostly numbers that lies below any title. Commas and spaces come last, since they
/// also occur inside numbers.
fn detect_separator(text: &str) -> u8 {
    const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];
    let is_data = |line: &&str| {
        let words = line.split(SEPARATORS).map(|word| word.trim_matches('"')).filter(|word| !word.is_empty());
        2 * words.clone().filter(|word| looks_numeric(word)).count() >= words.count().max(1)
    };
    let lines = text.lines().filter(is_data).take(20);
    let separators = lines.filter_map(|line| SEPARATORS.into_iter().find(|&it| line.trim().contains(it)));
    separators.last().unwrap_or(',') as u8
}

fn looks_numeric(field: &str) -> bool {
    field.trim_start().starts_with(|c: char| !c.is_alphabetic())
        && field.contains(|c: char| c.is_ascii_digit())
        && field.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || "+-−.,'eE".contains(c))
}

fn parse_amount(field: &str) -> Result<Amount, String> {
    if let Ok(food) = field.parse::<u32>() {
        return f64::from(food).try_into();
    }
    if field.is_empty() {
        return Err("this square is blank; write 0 for none".into());
    }
    let shown: String = field.chars().take(40).collect();
    let has_group_separator = field
        .rsplit_once(['.', ',', '\'', ' ', '\u{a0}', '\u{202f}'])
        .is_some_and(|(_, last)| last.len() == 3);
    if has_group_separator && looks_numeric(field) {
        return Err(format!(
            "`{shown}` may have decimals or thousands; save plain whole numbers, such as 1000"
        ));
    }
    let number = field.replace(',', ".").replace('−', "-").parse::<f64>();
    number
        .ok()
        .filter(|food| food.is_finite())
        .ok_or_else(|| format!("`{shown}` is not a number"))?
        .try_into()
}
