//! A list of ranked tags.

use std::io::Write;

use anyhow::Result;
use tagweave::engine::Source;
use tagweave::{RankedTag, RankedTags};

use super::{Table, json_line, to_stdout};

/// The reasons that fit on a line. The JSON has them all.
const REASONS: usize = 2;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Prints a list as a table, or as the object that the HTTP service sends.
pub fn tags(list: &RankedTags, json: bool) -> Result<()> {
    if list.skipped.contains(&Source::Generator) {
        tracing::warn!("the generator was skipped, so this list is from the other sources");
    }
    to_stdout(|out| {
        let rows = list.tags.iter().map(|tag| [format!("#{}", tag.tag), format!("{:.3}", tag.score), reasons(tag)]);
        if json {
            json_line(out, list)?;
        } else if list.tags.is_empty() {
            writeln!(out, "No tags as of {}.", list.as_of)?;
        } else if list.tags.iter().any(|tag| tag.history.is_some()) {
            let rows = rows.zip(&list.tags).map(|([name, score, why], tag)| [name, score, sparkline(tag), why]);
            write!(out, "{}", Table::new(["Tag", ">Score", "Last 24 hours", "Why"], rows))?;
        } else {
            write!(out, "{}", Table::new(["Tag", ">Score", "Why"], rows))?;
        }
        Ok(())
    })
}

/// A tag's strongest reasons, in words.
pub fn reasons(tag: &RankedTag) -> String {
    tag.reasons.iter().take(REASONS).map(|reason| reason.text.as_str()).collect::<Vec<_>>().join("; ")
}

fn sparkline(tag: &RankedTag) -> String {
    let hours = tag.history.iter().flat_map(|history| &history.hours).map(|&uses| uses as usize);
    let peak = hours.clone().max().unwrap_or(0).max(1);
    hours.map(|uses| BARS[(uses * (BARS.len() - 1)).div_ceil(peak)]).collect()
}
