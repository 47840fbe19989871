//! Orders classes for the trees.
//!
//! The order by centres is the belt paper's (Mao et al., Applied Sciences 8(12) 2574, 2018).

use cordscan_core::{Features, Row, argmax, checkpoint, squared_distance};
use rayon::prelude::*;

use crate::Error;
use crate::scaled::Classes;

/// The order in which a skewed tree splits classes off. Errors near the root can't be undone, so
/// the belt paper puts the easiest class first. Distances are measured after scaling.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Order {
    /// The natural order of the labels (the paper's SDTSVM).
    Label,
    /// Like [`Order::Centres`], with the distance between two classes' nearest samples. Its time
    /// may grow with the square of the rows.
    NearestSamples,
    /// First the class whose centre has the largest sum of distances to the others, then the same
    /// among those that remain (the paper's ISDTSVM). Of equals, the lower label goes first.
    #[default]
    Centres,
    /// These classes, in this order. Names that the data lacks are passed over, so that one order
    /// serves every fold.
    Given(Vec<String>),
}

impl Order {
    /// Indices into the data's classes, first to last.
    pub(crate) fn arrange(&self, classes: Classes, names: &[String]) -> Result<Vec<usize>, Error> {
        match self {
            Self::Label => Ok((0..names.len()).collect()),
            Self::NearestSamples => Ok(farthest_first(&nearest_sample_distances(classes))),
            Self::Centres => Ok(farthest_first(&centre_distances(classes))),
            Self::Given(wanted) => given(wanted, names),
        }
    }
}

fn given(names: &[String], classes: &[String]) -> Result<Vec<usize>, Error> {
    let place = |name: &String| classes.iter().position(|class| class == name);
    let order: Vec<usize> = names.iter().filter_map(place).collect();
    if is_permutation(&order, classes.len()) {
        Ok(order)
    } else {
        Err(Error::Order { given: names.to_vec(), classes: classes.to_vec() })
    }
}

pub(crate) fn is_permutation(order: &[usize], len: usize) -> bool {
    let mut sorted = order.to_vec();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..len)
}

fn centres(classes: Classes) -> Vec<Vec<f64>> {
    classes.rows.iter().map(|rows| classes.features.centre_of(rows)).collect()
}

fn centre_distances(classes: Classes) -> Vec<Vec<f64>> {
    let centres = centres(classes);
    let from = |a: &Vec<f64>| centres.iter().map(|b| squared_distance(a, b).sqrt()).collect();
    centres.iter().map(from).collect()
}

fn nearest_sample_distances(classes: Classes) -> Vec<Vec<f64>> {
    let (centres, count) = (centres(classes), classes.rows.len());
    let between = |a: usize, b: usize| {
        let length = squared_distance(&centres[a], &centres[b]).sqrt().max(f64::MIN_POSITIVE);
        let line =
            Vec::from_iter(centres[a].iter().zip(&centres[b]).map(|(a, b)| (b - a) / length));
        least_distance(classes.features, &classes.rows[a], &classes.rows[b], &line)
    };
    let to_earlier = |a: usize| (0..a).into_par_iter().map(|b| between(a, b)).collect();
    let lower: Vec<Vec<f64>> = (0..count).into_par_iter().map(to_earlier).collect();
    let distance = |a: usize, b: usize| lower[a.max(b)].get(a.min(b)).copied().unwrap_or(0.0);
    (0..count).map(|a| (0..count).map(|b| distance(a, b)).collect()).collect()
}

/// The least distance between a row of `these` and one of `those`. Two rows are at least as far apart
/// as their places along a `line`, so most pairs are never looked at.
fn least_distance(features: &dyn Features, these: &[usize], those: &[usize], line: &[f64]) -> f64 {
    let [these, those] = [these, those].map(|rows| {
        let samples = rows.iter().map(|&row| features.sample(row));
        let mut placed: Vec<(f64, Row)> =
            samples.map(|sample| (sample.dot(line), sample)).collect();
        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        placed
    });
    // The line runs toward those, so the last of these are the likeliest to be near.
    these.iter().rev().fold(f64::INFINITY, |least, &(place, sample)| {
        checkpoint(0);
        let first = those.partition_point(|other| other.0 < place - least);
        let within = those[first..].iter().take_while(|other| other.0 <= place + least);
        let nearest =
            within.map(|other| sample.squared_distance(other.1)).fold(f64::INFINITY, f64::min);
        least.min(nearest.sqrt())
    })
}

fn farthest_first(distances: &[Vec<f64>]) -> Vec<usize> {
    let mut remaining: Vec<usize> = (0..distances.len()).collect();
    let mut order = Vec::new();
    while !remaining.is_empty() {
        let sum = |&class: &usize| remaining.iter().map(|&other| distances[class][other]).sum();
        let next = argmax(remaining.iter().map(sum));
        order.push(remaining.remove(next));
    }
    order
}

/// An order whose halves, quarters and so on are classes that lie together.
pub(crate) fn clustered(classes: Classes) -> Vec<usize> {
    let mut order: Vec<usize> = (0..classes.rows.len()).collect();
    cluster(&mut order, &centre_distances(classes));
    order
}

fn cluster(classes: &mut [usize], distances: &[Vec<f64>]) {
    let count = classes.len();
    if count <= 2 {
        return;
    }
    let pairs = classes.iter().flat_map(|&a| classes.iter().map(move |&b| distances[a][b]));
    let pair = argmax(pairs);
    let (start, end) = (classes[pair / count], classes[pair % count]);
    // By the law of cosines, this grows with the distance along the line from `start` to `end`.
    let along = |class: usize| distances[start][class].powi(2) - distances[end][class].powi(2);
    classes.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
    let (first, second) = classes.split_at_mut(count / 2);
    cluster(first, distances);
    cluster(second, distances);
}

#[cfg(test)]
mod tests {
    use cordscan_core::Matrix;

    use super::*;

    #[test]
    fn the_nearest_samples_are_those_that_looking_at_every_pair_finds() {
        let features = Matrix::new(
            3,
            (0..900).map(|k| f64::from(k * k % 911).sin() + f64::from(k / 300)).collect(),
        )
        .unwrap();
        let rows = [0..90, 90..210, 210..300].map(Vec::from_iter);
        let found = nearest_sample_distances(Classes { features: &features, rows: &rows });
        for (a, b) in [(0, 1), (2, 0), (1, 2), (1, 1)] {
            let from = |i: usize| rows[b].iter().map(move |&j| (i, j));
            let all = rows[a]
                .iter()
                .flat_map(|&i| from(i))
                .map(|(i, j)| squared_distance(features.row(i), features.row(j)));
            assert_eq!(found[a][b], all.fold(f64::INFINITY, f64::min).sqrt());
        }
    }
}
