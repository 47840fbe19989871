//! Format version 1 of the `details` of a register's runs and findings. **These types are the format**: change none
//! of them.

use std::ops::Range;

use bincode::serde::{decode_from_slice, encode_to_vec};
use cordscan_inspect as chain;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure, invalid};
use crate::mirror::{each, mirror};
use crate::model::ClassSize;
use crate::rules::Known;

/// The most that one of them may take in memory.
const MAX_BYTES: usize = 1 << 30;

/// The CRC-32 of the rest, and then bincode's encoding with integers at their full width.
pub(super) fn encode(details: &impl Serialize) -> Result<Vec<u8>> {
    let body = encode_to_vec(details, config()).map_err(|cause| invalid!("{cause}"))?;
    Ok([&crc32fast::hash(&body).to_le_bytes()[..], &body].concat())
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (sum, body) = bytes.split_first_chunk().unwrap_or((&[1; 4], &[]));
    ensure!(*sum == crc32fast::hash(body).to_le_bytes(), "it is damaged; restore it from a backup");
    Ok(decode_from_slice(body, config()).map_err(|cause| invalid!("it is damaged: {cause}"))?.0)
}

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_fixed_int_encoding().with_limit::<MAX_BYTES>()
}

mirror!(struct Place = chain::Place { rows: Range<usize>, along: Range<f64>, metres: Option<Range<f64>> });
mirror!(struct Channel = chain::Channel { name: String, unit: Option<String> });
mirror!(struct Indication = chain::Indication { place: Place, channels: Vec<usize>, snr: f64 });
mirror!(struct Judged = chain::Judged { place: Place, smallest: Vec<Option<f32>>, gain: f64 });
mirror!(struct NotAssessed = chain::NotAssessed { place: Place, channels: Vec<usize>, reason: Reason });
mirror!(struct Levels = chain::Levels { noise: Vec<f64>, strand_wave: Option<(f64, f64)> });
mirror!(struct Count = chain::Count { estimate: f64, low: f64, high: f64, most: f64 });
mirror!(struct Broken = chain::Broken { at_m: f64, count: Count, across_m: Option<f64>, cords: Option<Range<usize>> });
mirror!(enum Lack = chain::Lack { NoModel, OldModel, NoCalibration });
mirror!(enum Act = chain::Act { Confirmed, Corrected, Added, Merged, Rejected, Outdated });
mirror!(enum Reason = chain::Reason {
    Missing, Dead, Clipped, TooShort, Unplaced, BrokenOff, TooNoisy, Weak, UnknownWave, Rough, TooCoarse, OtherSetup,
});
mirror!(struct AreaTrace = chain::AreaTrace {
    positions_m: Vec<f64>,
    rows: Vec<usize>,
    losses: Vec<f64>,
    best_loss: Option<f64>,
    noise: f64,
    is_calibrated: bool,
    gaps: Vec<Range<f64>>,
});
mirror!(struct KeptSignal = chain::KeptSignal {
    start: f64,
    step: f64,
    lag: f64,
    channels: Vec<usize>,
    unit: f64,
    samples: Vec<Vec<i16>>,
});
mirror!(struct Decided = chain::Decided {
    act: Act,
    broken: Option<u32>,
    area_loss: Option<f64>,
    margin: Option<f64>,
    comment: String,
    guess: Option<String>,
    carried_from: Option<String>,
});

/// Without its probability, which no verdict or history goes by.
#[derive(Serialize, Deserialize)]
struct Class {
    nearest: String,
    familiar: bool,
}

impl From<chain::Class> for Class {
    fn from(chain::Class { nearest, familiar, .. }: chain::Class) -> Self {
        Self { nearest, familiar }
    }
}

impl From<Class> for chain::Class {
    fn from(Class { nearest, familiar }: Class) -> Self {
        Self { nearest, familiar, probability: None }
    }
}

/// All of a run but its findings.
#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    /// The model's.
    pub classes: Vec<String>,
    pub asset: Asset,
    channels: Vec<Channel>,
    rows: usize,
    covered: Option<Place>,
    step: f64,
    falling: bool,
    threshold: f64,
    proven: bool,
    reference: std::result::Result<Vec<ClassSize>, Lack>,
    levels: Levels,
    coverage: Vec<Judged>,
    not_assessed: Vec<NotAssessed>,
    indications: Vec<Indication>,
    area: Option<AreaTrace>,
}

