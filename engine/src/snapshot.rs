//! The state and the model as bytes. A snapshot is only a cache: one that does not load is rebuilt from the log.

use std::io::{self, Read};

use tagweave_storage::Log;

use crate::engine::World;
use crate::error::Result;
use crate::learn::Rankers;

/// Goes up whenever the layout of the state or the model, or the meaning of what they hold, changes.
const LAYOUT: u32 = 1;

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
    let Some(mut snapshot) = log.load_snapshot()? else { return Ok(None) };
    let (expected, mut bytes) = (header(), Vec::new());
    let world = snapshot
        .read_to_end(&mut bytes)
        .ok()
        .and_then(|_| postcard::from_bytes::<World>(bytes.strip_prefix(&expected[..])?).ok());
    // One that is ahead of the log has outlived a restore of an older copy.
    let end = log.end()?;
    let world = world.filter(|world| world.state.ledger.position <= end);
    if world.is_none() {
        tracing::info!("the snapshot does not fit this version or this log, so the log is replayed");
    }
    Ok(world)
}
