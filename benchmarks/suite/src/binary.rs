//! Running the `tagweave` command.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::options::Options;
use crate::report::{Figures, Measure};
use crate::system::megabytes;
use crate::timing::timed;
use crate::{Bench, folder};

/// GNU time. It reads a finished child's peak memory from the kernel, which safe Rust cannot.
const TIME: &str = "time";

pub fn check(options: &Options) -> Result<()> {
    output(Command::new(&options.binary).arg("--version")).context("--binary must be the tagweave command")?;
    output(Command::new(TIME).arg("--version")).context("GNU time must be installed").map(drop)
}

/// A command with tagweave's default settings, whatever the caller's variables say, and no generator.
pub fn plain(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("TAGWEAVE_")) {
        command.env_remove(name);
    }
    command.env("TAGWEAVE_GENERATOR", "none").stdin(Stdio::null());
    command
}

/// Runs tagweave as `arrange` says, and gives its wall time and peak memory, and what it printed.
pub fn run(bench: &Bench, arrange: impl FnOnce(&mut Command) -> &mut Command) -> Result<(Figures, Vec<u8>)> {
    let (mut command, peak_file) = (plain(TIME), bench.folder.root.join("peak"));
    command.args(["--format=%M", "--output"]).arg(&peak_file).arg(&bench.options.binary);
    let (time, printed) = timed(|| output(arrange(&mut command)))?;
    let peak = megabytes(std::fs::read_to_string(&peak_file)?.trim().parse()?);
    folder::remove(&peak_file)?;
    Ok((Figures::took(time).and([(Measure::PeakMb, peak)]), printed))
}

/// What any command prints, if it succeeds. Its errors go to ours.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("could not run {program}"))?;
    ensure!(output.status.success(), "the command ended with {}", output.status);
    Ok(output.stdout)
}
