//! What a run is judged by.

use cordscan_inspect::{
    self as chain, Detector, Inspection, Recording as _, RopeSetup, Splice, Unit,
};

use crate::error::{Result, ensure};
use crate::fingerprint::Fingerprint;
use crate::rules::Named;
use crate::{Model, Recording, Rules, Verdict};

/// What a run is judged by.
#[derive(Clone, Copy, Debug, Default)]
pub struct Judge<'a> {
    /// A model for recordings. Without one, findings have no class.
    pub model: Option<&'a Model>,
    /// Discard limits.
    pub rules: Option<&'a Rules>,
    /// Whether the asset is a loop, as a belt is: a run may start anywhere, and its end meets its start.
    pub looped: bool,
}

/// What a result was judged by, for its report.
#[derive(Clone, Debug)]
pub(crate) struct Basis {
    pub model: Option<ModelSummary>,
    pub rules: Option<Fingerprint>,
}

#[derive(Clone, Debug)]
pub(crate) struct ModelSummary {
    pub file: Option<Fingerprint>,
    pub classes: Vec<String>,
    /// What it was trained on, in words.
    pub training: String,
    pub detector: Detector,
}

/// A judge that has been checked against a recording.
pub(crate) struct Prepared<'a> {
    pub model: Option<&'a chain::Model>,
    pub basis: Basis,
    rules: Vec<Named>,
    looped: bool,
}

impl<'a> Judge<'a> {
    /// Passes if the model is for recordings, and the rules fit it and the rope. Every run checks this;
    /// call it to know before a live recording starts.
    pub fn check(&self, rope: Option<RopeSetup>) -> Result<()> {
        self.for_rope(rope).map(drop)
    }

    /// Also puts the recording's channels in the model's order.
    pub(crate) fn prepare(&self, recording: &mut Recording) -> Result<Prepared<'a>> {
        let (layout, prepared) = (recording.layout(), self.for_rope(recording.layout().rope)?);
        ensure!(
            self.rules.is_none() || layout.axis.unit() == Unit::Metres,
            "{}: --rules needs positions; give --spacing, or --speed",
            recording.origin().path.display()
        );
        if let Some(model) = self.model {
            recording.arrange(model.for_recordings()?.0);
        }
        Ok(prepared)
    }

    fn for_rope(&self, rope: Option<RopeSetup>) -> Result<Prepared<'a>> {
        let chain = self.model.map(Model::for_recordings).transpose()?.map(|(_, chain)| chain);
        let classes = chain.map_or(&[][..], chain::Model::classes);
        let rules =
            self.rules.map(|rules| rules.resolve(classes, rope.map(|rope| rope.diameter_m)));
        let summary = |(model, chain): (&Model, &chain::Model)| ModelSummary {
            file: model.file.clone(),
            classes: classes.to_vec(),
            training: format!("{} in {}", model.describe_examples(), model.sources.join(", ")),
            detector: chain.detector(),
        };
        let basis = Basis {
            model: self.model.zip(chain).map(summary),
            rules: self.rules.map(|it| it.file.clone()),
        };
        Ok(Prepared {
            model: chain,
            basis,
            rules: rules.transpose()?.unwrap_or_default(),
            looped: self.looped,
        })
    }
}

impl Prepared<'_> {
    /// A loop whose length isn't known is taken to be as long as the run.
    pub fn verdicts(
        &self,
        run: &Inspection,
        splices: &[Splice],
        loop_m: Option<f64>,
    ) -> Result<Vec<Verdict>> {
        let whole = run.covered.as_ref().map(|place| place.along.end - place.along.start);
        let loop_m = loop_m.or(whole).filter(|_| self.looped);
        let judge =
            |named: &Named| Ok(Verdict::new(named, &named.rule.judge(run, splices, loop_m)?));
        self.rules.iter().map(judge).collect()
    }
}
