//! The field of a break, and its derivatives.
//!
//! Where magnetised steel ends, flux leaves it as if from a magnetic charge, so a break is two opposite
//! charges a gap apart (Zatsepin and Shcherbinin, Defektoskopiya 5, 1966). With F(u) the Coulomb field of
//! a unit charge at a distance u along the steel, a sensor reads
//!
//! ```text
//! moment × [F(u + gap/2) − F(u − gap/2)] / gap,     moment = charge × gap
//! ```
//!
//! A narrow gap shows in the moment alone, and changes the pulse's shape only by its square. So the
//! parameters are the moment and the squares of the gap and the width: in those, errors are nearly normal.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

use crate::head::{Component, Head, Offset, Section, Sensor};

/// A break's parameters, in the order of the constants below.
pub(crate) type Params = nalgebra::Vector6<f64>;
pub(crate) const PARAMS: usize = 6;
pub(crate) const AT: usize = 0;
pub(crate) const SIDE: usize = 1;
pub(crate) const MOMENT: usize = 2;
pub(crate) const GAP_SQUARED: usize = 3;
pub(crate) const WIDTH_SQUARED: usize = 4;
pub(crate) const DEPTH: usize = 5;

/// Charges this many lift-offs apart read as an even line of them, to a part in a thousand.
const LINE_PITCH: f64 = 0.8;
/// So many lift-offs across a belt, a break's field is below a thousandth of its peak.
pub(crate) const REACH_ACROSS: f64 = 4.0;

/// The places that are worked out at once.
pub(crate) const LANES: usize = 4;

/// Evenly spaced places along the steel.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub first: f64,
    pub step: f64,
    /// Each place stands for the mean of some samples: half the variance of their positions. That mean is
    /// the field plus this times its second derivative.
    pub smoothing: f64,
}

/// With r² = u² + `square`: F(u) = (a u + b) / r³, smoothed; its derivative by u; 1 / r³; 3 F / r²; and F.
#[inline(always)]
fn pole<S: Simd>(u: f64x4<S>, a: f64, b: f64, square: f64, smoothing: f64) -> [f64x4<S>; 5] {
    let inverse = 1.0 / (u * u + square);
    let cube = inverse * inverse.sqrt();
    let field = (u * a + b) * cube;
    let steep = field * inverse * 3.0;
    let bend = (u * steep * 5.0 - cube * (6.0 * a)) * u * inverse - steep;
    [field + bend * smoothing, cube * a - u * steep, cube, steep, field]
}

