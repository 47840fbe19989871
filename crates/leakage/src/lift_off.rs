//! The true lift-off, as the breaks of a whole run show it.
//!
//! One weak break can't tell a wider gap from a greater distance. Most breaks are in the outer steel, so
//! together they give the distance, and that then gives each one's gap.

use crate::Source;

/// The spreads that are tried, in lift-offs: from that of tight guides to that of a rope that rattles.
const SPREADS: [f64; 6] = [0.005, 0.01, 0.02, 0.04, 0.08, 0.16];
/// How far a run's lift-off may be from what was expected, as a share of it; and how far if nothing has
/// been changed, which is as likely.
const CHANGE: f64 = 0.1;
const UNCHANGED: f64 = 0.007;
/// The outer steel is at most so many errors further than was expected.
const FURTHEST: f64 = 8.0;
/// The share of breaks that is taken to lie deeper until a run shows otherwise, and the breaks that
/// this guess is worth.
const DEEPER: f64 = 0.05;
const GUESS_WORTH: f64 = 10.0;
/// The density of sources that are none of these, and may read at any distance.
const STRAY: f64 = 0.01;
/// The breaks that are looked at. More add nothing.
const ENOUGH: usize = 512;

/// How far the outer steel is from the sensors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiftOff {
    /// On average.
    pub mean: f64,
    /// The deviation of one break's from that.
    pub spread: f64,
    /// The deviation of the mean itself.
    pub error: f64,
    /// The share of breaks that lie elsewhere, such as in inner wires.
    pub deeper: f64,
}

impl LiftOff {
    /// What is known before any break is seen.
    pub fn expected(mean: f64, spread: f64) -> Self {
        Self { mean, spread, error: CHANGE * mean, deeper: DEEPER }
    }

    /// The mean and the variance of a distance in the outer steel, in the next layer of wires and further in,
    /// each after its share.
    pub(crate) fn kinds(&self) -> [[f64; 3]; 3] {
        [
            [1.0 - self.deeper, self.mean, self.spread.powi(2) + self.error.powi(2)],
            [self.deeper / 2.0, 1.3 * self.mean, (0.07 * self.mean).powi(2)],
            [self.deeper / 2.0, 1.9 * self.mean, (0.3 * self.mean).powi(2)],
        ]
    }

    /// This expectation, after seeing some breaks. It is the likeliest mixture, by expectation-maximisation.
    pub fn after<'a>(&self, sources: impl IntoIterator<Item = &'a Source>) -> Self {
        let mut seen =
            Vec::from_iter(sources.into_iter().map(|it| (it.distance(), it.covariance[(3, 3)])));
        seen = seen.iter().copied().step_by(seen.len() / ENOUGH + 1).collect();
        // The outer steel is the nearest, so start from the nearer of the well measured breaks.
        let mut clear =
            Vec::from_iter(seen.iter().filter(|it| it.1 < (CHANGE * it.0).powi(2)).map(|it| it.0));
        clear.sort_by(f64::total_cmp);
        let start = clear.get(clear.len() / 3).copied();
        // If they are much further than the outer steel can be, all of them are inner breaks.
        let start = start.filter(|it| it - self.mean < FURTHEST * self.error).unwrap_or(self.mean);
        let with_spread = |(share, error): (f64, f64)| {
            let (mut own, mut score) =
                (Self { mean: start, spread: share * self.mean, error: 0.0, ..*self }, 0.0);
            let mut weight = 0.0;
            for _ in 0..12 {
                weight = error.powi(-2);
                let (mut sum, mut deeper, kinds) =
                    (weight * self.mean, GUESS_WORTH * self.deeper, own.kinds());
                score = -weight * (own.mean - self.mean).powi(2) / 2.0;
                for &(distance, variance) in &seen {
                    let [outer, next, inner] = kinds.map(|[share, mean, more]| {
                        share * (-(distance - mean).powi(2) / (2.0 * (variance + more))).exp()
                            / (variance + more).sqrt()
                    });
                    let both = outer + next + inner + STRAY / self.mean;
                    let part = outer / both / (variance + kinds[0][2]);
                    (sum, weight, deeper) =
                        (sum + part * distance, weight + part, deeper + 1.0 - outer / both);
                    score += both.ln();
                }
                (own.mean, own.deeper) = (sum / weight, deeper / (GUESS_WORTH + seen.len() as f64));
            }
            // The spread is expected within a factor of two or so.
            let surprise = (own.spread / self.spread.max(SPREADS[0] * self.mean)).ln().powi(2);
            (
                score - surprise - (weight.sqrt() * error).ln(),
                Self { error: weight.sqrt().recip(), deeper: own.deeper.max(DEEPER / 2.0), ..own },
            )
        };
        let best = SPREADS
            .into_iter()
            .flat_map(|it| [(it, self.error), (it, UNCHANGED * self.mean)])
            .map(with_spread)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(*self, |it| it.1)
    }
}
