//! Finds a table's header, and what its columns hold.

use super::{AUTHOR_FIELDS, Dialect, Row, Rows};
use crate::files::sink::Stop;
use crate::files::unknown_format;
use crate::native::Field;
use crate::{ReadOptions, Rejection, quoted};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many rows of titles and notes may stand above the header.
const MAX_TITLE_ROWS: usize = 30;
/// How many headers a message lists.
const LISTED_HEADERS: usize = 12;
const HANDLE_NAMES: &str =
    "username screenname authorusername userscreenname userusername handle acct";

/// The other names of a field's column, best first, in the form that `simplified` gives.
fn other_names(field: Field) -> &'static str {
    match field {
        Field::Id => "idstr tweetid postid statusid",
        Field::User => {
            "userid useridstr authorid accountid author account follower followerid blocker"
        }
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
        Field::Target => "followee followeeid followed following targetid targetaccountid blocked",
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

pub(super) struct Header {
    pub dialect: Dialect,
    pub line: u64,
    pub kind: Kind,
    pub columns: Vec<(Field, usize)>,
    /// A column of dates, beside one of times.
    pub date_column: Option<usize>,
    cells: Vec<Vec<u8>>,
}

impl Header {
    /// The first row, under any delimiter, that names the columns some kind of event needs.
    pub fn find(head: &[u8], options: &ReadOptions) -> Result<Self, Stop> {
        if head.iter().take(512).any(|&byte| byte == 0) {
            return Err(unknown_format(
                "this is not UTF-8 text, gzip or zip; unpack it, or save it as \"CSV UTF-8\"",
            ));
        }
        let line_end = if head.contains(&b'\n') { b'\n' } else { b'\r' };
        let mut candidates = Vec::new();
        for delimiter in DELIMITERS {
            let dialect = Dialect { delimiter, quoting: !options.no_quoting, line_end };
            let mut rows = Rows::new(head, dialect);
            for _ in 0..=MAX_TITLE_ROWS {
                if let Some((line, Ok(row))) = rows.next()? {
                    candidates.push(Self::new(dialect, line, &row, options));
                }
            }
        }
        let rank = |header: &Self| match header.problem(options) {
            None => (0, 0, header.line),
            Some(_) => (1, usize::MAX - header.columns.len(), header.line),
        };
        match candidates.into_iter().min_by_key(rank).filter(|best| !best.columns.is_empty()) {
            Some(header) => header.problem(options).map_or(Ok(header), |cause| Err(cause.into())),
            None => Err(unknown_format(
                "this is neither JSON nor a table with a header such as id,user,time,text; \
                 if its columns have other names, pass --column FIELD=HEADER",
            )),
        }
    }

    fn new(dialect: Dialect, line: u64, row: &Row<'_>, options: &ReadOptions) -> Self {
        let names: Vec<_> =
            row.cells().map(|cell| simplified(&String::from_utf8_lossy(cell))).collect();
        let position = |name: &str| names.iter().position(|own| own == name && !own.is_empty());
        let any_of = |list: &str| list.split_whitespace().find_map(position);
        let mapping = |field| options.columns.iter().rfind(|mapping| mapping.field == field);
        let mapped = |&column: &usize| {
            options.columns.iter().any(|m| simplified(&m.header) == names[column])
        };
        let usual = |field: Field| {
            // `id_str` comes before `id`, which a spreadsheet may have rounded.
            let exact = if field == Field::Id { position("idstr") } else { None };
            let own = exact.or_else(|| position(&simplified(field.name())));
            own.or_else(|| any_of(other_names(field))).filter(|column| !mapped(column))
        };
        // One run may read several tables, so a mapping applies only where its column exists.
        let column = |field| match mapping(field) {
            Some(mapping) if mapping.header.is_empty() => None,
            mapping => {
                mapping.and_then(|m| position(&simplified(&m.header))).or_else(|| usual(field))
            }
        };
        let has = |field| column(field).is_some();
        let has_content = has(Field::Text) || has(Field::Tags);
        let kind = if has(Field::Type) && (has(Field::Target) || has(Field::Tag) || !has_content) {
            Kind::Mixed
        } else if has_content {
            Kind::Post
        } else if has(Field::Target) {
            if position("blocked").is_some() { Kind::Block } else { Kind::Follow }
        } else if AUTHOR_FIELDS.into_iter().any(has) && !(has(Field::Id) && has(Field::Time)) {
            Kind::Profile
        } else {
            Kind::Post
        };
        let user = column(Field::User).or_else(|| match kind {
            Kind::Follow | Kind::Block => any_of("source sourceid"),
            Kind::Profile => column(Field::Id),
            Kind::Post | Kind::Mixed => None,
        });
        let user = user.or_else(|| any_of(HANDLE_NAMES));
        let columns = Field::ALL.iter().filter_map(|&field| match field {
            Field::User => Some((field, user?)),
            // A handle that serves as the id says nothing more.
            Field::Handle => Some((field, column(field).filter(|&column| Some(column) != user)?)),
            _ => Some((field, column(field)?)),
        });
        Self {
            dialect,
            line,
            kind,
            columns: columns.collect(),
            date_column: position("date").filter(|&date| Some(date) != column(Field::Time)),
            cells: row.cells().map(<[u8]>::to_vec).collect(),
        }
    }

    /// Which column is missing, if one is.
    fn problem(&self, options: &ReadOptions) -> Option<Rejection> {
        let has = |wanted| self.columns.iter().any(|&(field, _)| field == wanted);
        let missing = match self.kind {
            Kind::Mixed if self.columns.len() > 1 => return None,
            _ if !has(Field::User) => Field::User,
            Kind::Profile if self.columns.len() < 2 => Field::Text,
            Kind::Post if !has(Field::Text) && !has(Field::Tags) => Field::Text,
            Kind::Post if !has(Field::Time) => Field::Time,
            Kind::Post if !has(Field::Id) && !options.derive_ids => Field::Id,
            _ => return None,
        };
        let listed = self.cells.iter().take(LISTED_HEADERS);
        let listed: Vec<_> = listed.map(|cell| quoted(&String::from_utf8_lossy(cell))).collect();
        let (name, line, listed) = (missing.name(), self.line, listed.join(", "));
        let more = if self.cells.len() > LISTED_HEADERS { ", …" } else { "" };
        let or_derive = if missing == Field::Id { ", or --derive-ids" } else { "" };
        let message = format!(
            "the header on line {line} ({listed}{more}) has no column for `{name}`; \
             pass --column {name}=HEADER{or_derive}"
        );
        Some(Rejection::new("missing_column", message))
    }

    /// Whether a row is the header again, as it is where files are joined end to end.
    pub fn is_repeated_by(&self, row: &Row<'_>) -> bool {
        row.cells().eq(self.cells.iter().map(Vec::as_slice))
    }

    /// Refuses a row whose cells cannot be the header's columns.
    pub fn check_width<'a>(&self, row: Row<'a>) -> Result<Row<'a>, Rejection> {
        let (cells, columns) = (row.cells().len(), self.cells.len());
        let cause = if row.cells().skip(columns).any(|cell| !cell.trim_ascii().is_empty()) {
            "a cell that holds the separator needs quotes"
        } else if cells < columns && row.at_end_of_file {
            "the file seems to be cut short"
        } else {
            return Ok(row);
        };
        let message = format!("the row has {cells} cells and the header {columns}; {cause}");
        Err(Rejection::new("bad_row", message))
    }
}
