//! What can go wrong, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

/// A failure of storage. Each message says what to do next.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The disk is full or failing, or may not be used. The same call can succeed later.
    #[error(
        "could not {action}: {cause}. Nothing that was acknowledged is lost; {}, then try again",
        remedy(.cause)
    )]
    Unavailable {
        /// What was being done, such as "write to data/log.redb".
        action: String,
        /// What the system said.
        cause: io::Error,
    },

    /// The servers that keep a shared log did not answer, or refused. The same call can succeed later.
    #[error("could not {action}: {cause}. Nothing that was acknowledged is lost, so it can be tried again")]
    Remote {
        /// What was being done, such as "write to the NATS stream tagweave_default_tail".
        action: String,
        /// Why it failed.
        cause: String,
    },

    /// The log does not hold what was written to it.
    #[error(
        "the log is damaged, and has been left as it is: {reason}. Restore a backup into an \
         empty folder with `tagweave restore`, or import the events again into one"
    )]
    Damaged {
        /// What is wrong, and where.
        reason: String,
    },

    /// A later version of tagweave wrote the log or the backup.
    #[error(
        "{what} was written by a newer version of tagweave, and has been left as it is. \
         Upgrade tagweave to read it"
    )]
    NewerFormat {
        /// The thing that cannot be read.
        what: String,
    },

    /// Another process, or another handle in this one, has the folder open.
    #[error(
        "{folder} is in use by another tagweave process. Stop that process, or if it is \
         `tagweave serve`, use its HTTP routes"
    )]
    InUse {
        /// The data folder.
        folder: PathBuf,
    },

    /// A log was expected, and there is none.
    #[error("there is no log in {folder}. Check the path, or add events with `tagweave import`")]
    NoLog {
        /// The data folder.
        folder: PathBuf,
    },

    /// A restore would overwrite a log.
    #[error("{folder} already holds a log, which is never overwritten. Restore to a new folder")]
    Occupied {
        /// The data folder.
        folder: PathBuf,
    },

    /// The stream is not a whole backup.
    #[error("the backup cannot be used: {reason}. Nothing was restored; try another copy")]
    BadBackup {
        /// What is wrong with it.
        reason: String,
    },
}

impl Error {
    /// Whether the cause is a full disk or an exhausted quota.
    pub fn is_disk_full(&self) -> bool {
        matches!(self, Self::Unavailable { cause, .. } if is_full(cause))
    }

    /// For `map_err`: an I/O failure while doing `verb` to `path`.
    pub(crate) fn io(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Unavailable { action: format!("{verb} {}", path.display()), cause }
    }

    pub(crate) fn damaged(path: &Path, fault: impl std::fmt::Display) -> Self {
        Self::Damaged { reason: format!("{}: {fault}", path.display()) }
    }
}

fn is_full(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

fn remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        _ if is_full(cause) => "free some disk space",
        io::ErrorKind::PermissionDenied => "run as the user who owns the data folder",
        _ => "mend the cause",
    }
}
