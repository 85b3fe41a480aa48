//! X, formerly Twitter: its two APIs, its account archive and its compliance jobs.

pub(crate) mod archive;
pub(crate) mod compliance;
pub(crate) mod v1;
pub(crate) mod v2;

use serde_json::value::RawValue;

use crate::{Event, Post, Profile, Record, Rejection, Time, Visibility};

/// The code for a file of a known format that holds something other than posts or follows.
pub(crate) const NO_POSTS: &str = "no_posts";

/// When the clock inside X's ids starts, in milliseconds since 1970.
const SNOWFLAKE_EPOCH: u64 = 1_288_834_974_657;
/// The low bits of an id, which number the machine and the tweet.
const SNOWFLAKE_SEQUENCE_BITS: u32 = 22;

/// Twice what X ever sends. Each tweet can copy the page's longest one, so their number is bounded.
const MAX_TWEETS_PER_PAGE: usize = 1000;

/// The records of a page's tweets, of which a bad one costs only itself.
fn read_page(
    tweets: &[&RawValue],
    read: impl Fn(&str) -> Result<Vec<Record>, Rejection>,
) -> Result<Vec<Record>, Rejection> {
    if tweets.len() > MAX_TWEETS_PER_PAGE {
        let message = format!("the page has more than {MAX_TWEETS_PER_PAGE} tweets; keep X's pages apart");
        return Err(Rejection::new("record_too_large", message));
    }
    let mut records = Vec::new();
    for tweet in tweets {
        match read(tweet.get()) {
            // What is too long is dropped at once, and the caller checks the clock.
            Ok(own) => records.extend(own.into_iter().map(|record| record.validated(Time::from_micros(i64::MAX)))),
            Err(cause) if cause.code == NO_POSTS => return Err(cause),
            Err(cause) => records.push(Record::Rejected(cause)),
        }
    }
    Ok(records)
}

/// X escapes these three characters in a tweet's text, and no others.
fn unescape(text: &str) -> String {
    if !text.contains('&') {
        return text.to_owned();
    }
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// The name in the `RT @name: ` that starts a retweet's text.
fn retweeted_name(text: &str) -> Option<&str> {
    let (name, _) = text.strip_prefix("RT @")?.split_once(':')?;
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_').then_some(name)
}

/// X gives each edit a new id. This makes it an edit of the first version, whose id holds its time.
fn as_version_of(first: Option<&str>, post: &mut Post) {
    let Some(first) = first.filter(|&first| first != post.id) else { return };
    post.edited = Some(post.time);
    if let Ok(id) = first.parse::<u64>() {
        let seconds = ((id >> SNOWFLAKE_SEQUENCE_BITS) + SNOWFLAKE_EPOCH) / 1000;
        post.time = post.time.min(Time::from_seconds(seconds.cast_signed()));
    }
    post.id = first.to_owned();
}

/// What an API says of an account.
struct Author<'a> {
    id: &'a str,
    handle: Option<&'a str>,
    location: Option<&'a str>,
    protected: bool,
}

impl Author<'_> {
    /// The account's profile. If it is protected, this also makes the post private.
    ///
    /// A capture does not say when it saw the account, so only the opt-out is dated, and an
    /// account that is not protected does not undo an opt-out that came another way.
    fn profile(&self, post: &mut Post) -> Record {
        if self.protected {
            post.visibility = Visibility::Private;
        }
        let filled = |text: Option<&str>| text.filter(|text| !text.is_empty()).map(Into::into);
        Record::Event(Event::Profile(Profile {
            user: self.id.to_owned(),
            time: self.protected.then_some(post.time),
            handle: filled(self.handle),
            location: filled(self.location),
            age: None,
            opt_out: self.protected.then_some(true),
        }))
    }
}
