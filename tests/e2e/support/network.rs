//! A network small enough to reason about.

use serde_json::{Value, json};
use tagweave::Time;

pub const BIRDERS: [&str; 6] = ["avocet", "bittern", "curlew", "dunlin", "egret", "fulmar"];
pub const BAKERS: [&str; 6] = ["rye", "spelt", "teff", "urad", "vanilla", "wheat"];

const DAY: i64 = 86_400;

/// This many seconds before now.
pub fn ago(seconds: i64) -> String {
    Time::from_seconds(tagweave::now().seconds() - seconds).to_string()
}

/// A public post from a minute ago.
pub fn post(id: &str, user: &str, text: &str) -> Value {
    json!({"id": id, "user": user, "text": text, "time": ago(60), "lang": "en"})
}

pub fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

/// Two groups that follow only their own and post daily for ten days. The first of each group never uses its second
/// tag, `#Owls` or `#Rye`. A minute ago every baker wrote `#Eclipse`, for the first time.
pub fn network() -> Vec<Value> {
    let groups = [
        (BIRDERS, "A heron and a wren by the marsh #Birds", "#Owls"),
        (BAKERS, "Fresh loaf and crust from the oven #Baking", "#Rye"),
    ];
    let mut events = Vec::new();
    for (members, text, second) in groups {
        for user in members {
            let others = members.iter().filter(|&&other| other != user);
            events.extend(others.map(|other| json!({"type": "follow", "user": user, "target": other})));
            let text = if user == members[0] { text.to_owned() } else { format!("{text} {second}") };
            events.extend((0..10).map(|day| {
                json!({"id": format!("{user}-{day}"), "user": user, "text": text, "time": ago(day * DAY + 7_200), "lang": "en"})
            }));
        }
    }
    events.extend(BAKERS.map(|user| post(&format!("{user}-eclipse"), user, "Look up #Eclipse")));
    events
}
