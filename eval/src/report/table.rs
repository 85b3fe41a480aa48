//! A table, which the terminal and the page both show.

use std::fmt;

use super::Estimate;
use crate::evaluation::Task;

pub struct Table {
    pub task: Task,
    pub subject: &'static str,
    /// What the figures mean, in a line.
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<(String, Vec<Cell>)>,
}

/// A figure, and in smaller type how sure it is.
#[derive(Default)]
pub struct Cell {
    pub figure: String,
    pub doubt: String,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self { figure: text.to_string(), doubt: String::new() }
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::text(format!("{value:.4}"))
    }
}

impl From<Estimate> for Cell {
    fn from(Estimate { value, low, high }: Estimate) -> Self {
        Self { doubt: format!("±{:.3}", (high - low) / 2.0), ..value.into() }
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(|| Self::text("-"), Into::into)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![self.header.clone()];
        for (name, cells) in &self.rows {
            let cells = cells.iter().map(|cell| format!("{} {}", cell.figure, cell.doubt).trim_end().to_owned());
            lines.push(std::iter::once(name.clone()).chain(cells).collect());
        }
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        writeln!(f, "{}: {}\n{}", self.task.title(), self.subject, self.caption)?;
        for line in &lines {
            write!(f, "  {:<1$}", line[0], width(0))?;
            (1..line.len()).try_for_each(|column| write!(f, "  {:>1$}", line[column], width(column)))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
