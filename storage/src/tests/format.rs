//! Format 1 is frozen. If a pinned test fails, mend the code and leave the expected bytes.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use tagweave_events::{Account, Ban, DeletePost, Dismiss, Link, Profile, Relation, Standing, Time, Visibility};

use super::*;
use crate::format::{checksum, decode, encode};
use crate::{Cursor, Error};

/// Every kind and every field, beside its bytes as the documented layout gives them.
#[rustfmt::skip]
fn pinned() -> Vec<(Event, &'static [u8])> {
    let some = |text: &str| Some(text.to_string());
    let time = Some(Time::from_micros(300));
    let full = Post {
        id: "i".into(), user: "u".into(), time: Time::from_micros(-1), text: "é".into(),
        tags: Some(vec!["s".into(), "t".into()]), lang: some("de"), visibility: Visibility::Private,
        repost: true, repost_of_user: some("A"), repost_of_post: some("B"),
        reply_to_user: some("C"), reply_to_post: some("D"), mentions: Some(vec![]),
        followers: Some(128), edited: time,
    };
    let bare = |visibility| Event::Post(Post { visibility, ..Post::default() });
    let account = |standing, time| Event::Account(Account { user: "u".into(), standing, time });
    vec![
        (Event::Post(full),
         b"\x01\xff\x01\x01i\x01u\x01\x02\xc3\xa9\x02\x01\x02\x01s\x01t\x02de\x01A\x01B\x01C\x01D\x00\x80\x01\xd8\x04"),
        (bare(Visibility::Public), b"\x01\0\0\0\0\0\0\x00\0"),
        (bare(Visibility::Unlisted), b"\x01\0\0\0\0\0\0\x01\0"),
        (bare(Visibility::Direct), b"\x01\0\0\0\0\0\0\x03\0"),
        (Event::Link(Link { relation: Relation::Follow, active: true, user: "u".into(),
            target: some("v"), id: some("i"), time }),
         b"\x02\x07\0\x01\x01u\x01v\x01i\xd8\x04"),
        (Event::Link(Link { relation: Relation::Block, active: false, user: "u".into(),
            target: None, id: some("i"), time: Some(Time::ALWAYS) }),
         b"\x03\x06\0\x00\x01u\x01i\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"),
        (Event::Profile(Profile { user: "u".into(), time, handle: some("h"), location: some("l"),
            age: Some(200), opt_out: Some(false) }),
         b"\x04\x1f\0\x01u\xd8\x04\x01h\x01l\xc8\x00"),
        (Event::DeletePost(DeletePost { id: "i".into(), time }), b"\x05\x01\0\x01i\xd8\x04"),
        (account(Standing::Active, time), b"\x06\x01\0\x01u\xd8\x04"),
        (account(Standing::Suspended, None), b"\x07\0\0\x01u"),
        (account(Standing::Deleted, None), b"\x08\0\0\x01u"),
        (Event::Dismiss(Dismiss { user: "u".into(), tag: "t".into(), active: true, time }),
         b"\x09\x01\0\x01\x01u\x01t\xd8\x04"),
        (Event::Ban(Ban { tag: "t".into(), active: false, time }), b"\x0a\x01\0\x00\x01t\xd8\x04"),
    ]
}

fn pinned_entry() -> Entry {
    let events = pinned().into_iter().map(|(event, _)| event).collect();
    Entry { events, cursor: Some(Cursor { feed: "f".into(), value: 129 }) }
}

fn sealed(body: &[u8]) -> Vec<u8> {
    [body, &checksum(1, body)].concat()
}

#[test]
fn each_event_has_its_pinned_bytes() {
    for (event, bytes) in pinned() {
        let (entry, bytes) = (vec![event].into(), sealed(&[b"\x01\0\0\0\x01", bytes].concat()));
        assert_eq!(encode(1, &entry), bytes, "{entry:?}");
        assert_eq!(decode(1, &bytes).unwrap(), entry);
    }
}

#[test]
fn a_cursor_and_the_checksum_have_their_pinned_bytes() {
    // The last four bytes are from Python's `zlib.crc32`.
    let bytes = b"\x01\x01\0\0\x01f\x81\x01\0\xaf\x25\xab\xb2";
    assert_eq!(encode(258, &Entry { events: Vec::new(), ..pinned_entry() }), bytes);
}

