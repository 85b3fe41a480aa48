//! What ten times the data costs.

use super::{Figures, Measure, Row, Table};
use crate::input::Input;

/// The pairs of simulated inputs of which the second is ten times the first.
pub fn tenfold(inputs: &[Input]) -> impl Iterator<Item = (&Input, &Input)> {
    let pairs = inputs.iter().flat_map(move |small| inputs.iter().map(move |large| (small, large)));
    pairs.filter(|pair| matches!(pair, (Input::Users(small), Input::Users(large)) if 10 * small == *large))
}

/// The ratios of a row to the same row of a smaller input. The loads and the peer have none.
pub fn ratios(small: &Row, large: &Row) -> Option<Row> {
    let ratio = |measure| Some(large.figures.get(measure)? / small.figures.get(measure)?);
    // A row with a median ran for as long as it was let, and only its median says what one call costs.
    let time = ratio(Measure::MedianMs).or(ratio(Measure::Seconds)).map(|ratio| (Measure::TimeRatio, ratio));
    let memory = ratio(Measure::PeakMb).map(|ratio| (Measure::MemoryRatio, ratio));
    let name = format!("{}: {}", large.table.title(), large.name);
    matches!(large.table, Table::Command | Table::Library | Table::Http)
        .then(|| Row::of(Table::Growth, &name, Figures::of(time.into_iter().chain(memory))))
}
