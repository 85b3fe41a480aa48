//! What is measured: a simulated community, or a folder of real events.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use tagweave_eval::Simulation;

/// What a corpus's files of events end in, before any `.gz`.
const ENDINGS: [&str; 2] = [".jsonl", ".csv"];

#[derive(Clone)]
pub enum Input {
    Small,
    Users(usize),
    Corpus { name: String, files: Vec<PathBuf> },
}

impl Input {
    /// Its name in the JSON, and its folder's.
    pub fn name(&self) -> String {
        match self {
            Self::Small => "small".into(),
            Self::Users(users) => format!("simulated-{users}"),
            Self::Corpus { name, .. } => format!("corpus-{name}"),
        }
    }

    pub fn simulation(&self) -> Option<Simulation> {
        match self {
            Self::Small => Some(Simulation::demo()),
            Self::Users(users) => Some(Simulation::with_users(*users)),
            Self::Corpus { .. } => None,
        }
    }

    fn corpus(folder: &str) -> Result<Self> {
        let folder = std::fs::canonicalize(folder).context("it is not `small`, a number above zero or a folder")?;
        let mut files = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|file| ENDINGS.iter().any(|end| file.to_string_lossy().trim_end_matches(".gz").ends_with(end)));
        files.sort();
        ensure!(!files.is_empty(), "the folder has no {} files", ENDINGS.join(" or "));
        Ok(Self::Corpus { name: folder.file_name().unwrap_or_default().to_string_lossy().into(), files })
    }
}

impl FromStr for Input {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(users @ 1..) => Ok(Self::Users(users)),
            _ if text == "small" => Ok(Self::Small),
            _ => Self::corpus(text),
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Small => write!(f, "The demo's community, simulated"),
            Self::Users(users) => write!(f, "{} users, simulated", crate::report::number(*users as f64)),
            Self::Corpus { name, .. } => write!(f, "The corpus `{name}`"),
        }
    }
}
