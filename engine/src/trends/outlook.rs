//! The features from which a tag's next hour is forecast.

use rustc_hash::FxHashMap;

use super::TagHour;
use super::poisson::{needed, poisson_tail};
use super::pulse::Pulse;
use super::rhythm::describe_rhythm;
use crate::clock::{DAY, HOUR, MINUTE, Moment, WEEK, fade, hour_of_day, weekday};
use crate::features::Source::{Community, Habit, Network, Popular, Related, Season};
use crate::features::{Rows, ratio};
use crate::ids::{TagId, UserId};
use crate::index::{Bucket, TagHistory};
use crate::rank::Ask;

/// The latest uses and users that are read of a tag.
const USES: usize = 120;
const USERS: usize = 24;

/// The newest tagged posts from which communities are seen to be stirring.
const SITE_POSTS: usize = 3_000;

/// What all tags share at one moment.
pub struct Outlook<'a> {
    ask: &'a Ask<'a>,
    /// Tag uses on the whole site in each of [`SPANS`].
    volume: [f32; SPANS.len()],
    /// The uses that the site can expect in the coming hour.
    expected: f32,
    site: [f32; 5],
    pulses: FxHashMap<UserId, Pulse>,
    /// For each community, the share of its last day's posts that came in the last minutes, and in about an hour.
    stirring: FxHashMap<Option<u32>, [f32; 2]>,
}

const SPANS: [u32; 6] = [HOUR, 3 * HOUR, 8 * HOUR, DAY, WEEK, 4 * WEEK];
const SPAN_NAMES: [&str; 6] = ["1h", "3h", "8h", "1d", "7d", "28d"];

