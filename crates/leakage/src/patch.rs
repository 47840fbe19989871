//! Least squares for a few breaks on the patch of signal around them, by Levenberg and Marquardt's method.
//!
//! Drift and what is left of steady waves are linear terms of each channel's own. They are projected out
//! of the normal equations, so they cost no parameters, and the covariances allow for them.

use std::f64::consts::TAU;
use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::field::{AT, Grid, MOMENT, PARAMS, Params, SIDE};
use crate::head::{Head, Section};

/// A step that lowers χ² by less than this, or this share for each break, moves no parameter by much of its error.
const SETTLED: [f64; 2] = [0.5, 0.005];
const MOST_STEPS: usize = 25;
/// All further steps together seldom gain this many times what the next is expected to.
const HOPE: f64 = 4.0;
/// The longest gap, in lift-offs. The ends of a longer one are no longer one pulse.
pub(crate) const LONGEST_GAP: f64 = 8.0;
/// The same for a cord's ends in a splice, which are laid a few of its diameters apart.
const LONGEST_BUTT: f64 = 2.5;
/// How far a break's depth is expected to be from the surface, in lift-offs. It only steadies weak fits.
const DEPTH_SPREAD: f64 = 0.25;

/// Drift and shaking get one term for so many lift-offs of a patch.
const DRIFT_TERM: f64 = 3.5;

/// A steady wave that was taken out of the signal, though not perfectly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    /// Its period.
    pub period: f64,
    /// About how large the rest of it is, in deviations of one sample's noise.
    pub rest: f64,
}

/// What a fit may change besides a break's place, moment and gap.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Freedom {
    /// Its width and its depth.
    Whole,
    /// Its depth.
    Narrow,
    /// Nothing. Such a fit is also left rougher.
    AtDepth(f64),
}

/// Some bins of some channels, in deviations of their noise.
pub(crate) struct Patch<'a> {
    pub head: &'a Head,
    /// Each channel, and what its field is multiplied by.
    pub channels: Vec<(usize, f64)>,
    /// A multiple of [`LANES`](crate::field::LANES).
    pub bins: Range<usize>,
    pub grid: Grid,
    /// What the breaks must explain, channel after channel.
    pub target: DVector<f64>,
    /// Orthogonal columns, each as long as the root of the share that is projected out.
    pub nuisance: DMatrix<f64>,
    pub freedom: Freedom,
}

/// The problem near some parameters.
pub(crate) struct Linearised {
    /// JᵀJ and Jᵀr, with the priors.
    pub normal: DMatrix<f64>,
    pub gradient: DVector<f64>,
    /// χ², with the priors.
    pub cost: f64,
    /// Without the nuisance terms taken out.
    pub residual: DVector<f64>,
}

/// A polynomial, and each wave that makes a full turn. `readings` are the samples in one bin.
pub(crate) fn nuisance(
    bins: usize,
    step: f64,
    lift_off: f64,
    waves: &[Wave],
    readings: f64,
) -> DMatrix<f64> {
    let column = |of: &dyn Fn(f64) -> f64| DVector::from_fn(bins, |bin, _| of(bin as f64));
    let (line, mut terms) =
        (column(&|x| 2.0 * x / bins as f64 - 1.0), vec![(column(&|_| 1.0), 1.0)]);
    // Legendre's polynomials, by their recurrence.
    for degree in 1..(bins as f64 * step / (DRIFT_TERM * lift_off))
        .round()
        .clamp(3.0, bins as f64 / 4.0 + 3.0) as usize
    {
        let before = &terms[degree.saturating_sub(2)].0 * (degree - 1) as f64;
        terms.push((
            (line.component_mul(&terms[degree - 1].0) * (2 * degree - 1) as f64 - before)
                / degree as f64,
            1.0,
        ));
    }
    for wave in waves.iter().filter(|it| (2.2 * step..bins as f64 * step).contains(&it.period)) {
        // A prior on its amplitude takes out only a share of it.
        let power = wave.rest.powi(2) * readings * bins as f64 / 2.0;
        let parts =
            [0.0, TAU / 4.0].map(|phase| column(&|x| (TAU * x * step / wave.period + phase).sin()));
        terms.extend(parts.map(|part| (part, power / (1.0 + power))));
    }
    let mut kept: Vec<(DVector<f64>, f64)> = Vec::new();
    for (mut term, share) in terms {
        let whole = term.norm();
        kept.iter().for_each(|(earlier, _)| term.axpy(-earlier.dot(&term), earlier, 1.0));
        kept.extend(term.try_normalize(0.1 * whole).map(|term| (term, share)));
    }
    DMatrix::from_fn(bins, kept.len(), |bin, term| kept[term].0[bin] * kept[term].1.sqrt())
}

