//! The input: who did what in each period, on dense integer ids, read one user at a time.

/// What a user says about themselves.
#[derive(Clone, Debug, Default)]
pub struct Demographics {
    /// Age in years.
    pub age: Option<u8>,
    /// An id that is equal for users in the same place.
    pub location: Option<u32>,
}

/// What is in one user's posts of one period. Each list has an entry for every occurrence, in any order.
#[derive(Clone, Debug, Default)]
pub struct Posts {
    /// The users reposted or replied to.
    pub reposts: Vec<u32>,
    /// The tags used. Their ids may be sparse.
    pub tags: Vec<u32>,
    /// The terms for LDA, without stop words and short tags. Their ids may be sparse.
    pub terms: Vec<u32>,
}

/// Everything that the analysis reads. Links to oneself or to an unknown user are ignored.
///
/// A user's posts of a period are read once, and once more if the user is in the sample that topics are fitted on.
/// Their follows are read once or twice for each period. The answers must not change meanwhile.
pub trait Activity: Sync {
    /// One entry for each user, whose id is its index.
    fn users(&self) -> &[Demographics];

    /// The number of periods, which are numbered from the oldest.
    fn period_count(&self) -> usize;

    /// Fills an empty list with each `(followee, first period in which the follow holds)`.
    fn follows(&self, user: u32, follows: &mut Vec<(u32, usize)>);

    /// Fills empty lists with what the user posted in the period.
    fn posts(&self, user: u32, period: usize, posts: &mut Posts);
}

impl Posts {
    /// Replaces the lists with the user's, sorted.
    pub(crate) fn read(&mut self, activity: &dyn Activity, user: usize, period: usize) {
        self.lists().into_iter().for_each(Vec::clear);
        activity.posts(user as u32, period, self);
        self.lists().into_iter().for_each(|list| list.sort_unstable());
    }

    fn lists(&mut self) -> [&mut Vec<u32>; 3] {
        [&mut self.reposts, &mut self.tags, &mut self.terms]
    }
}

/// Each id of a sorted list, and how often it occurs.
pub(crate) fn counted(sorted: &[u32]) -> impl Iterator<Item = (u32, f32)> {
    sorted.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f32))
}