#[test]
fn a_committed_folder_and_backup_of_format_1_still_open() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let expected = [(1, pinned_entry()), (3, entry("#birds"))];

    let folder = folder_with(&files(fixtures.join("format-1")));
    let log = DiskLog::open_existing(&folder).unwrap();
    assert_eq!(all(&log), expected);
    assert_eq!(load(&log).unwrap(), b"derived");
    assert_eq!(log.append(&[entry("next")]).unwrap(), 5);

    let backup = fs::read(fixtures.join("format-1.backup")).unwrap();
    let (_folder, log) = restored(&backup);
    assert_eq!((all(&log), log.end().unwrap()), (expected.into(), 4));
}

#[test]
fn a_spoiled_or_misplaced_entry_is_damage() {
    let bytes = encode(1, &pinned_entry());
    for bytes in spoiled(&bytes) {
        assert!(matches!(decode(1, &bytes), Err(Error::Damaged { .. })));
    }
    assert!(matches!(decode(2, &bytes), Err(Error::Damaged { .. })));
}

#[test]
fn an_unknown_version_kind_or_field_is_a_newer_format() {
    let version = &b"\x02\0\0\0\0"[..];
    let kind = b"\x01\0\0\0\x01\x0b\0\0\x01u";
    let field = b"\x01\0\0\0\x01\x08\x02\0\x01u\x05";
    for body in [version, kind, field] {
        assert!(matches!(decode(1, &sealed(body)), Err(Error::NewerFormat { .. })), "{body:?}");
    }
}

#[test]
fn nonsense_under_a_good_checksum_is_damage() {
    let huge_count = &b"\x01\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff\x7f"[..];
    let not_utf8 = b"\x01\0\0\0\x01\x08\0\0\x01\xff";
    let trailing = b"\x01\0\0\0\0\0";
    for body in [huge_count, not_utf8, trailing, b""] {
        assert!(matches!(decode(1, &sealed(body)), Err(Error::Damaged { .. })), "{body:?}");
    }
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![vec(any::<char>(), 0..4), vec(any::<char>(), 100..140)].prop_map(String::from_iter)
}

fn time() -> impl Strategy<Value = Time> {
    any::<i64>().prop_map(Time::from_micros)
}

prop_compose! {
    /// A pinned event, which gives the kind, with all else drawn afresh.
    fn any_event()(
        kind in 0..pinned().len(),
        [a, b, c] in [text(), text(), text()],
        [d, e, f, g, h] in [(); 5].map(|()| option::of(text())),
        [tags, mentions] in [(); 2].map(|()| option::of(vec(text(), 0..3))),
        (first, time) in (time(), option::of(time())),
        (active, age, opt_out, followers) in any::<(bool, Option<u8>, Option<bool>, Option<u32>)>(),
    ) -> Event {
        match pinned().swap_remove(kind).0 {
            Event::Post(Post { visibility, .. }) => Event::Post(Post {
                id: a, user: b, text: c, time: first, tags, lang: d, visibility, repost: active,
                repost_of_user: e, repost_of_post: f, reply_to_user: g, reply_to_post: h,
                mentions, followers, edited: time,
            }),
            Event::Link(link) => Event::Link(Link { active, user: a, target: d, id: e, time, ..link }),
            Event::Profile(_) => {
                Event::Profile(Profile { user: a, time, handle: d, location: e, age, opt_out })
            }
            Event::DeletePost(_) => Event::DeletePost(DeletePost { id: a, time }),
            Event::Account(account) => Event::Account(Account { user: a, time, ..account }),
            Event::Dismiss(_) => Event::Dismiss(Dismiss { user: a, tag: b, active, time }),
            Event::Ban(_) => Event::Ban(Ban { tag: a, active, time }),
        }
    }
}

pub(super) fn any_entry() -> impl Strategy<Value = Entry> {
    let cursor = (text(), any::<u64>()).prop_map(|(feed, value)| Cursor { feed, value });
    (vec(any_event(), 0..5), option::weighted(0.2, cursor)).prop_map(|(events, cursor)| Entry { events, cursor })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_entry_survives_the_round_trip(entry in any_entry(), position: Position) {
        prop_assert_eq!(decode(position, &encode(position, &entry)).unwrap(), entry);
    }
}