impl Patch<'_> {
    /// What a break adds to it.
    pub fn field(&self, source: &Params) -> DVector<f64> {
        let mut field = DVector::zeros(self.target.len());
        for (&(channel, weight), own) in
            self.channels.iter().zip(field.as_mut_slice().chunks_mut(self.bins.len()))
        {
            self.head.add_field(
                (&self.head.sensors[channel], weight),
                source,
                self.grid,
                own,
                &mut [],
            );
        }
        field
    }

    /// Some values of its shape, without their nuisance terms.
    pub fn projected(&self, values: &DVector<f64>) -> DVector<f64> {
        let columns =
            DMatrixView::from_slice(values.as_slice(), self.bins.len(), self.channels.len());
        let rest = columns - &self.nuisance * self.nuisance.tr_mul(&columns);
        DVector::from_vec(rest.data.into())
    }

    pub fn linearise(&self, sources: &[Params]) -> Linearised {
        let (bins, rows, size) = (self.bins.len(), self.target.len(), PARAMS * sources.len());
        // The residual's derivatives, and the residual.
        let mut columns = vec![0.0; rows * size];
        let mut residual = self.target.clone();
        for (source, own) in sources.iter().zip(columns.chunks_exact_mut(PARAMS * rows)) {
            let mut own = Vec::from_iter(own.chunks_exact_mut(rows));
            for (&(channel, weight), rest) in
                self.channels.iter().zip(residual.as_mut_slice().chunks_mut(bins))
            {
                let mut parts: [_; PARAMS] =
                    std::array::from_fn(|at| own[at].split_off_mut(..bins).unwrap_or_default());
                self.head.add_field(
                    (&self.head.sensors[channel], -weight),
                    source,
                    self.grid,
                    rest,
                    &mut parts,
                );
            }
        }
        columns.extend_from_slice(residual.as_slice());
        let shared = products(self.nuisance.as_slice(), &columns, bins);
        let products = products(&columns, &columns, rows)
            - products(shared.as_slice(), shared.as_slice(), shared.len() / (size + 1));
        let mut normal = products.view((0, 0), (size, size)).into_owned();
        let (mut gradient, mut cost) =
            (-products.column(size).rows(0, size), products[(size, size)]);
        for (number, source) in sources.iter().enumerate() {
            for (param, (usual, spread)) in self.priors(source).into_iter().enumerate() {
                let (at, off) = (PARAMS * number + param, (usual - source[param]) / spread);
                normal[(at, at)] += spread.powi(-2);
                gradient[at] += off / spread;
                cost += off * off;
            }
        }
        Linearised { normal, gradient, cost, residual }
    }

    /// Each parameter's usual value and spread. They are wide, and keep a weak break's fit from wandering.
    fn priors(&self, source: &Params) -> [(f64, f64); PARAMS] {
        let lift = self.head.lift_off;
        let widest = match self.head.section {
            _ if self.freedom != Freedom::Whole || self.head.pitch() == 0.0 => 0.05 * lift,
            Section::Rope { radius } => radius,
            Section::Belt { sensor_pitch } => sensor_pitch * self.head.sensors.len() as f64,
        };
        [
            (source[AT], 10.0 * lift),
            (source[SIDE], if self.head.pitch() == 0.0 { 1e-3 * lift } else { 10.0 * lift }),
            (source[MOMENT], 100.0 * source[MOMENT]),
            (lift * lift, (LONGEST_GAP * lift / 3.0).powi(2)),
            (0.0, widest * widest),
            if let Freedom::AtDepth(depth) = self.freedom {
                (depth, 1e-3 * lift)
            } else {
                (0.0, DEPTH_SPREAD * lift)
            },
        ]
    }

    /// The least and the most of each parameter, for one step from `source`.
    fn bounds(&self, source: &Params) -> [Params; 2] {
        let (lift, least) = (self.head.lift_off, self.head.least_square());
        let last = self.grid.first + self.grid.step * self.bins.len() as f64;
        let (sides, widest, deepest) = match self.head.section {
            Section::Rope { radius } => ([f64::MIN, f64::MAX], TAU * radius, radius),
            Section::Belt { .. } => {
                let sensors = &self.head.sensors;
                let beyond = lift.max(0.6 * self.head.pitch());
                let sides = [sensors[0].side - beyond, sensors[sensors.len() - 1].side + beyond];
                (sides, sides[1] - sides[0], lift)
            }
        };
        let longest = if self.freedom == Freedom::Whole { LONGEST_GAP } else { LONGEST_BUTT };
        let (moment, longest) = (source[MOMENT], longest * lift);
        [
            Params::new(self.grid.first - lift, sides[0], moment / 8.0, least, least, -0.4 * lift),
            Params::new(
                last + lift,
                sides[1],
                moment * 8.0,
                longest * longest,
                widest * widest,
                deepest,
            ),
        ]
    }

    /// Moves the breaks to where they fit best.
    pub fn refine(&self, sources: &mut [Params]) -> Linearised {
        self.refine_towards(sources, f64::INFINITY)
    }

    /// The same, and stops once it is plain that χ² won't come down to some goal.
    pub fn refine_towards(&self, sources: &mut [Params], goal: f64) -> Linearised {
        let (mut here, mut damping) = (self.linearise(sources), 1e-3);
        for _ in 0..if sources.is_empty() { 0 } else { MOST_STEPS } {
            let Some((moved, expected)) = self.step(sources, &here, damping) else { break };
            let enough = (SETTLED[0]
                * if matches!(self.freedom, Freedom::AtDepth(_)) { 10.0 } else { 1.0 })
            .max(SETTLED[1] * sources.len() as f64 * (here.cost - here.residual.len() as f64));
            if expected < enough.max((here.cost - goal) / HOPE) && damping < 0.1 {
                break;
            }
            let there = self.linearise(&moved);
            if there.cost < here.cost {
                sources.copy_from_slice(&moved);
                (here, damping) = (there, damping / 5.0);
            } else {
                damping = (8.0 * damping).max(1e-3);
            }
        }
        here
    }

    /// One damped step, and by how much it should lower χ². A parameter that it would carry past a bound
    /// stops there, and the others make up for it.
    fn step(
        &self,
        sources: &[Params],
        here: &Linearised,
        damping: f64,
    ) -> Option<(Vec<Params>, f64)> {
        let (mut normal, mut gradient) = (here.normal.clone(), here.gradient.clone());
        normal.set_diagonal(&(here.normal.diagonal() * (1.0 + damping)));
        let bounds = Vec::from_iter(sources.iter().map(|source| self.bounds(source)));
        let allowed = |at: usize, step: f64| {
            let (number, param) = (at / PARAMS, at % PARAMS);
            let [least, most] = bounds[number].map(|bound| bound[param] - sources[number][param]);
            step.max(least).min(most)
        };
        let mut step = normal.clone().cholesky()?.solve(&gradient);
        let stopped =
            Vec::from_iter((0..step.len()).filter(|&at| allowed(at, step[at]) != step[at]));
        if !stopped.is_empty() {
            for at in stopped {
                let stiff = 1e8 * normal[(at, at)];
                normal[(at, at)] += stiff;
                gradient[at] += stiff * allowed(at, step[at]);
            }
            step = normal.cholesky()?.solve(&gradient);
        }
        let expected = step.dot(&(2.0 * &here.gradient - &here.normal * &step));
        let moved = |(number, source): (usize, &Params)| {
            let [least, most] = &bounds[number];
            (source + step.fixed_rows::<PARAMS>(PARAMS * number)).sup(least).inf(most)
        };
        expected.is_finite().then(|| (sources.iter().enumerate().map(moved).collect(), expected))
    }
}

/// AᵀB, for columns of so many rows.
fn products(a: &[f64], b: &[f64], rows: usize) -> DMatrix<f64> {
    let [a, b] = [a, b].map(|it| MatRef::from_column_major_slice(it, rows, it.len() / rows));
    let mut out = DMatrix::zeros(a.ncols(), b.ncols());
    let view = MatMut::from_column_major_slice_mut(out.as_mut_slice(), a.ncols(), b.ncols());
    matmul(view, Accum::Replace, a.transpose(), b, 1.0, Par::Seq);
    out
}
