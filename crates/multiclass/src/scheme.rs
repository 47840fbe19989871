//! Which classes each machine separates, and how their values name one class.
//!
//! Classes are known here by their place in the model's order.
//!
//! Hsu and Lin (IEEE Transactions on Neural Networks 13, 2002) compare the voting schemes.

use std::ops::Range;

use cordscan_core::argmax;

/// A [`Strategy`](crate::Strategy), once the classes are in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "they are the strategies")]
pub enum Scheme {
    OneVsOne,
    OneVsRest,
    Skewed,
    BalancedTree,
}

/// One machine's task: the classes in `positive` against the others in `among`.
pub(crate) struct Dichotomy {
    pub positive: Range<usize>,
    pub among: Vec<usize>,
}

impl Scheme {
    /// The number of machines for two or more classes.
    pub(crate) fn machines(self, classes: usize) -> usize {
        match self {
            Self::OneVsOne => classes * (classes - 1) / 2,
            Self::OneVsRest => classes,
            Self::Skewed | Self::BalancedTree => classes - 1,
        }
    }

    /// The machines' tasks. A tree's are in pre-order, with the positive side first.
    pub(crate) fn dichotomies(self, classes: usize) -> Vec<Dichotomy> {
        match self {
            Self::OneVsOne => pairs(classes)
                .map(|(a, b)| Dichotomy { positive: a..a + 1, among: vec![a, b] })
                .collect(),
            Self::OneVsRest => (0..classes)
                .map(|a| Dichotomy { positive: a..a + 1, among: (0..classes).collect() })
                .collect(),
            Self::Skewed | Self::BalancedTree => {
                let (mut dichotomies, mut nodes) = (Vec::new(), Vec::from_iter(Some(0..classes)));
                while let Some(node) = nodes.pop() {
                    let [positive, negative] = self.branches(&node);
                    dichotomies
                        .push(Dichotomy { positive: positive.clone(), among: node.collect() });
                    nodes.extend([negative, positive].into_iter().filter(|side| side.len() > 1));
                }
                dichotomies
            }
        }
    }

    fn branches(self, node: &Range<usize>) -> [Range<usize>; 2] {
        let cut = node.start + if self == Self::Skewed { 1 } else { node.len() / 2 };
        [node.start..cut, cut..node.end]
    }

    /// The winner, given each machine's decision value.
    pub(crate) fn decide(self, classes: usize, values: &[f64]) -> usize {
        match self {
            Self::OneVsOne => vote(classes, values),
            Self::OneVsRest => argmax(values.iter().copied()),
            Self::Skewed | Self::BalancedTree => {
                let (mut node, mut machine) = (0..classes, 0);
                while node.len() > 1 {
                    let [positive, negative] = self.branches(&node);
                    // A branch of m classes holds m − 1 machines.
                    (machine, node) = if values[machine] > 0.0 {
                        (machine + 1, positive)
                    } else {
                        (machine + positive.len(), negative)
                    };
                }
                node.start
            }
        }
    }
}

fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |a| (a + 1..classes).map(move |b| (a, b)))
}

fn vote(classes: usize, values: &[f64]) -> usize {
    let mut tallies = vec![(0_usize, 0.0); classes];
    for ((a, b), &value) in pairs(classes).zip(values) {
        tallies[if value > 0.0 { a } else { b }].0 += 1;
        tallies[a].1 += value;
        tallies[b].1 -= value;
    }
    (1..classes).fold(0, |best, class| if tallies[class] > tallies[best] { class } else { best })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn perfect_machines_name_every_class() {
        for scheme in [Scheme::OneVsOne, Scheme::OneVsRest, Scheme::Skewed, Scheme::BalancedTree] {
            for classes in 2..14 {
                let dichotomies = scheme.dichotomies(classes);
                assert_eq!(dichotomies.len(), scheme.machines(classes));
                // A machine that never saw the class may say anything.
                for (class, stray) in (0..classes).flat_map(|class| [(class, 9.0), (class, -9.0)]) {
                    let value = |dichotomy: &Dichotomy| match dichotomy.among.contains(&class) {
                        true if dichotomy.positive.contains(&class) => 1.0,
                        true => -1.0,
                        false => stray,
                    };
                    let values: Vec<f64> = dichotomies.iter().map(value).collect();
                    assert_eq!(scheme.decide(classes, &values), class, "{scheme:?} of {classes}");
                }
            }
        }
    }

    #[test]
    fn a_tied_vote_goes_to_the_surest_class() {
        // 0 beats 1 narrowly, 2 beats 0 narrowly, and 1 beats 2 clearly.
        assert_eq!(vote(3, &[0.1, -0.1, 2.0]), 1);
    }
}
