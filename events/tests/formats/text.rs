//! Tags, tokens and stems.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tagweave_events::{Language, Post, TokenKind, hashtags, is_stop_word, stem, tag_key, tokens};

#[test]
fn hashtags_are_whole_and_never_part_of_something_else() {
    let cases: &[(&str, &[&str])] = &[
        ("#ज़िंदगी #சென்னை", &["ज़िंदगी", "சென்னை"]),
        ("#カフェ・ラテ、好き", &["カフェ・ラテ"]),
        ("https://example.org/Acme_Inc.#History #law", &["law"]),
        ("#3dprint #slow_food we are #1", &["3dprint", "slow_food"]),
        ("example.org/#top C# a#b &#x27; #a#b #ftp://x", &[]),
        ("#\u{fe0f}\u{20e3} 🦉#owl (＃ｆｕｌｌ) #birdshttps://example.org/#no", &["owl", "ｆｕｌｌ", "birds"]),
    ];
    for &(text, expected) in cases {
        assert_eq!(hashtags(text).collect::<Vec<_>>(), expected, "{text}");
    }
}

#[test]
fn identity_ignores_case_and_form_and_keeps_accents() {
    assert_ne!(tag_key("schön"), tag_key("schon"));
    for (spelling, key) in [
        ("Straße", "strasse"),
        ("#STRASSE", "strasse"),
        ("cafe\u{301}", "café"),
        ("＃Ｂｉｒｄｓ", "birds"),
        ("İz", "i\u{307}z"),
        ("love❤\u{fe0f}", "love❤"),
    ] {
        assert_eq!(tag_key(spelling), key);
    }
}

#[test]
fn a_post_has_each_tag_once_in_its_first_spelling() {
    let mut post = Post { text: "#Birds #BIRDS #owls".into(), ..Post::default() };
    assert_eq!(post.tag_spellings(), ["Birds", "owls"]);
    post.tags = Some(vec!["#Fugl".into(), "fugl".into(), "\u{fe0f}".into(), "\u{1b}[2J".into()]);
    assert_eq!(post.tag_spellings(), ["Fugl"]);
}

#[test]
fn a_text_gives_no_tags_beyond_the_limits() {
    let many: String = (0..150).map(|n| format!(" #t{n}")).collect();
    let post = Post { text: format!("#{}{many}", "a".repeat(641)), ..Post::default() };
    let spellings = post.tag_spellings();
    assert_eq!((spellings.len(), spellings[0]), (100, "t0"));
}

#[test]
fn tokens_have_their_kinds() {
    let shown = |text| tokens(text).map(|t| format!("{:?}:{}", t.kind, t.text)).collect::<Vec<_>>().join(" ");
    for (text, expected) in [
        ("Größe 42, ok!", "Word:Größe Word:42 Symbol:, Word:ok Symbol:!"),
        ("$BRK.B $5", "Cashtag:$BRK.B Symbol:$ Word:5"),
        ("@a_1-Team @b@c.example.", "Mention:a_1 Symbol:- Word:Team Mention:b@c.example Symbol:."),
        ("@a-b.bsky.social @a.Next", "Mention:a-b.bsky.social Mention:a Symbol:. Word:Next"),
        ("me@home", "Word:me Symbol:@ Word:home"),
        ("seehttp://a.b/c www.example.org", "Word:see Url:http://a.b/c Url:www.example.org"),
        ("👍🏽🇳🇴🇸🇪👩‍🔬", "Symbol:👍🏽 Symbol:🇳🇴 Symbol:🇸🇪 Symbol:👩‍🔬"),
        ("東京大学 犬。iOS版", "Word:東京 Word:京大 Word:大学 Word:犬 Symbol:。 Word:iOS Word:版"),
        ("น้ำดี", "Word:น้ำ Word:ำดี"),
    ] {
        assert_eq!(shown(text), expected);
    }
}

#[test]
fn a_language_is_its_primary_subtag() {
    for (tag, code) in
        [("pt-BR", "pt"), ("EN_gb", "en"), ("ckb", "ckb"), ("iw", "he"), ("qme", "und"), ("", "und"), ("日", "und")]
    {
        let language = Language::parse(tag);
        assert_eq!((language.to_string().as_str(), language.is_known()), (code, code != "und"));
        assert_eq!(serde_json::to_value(language).unwrap(), code);
        assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&language).unwrap()), Ok(language));
    }
}

#[test]
fn stems_and_stop_words_follow_the_language() {
    let [de, en, el] = ["de", "en", "el"].map(Language::parse);
    assert_eq!([stem("häuser", de), stem("running", en), stem("running", de)], ["haus", "run", "running"]);
    assert_eq!(stem("αντιθετε", el), "αντιθετε");
    assert!(is_stop_word("und", de) && is_stop_word(&tag_key("Daß"), de) && !is_stop_word("und", en));
    assert!(is_stop_word("the", Language::default()) && !is_stop_word("bird", en));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tokens_are_ordered_slices_and_agree_with_hashtags(
        text in r"([#＃@$&.:/_ a1é東\u{301}\u{200d}\u{fe0f}🦉-]|http|://|\.org|\PC){0,24}"
    ) {
        let starts: Vec<_> = tokens(&text).map(|token| token.text.as_ptr()).collect();
        prop_assert!(starts.is_sorted_by(|a, b| a < b));
        prop_assert!(tokens(&text).all(|t| !t.text.is_empty() && !t.text.contains(char::is_whitespace)));
        let tagged = tokens(&text).filter(|token| token.kind == TokenKind::Hashtag);
        prop_assert!(tagged.map(|token| token.text).eq(hashtags(&text)));
    }

    #[test]
    fn an_identity_is_its_own_identity(spelling in r"[\PC\u{300}-\u{36f}\u{fe0f}ßẞİǅ#]{0,8}") {
        let key = tag_key(&spelling);
        prop_assert_eq!(tag_key(&key), key);
    }

    #[test]
    fn no_stemmer_panics_or_grows_a_word_much(
        word in "[aeiouyslnrtmdkgäöåéèãçõőűıșț']{1,12}|[а-яё]{1,12}|[ء-ي]{1,9}|[\u{b85}-\u{bcd}]{1,9}"
    ) {
        for code in "ar da de el en es fi fr hu it nl no pt ro ru sv ta tr".split(' ') {
            prop_assert!(stem(&word, Language::parse(code)).len() <= 2 * word.len() + 2);
        }
    }
}
