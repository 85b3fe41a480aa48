//! What can keep a log on NATS from opening.

/// Why the log cannot be opened or restored. No message holds a credential.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// The address cannot be read.
    #[error("the log's address {0}; write it as nats://HOST:PORT, or nats://USER:PASSWORD@HOST,HOST,HOST/NAME")]
    Address(&'static str),

    /// The client could not connect, or the servers are not set up as the log needs.
    #[error("could not use the log at {address}: {cause}")]
    Unusable {
        /// The address, without credentials.
        address: String,
        /// What is wrong, and what to do about it.
        cause: String,
    },

    /// A log was expected, and there is none.
    #[error("there is no log at {0}. Check the name at its end, or add events with `tagweave import`")]
    NoLog(String),

    /// A restore would overwrite a log.
    #[error("there is already a log at {0}, which is never overwritten. Restore under another name, as in …/NAME")]
    Occupied(String),

    /// The log or the backup could not be read or written.
    #[error(transparent)]
    Storage(#[from] tagweave_storage::Error),
}
