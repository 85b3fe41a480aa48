//! The features that are timed through the library and over HTTP, and what each call asks.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::options::Options;
use crate::workload::Workload;

/// The characters of a tag that have been typed when it is completed.
const TYPED: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Recommend,
    Suggest,
    Complete,
    Related,
    Trends,
    CommunityTrends,
    Forecast,
    Profile,
}

/// Who asks, and the draft, prefix or tag if the feature takes one.
pub struct Question<'a> {
    pub user: &'a str,
    pub text: String,
}

impl Feature {
    pub const ALL: [Self; 8] = [
        Self::Recommend,
        Self::Suggest,
        Self::Complete,
        Self::Related,
        Self::Trends,
        Self::CommunityTrends,
        Self::Forecast,
        Self::Profile,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Recommend => "recommend",
            Self::Suggest => "suggest",
            Self::Complete => "complete",
            Self::Related => "related",
            Self::Trends => "trends",
            Self::CommunityTrends => "trends in a user's community",
            Self::Forecast => "forecast",
            Self::Profile => "profile",
        }
    }

    /// Each feature has its own stretch of the workload, so that none finds its users in the processor's cache.
    /// `Recommend` has the first, as the peer does.
    pub fn question<'a>(self, workload: &'a Workload, options: &Options, call: usize) -> Question<'a> {
        let nth = self as usize * options.calls as usize + call;
        let post = workload.post(nth);
        match self {
            Self::Suggest => Question { user: &post.user, text: post.draft.clone() },
            Self::Complete => Question { user: &post.user, text: post.tag.chars().take(TYPED).collect() },
            Self::Related => Question { user: &post.user, text: post.tag.clone() },
            _ => Question { user: workload.user(nth), text: String::new() },
        }
    }
}

/// The length of a list in JSON.
pub fn tags_in(json: &[u8]) -> Result<usize> {
    #[derive(Deserialize)]
    struct List {
        tags: Vec<IgnoredAny>,
    }
    Ok(serde_json::from_slice::<List>(json).context("the reply is not a list of tags")?.tags.len())
}
