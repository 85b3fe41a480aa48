//! Writes an event as the JSON object that reads back to it.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::fields::Field;
use crate::{Event, Post, Time, Visibility};

impl Serialize for Event {
    /// Leaves out fields that hold their defaults, and the time when it is [`Time::ALWAYS`].
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = Object(serializer.serialize_map(None)?);
        object.put(Field::Type, Some(self.kind()))?;
        match self {
            Self::Post(post) => object.post(post)?,
            Self::Link(link) => {
                object.put(Field::Id, link.id.as_ref())?;
                object.put(Field::User, Some(&link.user))?;
                object.put(Field::Target, link.target.as_ref())?;
            }
            Self::Profile(profile) => {
                object.put(Field::User, Some(&profile.user))?;
                object.put(Field::Handle, profile.handle.as_ref())?;
                object.put(Field::Location, profile.location.as_ref())?;
                object.put(Field::Age, profile.age)?;
                object.put(Field::OptOut, profile.opt_out)?;
            }
            Self::DeletePost(deletion) => object.put(Field::Id, Some(&deletion.id))?,
            Self::Account(account) => object.put(Field::User, Some(&account.user))?,
            Self::Dismiss(dismiss) => {
                object.put(Field::User, Some(&dismiss.user))?;
                object.put(Field::Tag, Some(&dismiss.tag))?;
            }
            Self::Ban(ban) => object.put(Field::Tag, Some(&ban.tag))?,
        }
        object.put(Field::Time, self.time().filter(|&time| time != Time::ALWAYS))?;
        object.0.end()
    }
}

struct Object<M>(M);

impl<M: SerializeMap> Object<M> {
    fn put(&mut self, field: Field, value: Option<impl Serialize>) -> Result<(), M::Error> {
        value.map_or(Ok(()), |value| self.0.serialize_entry(field.name(), &value))
    }

    fn post(&mut self, post: &Post) -> Result<(), M::Error> {
        self.put(Field::Id, Some(&post.id))?;
        self.put(Field::User, Some(&post.user))?;
        self.put(Field::Text, Some(&post.text))?;
        self.put(Field::Tags, post.tags.as_ref())?;
        self.put(Field::Lang, post.lang.as_ref())?;
        self.put(Field::Visibility, Some(post.visibility).filter(|&v| v != Visibility::Public))?;
        self.put(Field::Repost, post.is_repost().then_some(true))?;
        self.put(Field::RepostOfUser, post.repost_of_user.as_ref())?;
        self.put(Field::RepostOfPost, post.repost_of_post.as_ref())?;
        self.put(Field::ReplyToUser, post.reply_to_user.as_ref())?;
        self.put(Field::ReplyToPost, post.reply_to_post.as_ref())?;
        self.put(Field::Mentions, post.mentions.as_ref())?;
        self.put(Field::Followers, post.followers)?;
        self.put(Field::Edited, post.edited)
    }
}
