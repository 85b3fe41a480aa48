//! Makes an event of a record's fields.

use std::borrow::Cow;

use super::fields::{Field, Fields, Value};
use crate::dates::parse_time;
use crate::text::without_sign;
use crate::{
    Account, Ban, DateOrder, DeletePost, Dismiss, Event, Link, Post, Profile, Record, Rejection, Relation, Standing,
    Time, Visibility, quoted,
};

type Read<T> = Result<T, Rejection>;

/// Reads one JSON object as an event, which is not yet validated.
pub(crate) fn from_json(json: &str, order: Option<DateOrder>) -> Read<Record> {
    from_fields(Fields::from_json(json)?, order)
}

/// Reads fields as the event that their `type` names, which is not yet validated.
pub(crate) fn from_fields(fields: Fields<'_>, order: Option<DateOrder>) -> Read<Record> {
    let mut reader = Reader { fields, order };
    let kind = reader.filled(Field::Type)?.map(|kind| kind.trim().to_ascii_lowercase());
    Ok(Record::Event(match kind.as_deref().unwrap_or("post") {
        "post" => reader.post(false)?,
        "repost" => reader.post(true)?,
        "follow" => reader.link(Relation::Follow, true)?,
        "unfollow" => reader.link(Relation::Follow, false)?,
        "block" => reader.link(Relation::Block, true)?,
        "unblock" => reader.link(Relation::Block, false)?,
        "profile" => reader.profile()?,
        "delete_post" => {
            Event::DeletePost(DeletePost { id: reader.required(Field::Id)?, time: reader.time(Field::Time)? })
        }
        "delete_user" => reader.account(Standing::Deleted)?,
        "suspend" => reader.account(Standing::Suspended)?,
        "unsuspend" => reader.account(Standing::Active)?,
        kind @ ("dismiss" | "undismiss") => Event::Dismiss(Dismiss {
            user: reader.required(Field::User)?,
            tag: reader.tag()?,
            active: kind == "dismiss",
            time: reader.time(Field::Time)?,
        }),
        kind @ ("ban_tag" | "unban_tag") => {
            Event::Ban(Ban { tag: reader.tag()?, active: kind == "ban_tag", time: reader.time(Field::Time)? })
        }
        other => return Ok(Record::skipped(other)),
    }))
}

struct Reader<'a> {
    fields: Fields<'a>,
    order: Option<DateOrder>,
}

impl<'a> Reader<'a> {
    fn post(&mut self, repost: bool) -> Read<Event> {
        let text = text(Field::Text, self.fields.take(Field::Text))?;
        let has_text = text.is_some();
        let mut post = Post {
            id: self.required(Field::Id)?,
            user: self.required(Field::User)?,
            time: self.time(Field::Time)?.ok_or_else(|| Rejection::missing("time"))?,
            text: text.unwrap_or_default().into_owned(),
            tags: self.list(Field::Tags, without_sign)?,
            lang: self.optional(Field::Lang)?,
            visibility: self.visibility(),
            repost: self.flag(Field::Repost)? == Some(true) || repost,
            repost_of_user: self.optional(Field::RepostOfUser)?,
            repost_of_post: self.optional(Field::RepostOfPost)?,
            reply_to_user: self.optional(Field::ReplyToUser)?,
            reply_to_post: self.optional(Field::ReplyToPost)?,
            mentions: self.list(Field::Mentions, |user| user)?,
            followers: self.number(Field::Followers, u32::MAX)?,
            edited: self.time(Field::Edited)?,
        };
        post.repost = post.is_repost();
        if !has_text && post.tags.is_none() && post.repost_of_post.is_none() {
            return Err(Rejection::new("missing_field", "a post needs `text` or `tags`"));
        }
        Ok(Event::Post(post))
    }

    fn link(&mut self, relation: Relation, active: bool) -> Read<Event> {
        Ok(Event::Link(Link {
            relation,
            active,
            user: self.required(Field::User)?,
            target: self.optional(Field::Target)?,
            id: self.optional(Field::Id)?,
            time: self.time(Field::Time)?,
        }))
    }

    fn profile(&mut self) -> Read<Event> {
        let handle = self.filled(Field::Handle)?.map(|name| name.trim_start_matches('@').to_owned());
        Ok(Event::Profile(Profile {
            user: self.required(Field::User)?,
            time: self.time(Field::Time)?,
            handle: handle.filter(|name| !name.is_empty()),
            location: self.optional(Field::Location)?,
            age: self.number(Field::Age, u8::MAX)?,
            opt_out: self.flag(Field::OptOut)?,
        }))
    }

