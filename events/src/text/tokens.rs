//! Splits a post's text into tokens, in one pass and without allocating.

use super::class::{
    Class, HASH_SIGNS, ZERO_WIDTH_JOINER, class, continues_tag, continues_word, is_flag_half, modifies_symbol,
};

/// The longest domain name, which also bounds how far the scanner looks ahead for one.
const MAX_DOMAIN_BYTES: usize = 253;
/// The most letters in a stock's ticker.
const MAX_TICKER_LETTERS: usize = 6;

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// A word or a number. A script written without spaces gives overlapping pairs of characters.
    Word,
    /// A hashtag, without `#`.
    Hashtag,
    /// A handle, without `@`: `ada`, `ada@example.org` or `ada.example.org`.
    Mention,
    /// A ticker, with its `$`.
    Cashtag,
    /// A link, up to the next white space.
    Url,
    /// One punctuation mark or emoji.
    Symbol,
}

/// A piece of a post's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token<'a> {
    /// What it is.
    pub kind: TokenKind,
    /// Its characters, as written.
    pub text: &'a str,
}

/// Every token of a text, in order.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    Tokens { text, rest: text, paired: false }
}

struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
    /// Whether the next character was the second half of the last token.
    paired: bool,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let mut chars = self.rest.chars();
            let first = chars.next()?;
            match class(first) {
                Class::Gap | Class::Mark => self.rest = chars.as_str(),
                Class::Letter | Class::Digit => return Some(self.word_or_url()),
                Class::Symbol => return Some(self.signed_or_symbol(first, chars.as_str())),
                Class::Unspaced => {
                    if let Some(pair) = self.pair() {
                        return Some(pair);
                    }
                }
            }
        }
    }
}

impl<'a> Tokens<'a> {
    /// Takes the first `length` bytes of `from`, a suffix of the text, and goes on after them.
    #[inline]
    fn emit(&mut self, kind: TokenKind, from: &'a str, length: usize) -> Token<'a> {
        let (text, rest) = from.split_at(length);
        self.rest = rest;
        Token { kind, text }
    }

    #[inline]
    fn word_or_url(&mut self) -> Token<'a> {
        let rest = self.rest;
        let ascii = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let mut length = ascii + span(rest.split_at(ascii).1, continues_word);
        let is_url = match rest.as_bytes().get(length) {
            Some(b':') => {
                length = before_scheme(rest, length);
                length == 0
            }
            Some(b'.') => {
                domain(rest).is_some_and(|end| rest.starts_with("www.") || rest.as_bytes().get(end) == Some(&b'/'))
            }
            _ => false,
        };
        if is_url {
            return self.emit(TokenKind::Url, rest, span(rest, |c| !c.is_whitespace()));
        }
        self.emit(TokenKind::Word, rest, length)
    }

    fn signed_or_symbol(&mut self, sign: char, after: &'a str) -> Token<'a> {
        let signed = match sign {
            '#' | '＃' => tag(after).map(|length| (TokenKind::Hashtag, after, length)),
            '@' | '＠' => handle(after).map(|length| (TokenKind::Mention, after, length)),
            '$' => ticker(after).map(|length| (TokenKind::Cashtag, self.rest, 1 + length)),
            _ => None,
        };
        match signed {
            Some((kind, from, length)) if self.may_start(kind) => self.emit(kind, from, length),
            _ => {
                let length = self.rest.len() - after_symbol(sign, after).len();
                self.emit(TokenKind::Symbol, self.rest, length)
            }
        }
    }

    /// Whether a sign here opens a token, unlike those in `C#`, `&#39;` and an email address.
    fn may_start(&self, kind: TokenKind) -> bool {
        let before = self.text.split_at(self.text.len() - self.rest.len()).0;
        before.chars().next_back().is_none_or(|c| match class(c) {
            Class::Letter | Class::Digit => false,
            Class::Unspaced => kind != TokenKind::Hashtag,
            _ => c != '&' || kind != TokenKind::Hashtag,
        })
    }

    /// Moves on by one character of an unspaced script, and gives the pair that it starts.
    fn pair(&mut self) -> Option<Token<'a>> {
        let from = self.rest;
        let first = unspaced_character(from);
        self.rest = from.split_at(first).1;
        let second = unspaced_character(self.rest);
        let covered = std::mem::replace(&mut self.paired, second > 0);
        (second > 0 || !covered).then(|| Token { kind: TokenKind::Word, text: from.split_at(first + second).0 })
    }
}

