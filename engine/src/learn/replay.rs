//! Indexes the public posts in order, stopping to ask the questions that the later ones answer.
//!
//! An example's features come from the same code as a live request's, on a state that holds nothing later than
//! the question. The same goes for its topics and communities, which are fitted along the way.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tagweave_events::{TokenKind, tokens};
use tagweave_storage::Log;

use super::trust::Trial;
use super::{Examples, Task};
use crate::clock::{DAY, HOUR, Moment, WEEK, time};
use crate::error::Result;
use crate::features::{Rows, Sources};
use crate::ids::{PostId, TagId, UserId};
use crate::index::Change;
use crate::ledger::Card;
use crate::model::{Model, Shortlist, Society};
use crate::rank::{Ask, Candidates, Goal};
use crate::settings::Settings;
use crate::state::State;
use crate::texts::{latest_posts, read_texts};
use crate::trends::{Outlook, grows, live_tags};

/// How much history is turned into examples.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The weeks before the held-out days that are trained on.
    pub weeks: u32,
    /// The latest days, which are only checked on. A short history holds out a fifth of itself.
    pub held_out_days: u32,
    /// For each task, about how many questions are trained on, or for a forecast how many rows.
    pub training: [usize; 3],
    /// The same for the held-out days.
    pub held_out: [usize; 3],
    /// For discovery and for drafts, the held-out questions kept for mT5 to be tried on.
    pub trials: [usize; 2],
}

impl Plan {
    /// What a rebuild can afford.
    pub const REBUILD: Self = Self {
        weeks: 12,
        held_out_days: 7,
        training: [3_000, 5_000, 100_000],
        held_out: [500, 800, 40_000],
        trials: [0, 0],
    };
}

/// The examples for one task.
#[derive(Serialize, Deserialize)]
pub struct Lesson {
    /// From before the held-out days.
    pub training: Examples,
    /// With every candidate kept.
    pub held_out: Examples,
    pub(super) trials: Vec<Trial>,
}

/// A lesson for each task, in the order of [`Task::ALL`].
#[derive(Serialize, Deserialize)]
pub struct Lessons(pub [Lesson; 3]);

/// Topics and communities are fitted afresh after this long.
const REFIT: u32 = 13 * WEEK;

/// A wrong candidate is trained on for sure up to this place in some source's list, and ever less often after.
const SURE_PLACES: f32 = 3.0;
const RAREST_KEPT: f32 = 0.05;

/// The share of a forecast's wrong rows that is trained on.
const QUIET_HOURS_KEPT: f32 = 0.15;

/// A post with more tags is stuffing, and no example of a draft.
const MOST_TAGS: usize = 20;

enum Stop {
    /// The start of a day, with the number of users to ask about their coming week.
    Day(usize),
    Hour(usize),
    Draft(PostId),
}

struct Replay<'a> {
    state: &'a mut State,
    log: &'a dyn Log,
    plan: Plan,
    model: Model,
    /// The public posts in order, and how many of them are indexed.
    posts: Vec<(Moment, PostId)>,
    indexed: usize,
    lessons: Lessons,
}

/// `count` of the items, evenly spread.
fn spread<T>(items: Vec<T>, count: usize) -> impl Iterator<Item = T> {
    let total = items.len();
    items
        .into_iter()
        .enumerate()
        .filter(move |(at, _)| (at + 1) * count / total > at * count / total)
        .map(|(_, item)| item)
}

/// A post as the draft that it is an example of.
pub fn without_hashtags(text: &str) -> String {
    let mut draft = String::new();
    let mut rest = text;
    for token in tokens(text).filter(|token| token.kind == TokenKind::Hashtag) {
        let start = token.text.as_ptr().addr() - rest.as_ptr().addr();
        let (before, after) = rest.split_at(start);
        draft.extend([before.trim_end_matches(['#', '＃']), " "]);
        rest = after.split_at(token.text.len()).1;
    }
    draft + rest
}

