//! Recommendations for one user after another, on several connections at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use super::client::{Connection, Request};
use super::routes::request;
use super::schedule::Schedule;
use super::server::Server;
use crate::feature::Feature;
use crate::report::{Figures, Measure, Row, Table};
use crate::timing::latencies;
use crate::workload::cycle;
use crate::{Bench, system};

/// What a list with any tag in it holds.
const A_TAG: &[u8] = b"\"tag\":";

pub struct Load<'a> {
    server: &'a Server,
    connections: u16,
    requests: Vec<Request>,
    /// Each load goes on from the user at which the last one stopped.
    sent: AtomicUsize,
}

/// What became of one connection's requests.
#[derive(Default)]
struct Tally {
    /// Of the lists that came, and of the requests that were never sent, which had waited this long by the end.
    waits: Vec<Duration>,
    unsent: usize,
    refused: usize,
    errors: usize,
    first_error: Option<anyhow::Error>,
}

impl<'a> Load<'a> {
    pub fn new(bench: &Bench, server: &'a Server) -> Self {
        let Bench { options, workload, .. } = bench;
        let ask =
            |nth| request(&server.address, Feature::Recommend, &Feature::Recommend.question(workload, options, nth));
        let (requests, sent) = ((0..workload.users.len()).map(ask).collect(), AtomicUsize::new(options.calls as usize));
        Self { server, connections: options.connections, requests, sent }
    }

    /// A load with nothing else going on. Without a `rate` it is a closed loop.
    pub fn alone(&self, name: &str, rate: Option<u32>, length: Duration) -> Result<Row> {
        Ok(self.during(name, rate, length, || thread::sleep(length))?.0)
    }

    /// An open loop beside other work, and the row of each. If the work fails, the load's figures do not count either.
    pub fn beside(&self, name: &str, rate: u32, longest: Duration, work: impl FnOnce() -> Row) -> Result<(Row, Row)> {
        let (mut lists, other) = self.during(name, Some(rate), longest, work)?;
        lists.failure = lists.failure.or_else(|| other.failure.clone());
        Ok((lists, other))
    }

    /// A load that lasts as long as `work` does, or for `longest`.
    fn during<T>(
        &self,
        name: &str,
        rate: Option<u32>,
        longest: Duration,
        work: impl FnOnce() -> T,
    ) -> Result<(Row, T)> {
        eprintln!("{}: {name}", Table::Load.title());
        let connections = (0..self.connections).map(|_| self.server.address.connect()).collect::<Result<Vec<_>>>()?;
        let schedule = Schedule::begin(rate, longest);
        thread::scope(|scope| {
            let load = scope.spawn(|| self.run(name, &schedule, connections));
            let outcome = work();
            schedule.stop();
            let row = load.join().map_err(|_| anyhow!("the load panicked"))?;
            Ok((row.unwrap_or_else(|error| Row::failed(Table::Load, name, &error)), outcome))
        })
    }

    fn run(&self, name: &str, schedule: &Schedule, connections: Vec<Connection>) -> Result<Row> {
        let cpu = || anyhow::Ok((system::cpu_seconds(std::process::id())?, self.server.cpu_seconds()?));
        let before = cpu()?;
        let tallies = thread::scope(|scope| {
            let threads: Vec<_> =
                connections.into_iter().map(|one| scope.spawn(|| self.drive(schedule, one))).collect();
            threads.into_iter().map(|thread| thread.join()).collect::<Result<Vec<_>, _>>()
        });
        let (seconds, after) = (schedule.began.elapsed().as_secs_f64(), cpu()?);
        let tally =
            tallies.map_err(|_| anyhow!("a connection panicked"))?.into_iter().fold(Tally::default(), Tally::plus);

        let Tally { waits, unsent, refused, errors, first_error } = tally;
        let counts = [
            (Measure::ListsPerSecond, (waits.len() - unsent) as f64 / seconds),
            (Measure::LoadSeconds, seconds),
            (Measure::Errors, errors as f64),
            (Measure::Refused, refused as f64),
            (Measure::Unsent, unsent as f64),
            (Measure::ClientCpu, 100.0 * (after.0 - before.0) / seconds),
            (Measure::ServerCpu, 100.0 * (after.1 - before.1) / seconds),
        ];
        let failure =
            first_error.map(|error| format!("{error:#}")).or((refused > 0).then(|| "lists were refused".into()));
        let figures = if failure.is_some() { Figures::default() } else { latencies(waits)? };
        Ok(Row { failure, ..Row::of(Table::Load, name, figures.and(counts)) })
    }

    fn drive(&self, schedule: &Schedule, connection: Connection) -> Tally {
        let (mut tally, mut connection) = (Tally::default(), Some(connection));
        while let Some(due) = schedule.next() {
            if schedule.has_given_up() {
                tally.unsent += 1;
                tally.waits.push(due.elapsed());
                continue;
            }
            match self.ask(&mut connection) {
                Ok(true) => tally.waits.push(due.elapsed()),
                Ok(false) => tally.refused += 1,
                Err(error) => {
                    tally.errors += 1;
                    tally.first_error.get_or_insert(error);
                }
            }
        }
        tally
    }

    /// Whether a list came, and not a refusal. A connection that fails is replaced for the next request.
    fn ask(&self, kept: &mut Option<Connection>) -> Result<bool> {
        let mut connection = kept.take().map_or_else(|| self.server.address.connect(), Ok)?;
        let reply = connection.send(cycle(&self.requests, self.sent.fetch_add(1, Ordering::Relaxed)))?;
        let answered = !reply.is_refusal();
        ensure!(!answered || reply.ok()?.windows(A_TAG.len()).any(|bytes| bytes == A_TAG), "a list was empty");
        *kept = Some(connection);
        Ok(answered)
    }
}

impl Tally {
    fn plus(mut self, other: Self) -> Self {
        self.waits.extend(other.waits);
        Self {
            waits: self.waits,
            unsent: self.unsent + other.unsent,
            refused: self.refused + other.refused,
            errors: self.errors + other.errors,
            first_error: self.first_error.or(other.first_error),
        }
    }
}
