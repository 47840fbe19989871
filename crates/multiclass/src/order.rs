//! Orders classes for the trees.
//!
//! The order by centres is the belt paper's (Mao et al., Applied Sciences 8(12) 2574, 2018).

use cordscan_core::{Dataset, argmax, squared_distance};
use rayon::prelude::*;

use crate::Error;

/// The order in which a skewed tree splits classes off. Errors near the root can't be undone, so
/// the belt paper puts the easiest class first. Distances are measured after scaling.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Order {
    /// The natural order of the labels (the paper's SDTSVM).
    Label,
    /// Like [`Order::Centres`], with the distance between two classes' nearest samples. Its time
    /// grows with the square of the rows.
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
    pub(crate) fn arrange(&self, data: &Dataset) -> Result<Vec<usize>, Error> {
        match self {
            Self::Label => Ok((0..data.classes().len()).collect()),
            Self::NearestSamples => Ok(farthest_first(&nearest_sample_distances(data))),
            Self::Centres => Ok(farthest_first(&centre_distances(data)?)),
            Self::Given(names) => given(names, data.classes()),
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

fn centre_distances(data: &Dataset) -> Result<Vec<Vec<f64>>, Error> {
    let centre = |rows: &Vec<usize>| Ok(data.features().select_rows(rows)?.centre());
    let centres = data.rows_by_class().iter().map(centre).collect::<Result<Vec<_>, Error>>()?;
    let from = |a: &Vec<f64>| centres.iter().map(|b| squared_distance(a, b).sqrt()).collect();
    Ok(centres.iter().map(from).collect())
}

fn nearest_sample_distances(data: &Dataset) -> Vec<Vec<f64>> {
    let from = |rows: &Vec<usize>| {
        let mut least = vec![f64::INFINITY; data.classes().len()];
        for &row in rows {
            for (other, &class) in data.features().iter().zip(data.labels()) {
                least[class] = least[class].min(squared_distance(data.features().row(row), other));
            }
        }
        least.into_iter().map(f64::sqrt).collect()
    };
    data.rows_by_class().par_iter().map(from).collect()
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
pub(crate) fn clustered(data: &Dataset) -> Result<Vec<usize>, Error> {
    let mut order: Vec<usize> = (0..data.classes().len()).collect();
    cluster(&mut order, &centre_distances(data)?);
    Ok(order)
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
