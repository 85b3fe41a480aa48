//! Times tagweave's command, library and HTTP service, beside a peer. `docs/speed.md` gives the method.

mod binary;
mod command;
mod feature;
mod folder;
mod http;
mod input;
mod library;
mod options;
mod peer;
mod report;
mod system;
mod timing;
mod workload;

use anyhow::Result;
use clap::Parser;

use folder::Folder;
use input::Input;
use options::{Options, Part};
use report::{Report, Table};
use workload::Workload;

/// The command's allocator, so that the library is timed as the command runs it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What every measurement of one input needs.
struct Bench<'a> {
    options: &'a Options,
    input: &'a Input,
    folder: Folder,
    workload: Workload,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(folder) = &options.library_in {
        return library::child(&options, &Folder::at(folder)?);
    }
    // What is missing should show now, and not after a long import.
    binary::check(&options)?;
    if options.wants(&[Part::Peer]) {
        peer::check(&options)?;
    }
    let mut report = Report::begin(&options)?;
    for input in &options.inputs {
        report.input(input);
        if let Err(error) = measure(&options, input, &mut report) {
            report.fail(Table::Command, "the rest of this input", &error);
        }
    }
    report.add_growth(&options.inputs);
    report.finish()
}

fn measure(options: &Options, input: &Input, report: &mut Report) -> Result<()> {
    let folder = Folder::at(&options.work.join(input.name()))?;
    let workload = Workload::prepare(input, &folder)?;
    println!("{}", workload.size);
    let bench = Bench { options, input, folder, workload };
    command::measure(&bench, report)?;
    if options.wants(&Part::IN_LIBRARY) {
        library::measure(&bench, report).unwrap_or_else(|error| report.fail(Table::Library, "the rest", &error));
    }
    if options.wants(&[Part::Peer]) {
        peer::measure(&bench, report).unwrap_or_else(|error| report.fail(Table::Peer, "implicit", &error));
    }
    if options.wants(&Part::OVER_HTTP) {
        http::measure(&bench, report).unwrap_or_else(|error| report.fail(Table::Http, "the rest", &error));
    }
    Ok(())
}
