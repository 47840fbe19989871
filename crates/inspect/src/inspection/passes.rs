//! Inspects one pass after another.

use std::collections::VecDeque;

use super::analysis::Setup;
use super::inspector::Inspector;
use super::result::Inspection;
use crate::{Error, Place, Reason};

/// Each pass has an inspector of its own.
pub(super) struct Passes<'a> {
    pub setup: Setup<'a>,
    /// `None` while a later pass is too fast to inspect.
    inspector: Option<Inspector<'a>>,
    /// The rows of this pass, and its positions.
    place: Place,
    /// What hasn't been shown yet, each with its pass.
    pub fresh: VecDeque<(usize, Inspection)>,
    pub kept: Vec<Inspection>,
}

impl<'a> Passes<'a> {
    pub fn new(first: Inspector<'a>) -> Self {
        let (setup, kept) = (first.analysis.setup.clone(), vec![Inspection::default()]);
        Self {
            setup,
            inspector: Some(first),
            place: Self::starting_at(0),
            fresh: VecDeque::new(),
            kept,
        }
    }

    fn starting_at(row: usize) -> Place {
        Place { rows: row..row, along: f64::INFINITY..f64::NEG_INFINITY, metres: None }
    }

    pub fn push(&mut self, frames: &[f64], positions: &[f64], turned: bool) -> Result<(), Error> {
        if turned {
            self.end_one()?;
            self.place = Self::starting_at(self.place.rows.end);
            self.inspector = Some(Inspector::from_setup(self.setup.clone())?);
            self.kept.push(Inspection::default());
        }
        self.place.rows.end += positions.len();
        for &at in positions.first().into_iter().chain(positions.last()) {
            self.place.along = self.place.along.start.min(at)..self.place.along.end.max(at);
        }
        match self.inspector.as_mut().map(|inspector| inspector.push(frames, positions)) {
            Some(Err(Error::TooCoarse { .. })) if self.kept.len() > 1 => self.inspector = None,
            Some(part) => self.keep(part?),
            None => {}
        }
        Ok(())
    }

    pub fn end_one(&mut self) -> Result<(), Error> {
        match self.inspector.take().map(Inspector::finish) {
            Some(Ok(rest)) => self.keep(rest),
            Some(Err(cause))
                if self.kept.len() == 1 || !matches!(cause, Error::TooCoarse { .. }) =>
            {
                return Err(cause);
            }
            _ => {
                let (mut rest, along) = (Inspection::default(), self.place.along.clone());
                let place =
                    Place { rows: 0..self.place.rows.len(), metres: Some(along.clone()), along };
                rest.fail(place, self.setup.layout.channels, Reason::TooCoarse);
                self.keep(rest);
            }
        }
        Ok(())
    }

    fn keep(&mut self, mut part: Inspection) {
        part.start_at(self.place.rows.start);
        match self.fresh.back_mut().filter(|(pass, _)| pass + 1 == self.kept.len()) {
            Some((_, so_far)) => so_far.extend(part),
            None => self.fresh.push_back((self.kept.len() - 1, part)),
        }
    }
}
