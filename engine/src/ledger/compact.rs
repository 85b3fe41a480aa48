//! Copies the surviving facts into a ledger whose ids depend on those facts alone.
//!
//! Users, tags and terms are numbered alphabetically and posts by time, so whatever is computed from the copy
//! is the same however the events arrived. Nothing deleted or expired is carried over, names included.

use std::mem::take;
use std::ops::Range;

use super::posts::{Slot, Stored};
use super::{Card, Content, Controls, Ledger, User, Written};
use crate::clock::Moment;
use crate::ids::{Id, PostId, SpellingId, TagId, TermId, UserId};
use crate::packed::{Names, Table};

/// What survives, and the ids that it refers to.
struct Marks {
    users: Table<UserId, bool>,
    tags: Table<TagId, bool>,
    spellings: Table<SpellingId, bool>,
    terms: Table<TermId, bool>,
    /// Live posts by time, then the ids that are only remembered.
    posts: Vec<PostId>,
    /// Whether retention has taken a post.
    expired: bool,
}

type NewIds<I> = Table<I, Option<I>>;

fn renumbered<I: Id>(ids: &NewIds<I>, old: I) -> I {
    ids[old].expect("every id that a surviving fact uses is marked")
}

fn alphabetical<I: Id>(names: &Names<I>, kept: &Table<I, bool>) -> (Names<I>, NewIds<I>) {
    names.renumber(&names.alphabetical(kept))
}

impl Ledger {
    /// The copy, without the posts before `horizon`. Each part of this ledger is freed as soon as it has been copied.
    pub fn compacted(mut self, horizon: Moment) -> Self {
        let marks = self.mark(horizon);
        let user_order = self.user_names.alphabetical(&marks.users);
        let (user_names, users) = self.user_names.renumber(&user_order);
        let (tag_names, tags) = alphabetical(&self.tags, &marks.tags);
        let (spelling_names, spellings) = alphabetical(&self.spellings, &marks.spellings);
        let (term_names, terms) = alphabetical(&self.terms, &marks.terms);
        let (post_names, posts) = take(&mut self.post_names).renumber(&marks.posts);

        let living: NewIds<UserId> = users.iter().map(|(old, new)| new.filter(|_| !self.users[old].deleted)).collect();
        let mut new = Self {
            position: self.position,
            horizon,
            needs_erasing: self.needs_erasing || marks.expired,
            cursors: take(&mut self.cursors),
            bans: take(&mut self.bans),
            users: user_order.iter().map(|&id| take(&mut self.users[id]).renumbered(&living, &tags)).collect(),
            named_links: take(&mut self.named_links).renumbered(|user| living[user]),
            user_names,
            post_names,

            tags: tag_names,
            spellings: spelling_names,
            terms: term_names,
            ..Self::default()
        };
        self.users = Table::default();
        new.bans.renumber(|tag| tags[tag]);
        new.users.ids().for_each(|id| new.note_handle(id));

        new.contents = self.contents.emptied();
        let mut copy = |post: Stored| {
            let written = self.tags_of(post.content).map(|written| Written {
                tag: renumbered(&tags, written.tag),
                spelling: renumbered(&spellings, written.spelling),
                word: written.word.map(|term| renumbered(&terms, term)),
                ..written
            });
            let words = self.all_terms_of(post.content).map(|term| renumbered(&terms, term));
            Content::store(&mut new.contents, post.content.counts, written, words)
        };
        let copied = |&old: &PostId| self.surviving_slot(old, horizon).live().map(&mut copy).unwrap_or_default();
        let contents: Vec<Content> = marks.posts.iter().map(copied).collect();
        self.contents = Default::default();

        new.posts.grow(marks.posts.len());
        for ((id, &old), content) in new.cards().ids().zip(&marks.posts).zip(contents) {
            match self.surviving_slot(old, horizon) {
                Slot::Live(post) => {
                    let user = renumbered(&users, post.user);
                    let source = post.source.map(|user| renumbered(&users, user));
                    let original = post.original.map(|id| renumbered(&posts, id));
                    new.store(id, Stored { user, source, original, content, ..post });
                }
                other => new.posts.put(id, other),
            }
        }
        new.cards().ids().for_each(|id| new.draw_card(id));
        new
    }

