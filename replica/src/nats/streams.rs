//! The four streams of an installation.

use std::sync::Arc;

use async_nats::jetstream::stream::{Config, DiscardPolicy, RetentionPolicy, StorageType};

use super::link::Link;
use super::stream::Stream;
use super::{OpenError, Options};

/// Only the last record of the head counts. The ones before it are for a person who looks into a fault.
const HEAD_RECORDS: i64 = 16;

const USUAL_COPIES: usize = 3;

pub struct Streams {
    pub head: Stream,
    pub tail: Stream,
    pub base: Stream,
    /// The stream beneath the object store.
    pub snapshots: Stream,
}

impl Streams {
    pub fn connect(options: &Options) -> Result<Self, OpenError> {
        let (link, name) = (Arc::new(Link::connect(options)?), &options.address.name);
        let usual_copies = if link.client.server_info().cluster.is_some() { USUAL_COPIES } else { 1 };
        let usual = Config { num_replicas: options.copies.unwrap_or(usual_copies), ..Config::default() };
        let part = |part: &str| Config {
            name: format!("tagweave_{name}_{part}"),
            subjects: vec![format!("tagweave.{name}.{part}")],
            discard: DiscardPolicy::New,
            deny_purge: true,
            ..usual.clone()
        };
        let stream = |config| Stream { link: Arc::clone(&link), config: Arc::new(config) };
        Ok(Self {
            head: stream(Config { max_messages: HEAD_RECORDS, discard: DiscardPolicy::Old, ..part("head") }),
            tail: stream(part("tail")),
            base: stream(part("base")),
            snapshots: stream(Config {
                name: format!("OBJ_tagweave_{name}"),
                subjects: ["C", "M"].map(|kind| format!("$O.tagweave_{name}.{kind}.>")).into(),
                discard: DiscardPolicy::New,
                allow_rollup: true,
                ..usual.clone()
            }),
        })
    }

    /// Creates those that are missing, for a log that does not exist yet.
    pub fn create(&self) -> Result<(), OpenError> {
        for stream in [&self.head, &self.tail, &self.base, &self.snapshots] {
            if stream.info()?.is_none() {
                stream.create()?;
            }
        }
        Ok(())
    }

    /// Refuses streams that are missing, or have been changed so that they could lose what they hold.
    pub fn verify(&self, options: &Options) -> Result<(), OpenError> {
        for stream in [&self.head, &self.tail, &self.base, &self.snapshots] {
            let found = stream.info()?.ok_or_else(|| stream.damaged("is missing"))?.config;
            let keeps_all = found.retention == RetentionPolicy::Limits
                && found.storage == StorageType::File
                && found.max_age.is_zero()
                && found.max_messages_per_subject <= 0
                && found.discard == stream.config.discard;
            if !keeps_all {
                return Err(options.unusable(format!(
                    "the stream {} could drop messages; give it file storage, limits retention, the discard policy \
                     {:?}, and no limit on age or on messages per subject",
                    found.name, stream.config.discard
                )));
            }
        }
        Ok(())
    }
}
