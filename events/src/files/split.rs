//! Cuts a stream into JSON objects, whether they stand on lines, in arrays or run together.
//!
//! A parser would have to hold a whole array, and could not go on after a broken record.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memchr3, memmem};

use super::bytes::{MAX_RECORD_BYTES, Text, record_too_large};
use crate::Rejection;

/// How deep arrays and objects may nest in a file. A retweet of a quote reaches about 10.
const MAX_NESTING: u32 = 64;
const CHUNK_BYTES: usize = 256 << 10;

/// An object's text, or why there is none, with the line on which it starts.
pub(super) type Piece<'a> = (u64, Result<&'a str, Rejection>);

pub(super) struct Splitter<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    at: usize,
    line: u64,
    open_arrays: u32,
    /// Whether the open array is a member of an object, whose end is still to come.
    wrapped: bool,
}

impl<'a> Splitter<'a> {
    pub fn new(Text { head, rest }: Text<'a>) -> Self {
        Self { source: rest, buffer: head, at: 0, line: 1, open_arrays: 0, wrapped: false }
    }

    /// If the first object has an array under this key, yields its items in the object's place.
    pub fn enter_member(&mut self, quoted_key: &[u8]) {
        let Some(start) = memmem::find(&self.buffer, quoted_key) else { return };
        let (before, after) = self.buffer.split_at(start);
        let value = after[quoted_key.len()..].trim_ascii_start().strip_prefix(b":");
        let items = value.and_then(|value| value.trim_ascii_start().strip_prefix(b"["));
        let Some(items) = items.map(<[u8]>::len) else { return };
        if matches!(scan(before, 0), Scan::Open { depth: 1 }) {
            self.advance(self.buffer.len() - items);
            (self.open_arrays, self.wrapped) = (1, true);
        }
    }

    pub fn advance(&mut self, count: usize) {
        self.line += memchr_iter(b'\n', &self.buffer[self.at..self.at + count]).count() as u64;
        self.at += count;
    }

