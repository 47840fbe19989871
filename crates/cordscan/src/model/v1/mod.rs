//! Format version 1 of a model's body. **These types are the format**: bincode stores their fields and
//! variants by position, so none may be added, removed or moved. A change needs a new version.
//! Later versions put another classifier in the place of `C`.

pub(super) mod learners;

use cordscan_core::Error;
use cordscan_inspect as chain;
use cordscan_io::Schema;
use cordscan_signal as signal;
use serde::{Deserialize, Serialize};

pub(super) use self::learners::{Classifier, StoredClassifier};
use super::kind::{Model, ModelKind};
use crate::mirror::{each, mirror};

#[derive(Serialize, Deserialize)]
pub(super) struct File<C> {
    made_by: String,
    sources: Vec<String>,
    examples: Vec<(String, usize)>,
    kind: Kind<C>,
}

#[derive(Serialize, Deserialize)]
enum Kind<C> {
    Recordings { channels: Vec<String>, chain: Box<Chain<C>> },
    Table { target: String, features: Vec<Feature>, classifier: Box<C> },
}

#[derive(Serialize, Deserialize)]
struct Chain<C> {
    channels: usize,
    unit: Unit,
    needs_rope_setup: bool,
    step: Option<f64>,
    detector: Option<Detector>,
    noise: Option<f64>,
    denoiser: Option<Denoiser>,
    features: FeatureSet,
    classifier: C,
    novelty_bounds: Vec<NoveltyBounds>,
}

mirror!(struct Feature = cordscan_io::Feature { name: String, categories: Vec<String> });
mirror!(enum Unit = chain::Unit { Samples, Seconds, Metres });
mirror!(struct Detector = chain::Detector {
    threshold: f64,
    finest_scale: u8,
    coarsest_scale: u8,
    merge_gap: usize,
    wide_merge_gap: usize,
});
mirror!(enum FeatureSet = chain::FeatureSet { Default, Twelve, TwelveNormalised, BeltPaper, RopePaper });
mirror!(struct NoveltyBounds = chain::NoveltyBounds { low: [f64; 4], high: [f64; 4] });

mirror!(enum Denoiser = signal::Denoiser {
    None,
    DropHighBands(transform: Packet),
    Threshold { transform: Packet, shrinkage: Shrinkage, deviations: f64 },
    Rls(transform: Packet, filter: Rls),
});
mirror!(struct Packet = signal::WaveletPacket { wavelet: Wavelet, boundary: Boundary, level: u32 });
mirror!(enum Wavelet = signal::Wavelet { Haar, Daubechies(order: u8), Symlet(order: u8), Coiflet(order: u8) });
mirror!(enum Boundary = signal::Boundary { Symmetric, Periodic, Periodization });
mirror!(enum Shrinkage = signal::Shrinkage { Hard, Soft });
mirror!(struct Rls = signal::RlsParams { taps: usize, forgetting_factor: f64, regularization: f64 });

impl<C: StoredClassifier> File<C> {
    /// `None` if it can't hold all of the model.
    pub fn of(model: &Model) -> Option<Self> {
        Self::without_reference(model)
            .filter(|_| !model.for_recordings().is_ok_and(|it| it.1.reference.is_some()))
    }

    pub fn without_reference(model: &Model) -> Option<Self> {
        let kind = match &model.kind {
            ModelKind::Recordings { channels, model } => {
                Kind::Recordings { channels: channels.clone(), chain: Box::new(Chain::of(model)?) }
            }
            ModelKind::Table { target, schema, classifier } => Kind::Table {
                target: target.clone(),
                features: each(schema.features.clone()),
                classifier: Box::new(C::of(classifier)?),
            },
            ModelKind::Regression { .. } | ModelKind::Libsvm(_) => return None,
        };
        let Model { made_by, sources, examples, .. } = model;
        Some(Self {
            made_by: made_by.clone(),
            sources: sources.clone(),
            examples: examples.clone(),
            kind,
        })
    }
}

impl<C: StoredClassifier> TryFrom<File<C>> for Model {
    type Error = Error;

    fn try_from(File { made_by, sources, examples, kind }: File<C>) -> Result<Self, Error> {
        let kind = match kind {
            Kind::Recordings { channels, chain } => {
                ModelKind::Recordings { channels, model: Box::new(chain.restore()?) }
            }
            Kind::Table { target, features, classifier } => ModelKind::Table {
                target,
                schema: Schema { features: each(features) },
                classifier: Box::new(classifier.restore()?),
            },
        };
        Ok(Self { made_by, sources, examples, kind, file: None })
    }
}

impl<C: StoredClassifier> Chain<C> {
    fn of(model: &chain::Model) -> Option<Self> {
        let chain::Settings { step, detector, noise, denoiser, features } = model.settings;
        Some(Self {
            channels: model.channels,
            unit: model.unit.into(),
            needs_rope_setup: model.needs_rope_setup,
            step,
            detector: detector.map(Into::into),
            noise,
            denoiser: denoiser.map(Into::into),
            features: features.into(),
            classifier: C::of(&model.classifier)?,
            novelty_bounds: each(model.novelty_bounds.clone()),
        })
    }

    fn restore(self) -> Result<chain::Model, Error> {
        Ok(chain::Model {
            channels: self.channels,
            unit: self.unit.into(),
            needs_rope_setup: self.needs_rope_setup,
            settings: chain::Settings {
                step: self.step,
                detector: self.detector.map(Into::into),
                noise: self.noise,
                denoiser: self.denoiser.map(Into::into),
                features: self.features.into(),
            },
            classifier: self.classifier.restore()?,
            novelty_bounds: each(self.novelty_bounds),
            reference: None,
        })
    }
}
