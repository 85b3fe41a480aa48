//! What may be shown to whom. Every list passes through here.

use tagweave_events::tag_key;

use super::{Ask, Goal};
use crate::features::Sources;
use crate::ids::{TagId, UserId};

/// The latest uses from which a tag's languages are judged.
const LANGUAGE_SAMPLE: usize = 60;

/// A tag is in use in a language that has at least one in this many of its posts.
const LANGUAGE_ONE_IN: usize = 10;

/// The places at the head of a discovery list that a lone stranger's tag cannot have.
const GUARDED_PLACES: usize = 10;

impl Ask<'_> {
    /// Whether what this person does in public counts for the user.
    #[inline]
    pub fn hears(&self, other: UserId) -> bool {
        !self.controls.blocks.is_on(other)
    }

    pub fn has_used(&self, tag: TagId) -> bool {
        self.history().is_some_and(|history| history.has_used(tag))
    }

    /// Whether the user could know of the tag: from their own posts, or from public ones that they have not blocked.
    pub fn knows(&self, tag: TagId) -> bool {
        let history = &self.index.tags[tag];
        let blocked = self.controls.blocks.keys().len();
        history.users.len() > blocked || history.latest_users().any(|(_, user)| self.hears(user)) || self.has_used(tag)
    }

    fn forbids(&self, tag: TagId) -> bool {
        self.moderated && self.ledger.bans.is_on(tag) || self.controls.dismissed.is_on(tag)
    }

    pub fn allows(&self, tag: TagId) -> bool {
        let used = self.goal == Goal::UnusedTags && self.has_used(tag);
        let excluded = !self.excluded.is_empty() && self.excluded.contains(self.ledger.tags.name(tag));
        !(used || excluded || self.forbids(tag)) && self.knows(tag) && self.is_in_language(tag)
    }

    /// What may be made of a tag that mT5 wrote. One that nobody has used is offered only for a draft.
    pub fn admit(&self, spelling: &str) -> Option<Offer> {
        match self.ledger.tag(spelling) {
            Some(tag) if self.has_used(tag) || !self.index.tags[tag].uses.is_empty() => {
                self.allows(tag).then_some(Offer::Known(tag))
            }
            Some(tag) if self.forbids(tag) => None,
            _ => {
                let key = tag_key(spelling);
                (self.draft.is_some() && !self.excluded.contains(&key))
                    .then(|| Offer::Invented { key, spelling: spelling.to_owned() })
            }
        }
    }

    /// Posts that name no language say nothing either way.
    fn is_in_language(&self, tag: TagId) -> bool {
        let Some(wanted) = self.language else { return true };
        let public = self.index.tags[tag].uses.iter().rev().take(LANGUAGE_SAMPLE).map(|one| one.post);
        let own = self.history().into_iter().flat_map(|history| history.uses_of(tag, 3));
        let languages = public.chain(own).map(|post| self.cards[post].language).filter(|language| language.is_known());
        let (named, matching) = languages
            .fold((0, 0), |(named, matching), language| (named + 1, matching + usize::from(language == wanted)));
        matching * LANGUAGE_ONE_IN >= named
    }

    /// Whether one account alone uses the tag, and the user has no tie to that account.
    fn is_pushed(&self, tag: TagId) -> bool {
        let mut users = self.index.tags[tag].latest_users().map(|(_, user)| user).filter(|&user| self.hears(user));
        let (Some(only), None) = (users.next(), users.next()) else { return false };
        !self.follows(only) && !self.own_posts().take(200).any(|(_, card)| card.source == Some(only))
    }

    /// Cuts a sorted list to the limit. In discovery, tags that a lone stranger pushes first leave its head.
    pub fn cut(&self, ranked: impl IntoIterator<Item = (Offer, f32, Sources)>) -> Vec<(Offer, f32, Sources)> {
        let mut ranked = ranked.into_iter();
        let (mut head, mut held) = (Vec::new(), Vec::new());
        while self.draft.is_none() && head.len() < GUARDED_PLACES {
            let Some(entry) = ranked.next() else { break };
            if matches!(entry.0, Offer::Known(tag) if self.is_pushed(tag)) {
                held.push(entry)
            } else {
                head.push(entry)
            }
        }
        let ceiling = head.last().map_or(f32::MAX, |entry| entry.1);
        let held = held.into_iter().map(|(offer, score, sources)| (offer, score.min(ceiling), sources));
        head.into_iter().chain(held).chain(ranked).take(self.limit).collect()
    }
}

/// A tag that can go into a list.
#[derive(Clone, PartialEq)]
pub enum Offer {
    Known(TagId),
    Invented { key: String, spelling: String },
}