/// The length in bytes of the leading characters that pass a test.
#[inline]
fn span(text: &str, passes: impl Fn(char) -> bool) -> usize {
    text.find(|c| !passes(c)).unwrap_or(text.len())
}

/// The length of the unspaced letter that starts the text, with its marks, or else zero.
fn unspaced_character(text: &str) -> usize {
    let mut chars = text.chars();
    match chars.next() {
        Some(c) if class(c) == Class::Unspaced => c.len_utf8() + span(chars.as_str(), |c| class(c) == Class::Mark),
        _ => 0,
    }
}

/// Shortens a token that runs into a link with no space between, as in `seehttps://…`.
fn before_scheme(text: &str, length: usize) -> usize {
    let (token, rest) = text.as_bytes().split_at(length);
    if !rest.starts_with(b"://") {
        return length;
    }
    let start_of = |scheme: &[u8]| {
        let start = length.checked_sub(scheme.len())?;
        token[start..].eq_ignore_ascii_case(scheme).then_some(start)
    };
    start_of(b"https").or_else(|| start_of(b"http")).unwrap_or(length)
}

/// The length of the domain name that starts the text.
///
/// Its last label must be in lower case, which tells it from sentences run together.
fn domain(text: &str) -> Option<usize> {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.');
    let length = text.bytes().take(MAX_DOMAIN_BYTES).take_while(in_name).count();
    let name = text.split_at(length).0.trim_end_matches(['.', '-']);
    let (host, top) = name.rsplit_once('.')?;
    let is_top_level = top.len() >= 2 && top.bytes().all(|byte| byte.is_ascii_lowercase());
    (is_top_level && !host.split('.').any(str::is_empty)).then_some(name.len())
}

fn tag(text: &str) -> Option<usize> {
    let (body, rest) = text.split_at(before_scheme(text, span(text, continues_tag)));
    let is_keycap = body.starts_with(['\u{fe0f}', '\u{20e3}']);
    let has_letter = body.chars().any(|c| matches!(class(c), Class::Letter | Class::Unspaced | Class::Mark));
    (has_letter && !is_keycap && !rest.starts_with(HASH_SIGNS) && !rest.starts_with("://")).then_some(body.len())
}

fn handle(text: &str) -> Option<usize> {
    let name = span(text, |c| c.is_ascii_alphanumeric() || c == '_');
    let whole = match text.split_at(name).1.strip_prefix('@') {
        Some(server) => domain(server).map(|server| name + 1 + server),
        None => domain(text),
    };
    let length = before_scheme(text, whole.unwrap_or(name));
    (name > 0 && length > 0).then_some(length)
}

/// The length of a ticker such as `AAPL` or `BRK.B`.
fn ticker(text: &str) -> Option<usize> {
    let letters = |text: &str, most: usize| {
        let length = before_scheme(text, span(text, continues_word));
        let all_letters = text.bytes().take(length).all(|byte| byte.is_ascii_alphabetic());
        (all_letters && (1..=most).contains(&length)).then_some(length)
    };
    let name = letters(text, MAX_TICKER_LETTERS)?;
    let share_class = text.split_at(name).1.strip_prefix('.').and_then(|rest| letters(rest, 1));
    Some(name + share_class.map_or(0, |length| 1 + length))
}

/// What follows a symbol, once the rest of an emoji made of several characters is passed.
fn after_symbol(first: char, mut rest: &str) -> &str {
    if is_flag_half(first) {
        return rest.strip_prefix(is_flag_half).unwrap_or(rest);
    }
    let is_emoji = |c: char| c > ZERO_WIDTH_JOINER && c != '＃' && class(c) == Class::Symbol;
    loop {
        rest = rest.trim_start_matches(modifies_symbol);
        match rest.strip_prefix(ZERO_WIDTH_JOINER).and_then(|rest| rest.strip_prefix(is_emoji)) {
            Some(joined) => rest = joined,
            None => return rest,
        }
    }
}
