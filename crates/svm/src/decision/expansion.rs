//! Sums over the support vectors.
//!
//! A batch has 32 samples in the vectors' lanes, and a lone sample has 32 support vectors there. Both
//! compute each kernel in the same form and add the terms in the same order, so they give the same bits.

use std::ops::Range;
use std::sync::OnceLock;

use cordscan_core::Features;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::function::Function;
use crate::frame::{Frame, Placed, squared_norm};
use crate::lanes::{Block, LANES, Real, lane};
use crate::points::{Engine, Form, Points};
use crate::postings::Postings;
use crate::tasks::share_out;

/// The support vectors whose kernels are computed before they are added up.
const STRETCH: usize = 3 * LANES;
/// Up to this many samples are quicker one by one.
const FEW_SAMPLES: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Expansion<T> {
    frame: Frame,
    vectors: Vectors<T>,
    /// With the kernel's constant part.
    biases: Vec<f64>,
    stretches: Vec<Stretch>,
}

#[derive(Clone, Debug)]
enum Vectors<T> {
    /// Row after row, and once a lone sample has come, each stretch's in lanes too.
    Dense(Placed<T>, OnceLock<Vec<Points<T>>>),
    Sparse(Postings<T>),
}

/// Support vectors of one form, and their terms.
#[derive(Clone, Debug)]
struct Stretch {
    vectors: Vec<usize>,
    form: Form,
    /// A function, and where its terms are.
    runs: Vec<(usize, Range<usize>)>,
    /// A place in `vectors`, and a coefficient.
    terms: Vec<(usize, f64)>,
}

impl<T: Real> Expansion<T> {
    pub fn new(frame: Frame, features: &dyn Features, functions: &[Function]) -> Self {
        let mut order = Vec::from_iter(0..features.rows());
        let vectors = match frame.sparse {
            true => Vectors::Sparse(Postings::new(&frame, features, &order)),
            false => Vectors::Dense(Placed::new(&frame, features, &order), OnceLock::new()),
        };
        let form = |vector: usize| match &vectors {
            Vectors::Dense(placed, _) => Form::of(frame.kernel, placed.row(vector)),
            Vectors::Sparse(_) => Form::Product,
        };
        order.sort_by_key(|&vector| form(vector) == Form::Distance);

        let (mut stretches, mut place_of) = (Vec::new(), vec![(0, 0); order.len()]);
        for own in
            order.chunk_by(|&a, &b| form(a) == form(b)).flat_map(|alike| alike.chunks(STRETCH))
        {
            own.iter()
                .enumerate()
                .for_each(|(at, &vector)| place_of[vector] = (stretches.len(), at));
            stretches.push(Stretch {
                vectors: own.to_vec(),
                form: form(own[0]),
                runs: Vec::new(),
                terms: Vec::new(),
            });
        }
        for (number, function) in functions.iter().enumerate() {
            for &(vector, coefficient) in &function.terms {
                let (stretch, at) = place_of[vector];
                let Stretch { runs, terms, .. } = &mut stretches[stretch];
                match runs.last_mut() {
                    Some((last, run)) if *last == number => run.end += 1,
                    _ => runs.push((number, terms.len()..terms.len() + 1)),
                }
                terms.push((at, coefficient));
            }
        }
        let bias = |it: &Function| {
            it.bias + frame.kernel.constant() * it.terms.iter().map(|term| term.1).sum::<f64>()
        };
        Self { biases: functions.iter().map(bias).collect(), frame, vectors, stretches }
    }

