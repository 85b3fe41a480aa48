//! The public, tagged posts so far, indexed by word, by author and by tag.

use rustc_hash::{FxHashMap, FxHashSet};
use tagweave_events::{TokenKind, tag_key, tokens};

use super::tally::{Scored, Tally};
use crate::corpus::{Corpus, Follow, Names, Post, intern};
use crate::protocol::Moment;

/// A word is too common to tell anything once it is in over this share of the posts, and over this many.
const COMMON_SHARE: f64 = 0.05;
const COMMON_POSTS: usize = 50;

/// The latest posts with a word that are compared with a draft.
const POSTINGS: usize = 5_000;

#[derive(Default)]
pub struct Word {
    posts: Vec<u32>,
    /// How many posts have both the word and the tag.
    pub tags: FxHashMap<u32, u32>,
}

/// The posts with a tag, and the words in them.
#[derive(Clone, Copy, Default)]
pub struct TagSize {
    pub posts: f64,
    pub words: f64,
}

pub struct Posts<'a> {
    corpus: &'a Corpus,
    /// How many of the corpus's posts and follows have been read.
    read: (usize, usize),
    pub all: Vec<&'a Post>,
    /// The length of each post's vector, by the word frequencies of its day.
    norms: Vec<f64>,
    vocabulary: Names,
    pub words: Vec<Word>,
    pub tags: Vec<TagSize>,
    /// The sum of `words` over the tags.
    pub tagged_words: f64,
    /// A user's own posts, those that are not public too.
    pub by_user: Vec<Vec<&'a Post>>,
    pub follows: FxHashSet<(u32, u32)>,
}

fn words(text: &str) -> Vec<String> {
    let kinds = [TokenKind::Word, TokenKind::Mention, TokenKind::Cashtag];
    let words = tokens(text).filter(|token| kinds.contains(&token.kind) && token.text.len() > 1);
    let mut words: Vec<String> = words.map(|token| tag_key(token.text)).collect();
    words.sort_unstable();
    words.dedup();
    words
}

impl<'a> Posts<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        Self {
            corpus,
            read: (0, 0),
            all: Vec::new(),
            norms: Vec::new(),
            vocabulary: Names::default(),
            words: Vec::new(),
            tags: vec![TagSize::default(); corpus.tags.len()],
            tagged_words: 0.0,
            by_user: vec![Vec::new(); corpus.users.len()],
            follows: Default::default(),
        }
    }

    pub fn advance(&mut self, moment: Moment) {
        let Corpus { posts, follows, .. } = self.corpus;
        let until = (moment.posts, follows.partition_point(|follow| follow.time < moment.time));
        let from = std::mem::replace(&mut self.read, until);
        for Follow { users, active, .. } in &follows[from.1..until.1] {
            if *active {
                self.follows.insert(*users)
            } else {
                self.follows.remove(users)
            };
        }
        for post in posts[from.0..until.0].iter().filter(|post| !post.tags.is_empty()) {
            self.by_user[post.user as usize].push(post);
            if post.public {
                self.add(post);
            }
        }
    }

    fn add(&mut self, post: &'a Post) {
        let ids: Vec<u32> = words(&post.draft()).iter().map(|word| intern(&mut self.vocabulary, word)).collect();
        self.words.resize_with(self.vocabulary.len(), Word::default);
        let squares = ids.iter().map(|&id| self.rarity(&self.words[id as usize]).powi(2));
        self.norms.push(squares.sum::<f64>().sqrt());
        for &id in &ids {
            let word = &mut self.words[id as usize];
            word.posts.push(self.all.len() as u32);
            post.tags.iter().for_each(|&tag| *word.tags.entry(tag).or_default() += 1);
        }
        for &tag in &post.tags {
            self.tags[tag as usize].posts += 1.0;
            self.tags[tag as usize].words += ids.len() as f64;
            self.tagged_words += ids.len() as f64;
        }
        self.all.push(post);
    }

    fn rarity(&self, word: &Word) -> f64 {
        ((self.all.len() + 2) as f64 / (word.posts.len() + 1) as f64).ln()
    }

    /// The draft's words that are known and not too common, and the TF-IDF cosine of each post that has one.
    pub fn look_up(&self, draft: &str, tally: &mut Tally) -> (Vec<&Word>, Scored) {
        let known = |word: &String| self.vocabulary.get_index_of(word.as_str()).map(|id| &self.words[id]);
        let all: Vec<Option<&Word>> = words(draft).iter().map(known).collect();
        let unknown = Word::default();
        let norm = all.iter().map(|word| self.rarity(word.unwrap_or(&unknown)).powi(2)).sum::<f64>().sqrt();
        let common = COMMON_POSTS.max((COMMON_SHARE * self.all.len() as f64) as usize);
        let telling: Vec<&Word> = all.into_iter().flatten().filter(|word| word.posts.len() <= common).collect();
        let products = telling.iter().flat_map(|word| {
            let weight = self.rarity(word).powi(2) / norm;
            word.posts.iter().rev().take(POSTINGS).map(move |&post| (post, weight / self.norms[post as usize]))
        });
        let cosines = tally.sum(products);
        (telling, cosines)
    }
}