    /// In a compacted ledger, how many posts are before `time`. The live ones come first there, by time.
    pub fn posts_before(&self, time: Moment) -> usize {
        self.cards().values()[..self.posts.leading_live()].partition_point(|card| card.time < time)
    }

    /// In a compacted ledger, the cards of a user's posts whose numbers are in `among`, newest first.
    pub fn cards_by(&self, user: UserId, among: Range<usize>) -> impl Iterator<Item = &Card> {
        let posts = &self.users[user].posts;
        let [from, to] = [among.start, among.end].map(|bound| posts.partition_point(|post| post.index() < bound));
        posts[from..to].iter().rev().map(|&post| &self.cards()[post]).filter(move |card| card.user == user)
    }

    fn surviving_slot(&self, id: PostId, horizon: Moment) -> Slot {
        let post = match self.posts.slot(id) {
            Slot::Live(post) if post.time >= horizon => post,
            Slot::Deleted(time) if time >= horizon => return Slot::Deleted(time),
            _ => return Slot::Unseen,
        };
        let (mut expired, mut borrows) = (false, false);
        for (depth, link) in self.chain(post).enumerate() {
            expired |= link.time < horizon;
            borrows |= depth == 1 && link.original.is_none();
        }
        // A repost expires with its original, which alone says who may see it.
        if expired || self.card(id).is_none() {
            return Slot::Deleted(post.time);
        }
        // Once a repost's original is known, its own copy of the text is never read again.
        let content = if borrows {
            Content::default()
        } else if self.is_open(post) {
            post.content
        } else {
            post.content.tags_only()
        };
        Slot::Live(Stored { content, ..post })
    }

    fn mark(&self, horizon: Moment) -> Marks {
        let mut marks = Marks {
            users: Table::of_defaults(self.user_names.len()),
            tags: Table::of_defaults(self.tags.len()),
            spellings: Table::of_defaults(self.spellings.len()),
            terms: Table::of_defaults(self.terms.len()),
            posts: Vec::new(),
            expired: false,
        };
        let mut places: Table<PostId, Option<Moment>> = Table::of_defaults(self.cards().len());
        for id in self.cards().ids() {
            let post = match self.surviving_slot(id, horizon) {
                Slot::Live(post) => post,
                Slot::Deleted(_) => {
                    places[id] = Some(Moment::MAX);
                    continue;
                }
                Slot::Unseen => {
                    marks.expired |= !self.posts.is_unseen(id);
                    continue;
                }
            };
            places[id] = Some(post.time);
            if let Some(original) = post.original {
                places[original].get_or_insert(Moment::MAX);
            }
            [Some(post.user), post.source].into_iter().flatten().for_each(|user| marks.users[user] = true);
            self.all_terms_of(post.content).for_each(|term| marks.terms[term] = true);
            for written in self.tags_of(post.content) {
                (marks.tags[written.tag], marks.spellings[written.spelling]) = (true, true);
                written.word.into_iter().for_each(|term| marks.terms[term] = true);
            }
        }
        marks.posts.extend(places.ids().filter(|&id| places[id].is_some()));
        // Ties go by id, numbers in their numeric order.
        let name = |id| (self.post_names.name(id).len(), self.post_names.name(id));
        marks.posts.sort_by(|&a, &b| places[a].cmp(&places[b]).then_with(|| name(a).cmp(&name(b))));

        for (id, user) in self.users.iter() {
            let Controls { blocks, dismissed, .. } = user.controls();
            marks.users[id] |= user.has_facts();
            user.follows.keys().chain(blocks.keys()).for_each(|target| marks.users[target] = true);
            dismissed.keys().for_each(|tag| marks.tags[tag] = true);
        }
        self.named_links.users().for_each(|user| marks.users[user] = true);
        self.bans.keys().for_each(|tag| marks.tags[tag] = true);
        marks
    }
}

impl User {
    fn renumbered(mut self, living: &NewIds<UserId>, tags: &NewIds<TagId>) -> Self {
        self.follows.renumber(|user| living[user]);
        if let Some(controls) = &mut self.controls {
            controls.blocks.renumber(|user| living[user]);
            controls.dismissed.renumber(|tag| tags[tag]);
        }
        self.posts.clear();
        self
    }
}