    /// Gives `take` the functions' values at each of `rows`; NaN for a row that `T` can't hold.
    pub fn evaluate(
        &self,
        level: Level,
        samples: &dyn Features,
        rows: Range<usize>,
        take: &mut dyn FnMut(&[f64]),
    ) {
        let engine = Engine { level, kernel: self.frame.kernel };
        let mut values = self.biases.clone();
        let mut take = |values: &[f64], squared_norm: f64| {
            take(if squared_norm.sqrt() <= T::RANGE { values } else { &[f64::NAN] })
        };
        let mut kernels = Vec::new();
        for group in Vec::from_iter(rows).chunks(LANES) {
            let (vectors, in_lanes) = match &self.vectors {
                Vectors::Dense(vectors, in_lanes) => (vectors, in_lanes),
                Vectors::Sparse(postings) => {
                    kernels.resize(postings.blocks(), Block::splat(0.0));
                    for sample in group.iter().map(|&row| samples.sample(row)) {
                        postings.arguments(engine, sample, &mut kernels);
                        engine.apply(&mut kernels);
                        self.sum_one(level, &kernels, &mut values);
                        take(&values, self.frame.scale.powi(2) * sample.squared_norm());
                    }
                    continue;
                }
            };
            let placed = Placed::<T>::new(&self.frame, samples, group);
            let placed = placed.rows();
            if group.len() <= FEW_SAMPLES {
                let in_lanes = in_lanes.get_or_init(|| {
                    self.stretches
                        .iter()
                        .map(|it| Points::new(vectors.width, &it.rows(vectors)))
                        .collect()
                });
                for sample in placed {
                    self.kernels_of_one(engine, in_lanes, sample, &mut kernels);
                    self.sum_one(level, &kernels, &mut values);
                    take(&values, squared_norm(sample));
                }
                continue;
            }
            let sums = self.sum_group(engine, vectors, &Points::new(vectors.width, &placed));
            for (at, sample) in placed.into_iter().enumerate() {
                values.iter_mut().zip(&sums).for_each(|(value, sums)| *value = sums.0[at]);
                take(&values, squared_norm(sample));
            }
        }
    }

    /// Each function's values at a group of samples.
    fn sum_group(&self, engine: Engine, vectors: &Placed<T>, group: &Points<T>) -> Vec<Block<f64>> {
        let mut sums = Vec::from_iter(self.biases.iter().map(|&bias| Block::splat(bias)));
        let mut kernels = [Block::splat(0.0); STRETCH];
        for stretch in &self.stretches {
            let rows = stretch.rows(vectors);
            group.kernels(engine, stretch.form, &rows, 0, &mut kernels[..rows.len()]);
            dispatch!(engine.level, simd => for (function, run) in &stretch.runs {
                let mut part = Block::splat(0.0);
                part.add_weighted(simd, stretch.terms[run.clone()].iter().map(|&(at, beta)| (&kernels[at], beta)));
                sums[*function].add_scaled(simd, 1.0, &part);
            });
        }
        sums
    }

    /// The kernel between a placed sample and each stretch, one after another.
    fn kernels_of_one(
        &self,
        engine: Engine,
        in_lanes: &[Points<T>],
        sample: &[T],
        kernels: &mut Vec<Block<T>>,
    ) {
        const BLOCKS: usize = STRETCH / LANES;
        kernels.resize(in_lanes.len() * BLOCKS, Block::splat(0.0));
        // Alone, a sample gains nothing from the registers, and waits for memory.
        share_out(kernels, BLOCKS, 2 * LANES * sample.len(), |first, out| {
            let (points, form) = (&in_lanes[first / BLOCKS], self.stretches[first / BLOCKS].form);
            points.kernels(engine, form, &[sample], 0, &mut out[..points.groups()]);
        });
    }

    fn sum_one(&self, level: Level, kernels: &[Block<T>], values: &mut [f64]) {
        values.copy_from_slice(&self.biases);
        dispatch!(level, simd => for (stretch, kernels) in self.stretches.iter().zip(kernels.chunks(STRETCH / LANES)) {
            for (function, run) in &stretch.runs {
                values[*function] += weighted_sum(simd, kernels, &stretch.terms[run.clone()]);
            }
        })
    }
}

/// In vectors, so that it rounds as a batch's sums do.
#[inline(always)]
fn weighted_sum<S: Simd, T: Real>(simd: S, kernels: &[Block<T>], terms: &[(usize, f64)]) -> f64 {
    let mut sum = S::f64s::splat(simd, 0.0);
    for &(at, beta) in terms {
        sum = S::f64s::splat(simd, lane(kernels, at).to_f64())
            .mul_add(S::f64s::splat(simd, beta), sum);
    }
    sum[0]
}

impl Stretch {
    fn rows<'a, T: Real>(&self, all: &'a Placed<T>) -> Vec<&'a [T]> {
        self.vectors.iter().map(|&vector| all.row(vector)).collect()
    }
}
