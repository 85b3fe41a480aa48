//! Follows Bluesky's Jetstream.
//!
//! Each batch is stored in one step with its cursor, and every connection starts from the stored cursor. So frames that
//! were read but not stored come again, and a frame that comes twice changes nothing.

use std::io::{self, ErrorKind};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tagweave_engine::Engine;
use tagweave_events::{MAX_RECORD_BYTES, Record, parse_jetstream_frame};
use tagweave_replica::{Lease, Replica};
use tagweave_storage::Cursor;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{HandshakeError, Message, WebSocket};

use super::{JetstreamUrl, take_in};
use crate::clock;
use crate::service::State;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How often a replica asks for the lease on a feed that another one reads.
const STANDBY: Duration = Duration::from_secs(1);
/// The pause after a first failure. It doubles up to [`LONGEST_PAUSE`].
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Each batch costs a sync, so frames wait this long for company, or until there are [`BATCH_FRAMES`].
const BATCH_TIME: Duration = Duration::from_millis(250);
const BATCH_FRAMES: usize = 2_000;
/// A cursor with no events is stored this rarely, since each one adds to the log.
const BARE_CURSOR_TIME: Duration = Duration::from_secs(10);
/// A silent server is pinged after this long, and given up after as long again.
const SILENCE: Duration = Duration::from_secs(30);
/// The least cursor that is read as a time. A server moves a time that is too old forward, where it refuses a number.
const OLDEST: u64 = 1_000_000_000_000_000;

type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Network(#[from] io::Error),
    #[error(transparent)]
    Socket(#[from] tungstenite::Error),
    #[error(transparent)]
    Engine(#[from] tagweave_engine::Error),
    #[error("the server does not answer")]
    Silent,
}

/// Reads the feed whenever no other replica does, until the service stops.
pub fn follow(state: &State, replica: &Replica, url: &JetstreamUrl) {
    let role = format!("feed {}", url.feed());
    loop {
        // The last reader's cursor is in the log.
        let taken = replica.try_lease(&role).and_then(|lease| replica.engine().catch_up().map(|_| lease));
        match taken {
            Ok(Some(lease)) => read_while_held(state, replica.engine(), url, &*lease),
            Ok(None) => {}
            Err(cause) => tracing::warn!("could not ask for the feed's lease: {cause}"),
        }
        if !state.rest(STANDBY) {
            return;
        }
    }
}

/// Connects again whenever it must.
fn read_while_held(state: &State, engine: &Engine, url: &JetstreamUrl, lease: &dyn Lease) {
    let (feed, mut pause, mut too_old) = (url.feed(), FIRST_PAUSE, false);
    while lease.is_held() {
        let stored = engine.cursor(&feed);
        let outcome = connect(url, if too_old { Some(OLDEST) } else { stored }).and_then(|mut socket| {
            tracing::info!(feed, cursor = stored, "connected to Jetstream");
            state.feed_connected.store(true, Ordering::Relaxed);
            Batch::new(state, engine, &feed).read(&mut socket, lease)
        });
        state.feed_connected.store(false, Ordering::Relaxed);
        let Err(fault) = outcome else { return };

        let refused = matches!(&fault, Fault::Socket(tungstenite::Error::Http(reply)) if reply.status() == 400);
        too_old = refused && stored.is_some() && !too_old;
        if too_old {
            tracing::warn!(feed, "the cursor was refused, so the oldest frames are asked for; some may be missed");
        }
        if engine.cursor(&feed) != stored {
            pause = FIRST_PAUSE;
        }
        tracing::warn!(feed, "Jetstream failed, and is tried again in about {pause:?}: {fault}");
        // The spread keeps a server's clients from all coming back at once.
        if !state.rest(pause.mul_f64(rand::random_range(0.75..1.25))) {
            return;
        }
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}

fn connect(url: &JetstreamUrl, cursor: Option<u64>) -> Result<Socket, Fault> {
    let mut stream = Err(io::Error::other("the host has no address"));
    for address in url.host_and_port().to_socket_addrs()? {
        stream = stream.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
    }
    let stream = stream?;
    stream.set_read_timeout(Some(CONNECT_TIMEOUT))?;
    stream.set_write_timeout(Some(CONNECT_TIMEOUT))?;
    let config = WebSocketConfig::default().max_message_size(Some(MAX_RECORD_BYTES));
    match tungstenite::client_tls_with_config(url.resuming(cursor), stream.try_clone()?, Some(config), None) {
        Ok((socket, _)) => Ok(stream.set_read_timeout(Some(BATCH_TIME)).map(|()| socket)?),
        Err(HandshakeError::Failure(cause)) => Err(cause.into()),
        Err(HandshakeError::Interrupted(_)) => Err(Fault::Silent),
    }
}

/// Frames that have been read and not yet stored.
struct Batch<'a> {
    state: &'a State,
    engine: &'a Engine,
    feed: &'a str,
    records: Vec<Record>,
    has_events: bool,
    cursor: Option<u64>,
    stored: Instant,
}

impl<'a> Batch<'a> {
    fn new(state: &'a State, engine: &'a Engine, feed: &'a str) -> Self {
        Self { state, engine, feed, records: Vec::new(), has_events: false, cursor: None, stored: Instant::now() }
    }

    /// Returns without an error only when the service stops or the lease is lost.
    fn read(mut self, socket: &mut Socket, lease: &dyn Lease) -> Result<(), Fault> {
        let outcome = self.read_frames(socket, lease);
        self.store().and(outcome)
    }

    fn read_frames(&mut self, socket: &mut Socket, lease: &dyn Lease) -> Result<(), Fault> {
        let (mut heard, mut pinged) = (Instant::now(), false);
        while !self.state.is_stopping() && lease.is_held() {
            match socket.read() {
                Ok(message) => {
                    (heard, pinged) = (Instant::now(), false);
                    if let Message::Text(_) | Message::Binary(_) = message {
                        self.add(&message.into_data());
                    }
                }
                Err(tungstenite::Error::Io(cause))
                    if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) =>
                {
                    if heard.elapsed() > 2 * SILENCE {
                        return Err(Fault::Silent);
                    } else if heard.elapsed() > SILENCE && !std::mem::replace(&mut pinged, true) {
                        socket.send(Message::Ping(Default::default()))?;
                    }
                }
                Err(cause) => return Err(cause.into()),
            }
            let patience = if self.has_events { BATCH_TIME } else { BARE_CURSOR_TIME };
            if self.records.len() >= BATCH_FRAMES || self.stored.elapsed() >= patience {
                self.store()?;
            }
        }
        Ok(())
    }

    fn add(&mut self, frame: &[u8]) {
        let record = parse_jetstream_frame(frame, clock::wall()).map_or_else(Record::Rejected, |frame| {
            if let Some(notice) = frame.notice {
                tracing::warn!(feed = self.feed, "Jetstream says {notice}");
            }
            self.cursor = frame.cursor.or(self.cursor);
            frame.record
        });
        self.has_events |= matches!(record, Record::Event(_));
        self.records.push(record);
    }

    fn store(&mut self) -> Result<(), Fault> {
        // Taken whether or not this succeeds, so that a cursor is never stored without its events.
        let (records, cursor) = (std::mem::take(&mut self.records), self.cursor.take());
        (self.has_events, self.stored) = (false, Instant::now());
        if !records.is_empty() {
            let cursor = cursor.map(|value| Cursor { feed: self.feed.to_owned(), value });
            take_in(self.state, self.engine, "jetstream", (1..).zip(records), cursor)?;
        }
        Ok(())
    }
}
