//! Weights that multiply C for each training row.
//!
//! Memberships make it the fuzzy SVM of Lin and Wang (IEEE Transactions on Neural Networks 13,
//! 2002).

use cordscan_core::{Features, OutOfRange, checkpoint};
use rayon::prelude::*;

use crate::Error;
use crate::scaled::Classes;

/// The least membership, so that every row keeps some say.
const FLOOR: f64 = 0.01;

/// How much each class counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ClassWeights {
    /// Every row counts the same, as in LIBSVM.
    #[default]
    Equal,
    /// Every class counts the same: a row weighs rows / (classes × rows of its class).
    Balanced,
}

/// Fuzzy memberships, which weaken rows that may be outliers or mislabelled.
///
/// They are scaled to a mean of 1 in each class, so C and the balance of the classes stay as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Memberships {
    /// Every row belongs fully to its class.
    #[default]
    Equal,
    /// Falls linearly with the distance from the class's centre. It suits round classes.
    Centre,
    /// The share of this many nearest rows that are of the same class; a smaller class isn't
    /// expected to fill them all. It suits any shape. Its time grows with the square of the rows.
    Neighbours(usize),
}

/// Each row's weight, for scaled data.
pub(crate) fn of(
    Classes { features: data, rows: classes }: Classes,
    class_weights: ClassWeights,
    memberships: Memberships,
) -> Result<Vec<f64>, Error> {
    let mut weights = vec![0.0; data.rows()];
    for rows in classes {
        let degrees = match memberships {
            Memberships::Equal => vec![1.0; rows.len()],
            Memberships::Centre => by_centre(data, rows),
            Memberships::Neighbours(k) => by_neighbours(data, rows, k)?,
        };
        let share = match class_weights {
            ClassWeights::Equal => rows.len() as f64,
            ClassWeights::Balanced => data.rows() as f64 / classes.len() as f64,
        };
        let total: f64 = degrees.iter().map(|degree| degree.max(FLOOR)).sum();
        for (&row, degree) in rows.iter().zip(degrees) {
            weights[row] = share * degree.max(FLOOR) / total;
        }
    }
    Ok(weights)
}

fn by_centre(data: &dyn Features, class: &[usize]) -> Vec<f64> {
    let distances =
        data.squared_distances(class, &data.centre_of(class)).into_iter().map(f64::sqrt);
    let radius = distances.clone().fold(f64::MIN_POSITIVE, f64::max);
    distances.map(|distance| 1.0 - distance / radius).collect()
}

fn by_neighbours(data: &dyn Features, class: &[usize], k: usize) -> Result<Vec<f64>, Error> {
    OutOfRange::check_count("neighbours", k, 1, usize::MAX)?;
    let k = k.min(class.len() - 1).max(1);
    let mut is_rival = vec![true; data.rows()];
    class.iter().for_each(|&row| is_rival[row] = false);
    let agreement = |&row: &usize| {
        checkpoint(0);
        let own = data.sample(row);
        let mut others: Vec<(f64, bool)> = (0..data.rows())
            .filter(|&other| other != row)
            .map(|other| (own.squared_distance(data.sample(other)), is_rival[other]))
            .collect();
        others.select_nth_unstable_by(k - 1, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        others[..k].iter().filter(|(_, rival)| !rival).count() as f64 / k as f64
    };
    Ok(class.par_iter().map(agreement).collect())
}
