//! What a kernel matrix is computed from.

use cordscan_core::Features;

use crate::frame::{Frame, Placed, squared_norm};
use crate::gram::GramPart;
use crate::lanes::{Block, LANES, Real};
use crate::points::{Engine, Form, Points};
use crate::postings::Postings;

/// From this many features on, a kernel value costs far more than moving it does.
const MANY_FEATURES: usize = 96;

pub(crate) enum Source<'a, T> {
    Points(Points<T>),
    /// Its rows come from [`crate::wide`].
    Wide(Placed<T>),
    Sparse(SparsePart<'a, T>),
    Gram(GramPart<'a>),
}

/// Some rows of sparse features.
pub(crate) struct SparsePart<'a, T> {
    frame: &'a Frame,
    features: &'a dyn Features,
    rows: Vec<usize>,
    postings: Postings<T>,
}

impl<'a, T: Real> SparsePart<'a, T> {
    fn new(frame: &'a Frame, features: &'a dyn Features, rows: Vec<usize>) -> Self {
        Self { postings: Postings::new(frame, features, &rows), frame, features, rows }
    }

    /// Σ factor × row i of the linear kernel, through the weight vector.
    pub fn linear_sums(&self, terms: &[(usize, f64)]) -> Vec<f64> {
        let (mut weights, sample) =
            (vec![0.0; self.features.columns()], |row| self.features.sample(row));
        terms.iter().for_each(|&(i, factor)| sample(self.rows[i]).add_to(&mut weights, factor));
        self.rows.iter().map(|&row| sample(row).dot(&weights)).collect()
    }
}

impl<'a, T: Real> Source<'a, T> {
    pub fn new(frame: &'a Frame, features: &'a dyn Features, rows: &[usize]) -> Self {
        if !frame.sparse && frame.columns() >= MANY_FEATURES && !frame.kernel.is_wavelet() {
            return Self::Wide(Placed::new(frame, features, rows));
        }
        Self::by_rows(frame, features, rows)
    }

    /// One that gives [`Source::arguments`].
    pub fn by_rows(frame: &'a Frame, features: &'a dyn Features, rows: &[usize]) -> Self {
        if frame.sparse {
            return Self::Sparse(SparsePart::new(frame, features, rows.to_vec()));
        }
        let mut points = Points::with_capacity(frame.width(), rows.len());
        rows.chunks(LANES)
            .for_each(|group| points.push_group(&Placed::new(frame, features, group).rows()));
        Self::Points(points)
    }

    pub fn subset(&self, samples: &[usize]) -> Self {
        match self {
            Self::Points(points) => Self::Points(points.subset(samples)),
            Self::Wide(placed) => Self::Wide(placed.subset(samples)),
            Self::Sparse(SparsePart { frame, features, rows, .. }) => Self::Sparse(
                SparsePart::new(frame, *features, samples.iter().map(|&i| rows[i]).collect()),
            ),
            Self::Gram(part) => Self::Gram(part.subset(samples)),
        }
    }

    /// About the multiplications that one value takes.
    pub fn cost(&self) -> usize {
        match self {
            Self::Points(points) => points.columns(),
            Self::Wide(placed) => placed.width,
            Self::Sparse(_) => LANES,
            Self::Gram(_) => 1,
        }
    }

    pub fn diagonal(&self, engine: Engine, samples: usize) -> Vec<Block<T>> {
        let argument = |i: usize| match self {
            _ if engine.kernel.is_radial() => 0.0,
            Self::Points(points) => points.squared_norm(i),
            Self::Wide(placed) => squared_norm(placed.row(i)),
            Self::Sparse(part) => part.postings.squared_norm(i),
            Self::Gram(part) => engine.kernel.gamma().unwrap_or(1.0) * part.diagonal(i),
        };
        let mut diagonal = Block::pack((0..samples).map(argument), 0.0);
        engine.apply(&mut diagonal);
        diagonal
    }

    /// Writes the kernel's arguments between each of `samples` and all.
    pub fn arguments(&self, engine: Engine, samples: &[usize], rows: &mut [&mut [Block<T>]]) {
        match (self, rows) {
            (Self::Points(points), [row]) => {
                let own = points.rows(samples).values;
                points.arguments(engine, Form::of(engine.kernel, &own), &[&own], 0, row)
            }
            (Self::Points(points), mut rows) => {
                let (own, form) = (points.rows(samples), |row: &&[T]| Form::of(engine.kernel, row));
                for alike in own.rows().chunk_by(|a, b| form(a) == form(b)) {
                    let (rows, mut values) = (
                        rows.split_off_mut(..alike.len()).unwrap_or_default(),
                        vec![Block::splat(0.0); alike.len()],
                    );
                    for group in 0..points.groups() {
                        points.arguments(engine, form(&alike[0]), alike, group, &mut values);
                        rows.iter_mut().zip(&values).for_each(|(row, values)| row[group] = *values);
                    }
                }
            }
            (Self::Sparse(part), rows) => {
                for (row, &i) in rows.iter_mut().zip(samples) {
                    part.postings.arguments(engine, part.features.sample(part.rows[i]), row);
                }
            }
            (Self::Gram(part), rows) => {
                rows.iter_mut().zip(samples).for_each(|(row, &i)| part.arguments(engine, i, row))
            }
            (Self::Wide(_), _) => unreachable!("its rows are fetched many at a time"),
        }
    }
}
