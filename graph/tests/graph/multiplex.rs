use tagweave_graph::{Demographics, Layer, Multiplex, Settings, layers};

use crate::lists::{Lists, Period};

/// User 0 follows 1 throughout and 2 from the second period, in which 2 reposts 1.
fn small() -> Multiplex {
    let activity = Lists {
        users: vec![Demographics::default(); 4],
        follows: vec![(0, 1, 0), (0, 2, 1)],
        periods: vec![Period::default(), Period { reposts: vec![(2, 1, 3)], ..Period::default() }],
    };
    layers(&activity, &Settings::default())
}

#[test]
fn each_tie_is_in_its_layer_from_its_period() {
    let (graph, mix) = (small(), Settings::default().mix);
    let edges = |period, layer| graph.edges(period, layer).collect::<Vec<_>>();
    assert_eq!(edges(0, Layer::Following), [(0, 1, mix.follows)]);
    assert_eq!(edges(0, Layer::Retweet), []);
    let (half, shared) = (mix.follows / 2.0, mix.shared_followers);
    assert_eq!(edges(1, Layer::Following), [(0, 1, half), (0, 2, half), (1, 2, shared), (2, 1, shared)]);
    assert_eq!(edges(1, Layer::Retweet), [(2, 1, mix.reposts)]);
    assert_eq!(edges(2, Layer::Following), []);
}

#[test]
fn graphml_is_well_formed_whatever_the_names() {
    let names = ["<b>&amp;]]>", "a\r\n\"b'", "bell\u{7}\u{ffff}", "שלום"];
    let mut bytes = Vec::new();
    small().write_graphml(&mut bytes, |user| names[user as usize], |user| (user < 3).then_some(9)).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let values = |key| {
        let data = document.descendants().filter(|node| node.attribute("key") == Some(key));
        data.map(|node| node.text().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(values("name"), [names[0], names[1], "bell\u{fffd}\u{fffd}", names[3]]);
    assert_eq!(values("community"), ["9"; 3]);
    assert_eq!(values("period"), ["0", "1", "1", "1", "1", "1"]);
    assert_eq!(values("layer").last(), Some(&"retweet"));
}
