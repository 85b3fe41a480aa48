//! Where a Jetstream server is, and what to ask of it.

use std::str::FromStr;

use tagweave_events::JETSTREAM_COLLECTIONS;
use tungstenite::http::Uri;

/// The `ws://` or `wss://` address of a Jetstream endpoint, in either wire format, with any filters.
#[derive(Clone, Debug)]
pub struct JetstreamUrl(Uri);

impl FromStr for JetstreamUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_websocket = |uri: &Uri| matches!(uri.scheme_str(), Some("ws" | "wss")) && uri.host().is_some();
        let uri = text.parse().ok().filter(is_websocket);
        let url = Self(uri.ok_or("write the whole address, as in wss://jetstream.example.org/subscribe")?);
        if url.pairs().any(|(name, value)| name == "compress" && value == "true") {
            return Err("compressed frames cannot be read; leave out `compress=true`".into());
        }
        Ok(url)
    }
}

impl JetstreamUrl {
    pub(super) fn host_and_port(&self) -> (&str, u16) {
        let usual = if self.0.scheme_str() == Some("wss") { 443 } else { 80 };
        (self.0.host().unwrap_or_default().trim_matches(['[', ']']), self.0.port_u16().unwrap_or(usual))
    }

    /// Names the cursor, which means something on one server only. A change of filters keeps it.
    pub(super) fn feed(&self) -> String {
        let (host, port) = self.host_and_port();
        format!("{host}:{port}{}", self.0.path())
    }

    /// The address that resumes at `cursor`. Unless it chooses collections itself, it asks for those that we read.
    pub(super) fn resuming(&self, cursor: Option<u64>) -> String {
        let filter = if self.0.path().contains("/xrpc/") { "collections" } else { "wantedCollections" };
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.pairs().filter(|(name, _)| name != "cursor" || cursor.is_none()));
        if !self.pairs().any(|(name, _)| name == filter) {
            query.extend_pairs(JETSTREAM_COLLECTIONS.map(|collection| (filter, collection)));
        }
        query.extend_pairs(cursor.map(|cursor| ("cursor", cursor.to_string())));
        let address = self.0.to_string();
        format!("{}?{}", address.split('?').next().unwrap_or_default(), query.finish())
    }

    fn pairs(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.0.query().unwrap_or_default().as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_cursor_replaces_the_one_in_the_address_and_filters_stay() {
        let url: JetstreamUrl = "wss://example.org/subscribe?cursor=1&wantedCollections=a".parse().unwrap();
        assert_eq!(url.resuming(None), "wss://example.org/subscribe?cursor=1&wantedCollections=a");
        assert_eq!(url.resuming(Some(7)), "wss://example.org/subscribe?wantedCollections=a&cursor=7");
    }

    #[test]
    fn each_wire_format_gets_its_own_filter() {
        let resuming = |text: &str| text.parse::<JetstreamUrl>().unwrap().resuming(None);
        assert!(resuming("ws://example.org/subscribe").contains("?wantedCollections=app.bsky.feed.post&"));
        assert!(resuming("ws://example.org/xrpc/a.b").contains("?collections=app.bsky.feed.post&"));
    }

    #[test]
    fn other_addresses_are_refused() {
        for text in ["", "example.org", "https://example.org/subscribe", "ws://example.org/subscribe?compress=true"] {
            assert!(text.parse::<JetstreamUrl>().is_err(), "{text}");
        }
    }
}
