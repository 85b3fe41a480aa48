//! Who belongs together? A temporal multiplex graph, LDA topics and stable communities,
//! on integer ids.
//!
//! The result depends only on the input and the seed, whatever the number of threads.
//!
//! ```
//! use tagweave_graph::{Activity, Demographics, Period, Settings, analyse};
//!
//! // Users 0 and 1 share tag 7, users 2 and 3 share tag 8, and user 4 is silent.
//! let tags = vec![(0, 7, 1), (1, 7, 2), (2, 8, 1), (3, 8, 1)];
//! let activity = Activity {
//!     users: vec![Demographics::default(); 5],
//!     follows: Vec::new(),
//!     periods: vec![Period { tags, ..Period::default() }],
//! };
//! let found = analyse(&activity, &Settings::default(), &[]);
//! assert_eq!(found.communities()[0].members, [0, 1]);
//! assert_eq!(found.communities()[1].members, [2, 3]);
//! assert_eq!(found.community(4), None);
//! ```

mod activity;
mod graphml;
mod identity;
mod lda;
mod leiden;
mod multiplex;
mod random;
mod rows;
mod settings;
mod similarity;
mod stable;
mod structure;
mod topics;
mod weaver;

pub use activity::{Activity, Demographics, Period};
pub use lda::{Corpus, Lda};
pub use leiden::{Leiden, Network};
pub use multiplex::{Layer, LayerGraph, Multiplex};
pub use settings::{Mix, Settings};
pub use stable::analyse;
pub use structure::{Community, Structure};
pub use weaver::layers;
