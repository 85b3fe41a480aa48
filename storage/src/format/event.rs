//! The stored kinds of event, and their fields in stored order. `?` marks an optional one.
//!
//! | Kind | Event | Fields |
//! |---|---|---|
//! | 1 | post | id, user, time, text, visibility, repost, tags?, lang?, repost_of_user?, repost_of_post?, reply_to_user?, reply_to_post?, mentions?, followers?, edited? |
//! | 2, 3 | follow, block | active, user, target?, id?, time? |
//! | 4 | profile | user, time?, handle?, location?, age?, opt_out? |
//! | 5 | delete_post | id, time? |
//! | 6, 7, 8 | unsuspend, suspend, delete_user | user, time? |
//! | 9 | dismiss | active, user, tag, time? |
//! | 10 | ban_tag | active, tag, time? |
//!
//! A flag and an age are one byte each. So is visibility: 0 public, 1 unlisted, 2 private and
//! 3 direct.

use tagweave_events::{
    Account, Ban, DeletePost, Dismiss, Event, Link, Post, Profile, Relation, Standing, Time, Visibility,
};

use super::record::{Fault, Reader, Writer};

const POST: u8 = 1;
const FOLLOW: u8 = 2;
const BLOCK: u8 = 3;
const PROFILE: u8 = 4;
const DELETE_POST: u8 = 5;
const UNSUSPEND: u8 = 6;
const SUSPEND: u8 = 7;
const DELETE_USER: u8 = 8;
const DISMISS: u8 = 9;
const BAN: u8 = 10;

pub(super) fn write(event: &Event, out: &mut Writer) {
    match event {
        Event::Post(post) => write_post(post, out),
        Event::Link(Link { relation, active, user, target, id, time }) => {
            let kind = match relation {
                Relation::Follow => FOLLOW,
                Relation::Block => BLOCK,
            };
            out.begin(kind).put(active).put(user).optional(target).optional(id).time(time);
        }
        Event::Profile(Profile { user, time, handle, location, age, opt_out }) => {
            out.begin(PROFILE).put(user).time(time);
            out.optional(handle).optional(location).optional(age).optional(opt_out);
        }
        Event::DeletePost(DeletePost { id, time }) => out.begin(DELETE_POST).put(id).time(time),
        Event::Account(Account { user, standing, time }) => {
            let kind = match standing {
                Standing::Active => UNSUSPEND,
                Standing::Suspended => SUSPEND,
                Standing::Deleted => DELETE_USER,
            };
            out.begin(kind).put(user).time(time);
        }
        Event::Dismiss(Dismiss { user, tag, active, time }) => {
            out.begin(DISMISS).put(active).put(user).put(tag).time(time);
        }
        Event::Ban(Ban { tag, active, time }) => out.begin(BAN).put(active).put(tag).time(time),
    }
}

fn write_post(post: &Post, out: &mut Writer) {
    let visibility: u8 = match post.visibility {
        Visibility::Public => 0,
        Visibility::Unlisted => 1,
        Visibility::Private => 2,
        Visibility::Direct => 3,
    };
    out.begin(POST).put(&post.id).put(&post.user).put(&post.time.micros()).put(&post.text);
    out.put(&visibility).put(&post.repost).optional(&post.tags).optional(&post.lang);
    out.optional(&post.repost_of_user).optional(&post.repost_of_post);
    out.optional(&post.reply_to_user).optional(&post.reply_to_post);
    out.optional(&post.mentions).optional(&post.followers).time(&post.edited);
}

// A struct's fields are evaluated in the order written, which here is the stored order.
pub(super) fn read(kind: u8, fields: &mut Reader) -> Result<Event, Fault> {
    Ok(match kind {
        POST => Event::Post(read_post(fields)?),
        FOLLOW | BLOCK => Event::Link(Link {
            relation: if kind == FOLLOW { Relation::Follow } else { Relation::Block },
            active: fields.take()?,
            user: fields.take()?,
            target: fields.optional()?,
            id: fields.optional()?,
            time: fields.time()?,
        }),
        PROFILE => Event::Profile(Profile {
            user: fields.take()?,
            time: fields.time()?,
            handle: fields.optional()?,
            location: fields.optional()?,
            age: fields.optional()?,
            opt_out: fields.optional()?,
        }),
        DELETE_POST => Event::DeletePost(DeletePost { id: fields.take()?, time: fields.time()? }),
        UNSUSPEND => read_account(Standing::Active, fields)?,
        SUSPEND => read_account(Standing::Suspended, fields)?,
        DELETE_USER => read_account(Standing::Deleted, fields)?,
        DISMISS => Event::Dismiss(Dismiss {
            active: fields.take()?,
            user: fields.take()?,
            tag: fields.take()?,
            time: fields.time()?,
        }),
        BAN => Event::Ban(Ban { active: fields.take()?, tag: fields.take()?, time: fields.time()? }),
        _ => return Err(Fault::Unknown),
    })
}

fn read_account(standing: Standing, fields: &mut Reader) -> Result<Event, Fault> {
    Ok(Event::Account(Account { standing, user: fields.take()?, time: fields.time()? }))
}

fn read_post(fields: &mut Reader) -> Result<Post, Fault> {
    Ok(Post {
        id: fields.take()?,
        user: fields.take()?,
        time: Time::from_micros(fields.take()?),
        text: fields.take()?,
        visibility: match fields.take::<u8>()? {
            0 => Visibility::Public,
            1 => Visibility::Unlisted,
            2 => Visibility::Private,
            3 => Visibility::Direct,
            _ => return Err(Fault::Unknown),
        },
        repost: fields.take()?,
        tags: fields.optional()?,
        lang: fields.optional()?,
        repost_of_user: fields.optional()?,
        repost_of_post: fields.optional()?,
        reply_to_user: fields.optional()?,
        reply_to_post: fields.optional()?,
        mentions: fields.optional()?,
        followers: fields.optional()?,
        edited: fields.time()?,
    })
}

impl Writer {
    fn time(&mut self, time: &Option<Time>) {
        self.optional(&time.map(Time::micros));
    }
}

impl Reader<'_> {
    fn time(&mut self) -> Result<Option<Time>, Fault> {
        Ok(self.optional()?.map(Time::from_micros))
    }
}
