//! The hashtag-hour table of Bandodkar and others, for the hour that ends now.

use serde::Serialize;

use super::poisson::needed;
use crate::clock::HOUR;
use crate::features::ratio;
use crate::ids::{PostId, TagId};
use crate::index::Use;
use crate::rank::Ask;

/// Whether a tag's uses grow enough from one hour to the next to count as trending: by half, and to at least one.
pub fn grows(last_hour: u32, next_hour: u32) -> bool {
    next_hour >= needed(last_hour as usize)
}

/// One tag in one hour. Hours without a use count as zero, and only what was seen by the hour's end counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct TagHour {
    /// Posts and reposts.
    pub posts: f32,
    /// Reposts alone.
    pub reposts: f32,
    /// Distinct users.
    pub users: f32,
    /// The mean of the authors' follower counts.
    pub followers: f32,
    /// `posts` in the hour before.
    pub previous: f32,
    /// `velocity` as a share of `previous`.
    pub growth: f32,
    /// The change in `posts`.
    pub velocity: f32,
    /// The change in `velocity`.
    pub acceleration: f32,
    /// The change in `reposts`.
    pub repost_velocity: f32,
    /// `reposts` as a share of `posts`.
    pub engagement: f32,
    /// The sum of `posts`, `reposts`, `users` and `acceleration`.
    pub trend_score: f32,
}

/// The most uses of one hour that are read. A busier hour is scaled up from them.
const SAMPLE: usize = 500;

impl TagHour {
    pub(crate) fn of(ask: &Ask, tag: TagId) -> Self {
        let Ask { ledger, index, cards, now, .. } = *ask;
        let since = |hours: u32| index.tags[tag].uses_since(now.saturating_sub(hours * HOUR));
        let (last, two, three) = (since(1), since(2), since(3));
        let before = &two[..two.len() - last.len()];
        let total = |uses: &[Use], of: &dyn Fn(PostId) -> f32| {
            let sum: f32 = uses.iter().take(SAMPLE).map(|one| of(one.post)).sum();
            sum * ratio(uses.len() as f32, uses.len().min(SAMPLE) as f32)
        };
        let [reposts, earlier_reposts] = [last, before].map(|uses| total(uses, &|post| cards[post].is_repost().into()));
        let users = index.tags[tag].users_since(now.saturating_sub(HOUR)) as f32;
        let (posts, previous) = (last.len() as f32, before.len() as f32);
        let velocity = posts - previous;
        let acceleration = velocity - (previous - (three.len() - two.len()) as f32);
        Self {
            posts,
            reposts,
            users,
            followers: ratio(total(last, &|post| ledger.followers_at(post) as f32), posts),
            previous,
            growth: velocity / previous.max(1.0),
            velocity,
            acceleration,
            repost_velocity: reposts - earlier_reposts,
            engagement: ratio(reposts, posts),
            trend_score: posts + reposts + users + acceleration,
        }
    }
}
