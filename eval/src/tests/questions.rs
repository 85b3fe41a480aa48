//! What is asked of small histories, worked out by hand.

use tagweave_events::{Account, Ban, DeletePost, Event, Post, Profile, Standing, Time, Visibility};

use super::{START, load, post, posts};
use crate::corpus::Corpus;
use crate::forecast::HourTable;
use crate::protocol::{DAY, Folds, HOUR, WEEK, evenly_spread};
use crate::ranking::questions::{Question, discover, suggest};
use crate::ranking::{Answers, Sheet, score};
use crate::replay::Replay;
use crate::{Evaluation, Protocol, Task, evaluate};

/// Days 7 to 13, and 14 to 20.
const WEEKS: Folds = Folds { start: START + WEEK, length: WEEK, count: 2 };
const PERIOD: Folds = Folds { length: 2 * WEEK, count: 1, ..WEEKS };

fn history() -> Vec<Event> {
    posts(&[
        ("ada", 0, "#birds"),
        ("bo", 1, "no tags at all"),
        ("ada", 8, "out by the lake #Birds #Rain today"),
        ("cy", 9, "my very first post #birds"),
        ("bo", 10, "too short #birds"),
        ("ada", 15, "it has not stopped #rain #flood"),
        ("cy", 20, "#flood"),
    ])
}

/// Each question as its day, user and right tags.
fn spelled(corpus: &Corpus, questions: &[Question]) -> Vec<String> {
    let spell = |question: &Question| {
        let tags: Vec<_> = question.right.iter().map(|&tag| corpus.tag(tag)).collect();
        format!("{} {} {}", (question.moment.time.seconds() - START) / DAY, corpus.user(question.user), tags.join("+"))
    };
    questions.iter().map(spell).collect()
}

#[test]
fn discovery_asks_known_users_about_tags_new_to_them() {
    let (corpus, _) = load(history());
    let asked = |folds, protocol| spelled(&corpus, &discover(&corpus, folds, protocol, 100));
    assert_eq!(asked(WEEKS, Protocol::Weekly), ["7 ada rain", "7 bo birds", "14 ada flood", "14 cy flood"]);
    assert_eq!(asked(PERIOD, Protocol::Period), ["7 ada rain+flood", "7 bo birds"]);

    let (corpus, _) =
        load([history(), posts(&[("ada", 16, "#birds #sun"), ("bo", 17, "#rain"), ("bo", 18, "bye")])].concat());
    assert_eq!(spelled(&corpus, &discover(&corpus, PERIOD, Protocol::LastPost, 100)), ["7 ada sun", "7 bo rain"]);
}

#[test]
fn drafts_are_original_posts_of_four_words_without_their_tags() {
    let repost = Post { repost: true, ..post("bo", 11, "my very first post #birds") };
    let unspaced = post("dai", 12, "今日は湖のそばで鳥を見ました #鳥");
    let (corpus, _) = load([history(), vec![Event::Post(repost), Event::Post(unspaced)]].concat());
    let weekly = suggest(&corpus, WEEKS, Protocol::Weekly, 100);
    assert_eq!(spelled(&corpus, &weekly), ["8 ada birds+rain", "9 cy birds", "12 dai 鳥", "15 ada rain+flood"]);
    assert_eq!(weekly[0].draft, Some((2, "out by the lake today".into())));
    let last = suggest(&corpus, PERIOD, Protocol::LastPost, 100);
    assert_eq!(spelled(&corpus, &last), ["7 cy birds", "7 dai 鳥", "7 ada rain+flood"]);
}

#[test]
fn only_what_survives_in_public_is_asked_about_whatever_the_order() {
    let deleted = post("bo", 9, "#deleted");
    let first_version = post("bo", 11, "#typo");
    let edit =
        Post { text: "#fixed".into(), edited: Some(Time::from_seconds(START + 12 * DAY)), ..first_version.clone() };
    let hidden =
        [("#secret", 2, Visibility::Private), ("#unlisted", 9, Visibility::Unlisted), ("#dm", 9, Visibility::Direct)]
            .map(|(text, day, visibility)| Post { visibility, ..post("bo", day, text) });
    let deletion = Event::DeletePost(DeletePost { id: deleted.id.clone(), time: None });
    let more = [deleted, first_version, edit, post("bo", 12, "#secret")].into_iter().chain(hidden).map(Event::Post);
    let mut events: Vec<_> = [history(), history()].concat().into_iter().chain(more).chain([deletion]).collect();
    for _ in 0..2 {
        let (corpus, _) = load(events.clone());
        assert_eq!(corpus.posts.len(), 11);
        let asked = discover(&corpus, PERIOD, Protocol::Period, 100);
        assert_eq!(spelled(&corpus, &asked), ["7 ada rain+flood", "7 bo birds+fixed"]);
        events.reverse();
    }
}

