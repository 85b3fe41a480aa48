//! A history reduced to the events that still hold, in order of time.

use std::ops::ControlFlow;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tagweave_engine::{Archive, Receipt};
use tagweave_events::{Event, Link, Relation, Standing, Time, TokenKind, Visibility, tag_key, tokens};
use tagweave_storage::MemoryLog;

use crate::error::Result;
use crate::ranking::DEEPEST;

/// The arrival of every event, in the year 2100. An undated ban or dismissal thus comes after every question.
pub const ARRIVAL: Time = Time::from_seconds(4_102_444_800);

/// Events handed to the engine at once.
pub const BATCH: usize = 4_096;

/// Strings, numbered in the order in which they first appear.
pub type Names = IndexSet<Box<str>, FxBuildHasher>;

pub fn intern(names: &mut Names, name: &str) -> u32 {
    names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.into()).0) as u32
}

/// What the questions and the baselines need of a post.
pub struct Post {
    pub id: Box<str>,
    pub user: u32,
    pub time: Time,
    pub tags: Box<[u32]>,
    pub repost: bool,
    /// A post that is not public counts only as its author's own use of its tags.
    pub public: bool,
    /// Kept only for a post with tags.
    text: Box<str>,
}

impl Post {
    /// The tags that others can see.
    pub fn public_tags(&self) -> &[u32] {
        if self.public { &self.tags } else { &[] }
    }

    /// The text without its hashtags.
    pub fn draft(&self) -> String {
        let (mut pieces, mut rest) = (Vec::new(), &*self.text);
        for tag in tokens(&self.text).filter(|token| token.kind == TokenKind::Hashtag) {
            let (before, from_tag) = rest.split_at(tag.text.as_ptr().addr() - rest.as_ptr().addr());
            pieces.extend(before.strip_suffix(['#', '＃']).unwrap_or(before).split_whitespace());
            rest = from_tag.split_at(tag.text.len()).1;
        }
        pieces.extend(rest.split_whitespace());
        pieces.join(" ")
    }
}

/// The posts and follows of a history. No id depends on anything later than its first appearance.
#[derive(Default)]
pub struct Corpus {
    pub posts: Vec<Post>,
    /// The time, the follower and the followee.
    pub follows: Vec<(Time, u32, u32)>,
    pub users: Names,
    /// Identities, as [`tag_key`] gives them.
    pub tags: Names,
}

impl Corpus {
    /// `events` must have come from [`Sieve::finish`].
    pub fn of(events: &[Event]) -> Self {
        let (mut unheard, mut closed, mut banned) = (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        for event in events {
            match event {
                Event::Account(account) if account.standing != Standing::Active => unheard.insert(&account.user),
                Event::Profile(profile) if profile.opt_out == Some(true) => unheard.insert(&profile.user),
                Event::Post(post) if post.visibility != Visibility::Public => closed.insert(&post.id),
                Event::Ban(ban) if ban.active => banned.insert(tag_key(&ban.tag)),
                _ => false,
            };
        }
        let mut corpus = Self::default();
        for event in events {
            match event {
                Event::Post(post) => {
                    let keys = post.tags.iter().flatten().map(|tag| tag_key(tag)).filter(|key| !banned.contains(key));
                    let tags: Box<[u32]> = keys.map(|key| intern(&mut corpus.tags, &key)).collect();
                    let hidden = std::iter::once(&post.id).chain(&post.repost_of_post).any(|id| closed.contains(id));
                    corpus.posts.push(Post {
                        id: post.id.as_str().into(),
                        user: intern(&mut corpus.users, &post.user),
                        time: post.time,
                        repost: post.is_repost(),
                        public: !hidden && !unheard.contains(&post.user),
                        text: if tags.is_empty() { "" } else { &post.text }.into(),
                        tags,
                    });
                }
                Event::Link(Link { relation: Relation::Follow, active: true, user, target: Some(target), .. }) => {
                    let [follower, followee] = [user, target].map(|name| intern(&mut corpus.users, name));
                    corpus.follows.push((event.time().unwrap_or(ARRIVAL), follower, followee));
                }
                _ => {}
            }
        }
        corpus
    }

    /// How many posts are earlier than `time`.
    pub fn before(&self, time: Time) -> usize {
        self.posts.partition_point(|post| post.time < time)
    }

    /// The first distinct tags of a ranked list, in any spelling. One that nobody has used gets an id too.
    pub fn list(&mut self, spellings: &[impl AsRef<str>]) -> Vec<u32> {
        let mut seen = FxHashSet::default();
        let tags = spellings.iter().map(|spelling| intern(&mut self.tags, &tag_key(spelling.as_ref().trim())));
        tags.filter(|&tag| seen.insert(tag)).take(DEEPEST).collect()
    }

    pub fn user(&self, id: u32) -> &str {
        &self.users[id as usize]
    }

    pub fn tag(&self, id: u32) -> &str {
        &self.tags[id as usize]
    }
}

/// Takes events in any order, and settles duplicates, edits and deletions by the engine's own rules.
pub struct Sieve {
    archive: Archive,
    batch: Vec<Event>,
}

impl Sieve {
    pub fn new() -> Result<Self> {
        Ok(Self { archive: Archive::open(Arc::new(MemoryLog::default()))?, batch: Vec::new() })
    }

    pub fn add(&mut self, mut event: Event) -> Result<()> {
        // As in a file, a follow or a profile without a time has always held.
        match &mut event {
            Event::Link(link) if link.active => link.time = link.time.or(Some(Time::ALWAYS)),
            Event::Profile(profile) => profile.time = profile.time.or(Some(Time::ALWAYS)),
            _ => {}
        }
        self.batch.push(event);
        if self.batch.len() < BATCH { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        all_accepted(self.archive.add(std::mem::take(&mut self.batch), ARRIVAL)?)
    }

    /// The events that still hold, in order of time. Posts of the same instant keep the order they came in.
    pub fn finish(mut self) -> Result<Vec<Event>> {
        self.flush()?;
        let mut events = Vec::new();
        self.archive.export(|event| {
            events.push(event);
            ControlFlow::Continue(())
        })?;
        events.sort_by_cached_key(|event| (event.time(), matches!(event, Event::Post(_))));
        Ok(events)
    }
}

pub fn all_accepted(receipt: Receipt) -> Result<()> {
    receipt.rejected.into_iter().next().map_or(Ok(()), |(_, rejection)| Err(rejection.into()))
}
