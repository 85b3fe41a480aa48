//! Progress bars.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// What a progress bar counts.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Bytes,
    Items,
}

/// A bar on standard error. It draws nothing unless it is `shown` and that is a terminal.
pub(crate) fn progress_bar(shown: bool, label: &str, total: u64, unit: Unit) -> ProgressBar {
    if !shown {
        return ProgressBar::hidden();
    }
    let template = match unit {
        Unit::Bytes => "{prefix} {wide_bar} {bytes}/{total_bytes}, {eta} left",
        Unit::Items => "{prefix} {wide_bar} {pos}/{len}, {eta} left {msg}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(total).with_style(style).with_prefix(label.to_owned()).with_finish(ProgressFinish::AndClear)
}
