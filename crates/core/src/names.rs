//! Turns labels into numbered names, in the order that a person would list them.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt::Display;

/// The distinct names in natural order, and each label's place among them.
pub(crate) fn number(labels: impl IntoIterator<Item: Display>) -> (Vec<String>, Vec<usize>) {
    let labels: Vec<String> = labels.into_iter().map(|label| label.to_string()).collect();
    let mut places: HashMap<&str, usize> = labels.iter().map(|name| (name.as_str(), 0)).collect();
    let mut names: Vec<&str> = places.keys().copied().collect();
    names.sort_unstable_by(|a, b| natural_order(a, b));
    places.extend(names.iter().copied().zip(0..));
    let numbers = labels.iter().map(|name| places[name.as_str()]).collect();
    (names.into_iter().map(str::to_owned).collect(), numbers)
}

/// Numbers by value (-1, 0.5, 9, 10), then words with their digits by value (wire9, wire10).
fn natural_order(a: &str, b: &str) -> Ordering {
    let value = |name: &str| name.parse::<f64>().ok().filter(|value| value.is_finite());
    let order = match (value(a), value(b)) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        (Some(_), None) => Ordering::Less,
        (None, Some(_)) => Ordering::Greater,
        (None, None) => runs(a).cmp(runs(b)),
    };
    order.then_with(|| a.cmp(b))
}

/// Sort keys for a name's runs of digits and of text. Of two numbers, the longer is the larger.
fn runs(name: &str) -> impl Iterator<Item = (usize, &[u8])> {
    name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(|run| {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            (digits.len(), digits)
        } else {
            (usize::MAX, run)
        }
    })
}
