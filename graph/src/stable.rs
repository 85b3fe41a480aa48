//! Stable communities: partition each period, then keep together those who stay together.

use std::borrow::Cow;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::cache::prefetch;
use crate::edges::Edges;
use crate::entry::{keep_heaviest, keep_ranked, scaled};
use crate::identity::{carry_ids, rename_after};
use crate::interests::{Interests, TOPICS_SHOWN};
use crate::leiden::{Leiden, Network};
use crate::rows::Rows;
use crate::settings::Limits;
use crate::structure::{NONE, label_of};
use crate::tally::SparseTally;
use crate::topics::Topics;
use crate::weaver::{Likeness, Weaver};
use crate::{Activity, Community, Settings, Structure};

/// The share of its weight that an edge keeps if its ends were never grouped together.
const APART: f32 = 0.25;
/// The size in users above which resolution grows, and the power with which it does. At a fixed
/// resolution, modularity merges ever larger groups as a network grows.
const RESOLUTION_GROWTH: (f32, f32) = (1_000.0, 0.25);
/// Leiden iterations for one period, which only casts a vote, and for the final partition.
const ITERATIONS: (usize, usize) = (1, 2);
/// The similar users kept for each user.
const NEIGHBOURS: usize = 10;
/// The part of a neighbour's similarity that is by topics. It is small because nearly everyone
/// has someone with the same topics, so it should only fill in for users with few tags.
const TOPIC_SIMILARITY: f32 = 0.05;

/// Finds the topics, similar users and stable communities.
///
/// `previous[user]` is the user's community in the last result, and may be short or empty.
/// It affects the ids alone.
pub fn analyse(activity: &dyn Activity, settings: &Settings, previous: &[Option<u32>]) -> Structure {
    let (users, memory) = (activity.users().len(), settings.memory.clamp(0.0, 1.0));
    let limits = Limits::for_users(users);
    let topics = Topics::fit(activity, settings);
    let mut weaver = Weaver::new(activity, settings, &topics);
    let (mut ties, mut similar) = (Edges::default(), Edges::default());
    let (mut interests, mut history, mut span) = (Interests::new(users, topics.width()), Vec::new(), 0.0);
    for period in 0..activity.period_count() {
        span = span * memory + 1.0;
        let slice = weaver.period(period, |Likeness { vectors, by_tags, by_topics }| {
            interests.advance(memory, &vectors);
            drop(vectors);
            let new = [(by_tags, 1.0 - TOPIC_SIMILARITY), (by_topics, TOPIC_SIMILARITY)];
            similar = remember(&similar, memory, new, NEIGHBOURS + limits.hints);
        });
        ties = remember(&ties, memory, [(&slice.following, 1.0), (&slice.retweet, 1.0)], limits.remembered);
        let edges = (0..users).flat_map(|from| slice.edges_of(from).map(move |(to, w)| (from as u32, to, w)));
        let network = Network::from_edges(users, edges);
        drop(slice);
        history.push(partition(network, history.last(), settings, ITERATIONS.0));
    }
    drop(weaver);
    ties = favour_lasting(&ties, &history, memory, span);
    let network = Network::from_edges(users, ties.triples());
    drop(ties);
    let labels = partition(network, history.last(), settings, ITERATIONS.1);

    let (groups, labels) = largest_first(&labels);
    let ids = carry_ids(&labels, groups.len(), previous);
    let id_of = |&label: &u32| ids.get(label as usize).copied().unwrap_or(NONE);
    for period in &mut history {
        rename_after(period, &labels);
        period.iter_mut().for_each(|label| *label = id_of(label));
    }
    let describe = |(&id, members): (&u32, Vec<u32>)| {
        let mut topics = Vec::new();
        interests.leading(&members, &mut topics);
        topics.shrink_to_fit();
        Community { id, members, topics }
    };
    Structure {
        communities: ids.iter().zip(groups).map(describe).collect(),
        membership: labels.iter().map(id_of).collect(),
        history,
        user_topics: Rows::build(users, users * TOPICS_SHOWN, |user, row| interests.leading(&[user as u32], row)),
        topic_terms: topics.descriptions(),
        neighbours: Edges::build(users, users * NEIGHBOURS, |user, row| {
            row.extend(scaled(similar.row(user), span.recip()).map(|(id, w)| (id, w.min(1.0))));
            keep_ranked(row, NEIGHBOURS);
        }),
    }
}

