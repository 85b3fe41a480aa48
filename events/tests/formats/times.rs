//! Times, as they are written and as people spell them.

use tagweave_events::{DateOrder, ReadOptions, Time};

use crate::support::Outcome;

fn read(time: &str, date_order: Option<DateOrder>) -> Outcome {
    let table = format!("id\tuser\ttime\ttext\n1\theron\t{time}\thello\n");
    Outcome::of_bytes(table, &ReadOptions { date_order, ..ReadOptions::default() })
}

#[test]
fn every_spelling_with_one_meaning_is_read() {
    for spelling in [
        "2024-03-19T14:30:00Z",
        "2024-03-19T15:30:00+01:00",
        "2024-03-19 14:30",
        "2024-03-19 15:30:00+01",
        "2024-03-19 14:30:00 UTC",
        "2024-03-19 09:30:00 -0500",
        "2024/3/19 14:30:00",
        "Tue Mar 19 14:30:00 +0000 2024",
        "Tue, 19 Mar 2024 14:30:00 GMT",
        "1710858600",
        "1710858600.0",
        "1710858600000",
        "19.03.2024 14:30",
        "3/19/2024 2:30 PM",
        "3/19/24, 2:30:00\u{202f}pm",
        "19-Mar-24 14:30",
        "March 19, 2024 14:30",
    ] {
        assert_eq!(read(spelling, None).json()[0]["time"], "2024-03-19T14:30:00Z", "{spelling}");
    }
}

#[test]
fn an_ambiguous_date_names_the_flag_that_settles_it() {
    read("03/04/2024", None).assert_complaint("ambiguous_date", "--date-order");
    assert_eq!(read("03/04/2024", Some(DateOrder::Dmy)).json()[0]["time"], "2024-04-03T00:00:00Z");
    assert_eq!(read("03/04/2024", Some(DateOrder::Mdy)).json()[0]["time"], "2024-03-04T00:00:00Z");
    read("19/03/2024", Some(DateOrder::Mdy)).assert_complaint("bad_time", "19/03/2024");
}

#[test]
fn what_is_no_time_is_never_guessed() {
    for text in ["45370.6", "2024", "yesterday", "2024-02-30", "2024-03-19 14:30 CET", "14:30", "1.71086E+12"] {
        read(text, None).assert_complaint("bad_time", text);
    }
}

#[test]
fn a_time_keeps_its_microseconds_in_text_and_in_bytes() {
    let time = Time::from_micros(1_710_858_600_123_456);
    assert_eq!("2024-03-19T15:30:00.123456789012+01:00".parse(), Ok(time));
    assert_eq!(time.to_string(), "2024-03-19T14:30:00.123456Z");
    for time in [time, Time::ALWAYS] {
        assert_eq!(serde_json::from_value::<Time>(serde_json::json!(time)).unwrap(), time);
        assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&time).unwrap()), Ok(time));
    }
}
