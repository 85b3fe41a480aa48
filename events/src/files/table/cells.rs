//! What a cell's text means for its field.

use crate::native::{Field, Value};
use crate::{Rejection, quoted};

/// How R, pandas, databases and spreadsheets write a missing value.
const MISSING: [&str; 8] = ["NA", "N/A", "#N/A", "<NA>", "NaN", "NULL", "None", "\\N"];
/// The most digits that survive a spreadsheet or a data frame's floats.
const EXACT_DIGITS: usize = 15;

pub(super) fn value(field: Field, cell: &str) -> Result<Value<'_>, Rejection> {
    let trimmed = cell.trim();
    Ok(match field {
        Field::Text => Value::Text(cell.into()),
        _ if trimmed.is_empty() => Value::Absent,
        // These may be someone's name, and an unknown visibility must not become public.
        Field::Id | Field::User | Field::Target => Value::Text(id(field, trimmed)?.into()),
        Field::Visibility | Field::Tag => Value::Text(trimmed.into()),
        _ if MISSING.iter().any(|word| word.eq_ignore_ascii_case(trimmed)) => Value::Absent,
        Field::RepostOfUser | Field::RepostOfPost | Field::ReplyToUser | Field::ReplyToPost => {
            Value::Text(id(field, trimmed)?.into())
        }
        // Handles are no user ids, so the text is left to say who is mentioned.
        Field::Mentions if trimmed.contains('@') && !trimmed.contains("://") => Value::Absent,
        Field::Tags | Field::Mentions => list(trimmed),
        Field::Type => Value::Text(kind(trimmed).into()),
        Field::Followers => without_grouping(trimmed),
        _ => Value::Text(trimmed.into()),
    })
}

/// Joins a time of day to the date in another column. A whole time stands alone.
pub(super) fn date_and_time<'a>(date: &'a str, time: &'a str) -> Value<'a> {
    let (date, time) = (date.trim(), time.trim());
    let is_clock = time.is_empty() || time.find(':').is_some_and(|hour| hour <= 2);
    Value::Text(if is_clock && !date.is_empty() { format!("{date} {time}").into() } else { time.into() })
}

fn id(field: Field, cell: &str) -> Result<&str, Rejection> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let whole = cell.strip_suffix(".0").filter(|whole| is_digits(whole));
    let is_scientific = cell.split_once('+').is_some_and(|(mantissa, exponent)| {
        let mantissa = mantissa.strip_suffix(['E', 'e']).unwrap_or_default();
        is_digits(exponent) && mantissa.splitn(2, ['.', ',']).all(is_digits)
    });
    if !is_scientific && whole.is_none_or(|whole| whole.len() <= EXACT_DIGITS) {
        return Ok(whole.unwrap_or(cell));
    }
    let name = field.name();
    let remedy = match field {
        Field::Id => "--derive-ids".to_owned(),
        Field::User | Field::Target => format!("--column {name}=HEADER to use another column"),
        _ => format!("--column {name}= to do without it"),
    };
    let message = format!(
        "`{name}` is {}, which a spreadsheet has rounded; save the column as text, or pass {remedy}",
        quoted(cell)
    );
    Err(Rejection::new("rounded_id", message))
}

/// A list as JSON, Python, R or PostgreSQL write one, or as plain words.
fn list(cell: &str) -> Value<'_> {
    if let Ok(items) = serde_json::from_str::<Vec<String>>(cell) {
        return Value::List(items.into_iter().map(|item| Value::Text(item.into())).collect());
    }
    // A dump of X's entities says no more than the text does.
    if cell.starts_with("[{") {
        return Value::Absent;
    }
    let inside = cell.strip_prefix("c(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(cell);
    let inside = inside.trim_matches(['[', ']', '{', '}']);
    let items = inside.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|'));
    Value::List(items.map(|item| Value::Text(item.trim_matches(['\'', '"']).into())).collect())
}

/// The `type` of event for the names that data sets give to kinds of post.
fn kind(cell: &str) -> &str {
    let is_one_of = |names: &str| names.split(' ').any(|name| name.eq_ignore_ascii_case(cell));
    if is_one_of("tweet status original reply replied_to quote quoted") {
        "post"
    } else if is_one_of("retweet retweeted boost reblog") {
        "repost"
    } else {
        cell
    }
}

/// A count has no fraction, so `1,234` and `1.234` are the same.
fn without_grouping(cell: &str) -> Value<'_> {
    let is_separator = |c: char| matches!(c, ',' | '.' | '\'' | '’') || c.is_whitespace();
    let mut groups = cell.split(is_separator);
    let is_grouped = groups.next().is_some_and(|first| first.len() <= 3) && groups.all(|group| group.len() == 3);
    Value::Text(if is_grouped { cell.replace(is_separator, "").into() } else { cell.into() })
}
