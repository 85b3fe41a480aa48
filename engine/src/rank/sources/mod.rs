//! One file for each kind of evidence. Each reads a bounded amount, whatever the size of the history.
//!
//! Any change to the features needs new shipped rankers; `docs/ranking.md` has the command.

mod associations;
mod circles;
mod company;
mod habit;
mod life;
mod season;
mod similar_posts;
mod spelling;

pub use self::associations::Associations;
pub use self::circles::Circles;
pub use self::company::Company;
pub use self::habit::Habit;
pub use self::life::{Life, popular_now};
pub use self::season::Season;
pub use self::similar_posts::SimilarPosts;
pub use self::spelling::Spelling;
use super::pool::Pool;
use crate::features::Rows;
use crate::ids::TagId;

pub trait Evidence {
    /// Puts forward its best tags.
    fn propose(&self, pool: &mut Pool);

    /// Brings into the cache what it will read of these tags.
    fn fetch(&self, _tags: &[TagId]) {}

    /// Adds its features for any tag: the same ones, in the same order, for every tag and every user.
    fn describe(&self, tag: TagId, rows: &mut Rows);
}

/// Up to `most` items of a list that ends with its newest: half from that end, and half spread further back.
fn newest_and_older<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let (older, newest) = items.split_at(items.len().saturating_sub(most / 2));
    let stride = (older.len() / (most / 2)).clamp(1, 20);
    newest.iter().rev().chain(older.iter().rev().step_by(stride).take(most / 2))
}
