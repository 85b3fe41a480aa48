//! The limits on an event, and the check that it keeps to them.

use crate::{Event, Link, Post, Rejection, Time, tag_key};

/// The longest id or handle, in bytes. URIs serve as ids.
pub const MAX_ID_BYTES: usize = 1024;
/// The most tags on one post.
pub const MAX_TAGS_PER_POST: usize = 100;
/// The longest tag, in bytes, which is Bluesky's limit.
pub const MAX_TAG_BYTES: usize = 640;
/// The longest text of a post, in bytes.
pub const MAX_TEXT_BYTES: usize = 100 * 1024;
/// The most users that one post mentions.
pub const MAX_MENTIONS: usize = 500;
/// The longest location or language tag, in bytes.
pub const MAX_LABEL_BYTES: usize = 1024;
/// How far ahead of the wall clock an event may be, in seconds, since clocks drift.
pub const MAX_SECONDS_AHEAD: i64 = 5 * 60;

type Checked = Result<(), Rejection>;

impl Event {
    /// Checks that the event is complete, within the limits, and not from the future.
    pub fn validate(&self, wall_clock: Time) -> Checked {
        match self {
            Self::Post(post) => check_post(post, wall_clock),
            Self::Link(link) => check_link(link),
            Self::Profile(profile) => {
                check_id("user", &profile.user)?;
                check_optional_id("handle", &profile.handle)?;
                check_label("location", &profile.location)
            }
            Self::DeletePost(deletion) => check_id("id", &deletion.id),
            Self::Account(account) => check_id("user", &account.user),
            Self::Dismiss(dismiss) => check_id("user", &dismiss.user).and(check_tag(&dismiss.tag)),
            Self::Ban(ban) => check_tag(&ban.tag),
        }?;
        match self.time() {
            Some(Time::ALWAYS) if matches!(self, Self::Link(_) | Self::Profile(_)) => Ok(()),
            Some(time) => check_time("time", time, wall_clock),
            None => Ok(()),
        }
    }
}

fn check_post(post: &Post, wall_clock: Time) -> Checked {
    check_id("id", &post.id)?;
    check_id("user", &post.user)?;
    check_optional_id("repost_of_user", &post.repost_of_user)?;
    check_optional_id("repost_of_post", &post.repost_of_post)?;
    check_optional_id("reply_to_user", &post.reply_to_user)?;
    check_optional_id("reply_to_post", &post.reply_to_post)?;
    check_label("lang", &post.lang)?;
    at_most("text_too_long", "text", post.text.len(), MAX_TEXT_BYTES, "bytes")?;
    if let Some(tags) = &post.tags {
        at_most("too_many_tags", "tags", tags.len(), MAX_TAGS_PER_POST, "entries")?;
        tags.iter().try_for_each(|tag| check_tag_length(tag))?;
    }
    if let Some(mentions) = &post.mentions {
        at_most("too_many_mentions", "mentions", mentions.len(), MAX_MENTIONS, "entries")?;
        mentions.iter().try_for_each(|user| check_id("mentions", user))?;
    }
    post.edited.map_or(Ok(()), |edited| check_time("edited", edited, wall_clock))
}

fn check_link(link: &Link) -> Checked {
    check_id("user", &link.user)?;
    check_optional_id("id", &link.id)?;
    match (&link.target, &link.id, link.active) {
        (Some(target), ..) => check_id("target", target),
        (None, Some(_), false) => Ok(()),
        (None, None, false) => Err(Rejection::new("missing_target", "give `target`, or the `id` that this undoes")),
        (None, _, true) => Err(Rejection::new("missing_target", "`target` is missing or empty")),
    }
}

fn check_time(field: &str, time: Time, wall_clock: Time) -> Checked {
    if time.micros() < 0 {
        return Err(Rejection::new("time_too_early", format!("`{field}` is {time}, before 1970")));
    }
    if time.micros().saturating_sub(wall_clock.micros()) > MAX_SECONDS_AHEAD * 1_000_000 {
        let message = format!(
            "`{field}` is {time}, more than five minutes ahead of the clock; \
             check its time zone and unit"
        );
        return Err(Rejection::new("future_time", message));
    }
    Ok(())
}

fn check_id(field: &str, id: &str) -> Checked {
    if id.is_empty() {
        return Err(Rejection::missing(field));
    }
    at_most("id_too_long", field, id.len(), MAX_ID_BYTES, "bytes")
}

fn check_optional_id(field: &str, id: &Option<String>) -> Checked {
    id.as_ref().map_or(Ok(()), |id| check_id(field, id))
}

fn check_label(field: &str, label: &Option<String>) -> Checked {
    let bytes = label.as_ref().map_or(0, String::len);
    at_most("field_too_long", field, bytes, MAX_LABEL_BYTES, "bytes")
}

fn check_tag(tag: &str) -> Checked {
    check_tag_length(tag)?;
    if tag_key(tag).is_empty() { Err(Rejection::missing("tag")) } else { Ok(()) }
}

fn check_tag_length(tag: &str) -> Checked {
    at_most("tag_too_long", "tag", tag.len(), MAX_TAG_BYTES, "bytes")
}

fn at_most(code: &'static str, field: &str, size: usize, limit: usize, unit: &str) -> Checked {
    if size <= limit {
        return Ok(());
    }
    Err(Rejection::new(code, format!("`{field}` has {size} {unit}, and the limit is {limit}")))
}
