//! The part that each character can play in a token.

use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

pub(super) const HASH_SIGNS: [char; 2] = ['#', '＃'];
pub(super) const ZERO_WIDTH_JOINER: char = '\u{200d}';

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// A letter of a script that puts spaces between words.
    Letter,
    /// A letter of a script that does not.
    Unspaced,
    /// A decimal digit or `_`.
    Digit,
    /// An accent, a vowel sign or a variation selector, which belongs to the character before it.
    Mark,
    /// Punctuation or an emoji.
    Symbol,
    /// White space, and what cannot be seen.
    Gap,
}

#[inline]
pub(super) fn class(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' => Class::Letter,
        '0'..='9' | '_' => Class::Digit,
        '\0'..=' ' | '\x7f' => Class::Gap,
        '!'..='~' => Class::Symbol,
        _ => class_beyond_ascii(c),
    }
}

fn class_beyond_ascii(c: char) -> Class {
    use GeneralCategory as G;
    match CodePointMapData::<G>::new().get(c) {
        G::OtherLetter | G::ModifierLetter if is_unspaced(c) => Class::Unspaced,
        G::LowercaseLetter | G::UppercaseLetter | G::TitlecaseLetter | G::OtherLetter | G::ModifierLetter => {
            Class::Letter
        }
        G::DecimalNumber => Class::Digit,
        G::NonspacingMark | G::SpacingMark | G::EnclosingMark => Class::Mark,
        G::SpaceSeparator | G::LineSeparator | G::ParagraphSeparator | G::Control | G::Format => Class::Gap,
        _ => Class::Symbol,
    }
}

fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{0e00}'..='\u{0eff}' // Thai and Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3000}'..='\u{30ff}' // iteration marks and kana
        | '\u{31f0}'..='\u{9fff}' // Han
        | '\u{f900}'..='\u{faff}' // compatibility Han
        | '\u{ff66}'..='\u{ff9f}' // half-width katakana
        | '\u{20000}'..='\u{3ffff}' // rare Han
    )
}

/// The joiners that Persian and the Indic scripts write inside words.
fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200c}' | ZERO_WIDTH_JOINER)
}

#[inline]
pub(super) fn continues_word(c: char) -> bool {
    matches!(class(c), Class::Letter | Class::Digit | Class::Mark) || is_joiner(c)
}

/// Whether a hashtag may hold this character, by twitter-text's grammar.
pub(super) fn continues_tag(c: char) -> bool {
    const SCRIPT_PUNCTUATION: &str = "\u{a67e}\u{05be}\u{05f3}\u{05f4}\u{ff5e}\u{301c}\u{309b}\
        \u{309c}\u{30a0}\u{30fb}\u{3003}\u{0f0b}\u{0f0c}\u{00b7}";
    match class(c) {
        Class::Symbol => !c.is_ascii() && SCRIPT_PUNCTUATION.contains(c),
        Class::Gap => is_joiner(c),
        _ => true,
    }
}

/// Whether this is a skin tone, a selector or part of a regional flag, which changes an emoji.
pub(super) fn modifies_symbol(c: char) -> bool {
    matches!(c, '\u{1f3fb}'..='\u{1f3ff}' | '\u{e0020}'..='\u{e007f}') || class(c) == Class::Mark
}

/// Whether this is one of the two letters that make a country's flag.
pub(super) fn is_flag_half(c: char) -> bool {
    matches!(c, '\u{1f1e6}'..='\u{1f1ff}')
}
