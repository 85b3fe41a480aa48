//! What happened? Events, hashtags, text handling, and one reader per outside format.

mod dates;
mod event;
mod native;
mod record;
mod text;
mod time;
mod validate;

pub use dates::DateOrder;
pub use event::{
    Account, Ban, DeletePost, Dismiss, Event, Link, Post, Profile, Relation, Standing, Visibility,
};
pub use native::{MAX_EVENTS_PER_BODY, parse_body};
pub use record::{Record, Rejection, quoted};
pub use text::{Language, Token, TokenKind, hashtags, is_stop_word, stem, tag_key, tokens};
pub use time::Time;
pub use validate::{
    MAX_ID_BYTES, MAX_LABEL_BYTES, MAX_MENTIONS, MAX_SECONDS_AHEAD, MAX_TAG_BYTES,
    MAX_TAGS_PER_POST, MAX_TEXT_BYTES,
};
