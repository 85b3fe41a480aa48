//! Baselines for drafts, from their words and from their authors' habits.

use super::by_method;
use super::posts::{Posts, Word};
use super::tally::{Scored, Tally, best, scaled_to};
use crate::corpus::{Corpus, Post};
use crate::protocol::DAY;
use crate::ranking::questions::Question;
use crate::ranking::{Answers, DEEPEST};

const NAMES: [&str; 7] =
    ["popularity", "Naive Bayes", "cosine kNN", "kNN by time and author", "HF-IHU", "BLL I,S", "BLL I,S,C"];

/// The latest posts, of everyone or of one user, that count as recent.
const RECENT: usize = 3_000;

const NEIGHBOURS: usize = 50;

/// What Naive Bayes adds to every count.
const SMOOTHING: f64 = 0.02;

/// By time and author, a post's similarity falls with this power of its age in days, and the user's own count double.
const AGE_POWER: f64 = -0.2;
const OWN_POSTS: f64 = 2.0;

/// BLL's powers of a use's age in seconds for the user and for their followees, and the share of content in its mix.
const OWN_DECAY: f64 = -1.7;
const SOCIAL_DECAY: f64 = -1.25;
const CONTENT_SHARE: f64 = 0.7;

/// Cosines lie close together, so BLL's softmax over them is sharpened by this much.
const SHARPNESS: f64 = 10.0;

/// `questions` must be in order of moment.
pub fn suggest(corpus: &Corpus, questions: &[Question]) -> Vec<Answers> {
    let (mut posts, mut tally) = (Posts::new(corpus), Tally::default());
    let lists = questions.iter().map(|question| {
        posts.advance(question.moment);
        let scores = Draft { posts: &posts, question, tally: &mut tally }.scores();
        scores.map(|scores| best(scores, DEEPEST).into_iter().map(|(tag, _)| tag).collect())
    });
    by_method(NAMES, lists.collect())
}

struct Draft<'a> {
    posts: &'a Posts<'a>,
    question: &'a Question,
    tally: &'a mut Tally,
}

impl<'a> Draft<'a> {
    /// In the order of [`NAMES`].
    fn scores(mut self) -> [Scored; 7] {
        let posts = self.posts;
        let (words, cosines) = posts.look_up(self.question.draft.as_ref().map_or("", |(_, text)| text), self.tally);
        let timely =
            best(cosines.iter().map(|&(post, cosine)| (post, cosine * self.timeliness(post))).collect(), NEIGHBOURS);
        let (nearest, habit) = (best(cosines, NEIGHBOURS), self.base_level());
        [
            self.votes(posts.all.iter().rev().take(RECENT).map(|&post| (post, 1.0))),
            self.naive_bayes(&words),
            self.neighbours_votes(&nearest),
            self.neighbours_votes(&timely),
            self.hf_ihu(&words),
            habit.clone(),
            self.mixed_with_content(habit, &nearest),
        ]
    }

    fn votes(&mut self, voters: impl Iterator<Item = (&'a Post, f64)>) -> Scored {
        self.tally.sum(voters.flat_map(|(post, vote)| post.tags.iter().map(move |&tag| (tag, vote))))
    }

    /// Cubing lets a few close posts outvote many distant ones.
    fn neighbours_votes(&mut self, neighbours: &Scored) -> Scored {
        let posts = self.posts;
        self.votes(neighbours.iter().map(|&(post, similarity)| (posts.all[post as usize], similarity.powi(3))))
    }

    fn timeliness(&self, post: u32) -> f64 {
        let post = self.posts.all[post as usize];
        let by_author = if post.user == self.question.user { OWN_POSTS } else { 1.0 };
        by_author * (1.0 + age(self.question, post) / DAY as f64).powf(AGE_POWER)
    }

    /// Multinomial Naive Bayes, among the tags that share a word with the draft.
    fn naive_bayes(&mut self, words: &[&Word]) -> Scored {
        let counts = words.iter().flat_map(|word| &word.tags);
        let mut scores = self.tally.sum(counts.map(|(&tag, &count)| (tag, (f64::from(count) / SMOOTHING).ln_1p())));
        for (tag, score) in &mut scores {
            let size = self.posts.tags[*tag as usize];
            let smoothed = size.words + SMOOTHING * self.posts.words.len() as f64;
            *score += size.posts.ln() - words.len() as f64 * smoothed.ln();
        }
        scores
    }

    /// Otsuka, Wallace and Chiu: a tag's share of each word's tags, times how little of all text it goes with.
    fn hf_ihu(&mut self, words: &[&Word]) -> Scored {
        let mut scores = self.tally.sum(words.iter().flat_map(|word| {
            let total = f64::from(word.tags.values().sum::<u32>());
            word.tags.iter().map(move |(&tag, &count)| (tag, f64::from(count) / total))
        }));
        let Posts { tags, tagged_words, .. } = self.posts;
        scores.iter_mut().for_each(|(tag, score)| *score *= (tagged_words / tags[*tag as usize].words).ln());
        scores
    }

    /// Kowald, Pujari and Lex: the user's and their followees' uses, each fading as a power of its age.
    fn base_level(&mut self) -> Scored {
        let (posts, question) = (self.posts, self.question);
        let activation = |decay: f64| move |&post: &&'a Post| (post, (age(question, post) + 1.0).powf(decay));
        let own =
            self.votes(posts.by_user[question.user as usize].iter().rev().take(RECENT).map(activation(OWN_DECAY)));
        let followed =
            posts.all.iter().rev().take(RECENT).filter(|post| posts.follows.contains(&(question.user, post.user)));
        let social = self.votes(followed.map(activation(SOCIAL_DECAY)));
        self.tally.sum(scaled_to(1.0, own).chain(scaled_to(1.0, social)))
    }

    /// A tag's content score is the cosine of the nearest post that has it.
    fn mixed_with_content(&mut self, habit: Scored, nearest: &Scored) -> Scored {
        let mut seen = rustc_hash::FxHashSet::default();
        let tags = nearest.iter().flat_map(|&(post, cosine)| {
            self.posts.all[post as usize].tags.iter().map(move |&tag| (tag, (SHARPNESS * cosine).exp()))
        });
        let content: Scored = tags.filter(|&(tag, _)| seen.insert(tag)).collect();
        let habit = habit.into_iter().map(|(tag, score)| (tag, (1.0 - CONTENT_SHARE) * score));
        self.tally.sum(habit.chain(scaled_to(CONTENT_SHARE, content)))
    }
}

/// In seconds.
fn age(question: &Question, post: &Post) -> f64 {
    (question.moment.time.seconds() - post.time.seconds()) as f64
}
