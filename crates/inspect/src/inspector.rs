//! Inspects a recording, whole or as it arrives.

use crate::chain::{Chain, Settings};
use crate::splices::SpliceCount;
use crate::{Error, Inspection, Layout, Model, NOT_A_DEFECT, Recording};

/// Finds the events in a recording and, given a model, classifies them.
pub fn inspect(recording: &dyn Recording, model: Option<&Model>) -> Result<Inspection, Error> {
    Inspector::new(recording.layout(), model)?.read(recording)
}

/// Inspects a recording block by block. The result doesn't depend on the sizes of the blocks.
///
/// A finding is given out some 5,000 to 35,000 samples after its end, when the noise around it is known.
pub struct Inspector<'a> {
    chain: Chain,
    model: Option<&'a Model>,
    splices: SpliceCount,
}

impl<'a> Inspector<'a> {
    /// Refuses a layout that the model wasn't trained for. Another spacing is resampled, unless it
    /// is more than twice as coarse.
    pub fn new(layout: Layout, model: Option<&'a Model>) -> Result<Self, Error> {
        let settings = model.map(|model| model.settings_for(&layout)).transpose()?;
        Ok(Self {
            chain: Chain::new(layout, settings.unwrap_or_default())?,
            model,
            splices: SpliceCount::default(),
        })
    }

    pub(crate) fn with_settings(layout: Layout, settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            chain: Chain::new(layout, settings)?,
            model: None,
            splices: SpliceCount::default(),
        })
    }

    /// Has it also give out the cleaned signal, as [`Inspection::trace`].
    pub fn with_trace(mut self) -> Self {
        self.chain.keep_trace();
        self
    }

    /// Takes rows as [`Recording::read`] gives them, and returns what is newly complete.
    pub fn push(&mut self, frames: &[f64], coordinates: &[f64]) -> Result<Inspection, Error> {
        classify(self.model, &mut self.splices, self.chain.push(frames, coordinates)?)
    }

    /// At the recording's end: returns the rest.
    pub fn finish(mut self) -> Result<Inspection, Error> {
        classify(self.model, &mut self.splices, self.chain.finish()?)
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

/// Gives findings their classes, and their places after the splices.
fn classify(
    model: Option<&Model>,
    splices: &mut SpliceCount,
    mut inspection: Inspection,
) -> Result<Inspection, Error> {
    let names_a_splice = |class: &String| class.to_lowercase().contains("splice");
    let knows_splices = model.is_some_and(|model| model.classes().iter().any(names_a_splice));
    for mut finding in std::mem::take(&mut inspection.findings) {
        finding.class = model.map(|model| model.classify(&finding)).transpose()?;
        if let (true, Some(class)) =
            (knows_splices && finding.place.metres.is_some(), &finding.class)
        {
            // An unusual splice is still a landmark, if it has a splice's shape.
            finding.splice = names_a_splice(&class.nearest) && (class.familiar || finding.splice);
        }
        if finding.class.as_ref().is_some_and(|class| class.name() == NOT_A_DEFECT) {
            inspection.dismissed.push(finding);
        } else {
            splices.place(&mut finding);
            inspection.findings.push(finding);
        }
    }
    Ok(inspection)
}
