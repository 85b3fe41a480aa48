//! One question, with all that it may be answered from.

use rustc_hash::FxHashSet;
use tagweave_events::{Language, Time, hashtags, tag_key};

use super::draft::Draft;
use crate::clock::Moment;
use crate::ids::{PostId, UserId};
use crate::index::{Index, UserHistory};
use crate::learn::Task;
use crate::ledger::{Card, Cards, Controls, Ledger, NO_CONTROLS, User};
use crate::model::Model;
use crate::query::Query;
use crate::state::State;

/// Whether the user's own tags are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    UnusedTags,
    AnyTags,
}

pub struct Ask<'a> {
    pub ledger: &'a Ledger,
    pub cards: &'a Cards,
    pub index: &'a Index,
    pub model: &'a Model,
    /// `None` if nobody is named, or nothing is known of them.
    pub user: Option<UserId>,
    pub now: Moment,
    /// Follows and profiles dated after this are left out.
    pub until: Time,
    pub goal: Goal,
    pub draft: Option<Draft<'a>>,
    pub limit: usize,
    pub language: Option<Language>,
    /// The identities of the tags that the request rules out.
    pub excluded: FxHashSet<String>,
    /// Whether bans apply. In training they do not, or they would shape others' lists.
    pub moderated: bool,
    /// The user's blocks and dismissals, and in training none.
    pub controls: &'a Controls,
}

impl<'a> Ask<'a> {
    /// A question from a user.
    pub fn live(state: &'a State, model: &'a Model, user: Option<&str>, query: &Query) -> Self {
        let user =
            user.and_then(|name| state.ledger.user_names.get(name)).filter(|&id| !state.ledger.users[id].deleted);
        Self {
            until: Time::from_micros(i64::MAX),
            limit: query.limit,
            language: query.lang.filter(|language| language.is_known()),
            excluded: query.exclude.iter().map(|tag| tag_key(tag)).collect(),
            moderated: true,
            controls: user.map_or(&NO_CONTROLS, |user| state.ledger.users[user].controls()),
            ..Self::past(state, model, user, state.now(query.at))
        }
    }

    /// A question as it would have been asked at `now`, of a state indexed up to then.
    pub fn past(state: &'a State, model: &'a Model, user: Option<UserId>, now: Moment) -> Self {
        Self {
            ledger: &state.ledger,
            cards: state.ledger.cards(),
            index: &state.index,
            model,
            user,
            now,
            until: crate::clock::time(now),
            goal: Goal::AnyTags,
            draft: None,
            limit: 0,
            language: None,
            excluded: FxHashSet::default(),
            moderated: false,
            controls: &NO_CONTROLS,
        }
    }

    pub fn wanting(self, goal: Goal, draft: Option<&'a str>) -> Self {
        let mut ask = Self { goal, ..self };
        if let Some(text) = draft {
            ask.excluded.extend(hashtags(text).map(tag_key));
            ask.draft = Some(Draft::read(&ask, text));
        }
        ask
    }

    pub fn account(&self) -> Option<&'a User> {
        self.user.map(|user| &self.ledger.users[user])
    }

    pub fn history(&self) -> Option<&'a UserHistory> {
        self.user.map(|user| &self.index.users[user])
    }

    /// The user's posts of every visibility, newest first.
    pub fn own_posts(&self) -> impl Iterator<Item = (PostId, &'a Card)> + use<'a> {
        let cards = self.cards;
        self.history().into_iter().flat_map(move |history| history.posts.cards_newest_first(cards))
    }

    /// Tagged public posts, newest first: those in one language, or all.
    pub fn latest(&self, language: Option<Language>) -> impl Iterator<Item = (PostId, &'a Card)> + use<'a> {
        self.index.stream_in(language).cards_newest_first(self.cards)
    }

    /// The times of the first and the newest public post.
    pub fn span(&self) -> Option<(Moment, Moment)> {
        self.index.span(self.cards)
    }

    pub fn age(&self, time: Moment) -> u32 {
        self.now.saturating_sub(time)
    }

    pub fn follows(&self, other: UserId) -> bool {
        self.account().is_some_and(|user| user.follows.is_on(other))
    }

    /// The ranker that answers it.
    pub fn task(&self) -> Task {
        self.either(Task::Discover, Task::Suggest)
    }

    /// One value for discovery and another for drafts.
    pub fn either<T>(&self, without_draft: T, with_draft: T) -> T {
        if self.draft.is_some() { with_draft } else { without_draft }
    }
}
