//! The activities of an ActivityPub outbox, and the actor that it belongs to.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::content::{plain_text, spelled_tags};
use crate::outside::{parse, post_record, time};
use crate::{Event, Post, Profile, Record, Rejection, Visibility};

const PUBLIC: [&str; 3] = ["https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"];

/// An activity, its object or an actor.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node<'a> {
    #[serde(rename = "type")]
    kind: String,
    id: Option<String>,
    actor: Option<String>,
    attributed_to: Option<String>,
    published: Option<String>,
    updated: Option<String>,
    #[serde(borrow)]
    to: Option<&'a RawValue>,
    cc: Option<&'a RawValue>,
    object: Option<&'a RawValue>,
    content: Option<String>,
    content_map: Option<BTreeMap<String, IgnoredAny>>,
    tag: Option<&'a RawValue>,
    in_reply_to: Option<String>,
    discoverable: Option<bool>,
}

#[derive(Deserialize)]
struct Tag {
    #[serde(rename = "type")]
    kind: Option<String>,
    name: Option<String>,
    href: Option<String>,
}

pub(crate) fn read(json: &str) -> Result<Record, Rejection> {
    let activity: Node = parse(json)?;
    let post = match activity.kind.as_str() {
        "Create" => activity.create()?,
        "Announce" => activity.announce()?,
        "Person" | "Service" | "Group" if activity.discoverable == Some(false) => {
            let user = required("id", &activity.id)?;
            let profile = Profile { user, opt_out: Some(true), ..Profile::default() };
            return Ok(Record::Event(Event::Profile(profile)));
        }
        other => return Ok(Record::skipped(other)),
    };
    Ok(post_record(post))
}

fn required(field: &str, value: &Option<String>) -> Result<String, Rejection> {
    value.clone().ok_or_else(|| Rejection::missing(field))
}

/// JSON-LD writes a list of one as the item alone.
fn list<'a, T: Deserialize<'a>>(json: Option<&'a RawValue>) -> Result<Vec<T>, Rejection> {
    match json.map(RawValue::get) {
        None => Ok(Vec::new()),
        Some(json) if json.starts_with('[') => parse(json),
        Some(json) => Ok(vec![parse(json)?]),
    }
}

#[derive(Deserialize)]
struct Address(String);

impl Address {
    fn is_public(&self) -> bool {
        PUBLIC.contains(&self.0.as_str())
    }

    fn is_followers(&self) -> bool {
        self.0.ends_with("/followers")
    }
}

impl<'a> Node<'a> {
    fn object(&self) -> Result<&'a str, Rejection> {
        self.object.map(RawValue::get).ok_or_else(|| Rejection::missing("object"))
    }

    fn create(&self) -> Result<Post, Rejection> {
        let note: Node = parse(self.object()?)?;
        let user = required("actor", &self.actor)?;
        let published = note.published.as_ref().or(self.published.as_ref());
        let post = note.content()?;
        // A post's address starts with its author's.
        let wrote_parent = |account: &&String| {
            let rest = note.in_reply_to.as_ref().and_then(|parent| parent.strip_prefix(*account));
            rest.is_some_and(|rest| rest.starts_with('/'))
        };
        let reply_to_user = post.mentions.iter().flatten().chain([&user]).find(wrote_parent).cloned();
        Ok(Post {
            id: required("id", &note.id)?,
            time: time(published.ok_or_else(|| Rejection::missing("published"))?)?,
            reply_to_user,
            reply_to_post: note.in_reply_to,
            user,
            ..post
        })
    }

    fn announce(&self) -> Result<Post, Rejection> {
        let object = self.object()?;
        // Only a boost of one's own private post holds more than the original's address.
        let original = if object.starts_with('{') {
            let note: Node = parse(object)?;
            Post { repost_of_post: note.id.clone(), repost_of_user: note.attributed_to.clone(), ..note.content()? }
        } else {
            let is_person = |other: &Address| !other.is_public() && !other.is_followers();
            let author = list(self.cc)?.into_iter().find(is_person).map(|address| address.0);
            Post { repost_of_post: Some(parse(object)?), repost_of_user: author, ..Post::default() }
        };
        Ok(Post {
            id: required("id", &self.id)?,
            user: required("actor", &self.actor)?,
            time: time(&required("published", &self.published)?)?,
            visibility: self.visibility()?.max(original.visibility),
            repost: true,
            ..original
        })
    }

    fn content(&self) -> Result<Post, Rejection> {
        let text = plain_text(self.content.as_deref().unwrap_or_default());
        let tags: Vec<Tag> = list(self.tag)?;
        let of_kind = |kind| tags.iter().filter(move |tag| tag.kind.as_deref() == Some(kind));
        Ok(Post {
            tags: Some(spelled_tags(of_kind("Hashtag").filter_map(|tag| tag.name.as_deref()), &text)),
            text,
            mentions: Some(of_kind("Mention").filter_map(|tag| tag.href.clone()).collect()),
            lang: self.content_map.as_ref().and_then(|map| map.keys().next().cloned()),
            visibility: self.visibility()?,
            edited: self.updated.as_deref().map(time).transpose()?,
            ..Post::default()
        })
    }

    fn visibility(&self) -> Result<Visibility, Rejection> {
        let (to, cc) = (list(self.to)?, list(self.cc)?);
        Ok(if to.iter().any(Address::is_public) {
            Visibility::Public
        } else if cc.iter().any(Address::is_public) {
            Visibility::Unlisted
        } else if to.iter().any(Address::is_followers) {
            Visibility::Private
        } else {
            Visibility::Direct
        })
    }
}
