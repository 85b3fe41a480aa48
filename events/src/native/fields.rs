//! The named values of one record, whether they come from a JSON object or a table's row.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::Rejection;

macro_rules! fields {
    ($($field:ident $name:literal,)*) => {
        /// A field that some kind of event has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
        #[serde(field_identifier)]
        pub(crate) enum Field {
            $(#[serde(rename = $name)] $field,)*
            #[serde(other)]
            Unknown,
        }

        impl Field {
            pub(crate) const ALL: &[Self] = &[$(Self::$field),*];

            pub(crate) fn name(self) -> &'static str {
                [$($name,)* ""][self as usize]
            }
        }
    };
}

fields! {
    Type "type", Id "id", User "user", Time "time", Text "text", Tags "tags", Lang "lang",
    Visibility "visibility", Repost "repost", RepostOfUser "repost_of_user",
    RepostOfPost "repost_of_post", ReplyToUser "reply_to_user", ReplyToPost "reply_to_post",
    Mentions "mentions", Followers "followers", Edited "edited", Target "target",
    Handle "handle", Location "location", Age "age", OptOut "opt_out", Tag "tag",
}

/// One value, before it is known to suit its field.
#[derive(Default)]
pub(crate) enum Value<'a> {
    #[default]
    Absent,
    /// A string, or the digits of an integer.
    Text(Cow<'a, str>),
    Flag(bool),
    List(Vec<Value<'a>>),
    /// A JSON number with a fraction or an exponent.
    Decimal(&'a str),
    /// An object, or a list inside a list.
    Nested,
}

impl<'a> Value<'a> {
    /// Works from the raw JSON, so that an integer of any size keeps its digits.
    fn from_json(raw: &'a RawValue, in_list: bool) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

        let json = raw.get();
        Ok(match json.as_bytes().first() {
            Some(b'"') => Self::Text(serde_json::from_str::<Borrowed>(json)?.0),
            Some(b'n') => Self::Absent,
            Some(b't' | b'f') => Self::Flag(json == "true"),
            Some(b'[') if !in_list => {
                let items = serde_json::from_str::<Vec<&RawValue>>(json)?.into_iter();
                Self::List(items.map(|item| Self::from_json(item, true)).collect::<Result<_, _>>()?)
            }
            Some(b'[' | b'{') => Self::Nested,
            _ if json.contains(['.', 'e', 'E']) => Self::Decimal(json),
            _ => Self::Text(json.into()),
        })
    }
}

/// A record's values, by field.
#[derive(Default)]
pub(crate) struct Fields<'a>([Value<'a>; Field::ALL.len()]);

impl<'a> Fields<'a> {
    pub(crate) fn from_json(json: &'a str) -> Result<Self, Rejection> {
        let RawFields(raw) = serde_json::from_str(json).map_err(Rejection::json)?;
        let mut fields = Self::default();
        for (&field, raw) in Field::ALL.iter().zip(raw) {
            let Some(raw) = raw else { continue };
            let value = Value::from_json(raw, false).map_err(|_| {
                let name = field.name();
                Rejection::new("bad_json", format!("`{name}` holds half of a \\u surrogate pair"))
            })?;
            fields.set(field, value);
        }
        Ok(fields)
    }

    pub(crate) fn set(&mut self, field: Field, value: Value<'a>) {
        self.0[field as usize] = value;
    }

    pub(crate) fn take(&mut self, field: Field) -> Value<'a> {
        std::mem::take(&mut self.0[field as usize])
    }
}

struct RawFields<'a>([Option<&'a RawValue>; Field::ALL.len()]);

impl<'de> Deserialize<'de> for RawFields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(RawFields([None; Field::ALL.len()]))
    }
}

impl<'de> Visitor<'de> for RawFields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_key::<Field>()? {
            match self.0.get_mut(field as usize) {
                Some(slot) => *slot = Some(map.next_value()?),
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(self)
    }
}
