//! Activity written out in full.

use std::iter;

use tagweave_graph::{Activity, Demographics, Posts};

/// Each list holds `(user, item, count)`, sorted.
#[derive(Clone, Debug, Default)]
pub struct Period {
    pub reposts: Vec<(u32, u32, u32)>,
    pub tags: Vec<(u32, u32, u32)>,
    pub terms: Vec<(u32, u32, u32)>,
}

#[derive(Debug, Default)]
pub struct Lists {
    pub users: Vec<Demographics>,
    /// `(follower, followee, first period in which it holds)`, sorted.
    pub follows: Vec<(u32, u32, u32)>,
    pub periods: Vec<Period>,
}

fn of(list: &[(u32, u32, u32)], user: u32) -> impl Iterator<Item = (u32, usize)> {
    let own = list[list.partition_point(|entry| entry.0 < user)..].iter().take_while(move |entry| entry.0 == user);
    own.map(|entry| (entry.1, entry.2 as usize))
}

impl Activity for Lists {
    fn users(&self) -> &[Demographics] {
        &self.users
    }

    fn period_count(&self) -> usize {
        self.periods.len()
    }

    fn follows(&self, user: u32, follows: &mut Vec<(u32, usize)>) {
        follows.extend(of(&self.follows, user));
    }

    fn posts(&self, user: u32, period: usize, posts: &mut Posts) {
        let repeated = |list| of(list, user).flat_map(|(item, count)| iter::repeat_n(item, count)).collect();
        let Period { reposts, tags, terms } = &self.periods[period];
        *posts = Posts { reposts: repeated(reposts), tags: repeated(tags), terms: repeated(terms) };
    }
}
