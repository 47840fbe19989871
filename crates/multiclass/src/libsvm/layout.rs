//! How LIBSVM lays out the coefficients of its machines.

use cordscan_core::Error;

use crate::scheme::pairs;

/// A bias, and terms as a support vector's index and its coefficient.
pub(super) type Function = (f64, Vec<(usize, f64)>);

/// Machines for each pair of k classes, as LIBSVM and scikit-learn hold them. A regression and a
/// one-class machine count as two classes, of which the first has all support vectors.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// Each class's number of support vectors. They lie class after class.
    pub counts: Vec<usize>,
    /// For each support vector, its k − 1 coefficients: one against each other class.
    pub coefficients: Vec<f64>,
    /// One for each pair; LIBSVM's −ρ.
    pub biases: Vec<f64>,
}

impl Layout {
    /// Also returns the vectors that the functions use, in its order. If those have `sides`, a
    /// coefficient's sign tells its vector's class.
    pub(super) fn of(functions: &[Function], classes: usize, sides: bool) -> (Self, Vec<usize>) {
        let terms = pairs(classes).zip(functions).flat_map(|((a, b), (_, terms))| {
            terms.iter().map(move |&(vector, beta)| match sides && beta < 0.0 {
                true => (b, a, vector, beta),
                false => (a, b, vector, beta),
            })
        });
        let mut used = Vec::from_iter(terms.clone().map(|(own, _, vector, _)| (own, vector)));
        used.sort_unstable();
        used.dedup();
        let (mut counts, mut coefficients) =
            (vec![0; classes], vec![0.0; used.len() * (classes - 1)]);
        used.iter().for_each(|&(own, _)| counts[own] += 1);
        for (own, other, vector, beta) in terms {
            let place = used.partition_point(|&it| it < (own, vector));
            coefficients[place * (classes - 1) + column(own, other)] = beta;
        }
        let biases = functions.iter().map(|function| function.0).collect();
        (Self { counts, coefficients, biases }, used.into_iter().map(|it| it.1).collect())
    }

    /// Each pair's function, for [`DecisionFunctions::from_parts`](cordscan_svm::DecisionFunctions::from_parts).
    pub fn functions(&self) -> Result<Vec<Function>, Error> {
        let classes = self.counts.len();
        Error::check_stored(classes >= 2, "it has fewer than two classes")?;
        let vectors = self.counts.iter().fold(0, |sum, &count| count.saturating_add(sum));
        Error::check_length(
            "coefficients",
            vectors.saturating_mul(classes - 1),
            self.coefficients.len(),
        )?;
        Error::check_length("biases", classes * (classes - 1) / 2, self.biases.len())?;
        let ranges = self
            .counts
            .iter()
            .scan(0, |next, count| Some(std::mem::replace(next, *next + count)..*next));
        let ranges = Vec::from_iter(ranges);
        let side = |own: usize, other| {
            ranges[own]
                .clone()
                .map(move |at| (at, self.coefficients[at * (classes - 1) + column(own, other)]))
        };
        let terms = pairs(classes)
            .map(|(a, b)| side(a, b).chain(side(b, a)).filter(|term| term.1 != 0.0).collect());
        Ok(self.biases.iter().copied().zip(terms).collect())
    }
}

/// Where a support vector of the class `own` has its coefficient against the class `other`.
fn column(own: usize, other: usize) -> usize {
    other - usize::from(other > own)
}
