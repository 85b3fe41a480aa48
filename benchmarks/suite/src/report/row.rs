//! One measurement, and the tables that measurements go into.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Table {
    Command,
    Library,
    Peer,
    Http,
    Load,
    Growth,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Seconds,
    LoadSeconds,
    MedianMs,
    P99Ms,
    MaxMs,
    Calls,
    Tags,
    EventsPerSecond,
    ListsPerSecond,
    ResidentMb,
    PeakMb,
    Errors,
    Refused,
    Unsent,
    ClientCpu,
    ServerCpu,
    TimesAsFast,
    TimeRatio,
    MemoryRatio,
}

impl Table {
    pub fn title(self) -> &'static str {
        match self {
            Self::Command => "Command",
            Self::Library => "Library",
            Self::Peer => "One user's list",
            Self::Http => "HTTP",
            Self::Load => "Lists under load",
            Self::Growth => "Growth",
        }
    }

    pub fn columns(self) -> &'static [Measure] {
        use Measure::*;
        match self {
            Self::Command => &[Seconds, PeakMb, EventsPerSecond, Tags],
            Self::Library => &[MedianMs, P99Ms, Calls, Tags, Seconds, PeakMb],
            Self::Peer => &[MedianMs, P99Ms, Calls, TimesAsFast],
            Self::Http => &[MedianMs, P99Ms, Calls, Tags, Seconds, EventsPerSecond, ResidentMb, PeakMb],
            Self::Load => {
                &[ListsPerSecond, MedianMs, P99Ms, MaxMs, Errors, Refused, Unsent, LoadSeconds, ServerCpu, ClientCpu]
            }
            Self::Growth => &[TimeRatio, MemoryRatio],
        }
    }
}

impl Measure {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Seconds => "Time, s",
            Self::LoadSeconds => "For, s",
            Self::MedianMs => "Median, ms",
            Self::P99Ms => "p99, ms",
            Self::MaxMs => "Worst, ms",
            Self::Calls => "Calls",
            Self::Tags => "Tags in a list",
            Self::EventsPerSecond => "Events a second",
            Self::ListsPerSecond => "Lists a second",
            Self::ResidentMb => "Resident, MB",
            Self::PeakMb => "Peak, MB",
            Self::Errors => "Errors",
            Self::Refused => "Refused",
            Self::Unsent => "Unsent",
            Self::ClientCpu => "Client, % of a core",
            Self::ServerCpu => "Server, % of a core",
            Self::TimesAsFast => "Times as fast as the peer's best",
            Self::TimeRatio => "Times the time",
            Self::MemoryRatio => "Times the peak memory",
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Figures(BTreeMap<Measure, f64>);

impl Figures {
    pub fn of(figures: impl IntoIterator<Item = (Measure, f64)>) -> Self {
        Self(figures.into_iter().collect())
    }

    pub fn took(time: Duration) -> Self {
        Self::of([(Measure::Seconds, time.as_secs_f64())])
    }

    pub fn and(mut self, more: impl IntoIterator<Item = (Measure, f64)>) -> Self {
        self.0.extend(more);
        self
    }

    pub fn get(&self, measure: Measure) -> Option<f64> {
        self.0.get(&measure).copied()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub table: Table,
    pub name: String,
    pub figures: Figures,
    /// Why the row does not count.
    pub failure: Option<String>,
}

impl Row {
    pub fn of(table: Table, name: &str, figures: Figures) -> Self {
        Self { table, name: name.into(), figures, failure: None }
    }

    pub fn failed(table: Table, name: &str, error: &anyhow::Error) -> Self {
        Self { failure: Some(format!("{error:#}")), ..Self::of(table, name, Figures::default()) }
    }

    pub fn measure(table: Table, name: &str, work: impl FnOnce() -> Result<Figures>) -> Self {
        eprintln!("{}: {name}", table.title());
        work().map_or_else(|error| Self::failed(table, name, &error), |figures| Self::of(table, name, figures))
    }
}
