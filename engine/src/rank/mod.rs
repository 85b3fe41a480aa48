//! Which tags, for whom, now? Sources propose and describe, a ranker orders, and policy decides what may be shown.

mod ask;
mod community;
mod complete;
mod draft;
mod fetch;
mod learned;
mod people;
mod policy;
mod pool;
mod present;
mod probe;
mod reasons;
mod related;
mod sources;

pub use self::ask::{Ask, Goal};
pub use self::community::{by_community, community_tags};
pub use self::complete::complete;
pub use self::learned::{Case, by_learning};
pub use self::people::community_of;
pub use self::present::{display, history};
pub use self::reasons::{Reasons, counting, reason};
pub use self::related::related;
