//! One finding.

use std::fmt;

use cordscan_leakage::{Count, LiftOff};
use serde::Serialize;

use super::decided::{Act, Decided};
use crate::{BreakScale, Class, Dimensions, KeptSignal, Measurement, Place, breaks_named};

/// One event.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// Where.
    pub place: Place,
    /// The channels that show it most, from 0.
    pub channels: Vec<usize>,
    /// Its largest departure from the baseline after denoising, in the recording's unit.
    pub amplitude: f64,
    /// How many standard deviations of the local noise it reaches, at the scale that suits it best.
    pub snr: f64,
    /// The area under its signal in all channels together, which adds up over the defects in it. It is
    /// at the reference's gain, and 0 without one.
    pub size: f64,
    /// Whether the reference can't bound what it holds: it is longer than any one defect or fits no
    /// breaks, it is a splice unlike the reference's, or the recording ends within it.
    pub unbounded: bool,
    /// Whether it is a splice that reads as the reference's do.
    pub sound_splice: bool,
    /// What a model takes it for; `None` without one.
    pub class: Option<Class>,
    /// Whether it is a belt's splice. If a model has a class with "splice" in its name, that decides.
    /// Otherwise a splice is what most channels show for a quarter of a metre or more.
    pub splice: bool,
    /// Where it is from the last splice before it, unless it is one.
    pub after_splice: Option<AfterSplice>,
    /// Its broken wires or cords; `None` without a calibration.
    pub measurement: Option<Measurement>,
    /// For a loss of metallic area, the greatest in it, in percent.
    pub area_loss: Option<f64>,
    /// The passes of the recording that showed it.
    pub passes: usize,
    /// Its values of the model's [`FeatureSet`](crate::FeatureSet), or of the default one.
    pub features: Vec<f64>,
    /// Its strongest channel, cleaned: the lowest and the highest value of up to 64 equal parts.
    pub waveform: Vec<[f64; 2]>,
    /// The signal around it, if [`Inspector::keeping_signals`](crate::Inspector::keeping_signals) asked for it.
    pub signal: Option<KeptSignal>,
    /// What a person has decided about it.
    pub review: Option<Decided>,
    /// What its asset's register calls it. Defects that have grown together each keep their name.
    pub names: Vec<Name>,
    /// For a sound splice, the share of the reference's field that it shows; at most 1.
    pub magnet: f64,
    /// Whether it peaks at several places across a belt.
    pub is_crowded: bool,
    /// Whether it shows that the head was sensitive, in a run that has no strand wave to show that.
    pub proves_the_head: bool,
    #[serde(skip)]
    pub(crate) dimensions: Dimensions,
    /// Each channel's part of the size at equal gains, until training has used it.
    #[serde(skip)]
    pub(crate) channel_sizes: Vec<f64>,
    /// For one that reaches across the belt, its [lone pulse](crate::measure::Leakage::lone_pulse).
    #[serde(skip)]
    pub(crate) lone_pulse: f64,
    /// Whether the recording ends within it.
    #[serde(skip)]
    pub(crate) is_cut_off: bool,
}

/// What a register calls a defect or a splice, such as D7 or S2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Name {
    /// Whether it is a splice's.
    pub splice: bool,
    /// From 1, among those of its kind.
    pub number: usize,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.splice { 'S' } else { 'D' }, self.number)
    }
}

/// Something that came just short of the threshold.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Indication {
    /// Where.
    pub place: Place,
    /// The channels that show it most, from 0.
    pub channels: Vec<usize>,
    /// How many standard deviations of the local noise it reaches.
    pub snr: f64,
}

impl Finding {
    /// A stretch of some class that is no single event.
    pub(crate) fn stretch(place: Place, channels: Vec<usize>, class: &str) -> Self {
        let mut finding = Self::at(place);
        (finding.channels, finding.class) = (channels, Some(Class::known(class)));
        finding
    }

    /// One of which only the place is known, so that nothing bounds it.
    pub fn at(place: Place) -> Self {
        Self {
            place,
            channels: Vec::new(),
            amplitude: 0.0,
            snr: 0.0,
            size: 0.0,
            unbounded: true,
            sound_splice: false,
            class: None,
            splice: false,
            after_splice: None,
            measurement: None,
            area_loss: None,
            passes: 1,
            features: Vec::new(),
            waveform: Vec::new(),
            signal: None,
            review: None,
            names: Vec::new(),
            proves_the_head: false,
            dimensions: [0.0; 4],
            channel_sizes: Vec::new(),
            lone_pulse: 0.0,
            is_crowded: false,
            magnet: 1.0,
            is_cut_off: false,
        }
    }

