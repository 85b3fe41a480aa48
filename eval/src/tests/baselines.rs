//! Each baseline finds what its method is known to find.

use std::collections::BTreeMap;

use tagweave_events::{Event, Link, Post, Relation, Visibility};

use super::{START, load, post, posts};
use crate::protocol::{Folds, WEEK};
use crate::ranking::Sheet;
use crate::{Evaluation, Task, baselines};

/// Each baseline's list for the one question that day 7 of the history poses.
fn lists(task: Task, events: Vec<Event>) -> BTreeMap<String, Vec<String>> {
    let ((corpus, _), folds) = (load(events), Folds { start: START + WEEK, length: WEEK, count: 1 });
    let sheets = Sheet::all(&corpus, folds, &Evaluation { tasks: vec![task], ..Evaluation::default() });
    assert_eq!(sheets[0].questions.len(), 1);
    let spell = |list: &[u32]| list.iter().map(|&tag| corpus.tag(tag).to_owned()).collect();
    baselines::answer(&corpus, folds, &sheets[0]).into_iter().map(|of| (of.method, spell(&of.lists[0]))).collect()
}

#[test]
fn for_discovery_the_personal_baselines_prefer_a_neighbours_tag_to_a_popular_one() {
    let mut events = posts(&[
        ("ada", 5, "#birds #owls"),
        ("bo", 5, "#birds #owls #herons"),
        ("cy", 5, "#football"),
        ("dai", 5, "#football"),
        ("eve", 5, "#football"),
        ("ada", 7, "#herons"),
    ]);
    events.push(Event::Post(Post { visibility: Visibility::Private, ..post("bo", 6, "#secret") }));
    let lists = lists(Task::Discover, events);
    assert_eq!(lists["popularity"], ["football", "herons"]);
    assert_eq!(lists["cosine kNN"], ["herons", "football"]);
    assert_eq!(lists["Naive Bayes"], ["herons", "football"]);
}

#[test]
fn for_a_draft_words_habit_and_popularity_each_lead_their_own_baseline() {
    let mut events = posts(&[
        ("bo", 1, "a grey heron fishing #birds"),
        ("cy", 2, "late goal wins #football"),
        ("cy", 3, "penalty missed again #football"),
        ("dai", 3, "what a save #football"),
        ("ada", 0, "fresh loaf #bread"),
        ("ada", 6, "morning cup #tea"),
        ("eve", 4, "new album #music"),
        ("ada", 7, "grey heron by the lake #birds"),
    ]);
    let target = Some("eve".into());
    events.push(Event::Link(Link {
        relation: Relation::Follow,
        active: true,
        user: "ada".into(),
        target,
        id: None,
        time: None,
    }));
    let lists = lists(Task::Suggest, events);
    assert_eq!(lists["popularity"][0], "football");
    for by_words in ["Naive Bayes", "cosine kNN", "kNN by time and author", "HF-IHU"] {
        assert_eq!(lists[by_words], ["birds"], "{by_words}");
    }
    // Her followee's one tag has all of the social half, and her own two share the other by their ages.
    assert_eq!(lists["BLL I,S"], ["music", "tea", "bread"]);
    assert_eq!(lists["BLL I,S,C"], ["birds", "music", "tea", "bread"]);
}
