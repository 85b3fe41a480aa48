use anyhow::anyhow;

use super::Measure::{MedianMs, MemoryRatio, PeakMb, Seconds, TimeRatio};
use super::*;

#[test]
fn growth_is_the_tenfold_inputs_row_over_the_smaller_ones() {
    let (mut report, inputs) = (Report::default(), [Input::Users(30), Input::Users(100), Input::Users(1_000)]);
    for (input, (time, memory)) in inputs.iter().zip([(1.0, 1.0), (2.0, 50.0), (24.0, 400.0)]) {
        report.input(input);
        report.measure(Table::Command, "import", || Ok(Figures::of([(Seconds, time), (PeakMb, memory)])));
        report.measure(Table::Http, "batch", || Ok(Figures::of([(Seconds, 10.0), (MedianMs, time)])));
    }
    report.add_growth(&inputs);

    let grown = report.rows.iter().map(|entry| &entry.row).filter(|row| row.table == Table::Growth);
    let found: Vec<_> =
        grown.map(|row| (&*row.name, row.figures.get(TimeRatio), row.figures.get(MemoryRatio))).collect();
    assert_eq!(found, [("Command: import", Some(12.0), Some(8.0)), ("HTTP: batch", Some(12.0), None)]);
    assert!(report.finish().is_ok());
}

#[test]
fn one_failed_row_fails_the_run() {
    let mut report = Report::default();
    assert!(report.require(Table::Command, "import", || Err(anyhow!("the disk is full"))).is_err());
    assert!(report.finish().is_err());
}
