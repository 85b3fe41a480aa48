//! The tags of the posts most like the text.

use rustc_hash::FxHashMap;

use super::Evidence;
use crate::best::best_of;
use crate::clock::{DAY, HOUR, fade};
use crate::features::Source::{Habit, Text};
use crate::features::{Rows, ratio};
use crate::ids::{PostId, TagId, UserId};
use crate::index::{POSTINGS_READ, Postings};
use crate::packed::prefetch_end;
use crate::rank::Ask;
use crate::rank::people::{Group, strongest};
use crate::rank::pool::Pool;
use crate::rank::probe::Probe;

/// The postings read in all, without a draft and with one. Rare terms are read first, and leave the rest to others.
const POSTINGS: [usize; 2] = [2_500, POSTINGS_READ];

/// The posts compared in full: the best matches, the best among the newest, and the user's own latest.
const BEST_POSTS: [usize; 2] = [120, 180];
const NEWEST_POSTS: [usize; 2] = [40, 80];
const OWN_POSTS: usize = 250;

/// A post this alike is called similar in a reason.
const CLOSE: f32 = 0.25;

/// The ways in which a post's vote is weighed.
const VOTES: [&str; 8] = ["broad", "sharp", "week", "hours", "blend", "sharp_blend", "own", "own_recent"];
const BLEND: usize = 4;

#[derive(Clone, Copy, Default)]
struct Tally {
    votes: [f32; VOTES.len()],
    /// The highest cosine among all posts, the last day's and the user's own, and the highest blended weight.
    best: [f32; 4],
    /// The age of the most similar post.
    best_age: u32,
    close: usize,
}

impl Tally {
    fn add(&mut self, post: &Self) {
        if post.best[0] > self.best[0] {
            self.best_age = post.best_age;
        }
        self.votes.iter_mut().zip(post.votes).for_each(|(sum, vote)| *sum += vote);
        self.best.iter_mut().zip(post.best).for_each(|(best, value)| *best = best.max(value));
        self.close += post.close;
    }
}

pub struct SimilarPosts<'a> {
    ask: &'a Ask<'a>,
    tags: FxHashMap<TagId, Tally>,
    all: Tally,
    authors: FxHashMap<UserId, f32>,
}

/// The posts that share most with the probe, by its terms' weights alone.
fn retrieve(ask: &Ask, probe: &Probe) -> Vec<PostId> {
    let mut terms: Vec<_> =
        probe.terms.iter().map(|term| (&ask.index.postings[term.term], term.weight * term.rarity)).collect();
    terms.sort_by_key(|(posts, _)| posts.total());
    let mut budget = ask.either(POSTINGS[0], POSTINGS[1]);
    terms.iter().for_each(|(posts, _)| prefetch_end(&posts.newest, budget / terms.len()));
    let mut overlap: FxHashMap<PostId, f32> = FxHashMap::with_capacity_and_hasher(budget, Default::default());
    for (done, &(Postings { newest: posts, .. }, weight)) in terms.iter().enumerate() {
        let read = posts.len().min(budget / (terms.len() - done));
        budget -= read;
        posts[posts.len() - read..].iter().for_each(|&post| *overlap.entry(post).or_default() += weight);
    }
    let overlap: Vec<_> = overlap.into_iter().map(|(post, score)| (std::cmp::Reverse(post), score)).collect();
    let newest = ask.index.stream.since(ask.cards, ask.now.saturating_sub(2 * DAY)).next();
    let mut found = best_of(
        overlap.iter().copied().filter(|(post, _)| newest.is_some_and(|&newest| post.0 >= newest)),
        ask.either(NEWEST_POSTS[0], NEWEST_POSTS[1]),
    );
    found.extend(best_of(overlap, ask.either(BEST_POSTS[0], BEST_POSTS[1])));
    found.into_iter().map(|(post, _)| post.0).collect()
}

