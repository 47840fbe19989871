//! Evaluates trained decision functions, which may share support vectors.

use cordscan_core::{AnyMatrix, Error, Matrix};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::lanes::{Block, LANES, Real};
use crate::points::{Frame, Placed, Points};
use crate::solver::rounding_error;
use crate::{Kernel, Member, Solution};

/// One or more functions f(x) = Σ coefficient × K(support vector, x) + bias.
///
/// A support vector that several of them use is stored, and its kernel computed, once.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Stored", into = "Stored"))]
pub struct DecisionFunctions {
    stored: Stored,
    frame: Frame,
    /// The support vectors in the frame's coordinates.
    vectors: Vectors,
    /// The functions that use each support vector, and its coefficient in each; vector after vector.
    uses: Vec<(usize, f64)>,
    /// Where each support vector's uses start, and where the last one's end.
    first_use: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Stored {
    kernel: Kernel,
    tolerance: f64,
    support_vectors: Matrix,
    functions: Vec<Function>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Function {
    /// Support vector and coefficient.
    terms: Vec<(usize, f64)>,
    bias: f64,
}

#[derive(Clone, Debug)]
enum Vectors {
    Single(Placed<f32>),
    Double(Placed<f64>),
}

impl DecisionFunctions {
    /// Collects solutions of problems on the rows of `training`, all with one kernel.
    ///
    /// Rounding will change the functions' values by less than `tolerance`.
    pub fn new<'a>(
        training: &Matrix,
        solved: impl IntoIterator<Item = (&'a [Member], &'a Solution)>,
        tolerance: f64,
    ) -> Result<Self, Error> {
        let (mut kernel, mut functions) = (None, Vec::new());
        let (mut rows, mut place_of) =
            (Vec::with_capacity(training.rows()), vec![None; training.rows()]);
        for (members, solution) in solved {
            let same = *kernel.get_or_insert(solution.kernel) == solution.kernel;
            Error::check_stored(same, "the solutions have different kernels")?;
            Error::check_length("coefficients", members.len(), solution.coefficients.len())?;
            let mut terms = Vec::with_capacity(
                solution.coefficients.iter().filter(|&&beta| beta != 0.0).count(),
            );
            for (member, &beta) in members.iter().zip(&solution.coefficients) {
                if beta != 0.0 {
                    Error::check_indices("row", &[member.row], training.rows())?;
                    let place = place_of[member.row].get_or_insert_with(|| {
                        rows.push(member.row);
                        rows.len() - 1
                    });
                    terms.push((*place, beta));
                }
            }
            functions.push(Function { terms, bias: solution.bias });
        }
        let kernel = kernel.ok_or(Error::Empty)?;
        Stored { kernel, tolerance, support_vectors: training.select_rows(&rows)?, functions }
            .try_into()
    }

    /// Puts them together again from what the accessors give. `functions` are as [`Self::iter`]'s.
    pub fn from_parts(
        kernel: Kernel,
        tolerance: f64,
        support_vectors: Matrix,
        functions: impl IntoIterator<Item = (f64, Vec<(usize, f64)>)>,
    ) -> Result<Self, Error> {
        let functions =
            functions.into_iter().map(|(bias, terms)| Function { terms, bias }).collect();
        Stored { kernel, tolerance, support_vectors, functions }.try_into()
    }

    /// The most by which rounding may change a function's value.
    pub fn tolerance(&self) -> f64 {
        self.stored.tolerance
    }

    /// The kernel.
    pub fn kernel(&self) -> Kernel {
        self.stored.kernel
    }

    /// The training rows that any function uses.
    pub fn support_vectors(&self) -> &Matrix {
        &self.stored.support_vectors
    }

    /// The number of functions.
    pub fn count(&self) -> usize {
        self.stored.functions.len()
    }

    /// Each function's bias, and its terms as a support vector's index and its coefficient yα.
    pub fn iter(&self) -> impl Iterator<Item = (f64, &[(usize, f64)])> {
        self.stored.functions.iter().map(|function| (function.bias, function.terms.as_slice()))
    }

    /// Evaluates all functions at each sample, and collects what `read` makes of their values.
    /// Runs on rayon's threads.
    pub fn map<R: Send>(
        &self,
        samples: &AnyMatrix,
        read: impl Fn(&[f64]) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        self.map_at(Level::new(), samples, read)
    }

    fn map_at<R: Send>(
        &self,
        level: Level,
        samples: &AnyMatrix,
        read: impl Fn(&[f64]) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        let columns = self.support_vectors().columns();
        Error::check_length("features", columns, samples.columns())?;
        let evaluate = |group: &[f64]| -> Vec<Option<R>> {
            let rows = group.chunks_exact(columns);
            let (sums, range) = match &self.vectors {
                Vectors::Single(vectors) => (self.sums(level, vectors, rows.clone()), f32::RANGE),
                Vectors::Double(vectors) => (self.sums(level, vectors, rows.clone()), f64::RANGE),
            };
            let mut values = vec![0.0; sums.len()];
            let read_lane = |(lane, row): (usize, &[f64])| {
                values.iter_mut().zip(&sums).for_each(|(value, sums)| *value = sums.0[lane]);
                let sound = self.frame.place(row).all(|x| x.abs() <= range)
                    && values.iter().all(|value| value.is_finite());
                sound.then(|| read(&values))
            };
            rows.enumerate().map(read_lane).collect()
        };
        let results: Vec<_> = samples.values().par_chunks(LANES * columns).map(evaluate).collect();
        let results = results.into_iter().flatten().enumerate();
        results.map(|(row, result)| result.ok_or(Error::Overflow { row })).collect()
    }

    /// Each function's values at up to 32 samples.
    fn sums<T: Real>(
        &self,
        level: Level,
        vectors: &Placed<T>,
        rows: std::slice::ChunksExact<f64>,
    ) -> Vec<Block<f64>> {
        let points = Points::<T>::new(&self.frame, rows);
        let mut sums: Vec<_> = self.stored.functions.iter().map(|f| Block::splat(f.bias)).collect();
        dispatch!(level, simd => self.add_terms(simd, vectors, &points, &mut sums));
        sums
    }

    #[inline(always)]
    fn add_terms<S: Simd, T: Real>(
        &self,
        simd: S,
        vectors: &Placed<T>,
        points: &Points<T>,
        sums: &mut [Block<f64>],
    ) {
        points.kernels(
            simd,
            self.kernel(),
            vectors,
            0,
            #[inline(always)]
            |vector, values| {
                let values = values.widened();
                for &(function, coefficient) in
                    &self.uses[self.first_use[vector]..self.first_use[vector + 1]]
                {
                    sums[function].add_scaled(simd, coefficient, &values);
                }
            },
        );
    }
}

impl TryFrom<Stored> for DecisionFunctions {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        let Stored { kernel, tolerance, support_vectors, functions } = &stored;
        kernel.check()?;
        Error::check_stored(*kernel != Kernel::Auto, "the kernel has no gamma")?;
        // This also bounds the frame's size by that of the stored data.
        Error::check_stored(support_vectors.rows() > 0, "there is no support vector")?;
        let mut first_use = vec![0; support_vectors.rows() + 1];
        for function in functions {
            Error::check_stored(function.bias.is_finite(), "a bias is not finite")?;
            for &(vector, coefficient) in &function.terms {
                let sound = vector < support_vectors.rows() && coefficient.is_finite();
                Error::check_stored(
                    sound,
                    "a term has no support vector or no finite coefficient",
                )?;
                first_use[vector] += 1;
            }
        }
        // A counting sort, which fills each vector's place from its end.
        (1..first_use.len()).for_each(|vector| first_use[vector] += first_use[vector - 1]);
        let mut uses = vec![(0, 0.0); first_use[support_vectors.rows()]];
        for (index, function) in functions.iter().enumerate() {
            for &(vector, coefficient) in &function.terms {
                first_use[vector] -= 1;
                uses[first_use[vector]] = (index, coefficient);
            }
        }

