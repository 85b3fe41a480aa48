//! Statuses from the REST API, which webhooks carry too.

use serde::Deserialize;

use super::content::{plain_text, spelled_tags};
use crate::outside::{Count, Id, parse, post_record, time};
use crate::{Event, Post, Profile, Record, Rejection, Standing, Time, Visibility};

/// What identifies the users and posts of Mastodon statuses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum MastodonIds {
    /// The server's own numbers, as its webhooks and its database have them
    #[default]
    Local,
    /// Addresses, for statuses collected from several servers
    Url,
}

#[derive(Deserialize)]
struct Status {
    id: Id,
    uri: Option<String>,
    created_at: String,
    edited_at: Option<String>,
    account: Account,
    visibility: Option<String>,
    language: Option<String>,
    content: Option<String>,
    tags: Option<Vec<Tag>>,
    mentions: Option<Vec<Account>>,
    in_reply_to_id: Option<Id>,
    in_reply_to_account_id: Option<Id>,
    reblog: Option<Box<Status>>,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
}

/// The public view of an account. A mention has its first three fields.
#[derive(Deserialize)]
pub(super) struct Account {
    pub id: Id,
    pub acct: Option<String>,
    url: Option<String>,
    discoverable: Option<bool>,
    limited: Option<bool>,
    suspended: Option<bool>,
    followers_count: Option<Count>,
}

pub(crate) fn read(json: &str, ids: MastodonIds) -> Result<Vec<Record>, Rejection> {
    let status: Status = parse(json)?;
    let shown = status.reblog.as_deref().unwrap_or(&status);
    let text = plain_text(shown.content.as_deref().unwrap_or_default());
    let mentions = shown.mentions.as_ref().map(|all| all.iter().map(|account| account.key(ids)).collect());
    let mut post = Post {
        id: status.key(ids)?,
        user: status.account.key(ids)?,
        time: time(&status.created_at)?,
        tags: shown.tags.as_ref().map(|tags| spelled_tags(tags.iter().map(|tag| &*tag.name), &text)),
        text,
        lang: shown.language.clone(),
        visibility: status.visibility().max(shown.visibility()),
        reply_to_user: status.replied_to(ids),
        reply_to_post: status.in_reply_to_id.clone().filter(|_| ids == MastodonIds::Local).map(|id| id.0),
        mentions: Option::transpose(mentions)?,
        followers: status.account.followers_count.as_ref().and_then(Count::get),
        // A boost holds a copy of the original, so it changes when the original does.
        edited: shown.edited_at.as_deref().map(time).transpose()?,
        ..Post::default()
    };
    let seen = post.edited.unwrap_or(post.time).max(post.time);
    let mut records = status.account.records(ids, seen)?;
    if let Some(original) = &status.reblog {
        post.repost = true;
        post.repost_of_post = Some(original.key(ids)?);
        post.repost_of_user = Some(original.account.key(ids)?);
        records.extend(original.account.records(ids, seen)?);
    }
    records.push(post_record(post));
    Ok(records)
}

impl Status {
    fn key(&self, ids: MastodonIds) -> Result<String, Rejection> {
        match ids {
            MastodonIds::Local => Ok(self.id.0.clone()),
            MastodonIds::Url => self.uri.clone().ok_or_else(|| Rejection::missing("uri")),
        }
    }

    fn visibility(&self) -> Visibility {
        Visibility::parse(self.visibility.as_deref().unwrap_or_default())
    }

    fn replied_to(&self, ids: MastodonIds) -> Option<String> {
        let id = self.in_reply_to_account_id.as_ref()?;
        if ids == MastodonIds::Local {
            return Some(id.0.clone());
        }
        let mut known = self.mentions.iter().flatten().chain([&self.account]);
        known.find(|account| account.id == *id)?.url.clone()
    }
}

impl Account {
    fn key(&self, ids: MastodonIds) -> Result<String, Rejection> {
        match ids {
            MastodonIds::Local => Ok(self.id.0.clone()),
            MastodonIds::Url => self.url.clone().ok_or_else(|| Rejection::missing("url")),
        }
    }

    /// Whether the account or its moderators keep it out of discovery. `null` is no choice.
    pub fn is_hidden(&self) -> bool {
        self.discoverable == Some(false) || self.limited == Some(true)
    }

    /// A status can hide its author, and never undoes an opt-out or a suspension.
    fn records(&self, ids: MastodonIds, seen: Time) -> Result<Vec<Record>, Rejection> {
        let user = self.key(ids)?;
        let mut events = vec![Event::Profile(Profile {
            user: user.clone(),
            time: self.is_hidden().then_some(seen),
            // A local account's `acct` has no domain, so it means one server's user only.
            handle: self.acct.clone().filter(|acct| ids == MastodonIds::Local || acct.contains('@')),
            opt_out: self.is_hidden().then_some(true),
            ..Profile::default()
        })];
        if self.suspended == Some(true) {
            let (standing, time) = (Standing::Suspended, Some(seen));
            events.push(Event::Account(crate::Account { user, standing, time }));
        }
        Ok(events.into_iter().map(Record::Event).collect())
    }
}
