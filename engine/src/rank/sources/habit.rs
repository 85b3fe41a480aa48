//! The user's own use of a tag, and how active they are.

use rustc_hash::FxHashMap;

use super::Evidence;
use crate::clock::{DAY, HOUR, MINUTE, Moment, WEEK, fade};
use crate::features::Source::Habit as Source;
use crate::features::{Rows, ratio};
use crate::ids::TagId;
use crate::rank::Ask;
use crate::rank::pool::Pool;

/// The user's latest posts that are read.
const POSTS: usize = 700;
const STYLE_POSTS: usize = 30;

/// The ways in which one of the user's posts is weighed.
const WEIGHTS: [&str; 8] = ["last_3", "last_20", "all", "minutes", "power", "same_hour", "same_weekday", "alone"];
const POWER: usize = 4;

#[derive(Clone, Copy, Default)]
struct Own {
    sums: [f32; WEIGHTS.len()],
    /// How many tagged posts ago it was last used.
    posts_ago: usize,
    /// Its uses in posts that are no reposts.
    written: f32,
}

pub struct Habit<'a> {
    ask: &'a Ask<'a>,
    tags: FxHashMap<TagId, Own>,
    totals: [f32; WEIGHTS.len()],
    idle: f32,
    /// When the user first posted.
    joined: Moment,
    posts_this_week: f32,
    repost_share: f32,
    /// How the user chooses tags: how many a post, how often the text spells them, how often they are new to the
    /// user, and how many others use them.
    style: [f32; 4],
}

impl<'a> Habit<'a> {
    pub fn gather(ask: &'a Ask<'a>) -> Self {
        let (mut tags, mut totals) = (FxHashMap::<TagId, Own>::default(), [0.0; WEIGHTS.len()]);
        let cards = ask.fetch_posts(ask.own_posts().take(ask.either(0, POSTS)).map(|(post, _)| post));
        for (posts_ago, card) in cards.iter().filter(|card| card.content.tag_count() > 0).enumerate() {
            let age = ask.age(card.time);
            let [last_3, last_20] = fade(posts_ago as u32, [2, 20]);
            let off_by = |cycle: u32| (age % cycle).min(cycle - age % cycle);
            let same_hour = fade(off_by(DAY), [HOUR])[0];
            let same_weekday = f32::from(age > DAY) * fade(off_by(WEEK), [8 * HOUR])[0];
            // A draft is a post of the user's own, so their reposts say less about it.
            let kind = if card.is_repost() { 0.3 } else { 1.0 };
            let power = 1.0 / (1.0 + age as f32 / HOUR as f32).sqrt();
            let alone = last_20 / card.content.tag_count() as f32;
            let post = [last_3, last_20, 1.0, fade(age, [20 * MINUTE])[0], power, same_hour, same_weekday, alone];
            let add = |sums: &mut [f32; WEIGHTS.len()]| {
                sums.iter_mut().zip(post).for_each(|(sum, weight)| *sum += kind * weight)
            };
            add(&mut totals);
            for written in ask.ledger.tags_of(card.content) {
                let own = tags.entry(written.tag).or_insert(Own { posts_ago, ..Own::default() });
                add(&mut own.sums);
                own.written += f32::from(!card.is_repost());
            }
        }
        let (mut style, mut chosen) = ([0.0; 4], 0.5);
        for (_, card) in ask.own_posts().take(STYLE_POSTS) {
            for written in ask.ledger.tags_of(card.content).take(5) {
                let once = ask.history().is_some_and(|history| history.uses_of(written.tag, 2).nth(1).is_none());
                let users = ask.index.tags[written.tag].users.len() as f32;
                let choice = [card.content.tag_count() as f32, written.echoed.into(), once.into(), users.ln_1p()];
                style.iter_mut().zip(choice).for_each(|(sum, value)| *sum += value);
                chosen += 1.0;
            }
        }
        let latest = || ask.own_posts().take(100).map(|(_, card)| card);
        Self {
            ask,
            tags,
            totals,
            style: style.map(|sum| sum / chosen),
            idle: latest().next().map_or(1e9, |card| ask.age(card.time) as f32),
            joined: ask.history().and_then(|history| history.posts.span(ask.cards)).map_or(ask.now, |(first, _)| first),
            posts_this_week: latest().filter(|card| ask.age(card.time) < WEEK).count() as f32,
            repost_share: ratio(latest().filter(|card| card.is_repost()).count() as f32, latest().count() as f32),
        }
    }
}

impl Evidence for Habit<'_> {
    fn propose(&self, pool: &mut Pool) {
        pool.take_best(Source, 35, self.tags.iter().map(|(&tag, own)| (tag, own.sums[POWER])));
    }

    fn fetch(&self, tags: &[TagId]) {
        if self.ask.draft.is_none() {
            self.ask.fetch_uses_at(tags, self.joined);
        }
    }

    fn describe(&self, tag: TagId, rows: &mut Rows) {
        let ask = self.ask;
        let known_tags = ask.history().map_or(0, |history| history.tags.len()) as f32;
        rows.put_each(
            Source,
            "user",
            ["idle", "posts_this_week", "repost_share", "tags"],
            [self.idle, self.posts_this_week, self.repost_share, known_tags],
        );
        rows.put_each(Source, "style", ["tags", "echoes", "novelty", "crowd"], self.style);
        rows.put(Source, "crowd_over_style", (ask.index.tags[tag].users.len() as f32).ln_1p() - self.style[3]);
        if ask.draft.is_none() {
            // A tag that came and went while the user was here is one that they have passed over.
            let history = &ask.index.tags[tag];
            let all_seen = history.uses.first().is_none_or(|first| first.time >= self.joined);
            let seen = if all_seen { history.uses.len() } else { history.uses_since(self.joined).len() } as f32;
            rows.put(Source, "user_tenure", ask.age(self.joined) as f32);
            rows.put_each(Source, "passed_over", ["uses", "share"], [seen, ratio(seen, history.uses.len() as f32)]);
            rows.put(Source, "user_adoptions", known_tags / (1.0 + ask.age(self.joined) as f32 / WEEK as f32));
            return;
        }
        let own = self.tags.get(&tag).copied().unwrap_or(Own { posts_ago: POSTS, ..Own::default() });
        // The added weight makes a share of very little count for little.
        rows.put_each(Source, "own_share", WEIGHTS, std::array::from_fn(|at| own.sums[at] / (self.totals[at] + 0.3)));
        rows.put(Source, "own_posts_ago", own.posts_ago as f32);
        let (mut uses, mut last) = (0.0, 0);
        for post in ask.history().into_iter().flat_map(|history| history.uses_of(tag, 4)) {
            uses += 1.0;

            last = ask.cards[post].time.max(last);
        }
        rows.put_each(
            Source,
            "own",
            ["uses", "written", "idle"],
            [uses, own.written, if uses > 0.0 { ask.age(last) as f32 } else { 1e9 }],
        );
        rows.put(Source, "own_part_of_tag", own.sums[2].max(uses) / (ask.index.tags[tag].uses.len() as f32 + 1.0));
    }
}
