//! Inspects a recording, whole or as it arrives.

use crate::chain::{Chain, Settings};
use crate::{Error, Inspection, Layout, Model, NOT_A_DEFECT, Recording};

/// Finds the events in a recording and, given a model, classifies them.
pub fn inspect(recording: &dyn Recording, model: Option<&Model>) -> Result<Inspection, Error> {
    Inspector::new(recording.layout(), model)?.read(recording)
}

/// Inspects a recording block by block. The result doesn't depend on the sizes of the blocks.
///
/// A finding is given out some 5,000 to 25,000 samples after its end, when the noise around it is known.
pub struct Inspector<'a> {
    chain: Chain,
    model: Option<&'a Model>,
}

impl<'a> Inspector<'a> {
    /// Refuses a layout that the model wasn't trained for. Another spacing is resampled, unless it
    /// is more than twice as coarse.
    pub fn new(layout: Layout, model: Option<&'a Model>) -> Result<Self, Error> {
        let settings = model.map(|model| model.settings_for(&layout)).transpose()?;
        Ok(Self { chain: Chain::new(layout, settings.unwrap_or_default())?, model })
    }

    pub(crate) fn with_settings(layout: Layout, settings: Settings) -> Result<Self, Error> {
        Ok(Self { chain: Chain::new(layout, settings)?, model: None })
    }

    /// Has it also give out the cleaned signal, as [`Inspection::trace`].
    pub fn with_trace(mut self) -> Self {
        self.chain.keep_trace();
        self
    }

    /// Takes rows as [`Recording::read`] gives them, and returns what is newly complete.
    pub fn push(&mut self, frames: &[f64], coordinates: &[f64]) -> Result<Inspection, Error> {
        classify(self.model, self.chain.push(frames, coordinates)?)
    }

    /// At the recording's end: returns the rest.
    pub fn finish(self) -> Result<Inspection, Error> {
        classify(self.model, self.chain.finish()?)
    }

    pub(crate) fn read(mut self, recording: &dyn Recording) -> Result<Inspection, Error> {
        let mut whole = Inspection::default();
        recording.read(&mut |frames, coordinates| {
            self.push(frames, coordinates).map(|part| whole.extend(part))
        })?;
        whole.extend(self.finish()?);
        whole.not_assessed.sort_by_key(|stretch| stretch.place.rows.start);
        Ok(whole)
    }
}

fn classify(model: Option<&Model>, mut inspection: Inspection) -> Result<Inspection, Error> {
    let Some(model) = model else { return Ok(inspection) };
    for mut finding in std::mem::take(&mut inspection.findings) {
        let class = model.classify(&finding)?;
        let list = if class.name() == NOT_A_DEFECT {
            &mut inspection.dismissed
        } else {
            &mut inspection.findings
        };
        finding.class = Some(class);
        list.push(finding);
    }
    Ok(inspection)
}
