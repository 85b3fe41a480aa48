//! The lists of tags that can be asked for.

use crate::clock::time;
use crate::engine::{Engine, World};
use crate::error::Result;
use crate::features::Source;
use crate::query::{MAX_FORECAST_LIMIT, MAX_LIMIT, Method, Query};
use crate::rank::{Ask, Goal, by_community, by_learning, complete, related};
use crate::reply::{RankedTag, RankedTags};
use crate::texts::{latest_posts, read_texts};
use crate::trends::{TagHour, forecast, live_tags, rising};
use crate::writer::merged;

impl Engine {
    /// Tags that the user has not used, for a draft if there is one. An unknown user gets what is popular now.
    pub fn recommend(&self, user: &str, draft: Option<&str>, query: &Query) -> Result<RankedTags> {
        self.ranked(Some(user), Goal::UnusedTags, draft.filter(|draft| !draft.trim().is_empty()), query)
    }

    /// Tags for a draft, the user's own included, and none that it has already.
    pub fn suggest(&self, user: Option<&str>, draft: &str, query: &Query) -> Result<RankedTags> {
        self.ranked(user, Goal::AnyTags, Some(draft), query)
    }

    /// Tags that start with `prefix`: the exact match, the user's own, those that fit them, and one-offs last.
    pub fn complete(&self, user: Option<&str>, prefix: &str, query: &Query) -> Result<RankedTags> {
        query.check(MAX_LIMIT, prefix)?;
        self.list(user, query, |ask| complete(&ask.wanting(Goal::AnyTags, Some("")), prefix))
    }

    /// Tags that people write beside `tag`.
    pub fn related(&self, user: Option<&str>, tag: &str, query: &Query) -> Result<RankedTags> {
        query.check(MAX_LIMIT, tag)?;
        self.list(user, query, |ask| Ok(related(&ask, tag)))
    }

    /// Tags whose distinct authors have risen above their usual number. With a user, those in their community.
    pub fn trends(&self, user: Option<&str>, query: &Query) -> Result<RankedTags> {
        query.check(MAX_LIMIT, "")?;
        self.list(user, query, |ask| Ok(rising(&ask)))
    }

    /// The tags of the last day that at least `min_authors` wrote, each scored with the chance that the coming hour
    /// has at least one use of it, and half as many again as the last hour.
    pub fn forecast(&self, min_authors: u32, query: &Query) -> Result<RankedTags> {
        query.check(MAX_FORECAST_LIMIT, "")?;
        self.list(None, query, |ask| forecast(&ask, min_authors))
    }

    /// The hashtag-hour table for the hour that ends at `at`: the identity and the row of each tag of the last day.
    pub fn hour_table(&self, at: Option<tagweave_events::Time>) -> Vec<(String, TagHour)> {
        let World { state, model, .. } = &*self.world.read();
        let ask = Ask::live(state, model, None, &Query { at, ..Query::default() });
        live_tags(&ask).map(|tag| (ask.ledger.tags.name(tag).to_owned(), TagHour::of(&ask, tag))).collect()
    }

    fn list(
        &self,
        user: Option<&str>,
        query: &Query,
        rank: impl FnOnce(Ask) -> Result<Vec<RankedTag>>,
    ) -> Result<RankedTags> {
        let World { state, model, .. } = &*self.world.read();
        let ask = Ask::live(state, model, user, query);
        Ok(RankedTags { as_of: time(ask.now), tags: rank(ask)?, skipped: Vec::new() })
    }

    fn ranked(&self, user: Option<&str>, goal: Goal, draft: Option<&str>, query: &Query) -> Result<RankedTags> {
        query.check(MAX_LIMIT, draft.unwrap_or_default())?;
        let generated = self.generate(user, draft, query);
        let skipped = generated.is_none().then_some(Source::Generator).into_iter().collect();
        let generated = generated.unwrap_or_default();
        let list = self.list(user, query, |ask| match query.method {
            Method::Learned => by_learning(&ask.wanting(goal, draft), &generated),
            Method::Community => Ok(by_community(&ask.wanting(goal, draft), &generated)),
        })?;
        Ok(RankedTags { skipped, ..list })
    }

    /// mT5's tags for the draft, or else for the user's latest posts. No lock is held while it writes.
    /// `None` if it cannot run.
    fn generate(&self, user: Option<&str>, draft: Option<&str>, query: &Query) -> Option<Vec<String>> {
        let Some(generator) = &self.generator else { return Some(Vec::new()) };
        let posts = if draft.is_none() {
            let World { state, model, .. } = &*self.world.read();
            latest_posts(&Ask::live(state, model, user, query))
        } else {
            Vec::new()
        };
        let posts = match read_texts(&*self.log, posts) {
            Ok(posts) => posts,
            Err(cause) => {
                tracing::debug!("the generator is skipped, since the user's posts cannot be read: {cause}");
                return None;
            }
        };
        let texts: Vec<&str> =
            posts.values().rev().map(String::as_str).chain(draft).filter(|text| !text.trim().is_empty()).collect();
        if texts.is_empty() { Some(Vec::new()) } else { generator.write(&texts).map(merged) }
    }
}
