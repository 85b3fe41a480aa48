//! Lengths of time, as flags give them.

use std::time::Duration;

const UNITS: [(&str, u64); 6] =
    [("ms", 1), ("s", 1_000), ("m", 60_000), ("h", 3_600_000), ("d", 86_400_000), ("w", 604_800_000)];

/// Longer spans overflow a clock, and mean nothing here.
const LONGEST: Duration = Duration::from_secs(100 * 366 * 86_400);

/// Reads a span such as `90d`. A bare number is refused, since its unit would be a guess.
pub fn span(text: &str) -> Result<Duration, String> {
    let read = |&(unit, millis): &(&str, u64)| text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(millis);
    let span =
        UNITS.iter().find_map(read).map(Duration::from_millis).filter(|span| !span.is_zero() && *span <= LONGEST);
    span.ok_or_else(|| "write a whole number above zero and ms, s, m (minutes), h, d or w, as in 90d".into())
}

/// Reads a retention period. `6m` meant as months would erase nearly everything, for good.
pub fn retention(text: &str) -> Result<Duration, String> {
    if text.ends_with('m') {
        return Err("`m` could be minutes or months; write the period in d or w, or in h or s".into());
    }
    span(text)
}
