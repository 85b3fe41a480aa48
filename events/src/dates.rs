//! Times as people and their programs write them.

use jiff::civil::{Date, DateTime, Time as Clock};
use jiff::fmt::{rfc2822, strtime};
use jiff::tz::Offset;

use crate::{Rejection, Time, quoted};

/// Dates that name their month or start with their year, so that they have one meaning.
const PLAIN_DATES: [&str; 11] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %B %Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%B %d %Y",
    "%b %d %Y",
    "%A, %B %d, %Y",
];
const CLOCKS: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// Which part comes first in a date such as `03/04/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
}

/// Reads a time in any form that has one meaning. A time with no zone is UTC.
pub(crate) fn parse_time(text: &str, order: Option<DateOrder>) -> Result<Time, Rejection> {
    let text = text.trim();
    if let Some(time) = epoch(text) {
        return time;
    }
    if let Some(time) = as_programs_write(text) {
        return Ok(time);
    }
    let unreadable = || bad_time(text, "is not a time; write it like 2024-03-09T14:30:00Z");
    let (date, clock) = split_at_clock(text);
    let date = match numbered_date(date) {
        Some(parts) => ordered(text, parts, order)?,
        None => plain_date(date),
    };
    let ((clock, offset), date) = zoned_clock(clock).zip(date).ok_or_else(unreadable)?;
    let time = offset.to_timestamp(date.to_datetime(clock)).map_err(|_| unreadable())?;
    Ok(Time::from_micros(time.as_microsecond()))
}

fn bad_time(text: &str, problem: &str) -> Rejection {
    Rejection::new("bad_time", format!("{} {problem}", quoted(text)))
}

/// RFC 3339 with or without a zone, X's form, and an email's.
fn as_programs_write(text: &str) -> Option<Time> {
    let time = if text.starts_with(char::is_alphabetic) {
        let as_x_writes = jiff::Timestamp::strptime("%a %b %d %H:%M:%S %z %Y", text);
        as_x_writes.or_else(|_| rfc2822::DateTimeParser::new().parse_timestamp(text))
    } else if let Some(time) = Time::from_rfc3339(text) {
        return Some(time);
    } else {
        Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?)
    };
    Some(Time::from_micros(time.ok()?.as_microsecond()))
}

/// A count since 1970. Its unit follows from its size, which settles it for 1973 to 5138.
fn epoch(text: &str) -> Option<Result<Time, Rejection>> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    if whole.is_empty() || !whole.bytes().chain(fraction.bytes()).all(|b| b.is_ascii_digit()) {
        return None;
    }
    let digits_to_microseconds = match whole.len() {
        9..=11 => 6,
        12..=14 => 3,
        15..=17 => 0,
        19 => -3,
        // `20240309` is a date, which the other readers know.
        8 if fraction.is_empty() => return None,
        _ => {
            let problem = "is not a time since 1970 in seconds or milliseconds; if it is a \
                           spreadsheet's day number, format the column as a date and save again";
            return Some(Err(bad_time(text, problem)));
        }
    };
    let digits = whole.bytes().chain(fraction.bytes()).chain(std::iter::repeat(b'0'));
    let digits = digits.take(whole.len().saturating_add_signed(digits_to_microseconds));
    Some(Ok(Time::from_micros(digits.fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')))))
}

fn split_at_clock(text: &str) -> (&str, &str) {
    let Some((before, _)) = text.split_once(':') else { return (text, "") };
    let (date, clock) = text.split_at(before.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    (date.trim_end_matches([' ', ',', 'T']), clock)
}

fn plain_date(text: &str) -> Option<Date> {
    // `%Y` also takes two digits, which would put `09-Mar-24` in the year 9 or 24.
    let dates = PLAIN_DATES.iter().filter_map(|layout| Date::strptime(layout, text).ok());
    dates.chain(Date::strptime("%d-%b-%y", text)).find(|date| date.year() >= 1000)
}

/// The first part, second part and year of a date such as `3/4/2024` or `03.04.24`.
fn numbered_date(text: &str) -> Option<(i8, i8, i16)> {
    let mut parts = text.split(['/', '.', '-']);
    let (first, second, year) = (parts.next()?, parts.next()?, parts.next()?);
    let layout = if year.len() == 2 { "%y" } else { "%Y" };
    let year = strtime::parse(layout, year).ok()?.year()?;
    parts.next().is_none().then_some((first.parse().ok()?, second.parse().ok()?, year))
}

fn ordered(
    text: &str,
    (first, second, year): (i8, i8, i16),
    order: Option<DateOrder>,
) -> Result<Option<Date>, Rejection> {
    let (dmy, mdy) = (Date::new(year, second, first).ok(), Date::new(year, first, second).ok());
    match (order, dmy, mdy) {
        (Some(DateOrder::Dmy), ..) => Ok(dmy),
        (Some(DateOrder::Mdy), ..) => Ok(mdy),
        (None, Some(dmy), Some(mdy)) if dmy != mdy => Err(Rejection::new(
            "ambiguous_date",
            format!("{} could be {dmy} or {mdy}; pass --date-order dmy or --date-order mdy", quoted(text)),
        )),
        (None, ..) => Ok(dmy.or(mdy)),
    }
}

/// A time of day and its zone, such as `2:30 PM`, `14:30:00 UTC` or `14:30 +0100`.
fn zoned_clock(text: &str) -> Option<(Clock, Offset)> {
    let (clock, zone) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let clock = clock.trim_end().trim_end_matches("UTC").trim_end_matches("GMT");
    // Some systems put a narrow no-break space before AM and PM.
    let clock = clock.trim_end_matches(['Z', ' ']).replace('\u{202f}', " ");
    let offset = match zone {
        "" => Offset::UTC,
        _ => ["%z", "%:z", "%:::z"].iter().find_map(|z| strtime::parse(z, zone).ok()?.offset())?,
    };
    if clock.is_empty() {
        return Some((Clock::midnight(), offset));
    }
    CLOCKS.iter().find_map(|layout| Some((Clock::strptime(layout, &clock).ok()?, offset)))
}
