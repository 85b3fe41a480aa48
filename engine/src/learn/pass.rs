//! The questions that a replay asks at each of its stops, and their right answers.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tagweave_storage::Log;

use super::asked::{Asked, without_hashtags};
use super::lesson::Student;
use super::trust::Trial;
use super::{Examples, Plan, Task};
use crate::clock::{HOUR, Moment, WEEK};
use crate::error::Result;
use crate::features::Sources;
use crate::ids::{Id, PostId, TagId, UserId};
use crate::ledger::Card;
use crate::model::{Model, Shortlist};
use crate::packed::Table;
use crate::rank::{Ask, Goal};
use crate::state::State;
use crate::texts::{latest_posts, read_texts};
use crate::trends::{Outlook, grows, live_tags};

/// A post with more tags is stuffing, and no example of a draft.
const MOST_TAGS: usize = 20;

/// The share of a forecast's wrong rows that is trained on.
const QUIET_HOURS_KEPT: f32 = 0.15;

/// A replay under way.
pub struct Pass<'a, S> {
    pub state: &'a mut State,
    log: &'a dyn Log,
    plan: Plan,
    pub model: Model,
    /// How many post ids have been passed.
    indexed: usize,
    students: &'a mut [S; 3],
    /// For each task, how many held-out questions there have been, and those kept for mT5.
    held_out: [usize; 3],
    pub trials: [Vec<Trial>; 3],
}

impl<'a, S: Student> Pass<'a, S> {
    pub fn new(state: &'a mut State, log: &'a dyn Log, plan: Plan, students: &'a mut [S; 3]) -> Self {
        let (model, held_out, trials) = Default::default();
        Self { state, log, plan, model, indexed: 0, students, held_out, trials }
    }

    pub fn index_before(&mut self, end: usize) {
        self.state.index_all((self.indexed..end).map(PostId::new), true);
        self.indexed = self.indexed.max(end);
    }

    /// The public posts of a span, in order.
    pub fn public(&self, from: Moment, to: Moment) -> impl DoubleEndedIterator<Item = (PostId, &Card)> + Clone {
        let posts = (self.state.ledger.posts_before(from)..self.state.ledger.posts_before(to)).map(PostId::new);
        posts.map(|id| (id, &self.state.ledger.cards()[id])).filter(|(_, card)| card.is_public())
    }

    pub fn drafts(&self, from: Moment, to: Moment) -> impl Iterator<Item = (Moment, PostId)> + Clone {
        let is_draft = |card: &Card| !card.is_repost() && (1..=MOST_TAGS).contains(&card.content.tag_count());
        self.public(from, to).filter(move |(_, card)| is_draft(card)).map(|(id, card)| (card.time, id))
    }

    /// A sample of the known users who take up a tag in the week from `at`, each with the tags that they take up.
    fn adopters(&self, at: Moment, count: usize, seed: u64) -> Vec<(UserId, Vec<TagId>)> {
        let State { ledger, index } = &*self.state;
        let adopted = |card: &Card| {
            let history = &index.users[card.user];
            ledger.tag_ids_of(card.content).filter(|&tag| !history.posts.is_empty() && !history.has_used(tag))
        };
        let mut adopts: Table<UserId, bool> = Table::of_defaults(ledger.users.len());
        for (_, card) in self.public(at, at + WEEK) {
            adopts[card.user] = adopts[card.user] || adopted(card).next().is_some();
        }
        let mut users: Vec<UserId> = adopts.ids().filter(|&user| adopts[user]).collect();
        users.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        users.truncate(count);
        let mut tags: FxHashMap<UserId, Vec<TagId>> = users.iter().map(|&user| (user, Vec::new())).collect();
        for (_, card) in self.public(at, at + WEEK) {
            tags.entry(card.user).and_modify(|tags| tags.extend(adopted(card)));
        }
        users.into_iter().filter_map(|user| tags.remove_entry(&user)).collect()
    }

    pub fn ask_users(&mut self, at: Moment, count: usize, held_out: bool, seed: u64) -> Result<()> {
        self.model.shortlist = Shortlist::of(&self.state.index, at);
        if count == 0 {
            return Ok(());
        }
        let (state, model) = (&*self.state, &self.model);
        let users = self.adopters(at, count, seed);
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
            self.record(asked, held_out, texts, Some(user))?;
        }
        Ok(())
    }

    pub fn ask_draft(&mut self, post: PostId, text: &str, held_out: bool, seed: u64) -> Result<()> {
        let Some(card) = self.state.ledger.card(post) else { return Ok(()) };
        let draft = without_hashtags(text);
        let right = self.state.ledger.tag_ids_of(card.content).collect();
        let ask = Ask::past(self.state, &self.model, Some(card.user), card.time).wanting(Goal::AnyTags, Some(&draft));
        let asked = Asked::of(&ask, right, held_out, seed);
        let texts = self.wants_trial(Task::Suggest, held_out).then_some(draft).into_iter().collect();
        self.record(asked, held_out, texts, None)
    }

    fn wants_trial(&self, task: Task, held_out: bool) -> bool {
        let (kept, wanted) = (self.trials[task as usize].len(), self.plan.trials[task as usize]);
        held_out && kept < wanted && kept * self.plan.held_out[task as usize] <= self.held_out[task as usize] * wanted
    }

    /// `unused_by` is the user whose own tags are not wanted.
    fn record(&mut self, asked: Asked, held_out: bool, texts: Vec<String>, unused_by: Option<UserId>) -> Result<()> {
        if !texts.is_empty() {
            let task = asked.examples.task as usize;
            let names = |tags: &[TagId]| tags.iter().map(|&tag| self.state.ledger.tags.name(tag).to_owned()).collect();
            let used: Vec<_> =
                unused_by.into_iter().flat_map(|user| self.state.index.users[user].used_tags()).collect();
            self.trials[task].push(Trial {
                question: self.held_out[task],
                texts,
                candidates: names(&asked.candidates),
                right: names(&asked.right),
                used: names(&used),
            });
        }
        self.hand_over(asked.examples, held_out)
    }

    fn hand_over(&mut self, examples: Examples, held_out: bool) -> Result<()> {
        let task = examples.task as usize;
        if !held_out {
            return self.students[task].study(examples);
        }
        self.held_out[task] += examples.ends.len();
        self.students[task].sit(examples)
    }

    pub fn ask_tags(&mut self, at: Moment, count: usize, held_out: bool, seed: u64) -> Result<()> {
        let mut coming: FxHashMap<TagId, u32> = FxHashMap::default();
        for (_, card) in self.public(at, at + HOUR) {
            self.state.ledger.tags_of(card.content).for_each(|written| *coming.entry(written.tag).or_default() += 1);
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
        self.hand_over(examples, held_out)
    }
}
