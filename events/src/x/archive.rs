//! The entries of an account's archive. None of them names the account, so its owner reads them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::v1::Tweet;
use crate::outside::{Id, parse, post_record, time};
use crate::{Event, Link, Post, Profile, Record, Rejection, Relation, Time, Visibility};

/// How much text of long posts is held. They are in a file of their own, in another order.
const MAX_NOTE_BYTES: usize = 256 << 20;
/// A long post and its tweet share no id, and are stamped within this many seconds.
const NOTE_SECONDS_APART: i64 = 2;
/// How many of a long post's first characters must appear in its tweet.
const NOTE_OPENING_CHARS: usize = 40;
/// A thread's posts can share a second, and X allows 25 at once.
const NOTES_PER_SECOND: usize = 25;

/// One entry of any file. The email address in `account` is never read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(borrow)]
    tweet: Option<Tweet<'a>>,
    account: Option<Account>,
    following: Option<Account>,
    follower: Option<Account>,
    blocking: Option<Account>,
    note_tweet: Option<Note>,
    protected_history: Option<Protection>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Account {
    account_id: Id,
    username: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Note {
    created_at: String,
    core: NoteText,
}

#[derive(Deserialize)]
struct NoteText {
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Protection {
    protected_at: String,
    action: String,
}

/// The account that an archive belongs to.
#[derive(Default)]
pub(crate) struct Owner {
    pub id: String,
    /// The latest change of protection, and whether it locked the account.
    protection: Option<(Time, bool)>,
    /// The whole texts of long posts, by the second in which they were posted.
    notes: BTreeMap<i64, Vec<String>>,
    note_bytes: usize,
}

impl Owner {
    /// Takes in an entry of `account.js`, `note-tweet.js` or `protected-history.js`.
    pub fn learn(&mut self, json: &str) -> Result<(), Rejection> {
        let entry: Entry = parse(json)?;
        if let Some(account) = entry.account {
            self.id = account.account_id.0;
        }
        if let Some(Protection { protected_at, action }) = entry.protected_history {
            let change = (time(&protected_at)?, !action.to_ascii_lowercase().starts_with("unprotect"));
            self.protection = self.protection.max(Some(change));
        }
        if let Some(Note { created_at, core }) = entry.note_tweet {
            self.note_bytes += json.len();
            if self.note_bytes > MAX_NOTE_BYTES {
                let message = format!("the long posts take more than {} MiB", MAX_NOTE_BYTES >> 20);
                return Err(Rejection::new("record_too_large", message));
            }
            self.notes.entry(time(&created_at)?.seconds()).or_default().push(core.text);
        }
        Ok(())
    }

    /// Reads an entry of the account, its tweets, its follows or its blocks.
    pub fn read(&self, json: &str) -> Result<Record, Rejection> {
        let link = |relation, user: &str, target: &str| {
            let (user, target) = (user.to_owned(), Some(target.to_owned()));
            Record::Event(Event::Link(Link { relation, active: true, user, target, id: None, time: None }))
        };
        Ok(match parse(json)? {
            Entry { tweet: Some(tweet), .. } => self.post(&tweet)?,
            Entry { following: Some(other), .. } => link(Relation::Follow, &self.id, &other.account_id.0),
            Entry { follower: Some(other), .. } => link(Relation::Follow, &other.account_id.0, &self.id),
            Entry { blocking: Some(other), .. } => link(Relation::Block, &self.id, &other.account_id.0),
            Entry { account: Some(account), .. } => Record::Event(Event::Profile(Profile {
                user: account.account_id.0,
                time: self.protected_since(),
                handle: account.username,
                opt_out: self.protected_since().map(|_| true),
                ..Profile::default()
            })),
            // Older archives do not wrap their tweets.
            _ => self.post(&parse(json)?)?,
        })
    }

    fn protected_since(&self) -> Option<Time> {
        self.protection.and_then(|(time, protected)| protected.then_some(time))
    }

    fn post(&self, tweet: &Tweet<'_>) -> Result<Record, Rejection> {
        let mut post = Post { user: self.id.clone(), ..tweet.post()? };
        if let Some(whole) = self.note(&post) {
            (post.text, post.tags) = (whole.clone(), None);
        }
        if self.protected_since().is_some() {
            post.visibility = Visibility::Private;
        }
        Ok(post_record(post))
    }

    fn note(&self, post: &Post) -> Option<&String> {
        let second = post.edited.unwrap_or(post.time).seconds();
        let near = self.notes.range(second - NOTE_SECONDS_APART..=second + NOTE_SECONDS_APART);
        near.flat_map(|(_, notes)| notes.iter().take(NOTES_PER_SECOND)).find(|note| {
            let opening: String = note.chars().take(NOTE_OPENING_CHARS).collect();
            !opening.is_empty() && post.text.contains(&opening)
        })
    }
}
