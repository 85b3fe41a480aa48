//! The flags that say where the events are kept: in a folder, or on NATS.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tagweave::engine::Engine;
use tagweave::replica::Replica;
use tagweave::replica::nats::{self, NatsLog};
use tagweave::storage::{self, DiskLog, Log};

use super::flags::up_to;

const HEADING: &str = "Replicas";

/// JetStream's own limit.
const MAX_COPIES: usize = 5;

#[derive(clap::Args, Default)]
pub struct Data {
    /// The data folder
    #[arg(long, env = "TAGWEAVE_DATA", value_name = "DIR", required_unless_present = "log")]
    data: Option<PathBuf>,

    /// Keep the events on NATS JetStream, not in a folder: nats://[USER:PASSWORD@]HOST[:PORT][,HOST]...[/NAME]
    #[arg(long, env = "TAGWEAVE_LOG", value_name = "URL", hide_env_values = true, help_heading = HEADING)]
    log: Option<String>,
    /// A .creds file, or a file with an NKey seed
    #[arg(long, env = "TAGWEAVE_NATS_CREDS", value_name = "FILE", help_heading = HEADING)]
    nats_creds: Option<PathBuf>,
    /// Require TLS, and trust these PEM certificates in place of the system's
    #[arg(long, env = "TAGWEAVE_NATS_CA", value_name = "FILE", help_heading = HEADING)]
    nats_ca: Option<PathBuf>,
    /// Require TLS, and present this PEM certificate
    #[arg(long, env = "TAGWEAVE_NATS_CERT", value_name = "FILE", requires = "nats_key", help_heading = HEADING)]
    nats_cert: Option<PathBuf>,
    /// That certificate's key
    #[arg(long, env = "TAGWEAVE_NATS_KEY", value_name = "FILE", requires = "nats_cert", help_heading = HEADING)]
    nats_key: Option<PathBuf>,
    /// How many servers keep a new log [default: 3 in a cluster, else 1]
    #[arg(long, env = "TAGWEAVE_NATS_COPIES", value_name = "N", value_parser = up_to(MAX_COPIES))]
    #[arg(help_heading = HEADING)]
    nats_copies: Option<usize>,
}

enum Place<'a> {
    Folder(&'a Path),
    Nats(Box<nats::Options>),
}

/// An open log.
pub enum Store {
    Folder(Arc<DiskLog>),
    Nats(Arc<NatsLog>),
}

impl Data {
    pub fn in_folder(folder: &Path) -> Self {
        Self { data: Some(folder.into()), ..Self::default() }
    }

    pub fn is_shared(&self) -> bool {
        self.log.is_some()
    }

    /// The data folder, if there is one. Beside `--log` it only keeps the generator's revision.
    pub fn folder(&self) -> Option<&Path> {
        self.data.as_deref().filter(|folder| folder.is_dir())
    }

    /// The log that is there. A mistyped path or name is an error, not an empty installation.
    pub fn open(&self) -> Result<Store> {
        Ok(match self.place()? {
            Place::Folder(folder) => Store::Folder(Arc::new(DiskLog::open_existing(folder)?)),
            Place::Nats(options) => Store::Nats(Arc::new(NatsLog::open_existing(&options)?)),
        })
    }

    pub fn open_or_create(&self) -> Result<Store> {
        Ok(match self.place()? {
            Place::Folder(folder) => Store::Folder(Arc::new(DiskLog::open(folder)?)),
            Place::Nats(options) => Store::Nats(Arc::new(NatsLog::open(&options)?)),
        })
    }

    /// Makes a log from a backup, and says where.
    pub fn restore(&self, backup: impl Read) -> Result<String> {
        Ok(match self.place()? {
            Place::Folder(folder) => storage::restore(backup, folder).map(|_| folder.display().to_string())?,
            Place::Nats(options) => nats::restore(backup, &options).map(|_| options.address.to_string())?,
        })
    }

    fn place(&self) -> Result<Place<'_>> {
        let Some(address) = &self.log else {
            return self.data.as_deref().map(Place::Folder).context("give --data or --log");
        };
        Ok(Place::Nats(Box::new(nats::Options {
            credentials: self.nats_creds.clone(),
            authority: self.nats_ca.clone(),
            identity: self.nats_cert.clone().zip(self.nats_key.clone()),
            copies: self.nats_copies,
            // Parsed here and not by clap, whose errors repeat the value.
            ..nats::Options::new(address.parse()?)
        })))
    }
}

impl Store {
    pub fn log(&self) -> Arc<dyn Log> {
        match self {
            Self::Folder(log) => log.clone(),
            Self::Nats(log) => log.clone(),
        }
    }

    /// Gives an engine that was opened on this log its place among any others.
    pub fn join(self, engine: Engine) -> Result<Replica> {
        Ok(match self {
            Self::Folder(_) => Arc::new(engine).into(),
            Self::Nats(log) => Replica::join(log, Arc::new(engine))?,
        })
    }
}
