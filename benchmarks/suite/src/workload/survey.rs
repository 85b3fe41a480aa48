//! One pass over an input's events, which keeps samples of them and who used which tag.

use std::fs;

use anyhow::{Result, ensure};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rustc_hash::FxHashMap;
use tagweave::engine::training::without_hashtags;
use tagweave::events::{Link, Relation, tag_key};
use tagweave::{Event, Post, Time};

use super::{Size, TaggedPost, Workload};
use crate::folder::Folder;

/// The most users who are asked about. At 1,000 lists a second, none comes up twice within three minutes.
const USERS: usize = 200_000;
/// The most posts, and the most followees, that are kept.
const SAMPLES: usize = 50_000;

#[derive(Default)]
pub struct Survey {
    events: u64,
    posts: u64,
    newest_post: Time,
    users: Numbers,
    tags: Numbers,
    /// A user and a tag for each use, as the peer reads them.
    uses: Vec<u8>,
    tagged: Reservoir<TaggedPost>,
    followees: Reservoir<String>,
}

impl Survey {
    pub fn note(&mut self, event: &Event) {
        self.events += 1;
        match event {
            Event::Post(post) => self.note_post(post),
            Event::Profile(profile) => {
                self.users.of(&profile.user);
            }
            Event::Link(Link { relation: Relation::Follow, user, target: Some(target), .. }) => {
                self.users.of(user);
                self.followees.offer(|| target.clone());
            }
            _ => {}
        }
    }

    fn note_post(&mut self, post: &Post) {
        self.posts += 1;
        self.newest_post = self.newest_post.max(post.time);
        let (user, tags) = (self.users.of(&post.user), post.tag_spellings());
        for tag in &tags {
            self.uses.extend([user, self.tags.of(&tag_key(tag))].map(u32::to_le_bytes).as_flattened());
        }
        if let Some(&tag) = tags.first().filter(|_| !post.is_repost()) {
            self.tagged.offer(|| TaggedPost {
                user: post.user.clone(),
                draft: without_hashtags(&post.text),
                tag: tag.into(),
                text: post.text.clone(),
                tags: post.tags.clone(),
                lang: post.lang.clone(),
            });
        }
    }

    /// Writes the peer's files, and gives the workload.
    pub fn finish(self, folder: &Folder) -> Result<Workload> {
        let size = Size { events: self.events, posts: self.posts, users: self.users.0.len(), tags: self.tags.0.len() };
        let (posts, mut followees) = (self.tagged.shuffled(), self.followees.shuffled());
        ensure!(!posts.is_empty(), "no post has a tag");
        if followees.is_empty() {
            followees = posts.iter().map(|post| post.user.clone()).collect();
        }
        let mut users: Vec<_> = self.users.0.into_iter().collect();
        users.sort_unstable_by_key(|&(_, number)| number);
        users.shuffle(&mut SmallRng::seed_from_u64(0));
        users.truncate(USERS);
        fs::write(&folder.uses, self.uses)?;
        fs::write(&folder.asked, users.iter().flat_map(|(_, number)| number.to_le_bytes()).collect::<Vec<_>>())?;
        let users = users.into_iter().map(|(name, _)| name).collect();
        Ok(Workload { size, users, posts, followees, newest_post: self.newest_post })
    }
}

/// Names, numbered in the order in which they first appear.
#[derive(Default)]
struct Numbers(FxHashMap<String, u32>);

impl Numbers {
    fn of(&mut self, name: &str) -> u32 {
        let next = self.0.len() as u32;
        self.0.get(name).copied().unwrap_or_else(|| *self.0.entry(name.into()).or_insert(next))
    }
}

/// A uniform sample of a stream.
struct Reservoir<T> {
    kept: Vec<T>,
    offered: usize,
    rng: SmallRng,
}

impl<T> Default for Reservoir<T> {
    fn default() -> Self {
        Self { kept: Vec::new(), offered: 0, rng: SmallRng::seed_from_u64(0) }
    }
}

impl<T> Reservoir<T> {
    fn offer(&mut self, make: impl FnOnce() -> T) {
        self.offered += 1;
        if self.kept.len() < SAMPLES {
            self.kept.push(make());
        } else if let Some(place) = self.kept.get_mut(self.rng.random_range(0..self.offered)) {
            *place = make();
        }
    }

    fn shuffled(mut self) -> Vec<T> {
        self.kept.shuffle(&mut self.rng);
        self.kept
    }
}
