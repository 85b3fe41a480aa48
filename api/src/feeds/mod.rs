//! Events on their way in, whether they are sent to us or fetched.

mod address;
mod intake;
mod jetstream;

pub use address::JetstreamUrl;
pub use intake::{EventsReply, take_in};
pub use jetstream::follow;
