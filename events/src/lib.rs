//! What happened? Events, hashtags, text handling, and one reader per outside format.

mod dates;
mod event;
mod files;
mod jetstream;
mod mastodon;
mod native;
mod outside;
mod record;
mod text;
mod time;
mod validate;
mod x;

pub use dates::DateOrder;
pub use event::{Account, Ban, DeletePost, Dismiss, Event, Link, Post, Profile, Relation, Standing, Visibility};
pub use files::{ColumnMapping, Format, Item, MAX_RECORD_BYTES, ReadError, ReadOptions, input_size, read, read_from};
pub use jetstream::{JETSTREAM_COLLECTIONS, JetstreamFrame, parse_jetstream_frame};
pub use mastodon::{MastodonIds, parse_mastodon_webhook, verify_mastodon_signature};
pub use native::{MAX_EVENTS_PER_BODY, parse_body};
pub use record::{Record, Rejection, quoted};
pub use text::{Language, Token, TokenKind, hashtags, is_stop_word, stem, tag_key, tokens};
pub use time::Time;
pub use validate::{
    MAX_ID_BYTES, MAX_LABEL_BYTES, MAX_MENTIONS, MAX_SECONDS_AHEAD, MAX_TAG_BYTES, MAX_TAGS_PER_POST, MAX_TEXT_BYTES,
};
