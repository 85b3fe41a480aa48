//! Tweets from API v2 and twarc2: pages, stream messages and flattened tweets.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{Author, NO_POSTS, as_version_of, read_page, retweeted_name, unescape};
use crate::outside::{Count, Id, parse, post_record, time};
use crate::{Post, Record, Rejection};

/// A tweet, a reference to one, or the envelope around some.
#[derive(Deserialize)]
struct Tweet<'a> {
    id: Option<Id>,
    author_id: Option<Id>,
    author: Option<User>,
    created_at: Option<String>,
    text: Option<String>,
    entities: Option<Entities>,
    note_tweet: Option<Box<Tweet<'a>>>,
    lang: Option<String>,
    in_reply_to_user_id: Option<Id>,
    edit_history_tweet_ids: Option<Vec<Id>>,
    referenced_tweets: Option<Vec<Tweet<'a>>>,
    /// How the tweet that holds this one refers to it.
    #[serde(rename = "type")]
    relation: Option<String>,

    #[serde(borrow)]
    data: Option<&'a RawValue>,
    includes: Option<Includes<'a>>,

    tweet_count: Option<IgnoredAny>,
    username: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Includes<'a> {
    users: Option<Vec<User>>,
    #[serde(borrow)]
    tweets: Option<Vec<Tweet<'a>>>,
}

#[derive(Deserialize)]
struct Entities {
    hashtags: Option<Vec<Hashtag>>,
    mentions: Option<Vec<User>>,
}

#[derive(Deserialize)]
struct Hashtag {
    tag: String,
}

#[derive(Deserialize)]
struct User {
    id: Option<Id>,
    username: Option<String>,
    location: Option<String>,
    protected: Option<bool>,
    public_metrics: Option<Metrics>,
}

#[derive(Deserialize)]
struct Metrics {
    followers_count: Option<Count>,
}

/// A page's `includes`. They are context, which repeats across pages, and give no posts.
#[derive(Default)]
struct Context<'p> {
    users: FxHashMap<&'p Id, &'p User>,
    ids_by_name: FxHashMap<&'p str, &'p Id>,
    tweets: FxHashMap<&'p Id, &'p Tweet<'p>>,
}

pub(crate) fn read(json: &str) -> Result<Vec<Record>, Rejection> {
    let page: Tweet = parse(json)?;
    let context = page.includes.as_ref().map(Context::new).unwrap_or_default();
    let tweets: Vec<&RawValue> = match page.data {
        Some(data) if data.get().starts_with('[') => parse(data.get())?,
        Some(data) => vec![data],
        None if page.id.is_some() => return page.records(&context),
        None => return Ok(vec![Record::skipped("page without tweets")]),
    };
    read_page(&tweets, |json| parse::<Tweet>(json)?.records(&context))
}

impl<'p> Context<'p> {
    fn new(includes: &'p Includes<'p>) -> Self {
        let users = || includes.users.iter().flatten().filter_map(|user| Some((user.id.as_ref()?, user)));
        let tweets = includes.tweets.iter().flatten();
        Self {
            users: users().collect(),
            ids_by_name: users().filter_map(|(id, user)| Some((user.username.as_deref()?, id))).collect(),
            tweets: tweets.filter_map(|tweet| Some((tweet.id.as_ref()?, tweet))).collect(),
        }
    }

    /// Mentions had no ids before 2021.
    fn id_of(&self, mention: &User) -> Option<String> {
        let by_name = || self.ids_by_name.get(mention.username.as_deref()?).copied();
        mention.id.as_ref().or_else(by_name).map(|id| id.0.clone())
    }
}

