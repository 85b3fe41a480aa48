//! What the people near the user use.

use rustc_hash::FxHashMap;

use super::Evidence;
use crate::clock::{DAY, HOUR, fade};
use crate::features::Source::{self, Community, Network, SimilarUsers};
use crate::features::{Rows, ratio};
use crate::ids::{Id, TagId, UserId};
use crate::rank::Ask;
use crate::rank::people::{self, Group};
use crate::rank::pool::Pool;

/// Each circle's name and source, and how many tags it proposes without a draft and with one.
const CIRCLES: [(&str, Source, [usize; 2]); COUNT] = [
    ("followees", Network, [25, 4]),
    ("contacts", Network, [10, 5]),
    ("audience", Network, [5, 0]),
    ("mentioned", Network, [0, 10]),
    ("community", Community, [35, 6]),
    ("graph_neighbours", Community, [12, 0]),
    ("place", Community, [8, 0]),
    ("same_tags", SimilarUsers, [50, 6]),
    ("same_moments", SimilarUsers, [30, 6]),
    ("same_words", SimilarUsers, [25, 0]),
];
const COUNT: usize = 10;

/// A circle that proposes this many tags matters enough to be described at every time scale.
const WIDE: usize = 25;

/// A weight in each circle.
type Lanes = [f32; COUNT];

/// The entries read from members' latest tags in all, and the fewest and most from one member.
const ENTRIES: [usize; 2] = [3_500, 600];
const ENTRIES_PER_MEMBER: (usize, usize) = (3, 80);

/// About how many of those a member of a wide circle gives.
const TAGS_FETCHED: usize = 9;

/// The latest users of a tag who are compared with the circles.
const USERS_READ: [usize; 2] = [120, 30];

fn add(sums: &mut Lanes, lanes: &Lanes, weight: f32) {
    sums.iter_mut().zip(lanes).for_each(|(sum, lane)| *sum += lane * weight);
}

/// A bit for the low bits of each id in a set.
struct Sieve([u64; 512]);

impl Sieve {
    fn of(users: &[UserId]) -> Self {
        let mut sieve = Self([0; _]);
        users.iter().for_each(|user| sieve.0[user.index() / 64 % sieve.0.len()] |= 1 << (user.index() % 64));
        sieve
    }

    fn may_hold(&self, user: UserId) -> bool {
        self.0[user.index() / 64 % self.0.len()] >> (user.index() % 64) & 1 != 0
    }
}

pub struct Circles<'a> {
    ask: &'a Ask<'a>,
    /// Each circle's weights add up to one.
    members: FxHashMap<UserId, Lanes>,
    /// Rules out nearly everyone else at once.
    sieve: Sieve,
    /// The share of each circle that has lately used a tag.
    lately: FxHashMap<TagId, Lanes>,
    /// How many tags the people who post have, typically.
    usual_breadth: f32,
}

