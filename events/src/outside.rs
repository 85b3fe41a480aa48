//! What the readers of other networks' JSON share.

use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::dates::parse_time;
use crate::native::whole_number;
use crate::{Event, Post, Record, Rejection, Time, Visibility};

/// An id, which some collectors save as a number.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Id(pub String);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct IdVisitor;

        impl Visitor<'_> for IdVisitor {
            type Value = Id;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an id as a string or an integer")
            }

            fn visit_str<E: Error>(self, id: &str) -> Result<Id, E> {
                Ok(Id(id.to_owned()))
            }

            fn visit_u64<E: Error>(self, id: u64) -> Result<Id, E> {
                Ok(Id(id.to_string()))
            }

            fn visit_i64<E: Error>(self, id: i64) -> Result<Id, E> {
                Ok(Id(id.to_string()))
            }
        }

        deserializer.deserialize_any(IdVisitor)
    }
}

/// A follower count, which is never worth losing a post for. X sends `-1` when it has none.
#[derive(Deserialize)]
pub(crate) struct Count(Box<RawValue>);

impl Count {
    pub fn get(&self) -> Option<u32> {
        whole_number(self.0.get().trim_matches('"'))
    }
}

pub(crate) fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Rejection> {
    serde_json::from_str(json).map_err(Rejection::json)
}

pub(crate) fn time(text: &str) -> Result<Time, Rejection> {
    parse_time(text, None)
}

/// The record of a post. A direct message's content goes no further than its reader.
pub(crate) fn post_record(post: Post) -> Record {
    let Post { visibility: visibility @ Visibility::Direct, id, user, time, edited, .. } = post else {
        return Record::Event(Event::Post(post));
    };
    Record::Event(Event::Post(Post { id, user, time, visibility, edited, ..Post::default() }))
}
