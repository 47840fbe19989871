//! What a run is judged by.

use cordscan_inspect::{self as chain, Detector, Inspection, Recording as _, Splice, Unit};

use crate::error::{Result, ensure};
use crate::fingerprint::Fingerprint;
use crate::rules::{Known, Named};
use crate::{AssetData, Model, Profile, Reading, Recording, Rules, Verdict};

/// What a run is judged by.
#[derive(Clone, Copy, Debug, Default)]
pub struct Judge<'a> {
    /// A model for recordings. Without one, findings have no class.
    pub model: Option<&'a Model>,
    /// Discard limits.
    pub rules: Option<&'a Rules>,
    /// Whether the asset is a loop, as a belt is: a run may start anywhere, and its end meets its start.
    pub looped: bool,
    /// The assets, with their calibrations, and the threshold. Open the recording with its
    /// [`reading`](Profile::reading).
    pub profile: Option<&'a Profile>,
    /// In deviations of the noise, in place of the profile's, the model's or the default.
    pub threshold: Option<f64>,
}

/// What a result was judged by, for its report.
#[derive(Clone, Debug)]
pub(crate) struct Basis {
    pub model: Option<ModelSummary>,
    pub rules: Option<Fingerprint>,
    pub profile: Option<Fingerprint>,
    pub assets: Vec<AssetData>,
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
    pub threshold: Option<f64>,
    /// One for each of the profile's assets, or else one for the whole recording.
    pub assets: Vec<Limits<'a>>,
}

/// What one asset is judged by.
pub(crate) struct Limits<'a> {
    pub asset: Option<&'a AssetData>,
    pub standard: Standard,
}

/// The rules for one asset, and what they go by.
#[derive(Clone, Debug)]
pub(crate) struct Standard {
    pub name: Option<String>,
    pub rules: Vec<Named>,
    #[cfg_attr(not(feature = "register"), allow(dead_code, reason = "only a register reads it"))]
    pub known: Known,
    pub looped: bool,
    pub loop_m: Option<f64>,
}

impl Basis {
    /// The model's; none without one.
    pub fn classes(&self) -> &[String] {
        self.model.as_ref().map_or(&[], |model| &model.classes)
    }
}

impl<'a> Judge<'a> {
    /// Passes if the model is for recordings, and the rules fit it and the asset. Every run checks this;
    /// call it to know before a live recording starts.
    pub fn check(&self, reading: &Reading) -> Result<()> {
        self.for_diameter(reading.diameter_m).map(drop)
    }

    /// Also puts the recording's channels in the order of the model, or of the calibration.
    pub(crate) fn prepare(&self, recording: &mut Recording) -> Result<Prepared<'a>> {
        let (layout, prepared) = (
            recording.layout(),
            self.for_diameter(recording.layout().rope.map(|rope| rope.diameter_m))?,
        );
        ensure!(
            self.rules.is_none() || layout.axis.unit() == Unit::Metres,
            "{}: --rules needs positions; give --spacing, or --speed",
            recording.origin().path.display()
        );
        if let Some(model) = self.model {
            recording.arrange(model.for_recordings()?.0);
        } else if let Some(calibration) = prepared.assets[0].calibration() {
            recording.arrange(&Vec::from_iter(
                calibration.reference.channels.iter().map(|it| it.name.clone()),
            ));
        }
        Ok(prepared)
    }

    fn for_diameter(&self, diameter_m: Option<f64>) -> Result<Prepared<'a>> {
        let chain = self.model.map(Model::for_recordings).transpose()?.map(|(_, chain)| chain);
        let classes = chain.map_or(&[][..], chain::Model::classes);
        let listed = self.profile.map_or(&[][..], |profile| &profile.assets);
        let diameter_m = diameter_m.or(self.profile.and_then(|profile| profile.reading.diameter_m));
        let limits = |asset: Option<&'a AssetData>| {
            let known = asset.map_or(Known { diameter_m, ..Known::default() }, |it| Known {
                diameter_m: diameter_m.or(it.diameter_m),
                lay_length_m: it.lay_length_m,
                wires: it.wires,
                cords: it.cords,
                kind: Some(it.kind),
                is_counted: it.calibration.as_ref().is_some_and(|it| it.scales.breaks.is_some()),
            });
            let rules = self.rules.map(|rules| rules.resolve(classes, known)).transpose()?;
            let looped = self.looped || asset.is_some_and(|it| it.loop_length_m.is_some());
            let (name, loop_m) =
                asset.map(|it| (it.name.clone(), it.loop_length_m)).unwrap_or_default();
            Ok(Limits {
                asset,
                standard: Standard {
                    name,
                    rules: rules.unwrap_or_default(),
                    known,
                    looped,
                    loop_m,
                },
            })
        };
        let assets = listed.iter().map(Some).chain(listed.is_empty().then_some(None));
        let threshold = self.threshold.or(self.profile.and_then(|profile| profile.threshold));
        let detector = threshold.map(|threshold| Detector { threshold, ..Detector::default() });
        detector.iter().try_for_each(Detector::check).map_err(chain::Error::from)?;
        let summary = |(model, chain): (&Model, &chain::Model)| ModelSummary {
            file: model.file.clone(),
            classes: classes.to_vec(),
            training: format!("{} in {}", model.describe_examples(), model.sources.join(", ")),
            detector: chain.detector(),
        };
        let basis = Basis {
            model: self.model.zip(chain).map(summary),
            rules: self.rules.map(|it| it.file.clone()),
            profile: self.profile.map(|it| it.file.clone()),
            assets: listed.to_vec(),
        };
        Ok(Prepared {
            model: chain,
            basis,
            threshold,
            assets: assets.map(limits).collect::<Result<_>>()?,
        })
    }
}

impl<'a> Prepared<'a> {
    /// Each asset's.
    pub fn names(&self) -> Vec<Option<&'a str>> {
        self.assets.iter().map(Limits::name).collect()
    }
}

impl<'a> Limits<'a> {
    pub fn name(&self) -> Option<&'a str> {
        self.asset?.name.as_deref()
    }

    pub fn calibration(&self) -> Option<&'a chain::Calibration> {
        Some(&self.asset?.calibration.as_ref()?.scales)
    }
}

impl Standard {
    /// `measured_m` is the loop's length, if the runs show it. If nothing gives it, the run's end is taken
    /// to meet its start, and that needs review.
    pub fn verdicts(
        &self,
        run: &Inspection,
        splices: &[Splice],
        measured_m: Option<f64>,
    ) -> Result<Vec<Verdict>> {
        let known_m = measured_m.or(self.loop_m);
        let covered = run.covered.as_ref().map(|place| &place.along);
        let loop_m =
            known_m.or(covered.map(|along| along.end - along.start)).filter(|_| self.looped);
        let judge = |named: &Named| {
            let mut verdict = named.rule.judge(run, splices, loop_m)?;
            if let (true, None, Some(along)) = (self.looped, known_m, covered) {
                verdict.ask_for_review(along.end..along.end, chain::Cause::NotRun);
            }
            Ok(Verdict::new(named, self.name.as_deref(), &verdict))
        };
        self.rules.iter().map(judge).collect()
    }
}
