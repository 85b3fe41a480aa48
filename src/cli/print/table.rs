//! Columns that line up in any script.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::printable;

/// A wider cell sticks out, so that one long tag does not push every row off the screen.
const WIDEST_COLUMN: usize = 60;

/// A table under a row of headings. A heading that starts with `>` is aligned right, with its column.
pub struct Table<const N: usize> {
    to_the_right: [bool; N],
    rows: Vec<[String; N]>,
}

impl<const N: usize> Table<N> {
    pub fn new(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Self {
        let names = headings.map(|heading| heading.trim_start_matches('>').to_owned());
        let rows = std::iter::once(names).chain(rows).map(|row| row.map(|cell| printable(&cell)));
        Self { to_the_right: headings.map(|heading| heading.starts_with('>')), rows: rows.collect() }
    }
}

impl<const N: usize> fmt::Display for Table<N> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| self.rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        let widths: [usize; N] = std::array::from_fn(|column| width(column).min(WIDEST_COLUMN));
        for row in &self.rows {
            let cell = |column: usize| {
                let (text, gap) = (&row[column], " ".repeat(widths[column].saturating_sub(row[column].width())));
                if self.to_the_right[column] { gap + text } else { format!("{text}{gap}") }
            };
            writeln!(out, "{}", (0..N).map(cell).collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