/// Each user's `most` heaviest ties, once the `past` ones fade by `memory` and the `new` are added at their weights.
fn remember(past: &Edges, memory: f32, new: [(&Edges, f32); 2], most: usize) -> Edges {
    let (users, all) = (new[0].0.len(), [(past, memory), new[0], new[1]]);
    let longest = |edges: &Edges| (0..users).map(|user| edges.row(user).len()).max().unwrap_or(0);
    let held = most + longest(new[0].0) + longest(new[1].0);
    Edges::build_with(
        users,
        users * most,
        || SparseTally::new(users, held),
        |tally, user, row| {
            all.iter().for_each(|&(edges, factor)| tally.add_all(scaled(edges.row(user), factor)));
            row.extend(tally.drain());
            keep_heaviest(row, most);
        },
    )
}

/// Weighs each tie by the share of the periods, `span` in all, that its ends spent in one group.
fn favour_lasting(ties: &Edges, history: &[Vec<u32>], memory: f32, span: f32) -> Edges {
    // With a user's groups side by side, a tie costs one cache miss rather than one for each period.
    let mut by_user = Vec::with_capacity(ties.len() * history.len());
    (0..ties.len()).for_each(|user| by_user.extend(history.iter().map(|labels| labels[user])));
    let groups_of = |user: usize| &by_user[user * history.len()..][..history.len()];
    Edges::build(ties.len(), ties.size(), |user, row| {
        prefetch(ties.row(user).filter_map(|tie| groups_of(tie.0 as usize).first().copied()));
        row.extend(ties.row(user).map(|(other, weight)| {
            let groups = groups_of(user).iter().zip(groups_of(other as usize));
            let together =
                groups.fold(0.0, |sum, (&own, &theirs)| sum * memory + f32::from((own != NONE) & (own == theirs)));
            (other, weight * (APART + (1.0 - APART) * together / span))
        }));
    })
}

/// Each user's group, or `NONE` for a user without edges. Starting from the `earlier` groups is
/// faster, and leaves a group as it was unless the new edges say otherwise.
fn partition(network: Network, earlier: Option<&Vec<u32>>, settings: &Settings, iterations: usize) -> Vec<u32> {
    let tied: Vec<bool> = (0..network.node_count()).map(|user| network.is_tied(user)).collect();
    let size = tied.iter().filter(|&&tied| tied).count() as f32;
    let growth = (size / RESOLUTION_GROWTH.0).max(1.0).powf(RESOLUTION_GROWTH.1);
    let leiden = Leiden { resolution: settings.resolution * growth, iterations, seed: settings.seed };
    // A group starts under its first member's id, so that those in none can start under their own.
    let mut founders = FxHashMap::default();
    let start = (0..network.node_count() as u32).map(|user| {
        let label = earlier.and_then(|labels| label_of(labels, user));
        label.map_or(user, |label| *founders.entry(label).or_insert(user))
    });
    let labels = leiden.resume(Cow::Owned(network), start.collect());
    labels.into_iter().zip(tied).map(|(label, tied)| if tied { label } else { NONE }).collect()
}

/// The members of each group, largest first, and the labels renumbered to match.
fn largest_first(labels: &[u32]) -> (Vec<Vec<u32>>, Vec<u32>) {
    let mut groups = vec![Vec::new(); labels.len()];
    for (user, &label) in (0..).zip(labels).filter(|pair| *pair.1 != NONE) {
        groups[label as usize].push(user);
    }
    groups.retain(|members| !members.is_empty());
    groups.iter_mut().for_each(Vec::shrink_to_fit);
    groups.sort_by_key(|members| (Reverse(members.len()), members[0]));
    let mut renumbered = vec![NONE; labels.len()];
    for (label, members) in (0..).zip(&groups) {
        members.iter().for_each(|&user: &u32| renumbered[user as usize] = label);
    }
    (groups, renumbered)
}
