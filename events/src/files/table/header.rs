//! Finds a table's header, and with it the separator.

use std::cmp::Reverse;

use super::{Columns, Dialect, Kind, Row, Rows};
use crate::files::sink::Stop;
use crate::files::unknown_format;
use crate::native::Field;
use crate::{ReadOptions, Rejection, quoted};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many rows of titles and notes may stand above the header.
const MAX_TITLE_ROWS: usize = 30;
/// How many headers a message lists.
const LISTED_HEADERS: usize = 12;

pub(super) struct Header {
    pub dialect: Dialect,
    line: u64,
    pub rows_above: usize,
    pub columns: Columns,
    cells: Vec<String>,
}

impl Header {
    /// The first row, under any delimiter, that names the columns some kind of event needs.
    pub fn find(head: &[u8], options: &ReadOptions) -> Result<Self, Stop> {
        let after_first_line = memchr::memchr2(b'\r', b'\n', head).map(|end| &head[end..]);
        let line_end = match after_first_line {
            Some([b'\r', b'\n', ..] | [b'\r', b'\r', b'\n', ..] | [b'\n', ..]) | None => b'\n',
            Some(_) => b'\r',
        };
        let mut candidates = Vec::new();
        for delimiter in DELIMITERS {
            let dialect = Dialect { delimiter, quoting: !options.no_quoting, line_end };
            let mut rows = Rows::new(head, dialect);
            for rows_above in 0..=MAX_TITLE_ROWS {
                if let Some((line, Ok(row))) = rows.next()? {
                    let cells: Vec<_> = row.cells().map(|cell| String::from_utf8_lossy(cell).into()).collect();
                    let columns = Columns::new(&cells, &options.columns);
                    candidates.push(Self { dialect, line, rows_above, columns, cells });
                }
            }
        }
        // One known name is as likely a word in a title or a sentence.
        candidates.retain(|header| header.columns.fields.len() > usize::from(header.cells.len() < 3));
        let rank = |header: &Self| {
            let complete_at = header.problem(options).map_or(header.rows_above, |_| usize::MAX);
            (complete_at, Reverse(header.columns.fields.len()), header.line)
        };
        match candidates.into_iter().min_by_key(rank) {
            Some(header) => header.problem(options).map_or(Ok(header), |cause| Err(cause.into())),
            None if head.contains(&0) => {
                Err(unknown_format("this is not UTF-8 text, gzip or zip; unpack it, or save it as \"CSV UTF-8\""))
            }
            None => Err(unknown_format(
                "this is neither JSON nor a table with a header such as id,user,time,text; \
                 if its columns have other names, pass --column FIELD=HEADER",
            )),
        }
    }

    /// Which column is missing, if one is.
    fn problem(&self, options: &ReadOptions) -> Option<Rejection> {
        let has = |field| self.columns.has(field);
        let missing = match self.columns.kind {
            Kind::Mixed if self.columns.fields.len() > 1 => return None,
            _ if let Some(mapping) = &self.columns.unmet => {
                return Some(self.lacks(&format!("{}, which --column names", quoted(&mapping.header))));
            }
            _ if !has(Field::User) => Field::User,
            Kind::Profile if self.columns.fields.len() < 2 => Field::Text,
            Kind::Post if !has(Field::Text) && !has(Field::Tags) => Field::Text,
            Kind::Post if !has(Field::Time) => Field::Time,
            Kind::Post if !has(Field::Id) && !options.derive_ids => Field::Id,
            _ => return None,
        };
        let or_derive = if missing == Field::Id { ", or --derive-ids" } else { "" };
        let name = missing.name();
        Some(self.lacks(&format!("for `{name}`; pass --column {name}=HEADER{or_derive}")))
    }

    fn lacks(&self, column: &str) -> Rejection {
        let listed: Vec<_> = self.cells.iter().take(LISTED_HEADERS).map(|cell| quoted(cell)).collect();
        let more = if self.cells.len() > LISTED_HEADERS { ", …" } else { "" };
        let (line, listed) = (self.line, listed.join(", "));
        let message = format!("the header on line {line} ({listed}{more}) has no column {column}");
        Rejection::new("missing_column", message)
    }

    /// Whether a row is the header again, as it is where files are joined end to end.
    pub fn is_repeated_by(&self, row: &Row<'_>) -> bool {
        row.cells().map(without_byte_order_mark).eq(self.cells.iter().map(String::as_bytes))
    }

    /// Refuses a row whose cells cannot be the header's columns.
    pub fn check_width<'a>(&self, row: Row<'a>) -> Result<Row<'a>, Rejection> {
        let (cells, columns) = (row.cells().len(), self.cells.len());
        let cause = if row.cells().skip(columns).any(|cell| !cell.trim_ascii().is_empty()) {
            "a cell that holds the separator needs quotes"
        } else if cells < columns && row.at_end_of_file {
            "the file seems to be cut short"
        } else {
            return Ok(row);
        };
        let message = format!("the row has {cells} cells and the header {columns}; {cause}");
        Err(Rejection::new("bad_row", message))
    }
}

/// Each joined file brings its own mark, behind which the parser takes a cell's quotes for text.
fn without_byte_order_mark(cell: &[u8]) -> &[u8] {
    match cell.strip_prefix("\u{feff}".as_bytes()) {
        Some([b'"', inside @ .., b'"']) => inside,
        Some(rest) => rest,
        None => cell,
    }
}
