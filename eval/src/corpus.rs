//! What the questions and the baselines read of a history.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tagweave_engine::training::without_hashtags;
use tagweave_events::{Event, Link, Relation, Standing, Time, Visibility, tag_key};

use crate::ranking::DEEPEST;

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
        without_hashtags(&self.text).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// A follow, made or undone.
pub struct Follow {
    pub time: Time,
    /// The follower and the followee.
    pub users: (u32, u32),
    pub active: bool,
}

/// The posts and follows of a history. No id depends on anything later than its first appearance.
#[derive(Default)]
pub struct Corpus {
    pub posts: Vec<Post>,
    pub follows: Vec<Follow>,
    pub users: Names,
    /// Identities, as [`tag_key`] gives them.
    pub tags: Names,
}

impl Corpus {
    /// `events` must have come from a [`Sieve`](crate::sieve::Sieve).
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
        let (mut corpus, mut targets) = (Self::default(), FxHashMap::default());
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
                Event::Link(Link { relation: Relation::Follow, active, user, target, id, time: Some(time) }) => {
                    targets.extend(id.as_ref().zip(target.as_ref()).map(|(id, target)| ((user, id), target)));
                    let Some(target) = target.as_ref().or_else(|| targets.get(&(user, id.as_ref()?)).copied()) else {
                        continue;
                    };
                    let users = [user, target].map(|name| intern(&mut corpus.users, name)).into();
                    corpus.follows.push(Follow { time: *time, users, active: *active });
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
