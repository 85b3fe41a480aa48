//! What can be set, and the limits that keep the work for each user bounded.

/// How to analyse an [`Activity`](crate::Activity).
#[derive(Clone, Debug)]
pub struct Settings {
    /// The number of LDA topics. Zero counts as one.
    pub topics: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// Modularity's resolution on a small network: more gives smaller communities.
    pub resolution: f32,
    /// The weight of a period relative to the next one, from 0 to 1.
    pub memory: f32,
    /// The weight of each kind of edge.
    pub mix: Mix,
}

impl Default for Settings {
    /// The resolution is under 1 because a community cut too fine has too few recent tags to rank.
    fn default() -> Self {
        Self { topics: 24, seed: 0, resolution: 0.8, memory: 0.4, mix: Mix::default() }
    }
}

/// The total weight of one user's edges of each kind in one period. Sharing out a fixed total
/// keeps a user who follows thousands from outvoting one who follows ten.
#[derive(Clone, Debug)]
pub struct Mix {
    /// Following layer: the users they follow.
    pub follows: f32,
    /// Following layer: users with the same followers.
    pub shared_followers: f32,
    /// Following layer: users of the same place and a like age.
    pub demographics: f32,
    /// Retweet layer: the users they repost or reply to.
    pub reposts: f32,
    /// Retweet layer: users of the same tags.
    pub shared_tags: f32,
    /// Retweet layer: users of the same topics.
    pub topics: f32,
}

impl Default for Mix {
    /// Shared tags lead because tags are what a community is asked for.
    fn default() -> Self {
        Self { follows: 0.5, shared_followers: 0.15, demographics: 0.05, reposts: 0.5, shared_tags: 1.0, topics: 0.25 }
    }
}

/// Limits for each user in one period. Each is a fixed budget shared among the users, between
/// a floor and a ceiling, so a small network is searched in full and a large one in linear time.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// Follow edges, and repost edges.
    pub links: usize,
    /// Edges by shared tags.
    pub nearest: usize,
    /// Edges by each weaker similarity: topics, shared followers, demographics.
    pub hints: usize,
    /// Entries of posting lists read in a search for similar users.
    pub postings: usize,
    /// Topic vectors compared in a search for similar users.
    pub comparisons: usize,
    /// Edges remembered from all periods so far.
    pub remembered: usize,
}

impl Limits {
    pub fn for_users(users: usize) -> Self {
        let share = |budget: usize, floor, ceiling| (budget / users.max(1)).clamp(floor, ceiling);
        Self {
            links: share(1_000_000, 8, 256),
            nearest: share(200_000, 5, 15),
            hints: share(100_000, 2, 5),
            postings: share(6_000_000, 64, 16_384),
            comparisons: share(500_000, 16, 256),
            remembered: share(1_000_000, 16, 512),
        }
    }
}
