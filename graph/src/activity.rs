//! The input: who did what in each period, on dense integer ids.

/// What a user says about themselves.
#[derive(Clone, Debug, Default)]
pub struct Demographics {
    /// Age in years.
    pub age: Option<u8>,
    /// An id that is equal for users in the same place.
    pub location: Option<u32>,
}

/// The activity of one stretch of time. Each list is sorted.
#[derive(Clone, Debug, Default)]
pub struct Period {
    /// `(user, user reposted or replied to, count)`.
    pub reposts: Vec<(u32, u32, u32)>,
    /// `(user, tag, count)`.
    pub tags: Vec<(u32, u32, u32)>,
    /// `(user, LDA term, count)`, without stop words and short tags. Term ids may be sparse.
    pub terms: Vec<(u32, u32, u32)>,
}

/// Everything that the analysis reads. Entries that name an unknown user are ignored.
#[derive(Debug, Default)]
pub struct Activity {
    /// One entry for each user, whose id is its index.
    pub users: Vec<Demographics>,
    /// `(follower, followee, first period in which it holds)`, sorted.
    pub follows: Vec<(u32, u32, u8)>,
    /// Oldest first. Any may be empty.
    pub periods: Vec<Period>,
}

/// A sorted list of `(user, item, value)`, indexed by user without a copy.
pub(crate) struct ByUser<'a, T> {
    entries: &'a [(u32, u32, T)],
    starts: Vec<usize>,
}

impl<'a, T> ByUser<'a, T> {
    pub fn new(entries: &'a [(u32, u32, T)], users: usize) -> Self {
        let mut starts = Vec::with_capacity(users + 1);
        let mut at = 0;
        for user in 0..=users {
            at += entries[at..].iter().take_while(|entry| (entry.0 as usize) < user).count();
            starts.push(at);
        }
        Self { entries, starts }
    }

    pub fn of(&self, user: usize) -> &'a [(u32, u32, T)] {
        &self.entries[self.starts[user]..self.starts[user + 1]]
    }
}
