//! Copies the surviving facts into a ledger whose ids depend on those facts alone.
//!
//! Users, tags and terms are numbered alphabetically and posts by time, so whatever is computed from the copy
//! is the same however the events arrived. Nothing deleted or expired is carried over, names included.

use super::post::{Slot, Stored};
use super::{Content, Ledger, NamedLink, User, Written};
use crate::clock::Moment;
use crate::ids::{Id, PostId, SpellingId, Table, TagId, TermId, UserId};
use crate::names::Names;

/// The ids that the surviving facts refer to.
struct Marks {
    users: Table<UserId, bool>,
    tags: Table<TagId, bool>,
    spellings: Table<SpellingId, bool>,
    terms: Table<TermId, bool>,
    originals: Table<PostId, bool>,
}

fn unmarked<I: Id>(names: &Names<I>) -> Table<I, bool> {
    (0..names.len()).map(|_| false).collect()
}

fn renumbered<I: Id>(ids: &Table<I, Option<I>>, old: I) -> I {
    ids[old].expect("every id that a surviving fact uses is marked")
}

impl Ledger {
    /// The copy, without the posts before `horizon`.
    pub fn compacted(&self, horizon: Moment) -> Self {
        let slots: Table<PostId, Slot> = self.posts.iter().map(|(id, _)| self.surviving_slot(id, horizon)).collect();
        let marks = self.mark(&slots);
        let user_order = self.user_names.alphabetical(&marks.users);
        let (user_names, users) = self.user_names.renumber(&user_order);
        let (tag_names, tags) = self.tags.renumber(&self.tags.alphabetical(&marks.tags));
        let (spelling_names, spellings) = self.spellings.renumber(&self.spellings.alphabetical(&marks.spellings));
        let (term_names, terms) = self.terms.renumber(&self.terms.alphabetical(&marks.terms));
        let post_order = self.post_order(&slots, &marks);
        let (post_names, posts) = self.post_names.renumber(&post_order);

        let living = |user: UserId| users[user].filter(|_| !self.users[user].deleted);
        let expired =
            |(id, slot): (PostId, &Slot)| matches!(slot, Slot::Unseen) && !matches!(self.posts[id], Slot::Unseen);
        let mut new = Self {
            position: self.position,
            horizon,
            needs_erasing: self.needs_erasing || slots.iter().any(expired),
            cursors: self.cursors.clone(),
            bans: self.bans.renumber(|tag| tags[tag]),
            users: user_order.iter().map(|&id| self.users[id].renumbered(living, &tags)).collect(),
            named_links: (self.named_links.iter())
                .filter_map(|((user, relation, id), named)| {
                    let named = NamedLink { target: named.target.and_then(living), undone: named.undone };
                    Some(((living(*user)?, *relation, id.clone()), named))
                })
                .collect(),
            user_names,
            post_names,
            tags: tag_names,
            spellings: spelling_names,
            terms: term_names,
            ..Self::default()
        };
        (0..user_order.len()).for_each(|index| new.note_handle(UserId::new(index)));
        new.posts.grow(post_order.len());
        for (index, &old) in post_order.iter().enumerate() {
            let Slot::Live(post) = &slots[old] else {
                new.posts[PostId::new(index)] = slots[old].clone();
                continue;
            };
            let written = self.tags_of(post.content).iter().map(|written| Written {
                tag: renumbered(&tags, written.tag),
                spelling: renumbered(&spellings, written.spelling),
                word: written.word.map(|term| renumbered(&terms, term)),
            });
            let content = new.contents.push(
                post.content,
                written,
                self.all_terms_of(post.content).map(|term| renumbered(&terms, term)),
            );
            let (user, source) = (renumbered(&users, post.user), post.source.map(|user| renumbered(&users, user)));
            let original = post.original.map(|id| renumbered(&posts, id));
            new.store(PostId::new(index), Stored { user, source, original, content, ..post.clone() });
        }
        new
    }

