//! Results as people and programs read them. Nothing that a user wrote can control the terminal.

mod json;
mod table;
mod tags;

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
pub use json::json_line;
pub use table::Table;
pub use tags::{reasons, tags};

/// Gives `write` a buffered standard output, and reports a failure to flush it.
pub fn to_stdout(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out)?;
    Ok(out.flush()?)
}

/// Whether a character moves the cursor, starts an escape sequence, or turns the rest of a line around.
fn is_command(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with each such character written as its escape.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_command(character) { safe.extend(character.escape_default()) } else { safe.push(character) }
    }
    safe
}

/// A bar over `length` steps, or a spinner. It is drawn only on a terminal.
pub fn progress(message: &'static str, length: Option<u64>) -> ProgressBar {
    let template = length.map_or("{spinner} {msg} {elapsed}", |_| "{msg} {wide_bar} {percent}% {eta} left");
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = length.map_or_else(ProgressBar::new_spinner, ProgressBar::new).with_style(style).with_message(message);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar.with_finish(indicatif::ProgressFinish::AndClear)
}

/// Shows that `work` is under way: a spinner on a terminal, and otherwise a line in the log.
pub fn working<T>(message: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        tracing::info!("{}", message.to_lowercase());
    }
    let _spinner = progress(message, None);
    work()
}
