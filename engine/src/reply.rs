//! What the engine answers. The HTTP service and `--json` send these as they are.

use serde::Serialize;
use tagweave_events::Time;

use crate::features::Source;

/// Declares replies, each of which is plain data with a JSON form and, if wanted, a schema.
macro_rules! replies {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        $item
    )*};
}

replies! {
    /// A list of tags, best first.
    pub struct RankedTags {
        /// The tags.
        pub tags: Vec<RankedTag>,
        /// The moment that they are ranked for.
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub as_of: Time,
        /// The sources that should have run and could not.
        pub skipped: Vec<Source>,
    }

    /// One tag in a list.
    pub struct RankedTag {
        /// Its display spelling, without `#`.
        pub tag: String,
        /// Higher is better. Scores compare only within one list; a forecast's are probabilities.
        pub score: f32,
        /// The sources that put it forward.
        pub sources: Vec<Source>,
        /// Why it is here, strongest first.
        pub reasons: Vec<Reason>,
        /// How much it is used in public. Given with completions and related tags.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub usage: Option<Usage>,
        /// Its recent public use. Given with trends and forecasts.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub history: Option<History>,
    }

    /// A fact that speaks for a tag.
    pub struct Reason {
        /// The kind of fact.
        pub code: ReasonCode,
        /// Its numbers, for an app that words it itself.
        pub values: ReasonValues,
        /// The fact in English. It holds no text of any user's.
        pub text: String,
    }

    /// The kinds of reason.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ReasonCode {
        /// The draft's words spell it.
        InDraft,
        /// The user has used it `count` times.
        Own,
        /// `count` posts like the draft, or like the user's latest, have it.
        SimilarPosts,
        /// `count` people whom the user follows used it in the last `days`.
        Followees,
        /// `count` people in the user's community used it in the last `days`.
        Community,
        /// mT5 wrote it.
        Generator,
        /// It was used `count` times in the coming week one year ago.
        Season,
        /// `count` people used it in the last `days`, or ever if there is no `days`.
        Popular,
        /// `count` people wrote it together with the tag asked about.
        Related,
        /// `count` people wrote it in the last day, against `usual` on an ordinary one.
        Trending,
    }

    /// The numbers in a reason.
    #[derive(Default)]
    pub struct ReasonValues {
        /// People, posts or uses, as the code says.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub count: Option<u32>,
        /// Whether counting stopped early, so that the true number may be higher.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub at_least: Option<bool>,
        /// The span that was counted.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub days: Option<u32>,
        /// The ordinary level of `count`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub usual: Option<f32>,
    }

    /// A tag's public use over all time.
    pub struct Usage {
        /// Posts and reposts.
        pub uses: u32,
        /// Distinct people.
        pub accounts: u32,
    }

    /// A tag's recent public use.
    pub struct History {
        /// Uses in each of the last 24 clock hours, oldest first.
        pub hours: Vec<u32>,
        /// Each of the last 7 days in UTC, oldest first.
        pub days: Vec<Day>,
    }

    /// A tag's public use on one day.
    pub struct Day {
        /// When the day starts.
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub day: Time,
        /// Posts and reposts.
        pub uses: u32,
        /// Distinct people.
        pub accounts: u32,
    }

    /// A user's place in the model, along the four dimensions.
    #[derive(Default)]
    pub struct UserProfile {
        /// The user's id.
        pub user: String,
        /// Whether they have any post, follow or profile.
        pub known: bool,
        /// The id of their community.
        pub community: Option<u32>,
        /// Their three main topics.
        pub topics: Vec<Topic>,
        /// Who they are.
        pub demographic: Demographic,
        /// Whom they know.
        pub social: Social,
        /// What they do.
        pub behavioural: Behavioural,
        /// Whom they resemble.
        pub homophilic: Homophilic,
    }

    /// An LDA topic.
    pub struct Topic {
        /// Its number in the present model.
        pub id: u32,
        /// Its share of the user's or the community's words.
        pub share: f32,
        /// Its leading word stems and, with `#`, tags.
        pub terms: Vec<String>,
    }

    /// What a user's profile events say.
    #[derive(Default)]
    pub struct Demographic {
        /// The name written after `@`.
        pub handle: Option<String>,
        /// Where they are.
        pub location: Option<String>,
        /// Their age in years.
        pub age: Option<u8>,
    }

    /// A user's ties.
    #[derive(Default)]
    pub struct Social {
        /// How many people they follow.
        pub following: u32,
        /// How many people follow them.
        pub followers: u32,
        /// How often others have reposted or answered them in public.
        pub responses: u32,
    }

    /// A user's own activity, public or not.
    #[derive(Default)]
    pub struct Behavioural {
        /// Posts of their own.
        pub posts: u32,
        /// Reposts.
        pub reposts: u32,
        /// The tags of their latest posts, most used first.
        pub tags: Vec<String>,
    }

    /// The people most like a user.
    #[derive(Default)]
    pub struct Homophilic {
        /// The most similar first.
        pub neighbours: Vec<Neighbour>,
    }

    /// A user who resembles another.
    pub struct Neighbour {
        /// Their id.
        pub user: String,
        /// Higher is more alike.
        pub similarity: f32,
    }

    /// A stable community.
    pub struct Community {
        /// It stays the same from one rebuild to the next.
        pub id: u32,
        /// How many members it has.
        pub size: u32,
        /// What they write about.
        pub topics: Vec<Topic>,
        /// Their frequent, recent tags.
        pub tags: Vec<String>,
    }

    /// Where a user belongs.
    pub struct Membership {
        /// The user's id.
        pub user: String,
        /// Their stable community.
        pub community: u32,
        /// For each period, oldest first, the community whose members they were grouped with.
        pub periods: Vec<Option<u32>>,
    }

    /// What the engine holds.
    pub struct Status {
        /// The last entry of the log that has been applied.
        pub position: u64,
        /// Public posts and reposts.
        pub posts: u32,
        /// Events applied since the model was built.
        pub events_since_rebuild: u64,
        /// The time of the newest public post.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub newest_post: Option<Time>,
        /// The model, once there is one.
        pub model: Option<ModelStatus>,
    }

    /// The model that is serving.
    pub struct ModelStatus {
        /// The moment that it was built for.
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub built_for: Time,
        /// The users in its graph.
        pub users: u32,
        /// How many communities they form.
        pub communities: u32,
        /// When each of its periods starts.
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<String>))]
        pub periods: Vec<Time>,
        /// The ranker for recommendations.
        pub discover: RankerStatus,
        /// The ranker for drafts.
        pub suggest: RankerStatus,
        /// The forecaster.
        pub forecast: RankerStatus,
    }

    /// One ranker, and how it did on the latest days, which it was not trained on.
    pub struct RankerStatus {
        /// Whether trees trained on this installation serve, on top of the shipped ones.
        pub trained: bool,
        /// How many held-out questions there were.
        pub held_out: u32,
        /// Its recall@10 on them. The forecaster has none.
        pub held_out_recall: Option<f32>,
    }
}

impl RankedTag {
    pub(crate) fn new(tag: &str, score: f32, sources: impl Iterator<Item = Source>, reasons: Vec<Reason>) -> Self {
        Self { tag: tag.to_owned(), score, sources: sources.collect(), reasons, usage: None, history: None }
    }
}
