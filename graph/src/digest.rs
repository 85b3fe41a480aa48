//! What is kept from the one reading of a period's posts.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::activity::counted;
use crate::edges::Edges;
use crate::links::Links;
use crate::rows::{ROWS_PER_TASK, Rows};
use crate::topics::{Scratch, TopicVectors, Topics};
use crate::{Activity, Posts};

pub(crate) struct Digest {
    pub reposts: Edges,
    /// Each user's tags under dense ids. A tag counts once however often it is used: what makes
    /// users alike is which tags they take up.
    pub tags: Rows<u32>,
    pub vectors: TopicVectors,
}

impl Digest {
    pub fn of(activity: &dyn Activity, period: usize, topics: &Topics, links: Links) -> Self {
        let mut vectors = topics.zeros(links.users);
        let blocks = vectors.blocks;
        let tasks = vectors.values.par_chunks_mut(blocks * ROWS_PER_TASK).enumerate();
        let parts: Vec<(Rows, Rows<u32>)> = tasks
            .map_init(<(Posts, Scratch)>::default, |(posts, scratch), (task, vectors)| {
                let (mut reposts, mut tags, mut row) = (Rows::default(), Rows::default(), Vec::new());
                for (user, vector) in (task * ROWS_PER_TASK..).zip(vectors.chunks_mut(blocks)) {
                    posts.read(activity, user, period);
                    links.choose(user, counted(&posts.reposts).map(|(other, count)| (other, count.ln_1p())), &mut row);
                    reposts.push(row.drain(..));
                    tags.push(counted(&posts.tags).map(|used| used.0));
                    topics.infer(user, &posts.terms, vector, scratch);
                }
                (reposts, tags)
            })
            .collect();

        let mut reposts = Rows::with_capacity(links.users, parts.iter().map(|part| part.0.entries().len()).sum());
        let mut tags = Rows::with_capacity(links.users, parts.iter().map(|part| part.1.entries().len()).sum());
        let mut ids = FxHashMap::default();
        let mut dense = |&tag: &u32| {
            let next = ids.len() as u32;
            *ids.entry(tag).or_insert(next)
        };
        for part in parts {
            reposts.append(part.0);
            (0..part.1.len()).for_each(|user| tags.push(part.1.row(user).iter().map(&mut dense)));
        }
        Self { reposts: Edges::Exact(reposts), tags, vectors }
    }
}
