//! Mastodon: REST statuses, an account's ActivityPub export, and admin webhooks.

mod content;
pub(crate) mod outbox;
pub(crate) mod status;
mod webhook;

pub use status::MastodonIds;
pub use webhook::{parse_mastodon_webhook, verify_mastodon_signature};
