//! Cuts a recording into passes, at the places where it turns back.

use crate::Error;

/// Going back this far is another pass. Less is a jog.
const TURN_M: f64 = 1.0;
/// A longer step between two rows is no travel: a wild value, or a counter that was reset.
const JUMP_M: f64 = 0.5;
/// The most values that wait to show whether the run has turned.
const MOST_WAITING: usize = 1 << 22;

/// Takes some frames and their positions, and whether they start another pass.
type Take<'a> = &'a mut dyn FnMut(&[f64], &[f64], bool) -> Result<(), Error>;

#[derive(Default)]
pub(crate) struct Turns {
    last_m: Option<f64>,
    /// 1 or −1, once the run has set off.
    direction: f64,
    /// How far it is behind the farthest place of this pass; before it sets off, from either end so far.
    behind: [f64; 2],
    /// The frames and the positions since that place.
    waiting: [Vec<f64>; 2],
}

impl Turns {
    pub fn push(&mut self, frames: &[f64], positions: &[f64], take: Take) -> Result<(), Error> {
        let channels = frames.len() / positions.len().max(1);
        // The rows from `start` to `farthest` belong to this pass for sure.
        let (mut start, mut farthest) = (0, 0);
        let give = |rows: std::ops::Range<usize>, take: Take| {
            take(&frames[rows.start * channels..rows.end * channels], &positions[rows], false)
        };
        for (row, &at) in positions.iter().enumerate() {
            let last = if at.is_finite() { self.last_m.replace(at) } else { None };
            let step =
                last.map(|last| at - last).filter(|step| step.abs() <= JUMP_M).unwrap_or(0.0);
            let [up, down] = self.behind;
            self.behind = [(up - step).max(0.0), (down + step).max(0.0)];
            let [ahead, back] = if self.direction < 0.0 { [1, 0] } else { [0, 1] };
            if self.direction == 0.0 {
                self.direction =
                    f64::from(self.behind[1] > TURN_M) - f64::from(self.behind[0] > TURN_M);
                farthest = row + 1;
            } else if self.behind[ahead] == 0.0 {
                self.release(false, take)?;
                farthest = row + 1;
            } else if self.behind[ahead] > TURN_M {
                give(start..farthest, take)?;
                self.release(true, take)?;
                (start, farthest) = (farthest, row + 1);
                (self.direction, self.behind[back]) = (-self.direction, 0.0);
            }
        }
        if start < farthest {
            give(start..farthest, take)?;
        }
        self.waiting[0].extend_from_slice(&frames[farthest * channels..]);
        self.waiting[1].extend_from_slice(&positions[farthest..]);
        if self.waiting[0].len() > MOST_WAITING { self.release(false, take) } else { Ok(()) }
    }

    /// Gives out the rows that have waited.
    pub fn release(&mut self, turned: bool, take: Take) -> Result<(), Error> {
        if turned || !self.waiting[1].is_empty() {
            let [frames, positions] = std::mem::take(&mut self.waiting);
            take(&frames, &positions, turned)?;
        }
        Ok(())
    }
}
