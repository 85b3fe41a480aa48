//! A post in a few bytes, from which its text can be written again for a repost.

use rand::{Rng, seq::IndexedRandom};

use super::chance::{About, generator, pick, zipf};
use super::tags::{Tag, theme_of};
use super::words::{REMARKS, push_coined};

/// The share of posts that end in a stock remark.
const REMARKED: f64 = 0.3;
/// The users above which posts gain made-up words. Below it, every word is a real one.
const READABLE_USERS: usize = 2_000;
/// The size of the made-up vocabulary is this factor times this power of the posts (Heaps' law).
const HEAPS: (f64, f64) = (30.0, 0.6);
/// The made-up words in a post: from the whole network's vocabulary, and from the community's.
const COINED: (usize, usize) = (2, 2);
/// The made-up words that are a community's own.
const JARGON: usize = 200;

/// What a post says.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    /// The post's place in the stream, which is its id and the seed of its wording.
    pub number: u64,
    pub community: u16,
    pub subject: u8,
    /// Whether it is in another language than English.
    pub translated: bool,
    pub tags: [Option<Tag>; 2],
}

/// Turns drafts into text.
pub(super) struct Writer {
    seed: u64,
    /// The number of made-up words that everyone shares.
    vocabulary: Option<usize>,
}

impl Writer {
    pub fn new(seed: u64, users: usize, posts: u64) -> Self {
        let vocabulary = (HEAPS.0 * (posts as f64).powf(HEAPS.1)) as usize;
        Self { seed, vocabulary: (users > READABLE_USERS).then_some(vocabulary) }
    }

    /// The language code and the text.
    pub fn write(&self, draft: &Draft) -> (&'static str, String) {
        let rng = &mut generator(self.seed, About::Wording, draft.number);
        let (theme, mut text) = (theme_of(draft.community.into()), String::with_capacity(160));
        let translation = draft.translated.then(|| pick(rng, &theme.translations).split_once(' '));
        let (language, sentence) = translation.flatten().unwrap_or_else(|| ("en", pick(rng, &theme.sentences)));
        let mut things = theme.things.choose_multiple(rng, 2).copied();
        for piece in sentence.split(['{', '}']) {
            let word = match piece {
                "subject" => theme.subjects[usize::from(draft.subject)],
                "thing" => things.next().unwrap_or_default(),
                literal => literal,
            };
            if text.ends_with(" a ") && word.starts_with(['a', 'e', 'i', 'o', 'u']) {
                text.insert(text.len() - 1, 'n');
            }
            text.push_str(word);
        }
        if !draft.translated {
            if text.ends_with(char::is_alphabetic) {
                text.push('.');
            }
            if rng.random_bool(REMARKED) {
                text.extend([" ", pick(rng, &REMARKS)]);
            }
        }
        if let Some(shared) = self.vocabulary {
            let jargon = (shared + usize::from(draft.community) * JARGON, JARGON);
            for (first, count) in [(0, shared); COINED.0].into_iter().chain([jargon; COINED.1]) {
                text.push(' ');
                push_coined(&mut text, first + zipf(rng, count));
            }
        }
        for tag in draft.tags.into_iter().flatten() {
            text.push(' ');
            tag.push_to(&mut text);
        }
        (language, text)
    }
}