impl<'a> Tweet<'a> {
    fn records(&self, context: &Context<'_>) -> Result<Vec<Record>, Rejection> {
        if self.tweet_count.is_some() || self.username.is_some() && self.text.is_none() {
            let held = if self.tweet_count.is_some() { "tweet counts" } else { "user accounts" };
            return Err(Rejection::new(NO_POSTS, format!("this holds {held} from X, and no tweets")));
        }
        let retweet = self.reference("retweeted");
        let included = retweet.and_then(|retweet| context.tweets.get(retweet.id.as_ref()?).copied());
        // A retweet's own text is cut short, and its entities with it.
        let original = included.or(retweet).filter(|original| original.text.is_some());
        let mut post = original.unwrap_or(self).content(context)?;
        post.id = self.id.clone().ok_or_else(|| Rejection::missing("id"))?.0;
        post.user = self.author_id().ok_or_else(|| not_requested("author_id"))?.0.clone();
        post.time = time(self.created_at.as_ref().ok_or_else(|| not_requested("created_at"))?)?;
        post.reply_to_user = self.in_reply_to_user_id.clone().map(|id| id.0);
        post.reply_to_post = self.reference("replied_to").and_then(Tweet::first_version).map(Into::into);
        let metrics = self.author(context).and_then(|author| author.public_metrics.as_ref());
        post.followers = metrics.and_then(|metrics| metrics.followers_count.as_ref()?.get());
        if let Some(retweet) = retweet {
            post.repost = true;
            post.repost_of_post = original.unwrap_or(retweet).first_version().map(Into::into);
            let author = original.and_then(Tweet::author_id).map(|id| id.0.clone());
            post.repost_of_user = author.or_else(|| self.retweeted_by_name(context));
        }
        as_version_of(self.first_version(), &mut post);
        let tweets = [Some(self), original].into_iter().flatten();
        let mut records: Vec<_> = tweets.filter_map(|tweet| tweet.profile(context, &mut post)).collect();
        records.push(post_record(post));
        Ok(records)
    }

    fn content(&self, context: &Context<'_>) -> Result<Post, Rejection> {
        let whole = self.note_tweet.as_deref().filter(|note| note.text.is_some()).unwrap_or(self);
        // Without `entities` there are either none or they were not asked for: the text tells.
        let entities = whole.entities.as_ref();
        Ok(Post {
            text: unescape(whole.text.as_ref().ok_or_else(|| Rejection::missing("text"))?),
            tags: entities.map(|own| own.hashtags.iter().flatten().map(|hashtag| hashtag.tag.clone()).collect()),
            mentions: entities
                .map(|own| own.mentions.iter().flatten().filter_map(|user| context.id_of(user)).collect()),
            lang: self.lang.clone(),
            ..Post::default()
        })
    }

    fn reference(&self, relation: &str) -> Option<&Self> {
        self.referenced_tweets.iter().flatten().find(|other| other.relation.as_deref() == Some(relation))
    }

    fn first_version(&self) -> Option<&str> {
        self.edit_history_tweet_ids.iter().flatten().next().or(self.id.as_ref()).map(|id| &*id.0)
    }

    fn author_id(&self) -> Option<&Id> {
        self.author_id.as_ref().or_else(|| self.author.as_ref()?.id.as_ref())
    }

    fn author<'s>(&'s self, context: &Context<'s>) -> Option<&'s User> {
        self.author.as_ref().or_else(|| context.users.get(self.author_id()?).copied())
    }

    fn profile(&self, context: &Context<'_>, post: &mut Post) -> Option<Record> {
        let user = self.author(context)?;
        let (handle, location) = (user.username.as_deref(), user.location.as_deref());
        let protected = user.protected == Some(true);
        Some(Author { id: &self.author_id()?.0, handle, location, protected }.profile(post))
    }

    fn retweeted_by_name(&self, context: &Context<'_>) -> Option<String> {
        let name = retweeted_name(self.text.as_ref()?)?;
        let mut mentions = self.entities.as_ref()?.mentions.iter().flatten();
        context.id_of(mentions.find(|user| user.username.as_deref() == Some(name))?)
    }
}

fn not_requested(field: &str) -> Rejection {
    let message = format!(
        "the tweet has no `{field}`; collect with tweet.fields=author_id,created_at,entities,referenced_tweets"
    );
    Rejection::new("missing_field", message)
}
