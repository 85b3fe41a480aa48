//! A change to one record in a Bluesky user's repository.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::outside::parse;
use crate::text::without_sign;
use crate::{DeletePost, Event, Link, Post, Profile, Record, Rejection, Relation, Time};

const POST: &str = "app.bsky.feed.post";
const REPOST: &str = "app.bsky.feed.repost";
const FOLLOW: &str = "app.bsky.graph.follow";
const BLOCK: &str = "app.bsky.graph.block";
const OPT_OUT: &str = "app.bsky.actor.contentVisibilityDeclaration";

/// The collections to subscribe to: `wantedCollections` in v1 and `collections` in v2.
pub const JETSTREAM_COLLECTIONS: [&str; 5] = [POST, REPOST, FOLLOW, BLOCK, OPT_OUT];

#[derive(Deserialize)]
pub(super) struct Commit<'a> {
    pub operation: String,
    pub collection: String,
    pub rkey: String,
    /// Parsed apart, because a client can put anything here and the cursor must still move.
    #[serde(borrow)]
    pub record: Option<&'a RawValue>,
}

/// The fields of every collection that is read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Content<'a> {
    created_at: Option<String>,
    text: Option<String>,
    langs: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    facets: Option<Vec<Facet>>,
    reply: Option<Reply>,
    /// A reference in a repost, and a DID in a follow or a block.
    #[serde(borrow)]
    subject: Option<&'a RawValue>,
    hide_from_algorithmic_recommendations: Option<bool>,
}

/// A facet's byte range is the client's word and may be wrong, so it is not used.
#[derive(Deserialize)]
struct Facet {
    features: Vec<Feature>,
}

#[derive(Deserialize)]
struct Feature {
    #[serde(rename = "$type")]
    kind: Option<String>,
    tag: Option<String>,
    did: Option<String>,
}

#[derive(Deserialize)]
struct Reply {
    parent: Reference,
}

#[derive(Deserialize)]
struct Reference {
    uri: String,
}

impl Reference {
    fn author(&self) -> Option<String> {
        self.uri.strip_prefix("at://")?.split('/').next().map(Into::into)
    }
}

impl Commit<'_> {
    pub fn read(self, user: String, seen: Time) -> Result<Record, Rejection> {
        let collection = self.collection.as_str();
        if !JETSTREAM_COLLECTIONS.contains(&collection) || collection == OPT_OUT && self.rkey != "self" {
            return Ok(Record::skipped(collection));
        }
        let id = format!("at://{user}/{collection}/{}", self.rkey);
        let content: Option<Content> = match self.record {
            _ if self.operation == "delete" => None,
            Some(record) => Some(parse(record.get())?),
            None => return Err(Rejection::missing("record")),
        };
        let relation = if collection == BLOCK { Relation::Block } else { Relation::Follow };
        Ok(Record::Event(match (collection, content) {
            (OPT_OUT, content) => {
                let hidden = content.and_then(|own| own.hide_from_algorithmic_recommendations);
                let (time, opt_out) = (Some(seen), Some(hidden == Some(true)));
                Event::Profile(Profile { user, time, opt_out, ..Profile::default() })
            }
            (POST | REPOST, None) => Event::DeletePost(DeletePost { id, time: Some(seen) }),
            (POST | REPOST, Some(content)) => {
                let (time, edited) = (content.time(seen), (self.operation == "update").then_some(seen));
                let post = if collection == POST { content.post() } else { content.repost()? };
                Event::Post(Post { id, user, time, edited, ..post })
            }
            // A deletion names only the record, so the engine finds its target by the id.
            (_, content) => Event::Link(Link {
                relation,
                active: content.is_some(),
                user,
                target: content.as_ref().map(Content::subject).transpose()?,
                id: Some(id),
                time: Some(content.map_or(seen, |content| content.time(seen))),
            }),
        }))
    }
}

impl<'a> Content<'a> {
    /// `createdAt` is whatever the client says, so it can only make a record older.
    fn time(&self, seen: Time) -> Time {
        let claimed = self.created_at.as_ref().and_then(|text| text.parse::<Time>().ok());
        claimed.filter(|time| time.micros() >= 0).map_or(seen, |time| time.min(seen))
    }

    fn subject<T: Deserialize<'a>>(&self) -> Result<T, Rejection> {
        parse(self.subject.ok_or_else(|| Rejection::missing("subject"))?.get())
    }

    fn post(self) -> Post {
        let features = |kind| {
            let all = self.facets.iter().flatten().flat_map(|facet| &facet.features);
            all.filter(move |feature| feature.kind.as_deref() == Some(kind))
        };
        let in_text = features("app.bsky.richtext.facet#tag").filter_map(|feature| feature.tag.as_ref());
        let tags = in_text.chain(self.tags.iter().flatten()).map(|tag| without_sign(tag));
        let mentions = features("app.bsky.richtext.facet#mention").filter_map(|feature| feature.did.clone());
        Post {
            // Cashtags use the same facet.
            tags: Some(tags.filter(|tag| !tag.is_empty() && !tag.starts_with('$')).map(Into::into).collect()),
            mentions: Some(mentions.collect()),
            text: self.text.unwrap_or_default(),
            lang: self.langs.into_iter().flatten().next(),
            reply_to_user: self.reply.as_ref().and_then(|reply| reply.parent.author()),
            reply_to_post: self.reply.map(|reply| reply.parent.uri),
            ..Post::default()
        }
    }

    fn repost(&self) -> Result<Post, Rejection> {
        let original: Reference = self.subject()?;
        let (repost_of_user, repost_of_post) = (original.author(), Some(original.uri));
        Ok(Post { repost: true, repost_of_user, repost_of_post, ..Post::default() })
    }
}
