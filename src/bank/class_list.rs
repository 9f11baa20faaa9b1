//! The names on a class list, as a teacher types it or a school's system exports it.

use std::collections::HashMap;

use refugium_genebank_model::label::{Label, casefold};
use refugium_scenario::error::{Error, Result};

const MAX_PEOPLE: usize = 100_000;
/// Canvas puts this among the students of an exported gradebook.
const CANVAS_TOTALS_ROW: &str = "points possible";
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
const FULL_NAME_HEADINGS: &[&str] =
    &["name", "names", "fullname", "student", "students", "studentname", "pupil", "person"];
const FIRST_NAME_HEADINGS: &[&str] = &["firstname", "first", "givenname", "forename"];
const LAST_NAME_HEADINGS: &[&str] = &["lastname", "last", "surname", "familyname"];
/// How far down the headings may be, under a title.
const MAX_HEADING_ROW: usize = 20;

/// `requested` are the headings of the columns that make up a name, if the usual ones will not do.
pub fn read_names(file: &str, text: &str, requested: &[String]) -> Result<Vec<String>> {
    let build_error = |line: u64, message: &str| Error::input(format!("{file}, line {line}: {message}"));
    let layout = SEPARATORS
        .into_iter()
        .rev()
        .filter_map(|it| Layout::find(text, it, requested))
        .max_by_key(|it| it.headings.len());
    if layout.is_none() && !requested.is_empty() {
        return Err(Error::input(format!("{file} has no row with the headings {}", requested.join(", "))));
    }
    let mut lines_by_name = HashMap::new();
    let mut people = Vec::new();
    let has_unpaired_quote = text.matches('"').count() % 2 == 1;
    let separator = layout.as_ref().map_or(',', |layout| layout.separator);
    for (line, cells) in read_rows(text, separator) {
        // An unclosed quote takes in all further rows.
        if has_unpaired_quote && cells.iter().any(|cell| cell.contains('\n')) {
            return Err(build_error(line, "a quote (\") is opened here and never closed"));
        }
        let name = match &layout {
            Some(layout) if line <= layout.line || cells == layout.headings => continue,
            Some(_) if cells.iter().any(|cell| casefold(cell) == CANVAS_TOTALS_ROW) => continue,
            Some(layout) if layout.parse_later_headings(line, &cells, requested).is_some() => {
                return Err(build_error(line, "this looks like a second row of headings")
                    .help("delete one of the two, or give a heading with --column"));
            }
            Some(layout) => layout.join_name(&cells),
            None if cells[1..].iter().all(String::is_empty) && !cells[0].contains(&SEPARATORS[1..]) => {
                cells[0].clone()
            }
            None => {
                return Err(build_error(line, "this may be one name or several columns").help(
                    "start the list with a row of headings, one of them `name`, or give a heading with --column",
                ));
            }
        };
        if name.contains('\n') {
            return Err(build_error(line, "this name runs over several lines").help("check its quotes"));
        }
        if name.split_once('@').is_some_and(|(_, domain)| domain.contains('.')) {
            return Err(build_error(line, "this is an e-mail address, and names are public")
                .help("list names, under the heading `name`"));
        }
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(build_error(line, "some letters cannot be read").help("save the list as UTF-8"));
        }
        let label = Label { author: Some(name.clone()), ..Label::default() };
        label
            .check_public()
            .map_err(|error| Error { help: error.help, ..build_error(line, &error.message) })?;
        if let Some(earlier) = lines_by_name.insert(casefold(&name), line) {
            return Err(build_error(line, &format!("{name} is on line {earlier} too"))
                .help("tell the two apart, or drop one"));
        }
        if people.len() == MAX_PEOPLE {
            return Err(build_error(line, &format!("a list holds at most {MAX_PEOPLE} people")));
        }
        people.push(name);
    }
    if people.is_empty() { Err(Error::input(format!("{file} names nobody"))) } else { Ok(people) }
}

/// What a row of headings says about the rows below it.
struct Layout {
    separator: char,
    line: u64,
    headings: Vec<String>,
    columns: Vec<usize>,
}

impl Layout {
    fn find(text: &str, separator: char, requested: &[String]) -> Option<Layout> {
        let mut rows = read_rows(text, separator).take(MAX_HEADING_ROW);
        let first =
            rows.find_map(|(line, cells)| Layout::from_headings(line, &cells, separator, requested))?;
        // A title just above the headings may hold such a word too.
        let second =
            rows.next().and_then(|(line, cells)| first.parse_later_headings(line, &cells, requested));
        Some(second.unwrap_or(first))
    }

    /// A row below these headings is headings too only if it has both halves of a name, or a heading in place of
    /// the name. Any other column may say "Student".
    fn parse_later_headings(&self, line: u64, cells: &[String], requested: &[String]) -> Option<Layout> {
        let later = Layout::from_headings(line, cells, self.separator, requested)?;
        (cells.len() > 1 && (later.columns.len() > 1 || later.columns == self.columns)).then_some(later)
    }