/// What the profile and the flags said of it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Asset {
    diameter_m: Option<f64>,
    lay_length_m: Option<f64>,
    wires: Option<u32>,
    cords: Option<u32>,
    is_rope: Option<bool>,
    is_counted: bool,
    pub loop_m: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Finding {
    place: Place,
    channels: Vec<usize>,
    /// Its amplitude, SNR and size, and the magnet's share.
    measures: [f64; 4],
    /// Whether it is unbounded, a splice, a sound one, crowded, and what proves the head.
    flags: [bool; 5],
    passes: usize,
    class: Option<Class>,
    measurement: Option<Measurement>,
    area_loss: Option<f64>,
    review: Option<Decided>,
    signal: Option<KeptSignal>,
}

#[derive(Serialize, Deserialize)]
struct Measurement {
    broken: Count,
    breaks: Vec<Broken>,
    besides: f64,
    misfit: f64,
    splice_ends: Option<f64>,
}

impl Run {
    pub fn new(run: &chain::Inspection, classes: &[String], asset: Asset) -> Self {
        Self {
            classes: classes.to_vec(),
            asset,
            channels: each(run.channels.clone()),
            rows: run.rows,
            covered: run.covered.clone().map(Into::into),
            step: run.step,
            falling: run.falling,
            threshold: run.threshold,
            proven: run.proven,
            reference: run.reference.clone().map(each).map_err(Into::into),
            levels: chain::Levels::usual(&run.levels).into(),
            coverage: each(run.coverage.clone()),
            not_assessed: each(run.not_assessed.clone()),
            indications: each(run.indications.clone()),
            area: run.area.clone().map(Into::into),
        }
    }

    pub fn into_inspection(self) -> chain::Inspection {
        chain::Inspection {
            channels: each(self.channels),
            rows: self.rows,
            covered: self.covered.map(Into::into),
            step: self.step,
            falling: self.falling,
            threshold: self.threshold,
            proven: self.proven,
            reference: self.reference.map(each).map_err(Into::into),
            levels: vec![self.levels.into()],
            coverage: each(self.coverage),
            not_assessed: each(self.not_assessed),
            indications: each(self.indications),
            area: self.area.map(Into::into),
            ..chain::Inspection::default()
        }
    }
}

impl Asset {
    pub fn new(
        Known { diameter_m, lay_length_m, wires, cords, kind, is_counted }: Known,
        loop_m: Option<f64>,
    ) -> Self {
        let is_rope = kind.map(|kind| kind == chain::AssetKind::Rope);
        Self { diameter_m, lay_length_m, wires, cords, is_rope, is_counted, loop_m }
    }

    pub fn known(self) -> Known {
        let Self { diameter_m, lay_length_m, wires, cords, is_rope, is_counted, .. } = self;
        let kind = is_rope
            .map(|is_rope| if is_rope { chain::AssetKind::Rope } else { chain::AssetKind::Belt });
        Known { diameter_m, lay_length_m, wires, cords, kind, is_counted }
    }
}

impl From<chain::Finding> for Finding {
    fn from(it: chain::Finding) -> Self {
        let measurement = |it: chain::Measurement| Measurement {
            broken: it.broken.into(),
            besides: it.besides,
            misfit: it.misfit,
            splice_ends: it.splice_ends,
            breaks: each(it.breaks),
        };
        Self {
            place: it.place.into(),
            channels: it.channels,
            measures: [it.amplitude, it.snr, it.size, it.magnet],
            flags: [it.unbounded, it.splice, it.sound_splice, it.is_crowded, it.proves_the_head],
            passes: it.passes,
            class: it.class.map(Into::into),
            measurement: it.measurement.map(measurement),
            area_loss: it.area_loss,
            review: it.review.map(Into::into),
            signal: it.signal.map(Into::into),
        }
    }
}

impl From<Finding> for chain::Finding {
    fn from(stored: Finding) -> Self {
        let mut it = Self::at(stored.place.into());
        [it.amplitude, it.snr, it.size, it.magnet] = stored.measures;
        [it.unbounded, it.splice, it.sound_splice, it.is_crowded, it.proves_the_head] =
            stored.flags;
        (it.channels, it.passes, it.area_loss) = (stored.channels, stored.passes, stored.area_loss);
        (it.class, it.review) = (stored.class.map(Into::into), stored.review.map(Into::into));
        it.signal = stored.signal.map(Into::into);
        it.measurement = stored.measurement.map(|stored| {
            let mut it = chain::Measurement::default();
            (it.broken, it.breaks) = (stored.broken.into(), each(stored.breaks));
            (it.besides, it.misfit, it.splice_ends) =
                (stored.besides, stored.misfit, stored.splice_ends);
            it
        });
        it
    }
}
