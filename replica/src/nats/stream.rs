//! One JetStream stream, as numbered messages.
//!
//! It keeps to what nats-server 2.9 does soundly in a cluster. Messages are fetched from the leader by number, so there
//! are no consumers to place or lose. They are removed one by one, since a purge leaves their bytes behind, and is
//! replayed without its bounds after a restart.

use std::ops::Range;
use std::sync::Arc;

use async_nats::HeaderMap;
use async_nats::header::NATS_EXPECTED_LAST_SEQUENCE;
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::StreamMessage;
use async_nats::jetstream::response::Response;
use async_nats::jetstream::stream::{self, Config, DeleteMessageErrorKind, Info, RawMessageError, RawMessageErrorKind};
use async_nats::jetstream::{Context, ErrorCode};
use bytes::Bytes;
use tagweave_storage::Error;

use super::link::{Fault, Link, Patience, Pending, pipelined};

#[derive(Clone)]
pub struct Stream {
    pub link: Arc<Link>,
    /// How it is set up when it is created.
    pub config: Arc<Config>,
}

/// What one attempt at a request owns.
#[derive(Clone)]
struct Api {
    jetstream: Context,
    config: Arc<Config>,
}

impl Api {
    async fn stream(&self) -> Result<stream::Stream<()>, Fault> {
        Ok(self.jetstream.get_stream_no_info(&self.config.name).await?)
    }

    async fn get(&self, number: u64) -> Result<Option<StreamMessage>, Fault> {
        found(self.stream().await?.get_raw_message(number).await)
    }
}

impl Stream {
    fn ask<T, F>(
        &self,
        verb: &str,
        patience: Patience,
        attempt: impl FnOnce(Api) -> F + Clone + Send + 'static,
    ) -> Pending<Result<T, Error>>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Fault>> + Send,
    {
        let api = Api { jetstream: self.link.jetstream.clone(), config: Arc::clone(&self.config) };
        let action = format!("{verb} the NATS stream {}", self.config.name);
        self.link.ask(action, patience, move || attempt.clone()(api.clone()))
    }

    pub fn create(&self) -> Result<(), Error> {
        let create = |api: Api| async move { Ok(api.jetstream.create_stream(&*api.config).await.map(drop)?) };
        self.ask("create", Patience::Full, create).wait()
    }

    /// What its leader says of it, or `None` if there is no such stream.
    pub fn info(&self) -> Result<Option<Info>, Error> {
        let info = |api: Api| async move {
            let subject = format!("STREAM.INFO.{}", api.config.name);
            match api.jetstream.request::<_, _, Response<Info>>(subject, &serde_json::json!({})).await? {
                // Without a leader any server answers, from what it happens to hold.
                Response::Ok(info) if info.cluster.as_ref().is_some_and(|group| group.leader.is_none()) => {
                    Err("it has no leader, so most of its servers may be down".into())
                }
                Response::Ok(info) => Ok(Some(info)),
                Response::Err { error } if error.error_code() == ErrorCode::STREAM_NOT_FOUND => Ok(None),
                Response::Err { error } => Err(error.into()),
            }
        };
        self.ask("reach", Patience::Full, info).wait()
    }

    /// The numbers from its first message to its last. The end never goes back, even when it is emptied.
    pub fn span(&self) -> Result<Range<u64>, Error> {
        let state = self.info()?.ok_or_else(|| self.damaged("is missing"))?.state;
        Ok(state.first_sequence.max(1)..state.last_sequence + 1)
    }

    pub fn damaged(&self, fault: impl std::fmt::Display) -> Error {
        Error::Damaged { reason: format!("the NATS stream {} {fault}", self.config.name) }
    }

    /// Stores a message at least once, and gives the number of the last copy.
    ///
    /// It sends no `Nats-Msg-Id`: a 2.9 server that restarts soon after refusing a duplicate can number its messages
    /// differently from its peers, while a second copy does no harm.
    pub fn publish(&self, payload: Bytes) -> Result<u64, Error> {
        self.send(HeaderMap::new(), payload)?.ok_or_else(|| self.damaged("refused a message as out of turn"))
    }

    /// Stores a message only if the stream's last is `last`. A lost answer can make a success look like a refusal.
    pub fn publish_after(&self, last: u64, payload: Bytes) -> Result<bool, Error> {
        let mut headers = HeaderMap::new();
        headers.insert(NATS_EXPECTED_LAST_SEQUENCE, last.to_string());
        Ok(self.send(headers, payload)?.is_some())
    }

    fn send(&self, headers: HeaderMap, payload: Bytes) -> Result<Option<u64>, Error> {
        let send = |api: Api| async move {
            match api.jetstream.publish_with_headers(api.config.subjects[0].clone(), headers, payload).await?.await {
                Ok(stored) => Ok(Some(stored.sequence)),
                Err(refusal) if refusal.kind() == PublishErrorKind::WrongLastSequence => Ok(None),
                Err(fault) => Err(fault.into()),
            }
        };
        self.ask("write to", Patience::Full, send).wait()
    }

    /// The messages with these numbers, and `None` for each that it does not hold.
    pub fn fetch<I: Iterator<Item = u64>>(
        &self,
        numbers: I,
        patience: Patience,
    ) -> impl Iterator<Item = Result<Option<StreamMessage>, Error>> + use<I> {
        let stream = self.clone();
        pipelined(
            numbers.map(move |number| stream.ask("read", patience, move |api| async move { api.get(number).await })),
        )
    }

    pub fn last(&self) -> Result<Option<StreamMessage>, Error> {
        let last = |api: Api| async move {
            found(api.stream().await?.get_last_raw_message_by_subject(&api.config.subjects[0]).await)
        };
        self.ask("read", Patience::Full, last).wait()
    }

    /// Removes whichever of these messages it holds, and overwrites their bytes.
    pub fn erase(&self, numbers: impl Iterator<Item = u64>) -> Result<(), Error> {
        let erase = |number| {
            self.ask("erase from", Patience::Full, move |api| async move {
                let Err(fault) = api.stream().await?.delete_message(number).await else { return Ok(()) };
                // Versions differ in how they say that it is gone already.
                let refused = matches!(fault.kind(), DeleteMessageErrorKind::JetStream(_));
                if refused && api.get(number).await?.is_none() { Ok(()) } else { Err(fault.into()) }
            })
        };
        pipelined(numbers.map(erase)).collect()
    }
}

fn found(answer: Result<StreamMessage, RawMessageError>) -> Result<Option<StreamMessage>, Fault> {
    match answer {
        Ok(message) => Ok(Some(message)),
        Err(fault) if fault.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
        Err(fault) => Err(fault.into()),
    }
}