    fn surviving_slot(&self, id: PostId, horizon: Moment) -> Slot {
        match &self.posts[id] {
            Slot::Deleted(time) if *time >= horizon => Slot::Deleted(*time),
            Slot::Unseen | Slot::Deleted(_) => Slot::Unseen,
            Slot::Live(post) if post.time < horizon => Slot::Unseen,
            Slot::Live(post) if self.card(id).is_none() => Slot::Deleted(post.time),
            // A repost expires with its original, which alone says who may see it.
            Slot::Live(post) if self.chain(post).any(|link| link.time < horizon) => Slot::Deleted(post.time),
            Slot::Live(post) => {
                let content: Content = if self.is_open(post) { post.content } else { post.content.tags_only() };
                Slot::Live(Stored { content, ..post.clone() })
            }
        }
    }

    fn mark(&self, slots: &Table<PostId, Slot>) -> Marks {
        let mut marks = Marks {
            users: unmarked(&self.user_names),
            tags: unmarked(&self.tags),
            spellings: unmarked(&self.spellings),
            terms: unmarked(&self.terms),
            originals: unmarked(&self.post_names),
        };
        for (_, slot) in slots.iter() {
            let Slot::Live(post) = slot else { continue };
            [Some(post.user), post.source].into_iter().flatten().for_each(|user| marks.users[user] = true);
            post.original.into_iter().for_each(|id| marks.originals[id] = true);
            self.all_terms_of(post.content).for_each(|term| marks.terms[term] = true);
            for written in self.tags_of(post.content) {
                (marks.tags[written.tag], marks.spellings[written.spelling]) = (true, true);
                written.word.into_iter().for_each(|term| marks.terms[term] = true);
            }
        }
        for (id, user) in self.users.iter() {
            marks.users[id] |= user.has_facts();
            user.follows.keys().chain(user.blocks.keys()).for_each(|target| marks.users[target] = true);
            user.dismissed.keys().for_each(|tag| marks.tags[tag] = true);
        }
        self.named_links.keys().for_each(|(user, ..)| marks.users[*user] = true);
        self.bans.keys().for_each(|tag| marks.tags[tag] = true);
        marks
    }

    /// Live posts by time, then the ids that are only remembered. Ties go by id, numbers in their numeric order.
    fn post_order(&self, slots: &Table<PostId, Slot>, marks: &Marks) -> Vec<PostId> {
        let mut order: Vec<(Moment, PostId)> = (slots.iter())
            .filter_map(|(id, slot)| match slot {
                Slot::Live(post) => Some((post.time, id)),
                Slot::Unseen if !marks.originals[id] => None,
                Slot::Unseen | Slot::Deleted(_) => Some((Moment::MAX, id)),
            })
            .collect();
        let name = |id| (self.post_names.name(id).len(), self.post_names.name(id));
        order.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| name(a.1).cmp(&name(b.1))));
        order.into_iter().map(|(_, id)| id).collect()
    }
}

impl User {
    pub fn has_facts(&self) -> bool {
        let flags =
            [self.suspended.value.is_some(), self.opt_out.value.is_some(), self.age.value.is_some(), self.deleted];
        flags.contains(&true)
            || self.handle.value.is_some()
            || self.location.value.is_some()
            || self.follows.keys().chain(self.blocks.keys()).next().is_some()
            || self.dismissed.keys().next().is_some()
    }

    fn renumbered(&self, living: impl Fn(UserId) -> Option<UserId> + Copy, tags: &Table<TagId, Option<TagId>>) -> Self {
        Self {
            deleted: self.deleted,
            suspended: self.suspended.clone(),
            opt_out: self.opt_out.clone(),
            handle: self.handle.clone(),
            location: self.location.clone(),
            age: self.age.clone(),
            follows: self.follows.renumber(living),
            blocks: self.blocks.renumber(living),
            dismissed: self.dismissed.renumber(|tag| tags[tag]),
            followers: self.followers.iter().copied().filter_map(living).collect(),
            posts: Vec::new(),
        }
    }
}
