//! Tweets from API v1.1: timelines, searches and streams.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{Author, as_version_of, read_page, retweeted_name, unescape};
use crate::outside::{Count, Id, parse, post_record, time};
use crate::{DeletePost, Event, Post, Record, Rejection};

/// A tweet, or one of the other things that stand in its place.
#[derive(Deserialize)]
pub(super) struct Tweet<'a> {
    id_str: Option<Id>,
    /// Tools that read JSON numbers as doubles round this one.
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    created_at: Option<String>,
    text: Option<String>,
    full_text: Option<String>,
    entities: Option<Entities>,
    extended_tweet: Option<Box<Tweet<'a>>>,
    retweeted_status: Option<Box<Tweet<'a>>>,
    user: Option<User<'a>>,
    lang: Option<String>,
    in_reply_to_status_id_str: Option<Id>,
    in_reply_to_user_id_str: Option<Id>,
    edit_history: Option<EditHistory>,
    /// The archive's name for the same.
    edit_info: Option<EditInfo>,
    /// A page of search results.
    statuses: Option<Vec<&'a RawValue>>,
    delete: Option<Box<Deletion<'a>>>,
    #[serde(alias = "warning", alias = "disconnect", alias = "scrub_geo")]
    #[serde(alias = "status_withheld", alias = "user_withheld")]
    limit: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Entities {
    hashtags: Option<Vec<Hashtag>>,
    user_mentions: Option<Vec<Mention>>,
}

#[derive(Deserialize)]
struct Hashtag {
    text: String,
}

#[derive(Deserialize)]
struct Mention {
    id_str: Option<Id>,
    screen_name: Option<String>,
}

#[derive(Deserialize)]
struct User<'a> {
    id_str: Option<Id>,
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    screen_name: Option<String>,
    location: Option<String>,
    protected: Option<bool>,
    followers_count: Option<Count>,
}

#[derive(Deserialize)]
struct EditHistory {
    #[serde(alias = "initialTweetId")]
    initial_tweet_id: Option<Id>,
}

#[derive(Deserialize)]
struct EditInfo {
    edit: Option<EditHistory>,
}

#[derive(Deserialize)]
struct Deletion<'a> {
    #[serde(borrow)]
    status: Option<Tweet<'a>>,
    timestamp_ms: Option<Id>,
}

pub(crate) fn read(json: &str) -> Result<Vec<Record>, Rejection> {
    let tweet: Tweet = parse(json)?;
    match &tweet.statuses {
        Some(statuses) => read_page(statuses, |json| parse::<Tweet>(json)?.records()),
        None => tweet.records(),
    }
}

fn id(text: &Option<Id>, number: Option<&RawValue>) -> Result<String, Rejection> {
    match (text, number) {
        (Some(id), _) => Ok(id.0.clone()),
        (None, Some(number)) => Ok(parse::<Id>(number.get())?.0),
        (None, None) => Err(Rejection::missing("id_str")),
    }
}

impl User<'_> {
    /// The account's id and its profile.
    fn describe(&self, post: &mut Post) -> Result<(String, Record), Rejection> {
        let id = id(&self.id_str, self.id)?;
        let (handle, location) = (self.screen_name.as_deref(), self.location.as_deref());
        let protected = self.protected == Some(true);
        let profile = Author { id: &id, handle, location, protected }.profile(post);
        Ok((id, profile))
    }
}

impl Mention {
    /// The archive gives `-1` for an account that is gone.
    fn id(&self) -> Option<String> {
        self.id_str.as_ref().filter(|id| id.0 != "-1").map(|id| id.0.clone())
    }
}

impl Tweet<'_> {
    fn records(self) -> Result<Vec<Record>, Rejection> {
        if let Some(Deletion { status: Some(tweet), timestamp_ms }) = self.delete.as_deref() {
            let time = timestamp_ms.as_ref().map(|millis| time(&millis.0)).transpose()?;
            let id = id(&tweet.id_str, tweet.id)?;
            return Ok(vec![Record::Event(Event::DeletePost(DeletePost { id, time }))]);
        }
        if self.limit.is_some() || self.delete.is_some() {
            return Ok(vec![Record::skipped("stream notice")]);
        }
        let user = self.user.as_ref().ok_or_else(|| Rejection::missing("user"))?;
        let mut post = self.post()?;
        post.followers = user.followers_count.as_ref().and_then(Count::get);
        let (author, profile) = user.describe(&mut post)?;
        let mut records = vec![profile];
        if let Some(user) = self.retweeted_status.as_ref().and_then(|original| original.user.as_ref()) {
            let (id, profile) = user.describe(&mut post)?;
            post.repost_of_user = Some(id);
            records.push(profile);
        }
        records.push(post_record(Post { user: author, ..post }));
        Ok(records)
    }

    fn first_version(&self) -> Option<&str> {
        let history = self.edit_history.as_ref().or(self.edit_info.as_ref().and_then(|info| info.edit.as_ref()));
        Some(&history?.initial_tweet_id.as_ref()?.0)
    }

    /// The post, as yet without its author.
    pub(super) fn post(&self) -> Result<Post, Rejection> {
        // Each outer level holds a shortened text, with the entities of that part only.
        let original = self.retweeted_status.as_deref();
        let shown = original.unwrap_or(self);
        let whole = shown.extended_tweet.as_deref().unwrap_or(shown);
        let text = whole.full_text.as_ref().or(whole.text.as_ref());
        let text = text.ok_or_else(|| Rejection::missing("text"))?;
        let tags = whole.entities.as_ref().and_then(|entities| entities.hashtags.as_ref());
        let mentions = whole.entities.as_ref().and_then(|entities| entities.user_mentions.as_ref());
        let mut post = Post {
            id: id(&self.id_str, self.id)?,
            time: time(self.created_at.as_ref().ok_or_else(|| Rejection::missing("created_at"))?)?,
            text: unescape(text),
            tags: tags.map(|tags| tags.iter().map(|tag| tag.text.clone()).collect()),
            mentions: mentions.map(|mentions| mentions.iter().filter_map(Mention::id).collect()),
            lang: shown.lang.clone(),
            reply_to_user: self.in_reply_to_user_id_str.clone().map(|id| id.0),
            reply_to_post: self.in_reply_to_status_id_str.clone().map(|id| id.0),
            ..Post::default()
        };
        if let Some(original) = original {
            let own = id(&original.id_str, original.id)?;
            post.repost_of_post = Some(original.first_version().map_or(own, Into::into));
            post.repost = true;
        } else if let Some(name) = retweeted_name(text) {
            let is_named =
                |mention: &&Mention| mention.screen_name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name));
            post.repost_of_user = mentions.into_iter().flatten().find(is_named).and_then(Mention::id);
            post.repost = true;
        }
        as_version_of(self.first_version(), &mut post);
        Ok(post)
    }
}
