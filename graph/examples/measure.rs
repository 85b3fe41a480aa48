//! Our side of `benchmarks/graph`: runs one step on the arrays that a script sends.
//!
//! Standard input holds arrays of little-endian `u32` triples, each after its number of rows.
//! The output is a line with the seconds, CPU seconds and megabytes added at the peak, and then
//! the result as little-endian 32-bit values.

use std::error::Error;
use std::io::{self, BufWriter, Read, Write};
use std::time::Instant;
use std::{env, fs, iter};

use tagweave_graph::{Activity, Corpus, Demographics, Lda, Leiden, Network, Posts, Settings, analyse};

type Outcome<T> = Result<T, Box<dyn Error>>;
type Triple = (u32, u32, u32);

const USAGE: &str = "usage: measure SEED (leiden NODES ITERATIONS | lda TOPICS PASSES | analyse PERIODS)";
/// Stands for a missing age, location or community.
const MISSING: u32 = u32::MAX;

fn main() -> Outcome<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let (seed, step) = arguments.split_first().ok_or(USAGE)?;
    let result = match step {
        ["leiden", nodes, iterations] => leiden(nodes.parse()?, iterations.parse()?, seed.parse()?),
        ["lda", topics, passes] => lda(topics.parse()?, passes.parse()?, seed.parse()?),
        ["analyse", periods] => everything(periods.parse()?, seed.parse()?),
        _ => Err(USAGE.into()),
    }?;
    let mut out = BufWriter::new(io::stdout().lock());
    result.iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
    Ok(out.flush()?)
}

/// Reads `(from, to, weight's bits)`, and returns each node's group.
fn leiden(nodes: usize, iterations: usize, seed: u64) -> Outcome<Vec<u32>> {
    let edges = array()?;
    let network = Network::from_edges(nodes, edges.iter().map(|e| (e.0, e.1, f32::from_bits(e.2))));
    Ok(timed(|| Leiden { resolution: 1.0, iterations, seed }.partition(&network)))
}

/// Reads `(document, term, count)`, and returns the bits of each topic's probabilities.
fn lda(topics: usize, passes: usize, seed: u64) -> Outcome<Vec<u32>> {
    let mut corpus = Corpus::default();
    for document in array()?.chunk_by(|a, b| a.0 == b.0) {
        corpus.push(&document.iter().map(|entry| (entry.1, entry.2 as f32)).collect::<Vec<_>>());
    }
    let model = timed(|| Lda::fit(&corpus, topics, passes, seed));
    Ok((0..topics).flat_map(|topic| model.probabilities(topic)).map(f32::to_bits).collect())
}

/// Reads `(user, age, location)`, the follows, and each period's reposts, tags and terms,
/// and returns each user's community.
fn everything(periods: usize, seed: u64) -> Outcome<Vec<u32>> {
    let profile = |(_, age, location): Triple| Demographics {
        age: age.try_into().ok(),
        location: (location != MISSING).then_some(location),
    };
    let users: Vec<_> = array()?.into_iter().map(profile).collect();
    let table = || Table::read(users.len());
    let follows = table()?;
    let periods = (0..periods).map(|_| Ok([table()?, table()?, table()?])).collect::<Outcome<_>>()?;
    let activity = Tables { users, follows, periods };
    let found = timed(|| analyse(&activity, &Settings { seed, ..Settings::default() }, &[]));
    Ok((0..activity.users.len() as u32).map(|user| found.community(user).unwrap_or(MISSING)).collect())
}

/// Sorted `(user, item, value)`, and where each user's start.
struct Table(Vec<Triple>, Vec<usize>);

impl Table {
    fn read(users: usize) -> io::Result<Self> {
        let rows = array()?;
        let starts = (0..=users as u32).map(|user| rows.partition_point(|row| row.0 < user)).collect();
        Ok(Self(rows, starts))
    }

    fn of(&self, user: u32) -> impl Iterator<Item = (u32, usize)> {
        self.0[self.1[user as usize]..self.1[user as usize + 1]].iter().map(|row| (row.1, row.2 as usize))
    }
}

struct Tables {
    users: Vec<Demographics>,
    follows: Table,
    periods: Vec<[Table; 3]>,
}

impl Activity for Tables {
    fn users(&self) -> &[Demographics] {
        &self.users
    }

    fn period_count(&self) -> usize {
        self.periods.len()
    }

    fn follows(&self, user: u32, follows: &mut Vec<(u32, usize)>) {
        follows.extend(self.follows.of(user));
    }

    fn posts(&self, user: u32, period: usize, Posts { reposts, tags, terms }: &mut Posts) {
        for (table, list) in self.periods[period].iter().zip([reposts, tags, terms]) {
            table.of(user).for_each(|(item, count)| list.extend(iter::repeat_n(item, count)));
        }
    }
}

fn array() -> io::Result<Vec<Triple>> {
    let mut input = io::stdin().lock();
    let mut number = || {
        let mut bytes = [0; 4];
        input.read_exact(&mut bytes).map(|()| u32::from_le_bytes(bytes))
    };
    (0..number()?).map(|_| Ok((number()?, number()?, number()?))).collect()
}

/// Runs the work and prints its seconds, CPU seconds and megabytes. The last two need Linux.
fn timed<T>(work: impl FnOnce() -> T) -> T {
    let (start, cpu, held) = (Instant::now(), cpu_seconds(), megabytes("VmRSS:"));
    let result = work();
    println!("{} {} {}", start.elapsed().as_secs_f64(), cpu_seconds() - cpu, megabytes("VmHWM:") - held);
    result
}

/// The time that this process's threads have spent on a processor.
fn cpu_seconds() -> f64 {
    // Yielding makes the kernel bring this thread's count up to date.
    std::thread::yield_now();
    let Ok(threads) = fs::read_dir("/proc/self/task") else { return f64::NAN };
    let counts = threads.flatten().flat_map(|thread| fs::read_to_string(thread.path().join("schedstat")));
    counts.map(|line| first_number(&line)).sum::<f64>() / 1e9
}

fn megabytes(field: &str) -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.split_once(field).map_or(f64::NAN, |(_, rest)| first_number(rest) * 1024.0 / 1e6)
}

fn first_number(text: &str) -> f64 {
    text.split_whitespace().next().and_then(|word| word.parse().ok()).unwrap_or(f64::NAN)
}
