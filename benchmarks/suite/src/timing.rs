//! Timing calls, and summing up their latencies.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::options::Options;
use crate::report::{Figures, Measure};

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let began = Instant::now();
    let outcome = work()?;
    Ok((began.elapsed(), outcome))
}

/// Makes one call after another. Each gives its own time, and the length of its list if it has one.
pub fn repeat(options: &Options, mut call: impl FnMut(usize) -> Result<(Duration, Option<usize>)>) -> Result<Figures> {
    let (began, mut times, mut tags) = (Instant::now(), Vec::new(), None);
    while times.len() < options.calls as usize && began.elapsed() < options.seconds {
        let (time, length) = call(times.len())?;
        times.push(time);
        tags = length.map(|length| length + tags.unwrap_or(0));
    }
    let mean = tags.map(|tags| (Measure::Tags, tags as f64 / times.len() as f64));
    Ok(latencies(times)?.and(mean))
}

pub fn latencies(mut times: Vec<Duration>) -> Result<Figures> {
    ensure!(!times.is_empty(), "no call was answered");
    times.sort_unstable();
    let percentile = |nth: usize| 1e3 * times[(nth * times.len()).div_ceil(100) - 1].as_secs_f64();
    Ok(Figures::of([
        (Measure::Calls, times.len() as f64),
        (Measure::MedianMs, percentile(50)),
        (Measure::P99Ms, percentile(99)),
        (Measure::MaxMs, percentile(100)),
    ]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let figures = latencies((1..=200).rev().map(Duration::from_secs).collect()).unwrap();
        let found = [Measure::MedianMs, Measure::P99Ms, Measure::MaxMs].map(|measure| figures.get(measure));
        assert_eq!(found, [Some(100_000.0), Some(198_000.0), Some(200_000.0)]);
    }

    #[test]
    fn no_calls_are_a_failure() {
        assert!(latencies(Vec::new()).is_err());
    }
}
