//! What is rising, and what is about to.

mod forecast;
mod hour;
mod outlook;
mod poisson;
mod pulse;
mod rhythm;
mod rising;

pub use self::forecast::{forecast, live_tags};
pub use self::hour::{TagHour, grows};
pub use self::outlook::Outlook;
pub use self::poisson::poisson_tail;
pub use self::rising::{MIN_AUTHORS, rising};
