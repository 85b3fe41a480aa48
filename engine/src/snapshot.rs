//! The state and the model as bytes. A snapshot is only a cache: one that does not load is rebuilt from the log.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use postcard::de_flavors::Flavor;
use serde::Deserialize;
use tagweave_storage::{Log, Snapshot};

use crate::engine::World;
use crate::error::Result;
use crate::learn::Rankers;

/// Goes up whenever the layout of the state or the model, or the meaning of what they hold, changes.
const LAYOUT: u32 = 2;

const BLOCK_BYTES: usize = 1 << 18;

fn header() -> Vec<u8> {
    format!("tagweave {} layout {LAYOUT} rankers {:016x}\n", env!("CARGO_PKG_VERSION"), Rankers::fingerprint())
        .into_bytes()
}

pub fn save(log: &dyn Log, world: &World) -> Result<()> {
    Ok(log.save_snapshot(&mut |out| {
        out.write_all(&header())?;
        let mut buffered = io::BufWriter::with_capacity(1 << 16, out);
        postcard::to_io(world, &mut buffered).map_err(io::Error::other)?;
        io::Write::flush(&mut buffered)
    })?)
}

pub fn load(log: &dyn Log) -> Result<Option<World>> {
    let Some(snapshot) = log.load_snapshot()? else { return Ok(None) };
    let world = decode(snapshot);
    // One that is ahead of the log has outlived a restore of an older copy.
    let end = log.end()?;
    let world = world.filter(|world| world.state.ledger.position <= end);
    if world.is_none() {
        tracing::info!("the snapshot does not fit this version or this log, so the log is replayed");
    }
    Ok(world)
}

fn decode(snapshot: Snapshot) -> Option<World> {
    thread::scope(|scope| {
        let (sender, blocks) = mpsc::sync_channel(4);
        scope.spawn(move || send_blocks(snapshot, &sender));
        let mut bytes = Blocks { blocks, block: Vec::new(), at: 0, joined: Vec::new() };
        let expected = header();
        bytes.try_take_n_temp(expected.len()).ok().filter(|found| *found == expected)?;
        let mut deserializer = postcard::Deserializer::from_flavor(bytes);
        let world = World::deserialize(&mut deserializer).ok()?;
        deserializer.finalize().ok().map(|()| world)
    })
}

/// Sends an empty block after the last. A log that checks its snapshot as it streams fails before that.
fn send_blocks(mut snapshot: Snapshot, blocks: &SyncSender<Vec<u8>>) -> Option<()> {
    loop {
        let mut block = Vec::with_capacity(BLOCK_BYTES);
        let length = snapshot.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut block).ok()?;
        blocks.send(block).ok().filter(|()| length > 0)?;
    }
}

/// Postcard's input, from a thread that reads ahead. Its own reader makes a call for each byte.
struct Blocks {
    blocks: Receiver<Vec<u8>>,
    block: Vec<u8>,
    at: usize,
    joined: Vec<u8>,
}

impl Blocks {
    #[cold]
    fn pop_from_next(&mut self) -> postcard::Result<u8> {
        (self.block, self.at) = (self.blocks.recv().unwrap_or_default(), 1);
        self.block.first().copied().ok_or(postcard::Error::DeserializeUnexpectedEnd)
    }
}

impl<'de> Flavor<'de> for Blocks {
    type Remainder = ();
    type Source = ();

    #[inline]
    fn pop(&mut self) -> postcard::Result<u8> {
        let Some(&byte) = self.block.get(self.at) else { return self.pop_from_next() };
        self.at += 1;
        Ok(byte)
    }

    /// Nothing in a snapshot is borrowed.
    fn try_take_n(&mut self, _count: usize) -> postcard::Result<&'de [u8]> {
        Err(postcard::Error::WontImplement)
    }

    #[inline]
    fn try_take_n_temp<'a>(&'a mut self, count: usize) -> postcard::Result<&'a [u8]>
    where
        'de: 'a,
    {
        if count <= self.block.len().saturating_sub(self.at) {
            self.at += count;
            return Ok(&self.block[self.at - count..self.at]);
        }
        self.joined = (0..count).map(|_| self.pop()).collect::<postcard::Result<_>>()?;
        Ok(&self.joined)
    }

    fn finalize(self) -> postcard::Result<()> {
        let is_whole = self.at == self.block.len() && self.blocks.recv().is_ok_and(|next| next.is_empty());
        is_whole.then_some(()).ok_or(postcard::Error::DeserializeBadEncoding)
    }
}
