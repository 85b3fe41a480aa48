//! The results: each row is printed, and the JSON is written, as soon as it is measured.

mod growth;
mod markdown;
mod row;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::input::Input;
use crate::options::Options;
use crate::system;
pub use markdown::number;
pub use row::{Figures, Measure, Row, Table};

#[derive(Default, Serialize)]
pub struct Report {
    hardware: String,
    arguments: Vec<String>,
    rows: Vec<Entry>,
    #[serde(skip)]
    json: Option<PathBuf>,
    /// The input that is being measured.
    #[serde(skip)]
    input: String,
    /// The table that is being printed.
    #[serde(skip)]
    table: Option<Table>,
}

#[derive(Serialize)]
struct Entry {
    input: String,
    #[serde(flatten)]
    row: Row,
}

impl Report {
    pub fn begin(options: &Options) -> Result<Self> {
        let report = Self {
            hardware: system::hardware()?,
            arguments: std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into()).collect(),
            json: options.json.clone(),
            ..Self::default()
        };
        report.save()?;
        println!("On {}, with no generator and the events' own clock.", report.hardware);
        Ok(report)
    }

    pub fn input(&mut self, input: &Input) {
        println!("\n## {input}\n");
        (self.input, self.table) = (input.name(), None);
    }

    pub fn add(&mut self, row: Row) {
        if self.table.replace(row.table) != Some(row.table) {
            println!("{}", markdown::header(row.table));
        }
        println!("{}", markdown::line(&row));
        if let Some(failure) = &row.failure {
            eprintln!("FAILED: {}: {failure}", row.name);
        }
        self.rows.push(Entry { input: self.input.clone(), row });
        // The last write is the one that must succeed.
        self.save().ok();
    }

    pub fn measure(&mut self, table: Table, name: &str, work: impl FnOnce() -> Result<Figures>) {
        self.add(Row::measure(table, name, work));
    }

    /// Measures something that the later rows cannot do without.
    pub fn require(&mut self, table: Table, name: &str, work: impl FnOnce() -> Result<Figures>) -> Result<()> {
        self.measure(table, name, work);
        self.figures(table, name).map(drop).with_context(|| format!("it needs the {name}"))
    }

    pub fn fail(&mut self, table: Table, name: &str, error: &anyhow::Error) {
        self.add(Row::failed(table, name, error));
    }

    /// A row of the present input, unless it failed.
    pub fn figures(&self, table: Table, name: &str) -> Option<Figures> {
        self.find(&self.input, table, name).map(|row| row.figures.clone())
    }

    /// Adds a table for each pair of inputs that differ tenfold.
    pub fn add_growth(&mut self, inputs: &[Input]) {
        for (small, large) in growth::tenfold(inputs) {
            println!("\n## {large}, over {small}");
            let (small, large) = (small.name(), large.name());
            let grown = |row: &Row| growth::ratios(self.find(&small, row.table, &row.name)?, row);
            let rows: Vec<_> = self.passed(&large).filter_map(grown).collect();
            (self.input, self.table) = (format!("{large}/{small}"), None);
            rows.into_iter().for_each(|row| self.add(row));
        }
    }

    /// Fails if any row did.
    pub fn finish(self) -> Result<()> {
        self.save()?;
        let failed = self.rows.iter().filter(|entry| entry.row.failure.is_some()).count();
        ensure!(failed == 0, "rows that failed: {failed}");
        Ok(())
    }

    fn passed<'a>(&'a self, input: &'a str) -> impl Iterator<Item = &'a Row> {
        self.rows
            .iter()
            .filter(move |entry| entry.input == input && entry.row.failure.is_none())
            .map(|entry| &entry.row)
    }

    fn find<'a>(&'a self, input: &'a str, table: Table, name: &str) -> Option<&'a Row> {
        self.passed(input).find(|row| row.table == table && row.name == name)
    }

    fn save(&self) -> Result<()> {
        let Some(file) = &self.json else { return Ok(()) };
        std::fs::write(file, serde_json::to_vec_pretty(self)?)
            .with_context(|| format!("could not write {}", file.display()))
    }
}
