//! Tables as people save them.

mod cells;
mod columns;
mod header;
mod rows;

use std::io::{BufReader, Cursor, Read};

use columns::{Columns, Kind};
use header::Header;
use rows::{Dialect, Row, Rows};
use sha2::{Digest, Sha256};

use super::bytes::Text;
use super::sink::{Sink, Stop};
use crate::native::{Field, Fields, Value, from_fields};
use crate::{Event, Post, ReadOptions, Record, Rejection};

/// The fields of a profile, which a table of posts may carry about each author.
const AUTHOR_FIELDS: [Field; 4] = [Field::Handle, Field::Location, Field::Age, Field::OptOut];
/// 128 bits make a collision among derived ids unthinkable.
const DERIVED_ID_BYTES: usize = 16;

pub(super) fn read(text: Text<'_>, sink: &mut Sink<'_>) -> Result<(), Stop> {
    let options = sink.options;
    let header = Header::find(&text.head, options)?;
    let bytes = BufReader::with_capacity(64 << 10, Cursor::new(text.head).chain(text.rest));
    let mut rows = Rows::new(bytes, header.dialect);
    for _ in 0..=header.rows_above {
        rows.next()?;
    }
    while let Some((line, row)) = rows.next()? {
        let row = match row {
            Ok(row) if row.is_blank() || header.is_repeated_by(&row) => continue,
            row => row.and_then(|row| header.check_width(row)),
        };
        match row.and_then(|row| records(&row, &header.columns, options)) {
            Ok((author, record)) => {
                author.map_or(Ok(()), |author| sink.put_distinct(line, author))?;
                sink.put(line, record)?;
            }
            Err(cause) => sink.put(line, Record::Rejected(cause))?,
        }
    }
    Ok(())
}

/// A row's record, and the profile of its author if it is a post that tells of them.
fn records(row: &Row<'_>, columns: &Columns, options: &ReadOptions) -> Result<(Option<Record>, Record), Rejection> {
    let derive_id = options.derive_ids && columns.kind == Kind::Post;
    let mut fields = Fields::default();
    fields.set(Field::Type, Value::Text(columns.kind.name().into()));
    if columns.kind == Kind::Post {
        // Where tags are all there is, a blank cell is a post without any.
        fields.set(Field::Text, Value::Text("".into()));
    }
    if derive_id {
        fields.set(Field::Id, Value::Text("derived".into()));
    }
    fill(&mut fields, row, columns, |field| !(derive_id && field == Field::Id))?;
    let mut record = from_fields(fields, options.date_order)?;
    if let (Record::Event(event), true) = (&mut record, derive_id) {
        match event {
            Event::Post(post) => post.id = derived_id(post),
            Event::DeletePost(_) | Event::Link(_) => {
                let message =
                    "--derive-ids sets the ids aside, so this row names nothing; remove it and what it undoes";
                return Err(Rejection::new("derived_id", message));
            }
            _ => {}
        }
    }
    let Record::Event(Event::Post(post)) = &record else { return Ok((None, record)) };
    let mut author = Fields::default();
    if !fill(&mut author, row, columns, |field| AUTHOR_FIELDS.contains(&field))? {
        return Ok((None, record));
    }
    author.set(Field::Type, Value::Text(Kind::Profile.name().into()));
    author.set(Field::User, Value::Text(post.user.clone().into()));
    Ok((Some(from_fields(author, None)?), record))
}

/// Sets the wanted fields whose cells are filled, and says whether there were any.
fn fill<'a>(
    fields: &mut Fields<'a>,
    row: &Row<'a>,
    columns: &Columns,
    wanted: impl Fn(Field) -> bool,
) -> Result<bool, Rejection> {
    let mut any = false;
    for &(field, column) in columns.fields.iter().filter(|&&(field, _)| wanted(field)) {
        let value = match (field, columns.date) {
            (Field::Time, Some(date)) => cells::date_and_time(row.get(date)?, row.get(column)?),
            _ => cells::value(field, row.get(column)?)?,
        };
        if !matches!(value, Value::Absent) {
            fields.set(field, value);
            any = true;
        }
    }
    Ok(any)
}

/// An id that is the same each time the post is imported, from whichever file.
fn derived_id(post: &Post) -> String {
    let mut hash = Sha256::new().chain_update(post.time.micros().to_le_bytes());
    let tags = post.tags.iter().flatten();
    for part in [&post.user, &post.text].into_iter().chain(&post.repost_of_post).chain(tags) {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(&hash.finalize()[..DERIVED_ID_BYTES])
}
