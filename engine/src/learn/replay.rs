//! Indexes the public posts in order, stopping to ask the questions that the later ones answer.
//!
//! An example's features come from the same code as a live request's, on a state that holds nothing later than
//! the question. The same goes for its topics and communities, which are fitted along the way.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use tagweave_storage::Log;

use super::asked::{Asked, without_hashtags};
use super::plan::{About, Plan, Stop};
use super::trust::Trial;
use super::{Examples, Task};
use crate::clock::{HOUR, Moment, WEEK, time};
use crate::error::Result;
use crate::features::Sources;
use crate::ids::{PostId, TagId, UserId};
use crate::index::Change;
use crate::ledger::Card;
use crate::model::{Model, Shortlist, Society};
use crate::rank::{Ask, Goal};
use crate::settings::Settings;
use crate::state::State;
use crate::texts::{latest_posts, read_texts};
use crate::trends::{Outlook, grows, live_tags};

/// The examples for one task.
#[derive(Serialize, Deserialize)]
pub struct Lesson {
    /// From before the held-out days.
    pub training: Examples,
    /// With every candidate kept.
    pub held_out: Examples,
    pub(super) trials: Vec<Trial>,
}

impl Lesson {
    fn add(&mut self, examples: &Examples, held_out: bool) {
        if held_out { self.held_out.append(examples) } else { self.training.append(examples) }
    }
}

/// A lesson for each task, in the order of [`Task::ALL`].
#[derive(Serialize, Deserialize)]
pub struct Lessons(pub [Lesson; 3]);

/// A post with more tags is stuffing, and no example of a draft.
const MOST_TAGS: usize = 20;

/// Topics and communities are fitted afresh after this long.
const REFIT: u32 = 13 * WEEK;

/// The share of a forecast's wrong rows that is trained on.
const QUIET_HOURS_KEPT: f32 = 0.15;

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
    let span = replay.posts.first().zip(replay.posts.last()).map(|(first, last)| (first.0, last.0));
    let stops = span.map(|span| plan.stops(span, now, |from, to| replay.drafts(from, to))).unwrap_or_default();
    let drafts = stops.iter().filter_map(|stop| if let About::Draft(post) = stop.about { Some(post) } else { None });
    let texts =
        read_texts(log, drafts.filter_map(|post| Some((post, replay.state.ledger.whereabouts(post)?))).collect())?;
    let mut fitted: Option<Moment> = None;
    for (count, Stop { at, held_out, about }) in stops.into_iter().enumerate() {
        replay.index_before((at, if let About::Draft(post) = about { post } else { PostId(0) }));
        if fitted.is_none_or(|fitted| at >= fitted + REFIT) {
            replay.model.society = Society::fit(replay.state, settings, time(at), |_| None);
            fitted = Some(at);
        }
        let seed = settings.seed ^ (count as u64) << 32;
        match about {
            About::Users(users) => replay.ask_users(at, users, held_out, seed)?,
            About::Tags(rows) => replay.ask_tags(at, rows, held_out, seed),
            About::Draft(post) => replay.ask_draft(post, texts.get(&post).map_or("", String::as_str), held_out, seed),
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

    fn drafts(&self, from: Moment, to: Moment) -> Vec<(Moment, PostId)> {
        let is_draft = |card: &Card| !card.repost && (1..=MOST_TAGS).contains(&card.content.tag_count());
        self.cards(from, to).filter(|(_, card)| is_draft(card)).map(|(id, card)| (card.time, id)).collect()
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
        users.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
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
        lesson.add(&asked.examples, held_out);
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
        tags.shuffle(&mut random);
        tags.truncate(count);

        let (mut outlook, mut examples) = (Outlook::new(&ask), Examples::new(Task::Forecast));
        tags.iter().for_each(|&(_, grows)| examples.push_row(grows.into(), -kept.ln(), Sources::default()));
        examples.describe_question(|rows| tags.iter().for_each(|&(tag, _)| outlook.describe(tag, rows)));
        self.lessons.0[Task::Forecast as usize].add(&examples, held_out);
    }
}
