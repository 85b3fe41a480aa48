//! The follows and reposts that become edges.

use crate::Activity;
use crate::edges::Edges;
use crate::entry::{Entry, keep_heaviest};
use crate::random::hash;

/// Chooses each user's heaviest links to other users, with ties settled at random.
#[derive(Clone, Copy)]
pub(crate) struct Links {
    pub users: usize,
    pub most: usize,
    pub seed: u64,
}

impl Links {
    /// Fills an empty row with the chosen ones.
    pub fn choose(self, user: usize, links: impl Iterator<Item = Entry>, row: &mut Vec<Entry>) {
        // Ties go to the lower id, so ids are masked by a number of the user's own meanwhile.
        let mask = hash(self.seed, user as u64) as u32;
        let valid = links.filter(|link| link.0 as usize != user && (link.0 as usize) < self.users);
        row.extend(valid.map(|(other, weight)| ((other ^ mask).reverse_bits(), weight)));
        keep_heaviest(row, self.most);
        row.iter_mut().for_each(|link| link.0 = link.0.reverse_bits() ^ mask);
    }

    /// The chosen follows among those that hold in the period.
    pub fn follows(self, activity: &dyn Activity, period: usize) -> Edges {
        Edges::build_with(self.users, self.users * self.most, Vec::new, |follows, user, row| {
            activity.follows(user as u32, follows);
            self.choose(user, follows.drain(..).filter(|follow| follow.1 <= period).map(|follow| (follow.0, 1.0)), row);
        })
    }
}

/// Whether any follow begins in the period.
pub(crate) fn any_follow_begins(activity: &dyn Activity, period: usize) -> bool {
    let mut follows = Vec::new();
    (0..activity.users().len() as u32).any(|user| {
        activity.follows(user, &mut follows);
        follows.drain(..).any(|follow| follow.1 == period)
    })
}
