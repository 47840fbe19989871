//! Names of columns and classes.

use unicode_normalization::UnicodeNormalization;

/// What names are compared by: no case, no stray spaces, `_` for a space, and one way to write each accent.
pub fn folded(name: &str) -> String {
    let spaced = name.replace('_', " ").split_whitespace().collect::<Vec<_>>().join(" ");
    spaced.to_lowercase().nfc().collect()
}

/// A name's words: "Time (ms)", "time_ms" and "TIME [ms]" all give time and ms.
pub(crate) fn words(text: &str) -> Vec<String> {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

/// Whether a word is in a list with spaces between.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether a column is called like one that says which sensor each row is from.
pub(crate) fn names_sensors(name: &str) -> bool {
    let (words, known) = (words(name), "channel ch kanal sensor signal tag variable parameter");
    words.first().is_some_and(|first| is_among(first, known))
        && words[1..].iter().all(|word| is_among(word, "id name no nr number"))
}