    fn from_headings(line: u64, cells: &[String], separator: char, requested: &[String]) -> Option<Layout> {
        let fold = |heading: &String| casefold(heading).replace(|c: char| !c.is_alphanumeric(), "");
        let headings: Vec<String> = cells.iter().map(fold).collect();
        let find_column = |names: &[&str]| {
            names.iter().find_map(|name| headings.iter().position(|heading| heading == name))
        };
        let columns = match [FIRST_NAME_HEADINGS, LAST_NAME_HEADINGS, FULL_NAME_HEADINGS].map(find_column) {
            _ if !requested.is_empty() => {
                requested.iter().map(|name| find_column(&[&fold(name)])).collect::<Option<_>>()?
            }
            [Some(first), Some(last), _] => vec![first, last],
            // Beside one half of a name, `name` is the other half.
            [first, last, full] => first.into_iter().chain([full?]).chain(last).collect(),
        };
        Some(Layout { separator, line, headings: cells.to_vec(), columns })
    }

    fn join_name(&self, cells: &[String]) -> String {
        match self.headings.len() {
            // With one column, the comma of `Lovelace, Ada` separates nothing.
            1 => cells.iter().filter(|cell| !cell.is_empty()).cloned().collect::<Vec<_>>().join(", "),
            _ => self
                .columns
                .iter()
                .filter_map(|&column| cells.get(column).cloned())
                .collect::<Vec<_>>()
                .join(" "),
        }
    }
}

/// Each row that holds something, with its line.
fn read_rows(text: &str, separator: char) -> impl Iterator<Item = (u64, Vec<String>)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator as u8);
    builder.from_reader(text.as_bytes()).into_records().flatten().filter_map(|record| {
        // A record's position is where the one before it ended, so blank lines are counted here.
        let position = record.position()?;
        let blank = text[position.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count();
        let cells: Vec<String> = record.iter().map(|cell| cell.trim().into()).collect();
        // Markdown's rules and fences hold no name either.
        let is_filled =
            cells.iter().any(|cell| cell.contains(|it| !SEPARATORS.contains(&it) && !"-: ".contains(it)));
        let is_comment =
            ["#", "```", "~~~"].iter().any(|start| cells[0].starts_with(start)) && cells.len() == 1;
        (is_filled && !is_comment).then_some((position.line() + blank as u64, cells))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_form_gives_the_same_people() {
        for list in [
            "Ada Zoë\nBen Ito",
            "# 7b\r\r Ada\u{a0} Zoë ,\rBen Ito\r",
            "Name\n\"Ada Zoë\"\n\nBen Ito\n",
            "Class 7b\r\n\r\nID;NAME;E-mail\r\n1;Ada Zoë;a@example.org\r\n;;\r\n2;Ben Ito;\r\n",
            "Last name\tFirst name\tGroup\nZoë\tAda\t1,2\nIto\tBen\t",
            "Name,Biology 101\n\nFirst name,Last name\nAda,Zoë\nFirst name,Last name\nBen,Ito",
            "Student,ID\n    Points Possible,\nAda Zoë,1\nBen Ito,2",
            "```csv\nname,address\nAda Zoë,\"1 Main St\nLeeds\"\nBen Ito,\n```\n",
            "| Name | Group |\n|---|:--|\n| Ada Zoë | 1 |\n| Ben Ito | 2 |",
            "name,role\nAda Zoë,Student\nBen Ito,Student",
            "name,role\nAda Zoë,Teacher\nBen Ito,Student",
            "Name,Biology 101\nStudent,ID\nAda Zoë,1\nBen Ito,2",
            "#,Name,Surname\n1,Ada,Zoë\n2,Ben,Ito",
        ] {
            let text = refugium_scenario::resources::decode_text(list.as_bytes());
            assert_eq!(read_names("list", &text, &[]).unwrap(), ["Ada Zoë", "Ben Ito"], "{list:?}");
        }
        assert_eq!(read_names("list", "name\nZoë, Ada", &[]).unwrap(), ["Zoë, Ada"]);
        assert_eq!(
            read_names("list", "Nom;Prénom\nZoë;Ada", &["prénom".into(), "nom".into()]).unwrap(),
            ["Ada Zoë"]
        );
    }

    #[test]
    fn doubt_is_an_error_that_names_the_line() {
        for (list, expected) in [
            ("Ada\n\nBen,ben@example.org", "line 3: this may be one name or several"),
            ("Ada;7b", "line 1: this may be one name or several"),
            ("name\nAda\n\n\nADA", "line 5: ADA is on line 2 too"),
            ("id,name\n1,Ada\n2,", "line 3: the name `` is blank"),
            ("name,email\n\"Ada,a@example.org\nBen,b@example.org", "line 2: a quote"),
            ("name,note\nAda,\"late\nBen,\n", "line 2: a quote"),
            ("name\n\"Ada\nBen\"", "line 2: this name runs over"),
            ("email\na@example.org", "line 2: this is an e-mail address"),
            ("Name,Biology\nRoom 4,\nFirst name,Last name\nAda,Zoë", "line 3: this looks like a second row"),
            ("=SUM(A1)", "refuses the name"),
            ("Zo\u{fffd}", "UTF-8"),
            ("name\n", "nobody"),
        ] {
            let error = read_names("list", list, &[]).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
