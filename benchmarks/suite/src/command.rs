//! The command: each subcommand's wall time and peak memory. It also makes the data folder that the other parts read.

use std::collections::BTreeMap;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::feature::tags_in;
use crate::folder::remove;
use crate::options::Part;
use crate::report::{Figures, Measure, Report, Table};
use crate::{Bench, binary};

pub fn measure(bench: &Bench, report: &mut Report) -> Result<()> {
    let Bench { options, folder, workload, .. } = bench;
    if options.wants(&[Part::Import]) || !folder.data.exists() {
        report.require(Table::Command, "import", || import(bench))?;
    }
    let needs_snapshot = options.wants(&[&[Part::Commands][..], &Part::IN_LIBRARY, &Part::OVER_HTTP].concat());
    if options.wants(&[Part::Rebuild]) || needs_snapshot && !folder.snapshot.exists() {
        report.require(Table::Command, "rebuild", || rebuild(bench))?;
    }
    if options.wants(&[Part::Commands]) {
        let post = workload.post(0);
        let user = format!("--user={}", post.user);
        for (name, arguments) in [
            ("recommend", &["recommend", "--json", "--", workload.user(0)][..]),
            ("suggest", &["suggest", "--json", &user, "--", &post.draft]),
            ("trends", &["trends", "--json"]),
            ("forecast", &["trends", "--json", "--forecast"]),
            ("communities", &["communities"]),
        ] {
            report.measure(Table::Command, name, || answer(bench, arguments));
        }
    }
    if options.wants(&[Part::Export]) {
        report.measure(Table::Command, "export", || export(bench));
    }
    Ok(())
}

fn import(bench: &Bench) -> Result<Figures> {
    #[derive(Deserialize)]
    struct Counts {
        accepted: BTreeMap<String, u64>,
    }

    // Under another name until it is whole, so that a later run cannot take a broken import for a finished one.
    let (folder, partial) = (&bench.folder, bench.folder.root.join("importing"));
    remove(&folder.data)?;
    remove(&partial)?;
    let files = folder.sources(bench.input);
    let (figures, printed) =
        binary::run(bench, |run| run.args(["import", "--json", "--data"]).arg(&partial).args(files))?;
    let accepted: u64 = serde_json::from_slice::<Counts>(&printed)?.accepted.values().sum();
    let events = bench.workload.size.events;
    ensure!(accepted == events, "{accepted} events were accepted, of {events}");
    std::fs::rename(partial, &folder.data)?;
    let seconds = figures.get(Measure::Seconds).context("the import was not timed")?;
    Ok(figures.and([(Measure::EventsPerSecond, events as f64 / seconds)]))
}

/// Without the last snapshot, so that every run does the same work.
fn rebuild(bench: &Bench) -> Result<Figures> {
    remove(&bench.folder.snapshot)?;
    Ok(binary::run(bench, |run| run.args(["rebuild", "--data"]).arg(&bench.folder.data))?.0)
}

fn answer(bench: &Bench, arguments: &[&str]) -> Result<Figures> {
    let data = bench.folder.lend(false)?;
    let (figures, printed) =
        data.without_rebuild(|| binary::run(bench, |run| run.args(arguments).env("TAGWEAVE_DATA", &data.path)))?;
    let tags = arguments.contains(&"--json").then(|| tags_in(&printed)).transpose()?;
    Ok(figures.and(tags.map(|tags| (Measure::Tags, tags as f64))))
}

fn export(bench: &Bench) -> Result<Figures> {
    Ok(binary::run(bench, |run| run.args(["export", "--data"]).arg(&bench.folder.data).stdout(Stdio::null()))?.0)
}
