//! Trained decision functions, which may share support vectors.

mod expansion;
mod function;
mod linear;
#[cfg(feature = "serde")]
mod stored;

use std::sync::OnceLock;

use cordscan_core::{Error, FeatureMatrix, Features, Scaler, checkpoint};
use fearless_simd::Level;
use rayon::prelude::*;

use self::expansion::Expansion;
use self::function::Function;
use self::linear::Linear;
use crate::frame::Frame;
use crate::lanes::{LANES, Real};
use crate::solver::rounding_error;
use crate::tasks::WORK_PER_TASK;
use crate::{Kernel, Member, Solution};

/// How many times the usual rounding error an unlucky sample gets.
const WORST_CASE: f64 = 2.0;

/// One or more functions f(x) = Σ coefficient × K(support vector, x) + bias.
///
/// A support vector that several of them use is stored, and its kernel computed, once. A sample's
/// values are the same alone as in any batch.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "stored::Stored", into = "stored::Stored"))]
pub struct DecisionFunctions {
    kernel: Kernel,
    tolerance: f64,
    support_vectors: FeatureMatrix,
    functions: Vec<Function>,
    /// Made at the first prediction.
    evaluator: OnceLock<Evaluator>,
}

#[derive(Clone, Debug)]
enum Evaluator {
    Linear(Linear),
    Single(Expansion<f32>),
    Double(Expansion<f64>),
}

impl DecisionFunctions {
    /// Collects solutions of problems on the rows of `training`, all with one kernel.
    ///
    /// Rounding will change the functions' values by less than `tolerance`.
    pub fn new<'a>(
        training: &(impl Features + ?Sized),
        solved: impl IntoIterator<Item = (&'a [Member], &'a Solution)>,
        tolerance: f64,
    ) -> Result<Self, Error> {
        let (mut kernel, mut functions) = (None, Vec::new());
        // In the order of first use, which keeps the vectors of a class together.
        let (mut rows, mut place_of) = (Vec::new(), vec![None; training.rows()]);
        for (members, solution) in solved {
            let same = *kernel.get_or_insert(solution.kernel) == solution.kernel;
            Error::check_stored(same, "the solutions have different kernels")?;
            Error::check_length("coefficients", members.len(), solution.coefficients.len())?;
            let all = members
                .iter()
                .zip(&solution.coefficients)
                .map(|(member, &beta)| (member.row, beta));
            let mut terms = Vec::from_iter(all.filter(|term| term.1 != 0.0));
            for (row, _) in &mut terms {
                Error::check_indices("row", &[*row], training.rows())?;
                *row = *place_of[*row].get_or_insert_with(|| {
                    rows.push(*row);
                    rows.len() - 1
                });
            }
            functions.push((solution.bias, terms));
        }
        // A regression whose targets all lie inside the tube uses none. One stays, for its width.
        rows.extend(rows.is_empty().then_some(0));
        Self::from_parts(kernel.ok_or(Error::Empty)?, tolerance, training.pick(&rows)?, functions)
    }

    /// Puts them together again from what the accessors give. `functions` are as [`Self::iter`]'s.
    pub fn from_parts(
        kernel: Kernel,
        tolerance: f64,
        support_vectors: impl Into<FeatureMatrix>,
        functions: impl IntoIterator<Item = (f64, Vec<(usize, f64)>)>,
    ) -> Result<Self, Error> {
        let support_vectors = support_vectors.into();
        let functions =
            Vec::from_iter(functions.into_iter().map(|(bias, terms)| Function { terms, bias }));
        kernel.check()?;
        Error::check_stored(kernel != Kernel::Auto, "the kernel has no gamma")?;
        // This also bounds the frame's size by that of the stored data.
        let vectors = support_vectors.rows();
        Error::check_stored(vectors > 0, "there is no support vector")?;
        if support_vectors.is_sparse() && kernel.is_wavelet() {
            Error::check_spread_out(vectors, support_vectors.columns())?;
        }
        for Function { terms, bias } in &functions {
            Error::check_stored(bias.is_finite(), "a bias is not finite")?;
            let sound = terms.iter().all(|term| term.0 < vectors && term.1.is_finite());
            Error::check_stored(sound, "a term has no support vector or no finite coefficient")?;
        }
        Ok(Self { kernel, tolerance, support_vectors, functions, evaluator: OnceLock::new() })
    }

    /// The most by which rounding may change a function's value.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// The kernel.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The training rows that any function uses.
    pub fn support_vectors(&self) -> &FeatureMatrix {
        &self.support_vectors
    }

    /// The number of functions.
    pub fn count(&self) -> usize {
        self.functions.len()
    }

    /// Each function's bias, and its terms as a support vector's index and its coefficient yα.
    pub fn iter(&self) -> impl Iterator<Item = (f64, &[(usize, f64)])> {
        self.functions.iter().map(|function| (function.bias, function.terms.as_slice()))
    }

    /// Evaluates all functions at each sample, and collects what `read` makes of their values.
    /// Runs on rayon's threads.
    pub fn map<R: Send>(
        &self,
        samples: &(impl Features + ?Sized),
        read: impl Fn(&[f64]) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        self.map_at(Level::new(), None, &samples, &read)
    }

    /// The value of the only function at each sample.
    pub(crate) fn values(&self, samples: &(impl Features + ?Sized)) -> Result<Vec<f64>, Error> {
        Error::check_stored(self.count() == 1, "it needs one function")?;
        self.map(samples, |values| values[0])
    }

    /// Like [`Self::map`], for samples that are to be scaled first. No scaled copy of them all is made.
    pub fn map_scaled<R: Send>(
        &self,
        scaler: &Scaler,
        samples: &(impl Features + ?Sized),
        read: impl Fn(&[f64]) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        self.map_at(Level::new(), Some(scaler).filter(|it| !it.is_identity()), &samples, &read)
    }

    fn map_at<R: Send>(
        &self,
        level: Level,
        scaler: Option<&Scaler>,
        samples: &dyn Features,
        read: &(dyn Fn(&[f64]) -> R + Sync),
    ) -> Result<Vec<R>, Error> {
        Error::check_length("features", self.support_vectors.columns(), samples.columns())?;
        if samples.rows() == 0 {
            return Ok(Vec::new());
        }
        // Not `get_or_init`: a thread that waits inside rayon may take up another prediction.
        if self.evaluator.get().is_none() {
            self.evaluator.set(self.prepare()).ok();
        }
        let evaluator = self.evaluator.get().expect("it has been set");
        let work = match evaluator {
            Evaluator::Linear(_) => 4 * self.count(),
            _ => self.support_vectors.rows(),
        } * (samples.sample(0).values().len() + LANES);
        let per_task = (WORK_PER_TASK / work.max(1)).clamp(1, 1024).next_multiple_of(LANES);

        let evaluate = |first: usize| -> Result<Vec<R>, Error> {
            checkpoint(0);
            let rows = first..samples.rows().min(first + per_task);
            let scaled = scaler.map(|it| it.transform_rows(samples, rows.clone())).transpose()?;
            let (features, own): (&dyn Features, _) = match &scaled {
                Some(scaled) => (scaled, 0..rows.len()),
                None => (samples, rows.clone()),
            };
            let mut results = Vec::with_capacity(rows.len());
            let mut overflow = None;
            let mut take = |values: &[f64]| match values.iter().all(|value| value.is_finite()) {
                true => results.push(read(values)),
                false => overflow = overflow.or(Some(first + results.len())),
            };
            match evaluator {
                Evaluator::Linear(linear) => linear.evaluate(features, own, &mut take),
                Evaluator::Single(terms) => terms.evaluate(level, features, own, &mut take),
                Evaluator::Double(terms) => terms.evaluate(level, features, own, &mut take),
            }
            overflow.map_or(Ok(results), |row| Err(Error::Overflow { row }))
        };
        if samples.rows() <= per_task {
            return evaluate(0);
        }
        let tasks = (0..samples.rows()).into_par_iter().step_by(per_task);
        let parts: Vec<_> = tasks.map(evaluate).collect();
        let parts = parts.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(parts.into_iter().flatten().collect())
    }

    fn prepare(&self) -> Evaluator {
        let (vectors, functions) = (&self.support_vectors, &self.functions);
        if let Some(linear) = Linear::new(self.kernel, vectors, functions) {
            return Evaluator::Linear(linear);
        }
        let frame = Frame::new(self.kernel, vectors, &Vec::from_iter(0..vectors.rows()));
        let magnitude = frame.magnitude();
        let error = |function: &Function| {
            rounding_error::<f32>(magnitude, function.terms.iter().map(|term| term.1))
        };
        match (1.0 / f32::RANGE..=f32::RANGE).contains(&magnitude)
            && functions.iter().all(|it| WORST_CASE * error(it) <= self.tolerance)
        {
            true => Evaluator::Single(Expansion::new(frame, vectors, functions)),
            false => Evaluator::Double(Expansion::new(frame, vectors, functions)),
        }
    }
}

