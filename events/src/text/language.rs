//! A post's language, and the stems and stop words that depend on it.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::tag_key;

/// No word is longer, and some stemmers take quadratic time on what is.
const MAX_STEMMED_BYTES: usize = 128;
const BITS_PER_LETTER: u16 = 5;

/// The primary subtag of a language tag, such as `pt` for `pt-BR`. The default is unknown.
///
/// Languages sort as their codes do.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Language(u16);

impl Language {
    /// Reads a tag such as `de`, `pt-BR` or `en_GB`. What names no language is unknown.
    pub fn parse(tag: &str) -> Self {
        let primary = tag.trim().split(['-', '_']).next().unwrap_or_default();
        if !(2..=3).contains(&primary.len()) || !primary.bytes().all(|b| b.is_ascii_alphabetic()) {
            return Self::default();
        }
        let mut letters = [0; 3];
        for (letter, byte) in letters.iter_mut().zip(primary.bytes()) {
            *letter = byte.to_ascii_lowercase();
        }
        // X marks posts without words with private codes (`qme`), and still sends withdrawn ones.
        let letters = match &letters {
            b"und" | b"zxx" | b"mul" | b"art" | [b'q', b'a'..=b't', b'a'..=b'z'] => [0; 3],
            b"in\0" => *b"id\0",
            b"iw\0" => *b"he\0",
            b"nb\0" => *b"no\0",
            _ => letters,
        };
        Self(letters.iter().fold(0, |bits, c| bits << BITS_PER_LETTER | u16::from(c & 0x1f)))
    }

    /// Whether it names a language.
    pub fn is_known(self) -> bool {
        self.0 != 0
    }

    /// The code's letters, padded with zeros.
    fn letters(self) -> [u8; 3] {
        [2, 1, 0].map(|place| match (self.0 >> (place * BITS_PER_LETTER) & 0x1f) as u8 {
            0 => 0,
            letter => 0x60 | letter,
        })
    }
}

impl fmt::Display for Language {
    /// Writes the code, or `und` for an unknown language.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = if self.is_known() { self.letters() } else { *b"und" };
        f.pad(String::from_utf8_lossy(&letters).trim_end_matches('\0'))
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Language({self})")
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { serializer.serialize_u16(self.0) }
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer).map(|tag| Self::parse(&tag))
        } else {
            u16::deserialize(deserializer).map(Self)
        }
    }
}

/// The stem of a word folded with [`tag_key`]. A language with no stemmer keeps its words.
pub fn stem(folded_word: &str, language: Language) -> Cow<'_, str> {
    // Greek is left out, because its stemmer panics on words such as `αντιθετε`.
    let algorithm = match &language.letters() {
        _ if folded_word.len() > MAX_STEMMED_BYTES => return Cow::Borrowed(folded_word),
        b"ar\0" => Algorithm::Arabic,
        b"da\0" => Algorithm::Danish,
        b"de\0" => Algorithm::German,
        b"en\0" => Algorithm::English,
        b"es\0" => Algorithm::Spanish,
        b"fi\0" => Algorithm::Finnish,
        b"fr\0" => Algorithm::French,
        b"hu\0" => Algorithm::Hungarian,
        b"it\0" => Algorithm::Italian,
        b"nl\0" => Algorithm::Dutch,
        b"no\0" | b"nn\0" => Algorithm::Norwegian,
        b"pt\0" => Algorithm::Portuguese,
        b"ro\0" => Algorithm::Romanian,
        b"ru\0" => Algorithm::Russian,
        b"sv\0" => Algorithm::Swedish,
        b"ta\0" => Algorithm::Tamil,
        b"tr\0" => Algorithm::Turkish,
        _ => return Cow::Borrowed(folded_word),
    };
    Stemmer::create(algorithm).stem(folded_word)
}

/// Whether a word folded with [`tag_key`] is too common to say what a post is about.
///
/// The lists are NLTK's. A post in an unknown language gets the English one.
pub fn is_stop_word(folded_word: &str, language: Language) -> bool {
    static LISTS: LazyLock<FxHashMap<Language, FxHashSet<String>>> = LazyLock::new(|| {
        let list = |code| stop_words::get(code).iter().map(|word| tag_key(word)).collect();
        let codes = stop_words::available_languages().iter();
        let mut lists: FxHashMap<_, _> = codes.map(|&code| (Language::parse(code), list(code))).collect();
        lists.insert(Language::default(), list("en"));
        lists
    });
    LISTS.get(&language).is_some_and(|list| list.contains(folded_word))
}