/// `state` must be compacted and unindexed. It ends with every public post indexed.
pub fn replay(state: &mut State, log: &dyn Log, settings: &Settings, plan: Plan, now: Moment) -> Result<Lessons> {
    let posts = state.ledger.cards().filter(|(_, card)| card.public).map(|(id, card)| (card.time, id)).collect();
    let lesson = |task| Lesson { training: Examples::new(task), held_out: Examples::new(task), trials: Vec::new() };
    let mut replay = Replay {
        state,
        log,
        plan,
        model: Model::default(),
        posts,
        indexed: 0,
        lessons: Lessons(Task::ALL.map(lesson)),
    };
    let stops = replay.stops(now);
    let drafts = stops.iter().filter_map(|(.., stop)| if let Stop::Draft(post) = stop { Some(*post) } else { None });
    let texts =
        read_texts(log, drafts.filter_map(|post| Some((post, replay.state.ledger.whereabouts(post)?))).collect())?;
    let mut fitted: Option<Moment> = None;
    for (count, (at, held_out, stop)) in stops.into_iter().enumerate() {
        replay.index_before((at, if let Stop::Draft(post) = stop { post } else { PostId(0) }));
        if fitted.is_none_or(|fitted| at >= fitted + REFIT) {
            replay.model.society = Society::fit(replay.state, settings, time(at), |_| None);
            fitted = Some(at);
        }
        let seed = settings.seed ^ (count as u64) << 32;
        match stop {
            Stop::Day(users) => replay.ask_users(at, users, held_out, seed)?,
            Stop::Hour(rows) => replay.ask_tags(at, rows, held_out, seed),
            Stop::Draft(post) => replay.ask_draft(post, texts.get(&post).map_or("", String::as_str), held_out, seed),
        }
    }
    replay.index_before((Moment::MAX, PostId(0)));
    Ok(replay.lessons)
}

