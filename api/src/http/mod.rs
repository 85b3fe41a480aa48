//! What all routes share: errors, input, the key check, and the watch on slow clients.

mod after;
mod body;
pub mod connection;
mod error;
mod gate;
mod params;

pub use after::After;
pub use body::{json_body, read_body};
pub use error::{ApiError, ErrorReply, Result, no_such_route};
pub use gate::guarded;
pub use params::{At, Lang, Limit, ListOptions, params};