impl Head {
    /// Adds what a sensor reads of a break, times `weight`, to `value`; and to each of `derivatives`, if
    /// there are any, its derivative by one parameter. All are as long, and a multiple of [`LANES`].
    pub(crate) fn add_field(
        &self,
        (sensor, weight): (&Sensor, f64),
        source: &Params,
        grid: Grid,
        value: &mut [f64],
        derivatives: &mut [&mut [f64]],
    ) {
        let (gap, width) = (source[GAP_SQUARED].sqrt(), source[WIDTH_SQUARED].sqrt());
        // Neighbours that broke together: evenly spaced charges with the variance of a line that wide.
        let points = (width / (LINE_PITCH * self.lift_off)).ceil().max(2.0);
        let pitch = width / (points * points - 1.0).sqrt();
        let charge = weight * sensor.gain * source[MOMENT] / gap / points;
        // F(u) = (a u + b) / (u² + t² + n²)^(3/2), where b is t, n or 0.
        let (a, pick) = match sensor.component {
            Component::Axial => (charge, [0.0, 0.0]),
            Component::Tangential => (0.0, [charge, 0.0]),
            Component::Radial => (0.0, [0.0, charge]),
        };
        let (per_moment, per_gap) = (source[MOMENT].recip(), gap.recip());
        let places: [f64; LANES] =
            std::array::from_fn(|at| grid.first - source[AT] + grid.step * at as f64);
        let dot = |x: [f64; 2], y: [f64; 2]| x[0] * y[0] + x[1] * y[1];
        for point in 0..points as usize {
            let aside = (point as f64 - (points - 1.0) / 2.0) * pitch;
            let Offset { to_sensor, by_side, by_depth } =
                self.offset(sensor, source[SIDE] + aside, source[DEPTH]);
            if matches!(self.section, Section::Belt { .. })
                && to_sensor[0].abs() > (REACH_ACROSS + 1.0) * to_sensor[1]
            {
                continue;
            }
            let (b, square) = (dot(pick, to_sensor), dot(to_sensor, to_sensor));
            let [by_side, by_depth] =
                [by_side, by_depth].map(|by| [dot(pick, by), dot(to_sensor, by)]);
            let per_width = aside / (2.0 * source[WIDTH_SQUARED]);
            dispatch!(Level::new(), simd => {
                for (at, value) in value.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let middle = f64x4::load_array_ref(simd, &places) + (LANES * at) as f64 * grid.step;
                    let (plus, minus) = (pole(middle + gap / 2.0, a, b, square, grid.smoothing), pole(middle - gap / 2.0, a, b, square, grid.smoothing));
                    let (field, cube, steep) = (plus[0] - minus[0], plus[2] - minus[2], plus[3] - minus[3]);
                    *value = *(f64x4::load_array_ref(simd, value) + field).as_array();
                    let sideways = cube * by_side[0] - steep * by_side[1];
                    let by_params = [
                        minus[1] - plus[1],
                        sideways,
                        field * per_moment,
                        ((plus[1] + minus[1]) * 0.5 - (plus[4] - minus[4]) * per_gap) * (per_gap / 2.0),
                        sideways * per_width,
                        cube * by_depth[0] - steep * by_depth[1],
                    ];
                    for (column, more) in derivatives.iter_mut().zip(by_params) {
                        let own = &mut column.as_chunks_mut::<LANES>().0[at];
                        *own = *(f64x4::load_array_ref(simd, own) + more).as_array();
                    }
                }
            });
        }
    }

    /// What a sensor reads of a break, times a weight, at so many places.
    pub(crate) fn field(
        &self,
        sensor: (&Sensor, f64),
        source: &Params,
        grid: Grid,
        count: usize,
    ) -> Vec<f64> {
        let mut field = vec![0.0; count.next_multiple_of(LANES)];
        self.add_field(sensor, source, grid, &mut field, &mut []);
        field.truncate(count);
        field
    }

    /// A narrow break in the outer steel.
    pub(crate) fn point(&self, at: f64, side: f64, moment: f64, gap: f64) -> Params {
        Params::new(at, side, moment, gap * gap, self.least_square(), 0.0)
    }

    /// The least that the square of a gap or a width is taken to be. The field can't tell it from 0.
    pub(crate) fn least_square(&self) -> f64 {
        (0.02 * self.lift_off).powi(2)
    }

    /// What each sensor reads of one break in the outer steel, at so many places a `step` apart around it.
    pub fn pulse(
        &self,
        side: f64,
        charge: f64,
        gap: f64,
        step: f64,
        places: usize,
    ) -> Vec<Vec<f64>> {
        let source = self.point(0.0, side, charge * gap, gap);
        let grid = Grid { first: -step * places as f64 / 2.0, step, smoothing: 0.0 };
        self.sensors.iter().map(|sensor| self.field((sensor, 1.0), &source, grid, places)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_derivatives_are_those_of_the_field() {
        let components = [Component::Radial, Component::Axial, Component::Tangential];
        for section in [Section::Rope { radius: 2.5 }, Section::Belt { sensor_pitch: 0.8 }] {
            let (head, grid) = (
                Head::new(section, 1.0, &components, 4),
                Grid { first: -3.0, step: 0.4, smoothing: 0.0 },
            );
            let source = Params::new(0.2, 0.7, 3.0, 0.9, 3.1, 0.15);
            for (sensor, param) in
                head.sensors.iter().flat_map(|it| (0..PARAMS).map(move |k| (it, k)))
            {
                let mut all = [[0.0; 16]; PARAMS];
                let mut columns = all.each_mut().map(|column| &mut column[..]);
                head.add_field((sensor, 2.0), &source, grid, &mut [0.0; 16], &mut columns);
                let moved =
                    |by| head.field((sensor, 2.0), &(source + Params::ith(param, by)), grid, 16);
                for ((high, low), own) in moved(1e-6).iter().zip(moved(-1e-6)).zip(all[param]) {
                    assert!(((high - low) / 2e-6 - own).abs() < 1e-6, "{sensor:?}, {param}");
                }
            }
        }
    }
}
