//! Each user's topics over all periods so far, with older ones fading.

use rayon::iter::Either;

use crate::edges::PACKED;
use crate::entry::{Entry, keep_ranked};
use crate::topics::TopicVectors;

/// The topics that describe a user or a community, as in the paper.
pub(crate) const TOPICS_SHOWN: usize = 3;

pub(crate) struct Interests {
    /// The values for each user.
    width: usize,
    tokens: Tokens,
}

enum Tokens {
    Exact(Vec<f32>),
    /// In a large network, the upper half of each value, which is within 0.4% of it.
    Halved(Vec<u16>),
}

fn halved(value: f32) -> u16 {
    ((value.to_bits() + (1 << 15)) >> 16) as u16
}

fn restored(half: u16) -> f32 {
    f32::from_bits(u32::from(half) << 16)
}

impl Interests {
    pub fn new(users: usize, width: usize) -> Self {
        let (values, small) = (users * width, users < *PACKED.start());
        Self { width, tokens: if small { Tokens::Exact(vec![0.0; values]) } else { Tokens::Halved(vec![0; values]) } }
    }

    /// Fades what is held by `memory` and adds the next period's.
    pub fn advance(&mut self, memory: f32, next: &TopicVectors) {
        match &mut self.tokens {
            Tokens::Exact(all) => all.iter_mut().zip(next.all()).for_each(|(kept, new)| *kept = *kept * memory + new),
            Tokens::Halved(all) => {
                all.iter_mut().zip(next.all()).for_each(|(kept, new)| *kept = halved(restored(*kept) * memory + new));
            }
        }
    }

    /// The leading topics of a group and their shares, with each member counting equally.
    pub fn leading(&self, members: &[u32], row: &mut Vec<Entry>) {
        row.extend((0..self.width as u32).map(|topic| (topic, 0.0)));
        let mut writers = 0.0;
        for &member in members {
            let total: f32 = self.of(member).sum();
            if total > 0.0 {
                self.of(member).enumerate().for_each(|(topic, tokens)| row[topic].1 += tokens / total);
                writers += 1.0;
            }
        }
        row.retain(|topic| topic.1 > 0.0);
        keep_ranked(row, TOPICS_SHOWN);
        row.iter_mut().for_each(|topic| topic.1 /= writers);
    }

    fn of(&self, user: u32) -> impl Iterator<Item = f32> {
        let own = user as usize * self.width..(user as usize + 1) * self.width;
        match &self.tokens {
            Tokens::Exact(all) => Either::Left(all[own].iter().copied()),
            Tokens::Halved(all) => Either::Right(all[own].iter().copied().map(restored)),
        }
    }
}
