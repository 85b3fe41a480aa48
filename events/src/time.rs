//! Moments in time.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Rejection, quoted};

/// How [`Time::ALWAYS`] is written where a value cannot be left out.
const ALWAYS: &str = "always";

/// A moment, in microseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    /// Before every other moment: the time of an undated follow or profile in a file.
    pub const ALWAYS: Self = Self(i64::MIN);

    /// The moment this many microseconds after the epoch.
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    /// The moment this many seconds after the epoch.
    pub const fn from_seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1_000_000))
    }

    /// Microseconds since the epoch.
    pub const fn micros(self) -> i64 {
        self.0
    }

    /// Whole seconds since the epoch, rounded down.
    pub const fn seconds(self) -> i64 {
        self.0.div_euclid(1_000_000)
    }

    pub(crate) fn from_rfc3339(text: &str) -> Option<Self> {
        let time: Timestamp = text.parse().ok().or_else(|| to_nanoseconds(text)?.parse().ok())?;
        Some(Self(time.as_microsecond()))
    }
}

impl fmt::Display for Time {
    /// Writes RFC 3339 in UTC, with a fraction only where there is one.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ALWAYS {
            return f.pad(ALWAYS);
        }
        let nearest = if self.0 < 0 { Timestamp::MIN } else { Timestamp::MAX };
        f.pad(&Timestamp::from_microsecond(self.0).unwrap_or(nearest).to_string())
    }
}

impl FromStr for Time {
    type Err = Rejection;

    fn from_str(text: &str) -> Result<Self, Rejection> {
        Self::from_rfc3339(text).ok_or_else(|| {
            let text = quoted(text);
            Rejection::new("bad_time", format!("{text} is not an RFC 3339 time such as 2024-03-09T14:30:00Z"))
        })
    }
}

/// RFC 3339 allows a fraction of any length, and jiff one of nine digits.
fn to_nanoseconds(text: &str) -> Option<String> {
    let (seconds, rest) = text.split_once('.')?;
    let zone = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let fraction = rest.strip_suffix(zone)?.get(..9)?;
    Some(format!("{seconds}.{fraction}{zone}"))
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { serializer.serialize_i64(self.0) }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return i64::deserialize(deserializer).map(Self);
        }
        match String::deserialize(deserializer)?.as_str() {
            ALWAYS => Ok(Self::ALWAYS),
            text => text.parse().map_err(de::Error::custom),
        }
    }
}