    fn account(&mut self, standing: Standing) -> Read<Event> {
        let (user, time) = (self.required(Field::User)?, self.time(Field::Time)?);
        Ok(Event::Account(Account { user, standing, time }))
    }

    fn filled(&mut self, field: Field) -> Read<Option<Cow<'a, str>>> {
        Ok(text(field, self.fields.take(field))?.filter(|text| !text.is_empty()))
    }

    fn optional(&mut self, field: Field) -> Read<Option<String>> {
        Ok(self.filled(field)?.map(Cow::into_owned))
    }

    fn required(&mut self, field: Field) -> Read<String> {
        self.optional(field)?.ok_or_else(|| Rejection::missing(field.name()))
    }

    fn tag(&mut self) -> Read<String> {
        Ok(without_sign(&self.required(Field::Tag)?).to_owned())
    }

    fn visibility(&mut self) -> Visibility {
        match self.filled(Field::Visibility) {
            Ok(None) => Visibility::Public,
            Ok(Some(name)) => Visibility::parse(&name),
            Err(_) => Visibility::Direct,
        }
    }

    /// A value where a number with a fraction makes sense.
    fn numeric(&mut self, field: Field) -> Read<Option<Cow<'a, str>>> {
        match self.fields.take(field) {
            Value::Decimal(number) => Ok(Some(number.into())),
            value => Ok(text(field, value)?.filter(|text| !text.is_empty())),
        }
    }

    fn time(&mut self, field: Field) -> Read<Option<Time>> {
        self.numeric(field)?.map(|text| parse_time(&text, self.order)).transpose()
    }

    fn number<N: TryFrom<u64> + Into<u64>>(&mut self, field: Field, most: N) -> Read<Option<N>> {
        let Some(text) = self.numeric(field)? else { return Ok(None) };
        whole_number(&text).map(Some).ok_or_else(|| {
            let (most, text) = (most.into(), quoted(&text));
            bad_field(field, &format!("a whole number from 0 to {most}, not {text}"))
        })
    }

    fn flag(&mut self, field: Field) -> Read<Option<bool>> {
        match self.fields.take(field) {
            Value::Absent => Ok(None),
            Value::Flag(flag) => Ok(Some(flag)),
            Value::Text(text) => match text.to_ascii_lowercase().as_str() {
                "" => Ok(None),
                "true" | "t" | "yes" | "y" | "1" | "1.0" => Ok(Some(true)),
                "false" | "f" | "no" | "n" | "0" | "0.0" => Ok(Some(false)),
                _ => Err(bad_field(field, &format!("true or false, not {}", quoted(&text)))),
            },
            _ => Err(bad_field(field, "true or false")),
        }
    }

    fn list(&mut self, field: Field, clean: fn(&str) -> &str) -> Read<Option<Vec<String>>> {
        let items = match self.fields.take(field) {
            Value::Absent => return Ok(None),
            Value::Text(text) if text.is_empty() => return Ok(None),
            Value::List(items) => items,
            _ => return Err(bad_field(field, "a list of strings")),
        };
        let mut list = Vec::with_capacity(items.len());
        for item in items {
            let item = text(field, item).map_err(|_| bad_field(field, "a list of strings"))?;
            list.extend(item.as_deref().map(clean).filter(|item| !item.is_empty()).map(Into::into));
        }
        Ok(Some(list))
    }
}

/// A data frame writes `34.0` for the integers of a column that has gaps, and R writes `1e+05`.
pub(crate) fn whole_number<N: TryFrom<u64>>(text: &str) -> Option<N> {
    let number = text.parse::<f64>().ok().filter(|number| *number >= 0.0 && number.fract() == 0.0)?;
    (number as u64).try_into().ok()
}

fn text(field: Field, value: Value<'_>) -> Read<Option<Cow<'_, str>>> {
    match value {
        Value::Absent => Ok(None),
        Value::Text(text) => Ok(Some(text)),
        Value::Decimal(number) => Err(bad_field(field, &format!("a string or an integer, not {}", quoted(number)))),
        _ => Err(bad_field(field, "a string")),
    }
}

fn bad_field(field: Field, expected: &str) -> Rejection {
    Rejection::new("bad_field", format!("`{}` must be {expected}", field.name()))
}