impl<'a> Circles<'a> {
    pub fn gather(ask: &'a Ask<'a>, community: Option<u32>, same_words: Group) -> Self {
        let society = &ask.model.society;
        let [same_tags, same_moments] = people::alike(ask);
        let groups: [Group; COUNT] = [
            people::followees(ask),
            people::contacts(ask),
            if ask.draft.is_none() { people::audience(ask) } else { Group::new() },
            people::mentioned(ask),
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
        members.reserve(groups.iter().map(Vec::len).sum());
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
            FxHashMap::with_capacity_and_hasher(entries as usize / 2, Default::default());
        ask.fetch_tags(&order, TAGS_FETCHED);
        for &other in &order {
            let lanes = &members[&other];
            // Those who weigh more are read further back.
            let share = lanes.iter().sum::<f32>() / circles;
            let depth = ((entries * share) as usize).clamp(ENTRIES_PER_MEMBER.0, ENTRIES_PER_MEMBER.1);
            for &(time, tag) in ask.index.users[other].tags.iter().rev().take(depth) {
                add(lately.entry(tag).or_default(), lanes, fade(ask.age(time), [half_life])[0]);
            }
        }
        let breadths: Vec<u32> = ask.latest(None).take(100).map(|(_, card)| ask.index.breadth[card.user]).collect();
        let usual_breadth =
            ratio(breadths.iter().map(|&tags| (tags as f32 + 5.0).ln()).sum(), breadths.len() as f32).exp();
        Self { ask, members, sieve: Sieve::of(&order), lately, usual_breadth }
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

    fn fetch(&self, tags: &[TagId]) {
        self.ask.fetch_users(tags.iter().copied(), self.ask.either(USERS_READ[0], USERS_READ[1]));
    }

    fn describe(&self, tag: TagId, rows: &mut Rows) {
        let ask = self.ask;
        // The fourth makes each set of weights one vector register.
        let half_lives = ask.either([DAY, 10 * DAY, 400 * DAY, DAY], [3 * HOUR, 4 * DAY, 400 * DAY, DAY]);
        let breadth = |user: UserId| ask.index.breadth[user] as f32 + 5.0;
        let own_breadth = ask.user.map_or(5.0, breadth);
        let (users, most) = (&ask.index.tags[tag].users, ask.either(USERS_READ[0], USERS_READ[1]));
        let users = &users[users.len().saturating_sub(most + 1)..];
        // Breadths are scattered over memory, so they are read in a pass of their own.
        let mut breadths = [0.0; USERS_READ[0] + 1];
        breadths.iter_mut().zip(users).for_each(|(held, &(_, user))| *held = breadth(user));

        let (mut inside, mut all, mut choosy, mut peers) = ([Lanes::default(); 3], [0.0; 4], [0.0; 4], [0.0; 4]);
        let others = users.iter().zip(&breadths).rev().filter(|&(&(_, other), _)| Some(other) != ask.user);
        for (&(time, other), &breadth) in others.take(most) {
            let weights = fade(ask.age(time), half_lives);
            let count =
                |sums: &mut [f32; 4], worth: f32| *sums = std::array::from_fn(|at| sums[at] + worth * weights[at]);
            count(&mut all, 1.0);
            // It says more that someone with few tags has this one, and someone with as many as the user.
            count(&mut choosy, self.usual_breadth / (self.usual_breadth + 2.0 * breadth));
            count(&mut peers, breadth.min(own_breadth) / breadth.max(own_breadth));
            if let Some(lanes) = self.sieve.may_hold(other).then(|| self.members.get(&other)).flatten() {
                inside.iter_mut().zip(weights).for_each(|(sums, weight)| add(sums, lanes, weight));
            }
        }
        rows.put_each(
            SimilarUsers,
            "choosy_users",
            ["newest", "recent", "ever", "share"],
            [choosy[0], choosy[1], choosy[2], choosy[2] / (all[2] + 1.0)],
        );
        rows.put_each(
            SimilarUsers,
            "as_active_users",
            ["recent", "ever", "share"],
            [peers[1], peers[2], peers[2] / (all[2] + 1.0)],
        );
        let lately = self.lately.get(&tag).copied().unwrap_or_default();
        for (circle, (name, source, quotas)) in CIRCLES.into_iter().enumerate() {
            if ask.either(quotas[0], quotas[1]) == 0 {
                continue;
            }
            let [newest, recent, ever] = inside.map(|sums| sums[circle]);
            // A circle's share for each user that the tag has says how much it is that circle's tag.
            let lift = ever / (all[2] + 1.0);
            if ask.draft.is_none() && quotas[0] < WIDE {
                rows.put_each(source, name, ["lately", "lift"], [lately[circle], lift]);
            } else if ask.draft.is_none() {
                rows.put_each(
                    source,
                    name,
                    ["lately", "newest", "recent", "ever", "lift"],
                    [lately[circle], newest, recent, ever, lift],
                );
            } else {
                rows.put_each(source, name, ["newest", "lift"], [newest, lift]);
            }
        }
    }
}
