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

/// A peer that takes over a second, and this many times as long as another, runs only once.
const OUTRUN: f64 = 2.0;
/// Our Python package. It may run among the peers, but isn't one.
pub const PACKAGE: &str = "cordscan";
const HEADING: &str = "work | ours (s) | peer | its time (s) | ratio | answers differ by";

/// The mean time of as many runs as fill `least` seconds, and the last result.
pub fn repeated<T, E>(least: f64, mut work: impl FnMut() -> Result<T, E>) -> Result<(f64, T), E> {
    let (start, mut runs) = (Instant::now(), 0.0);
    loop {
        let (result, seconds) = (work()?, start.elapsed().as_secs_f64());
        runs += 1.0;
        if seconds >= least {
            return Ok((seconds / runs, result));
        }
    }
}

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

/// Our median time, and how each peer did.
pub struct Standing {
    pub seconds: f64,
    /// Each one's name, its median time, and how far its answers were from ours.
    peers: Vec<(String, f64, f64)>,
}

impl Standing {
    /// The fastest peer, and how many times our time it took.
    pub fn ratio(&self) -> (&str, f64) {
        let peers = self.peers.iter().filter(|peer| peer.0 != PACKAGE);
        let ratios = peers.map(|(name, seconds, _)| (name.as_str(), seconds / self.seconds));
        ratios.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }

    /// How many times our package's time that peer took.
    pub fn ratio_in_python(&self) -> f64 {
        let package = self.peers.iter().find(|peer| peer.0 == PACKAGE);
        package.map_or(f64::NAN, |package| self.ratio().1 * self.seconds / package.1)
    }
}

pub struct Track {
    pub python: Python,
    pub data: Option<PathBuf>,
    rounds: usize,
    /// That of the table that is being printed.
    heading: &'static str,
}

impl Track {
    pub fn new(python: Python, rounds: usize, data: Option<PathBuf>) -> Self {
        Self { python, data, rounds, heading: "" }
    }

    /// Prints a row, and first its table's heading if that is another than the last row's.
    pub fn row(&mut self, heading: &'static str, cells: &str) -> Result<()> {
        if std::mem::replace(&mut self.heading, heading) != heading {
            print(&format!(
                "\n| {heading} |\n|---|{}\n",
                "--:|".repeat(heading.matches('|').count())
            ))?;
        }
        print(&format!("| {cells} |\n"))
    }

    pub fn measure(
        &mut self,
        race: &Race,
        mut ours: impl FnMut() -> Result<Lap>,
    ) -> Result<Standing> {
        self.take_turns(race, |_| ours())
    }

    fn take_turns(
        &mut self,
        race: &Race,
        mut ours: impl FnMut(&mut Python) -> Result<Lap>,
    ) -> Result<Standing> {
        let mut times = Vec::new();
        let mut peers = vec![(Vec::new(), 0.0_f64); race.peers.len()];
        for _ in 0..self.rounds {
            std::thread::sleep(REST);
            let own = ours(&mut self.python)?;
            times.push(own.seconds);
            let rivals = race.peers.iter().zip(&peers).filter(|(peer, _)| peer.0 != PACKAGE);
            let fastest = rivals.flat_map(|(_, own)| &own.0).copied().fold(f64::INFINITY, f64::min);
            for ((name, arguments), (times, worst)) in race.peers.iter().zip(&mut peers) {
                if times.first().is_some_and(|&first| first > (OUTRUN * fastest).max(1.0)) {
                    continue;
                }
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
        let peers = race
            .peers
            .iter()
            .zip(peers)
            .map(|(peer, (mut times, worst))| (peer.0.into(), median(&mut times), worst));
        Ok(Standing { seconds: median(&mut times), peers: peers.collect() })
    }

    /// The same, with a row for each peer.
    pub fn run(&mut self, race: &Race, ours: impl FnMut() -> Result<Lap>) -> Result<Standing> {
        let standing = self.measure(race, ours)?;
        self.print(race, &standing).map(|()| standing)
    }

    /// The same, where our side is our Python package. It gets the first peer's arguments.
    pub fn run_in_python(&mut self, race: &Race) -> Result<()> {
        let mut arguments = race.peers[0].1.clone();
        arguments["peer"] = PACKAGE.into();
        let standing = self.take_turns(race, |python| python.call(race.job, &arguments))?;
        self.print(race, &standing)
    }

    fn print(&mut self, race: &Race, standing: &Standing) -> Result<()> {
        for (name, theirs, worst) in &standing.peers {
            let (seconds, work) = (standing.seconds, &race.work);
            self.row(
                HEADING,
                &format!(
                    "{work} | {seconds:.3} | {name} | {theirs:.3} | {:.1} | {worst:.0e}",
                    theirs / seconds
                ),
            )?;
        }
        Ok(())
    }

    /// A row for a ratio that follows from others.
    pub fn summarise(&mut self, work: &str, peer: &str, ratio: f64) -> Result<()> {
        self.row(HEADING, &format!("**{work}** | | {peer} | | **{ratio:.1}** |"))
    }
}

pub fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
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
