//! What a caller can settle that a file leaves open.

use std::str::FromStr;

use crate::native::Field;
use crate::{DateOrder, Format, MastodonIds, quoted};

/// How to read files. The defaults recognise the format and guess nothing else.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(about = None, long_about = None))]
pub struct ReadOptions {
    /// The files' format [default: recognised from the content]
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_FORMAT", help_heading = HEADING))]
    pub format: Option<Format>,

    /// Read a field from this column of a table, as in user=Poster; `FIELD=` reads it from none
    #[cfg_attr(
        feature = "cli",
        arg(
            long = "column",
            env = "TAGWEAVE_COLUMN",
            value_name = "FIELD=HEADER",
            value_delimiter = ',',
            help_heading = HEADING
        )
    )]
    pub columns: Vec<ColumnMapping>,

    /// How to read a date such as 03/04/2024
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_DATE_ORDER", help_heading = HEADING))]
    pub date_order: Option<DateOrder>,

    /// Make each post's id from its author, time and text, for a table with no usable ids
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_DERIVE_IDS", help_heading = HEADING))]
    #[cfg_attr(feature = "cli", arg(value_parser = clap::builder::FalseyValueParser::new()))]
    pub derive_ids: bool,

    /// Treat `"` in a table as an ordinary character
    #[cfg_attr(feature = "cli", arg(long, env = "TAGWEAVE_NO_QUOTING", help_heading = HEADING))]
    #[cfg_attr(feature = "cli", arg(value_parser = clap::builder::FalseyValueParser::new()))]
    pub no_quoting: bool,

    /// The account that an X archive belongs to, if its account.js is missing
    #[cfg_attr(
        feature = "cli",
        arg(long, env = "TAGWEAVE_ARCHIVE_OWNER", value_name = "ID", help_heading = HEADING)
    )]
    pub archive_owner: Option<String>,

    /// What identifies the users and posts of Mastodon statuses
    #[cfg_attr(
        feature = "cli",
        arg(long, env = "TAGWEAVE_MASTODON_IDS", default_value = "local", help_heading = HEADING)
    )]
    pub mastodon_ids: MastodonIds,
}

#[cfg(feature = "cli")]
const HEADING: &str = "Reading files";

/// Which column of a table holds a field, written `FIELD=HEADER`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnMapping {
    pub(super) field: Field,
    pub(super) header: String,
}

impl FromStr for ColumnMapping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, header) = text.split_once('=').ok_or("write FIELD=HEADER, as in user=Poster")?;
        match Field::ALL.iter().find(|field| field.name() == name.trim()) {
            Some(&field) => Ok(Self { field, header: header.trim().to_owned() }),
            None => {
                let names: Vec<_> = Field::ALL.iter().map(|field| field.name()).collect();
                Err(format!("{} is not one of {}", quoted(name), names.join(", ")))
            }
        }
    }
}
