//! Cuts a table into rows, each with its line, within the size limit.

use std::io::{self, BufRead};

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use memchr::{memchr_iter, memmem};

use crate::Rejection;
use crate::files::bytes::{MAX_RECORD_BYTES, record_too_large};

/// As many columns as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: u8,
    pub quoting: bool,
    /// What lines are counted by: `\r` only in files from old Macs.
    pub line_end: u8,
}

pub(super) struct Row<'a> {
    bytes: &'a [u8],
    ends: &'a [usize],
    /// Whether the file ends with this row's last byte, as it does when it is cut short.
    pub at_end_of_file: bool,
}

impl<'a> Row<'a> {
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        (0..self.ends.len()).map(|column| self.bytes(column))
    }

    fn bytes(&self, column: usize) -> &'a [u8] {
        let start = column.checked_sub(1).and_then(|before| self.ends.get(before));
        self.ends.get(column).map_or(&[], |&end| &self.bytes[*start.unwrap_or(&0)..end])
    }

    /// A cell's text. Spreadsheets leave out the empty cells that end a row.
    pub fn get(&self, column: usize) -> Result<&'a str, Rejection> {
        str::from_utf8(self.bytes(column))
            .map_err(|_| Rejection::new("bad_encoding", "the row is not UTF-8; save the file as \"CSV UTF-8\""))
    }

    pub fn is_blank(&self) -> bool {
        self.cells().all(|cell| cell.trim_ascii().is_empty())
    }
}

pub(super) struct Rows<R> {
    source: R,
    parser: Reader,
    line_end: u8,
    line: u64,
    /// The row as the file has it.
    raw: Vec<u8>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl<R: BufRead> Rows<R> {
    pub fn new(source: R, Dialect { delimiter, quoting, line_end }: Dialect) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).quoting(quoting).build();
        let (raw, bytes, ends) = (Vec::new(), vec![0; 4096], vec![0; MAX_COLUMNS]);
        Self { source, parser, line_end, line: 1, raw, bytes, ends }
    }

    pub fn next(&mut self) -> io::Result<Option<(u64, Result<Row<'_>, Rejection>)>> {
        if !self.skip_line_ends()? {
            return Ok(None);
        }
        let line = self.line;
        let (mut length, mut columns) = (0, 0);
        self.raw.clear();
        let at_end_of_file = loop {
            let input = self.source.fill_buf()?;
            let at_end = input.is_empty();
            // A line end closes the last row, unless a quote is open.
            let input = if at_end { b"\n" } else { input };
            let (result, taken, written, ended) =
                self.parser.read_record(input, &mut self.bytes[length..], &mut self.ends[columns..]);
            (length, columns) = (length + written, columns + ended);
            if !at_end {
                self.raw.extend_from_slice(&input[..taken]);
                self.line += memchr_iter(self.line_end, &input[..taken]).count() as u64;
                self.source.consume(taken);
            }
            match result {
                _ if self.raw.len() > MAX_RECORD_BYTES => {
                    return self.abandon(line, record_too_large());
                }
                ReadRecordResult::Record | ReadRecordResult::End => break at_end,
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => {
                    let message = format!("the row has more than {MAX_COLUMNS} cells");
                    return self.abandon(line, Rejection::new("bad_row", message));
                }
                ReadRecordResult::InputEmpty if at_end => return self.abandon(line, stray_quote()),
                ReadRecordResult::InputEmpty => {}
            }
        };
        let row = Row { bytes: &self.bytes, ends: &self.ends[..columns], at_end_of_file };
        if self.line > line + u64::from(self.raw.last() == Some(&self.line_end)) && !self.is_well_quoted(&row) {
            return Ok(Some((line, Err(self.spanning(line, stray_quote())))));
        }
        Ok(Some((line, Ok(row))))
    }

    /// Whether the first cell that spans lines was quoted whole, and is no run of swallowed rows.
    fn is_well_quoted(&self, row: &Row<'_>) -> bool {
        row.cells().find(|cell| cell.contains(&self.line_end)).is_none_or(|cell| {
            let inside = cell.split(|&byte| byte == b'"').collect::<Vec<_>>().join(&b"\"\""[..]);
            memmem::find(&self.raw, &[b"\"", &inside[..], b"\""].concat()).is_some()
        })
    }

    /// Says whether anything follows.
    fn skip_line_ends(&mut self) -> io::Result<bool> {
        while let Some(&byte) = self.source.fill_buf()?.first() {
            if !matches!(byte, b'\r' | b'\n') {
                return Ok(true);
            }
            self.line += u64::from(byte == self.line_end);
            self.source.consume(1);
        }
        Ok(false)
    }

    /// Gives up on a row, and starts afresh on the next line.
    fn abandon<T>(&mut self, line: u64, cause: Rejection) -> io::Result<Option<(u64, Result<T, Rejection>)>> {
        let cause = self.spanning(line, cause);
        self.parser.reset();
        self.source.skip_until(self.line_end)?;
        self.line += 1;
        Ok(Some((line, Err(cause))))
    }

    fn spanning(&self, first_line: u64, mut cause: Rejection) -> Rejection {
        if self.line > first_line {
            cause.message += &format!("; all up to line {} is passed over", self.line);
        }
        cause
    }
}

fn stray_quote() -> Rejection {
    let message = "a cell opens a quote that does not close it (pass --no-quoting if cells are never quoted)";
    Rejection::new("bad_row", message)
}
