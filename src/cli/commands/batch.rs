//! `tagweave batch`

use std::io::{self, Write};

use anyhow::Result;
use clap::builder::FalseyValueParser;
use rayon::prelude::*;
use serde::Serialize;
use tagweave::RankedTags;

use crate::cli::data::Data;
use crate::cli::flags::Ranking;
use crate::cli::model::{Download, Model};
use crate::cli::print::{json_line, printable, progress, reasons, to_stdout};

const EXAMPLES: &str = "\
Examples:
  tagweave batch --data data --generator none > recommendations.jsonl
  tagweave batch --data data --limit 5 --csv > recommendations.csv";

/// Users who are ranked side by side before their lists are written.
const USERS_AT_ONCE: usize = 256;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: Data,
    /// Write CSV with a row for each tag, instead of a JSON line for each user
    #[arg(long, env = "TAGWEAVE_CSV", value_parser = FalseyValueParser::new())]
    csv: bool,
    #[command(flatten)]
    ranking: Ranking,
    #[command(flatten)]
    model: Model,
}

#[derive(Serialize)]
struct UserList<'a> {
    user: &'a str,
    #[serde(flatten)]
    list: RankedTags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (engine, query) = (self.model.open(&self.data, Download::Wait)?, self.ranking.query());
        let users = engine.users("", usize::MAX);
        let bar = progress("Ranking", Some(users.len() as u64));
        to_stdout(|out| {
            if self.csv {
                // Without the byte-order mark Excel reads UTF-8 as a local code page.
                out.write_all("\u{feff}user,rank,tag,score,reasons\n".as_bytes())?;
            }
            for users in users.chunks(USERS_AT_ONCE) {
                let lists =
                    users.par_iter().map(|user| Ok(UserList { user, list: engine.recommend(user, None, &query)? }));
                for list in lists.collect::<Result<Vec<_>>>()? {
                    if self.csv { out.write_all(&rows(&list)?) } else { json_line(out, &list) }?;
                }
                bar.inc(users.len() as u64);
            }
            Ok(())
        })
    }
}

fn rows(UserList { user, list }: &UserList) -> io::Result<Vec<u8>> {
    // Every text is quoted, since in many countries a spreadsheet would begin a new cell at a semicolon.
    let mut rows = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    for (rank, tag) in (1_u32..).zip(&list.tags) {
        rows.write_record([cell(user), rank.to_string(), cell(&tag.tag), tag.score.to_string(), cell(&reasons(tag))])?;
    }
    rows.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Text that a spreadsheet cannot take for a formula, wherever it takes a cell to begin.
fn cell(text: &str) -> String {
    let defused = |part: &str| {
        let is_formula = part.trim_start_matches(|c: char| c == '"' || c.is_whitespace()).starts_with(FORMULA_SIGNS);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    printable(text).split_inclusive([';', ',']).map(defused).collect()
}

const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
