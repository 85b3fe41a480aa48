//! The words that handles, posts and tags are made of.

use std::sync::LazyLock;

/// What a community talks about.
pub(super) struct Theme {
    /// What a post or a tag is about.
    pub subjects: Vec<&'static str>,
    /// Other words of the trade.
    pub things: Vec<&'static str>,
    /// Sentences with `{subject}` and `{thing}` to fill in.
    pub sentences: Vec<&'static str>,
    /// Whole posts, each after its language code and a space.
    pub translations: Vec<&'static str>,
}

/// `themes.txt` has a paragraph for each theme, with a line for each field above.
pub(super) static THEMES: LazyLock<Vec<Theme>> = LazyLock::new(|| {
    let lines: Vec<&str> = include_str!("themes.txt").lines().filter(|line| !line.is_empty()).collect();
    let theme = |lines: &[&'static str; 4]| {
        let [subjects, things, sentences, translations] = lines.map(list);
        Theme { subjects, things, sentences, translations }
    };
    lines.as_chunks().0.iter().map(theme).collect()
});

type Words = LazyLock<Vec<&'static str>>;

/// The first half of a handle.
pub(super) static ADJECTIVES: Words = LazyLock::new(|| {
    list(
        "quiet | amber | brisk | misty | lucky | gentle | rusty | sunny | nimble | velvet | bold | \
         sleepy | silver | mossy | witty | calm | dusky | eager | frosty | merry | plucky | tidy | wild",
    )
});

/// The second half of a handle.
pub(super) static NOUNS: Words = LazyLock::new(|| {
    list(
        "heron | otter | maple | badger | pebble | lantern | walrus | acorn | meadow | lynx | kettle | \
         beetle | harbour | thistle | gecko | compass | marmot | cactus | puddle | falcon | turnip | \
         glacier | moth | teapot | bison | canyon | newt | anchor | clover",
    )
});

/// Where users live.
pub(super) static PLACES: Words = LazyLock::new(|| {
    list("Lisbon | Nairobi | Osaka | Toronto | Cairo | Glasgow | Pune | Lima | Tallinn | Perth | Haifa")
});

/// What follows a subject in a passing tag, as in `SourdoughWeek`.
pub(super) static OCCASIONS: Words = LazyLock::new(|| {
    list(
        "week | challenge | club | diary | tips | fest | season | meetup | notes | day | swap | talk | \
         project | marathon | basics | fans | stories | workshop | weekend | journal | fails | wins | lab",
    )
});

/// Tags that every community uses, the most common first.
pub(super) static COMMON_TAGS: Words = LazyLock::new(|| {
    list(
        "photo of the day | today I learned | weekend plans | good morning | small wins | ask the crowd | \
         work in progress | throwback | slow living | rainy day | show and tell | coffee break",
    )
});

/// What may end a post.
pub(super) static REMARKS: Words = LazyLock::new(|| {
    list(
        "So happy. | More soon. | Advice welcome! | Who knew? | Never again. | Photos later. | \
         Highly recommended. | Wish me luck! | What a day. | 🎉 | 🙂 | ✨",
    )
});

fn list(line: &'static str) -> Vec<&'static str> {
    line.split(" | ").collect()
}

/// Appends the made-up word with this number. There is no end to them, and no two are alike.
pub(super) fn push_coined(text: &mut String, number: usize) {
    const CONSONANTS: &[u8] = b"bdfgklmnprtvz";
    const VOWELS: &[u8] = b"aiou";
    let syllables = CONSONANTS.len() * VOWELS.len();
    // Starting at two syllables keeps clear of short real words.
    let mut rest = number + syllables;
    while rest > 0 {
        text.push(CONSONANTS[rest % CONSONANTS.len()].into());
        text.push(VOWELS[rest % syllables / CONSONANTS.len()].into());
        rest /= syllables;
    }
}

/// Appends the words in CamelCase.
pub(super) fn push_camel_case(text: &mut String, words: &str) {
    for word in words.split(' ') {
        let mut letters = word.chars();
        text.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        text.push_str(letters.as_str());
    }
}
