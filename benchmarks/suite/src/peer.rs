//! `recommend` of implicit's ALS, beside the library's.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::Bench;
use crate::binary::output;
use crate::feature::Feature;
use crate::options::Options;
use crate::report::{Measure, Report, Table, number};
use crate::timing::latencies;

const SCRIPT: &str = include_str!("../peer.py");

#[derive(Deserialize)]
struct Timings {
    users: f64,
    tags: f64,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    threads: u32,
    seconds: Vec<f64>,
}

fn script(options: &Options) -> Command {
    let mut command = Command::new(&options.python);
    command.args(["-c", SCRIPT]);
    command
}

pub fn check(options: &Options) -> Result<()> {
    let advice = "the peer needs a --python with benchmarks/suite/requirements.txt; `--skip peer` does without it";
    output(script(options).arg("--check")).context(advice).map(drop)
}

pub fn measure(bench: &Bench, report: &mut Report) -> Result<()> {
    let Bench { options, folder, .. } = bench;
    let ours = report.figures(Table::Library, Feature::Recommend.name()).context("the library's list was not timed")?;
    eprintln!("Peer: fitting and timing implicit");
    let limits = [options.calls.to_string(), options.seconds.as_secs_f64().to_string()];
    let printed = output(script(options).arg(&folder.uses).arg(&folder.asked).args(limits))?;
    let Timings { users, tags, runs } = serde_json::from_slice(&printed)?;

    let mut fastest = f64::INFINITY;
    for Run { threads, seconds } in runs {
        let figures = latencies(seconds.into_iter().map(Duration::from_secs_f64).collect())?;
        fastest = figures.get(Measure::MedianMs).map_or(fastest, |median| median.min(fastest));
        let name = format!("implicit, {} users by {} tags, threads: {threads}", number(users), number(tags));
        report.measure(Table::Peer, &name, || Ok(figures));
    }
    let ratio = ours.get(Measure::MedianMs).map(|median| (Measure::TimesAsFast, fastest / median));
    report.measure(Table::Peer, "tagweave", || Ok(ours.and(ratio)));
    Ok(())
}