impl Replay<'_> {
    fn index_before(&mut self, end: (Moment, PostId)) {
        let count = self.posts[self.indexed..].partition_point(|&post| post < end);
        self.state.reindex(Change::Add, self.posts[self.indexed..][..count].iter().map(|&(_, id)| id));
        self.indexed += count;
    }

    fn cards(&self, from: Moment, to: Moment) -> impl Iterator<Item = (PostId, Card)> + '_ {
        let posts = self.posts[self.posts.partition_point(|&(time, _)| time < from)..]
            .iter()
            .take_while(move |&&(time, _)| time < to);
        posts.filter_map(|&(_, id)| Some((id, self.state.ledger.card(id)?)))
    }

    /// When to stop, whether that is in the held-out days, and what to ask.
    fn stops(&self, now: Moment) -> Vec<(Moment, bool, Stop)> {
        let (Some(&(first, _)), Some(&(last, _))) = (self.posts.first(), self.posts.last()) else {
            return Vec::new();
        };
        // Days stay in step with `now`, however long the history has been silent.
        let end = now - now.saturating_sub(last) / DAY * DAY;
        let span = end.saturating_sub(first);
        let split = end - (self.plan.held_out_days * DAY).min(span / 5);
        // The first weeks are too bare to be like the present.
        let start = split.saturating_sub(self.plan.weeks * WEEK).max(first + span / 8);
        let mut stops = Vec::new();

        // A week's answers must all be in by the end, and the training weeks must end before a held-out one starts.
        let last_held_out = end.saturating_sub(WEEK);
        let first_held_out = last_held_out.saturating_sub((end - split).saturating_sub(3 * DAY));
        let days: Vec<Moment> =
            (1..).map_while(|back| end.checked_sub(back * DAY).filter(|&day| day >= start)).collect();
        let kind = |day: Moment| {
            (day + WEEK <= first_held_out)
                .then_some(false)
                .or((first_held_out..=last_held_out).contains(&day).then_some(true))
        };
        for &day in &days {
            let users = kind(day).map_or(0, |held_out| {
                let budget = if held_out { self.plan.held_out } else { self.plan.training };
                budget[Task::Discover as usize]
                    .div_ceil(days.iter().filter(|&&other| kind(other) == Some(held_out)).count())
            });
            stops.push((day, kind(day) == Some(true), Stop::Day(users)));
        }

        for (held_out, from, to, budget) in
            [(false, start, split, self.plan.training), (true, split, end, self.plan.held_out)]
        {
            let hours: Vec<Moment> = (from.div_ceil(HOUR)..to / HOUR).map(|hour| hour * HOUR).collect();
            let rows = budget[Task::Forecast as usize].div_ceil(hours.len().max(1));
            stops.extend(hours.into_iter().filter(|_| rows > 0).map(|hour| (hour, held_out, Stop::Hour(rows))));
            let is_draft = |card: &Card| !card.repost && (1..=MOST_TAGS).contains(&card.content.tag_count());
            let drafts: Vec<_> =
                self.cards(from, to).filter(|(_, card)| is_draft(card)).map(|(id, card)| (card.time, id)).collect();
            stops.extend(
                spread(drafts, budget[Task::Suggest as usize]).map(|(time, id)| (time, held_out, Stop::Draft(id))),
            );
        }
        stops.sort_by_key(|(at, _, stop)| (*at, matches!(stop, Stop::Draft(_))));
        stops
    }

    fn ask_users(&mut self, at: Moment, count: usize, held_out: bool, seed: u64) -> Result<()> {
        self.model.shortlist = Shortlist::of(&self.state.index, at);
        if count == 0 {
            return Ok(());
        }
        let (state, model) = (&*self.state, &self.model);
        let mut adopted: BTreeMap<UserId, Vec<TagId>> = BTreeMap::new();
        for (_, card) in self.cards(at, at + WEEK) {
            let history = &state.index.users[card.user];
            let tags = state.ledger.tags_of(card.content).iter().map(|written| written.tag);
            for tag in tags.filter(|&tag| !history.posts.is_empty() && !history.has_used(tag)) {
                adopted.entry(card.user).or_default().push(tag);
            }
        }
        let mut users: Vec<_> = adopted.into_iter().collect();
        rand::seq::SliceRandom::shuffle(&mut users[..], &mut ChaCha8Rng::seed_from_u64(seed));
        users.truncate(count);
        let asked = users.into_par_iter().enumerate().map(|(place, (user, right))| {
            let ask = Ask::past(state, model, Some(user), at).wanting(Goal::UnusedTags, None);
            (user, Asked::of(&ask, right, held_out, seed ^ place as u64))
        });
        for (user, asked) in asked.collect::<Vec<_>>() {
            let mut texts = Vec::new();
            if self.wants_trial(Task::Discover, held_out) {
                let ask = Ask::past(self.state, &self.model, Some(user), at);
                texts.extend(read_texts(self.log, latest_posts(&ask))?.into_values().rev());
            }
            self.record(asked, held_out, texts, Some(user));
        }
        Ok(())
    }

    fn ask_draft(&mut self, post: PostId, text: &str, held_out: bool, seed: u64) {
        let Some(card) = self.state.ledger.card(post) else { return };
        let draft = without_hashtags(text);
        let right = self.state.ledger.tags_of(card.content).iter().map(|written| written.tag).collect();
        let ask = Ask::past(self.state, &self.model, Some(card.user), card.time).wanting(Goal::AnyTags, Some(&draft));
        let asked = Asked::of(&ask, right, held_out, seed);
        let texts = self.wants_trial(Task::Suggest, held_out).then_some(draft).into_iter().collect();
        self.record(asked, held_out, texts, None);
    }

    fn wants_trial(&self, task: Task, held_out: bool) -> bool {
        let (lesson, wanted) = (&self.lessons.0[task as usize], self.plan.trials[task as usize]);
        held_out
            && lesson.trials.len() < wanted
            && lesson.trials.len() * self.plan.held_out[task as usize] <= lesson.held_out.ends.len() * wanted
    }

    /// `unused_by` is the user whose own tags are not wanted.
    fn record(&mut self, asked: Asked, held_out: bool, texts: Vec<String>, unused_by: Option<UserId>) {
        let lesson = &mut self.lessons.0[asked.examples.task as usize];
        if !texts.is_empty() {
            let names = |tags: &[TagId]| tags.iter().map(|&tag| self.state.ledger.tags.name(tag).to_owned()).collect();
            let used: Vec<_> =
                unused_by.into_iter().flat_map(|user| self.state.index.users[user].used_tags()).collect();
            let question = lesson.held_out.ends.len();
            lesson.trials.push(Trial {
                question,
                texts,
                candidates: names(&asked.candidates),
                right: names(&asked.right),
                used: names(&used),
            });
        }
        if held_out { &mut lesson.held_out } else { &mut lesson.training }.append(&asked.examples);
    }

    fn ask_tags(&mut self, at: Moment, count: usize, held_out: bool, seed: u64) {
        let mut coming: FxHashMap<TagId, u32> = FxHashMap::default();
        for (_, card) in self.cards(at, at + HOUR) {
            self.state
                .ledger
                .tags_of(card.content)
                .iter()
                .for_each(|written| *coming.entry(written.tag).or_default() += 1);
        }
        let ask = Ask::past(self.state, &self.model, None, at);
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let kept = if held_out { 1.0 } else { QUIET_HOURS_KEPT };
        let labelled = live_tags(&ask).map(|tag| {
            let last_hour = ask.index.tags[tag].uses_since(at.saturating_sub(HOUR)).len() as u32;
            (tag, grows(last_hour, coming.get(&tag).copied().unwrap_or(0)))
        });
        let mut tags: Vec<_> = labelled.filter(|&(_, grows)| grows || random.random::<f32>() < kept).collect();
        rand::seq::SliceRandom::shuffle(&mut tags[..], &mut random);
        tags.truncate(count);

        let (mut outlook, mut examples) = (Outlook::new(&ask), Examples::new(Task::Forecast));
        tags.iter().for_each(|&(_, grows)| examples.push_row(grows.into(), -kept.ln(), Sources::default()));
        describe_all(&mut examples, tags.iter().map(|&(tag, _)| tag), |tag, rows| outlook.describe(tag, rows));
        let lesson = &mut self.lessons.0[Task::Forecast as usize];
        if held_out { &mut lesson.held_out } else { &mut lesson.training }.append(&examples);
    }
}