impl<'a> Outlook<'a> {
    pub fn new(ask: &'a Ask<'a>) -> Self {
        let (index, now) = (ask.index, ask.now);
        let volume = SPANS.map(|span| index.volume(now.saturating_sub(span), now + 1) as f32);
        let hour_from = |start: Moment| index.volume(start, start + HOUR) as f32;
        let usual = |offset: u32| {
            let mean = |step: u32, count: u32| {
                (1..=count).map(|back| hour_from(now.saturating_sub(back * step + offset))).sum::<f32>() / count as f32
            };
            0.5 + 0.5 * mean(DAY, 7) + 0.5 * mean(WEEK, 3)
        };
        let (coming, past) = (usual(0), usual(HOUR));
        let busier = (volume[1] + 3.0) / (past + usual(2 * HOUR) + usual(3 * HOUR) + 3.0);
        let last_quarter = index.volume(now.saturating_sub(15 * MINUTE), now + 1) as f32;
        let site = [
            coming / past,
            coming * 24.0 / (volume[3] + 24.0),
            busier,
            (volume[0] + 1.0) / past,
            (4.0 * last_quarter + 2.0) / (volume[0] + 2.0),
        ];
        let mut posts: FxHashMap<Option<u32>, [f32; 3]> = FxHashMap::default();
        for (_, card) in ask.latest(None).take(SITE_POSTS).take_while(|(_, card)| ask.age(card.time) < DAY) {
            let weights = fade(ask.age(card.time), [10 * MINUTE, 45 * MINUTE, WEEK]);
            let sums = posts.entry(ask.model.society.community(card.user)).or_default();
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight);
        }
        let stirring = posts
            .into_iter()
            .map(|(community, [minutes, hour, day])| (community, [minutes, hour].map(|sum| sum / (day + 3.0))));
        Self {
            ask,
            volume,
            expected: coming * busier.sqrt(),
            site,
            pulses: FxHashMap::default(),
            stirring: stirring.collect(),
        }
    }

    /// Adds the tag's features as one row.
    pub fn describe(&mut self, tag: TagId, rows: &mut Rows) {
        let ask = self.ask;
        let history = &ask.index.tags[tag];
        let hour = TagHour::of(ask, tag);
        let paper = [hour.posts, hour.users, hour.previous, hour.velocity, hour.acceleration, hour.engagement];
        rows.put_each(Popular, "hour", ["posts", "users", "previous", "velocity", "acceleration", "engagement"], paper);
        let needed = needed(hour.posts as usize);
        self.rates(history, needed, rows);
        describe_rhythm(ask.now, history, rows);
        self.people(tag, needed, rows);
        rows.put_each(
            Season,
            "site",
            ["coming_hour", "coming_share", "busier", "last_hour", "last_quarter"],
            self.site,
        );
        rows.put_each(Season, "clock", ["hour", "weekday"], [hour_of_day(ask.now), weekday(ask.now)]);
        rows.end_row();
    }

    fn rates(&self, history: &TagHistory, needed: u32, rows: &mut Rows) {
        let ask = self.ask;
        let uses = SPANS.map(|span| history.uses_since(ask.now.saturating_sub(span)).len() as f32);
        // The tag keeps its share of the site's uses, and the site does as it usually does at this hour.
        let expected: [f32; 6] =
            std::array::from_fn(|at| uses[at] / (self.volume[at] + 2.0) * self.expected / needed as f32);
        rows.put_each(Popular, "expected", SPAN_NAMES, expected);
        rows.put_each(Popular, "uses", ["3h", "1d", "7d"], [uses[1], uses[3], uses[4]]);
        // Hours with any use are steadier than uses, which come in bursts.
        let active = [DAY, WEEK, 4 * WEEK]
            .map(|span| history.hours_since(ask.now.saturating_sub(span)).len() as f32 / (span / HOUR) as f32);
        rows.put_each(
            Popular,
            "active_hours",
            ["1d", "7d", "28d"],
            active.map(|share| share * self.site[1] / needed as f32),
        );
        let blend = (0.2 * expected[1] + 0.3 * expected[2] + 0.3 * expected[3] + 0.2 * expected[4]) * needed as f32;
        rows.put(Popular, "poisson", poisson_tail(blend, needed));

        let latest = || history.uses.iter().rev().take(USES);
        let mut faded = [0.0; 4];
        for one in latest() {
            faded
                .iter_mut()
                .zip(fade(ask.age(one.time), [4 * MINUTE, 15 * MINUTE, HOUR, 4 * HOUR]))
                .for_each(|(sum, weight)| *sum += weight);
        }
        rows.put_each(Popular, "faded", ["4m", "15m", "1h", "4h"], faded.map(|sum| sum / needed as f32));
        let ages: [f32; 4] = std::array::from_fn(|back| latest().nth(back).map_or(1e9, |one| ask.age(one.time) as f32));
        rows.put_each(Popular, "idle", ["1", "2", "4"], [ages[0], ages[1], ages[3]]);
        rows.put_each(
            Popular,
            "idle_over_gap",
            ["last", "mean"],
            [ratio(ages[0], ages[1] - ages[0] + 60.0), ratio(3.0 * ages[0], ages[3] - ages[0] + 60.0)],
        );
        rows.put(Popular, "age", history.uses.first().map_or(0.0, |first| ask.age(first.time) as f32));
        rows.put(Popular, "users_ever", history.users.len() as f32);

        let day = history.hours_since(ask.now.saturating_sub(DAY));
        let sum = |of: fn(Bucket) -> u32| day.clone().map(of).sum::<u32>() as f32;
        rows.put_each(
            Popular,
            "day",
            ["hours", "users", "writers", "adopters"],
            [
                day.len() as f32,
                sum(|hour| hour.users.last),
                sum(|hour| hour.writers.last),
                sum(|hour| hour.users.first),
            ],
        );
        let cards = || latest().take(8).map(|one| &ask.cards[one.post]);
        rows.put(
            Related,
            "tags_per_post",
            ratio(cards().map(|card| card.content.tag_count() as f32).sum(), cards().count() as f32),
        );
        // A tag rides along with those that it is written beside.
        let beside = cards().take(3).flat_map(|card| ask.ledger.tags_of(card.content).take(6));
        let others = beside.map(|written| &ask.index.tags[written.tag]).filter(|other| !std::ptr::eq(*other, history));
        let lately = |other: &TagHistory, span: u32| other.uses_since(ask.now.saturating_sub(span)).len() as f32;
        let carried =
            others.map(|other| uses[4] * lately(other, HOUR) / (lately(other, WEEK) + 5.0)).fold(0.0, f32::max);
        rows.put(Related, "carried", carried / needed as f32);
        rows.put(
            Network,
            "repost_share",
            ratio(cards().filter(|card| card.is_repost()).count() as f32, cards().count() as f32),
        );
    }

    /// Whether the tag's users are posting now or usually are, whom they reach, and how far it has spread.
    fn people(&mut self, tag: TagId, needed: u32, rows: &mut Rows) {
        let Self { ask, pulses, stirring, .. } = self;
        let (history, society) = (&ask.index.tags[tag], &ask.model.society);
        let (mut drive, mut first) = ([0.0; 7], None);
        let (mut communities, mut reach, mut answered) = (Vec::new(), 0.0, 0.0);
        for (time, user) in history.latest_users().take(USERS).take_while(|&(time, _)| ask.age(time) < WEEK) {
            let pulse = *pulses.entry(user).or_insert_with(|| Pulse::of(ask, user));
            let own = ask.index.users[user]
                .uses_of(tag, 30)
                .filter(|&post| ask.age(ask.cards[post].time) < WEEK && ask.cards[post].is_public());
            let share = own.count() as f32 / (pulse.week + 1.0);
            let [fresh, today] = fade(ask.age(time), [HOUR, 12 * HOUR]);
            let pushes = [
                pulse.recent[0] * pulse.streak,
                pulse.recent[1],
                pulse.recent[2],
                pulse.usual,
                pulse.usual * today,
                pulse.weekly,
                pulse.recent[1] * fresh,
            ];
            drive.iter_mut().zip(pushes).for_each(|(sum, push)| *sum += share * push / needed as f32);
            reach += today * society.followers(user) as f32 / (society.nodes.len() as f32 + 1.0);
            answered += fresh * pulse.responses;
            communities.extend(society.community(user).filter(|_| ask.age(time) < DAY));
            first = first.or(Some((pulse, share)));
        }
        rows.put_each(Habit, "drive", ["minutes", "hour", "hours", "usual", "usual_today", "weekly", "fresh"], drive);
        let (last, share) = first.unwrap_or_default();
        rows.put(Habit, "last_user_drive", share * last.recent[1] * last.streak / needed as f32);
        rows.put_each(
            Habit,
            "last_user",
            ["idle", "posting", "usual", "week", "streak", "share"],
            [last.idle, last.recent[1], last.usual, last.week, last.streak, share],
        );
        let followers =
            history.uses.iter().rev().take(4).map(|one| ask.ledger.followers_at(one.post)).max().unwrap_or(0);
        rows.put_each(Network, "reach", ["graph", "responses", "followers"], [reach, answered, followers as f32]);
        let (mut stirred, mut uses) = ([0.0; 2], 0.0);
        for one in history.uses_since(ask.now.saturating_sub(DAY)).iter().rev().take(USERS) {
            let shares = stirring.get(&society.community(one.user)).copied().unwrap_or_default();
            stirred.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
            uses += 1.0;
        }
        rows.put_each(
            Community,
            "stirring",
            ["minutes", "hour", "drive"],
            [ratio(stirred[0], uses), ratio(stirred[1], uses), stirred[1] / needed as f32],
        );
        communities.sort_unstable();
        let runs = || communities.chunk_by(|a, b| a == b).map(<[u32]>::len);
        rows.put_each(
            Community,
            "spread",
            ["communities", "largest"],
            [runs().count() as f32, runs().max().unwrap_or(0) as f32],
        );
    }
}
