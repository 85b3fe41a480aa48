//! Batches of new events, each sent when the last is durable.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::client::{Address, Request};
use crate::Bench;
use crate::options::Options;
use crate::report::{Figures, Measure};
use crate::timing::{latencies, timed};

pub const BATCH: usize = 1_000;

#[derive(Deserialize)]
struct Receipt {
    accepted: usize,
    unchanged: usize,
}

/// Enough for two runs.
pub fn batches(bench: &Bench, address: &Address) -> Result<Vec<Request>> {
    let batch = |nth| {
        let events: Vec<_> = (nth * BATCH..(nth + 1) * BATCH).map(|nth| bench.workload.new_event(nth)).collect();
        Ok(address.post("/v1/events", &serde_json::to_vec(&events)?))
    };
    (0..2 * bench.options.batches as usize).map(batch).collect()
}

/// Sends at most `rate` events a second. The latencies are a batch's.
/// An event that changed nothing does not count towards the rate.
pub fn send(options: &Options, address: &Address, batches: &[Request], rate: Option<u32>) -> Result<Figures> {
    let mut connection = address.connect()?;
    let (began, mut times, mut stored) = (Instant::now(), Vec::new(), 0);
    for batch in batches.iter().take_while(|_| began.elapsed() < options.seconds) {
        let due = rate.map(|rate| Duration::from_secs((times.len() * BATCH) as u64) / rate).unwrap_or_default();
        thread::sleep(due.saturating_sub(began.elapsed()));
        let (time, reply) = timed(|| connection.send(batch)?.ok())?;
        let Receipt { accepted, unchanged } = serde_json::from_slice(reply)?;
        ensure!(accepted == BATCH, "a batch was not accepted whole: {:.300}", String::from_utf8_lossy(reply));
        stored += accepted - unchanged;
        times.push(time);
    }
    let seconds = began.elapsed().as_secs_f64();
    Ok(latencies(times)?.and([(Measure::Seconds, seconds), (Measure::EventsPerSecond, stored as f64 / seconds)]))
}
