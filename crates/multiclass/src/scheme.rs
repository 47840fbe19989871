//! Which classes each machine separates, and how their values name one class.
//!
//! Classes are known here by their place in the model's order.
//!
//! Hsu and Lin (IEEE Transactions on Neural Networks 13, 2002) compare the voting schemes.

use std::ops::Range;

use cordscan_core::{Row, argmax};

/// A [`Strategy`](crate::Strategy), once the classes are in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "they are the strategies")]
pub enum Scheme {
    OneVsOne,
    OneVsRest,
    Skewed,
    BalancedTree,
    /// One against one, where a tied vote goes to the class that comes first, as in LIBSVM.
    FirstOfTies,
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
            Self::OneVsOne | Self::FirstOfTies => classes * (classes - 1) / 2,
            Self::OneVsRest => classes,
            Self::Skewed | Self::BalancedTree => classes - 1,
        }
    }

    /// The machines' tasks. A tree's are in pre-order, with the positive side first.
    pub(crate) fn dichotomies(self, classes: usize) -> Vec<Dichotomy> {
        match self {
            Self::OneVsOne | Self::FirstOfTies => pairs(classes)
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

    /// Each class's probability, given each machine's for its positive side.
    pub(crate) fn probabilities(self, classes: usize, sides: &[f64]) -> Vec<f64> {
        match self {
            Self::OneVsOne | Self::FirstOfTies => couple(classes, sides),
            Self::OneVsRest => {
                let total: f64 = sides.iter().sum();
                sides.iter().map(|side| side / total).collect()
            }
            Self::Skewed | Self::BalancedTree => {
                self.along_paths(classes, sides, 1.0, |side| 1.0 - side, |a, b| a * b)
            }
        }
    }

    /// A score for each class, of which the winner's is highest; but for [`Self::FirstOfTies`] in a tie.
    pub(crate) fn scores(self, classes: usize, values: &[f64]) -> Vec<f64> {
        match self {
            // These are scikit-learn's. Unlike LIBSVM's vote, they count a value of 0 for the first class.
            Self::FirstOfTies => {
                let nudged =
                    values.iter().map(|&it| if it == 0.0 { f64::MIN_POSITIVE } else { it });
                Self::OneVsOne.scores(classes, &Vec::from_iter(nudged))
            }
            // The sum stays within a third of a vote.
            Self::OneVsOne => tally(classes, values, 1.0)
                .into_iter()
                .map(|(votes, sum)| votes as f64 + sum / (3.0 * (sum.abs() + 1.0)))
                .collect(),
            Self::OneVsRest => values.to_vec(),
            Self::Skewed | Self::BalancedTree => {
                self.along_paths(classes, values, f64::INFINITY, |value| -value, f64::min)
            }
        }
    }

    /// For each leaf of a tree, joins the nodes' values on the way to it. On a negative side they are `opposed`.
    fn along_paths(
        self,
        classes: usize,
        values: &[f64],
        start: f64,
        opposed: fn(f64) -> f64,
        join: fn(f64, f64) -> f64,
    ) -> Vec<f64> {
        let (mut leaves, mut nodes) = (vec![start; classes], Vec::from_iter(Some(0..classes)));
        for &value in values {
            let [positive, negative] = self.branches(&nodes.pop().unwrap_or_default());
            for (side, value) in [(negative, opposed(value)), (positive, value)] {
                leaves[side.clone()].iter_mut().for_each(|leaf| *leaf = join(*leaf, value));
                nodes.extend((side.len() > 1).then_some(side));
            }
        }
        leaves
    }

    fn branches(self, node: &Range<usize>) -> [Range<usize>; 2] {
        let cut = node.start + if self == Self::Skewed { 1 } else { node.len() / 2 };
        [node.start..cut, cut..node.end]
    }

    /// The winner, given each machine's decision value.
    pub(crate) fn decide(self, classes: usize, values: &[f64]) -> usize {
        match self {
            Self::OneVsOne => vote(classes, values, 1.0),
            Self::FirstOfTies => vote(classes, values, 0.0),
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

pub(crate) fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..classes).flat_map(move |a| (a + 1..classes).map(move |b| (a, b)))
}

/// The probabilities that agree best with those within each pair: the second method of Wu, Lin and
/// Weng (JMLR 5, 2004). It minimises pᵀQp one class at a time, and stops where LIBSVM does.
fn couple(classes: usize, sides: &[f64]) -> Vec<f64> {
    if let [first] = sides {
        return vec![*first, 1.0 - first];
    }
    let mut q = vec![0.0; classes * classes];
    for ((a, b), &side) in pairs(classes).zip(sides) {
        q[a * classes + a] += (1.0 - side).powi(2);
        q[b * classes + b] += side * side;
        q[a * classes + b] = -side * (1.0 - side);
        q[b * classes + a] = -side * (1.0 - side);
    }
    let mut p = vec![1.0 / classes as f64; classes];
    let slope = |class: usize, p: &[f64]| Row::Dense(&q[class * classes..][..classes]).dot(p);
    for _ in 0..classes.max(100) {
        let slopes = Vec::from_iter((0..classes).map(|class| slope(class, &p)));
        let mut value = Row::Dense(&slopes).dot(&p);
        if slopes.iter().all(|slope| (slope - value).abs() < 0.005 / classes as f64) {
            break;
        }
        for class in 0..classes {
            let (slope, curvature) = (slope(class, &p), q[class * classes + class]);
            let step = (value - slope) / curvature;
            let shrink = 1.0 / (1.0 + step);
            value = (value + step * (step * curvature + 2.0 * slope)) * shrink * shrink;
            p[class] += step;
            p.iter_mut().for_each(|p| *p *= shrink);
        }
    }
    p
}

/// Of classes with equal votes, the one with the largest sum of values wins, if those have any `say`.
fn vote(classes: usize, values: &[f64], say: f64) -> usize {
    let tallies = tally(classes, values, say);
    (1..classes).fold(0, |best, class| if tallies[class] > tallies[best] { class } else { best })
}

/// Each class's votes, and `say` times its sum of values.
fn tally(classes: usize, mut values: &[f64], say: f64) -> Vec<(usize, f64)> {
    let mut tallies = vec![(0_usize, 0.0); classes];
    for class in 0..classes {
        let (own, later) =
            (values.split_off(..classes - class - 1).unwrap_or_default(), class + 1..);
        let mut tally = tallies[class];
        for (other, &value) in tallies[later].iter_mut().zip(own) {
            let won = usize::from(value > 0.0);
            tally = (tally.0 + won, tally.1 + say * value);
            *other = (other.0 + 1 - won, other.1 - say * value);
        }
        tallies[class] = tally;
    }
    tallies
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
                    assert_eq!(
                        argmax(scheme.scores(classes, &values)),
                        class,
                        "{scheme:?} of {classes}"
                    );
                }
            }
        }
    }

    #[test]
    fn coupling_finds_the_probabilities_behind_consistent_pairs() {
        let truth = [0.5, 0.05, 0.3, 0.15];
        let sides = Vec::from_iter(pairs(4).map(|(a, b)| truth[a] / (truth[a] + truth[b])));
        for (found, truth) in couple(4, &sides).into_iter().zip(truth) {
            assert!((found - truth).abs() < 0.005, "{found} is not {truth}");
        }
    }

    #[test]
    fn a_tied_vote_goes_to_the_surest_class() {
        // 0 beats 1 narrowly, 2 beats 0 narrowly, and 1 beats 2 clearly.
        assert_eq!(Scheme::OneVsOne.decide(3, &[0.1, -0.1, 2.0]), 1);
        assert_eq!(Scheme::FirstOfTies.decide(3, &[0.1, -0.1, 2.0]), 0);
    }
}
