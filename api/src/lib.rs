//! How does an app ask? The HTTP routes, their OpenAPI document, the web page and the live feeds.
//!
//! A [`Service`] runs as a server of its own with [`Service::serve`], or inside another actix-web app with
//! [`Service::configure`].

mod clock;
mod feeds;
mod http;
mod keys;
mod lanes;
mod map;
mod metrics;
mod openapi;
mod options;
mod routes;
mod server;
mod service;
mod upkeep;
mod web;

pub use clock::Clock;
pub use feeds::JetstreamUrl;
pub use keys::{Key, KeyError, Keys};
pub use openapi::openapi;
pub use options::{GeneratorState, GeneratorStatus, Options, Schedule};
pub use service::Service;