        let frame = Frame::new(*kernel, support_vectors.columns(), support_vectors.iter());
        let magnitude = kernel.magnitude(frame.reach);
        let single_will_do = (1.0 / f32::RANGE..=f32::RANGE).contains(&magnitude)
            && functions.iter().all(|function| {
                rounding_error::<f32>(magnitude, function.terms.iter().map(|term| term.1))
                    <= *tolerance
            });
        let vectors = if single_will_do {
            Vectors::Single(Placed::new(&frame, support_vectors.iter()))
        } else {
            Vectors::Double(Placed::new(&frame, support_vectors.iter()))
        };
        Ok(Self { stored, frame, vectors, uses, first_use })
    }
}

impl From<DecisionFunctions> for Stored {
    fn from(functions: DecisionFunctions) -> Self {
        functions.stored
    }
}

impl PartialEq for DecisionFunctions {
    fn eq(&self, other: &Self) -> bool {
        self.stored == other.stored
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::test_levels;

    #[test]
    fn every_instruction_set_gives_the_same_values() {
        let rows = Matrix::new(2, (0..90).map(|k| f64::from(k).sin()).collect()).unwrap();
        let function = Function { terms: vec![(0, 2.0), (7, -1.5), (44, -0.5)], bias: 0.25 };
        for tolerance in [1e-5, 1e-13] {
            let (kernel, functions) = (Kernel::Rbf { gamma: 0.7 }, vec![function.clone()]);
            let stored = Stored { kernel, tolerance, support_vectors: rows.clone(), functions };
            let functions = DecisionFunctions::try_from(stored).unwrap();
            for level in test_levels() {
                let values = functions.map_at(level, &rows, |values| values[0]).unwrap();
                for (value, x) in values.iter().zip(rows.iter()) {
                    let k = |row| (-0.7 * cordscan_core::squared_distance(rows.row(row), x)).exp();
                    let expected = 2.0 * k(0) - 1.5 * k(7) - 0.5 * k(44) + 0.25;
                    assert!((value - expected).abs() < tolerance);
                }
            }
        }
    }
}
