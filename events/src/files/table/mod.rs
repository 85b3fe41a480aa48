//! Tables as people save them.

mod cells;
mod header;
mod rows;

use std::io::{BufReader, Cursor, Read};

use header::{Header, Kind};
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
    while let Some((line, row)) = rows.next()? {
        let row = match row {
            _ if line <= header.line => continue,
            Ok(row) if row.is_blank() || header.is_repeated_by(&row) => continue,
            row => row.and_then(|row| header.check_width(row)),
        };
        match row.and_then(|row| records(&row, &header, options)) {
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
fn records(
    row: &Row<'_>,
    header: &Header,
    options: &ReadOptions,
) -> Result<(Option<Record>, Record), Rejection> {
    let (mut fields, mut author) = (Fields::default(), None);
    fields.set(Field::Type, Value::Text(header.kind.name().into()));
    if header.kind == Kind::Post {
        // Where tags are all there is, a blank cell is a post without any.
        fields.set(Field::Text, Value::Text("".into()));
    }
    let derive_id = options.derive_ids && header.kind == Kind::Post;
    if derive_id {
        fields.set(Field::Id, Value::Text("derived".into()));
    }
    for &(field, column) in &header.columns {
        let value = match (field, header.date_column) {
            (Field::Id, _) if derive_id => continue,
            (Field::Time, Some(date)) => cells::date_and_time(row.get(date)?, row.get(column)?),
            _ => cells::value(field, row.get(column)?)?,
        };
        match value {
            Value::Absent => {}
            value if header.kind == Kind::Post && AUTHOR_FIELDS.contains(&field) => {
                author.get_or_insert_with(Fields::default).set(field, value);
            }
            value => fields.set(field, value),
        }
    }
    let mut record = from_fields(fields, options.date_order)?;
    let Record::Event(Event::Post(post)) = &mut record else { return Ok((None, record)) };
    if derive_id {
        post.id = derived_id(post);
    }
    let profile = author.map(|mut fields| {
        fields.set(Field::Type, Value::Text("profile".into()));
        fields.set(Field::User, Value::Text(post.user.clone().into()));
        from_fields(fields, None)
    });
    Ok((profile.transpose()?, record))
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
