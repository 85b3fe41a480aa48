//! Trends, the hashtag-hour table and the forecast.

use serde_json::json;
use tagweave_engine::TagHour;

use crate::support::*;

#[test]
fn an_evergreen_tag_trends_only_when_it_rises() {
    let app = App::new();
    (0..10).for_each(|day| drop(app.crowd("u", 20, day * DAY + HOUR, "#Coffee")));
    app.crowd("u", 5, HOUR, "#Eclipse");
    assert_eq!(app.trends(), ["Eclipse"]);
    app.crowd("new", 40, MINUTE, "#Coffee");
    let list = app.engine.trends(None, &limit(10)).unwrap();
    assert_eq!(list.tags[0].reasons[0].values.count, Some(60));
    let history = list.tags[0].history.as_ref().unwrap();
    assert_eq!(history.days.iter().map(|day| day.accounts).collect::<Vec<_>>(), [20, 20, 20, 20, 20, 20, 60]);
    assert_eq!((history.hours.len(), history.hours[22]), (24, 60));
}

#[test]
fn the_third_author_makes_a_trend_on_the_next_request() {
    let app = App::new();
    app.crowd("u", 2, MINUTE, "#Eclipse");
    assert!(app.trends().is_empty());
    let third = app.post("third", 0, "#Eclipse");
    assert_eq!(app.trends(), ["Eclipse"]);
    app.send(json!({"type": "delete_post", "id": third}));
    assert!(app.trends().is_empty());
}

#[test]
fn trends_narrow_to_the_users_community() {
    let app = App::new();
    for (group, old, new) in [("birder", "heron marsh #Birds", "#Waxwings"), ("baker", "loaf oven #Bread", "#Stollen")]
    {
        (2..12).for_each(|day| drop(app.crowd(group, 12, day * DAY, old)));
        app.crowd(group, 12, HOUR, new);
    }
    app.rebuild();
    assert_eq!(app.trends(), ["Stollen", "Waxwings"]);
    assert_eq!(names(app.engine.trends(Some("birder0"), &limit(10)).unwrap()), ["Waxwings"]);
}

#[test]
fn the_hour_table_counts_a_silent_hour_as_zero() {
    let app = App::new();
    app.crowd("early", 5, 150 * MINUTE, "#Moss");
    let original = app.post_with("a", 40 * MINUTE, "#Moss", json!({"followers": 100}));
    app.post_with("a", 30 * MINUTE, "#Moss", json!({"followers": 100}));
    app.post_with("b", 20 * MINUTE, "", json!({"repost_of_post": original, "followers": 10}));
    app.post_with("c", 10 * MINUTE, "", json!({"repost_of_post": original, "followers": 30}));
    app.post("d", 25 * HOUR, "#Stale");
    let expected = TagHour {
        posts: 4.0,
        reposts: 2.0,
        users: 3.0,
        followers: 60.0,
        previous: 0.0,
        growth: 4.0,
        velocity: 4.0,
        acceleration: 9.0,
        repost_velocity: 2.0,
        engagement: 0.5,
        trend_score: 18.0,
    };
    assert_eq!(app.engine.hour_table(Some(NOW)), [("moss".to_owned(), expected)]);
}

#[test]
fn a_tag_that_comes_daily_at_this_hour_is_forecast_above_a_stray_one() {
    let app = App::new();
    (1..15).for_each(|day| drop(app.crowd("u", 4, day * DAY - 20 * MINUTE, "#Lunch")));
    app.post("v", 20 * HOUR, "#Stray");
    let list = app.engine.forecast(1, &limit(10)).unwrap().tags;
    assert_eq!([&list[0].tag, &list[1].tag], ["Lunch", "Stray"]);
    assert!(1.0 > list[0].score && list[0].score > 5.0 * list[1].score && list[1].score > 0.0);
}

#[test]
fn an_hour_of_hundreds_is_counted_exactly_and_can_be_taken_back() {
    let app = App::new();
    app.crowd("early", 2, DAY, "#Eclipse");
    let posts = app.crowd("u", 300, MINUTE, "#Eclipse");
    let days = || {
        let list = app.engine.trends(None, &limit(1)).unwrap();
        let history = list.tags[0].history.as_ref().unwrap();
        history.days[5..].iter().map(|day| (day.uses, day.accounts)).collect::<Vec<_>>()
    };
    assert_eq!(days(), [(2, 2), (300, 300)]);
    posts[40..].iter().for_each(|id| drop(app.send(json!({"type": "delete_post", "id": id}))));
    assert_eq!(days(), [(2, 2), (40, 40)]);
}
