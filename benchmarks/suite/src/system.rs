//! What Linux says of the machine and of a process.

use std::fs;

use anyhow::{Context, Result};

/// The unit of a process's CPU time in `/proc`.
const TICKS_PER_SECOND: f64 = 100.0;

pub fn megabytes(kibibytes: f64) -> f64 {
    kibibytes * 1_024.0 / 1e6
}

pub fn hardware() -> Result<String> {
    let processor = field("/proc/cpuinfo", "model name").unwrap_or_else(|_| std::env::consts::ARCH.into());
    let (cores, gigabytes) = (std::thread::available_parallelism()?, size("/proc/meminfo", "MemTotal")? / 1e3);
    Ok(format!("{cores} cores of {processor}, with {gigabytes:.0} GB of memory"))
}

/// A process's resident megabytes: now, and at their peak.
pub fn memory(process: u32) -> Result<(f64, f64)> {
    let status = format!("/proc/{process}/status");
    Ok((size(&status, "VmRSS")?, size(&status, "VmHWM")?))
}

/// The CPU time that all of a process's threads have used.
pub fn cpu_seconds(process: u32) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
    // The user's and the system's time are the 12th and 13th fields after the name, which can hold spaces.
    let (_, fields) = stat.rsplit_once(')').context("a process's `stat` has no name")?;
    let ticks = fields.split_whitespace().skip(11).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()?;
    Ok(ticks / TICKS_PER_SECOND)
}

fn size(file: &str, name: &str) -> Result<f64> {
    Ok(megabytes(field(file, name)?.trim_end_matches(" kB").parse()?))
}

fn field(file: &str, name: &str) -> Result<String> {
    let text = fs::read_to_string(file).with_context(|| format!("could not read {file}"))?;
    let found = text.lines().filter_map(|line| line.split_once(':')).find(|(key, _)| key.trim() == name);
    Ok(found.with_context(|| format!("{file} has no {name}"))?.1.trim().into())
}
