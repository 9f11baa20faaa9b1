//! Aligned text tables.

use comfy_table::{CellAlignment, ColumnConstraint, Row, Table, presets};

/// A column's heading and alignment.
#[derive(Clone, Copy)]
pub enum Column<'a> {
    /// Left-aligned.
    Text(&'a str),
    /// Right-aligned.
    Number(&'a str),
}

/// Every line ends in a newline. A column is omitted if its heading and all its cells are empty.
pub fn format_table(columns: &[Column], rows: impl IntoIterator<Item = impl Into<Row>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(columns.iter().map(|(Column::Text(heading) | Column::Number(heading))| heading));
    table.add_rows(rows);
    for (index, column) in columns.iter().enumerate() {
        let is_empty =
            table.column_cells_with_header_iter(index).flatten().all(|cell| cell.content().is_empty());
        let settings = table.column_mut(index).expect("the header defines every column");
        settings.set_padding((0, 2));
        if is_empty {
            settings.set_constraint(ColumnConstraint::Hidden);
        }
        if let Column::Number(_) = column {
            settings.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}

#[cfg(test)]
mod tests {
    use super::Column::{Number, Text};
    use super::*;

    #[test]
    fn columns_align_by_display_width_and_empty_ones_are_omitted() {
        let table = format_table(
            &[Text("Name"), Text(""), Number("N"), Text("By")],
            [["山猫猫", "", "120", ""], ["a", "", "7", "Zoë"]],
        );
        assert_eq!(table, "Name      N  By\n山猫猫  120\na         7  Zoë\n");
    }
}
