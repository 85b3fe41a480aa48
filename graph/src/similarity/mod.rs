//! Each user's few most similar users, in place of the paper's dense similarity matrices.

mod demographic;
mod overlap;
mod topical;

pub(crate) use demographic::by_demographics;
pub(crate) use overlap::by_overlap;
pub(crate) use topical::by_topics;
