//! A personalised hashtag recommender. Tell it what happens in your app, and ask it for tags.
//!
//! ```
//! use tagweave::{Event, Options, Post, Query, Recommender};
//!
//! let recommender = Recommender::in_memory(Options::default());
//! let post = |id: &str, user: &str, text: &str| {
//!     Event::Post(Post { id: id.into(), user: user.into(), text: text.into(), time: tagweave::now(), ..Post::default() })
//! };
//! recommender.add([
//!     post("1", "ada", "A heron by the river #Birds"),
//!     post("2", "bo", "Two herons and a wren today #Birds"),
//!     post("3", "cy", "My first sourdough loaf #Baking"),
//! ])?;
//!
//! // An event counts from the very next call.
//! let list = recommender.suggest(Some("cy"), "Is that a heron?", &Query::default())?;
//! assert!(list.tags.iter().any(|tag| tag.tag == "Birds"));
//!
//! // Now and then, find the communities and train on your own history.
//! recommender.rebuild()?;
//! for tag in recommender.recommend("cy", &Query::default())?.tags {
//!     println!("#{} {:?}", tag.tag, tag.reasons.first().map(|reason| &reason.text));
//! }
//! # Ok::<(), tagweave::Error>(())
//! ```
//!
//! [`Recommender::open`] keeps the events in a folder.
//!
//! | Feature | Adds | Built on |
//! |---|---|---|
//! | `generator` | mT5 as a source of tags | candle |
//! | `http` | The routes, for an app of your own to mount | actix-web |
//! | `nats` | A log on NATS JetStream, for [`Recommender::join`] | async-nats |
//! | `cli` (the default) | All three, and the `tagweave` command | |
//! | `cuda`, `metal` | Fine-tuning the generator on a GPU | candle |

#[cfg(feature = "generator")]
pub mod generator;
mod recommender;

pub use recommender::{Options, Recommender, now};
/// The HTTP service.
#[cfg(feature = "http")]
pub use tagweave_api as http;
/// Everything that the engine takes and gives, for what [`Recommender`] leaves out.
pub use tagweave_engine as engine;
pub use tagweave_engine::{Error, Method, Query, RankedTag, RankedTags, Settings};
/// Every kind of event, and the readers for files of them.
pub use tagweave_events as events;
pub use tagweave_events::{Event, Post, Time};
/// Replicas of one shared log, and with the `nats` feature that log.
pub use tagweave_replica as replica;
/// The event log and its backups.
pub use tagweave_storage as storage;
