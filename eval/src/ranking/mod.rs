//! Discovery and drafts: the questions, and how well ranked lists answer them.

mod metrics;
pub mod questions;
mod resample;
mod score;

pub use score::score;

/// The places at which a list is cut and scored.
pub const DEPTHS: [usize; 5] = [1, 5, 10, 20, 30];

/// The length of a list.
pub const DEEPEST: usize = DEPTHS[DEPTHS.len() - 1];

/// The place in [`DEPTHS`] of the depth at which methods are compared.
pub const HEADLINE: usize = 2;

/// One method's list of distinct tags for each question.
#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    pub method: String,
    pub lists: Vec<Vec<u32>>,
}
