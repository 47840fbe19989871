//! Feature reduction by neighbourhood rough sets.
//!
//! A row is *certain* under some features if, measured in those alone, no row of another class lies
//! within a radius of it. The *dependency* is the share of certain rows; adding a feature never
//! lowers it. A *reduct* is a set of features with the dependency of all of them and none to spare.
//!
//! The method is that of Hu, Yu, Liu and Wu (Information Sciences 178, 2008).

use std::ops::Range;

use rayon::prelude::*;

use crate::{Dataset, Error, OutOfRange, Scaling};

/// The rows whose distances are worked out at a time.
const RUN: usize = 64;

/// Parameters of the reduction. Its time grows with the square of the rows; its memory doesn't.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RoughSet {
    /// The neighbourhood's Euclidean radius, with each feature scaled to [0, 1]. Default: 0.15.
    pub radius: f64,
    /// How much dependency may be given up for a shorter list, from 0 to 1. Default: 0.
    pub slack: f64,
}

impl Default for RoughSet {
    fn default() -> Self {
        Self { radius: 0.15, slack: 0.0 }
    }
}

/// The features to keep.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Reduct {
    /// One or more columns, in the order in which they were chosen.
    pub features: Vec<usize>,
    /// The share of rows that these features make certain.
    pub dependency: f64,
    /// The share that all features make certain. If it is 0, the radius is too wide to tell
    /// features apart, and all of them are kept.
    pub full_dependency: f64,
}

impl RoughSet {
    /// Adds the most useful feature until the dependency is reached, then drops any that is spare.
    pub fn fit(&self, data: &Dataset) -> Result<Reduct, Error> {
        OutOfRange::check_not_negative("radius", self.radius)?;
        OutOfRange::check("slack", self.slack, (0.0..=1.0).contains(&self.slack), "from 0 to 1")?;
        data.check_trainable()?;
        let table = Table::new(data, self.radius)?;
        let (all, rows) = (Vec::from_iter(0..table.columns.len()), Vec::from_iter(0..data.rows()));
        let share = |certain: usize| certain as f64 / data.rows() as f64;
        // No fewer features can make any other row certain.
        let decidable = table.those(&rows, &all, true);
        let full_dependency = share(decidable.len());
        if decidable.is_empty() {
            return Ok(Reduct { features: all, dependency: 0.0, full_dependency });
        }
        let is_enough = |certain: usize| share(certain) >= full_dependency - self.slack;

        let (mut features, mut open) = (Vec::new(), decidable.clone());
        while features.is_empty() || !is_enough(decidable.len() - open.len()) {
            let Some(next) = table.most_useful(&open, &features) else { break };
            features.push(next);
            open = table.those(&open, &features, false);
        }
        let certain_by = |features: &[usize]| {
            decidable.chunks(4 * RUN).try_fold(decidable.len(), |certain, rows| {
                Some(certain - table.those(rows, features, false).len()).filter(|&it| is_enough(it))
            })
        };
        let mut certain = decidable.len() - open.len();
        for spare in features.clone() {
            let rest: Vec<usize> = features.iter().copied().filter(|&f| f != spare).collect();
            if let Some(still) = certain_by(&rest).filter(|_| !rest.is_empty()) {
                (features, certain) = (rest, still);
            }
        }
        Ok(Reduct { dependency: share(certain), features, full_dependency })
    }
}

/// The scaled rows, class after class.
struct Table {
    columns: Vec<Vec<f64>>,
    /// The rows of each row's class.
    fellows: Vec<Range<usize>>,
    /// The squared radius.
    reach: f64,
}

impl Table {
    fn new(data: &Dataset, radius: f64) -> Result<Self, Error> {
        let (classes, mut fellows) = (data.rows_by_class(), Vec::new());
        for rows in &classes {
            let range = fellows.len()..fellows.len() + rows.len();
            fellows.resize(range.end, range);
        }
        let sorted = data.features().select_rows(&classes.concat())?;
        let scaled = Scaling::MinMax.fit(&sorted)?.transform(&sorted)?;
        let columns = (0..scaled.columns()).map(|column| scaled.column(column).collect()).collect();
        Ok(Self { columns, fellows, reach: radius * radius })
    }

