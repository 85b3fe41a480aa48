//! Who belongs together? A temporal multiplex graph, LDA topics and stable communities,
//! on integer ids.
//!
//! The result depends only on the input and the seed, whatever the number of threads.
//!
//! ```
//! use tagweave_graph::{Activity, Demographics, Posts, Settings, analyse};
//!
//! /// Users 0 and 1 share tag 7, users 2 and 3 share tag 8, and user 4 is silent.
//! struct Village([Demographics; 5]);
//!
//! impl Activity for Village {
//!     fn users(&self) -> &[Demographics] {
//!         &self.0
//!     }
//!     fn period_count(&self) -> usize {
//!         1
//!     }
//!     fn follows(&self, _user: u32, _follows: &mut Vec<(u32, usize)>) {}
//!     fn posts(&self, user: u32, _period: usize, posts: &mut Posts) {
//!         posts.tags.extend([7, 7, 8, 8].get(user as usize));
//!     }
//! }
//!
//! let found = analyse(&Village(Default::default()), &Settings::default(), &[]);
//! assert_eq!(found.communities()[0].members, [0, 1]);
//! assert_eq!(found.communities()[1].members, [2, 3]);
//! assert_eq!(found.community(4), None);
//! ```

mod activity;
mod cache;
mod digest;
mod edges;
mod entry;
mod graphml;
mod identity;
mod interests;
mod lda;
mod leiden;
mod links;
mod multiplex;
mod random;
mod rows;
mod settings;
mod similarity;
mod stable;
mod structure;
mod tally;
mod topics;
mod weaver;

pub use activity::{Activity, Demographics, Posts};
pub use lda::{Corpus, Lda};
pub use leiden::{Leiden, Network};
pub use multiplex::{Layer, LayerGraph, Multiplex, layers};
pub use settings::{Mix, Settings};
pub use stable::analyse;
pub use structure::{Community, Structure};