/// Gives a question's rows their features, and closes it.
fn describe_all(
    examples: &mut Examples,
    tags: impl Iterator<Item = TagId>,
    mut describe: impl FnMut(TagId, &mut Rows),
) {
    let mut rows = Rows::naming();
    for tag in tags {
        describe(tag, &mut rows);
        if let Some(columns) = rows.columns.take() {
            examples.columns = columns;
        }
    }
    examples.values = rows.values;
    examples.end_question();
}

/// One question about a user or a draft.
struct Asked {
    examples: Examples,
    candidates: Vec<TagId>,
    right: Vec<TagId>,
}

impl Asked {
    fn of(ask: &Ask, mut right: Vec<TagId>, held_out: bool, seed: u64) -> Self {
        right.sort_unstable();
        right.dedup();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (mut examples, mut kept) = (Examples::new(ask.either(Task::Discover, Task::Suggest)), Vec::new());
        Candidates::gather(ask, |candidates| {
            let is_right = |tag: TagId| right.binary_search(&tag).is_ok();
            // With no right candidate there is nothing to learn, though a held-out question still counts as missed.
            if !held_out && !candidates.list.iter().any(|candidate| is_right(candidate.tag)) {
                return;
            }
            for candidate in &candidates.list {
                let chance = if held_out || is_right(candidate.tag) {
                    1.0
                } else {
                    (SURE_PLACES / (candidate.place + 1) as f32).clamp(RAREST_KEPT, 1.0)
                };
                if random.random::<f32>() < chance {
                    examples.push_row(
                        f32::from(is_right(candidate.tag)) / right.len() as f32,
                        -chance.ln(),
                        candidate.proposers,
                    );
                    kept.push(candidate.tag);
                }
            }
            describe_all(&mut examples, kept.iter().copied(), |tag, rows| candidates.describe(tag, rows));
        });
        Self { examples, candidates: kept, right }
    }
}
