//! What the people near the user use.

use rustc_hash::FxHashMap;

use super::Evidence;
use crate::clock::{DAY, HOUR, fade};
use crate::features::Source::{self, Community, Network, SimilarUsers};
use crate::features::{Rows, ratio};
use crate::ids::{TagId, UserId};
use crate::rank::Ask;
use crate::rank::people::{self, Group};
use crate::rank::pool::Pool;

/// Each circle's name and source, and how many tags it proposes without a draft and with one.
const CIRCLES: [(&str, Source, [usize; 2]); COUNT] = [
    ("followees", Network, [50, 8]),
    ("contacts", Network, [30, 8]),
    ("audience", Network, [10, 0]),
    ("community", Community, [60, 8]),
    ("graph_neighbours", Community, [20, 0]),
    ("place", Community, [15, 0]),
    ("same_tags", SimilarUsers, [70, 8]),
    ("same_moments", SimilarUsers, [50, 8]),
    ("same_words", SimilarUsers, [30, 0]),
];
const COUNT: usize = 9;

/// A weight in each circle.
type Lanes = [f32; COUNT];

/// The entries read from members' latest tags in all, and the fewest and most from one member.
const ENTRIES: [usize; 2] = [12_000, 1_500];
const ENTRIES_PER_MEMBER: (usize, usize) = (3, 80);

/// The latest users of a tag who are compared with the circles.
const USERS_READ: [usize; 2] = [200, 60];

fn add(sums: &mut Lanes, lanes: &Lanes, weight: f32) {
    sums.iter_mut().zip(lanes).for_each(|(sum, lane)| *sum += lane * weight);
}

pub struct Circles<'a> {
    ask: &'a Ask<'a>,
    /// Each circle's weights add up to one.
    members: FxHashMap<UserId, Lanes>,
    /// The share of each circle that has lately used a tag.
    lately: FxHashMap<TagId, Lanes>,
}

impl<'a> Circles<'a> {
    pub fn gather(ask: &'a Ask<'a>, community: Option<u32>, same_words: Group) -> Self {
        let society = &ask.model.society;
        let [same_tags, same_moments] = people::alike(ask);
        let groups: [Group; COUNT] = [
            people::followees(ask),
            people::contacts(ask),
            people::audience(ask),
            people::equally(ask, community.map_or(&[], |community| society.core(community))),
            ask.user
                .into_iter()
                .flat_map(|user| society.neighbours(user))
                .filter(|&(other, _)| people::counts(ask, other))
                .collect(),
            people::equally(ask, ask.account().map_or(&[], |user| society.residents(user, ask.until))),
            same_tags,
            same_moments,
            same_words,
        ];
        let mut members: FxHashMap<UserId, Lanes> = FxHashMap::default();
        let mut order = Vec::new();
        for (circle, group) in groups.iter().enumerate() {
            let total = group.iter().map(|(_, weight)| weight).sum();
            for &(other, weight) in group {
                let lanes = members.entry(other).or_insert_with(|| {
                    order.push(other);
                    Lanes::default()
                });
                lanes[circle] = ratio(weight, total);
            }
        }

        let half_life = ask.either(4 * DAY, 12 * HOUR);
        let entries = ask.either(ENTRIES[0], ENTRIES[1]) as f32;
        let circles = groups.iter().filter(|group| !group.is_empty()).count() as f32;
        let mut lately: FxHashMap<TagId, Lanes> =
            FxHashMap::with_capacity_and_hasher(entries as usize / 4, Default::default());
        for other in order {
            let lanes = &members[&other];
            // Those who weigh more are read further back.
            let share = lanes.iter().sum::<f32>() / circles;
            let depth = ((entries * share) as usize).clamp(ENTRIES_PER_MEMBER.0, ENTRIES_PER_MEMBER.1);
            for &(time, tag) in ask.index.users[other].tags.iter().rev().take(depth) {
                add(lately.entry(tag).or_default(), lanes, fade(ask.age(time), [half_life])[0]);
            }
        }
        Self { ask, members, lately }
    }
}

impl Evidence for Circles<'_> {
    fn propose(&self, pool: &mut Pool) {
        for (circle, (_, source, [discover, suggest])) in CIRCLES.into_iter().enumerate() {
            pool.take_best(
                source,
                self.ask.either(discover, suggest),
                self.lately.iter().map(|(&tag, lanes)| (tag, lanes[circle])),
            );
        }
    }

    fn describe(&self, tag: TagId, rows: &mut Rows) {
        let ask = self.ask;
        let half_lives = ask.either([DAY, 10 * DAY, 400 * DAY], [3 * HOUR, 4 * DAY, 400 * DAY]);
        let (mut inside, mut all) = ([Lanes::default(); 3], [0.0; 3]);
        let others = ask.index.tags[tag].latest_users().filter(|&(_, other)| Some(other) != ask.user);
        for (time, other) in others.take(ask.either(USERS_READ[0], USERS_READ[1])) {
            let weights = fade(ask.age(time), half_lives);
            all.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight);
            if let Some(lanes) = self.members.get(&other) {
                inside.iter_mut().zip(weights).for_each(|(sums, weight)| add(sums, lanes, weight));
            }
        }
        let lately = self.lately.get(&tag).copied().unwrap_or_default();
        for (circle, (name, source, [_, for_drafts])) in CIRCLES.into_iter().enumerate() {
            let [newest, recent, ever] = inside.map(|sums| sums[circle]);
            // A circle's share for each user that the tag has says how much it is that circle's tag.
            let (recent_lift, lift) = (recent / (all[1] + 0.5), ever / (all[2] + 1.0));
            if ask.draft.is_none() {
                rows.put_each(
                    source,
                    name,
                    ["lately", "newest", "ever", "recent_lift", "lift"],
                    [lately[circle], newest, ever, recent_lift, lift],
                );
            } else if for_drafts > 0 {
                rows.put_each(source, name, ["newest", "recent", "lift"], [newest, recent, lift]);
            }
        }
    }
}
