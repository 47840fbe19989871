//! One comparison: the sides take turns, their answers are checked, and their medians printed.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cordscan_signal::median;
use serde_json::Value;

pub use super::python::Lap;
use super::python::Python;
use crate::print;

/// The pause before each run. The threads of OpenBLAS and oneTBB spin for a while after their work.
const REST: Duration = Duration::from_millis(200);

/// What some work took, and its result.
pub fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(f64, T), E> {
    let start = Instant::now();
    work().map(|result| (start.elapsed().as_secs_f64(), result))
}

pub struct Race<'a> {
    pub work: String,
    /// The worker's function, and each peer's name and arguments.
    pub job: &'a str,
    pub peers: Vec<(&'a str, Value)>,
    /// How many times the peers' work ours is, if they do only a sample of it.
    pub sampling: f64,
    /// How far our answer is from a peer's, and the most that it may be.
    pub difference: fn(&[f64], &[f64]) -> f64,
    pub tolerance: f64,
}

/// Our median time, and how many times that the fastest peer's is.
pub struct Standing {
    pub seconds: f64,
    pub ratio: f64,
}

pub struct Track {
    pub python: Python,
    pub data: Option<PathBuf>,
    rounds: usize,
}

impl Track {
    pub fn new(python: Python, rounds: usize, data: Option<PathBuf>) -> Result<Self> {
        print("| work | ours (s) | peer | its time (s) | ratio | answers differ by |\n")?;
        print("|---|--:|---|--:|--:|--:|\n")?;
        Ok(Self { python, data, rounds })
    }

    pub fn run(&mut self, race: &Race, mut ours: impl FnMut() -> Result<Lap>) -> Result<Standing> {
        let mut times = Vec::new();
        let mut peers = vec![(Vec::new(), 0.0_f64); race.peers.len()];
        for _ in 0..self.rounds {
            std::thread::sleep(REST);
            let own = ours()?;
            times.push(own.seconds);
            for ((name, arguments), (times, worst)) in race.peers.iter().zip(&mut peers) {
                std::thread::sleep(REST);
                let lap = self.python.call(race.job, arguments)?;
                let difference = (race.difference)(&own.answer, &lap.answer);
                ensure!(
                    difference <= race.tolerance,
                    "{}: our answer differs from {name}'s by {difference}, and may by {}",
                    race.work,
                    race.tolerance
                );
                times.push(lap.seconds * race.sampling);
                *worst = worst.max(difference);
            }
        }
        let (seconds, mut ratio) = (median(&mut times), f64::INFINITY);
        for ((name, _), (mut times, worst)) in race.peers.iter().zip(peers) {
            let theirs = median(&mut times);
            ratio = ratio.min(theirs / seconds);
            let cells = format!("{seconds:.3} | {name} | {theirs:.3} | {:.1}", theirs / seconds);
            print(&format!("| {} | {cells} | {worst:.0e} |\n", race.work))?;
        }
        Ok(Standing { seconds, ratio })
    }

    /// A row for a ratio that follows from others.
    pub fn summarise(&self, work: &str, peer: &str, ratio: f64) -> Result<()> {
        print(&format!("| **{work}** | | {peer} | | **{ratio:.1}** | |\n"))
    }
}

/// The largest difference, as a share of the largest value.
pub fn relative_error(ours: &[f64], theirs: &[f64]) -> f64 {
    let largest = theirs.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    differences(ours, theirs).max_by(f64::total_cmp).unwrap_or(f64::INFINITY) / largest
}

/// The share of the values that differ.
pub fn disagreement(ours: &[f64], theirs: &[f64]) -> f64 {
    differences(ours, theirs).filter(|&difference| difference != 0.0).count() as f64
        / ours.len() as f64
}

/// Answers of different lengths differ everywhere, without bound.
fn differences(ours: &[f64], theirs: &[f64]) -> impl Iterator<Item = f64> {
    let alike = ours.len() == theirs.len();
    (0..ours.len()).map(move |at| if alike { (ours[at] - theirs[at]).abs() } else { f64::INFINITY })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_that_are_short_or_not_numbers_never_agree() {
        assert_eq!(relative_error(&[1.0, -3.0], &[1.0, -4.0]), 0.25);
        assert_eq!(disagreement(&[1.0, -3.0], &[1.0, -4.0]), 0.5);
        for ours in [&[][..], &[1.0], &[1.0, f64::NAN]] {
            for difference in [relative_error, disagreement] {
                let difference = difference(ours, &[1.0, 2.0]);
                assert!(difference.is_nan() || difference >= 0.5, "{ours:?}");
            }
        }
    }
}
