//! The events that an app sends. A `time` of `None` is stamped on arrival.

use serde::{Deserialize, Serialize};

use crate::Time;

/// Something that happened in the app.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// `post`: a post, a repost or an edit.
    Post(Post),
    /// `follow`, `unfollow`, `block` or `unblock`.
    Link(Link),
    /// `profile`.
    Profile(Profile),
    /// `delete_post`.
    DeletePost(DeletePost),
    /// `delete_user`, `suspend` or `unsuspend`.
    Account(Account),
    /// `dismiss` or `undismiss`.
    Dismiss(Dismiss),
    /// `ban_tag` or `unban_tag`.
    Ban(Ban),
}

impl Event {
    /// When it happened, if it says so.
    pub fn time(&self) -> Option<Time> {
        match self {
            Self::Post(post) => Some(post.time),
            Self::Link(Link { time, .. })
            | Self::Profile(Profile { time, .. })
            | Self::DeletePost(DeletePost { time, .. })
            | Self::Account(Account { time, .. })
            | Self::Dismiss(Dismiss { time, .. })
            | Self::Ban(Ban { time, .. }) => *time,
        }
    }

    /// The event's `type` in JSON.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Post(_) => "post",
            Self::Link(link) => match (link.relation, link.active) {
                (Relation::Follow, true) => "follow",
                (Relation::Follow, false) => "unfollow",
                (Relation::Block, true) => "block",
                (Relation::Block, false) => "unblock",
            },
            Self::Profile(_) => "profile",
            Self::DeletePost(_) => "delete_post",
            Self::Account(account) => match account.standing {
                Standing::Active => "unsuspend",
                Standing::Suspended => "suspend",
                Standing::Deleted => "delete_user",
            },
            Self::Dismiss(Dismiss { active: true, .. }) => "dismiss",
            Self::Dismiss(_) => "undismiss",
            Self::Ban(Ban { active: true, .. }) => "ban_tag",
            Self::Ban(_) => "unban_tag",
        }
    }
}

/// Who may see a post, from the most open to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    /// Everyone. Only these posts shape what other users are shown.
    #[default]
    Public,
    /// Anyone with the link.
    Unlisted,
    /// The author's followers.
    Private,
    /// The people it names.
    Direct,
}

impl Visibility {
    /// Reads a visibility's name. An unknown one is `Direct`, so that a mistake reveals nothing.
    pub fn parse(name: &str) -> Self {
        [("public", Self::Public), ("unlisted", Self::Unlisted), ("private", Self::Private)]
            .into_iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map_or(Self::Direct, |(_, visibility)| visibility)
    }
}

/// A post or a repost. A known `id` with new content is an edit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Post {
    /// The app's id for the post.
    pub id: String,
    /// The author, or for a repost the user who reposted.
    pub user: String,
    /// When it was first published.
    pub time: Time,
    /// Plain text, which may be empty.
    pub text: String,
    /// The platform's own list of tags, without `#`. With `None`, they are read from `text`.
    pub tags: Option<Vec<String>>,
    /// A language tag such as `de` or `pt-BR`.
    pub lang: Option<String>,
    /// Who may see it.
    pub visibility: Visibility,
    /// Whether it is a repost. Either `repost_of_*` field implies it.
    pub repost: bool,
    /// The author of the original.
    pub repost_of_user: Option<String>,
    /// The id of the original.
    pub repost_of_post: Option<String>,
    /// The user replied to.
    pub reply_to_user: Option<String>,
    /// The id of the post replied to.
    pub reply_to_post: Option<String>,
    /// The ids of the users it mentions. With `None`, handles are read from `text`.
    pub mentions: Option<Vec<String>>,
    /// The author's follower count at the time.
    pub followers: Option<u32>,
    /// When this version was written, if it is an edit.
    pub edited: Option<Time>,
}

impl Post {
    /// Whether it is a repost, by its flag or by either `repost_of_*` field.
    pub fn is_repost(&self) -> bool {
        self.repost || self.repost_of_user.is_some() || self.repost_of_post.is_some()
    }
}

/// What one user can be to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// The user follows the target.
    Follow,
    /// The user blocks the target.
    Block,
}

/// A follow or a block, made or undone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    /// Follow or block.
    pub relation: Relation,
    /// `false` for an unfollow or an unblock.
    pub active: bool,
    /// The user who acts.
    pub user: String,
    /// The other user. An undoing may give `id` in its place.
    pub target: Option<String>,
    /// The app's id for the follow or block.
    pub id: Option<String>,
    /// When it happened.
    pub time: Option<Time>,
}

/// Facts about a user. A field that is `None` keeps its earlier value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Profile {
    /// The user described.
    pub user: String,
    /// When these facts held.
    pub time: Option<Time>,
    /// The name that others write after `@`.
    pub handle: Option<String>,
    /// Free text, compared without regard to case.
    pub location: Option<String>,
    /// Age in years.
    pub age: Option<u8>,
    /// Whether the user's activity is kept out of what others see.
    pub opt_out: Option<bool>,
}

/// The removal of a post, for good.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DeletePost {
    /// The post's id.
    pub id: String,
    /// When it happened.
    pub time: Option<Time>,
}

/// The state of an account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// `unsuspend`.
    Active,
    /// `suspend`.
    Suspended,
    /// `delete_user`, which is for good.
    Deleted,
}

/// A change in an account's standing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Account {
    /// The account.
    pub user: String,
    /// Its new standing.
    pub standing: Standing,
    /// When it happened.
    pub time: Option<Time>,
}

/// A user's wish not to be shown a tag, made or withdrawn.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dismiss {
    /// The user who acts.
    pub user: String,
    /// The tag in any spelling, without `#`.
    pub tag: String,
    /// `false` for `undismiss`.
    pub active: bool,
    /// When it happened.
    pub time: Option<Time>,
}

/// A moderator's ban on a tag, made or lifted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ban {
    /// The tag in any spelling, without `#`.
    pub tag: String,
    /// `false` for `unban_tag`.
    pub active: bool,
    /// When it happened.
    pub time: Option<Time>,
}