    /// Counts its wires or cords, and lets that say whether it is bounded.
    pub(crate) fn count(&mut self, scale: &BreakScale, lift_off: &LiftOff, magnet: f64) {
        let Some(measurement) = &mut self.measurement else { return };
        measurement.count(scale, lift_off, magnet);
        self.sound_splice = measurement.is_sound_splice(scale);
        self.unbounded =
            self.is_cut_off || !measurement.is_bounded() || self.splice != self.sound_splice;
    }

    /// Its measurement, unless it is a splice that isn't understood: those cord ends are no count of damage.
    pub fn measured(&self) -> Option<&Measurement> {
        self.measurement.as_ref().filter(|it| !self.splice || it.splice_ends.is_some())
    }

    /// Its broken wires or cords, by a person's count or else by the fit's. The upper ends are infinite if nothing
    /// bounds them.
    pub fn broken(&self) -> Option<Count> {
        let open = |count: Count| Count { high: f64::INFINITY, most: f64::INFINITY, ..count };
        let fitted =
            self.measured().map(|it| if self.unbounded { open(it.broken) } else { it.broken });
        let Some((decided, counted)) = self.review.as_ref().and_then(|it| {
            let named =
                || breaks_named(&self.class.as_ref()?.nearest).filter(|_| it.margin.is_some());
            Some((it, f64::from(it.broken.or_else(named)?)))
        }) else {
            return fitted;
        };
        let most = (counted * decided.margin.unwrap_or(1.0)).floor();
        let exact = Count { estimate: counted, low: counted, high: most, most };
        Some(match (decided.margin, fitted) {
            (Some(_), _) => exact,
            (None, None) => open(exact),
            (None, Some(Count { estimate, low, high, most })) => {
                let [estimate, low, high, most] =
                    [estimate, low, high, most].map(|it| it.max(counted));
                Count { estimate, low, high, most }
            }
        })
    }

    /// Whether the signal shows it, and not only a person.
    pub fn has_signal(&self) -> bool {
        !self.channels.is_empty()
    }

    /// Whether it is distributed damage or a loss of area, in a run whose events have kept their signals.
    pub fn is_stretch(&self) -> bool {
        self.has_signal() && self.signal.is_none()
    }

    /// Whether a person has said that it is no defect.
    pub fn is_rejected(&self) -> bool {
        self.review.as_ref().is_some_and(|it| it.act == Act::Rejected)
    }

    /// Whether a person has said no more of it than the model did.
    pub fn is_only_confirmed(&self) -> bool {
        let class = self.class.as_ref().map(|class| class.name());
        let is_bare = |it: &Decided| it.margin.is_none() && it.guess.as_deref() == class;
        self.review
            .as_ref()
            .is_some_and(|it| matches!(it.act, Act::Confirmed | Act::Corrected) && is_bare(it))
    }

    /// The logarithms of its length and of one wave's.
    pub(crate) fn lengths(&self) -> [f64; 2] {
        [self.dimensions[1], self.dimensions[3]]
    }

    /// The lag at which its autocorrelation is one half, in samples: about a sixth of a wave.
    pub(crate) fn wavelength(&self) -> f64 {
        self.dimensions[3].exp()
    }
}

/// A place as a crew finds it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AfterSplice {
    /// The number of the splice before it.
    pub splice: usize,
    /// From that splice's centre.
    pub metres: f64,
}

impl AfterSplice {
    /// `splices` are numbers and rising positions. On a loop, the last also comes before the first.
    pub(crate) fn among(
        splices: &[(usize, f64)],
        at: f64,
        loop_length: Option<f64>,
    ) -> Option<Self> {
        let last_before = |at: f64| {
            let (splice, position) = splices[..splices.partition_point(|it| it.1 <= at)].last()?;
            Some(Self { splice: *splice, metres: at - position })
        };
        last_before(at).or_else(|| last_before(at + loop_length?))
    }
}
