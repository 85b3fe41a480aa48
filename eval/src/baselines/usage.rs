//! Who had used which tag by some moment, and how long before it.

use rustc_hash::FxHashSet;

use super::tally::{Scored, Tally, best};
use crate::corpus::Corpus;
use crate::protocol::{DAY, Moment};

/// A user's interests fade by half in this many days.
const INTEREST_HALF_LIFE: f64 = 60.0;

/// The latest tags of a user that describe them, and the latest users of a tag that are compared with them.
/// These bound the work for one question, however many users there are.
const INTERESTS: usize = 150;
const FELLOWS: usize = 1_000;

const NEIGHBOURS: usize = 50;

pub struct Usage {
    /// Each user's public tags, with the days since their last use, latest first.
    pub by_user: Vec<Scored>,
    /// Each tag's users, with the strength of their interest, latest first.
    pub by_tag: Vec<Scored>,
    /// Users and their tags, private uses included.
    used: FxHashSet<(u32, u32)>,
    /// Each tag's inverse user frequency, and the length of each user's vector of interests weighed by it.
    rarity: Vec<f64>,
    norms: Vec<f64>,
}

pub fn fade(days: f64, half_life: f64) -> f64 {
    // The floor keeps a logarithm of the result finite.
    (-days / half_life).max(-500.0).exp2()
}

impl Usage {
    pub fn at(corpus: &Corpus, moment: Moment) -> Self {
        let (mut by_user, mut by_tag) = (vec![Vec::new(); corpus.users.len()], vec![Vec::new(); corpus.tags.len()]);
        let (mut used, mut authors) = (FxHashSet::default(), FxHashSet::default());
        let past = &corpus.posts[..moment.posts];
        for post in past.iter().rev().filter(|post| post.public) {
            authors.insert(post.user);
            let days = (moment.time.seconds() - post.time.seconds()) as f64 / DAY as f64;
            for &tag in post.tags.iter().filter(|&&tag| used.insert((post.user, tag))) {
                by_user[post.user as usize].push((tag, days));
                by_tag[tag as usize].push((post.user, fade(days, INTEREST_HALF_LIFE)));
            }
        }
        for post in past.iter().filter(|post| !post.public) {
            used.extend(post.tags.iter().map(|&tag| (post.user, tag)));
        }
        let rarity: Vec<f64> =
            by_tag.iter().map(|users| ((authors.len() + 1) as f64 / users.len() as f64).ln()).collect();
        let square = |&(tag, days): &(u32, f64)| (fade(days, INTEREST_HALF_LIFE) * rarity[tag as usize]).powi(2);
        let norms = by_user.iter().map(|tags| tags.iter().map(square).sum::<f64>().sqrt()).collect();
        Self { by_user, by_tag, used, rarity, norms }
    }

    pub fn has_used(&self, user: u32, tag: u32) -> bool {
        self.used.contains(&(user, tag))
    }

    /// The user's latest tags, each with the strength of their interest.
    pub fn interests(&self, user: u32) -> Scored {
        let latest = self.by_user[user as usize].iter().take(INTERESTS);
        latest.map(|&(tag, days)| (tag, fade(days, INTEREST_HALF_LIFE))).collect()
    }

    /// The users whose interests are nearest, each with its cosine.
    pub fn neighbours(&self, user: u32, tally: &mut Tally) -> Scored {
        let products = self.interests(user).into_iter().flat_map(|(tag, interest)| {
            let weight = interest * self.rarity[tag as usize].powi(2) / self.norms[user as usize];
            let fellows = self.by_tag[tag as usize].iter().take(FELLOWS).filter(|&&(other, _)| other != user);
            fellows.map(move |&(other, theirs)| (other, weight * theirs / self.norms[other as usize]))
        });
        best(tally.sum(products), NEIGHBOURS)
    }
}