impl PartialEq for DecisionFunctions {
    fn eq(&self, other: &Self) -> bool {
        (self.kernel, self.tolerance, &self.support_vectors, &self.functions)
            == (other.kernel, other.tolerance, &other.support_vectors, &other.functions)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;
    use crate::lanes::test_levels;

    #[test]
    fn every_instruction_set_gives_the_same_values_alone_and_in_a_batch() {
        let values = (0..400).map(|k| f64::from(k).sin() * f64::from(k % 5));
        let rows = Matrix::new(2, values.collect()).unwrap();
        let terms = Vec::from_iter((0..200).map(|row| (row, (row as f64).cos() / 10.0)));
        for tolerance in [1e-5, 1e-13] {
            let (kernel, functions) = (Kernel::Rbf { gamma: 0.7 }, [(0.25, terms.clone())]);
            let functions =
                DecisionFunctions::from_parts(kernel, tolerance, rows.clone(), functions).unwrap();
            for level in test_levels() {
                let at = |rows: &Matrix| {
                    functions.map_at(level, None, rows, &|values| values[0]).unwrap()
                };
                for (value, x) in at(&rows).into_iter().zip(rows.iter()) {
                    let k = |row| (-0.7 * cordscan_core::squared_distance(rows.row(row), x)).exp();
                    let expected =
                        terms.iter().map(|&(row, beta)| beta * k(row)).sum::<f64>() + 0.25;
                    assert!((value - expected).abs() < tolerance);
                    assert_eq!(at(&Matrix::from_rows([x]).unwrap()), [value]);
                }
            }
        }
    }
}
