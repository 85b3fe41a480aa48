//! The HTTP service: one server is started, asked, loaded, rebuilt and fed, in that order.

mod client;
mod ingest;
mod load;
mod routes;
mod schedule;
mod server;

use std::time::Duration;

use anyhow::Result;

use crate::Bench;
use crate::feature::{Feature, tags_in};
use crate::options::Part;
use crate::report::{Figures, Report, Row, Table, number};
use crate::timing::{repeat, timed};
use load::Load;
use server::Server;

pub fn measure(bench: &Bench, report: &mut Report) -> Result<()> {
    let options = bench.options;
    let data = bench.folder.lend(options.wants(&[Part::LiveRebuild, Part::Ingest]))?;
    eprintln!("starting the server");
    let (time, mut server) = data.without_rebuild(|| timed(|| Server::start(bench, &data.path)))?;
    report.measure(Table::Http, "start to `/ready`", || server.with_memory(Figures::took(time)));
    if options.wants(&[Part::Http]) {
        for feature in Feature::ALL {
            report.measure(Table::Http, feature.name(), || one_at_a_time(bench, &server, feature));
        }
    }
    // What the server did beside the loads is held back, so that each table stays in one piece.
    let mut beside = Vec::new();
    let loaded = under_load(bench, &server, report, &mut beside);
    beside.into_iter().for_each(|row| report.add(row));
    server.check().and(loaded)
}

fn one_at_a_time(bench: &Bench, server: &Server, feature: Feature) -> Result<Figures> {
    let mut connection = server.address.connect()?;
    repeat(bench.options, |nth| {
        let request = routes::request(&server.address, feature, &feature.question(&bench.workload, bench.options, nth));
        let (time, reply) = timed(|| connection.send(&request)?.ok())?;
        Ok((time, (feature != Feature::Profile).then(|| tags_in(reply)).transpose()?))
    })
}

fn under_load(bench: &Bench, server: &Server, report: &mut Report, beside: &mut Vec<Row>) -> Result<()> {
    let (options, address, load) = (bench.options, &server.address, Load::new(bench, server));
    let open = |rate: u32, when: &str| format!("{} a second{when}", number(rate.into()));
    if options.wants(&[Part::Load]) {
        report.add(load.alone(&format!("closed loop, {} connections", options.connections), None, options.seconds)?);
        report.add(load.alone(&open(options.rate, ""), Some(options.rate), options.seconds)?);
        beside.push(Row::measure(Table::Http, "at rest, after the loads", || server.with_memory(Figures::default())));
    }
    if options.wants(&[Part::LiveRebuild]) {
        let (mut connection, request) = (address.connect()?.patient()?, address.post("/v1/rebuild", b"{}"));
        let rebuild = || server.with_memory(Figures::took(timed(|| connection.send(&request)?.ok())?.0));
        let work = || Row::measure(Table::Http, "`POST /v1/rebuild`, under load", rebuild);
        let name = open(options.rebuild_rate, ", during a rebuild");
        let (lists, rebuilt) = load.beside(&name, options.rebuild_rate, options.rebuild_seconds, work)?;
        report.add(lists);
        beside.push(rebuilt);
    }
    if options.wants(&[Part::Ingest]) {
        let batches = ingest::batches(bench, address)?;
        let (paced, flat_out) = batches.split_at(batches.len() / 2);
        for (batches, rate) in [(paced, Some(options.event_rate)), (flat_out, None)] {
            let pace = rate.map_or("at full speed".into(), |rate| format!("at {}", open(rate, "")));
            let title = format!("a batch of {} events, {pace}", number(ingest::BATCH as f64));
            let work = || Row::measure(Table::Http, &title, || ingest::send(options, address, batches, rate));
            let name = open(options.ingest_rate, &format!(", with events {pace}"));
            let (lists, ingested) = load.beside(&name, options.ingest_rate, Duration::MAX, work)?;
            report.add(lists);
            beside.push(ingested);
        }
    }
    Ok(())
}
