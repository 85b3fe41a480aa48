//! What does a post's text say? Its tokens, its tags, and its words' stems.

mod class;
mod language;
mod tag;
mod tokens;

pub use language::{Language, is_stop_word, stem};
pub(crate) use tag::without_sign;
pub use tag::{hashtags, tag_key};
pub use tokens::{Token, TokenKind, tokens};