#[test]
fn a_late_ban_suspension_opt_out_or_deletion_holds_for_the_whole_history() {
    let (user, time) = (String::from("bo"), Some(Time::from_seconds(START + 30 * DAY)));
    let account = |standing| Event::Account(Account { user: user.clone(), standing, time });
    let opt_out = Event::Profile(Profile { user: user.clone(), time, opt_out: Some(true), ..Profile::default() });
    let ban = Event::Ban(Ban { tag: "Birds".into(), active: true, time });
    for removal in [ban, account(Standing::Suspended), opt_out, account(Standing::Deleted)] {
        let (corpus, events) = load([history(), vec![removal]].concat());
        assert_eq!(spelled(&corpus, &discover(&corpus, PERIOD, Protocol::Period, 100)), ["7 ada rain+flood"]);
        assert!(matches!(events.last(), Some(Event::Post(_))));
    }
}

#[test]
fn the_held_out_span_is_the_last_fifth_or_whole_weeks_to_midnight() {
    let (corpus, _) = load(history());
    let weekly = Evaluation { protocol: Protocol::Weekly, weeks: 2, ..Evaluation::default() };
    assert_eq!(Folds::of(&corpus, &weekly).unwrap(), WEEKS);
    let period = Folds::of(&corpus, &Evaluation::default()).unwrap();
    assert_eq!((period.length, period.end()), (4 * DAY, START + 20 * DAY + 12 * HOUR + 1));
}

#[test]
fn an_even_spread_keeps_both_ends_and_rounds_halves_to_even() {
    assert_eq!(evenly_spread((0..6).collect(), 3), [0, 2, 5]);
    assert_eq!(evenly_spread((0..11).collect(), 4), [0, 3, 7, 10]);
    assert_eq!(evenly_spread((0..5).collect(), 1), [0]);
}

#[test]
fn a_report_counts_new_tags_coverage_and_activity() {
    let (mut corpus, _) = load(history());
    let questions = suggest(&corpus, WEEKS, Protocol::Weekly, 100);
    let lists = [&["x", "#BIRDS", "birds"][..], &[], &["flood"]].map(|tags| corpus.list(tags)).into();
    let sheet = Sheet { task: Task::Suggest, questions, answers: vec![Answers { method: "m".into(), lists }] };
    let report = score(&sheet, &corpus, 0);
    let scores = &report.methods[0];
    assert_eq!([0, 1].map(|depth| scores.at[depth].recall.value), [0.5 / 3.0, 1.0 / 3.0]);
    // Rain is new on day 8 and flood on day 15, by when birds and rain exist.
    assert_eq!((report.new_tags, scores.coverage.value, scores.unanswered), (1.0 / 3.0, 0.5, 1));
    let groups: Vec<_> = report.by_activity.iter().map(|of| (of.fewest_posts, of.questions, of.recall[0])).collect();
    assert_eq!(groups, [(0, 1, 0.0), (1, 2, 0.5)]);
}

#[test]
fn a_tag_has_a_row_for_a_day_and_grows_when_it_gains_half() {
    let at = |hour: i64, users: i64| {
        let time = Time::from_seconds(START + hour * HOUR);
        (0..users).map(move |user| Event::Post(Post { time, ..post(&format!("u{user}"), hour, "#a") }))
    };
    let (corpus, events) = load(at(0, 2).chain(at(1, 3)).chain(at(2, 4)).collect());
    let folds = Folds { start: START + 2 * HOUR, length: 2 * DAY, count: 1 };
    let (evaluation, mut table) = (Evaluation::quick(), HourTable::new(&corpus, folds));
    Replay::new(events, &evaluation).run(&corpus, folds, &[], Some(&mut table)).unwrap();
    let rows = [table.training.clone(), table.held_out.clone()].concat();
    assert_eq!((table.training.len(), table.held_out.len()), (1, 25));
    let growth: Vec<_> =
        rows[..4].iter().map(|row| (row.last_hour, row.next_hour, row.grows(25), row.grows(50))).collect();
    assert_eq!(growth, [(2, 3, true, true), (3, 4, true, false), (4, 0, false, false), (0, 0, false, false)]);
    assert_eq!(f32::from_bits(table.distinct[rows[2].features][0]), 4.0);
}

#[test]
fn too_little_history_is_explained() {
    let fault = |events, evaluation| evaluate(events, &evaluation).unwrap_err().to_string();
    assert!(fault(Vec::new(), Evaluation::default()).contains("no public posts"));
    assert!(
        fault(posts(&[("ada", 0, "a"), ("ada", 9, "b")]), Evaluation::default())
            .contains("no public post has a hashtag")
    );
    assert!(fault(posts(&[("ada", 0, "#a"), ("ada", 9, "#a")]), Evaluation::default()).contains("takes up a new tag"));
    let weekly = Evaluation { protocol: Protocol::Weekly, ..Evaluation::default() };
    assert!(fault(history(), weekly).contains("span 21 days"));

    let all = Evaluation { tasks: vec![Task::Discover, Task::Suggest, Task::Forecast], ..Evaluation::default() };
    let report = evaluate(history(), &all).unwrap();
    assert_eq!(report.rankings.iter().map(|of| (of.task, of.questions)).collect::<Vec<_>>(), [(Task::Discover, 1)]);
    assert!(report.notes.iter().any(|note| note.starts_with("suggest has no results")), "{:?}", report.notes);
}
