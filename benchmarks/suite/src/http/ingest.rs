//! Batches of new events, each sent when the last is durable.

use std::time::Instant;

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

pub fn batches(bench: &Bench, address: &Address) -> Result<Vec<Request>> {
    let batch = |nth| {
        let events: Vec<_> = (nth * BATCH..(nth + 1) * BATCH).map(|nth| bench.workload.new_event(nth)).collect();
        Ok(address.post("/v1/events", &serde_json::to_vec(&events)?))
    };
    (0..bench.options.batches as usize).map(batch).collect()
}

/// The latencies are a batch's. An event that changed nothing does not count towards the rate.
pub fn send(options: &Options, address: &Address, batches: &[Request]) -> Result<Figures> {
    let mut connection = address.connect()?;
    let (began, mut times, mut stored) = (Instant::now(), Vec::new(), 0);
    for batch in batches.iter().take_while(|_| began.elapsed() < options.seconds) {
        let (time, reply) = timed(|| connection.send(batch)?.ok())?;
        let Receipt { accepted, unchanged } = serde_json::from_slice(reply)?;
        ensure!(accepted == BATCH, "a batch was not accepted whole: {:.300}", String::from_utf8_lossy(reply));
        stored += accepted - unchanged;
        times.push(time);
    }
    let seconds = began.elapsed().as_secs_f64();
    Ok(latencies(times)?.and([(Measure::Seconds, seconds), (Measure::EventsPerSecond, stored as f64 / seconds)]))
}