    /// The runs of `others` that have a row within reach of `row`, with their squared distances.
    fn near(
        &self,
        row: usize,
        others: Range<usize>,
        features: &[usize],
    ) -> impl Iterator<Item = (Range<usize>, [f64; RUN])> {
        others.clone().step_by(RUN).filter_map(move |first| {
            let (run, mut distances) = (first..others.end.min(first + RUN), [0.0; RUN]);
            for column in features.iter().map(|&feature| &self.columns[feature]) {
                let (own, pairs) = (column[row], distances.iter_mut().zip(&column[run.clone()]));
                pairs.for_each(|(distance, other)| *distance += (own - other).powi(2));
            }
            let within = distances[..run.len()].iter().filter(|&&it| it <= self.reach).count();
            (within > 0).then_some((run, distances))
        })
    }

    /// The same, for the rows of all other classes.
    fn rivals(
        &self,
        row: usize,
        features: &[usize],
    ) -> impl Iterator<Item = (Range<usize>, [f64; RUN])> {
        let Range { start, end } = self.fellows[row];
        self.near(row, 0..start, features).chain(self.near(row, end..self.fellows.len(), features))
    }

    /// How many of a run stay within reach when `feature` is added.
    fn left_by(
        &self,
        feature: usize,
        row: usize,
        (run, distances): &(Range<usize>, [f64; RUN]),
    ) -> usize {
        let (own, others) = (self.columns[feature][row], &self.columns[feature][run.clone()]);
        let distances =
            others.iter().zip(distances).map(|(other, so_far)| so_far + (own - other).powi(2));
        distances.filter(|&distance| distance <= self.reach).count()
    }

    /// Those of `rows` that are `certain`, or those that aren't.
    fn those(&self, rows: &[usize], features: &[usize], certain: bool) -> Vec<usize> {
        let wanted = |&row: &usize| self.rivals(row, features).next().is_none() == certain;
        rows.par_iter().copied().filter(wanted).collect()
    }

    /// The feature that settles the most of the `open` rows. Often no single one settles any row, so
    /// ties go to the one that leaves the fewest rivals.
    fn most_useful(&self, open: &[usize], chosen: &[usize]) -> Option<usize> {
        let mut candidates =
            Vec::from_iter((0..self.columns.len()).filter(|f| !chosen.contains(f)));
        let settling = |&row: &usize| {
            let (mut features, mut rivals) = (candidates.clone(), self.rivals(row, chosen));
            while let Some(run) = rivals.next().filter(|_| !features.is_empty()) {
                features.retain(|&feature| self.left_by(feature, row, &run) == 0);
            }
            features
        };
        let mut settled = vec![0; self.columns.len()];
        let by_row: Vec<Vec<usize>> = open.par_iter().map(settling).collect();
        by_row.into_iter().flatten().for_each(|feature| settled[feature] += 1);
        let most = candidates.iter().map(|&feature| settled[feature]).max()?;
        candidates.retain(|&feature| settled[feature] == most);
        if let [only] = candidates[..] {
            return Some(only);
        }

        // Each pair is counted from the row whose class comes first.
        let rivals_left = |row: usize| {
            let mut left = vec![0; candidates.len()];
            for run in self.near(row, self.fellows[row].end..self.fellows.len(), chosen) {
                left.iter_mut()
                    .zip(&candidates)
                    .for_each(|(sum, &f)| *sum += self.left_by(f, row, &run));
            }
            left
        };
        let left = (0..self.fellows.len()).into_par_iter().map(rivals_left);
        let left = left.reduce_with(|a, b| a.iter().zip(b).map(|(a, b)| a + b).collect())?;
        left.into_iter().zip(candidates).min().map(|(_, feature)| feature)
    }
}
