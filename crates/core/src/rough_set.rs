//! Feature reduction by neighbourhood rough sets.
//!
//! A row is *certain* under some features if, measured in those alone, no row of another class lies
//! within a radius of it. The *dependency* is the share of certain rows; adding a feature never
//! lowers it. A *reduct* is a set of features with the dependency of all of them and none to spare.
//!
//! The method is that of Hu, Yu, Liu and Wu (Information Sciences 178, 2008).

use rayon::prelude::*;

use crate::{Dataset, Error, Matrix, OutOfRange, Scaling};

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
        let table = Table {
            rows: Scaling::MinMax.fit(data.features())?.transform(data.features())?,
            labels: data.labels(),
            reach: self.radius * self.radius,
        };
        let all: Vec<usize> = (0..data.features().columns()).collect();
        let full_dependency = table.dependency(&all);
        if full_dependency == 0.0 {
            return Ok(Reduct { features: all, dependency: 0.0, full_dependency });
        }
        let enough = |features: &[usize]| {
            !features.is_empty() && table.dependency(features) >= full_dependency - self.slack
        };

        let mut features = Vec::new();
        while !enough(&features) {
            let Some(next) = table.most_useful(&features) else { break };
            features.push(next);
        }
        for spare in features.clone() {
            let rest: Vec<usize> = features.iter().copied().filter(|&f| f != spare).collect();
            if enough(&rest) {
                features = rest;
            }
        }
        Ok(Reduct { dependency: table.dependency(&features), features, full_dependency })
    }
}

struct Table<'a> {
    rows: Matrix,
    labels: &'a [usize],
    /// The squared radius.
    reach: f64,
}

impl Table<'_> {
    /// The rows of other classes within reach of `row`, with their squared distances.
    fn rivals(&self, row: usize, features: &[usize]) -> impl Iterator<Item = (&[f64], f64)> {
        let (own, label) = (self.rows.row(row), self.labels[row]);
        let others = self.rows.iter().zip(self.labels).filter(move |&(_, &other)| other != label);
        others
            .map(move |(x, _)| (x, features.iter().map(|&f| (own[f] - x[f]).powi(2)).sum()))
            .filter(|&(_, distance)| distance <= self.reach)
    }

    fn dependency(&self, features: &[usize]) -> f64 {
        let rows = (0..self.rows.rows()).into_par_iter();
        let certain = rows.filter(|&row| self.rivals(row, features).next().is_none()).count();
        certain as f64 / self.rows.rows() as f64
    }

    /// The feature that leaves the fewest rows uncertain. Often no single one settles any row, so
    /// ties go to the one that leaves the fewest rivals.
    fn most_useful(&self, chosen: &[usize]) -> Option<usize> {
        let columns = self.rows.columns();
        let left_by_each = |row: usize| {
            let mut left = vec![(0_usize, 0_usize); columns];
            for (rival, distance) in self.rivals(row, chosen) {
                for ((own, other), left) in self.rows.row(row).iter().zip(rival).zip(&mut left) {
                    if distance + (own - other).powi(2) <= self.reach {
                        *left = (1, left.1 + 1);
                    }
                }
            }
            left
        };
        let left = (0..self.rows.rows())
            .into_par_iter()
            .map(left_by_each)
            .reduce_with(|a, b| a.iter().zip(b).map(|(a, b)| (a.0 + b.0, a.1 + b.1)).collect())?;
        (0..columns).filter(|feature| !chosen.contains(feature)).min_by_key(|&f| left[f])
    }
}
