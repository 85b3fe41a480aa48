//! What is asked of a history, and the right answers.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use tagweave_events::{TokenKind, tokens};

use crate::corpus::{Corpus, Post};
use crate::evaluation::Protocol;
use crate::protocol::{Folds, Moment, evenly_spread};

/// A post with more tags is stuffing, and one with fewer words says too little to be a draft.
const MOST_TAGS: usize = 20;
const FEWEST_WORDS: usize = 4;

/// One request for a list, with the tags that the user went on to use.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub moment: Moment,
    pub user: u32,
    /// The post's place in the corpus, and its text without hashtags.
    pub draft: Option<(usize, String)>,
    pub right: Vec<u32>,
}

/// At each cut, the users who have posted before and who take up a tag in the fold, in order of moment.
pub fn discover(corpus: &Corpus, folds: Folds, protocol: Protocol, most: usize) -> Vec<Question> {
    let (mut known, mut used) = (vec![false; corpus.users.len()], FxHashSet::default());
    let (mut questions, mut seen) = (Vec::new(), 0);
    for cut in folds.cuts() {
        let (moment, end) = (Moment::at(cut, corpus), Moment::at(cut + folds.length, corpus));
        for post in &corpus.posts[seen..moment.posts] {
            known[post.user as usize] = true;
            used.extend(post.tags.iter().map(|&tag| (post.user, tag)));
        }
        seen = moment.posts;
        let mut taken_up: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for post in &corpus.posts[seen..end.posts] {
            if known[post.user as usize] && !post.public_tags().is_empty() {
                let right = taken_up.entry(post.user).or_default();
                if protocol == Protocol::LastPost {
                    right.clear();
                }
                right.extend(post.tags.iter().filter(|&&tag| !used.contains(&(post.user, tag))));
            }
        }
        for (user, mut right) in taken_up.into_iter().filter(|(_, right)| !right.is_empty()) {
            right.sort_unstable();
            right.dedup();
            questions.push(Question { moment, user, draft: None, right });
        }
    }
    evenly_spread(questions, most)
}

/// Held-out posts as drafts, in order of moment. Only the weekly protocol lets a method see past the cut.
pub fn suggest(corpus: &Corpus, folds: Folds, protocol: Protocol, most: usize) -> Vec<Question> {
    let (cut, end) = (Moment::at(folds.start, corpus), Moment::at(folds.end(), corpus));
    let mut places: Vec<usize> = (cut.posts..end.posts).filter(|&place| is_draft(&corpus.posts[place])).collect();
    if protocol == Protocol::LastPost {
        let last: FxHashMap<u32, usize> = places.iter().map(|&place| (corpus.posts[place].user, place)).collect();
        places.retain(|&place| last[&corpus.posts[place].user] == place);
    }
    let question = |place: usize| {
        let post = &corpus.posts[place];
        let moment = if protocol == Protocol::Weekly { Moment { posts: place, time: post.time } } else { cut };
        Question { moment, user: post.user, draft: Some((place, post.draft())), right: post.tags.to_vec() }
    };
    evenly_spread(places, most).into_iter().map(question).collect()
}

fn is_draft(post: &Post) -> bool {
    let says_enough = |draft: String| {
        // A script written without spaces gives a token for each pair of characters, so about two for a word.
        let unspaced = tokens(&draft).filter(|token| token.kind == TokenKind::Word && !token.text.is_ascii());
        draft.split(' ').count() >= FEWEST_WORDS || unspaced.count() >= 2 * FEWEST_WORDS
    };
    !post.repost && (1..=MOST_TAGS).contains(&post.public_tags().len()) && says_enough(post.draft())
}
