//! The snapshot, as an object in the object store.
//!
//! Each has a name of its own, and counts only once the head names it.

use std::io::{self, BufRead, BufWriter, Read, Write};
use std::time::Instant;

use async_nats::jetstream::message::StreamMessage;
use async_nats::jetstream::object_store::ObjectMetadata;
use bytes::{Buf, Bytes};
use tagweave_storage::{Error, Snapshot};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::runtime::Handle;

use super::head::SnapshotRecord;
use super::link::{Fault, Patience};
use super::stream::Stream;

const CHUNK_BYTES: usize = 512 << 10;

pub type Writes<'a> = &'a mut dyn FnMut(&mut dyn Write) -> io::Result<()>;

/// Uploads what `write` writes, for a builder that has been at work since `began`.
pub fn upload(stream: &Stream, began: Instant, write: Writes) -> Result<SnapshotRecord, Error> {
    let bucket = stream.config.name.trim_start_matches("OBJ_").to_owned();
    let failed =
        |cause: String| Error::Remote { action: format!("save a snapshot in the NATS bucket {bucket}"), cause };
    let (start, (pipe, mut source)) = (stream.span()?.end, tokio::io::duplex(CHUNK_BYTES));
    let (jetstream, name) = (stream.link.jetstream.clone(), bucket.clone());
    let putting = stream.link.spawn(async move {
        let object =
            ObjectMetadata { name: format!("snapshot-{start}"), chunk_size: Some(CHUNK_BYTES), ..Default::default() };
        Ok::<_, Fault>(jetstream.get_object_store(name).await?.put(object, &mut source).await?)
    });

    let mut checksum = crc32fast::Hasher::new();
    let mut out =
        BufWriter::with_capacity(CHUNK_BYTES, Pipe { pipe, runtime: &stream.link.runtime, sum: &mut checksum });
    let written = write(&mut out).and_then(|()| out.flush());
    drop(out);
    // The upload's own fault comes first, since the writer sees only a broken pipe.
    let object = putting.wait().map_err(|cause| failed(cause.to_string()))?;
    written.map_err(|cause| failed(cause.to_string()))?;
    Ok(SnapshotRecord {
        messages: start..stream.span()?.end,
        subject: format!("$O.{bucket}.C.{}", object.nuid),
        checksum: checksum.finalize(),
        took: began.elapsed(),
    })
}

struct Pipe<'a> {
    pipe: DuplexStream,
    runtime: &'a Handle,
    sum: &'a mut crc32fast::Hasher,
}

impl Write for Pipe<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.runtime.block_on(self.pipe.write_all(bytes))?;
        self.sum.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Fetches the chunks as they are read. The last read fails unless they match the checksum.
pub fn download(stream: &Stream, record: SnapshotRecord) -> Snapshot {
    let messages = stream.fetch(record.messages.clone(), Patience::Full);
    Snapshot::new(Download { messages, record, chunk: Bytes::new(), sum: crc32fast::Hasher::new() })
}

struct Download<I> {
    messages: I,
    record: SnapshotRecord,
    chunk: Bytes,
    sum: crc32fast::Hasher,
}

impl<I: Iterator<Item = Result<Option<StreamMessage>, Error>>> BufRead for Download<I> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.chunk.is_empty() {
            match self.messages.next().transpose().map_err(io::Error::other)? {
                Some(Some(message)) if *message.subject == *self.record.subject => {
                    self.sum.update(&message.payload);
                    self.chunk = message.payload;
                }
                Some(Some(_)) => {}
                Some(None) => return Err(io::Error::other("the snapshot was replaced while it was being read")),
                None if self.sum.clone().finalize() == self.record.checksum => break,
                None => return Err(io::Error::other("the snapshot fails its checksum")),
            }
        }
        Ok(&self.chunk)
    }

    fn consume(&mut self, amount: usize) {
        self.chunk.advance(amount);
    }
}

impl<I: Iterator<Item = Result<Option<StreamMessage>, Error>>> Read for Download<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
