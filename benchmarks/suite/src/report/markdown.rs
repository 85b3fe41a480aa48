//! Rows as lines of Markdown.

use super::{Row, Table};

pub fn header(table: Table) -> String {
    let headings: Vec<_> = table.columns().iter().map(|measure| measure.heading()).collect();
    format!("\n| {} | {} |\n|---|{}", table.title(), headings.join(" | "), "--:|".repeat(headings.len()))
}

pub fn line(row: &Row) -> String {
    let cell = |&measure| row.figures.get(measure).map(number).unwrap_or_default();
    let cells: Vec<_> = row.table.columns().iter().map(cell).collect();
    let failure = row.failure.as_ref().map(|cause| format!(" **FAILED: {}**", cause.replace(['|', '\n'], " ")));
    format!("| {}{} | {} |", row.name, failure.unwrap_or_default(), cells.join(" | "))
}

/// A fraction to three digits, or a whole number with commas.
pub fn number(value: f64) -> String {
    if value < 100.0 && value.fract() != 0.0 {
        return format!("{value:.*}", (2.0 - value.log10().floor()) as usize);
    }
    let digits = format!("{value:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

#[cfg(test)]
mod tests {
    use super::number;

    #[test]
    fn numbers_keep_three_digits_or_all_their_whole_ones() {
        let written = [0.0, 0.012_345, 1.5, 10.0, 123.4, 1_234_567.0].map(number);
        assert_eq!(written, ["0", "0.0123", "1.50", "10", "123", "1,234,567"]);
    }
}
