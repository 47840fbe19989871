//! What a fit says of one break.

use nalgebra::{Matrix4, Vector4};

/// The narrowest gap that a range allows for, in lift-offs. The signal falls with the gap, so no magnetic
/// test can bound the breaks whose ends touch.
pub const NARROWEST_GAP: f64 = 0.125;

/// One break, or several neighbours that broke together.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// Along the steel, from the signal's first sample.
    pub at: f64,
    /// Round the rope's surface or across the belt, from the first sensor.
    pub side: f64,
    /// The logarithm of its moment, the squares of its gap and its width, and its distance from the
    /// sensors. They aren't bounded, so a square may be below 0.
    pub(crate) shape: Vector4<f64>,
    pub(crate) covariance: Matrix4<f64>,
}

impl Source {
    /// Its charge times its gap.
    pub fn moment(&self) -> f64 {
        self.shape[0].exp()
    }

    /// Its moment over its gap. A gap that is too narrow to measure may read as 0, so it is taken to be at
    /// least [`NARROWEST_GAP`].
    pub fn charge(&self) -> f64 {
        self.moment() / self.gap().max(NARROWEST_GAP * self.distance().abs())
    }

    /// As it reads, which includes the sensor's own length.
    pub fn gap(&self) -> f64 {
        self.shape[1].max(0.0).sqrt()
    }

    /// Round the rope, or across the belt.
    pub fn width(&self) -> f64 {
        self.shape[2].max(0.0).sqrt()
    }

    /// From the sensors' ring or row: the lift-off, and its depth in the steel.
    pub fn distance(&self) -> f64 {
        self.shape[3]
    }

    /// Takes in another measurement of the same break, such as a later pass gives.
    pub fn combine(&mut self, other: &Self) {
        let Some(sum) = (self.covariance + other.covariance).cholesky() else { return };
        let (apart, gain) = (other.shape - self.shape, self.covariance * sum.inverse());
        // Two that disagree by more than their errors are both less sure than they seem.
        let disagreement = (apart.dot(&sum.solve(&apart)) / 4.0).max(1.0);
        self.shape += gain * apart;
        self.covariance = (self.covariance - gain * self.covariance) * disagreement;
    }
}
