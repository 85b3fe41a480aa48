//! Which column holds which field, and so what kind of table it is.

use super::AUTHOR_FIELDS;
use crate::ColumnMapping;
use crate::native::Field;

/// Names for a follow's or a block's target that a table of users gives to a count or a flag.
const DOUBTFUL_TARGET_NAMES: &str = "following followed blocked";
const HANDLE_NAMES: &str = "username screenname authorusername userscreenname userusername handle acct";

/// The other names of a field's column, best first, in the form that `simplified` gives.
fn other_names(field: Field) -> &'static str {
    match field {
        Field::Id => "tweetid postid statusid",
        Field::User => "userid useridstr authorid accountid author account follower followerid blocker",
        Field::Time => {
            "createdat timestamp datetime tweetcreatedat tweettime publishedat postedat \
             publishdate published created createdutc date"
        }
        Field::Text => "fulltext tweettext posttext rawcontent content tweet body message caption",
        Field::Tags => "hashtags entitieshashtags",
        Field::Lang => "language tweetlanguage",
        Field::Repost => "isretweet isrepost retweet",
        Field::RepostOfUser => "retweeteduserid retweetuserid",
        Field::RepostOfPost => {
            "retweetedstatusid retweetstatusid retweettweetid reblogofid \
             referencedtweetsretweetedid"
        }
        Field::ReplyToUser => "inreplytouseridstr inreplytouserid inreplytoaccountid replytouserid",
        Field::ReplyToPost => {
            "inreplytostatusidstr inreplytostatusid inreplytoid inreplytotweetid \
             replytostatusid referencedtweetsrepliedtoid"
        }
        Field::Followers => {
            "followerscount followercount userfollowers userfollowerscount \
             authorpublicmetricsfollowerscount"
        }
        Field::Edited => "editedat",
        Field::Target => "followee followeeid targetid targetaccountid",
        Field::Handle => HANDLE_NAMES,
        Field::Location => "userlocation authorlocation",
        Field::OptOut => "protected userprotected authorprotected",
        _ => "",
    }
}

/// A header in lower case, without its spaces and punctuation.
fn simplified(header: &str) -> String {
    header.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What a row holds, unless a `type` column says otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Post,
    Follow,
    Block,
    Profile,
    /// Any kind of event, as in a table of all of them.
    Mixed,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Post | Self::Mixed => "post",
            Self::Follow => "follow",
            Self::Block => "block",
            Self::Profile => "profile",
        }
    }
}

pub(super) struct Columns {
    pub kind: Kind,
    pub fields: Vec<(Field, usize)>,
    /// A column of dates, beside one of times.
    pub date: Option<usize>,
    /// A mapping whose column is not there, which is likely a typing mistake.
    pub unmet: Option<ColumnMapping>,
}

impl Columns {
    pub fn new(headers: &[String], mappings: &[ColumnMapping]) -> Self {
        let names = Names { names: headers.iter().map(|header| simplified(header)).collect(), mappings };
        let kind = names.kind();
        let user = names.column(Field::User).or_else(|| match kind {
            Kind::Follow | Kind::Block => names.any_of("source sourceid"),
            Kind::Profile => names.column(Field::Id),
            Kind::Post | Kind::Mixed => None,
        });
        let user = user.or_else(|| names.any_of(HANDLE_NAMES));
        let column = |field| match field {
            Field::User => user,
            // A handle that serves as the id says nothing more.
            Field::Handle => names.column(field).filter(|&column| Some(column) != user),
            _ => names.column(field),
        };
        // One run may read posts, follows and profiles, so only posts must meet their mappings.
        let is_unmet = |mapping: &&ColumnMapping| {
            let of_posts = mapping.field != Field::Target && !AUTHOR_FIELDS.contains(&mapping.field);
            kind == Kind::Post && of_posts && !mapping.header.is_empty() && names.mapped(mapping.field).is_none()
        };
        Self {
            kind,
            fields: Field::ALL.iter().filter_map(|&field| Some((field, column(field)?))).collect(),
            date: names.position("date").filter(|&date| Some(date) != column(Field::Time)),
            unmet: mappings.iter().find(is_unmet).cloned(),
        }
    }

    pub fn has(&self, wanted: Field) -> bool {
        self.fields.iter().any(|&(field, _)| field == wanted)
    }
}

struct Names<'a> {
    names: Vec<String>,
    mappings: &'a [ColumnMapping],
}

impl Names<'_> {
    fn position(&self, header: &str) -> Option<usize> {
        let name = simplified(header);
        self.names.iter().position(|own| *own == name && !own.is_empty())
    }

    /// The best of these columns that no mapping has taken.
    fn any_of(&self, names: &str) -> Option<usize> {
        let is_free = |name: &&str| self.mappings.iter().all(|mapping| simplified(&mapping.header) != simplified(name));
        names.split_whitespace().filter(is_free).find_map(|name| self.position(name))
    }

    fn mapped(&self, field: Field) -> Option<usize> {
        let mut own = self.mappings.iter().filter(|mapping| mapping.field == field);
        own.find_map(|mapping| self.position(&mapping.header))
    }

    fn column(&self, field: Field) -> Option<usize> {
        if self.mappings.iter().any(|mapping| mapping.field == field && mapping.header.is_empty()) {
            return None;
        }
        let usual = || self.any_of(field.name()).or_else(|| self.any_of(other_names(field)));
        self.mapped(field).or_else(|| match field {
            // A spreadsheet may have rounded `id`, and left `id_str` alone.
            Field::Id => self.any_of("idstr").or_else(usual),
            Field::Target
                if ![Field::Location, Field::Age, Field::Followers].into_iter().any(|other| self.has(other)) =>
            {
                usual().or_else(|| self.any_of(DOUBTFUL_TARGET_NAMES))
            }
            _ => usual(),
        })
    }

    fn has(&self, field: Field) -> bool {
        self.column(field).is_some()
    }

    fn kind(&self) -> Kind {
        let has = |field| self.has(field);
        let has_content = has(Field::Text) || has(Field::Tags);
        if has(Field::Type) && (has(Field::Target) || has(Field::Tag) || !has_content) {
            Kind::Mixed
        } else if has_content {
            Kind::Post
        } else if has(Field::Target) {
            if self.column(Field::Target) == self.position("blocked") { Kind::Block } else { Kind::Follow }
        } else if AUTHOR_FIELDS.into_iter().any(has) && !(has(Field::Id) && has(Field::Time)) {
            Kind::Profile
        } else {
            Kind::Post
        }
    }
}
