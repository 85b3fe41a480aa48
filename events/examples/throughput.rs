//! Measures each reader, on a sample that is repeated in memory to 256 MB.
//!
//! `cargo run --release -p tagweave-events --example throughput -- SAMPLE...`

use std::error::Error;
use std::io::{self, Read};
use std::time::Instant;

use tagweave_events::{Event, ReadError, ReadOptions, Record, Time, read_from};

const TOTAL_BYTES: usize = 256_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    // A repeated sample has no account.js beside it.
    let options = ReadOptions { archive_owner: Some("1".into()), ..ReadOptions::default() };
    println!("{:>8} {:>10}  sample", "MB/s", "posts/s");
    for path in std::env::args().skip(1) {
        let sample = std::fs::read(&path)?;
        let (opening, records, closing) = parts(&sample).ok_or("the sample holds no records")?;
        let times = TOTAL_BYTES.div_ceil(records.len());
        let input = opening.chain(Repeated { bytes: &records, rest: &[], times }).chain(closing);
        let (mut posts, mut bytes, start) = (0.0, 0, Instant::now());
        read_from(&path, input, &options, Time::from_micros(i64::MAX), |item| {
            bytes = item.bytes_read;
            match item.record {
                Record::Event(Event::Post(_)) => posts += 1.0,
                Record::Rejected(cause) => {
                    let (file, code, message) = (path.clone(), cause.code, cause.message);
                    return Err(ReadError { file, code, message });
                }
                _ => {}
            }
            Ok(())
        })?;
        let seconds = start.elapsed().as_secs_f64();
        println!("{:8.0} {:10.0}  {path}", bytes as f64 / 1e6 / seconds, posts / seconds);
    }
    Ok(())
}

/// What stands before a sample's records, the records, and what stands after them.
fn parts(sample: &[u8]) -> Option<(&[u8], Vec<u8>, &[u8])> {
    let mut markers = [&b"window.YTD."[..], b"\"orderedItems\""].into_iter();
    let Some(marker) = markers.find_map(|marker| memchr::memmem::find(sample, marker)) else {
        return (!sample.is_empty()).then(|| (&[][..], [sample, b"\n"].concat(), &[][..]));
    };
    let start = marker + memchr::memchr(b'[', &sample[marker..])? + 1;
    let end = memchr::memrchr(b']', sample)?;
    Some((&sample[..start], [sample.get(start..end)?, b","].concat(), &sample[end..]))
}

struct Repeated<'a> {
    bytes: &'a [u8],
    rest: &'a [u8],
    times: usize,
}

impl Read for Repeated<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.rest.is_empty() && self.times > 0 {
            (self.rest, self.times) = (self.bytes, self.times - 1);
        }
        self.rest.read(buffer)
    }
}