impl<'a> SimilarPosts<'a> {
    pub fn gather(ask: &'a Ask<'a>, probe: &Probe) -> Self {
        let mut posts = retrieve(ask, probe);
        let tagged = ask.own_posts().take(5 * OWN_POSTS).filter(|(_, card)| card.content.tag_count() > 0);
        posts.extend(tagged.take(ask.either(0, OWN_POSTS)).map(|(post, _)| post));
        posts.sort_unstable_by_key(|&post| std::cmp::Reverse(post));
        posts.dedup();

        let mut this = Self { ask, tags: FxHashMap::default(), all: Tally::default(), authors: FxHashMap::default() };
        for card in ask.fetch_posts(posts.into_iter()).iter().filter(|card| ask.hears(card.user)) {
            let own = f32::from(Some(card.user) == ask.user);
            let cosine = if ask.draft.is_none() && own > 0.0 { 0.0 } else { probe.cosine(ask, card) };
            if cosine < 1e-3 {
                continue;
            }
            let age = ask.age(card.time);
            let [week, day, hours] = fade(age, [7 * DAY, DAY, 6 * HOUR]);
            let blend = cosine * (1.0 + 1.5 * own) / (1.0 + age as f32 / DAY as f32).sqrt().sqrt();
            let (cubed, share) = (cosine.powi(3), 1.0 / card.content.tag_count() as f32);
            let post = Tally {
                votes: [
                    cubed,
                    cosine.powi(8),
                    cubed * week,
                    cubed * hours,
                    blend.powi(3),
                    blend.powi(6) * share,
                    own * cubed * cosine,
                    own * cosine * day,
                ],
                best: [cosine, cosine * day, cosine * own, blend],
                best_age: age,
                close: usize::from(cosine >= CLOSE),
            };
            this.all.add(&post);
            *this.authors.entry(card.user).or_default() += cosine * cosine;
            ask.ledger.tags_of(card.content).for_each(|written| this.tags.entry(written.tag).or_default().add(&post));
        }
        this
    }

    /// The people who wrote those posts.
    pub fn authors(&self) -> Group {
        strongest(self.ask, self.authors.iter().map(|(&author, &weight)| (author, weight)))
    }

    pub fn close_posts(&self) -> FxHashMap<TagId, usize> {
        self.tags.iter().filter(|(_, tally)| tally.close > 0).map(|(&tag, tally)| (tag, tally.close)).collect()
    }
}

impl Evidence for SimilarPosts<'_> {
    fn propose(&self, pool: &mut Pool) {
        let by = |vote: usize| self.tags.iter().map(move |(&tag, tally)| (tag, tally.votes[vote]));
        pool.take_best(Text, self.ask.either(25, 45), by(BLEND));
        pool.take_best(Text, self.ask.either(10, 20), by(0));
    }

    fn describe(&self, tag: TagId, rows: &mut Rows) {
        let tally = self.tags.get(&tag).copied().unwrap_or_default();
        let [broad, sharp, week, hours, blend, sharp_blend, own, own_recent] =
            std::array::from_fn(|at| ratio(tally.votes[at], self.all.votes[at]));
        rows.put_each(Text, "vote_share", [VOTES[0], VOTES[2], VOTES[BLEND]], [broad, week, blend]);
        rows.put_each(Text, "best_post", ["ever", "today"], [tally.best[0], tally.best[1]]);
        if self.ask.draft.is_none() {
            return;
        }
        rows.put_each(Text, "vote_share", [VOTES[1], VOTES[3], VOTES[5]], [sharp, hours, sharp_blend]);
        rows.put_each(Text, "votes", [VOTES[0], VOTES[2], VOTES[3]], [tally.votes[0], tally.votes[2], tally.votes[3]]);
        rows.put_each(
            Text,
            "best_post_lead",
            ["ever", "blend"],
            [0, 3].map(|at| ratio(tally.best[at], self.all.best[at])),
        );
        rows.put(Text, "best_post_age", tally.best_age as f32);
        rows.put(Text, "best_of_all", self.all.best[0]);
        rows.put(Text, "votes_per_use", tally.votes[0] / (self.ask.index.tags[tag].uses.len() as f32 + 1.0).sqrt());
        rows.put_each(Habit, "vote_share", [VOTES[6], VOTES[7]], [own, own_recent]);
        rows.put_each(
            Habit,
            "best_own_post",
            ["ever", "lead"],
            [tally.best[2], ratio(tally.best[2], self.all.best[2])],
        );
    }
}