    pub fn next(&mut self) -> io::Result<Option<Piece<'_>>> {
        let mut indent = 0;
        loop {
            let line = self.line;
            let Some(byte) = self.peek()? else {
                let unclosed = std::mem::take(&mut self.open_arrays) > 0;
                return Ok(unclosed.then(|| (line, Err(broken("the file ends inside an array")))));
            };
            match byte {
                b'{' => return Ok(Some((line, self.object(indent)?))),
                b'[' if self.open_arrays == MAX_NESTING => {
                    self.open_arrays = 0;
                    self.skip_until(|bytes| memchr(b'\n', bytes))?;
                    return Ok(Some((line, Err(too_deep()))));
                }
                b'[' => self.open_arrays += 1,
                b']' if self.open_arrays > 0 => self.open_arrays -= 1,
                b',' | b';' | b' ' | b'\t' | b'\r' => {}
                b'\n' => self.line += 1,
                // Files that are joined end to end each bring their byte-order mark.
                0xef | 0xbb | 0xbf => {}
                _ => {
                    match self.open_arrays {
                        0 => self.skip_until(|bytes| memchr(b'\n', bytes))?,
                        _ => self.skip_until(|bytes| memchr3(b'\n', b'{', b']', bytes))?,
                    }
                    return Ok(Some((line, Err(broken("expected a JSON object")))));
                }
            }
            indent = if byte == b'\n' { 0 } else { indent + 1 };
            self.at += 1;
            if self.open_arrays == 0 && std::mem::take(&mut self.wrapped) {
                match self.measure(1)? {
                    Ok(length) => self.advance(length),
                    Err(cause) => return Ok(Some((line, Err(cause)))),
                }
            }
        }
    }

    fn object(&mut self, indent: usize) -> io::Result<Result<&str, Rejection>> {
        Ok(match self.measure(0)? {
            Ok(length) => {
                self.advance(length);
                let json = &self.buffer[self.at - length..self.at];
                str::from_utf8(json).map_err(|_| Rejection::not_utf8())
            }
            Err(mut cause) => {
                let first_line = self.line;
                self.recover(indent)?;
                if self.line > first_line + 1 {
                    cause.message += &format!("; all up to line {} is passed over", self.line);
                } else if self.open_arrays > 0 {
                    cause.message += "; the rest of the line is passed over";
                }
                Err(cause)
            }
        })
    }

    /// The length of the object that starts here, or of the rest of one `depth` levels down.
    fn measure(&mut self, depth: u32) -> io::Result<Result<usize, Rejection>> {
        loop {
            let pending = &self.buffer[self.at..];
            let (held, window) = (pending.len(), &pending[..pending.len().min(MAX_RECORD_BYTES)]);
            match scan(window, depth) {
                Scan::Closed { length } => return Ok(Ok(length)),
                Scan::TooDeep => return Ok(Err(too_deep())),
                Scan::Open { .. } if held >= MAX_RECORD_BYTES => {
                    return Ok(Err(record_too_large()));
                }
                Scan::Open { .. } if self.fill(held.min(MAX_RECORD_BYTES - held))? => {}
                Scan::Open { .. } | Scan::Cut => return Ok(Err(broken("the JSON is cut short"))),
            }
        }
    }

    /// Moves past a broken object: past its line, or if it is laid out on many, to the next one.
    fn recover(&mut self, indent: usize) -> io::Result<()> {
        let laid_out = matches!(self.buffer.get(self.at + 1), Some(b'\n' | b'\r'));
        loop {
            self.skip_until(|bytes| memchr(b'\n', bytes))?;
            if !laid_out || self.peek()?.is_none() {
                return Ok(());
            }
            self.advance(1);
            let mut spaces = 0;
            while matches!(self.peek()?, Some(b' ' | b'\t')) {
                (self.at, spaces) = (self.at + 1, spaces + 1);
            }
            if spaces <= indent && matches!(self.peek()?, Some(b'{' | b']')) {
                return Ok(());
            }
        }
    }

    fn skip_until(&mut self, find: impl Fn(&[u8]) -> Option<usize>) -> io::Result<()> {
        while self.peek()?.is_some() {
            if let Some(count) = find(&self.buffer[self.at..]) {
                self.at += count;
                break;
            }
            self.at = self.buffer.len();
        }
        Ok(())
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        if self.at == self.buffer.len() {
            self.fill(0)?;
        }
        Ok(self.buffer.get(self.at).copied())
    }

    /// Drops what has been passed and reads on. Says whether there was more.
    fn fill(&mut self, wanted: usize) -> io::Result<bool> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let mut chunk = self.source.by_ref().take(wanted.max(CHUNK_BYTES) as u64);
        Ok(chunk.read_to_end(&mut self.buffer)? > 0)
    }
}

enum Scan {
    Closed { length: usize },
    Open { depth: u32 },
    Cut,
    TooDeep,
}

/// Follows brackets and strings until the outermost object closes.
fn scan(bytes: &[u8], mut depth: u32) -> Scan {
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'"' => loop {
                let rest = bytes.get(at..).unwrap_or_default();
                let Some(count) = memchr3(b'"', b'\\', b'\n', rest) else {
                    return Scan::Open { depth };
                };
                at += count + 1;
                match rest[count] {
                    b'"' => break,
                    b'\\' if bytes.get(at) != Some(&b'\n') => at += 1,
                    _ => return Scan::Cut,
                }
            },
            b'{' | b'[' if depth == MAX_NESTING => return Scan::TooDeep,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return Scan::Closed { length: at },
            b'}' | b']' => depth -= 1,
            // An object cannot follow a value, so a line that starts one starts the next record.
            b'\n' if bytes.get(at) == Some(&b'{') && !awaits_value(&bytes[..at]) => {
                return Scan::Cut;
            }
            _ => {}
        }
    }
    Scan::Open { depth }
}

fn awaits_value(json: &[u8]) -> bool {
    matches!(json.trim_ascii_end().last(), None | Some(b'[' | b',' | b':'))
}

fn broken(problem: &str) -> Rejection {
    Rejection::new("bad_json", problem)
}

fn too_deep() -> Rejection {
    Rejection::new("nested_too_deeply", format!("the JSON nests more than {MAX_NESTING} levels"))
}
