//! What happened? Events, hashtags, text handling, and one reader per outside format.

mod event;
mod time;

pub use event::{
    Account, Ban, DeletePost, Dismiss, Event, Link, Post, Profile, Relation, Standing, Visibility,
};
pub use time::Time;
