//! How a sound stretch reads, and how large a defect does. A pass is measured against this.

use serde::{Deserialize, Serialize};

use crate::chain::LocalWave;
use crate::{AssetKind, Channel, Layout};

/// A lift-off or a diameter may differ by this share, which changes a defect's size by about as much.
const SAME_LENGTH: f64 = 0.05;

/// Defects may read this many times smaller than the smallest in training, or longer than the longest: neighbours
/// cancel in part, and noise takes some of a weak one.
pub(crate) const MARGIN: f64 = 1.25;

/// A quarter of the field may be lost, and is allowed for in the sizes.
const WEAKEST_MAGNET: f64 = 0.75;

/// A pulse is about this many times as high as its coefficient, at the scale that suits it.
pub(crate) const HEIGHT_PER_COEFFICIENT: f64 = 3.0;

/// What training has seen of one instrument. Signals are in the recording's unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    /// The detector's scale at which the defects show best.
    pub scale: u8,
    /// One for each channel.
    pub channels: Vec<SoundChannel>,
    /// How many times its noise a channel must read at that scale to be rough.
    pub rough_level: f64,
    /// The readings that were averaged into one sample.
    pub readings_per_sample: f64,
    /// The steady wave that shows the sensors' sensitivity, if there is one.
    pub wave: Option<SteadyWave>,
    /// One for each class of damage.
    pub classes: Vec<ClassSize>,
    /// How the splices read, if there were any.
    pub splice: Option<SoundSplice>,
    /// The lift-off, if it was given.
    pub lift_off_m: Option<f64>,
    /// The rope's diameter, if it was given.
    pub diameter_m: Option<f64>,
}

/// One channel over a sound stretch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SoundChannel {
    /// Its name; `ch` and its number, if the recording gave it none.
    pub name: String,
    /// The deviation of its noise at each of the detector's scales, from the finest.
    pub noise: Vec<f64>,
    /// The amplitude of all its steady waves together, which one cell in ten exceeds.
    pub waves: f64,
}

/// A wave that was there throughout: a rope's strand wave or, failing that, the hum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SteadyWave {
    /// In the axis's unit.
    pub period: f64,
    /// Whether all channels swing together. It may then be hum, which says nothing of the magnet.
    pub in_phase: bool,
    /// In each channel; 0 where it is too faint to go by.
    pub amplitudes: Vec<f64>,
    /// The share of that to which it fell in training, as it does where it beats with the hum.
    pub least_share: f64,
}

/// How large a class of damage reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassSize {
    /// The class.
    pub name: String,
    /// Its least amplitude.
    pub least_amplitude: f64,
    /// The amplitude that three in four of its defects exceed.
    pub usual_amplitude: f64,
    /// The [smallest defect shown](crate::Judged::smallest) at which its faintest just reaches the threshold;
    /// 0 if training missed any.
    pub least_signal: f64,
    /// The same for three in four of its defects; 0 if training missed many.
    pub usual_signal: f64,
    /// The [size](crate::Finding::size) that nine in ten of its defects exceed, less a margin for having seen few.
    pub least_size: f64,
    /// The most that one defect of it may have of the two [dimensions](crate::Dimensions) along the run.
    pub longest: [f64; 2],
    /// The length of its longest finding, in the axis's unit.
    pub longest_span: f64,
    /// Whether its faintest is within a splice's tolerance, and whether one in four is.
    pub hides_in_a_splice: [bool; 2],
}

/// How a sound splice reads. Every cord ends in it once, so its leakage is spread evenly across the belt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SoundSplice {
    /// The classes that are splices.
    pub classes: Vec<String>,
    /// Each channel's part of its size.
    pub profile: Vec<f64>,
    /// The least and the most times that profile that one may be.
    pub sizes: [f64; 2],
    /// The least and the most length, in the axis's unit.
    pub lengths: [f64; 2],
    /// The most [dimension](crate::Dimensions) of one wave, which grows with the lift-off.
    pub longest_wave: f64,
    /// The highest pulse that only a few channels may show, as a share of its peak.
    pub lone_pulse: f64,
    /// The most that a channel may depart from the profile, as a share of the strongest channel.
    pub tolerance: f64,
}

impl Reference {
    /// Whether its parts fit together, for a model with so many channels.
    pub(crate) fn is_sound(&self, channels: usize) -> bool {
        let positive =
            |values: &[f64]| values.iter().all(|value| *value >= 0.0 && value.is_finite());
        let per_channel = |values: &Vec<f64>| values.len() == channels && positive(values);
        self.scale <= crate::chain::COARSEST_DEFECT_SCALE
            && self.channels.len() == channels
            && self.channels.iter().all(|it| positive(&it.noise) && positive(&[it.waves]))
            && self.wave.iter().all(|wave| per_channel(&wave.amplitudes))
            && self.splice.iter().all(|splice| per_channel(&splice.profile))
            && self.classes.iter().all(|class| {
                positive(&[
                    class.least_amplitude,
                    class.usual_amplitude,
                    class.least_signal,
                    class.usual_signal,
                    class.least_size,
                ])
            })
    }

    /// Whether these are its channels. Those without names of their own could be any.
    pub(crate) fn has_channels(&self, channels: &[Channel]) -> bool {
        let [own, other]: [Vec<String>; 2] = [
            self.channels.iter().map(|it| it.name.to_lowercase()).collect(),
            channels.iter().map(|it| it.name.to_lowercase()).collect(),
        ];
        let is_number = |name: &String| {
            name.strip_prefix("ch").is_some_and(|rest| rest.parse::<usize>().is_ok())
        };
        own == other || own.iter().all(is_number) || other.iter().all(is_number)
    }

    /// Whether a recording has its lift-off and diameter, where both give them, and is no rope if it is a belt's.
    pub(crate) fn has_setup(&self, layout: &Layout) -> bool {
        let pairs = [
            self.lift_off_m.zip(layout.lift_off()),
            self.diameter_m.zip(layout.rope.map(|it| it.diameter_m)),
        ];
        let is_rope = layout.rope.is_some() || layout.asset == Some(AssetKind::Rope);
        !(is_rope && self.splice.is_some())
            && pairs
                .into_iter()
                .flatten()
                .all(|(own, other)| (other / own - 1.0).abs() <= SAME_LENGTH)
    }

    /// Whether it is a rope's, by a wave that goes round the ring.
    pub(crate) fn has_strand_wave(&self) -> bool {
        self.wave.as_ref().is_some_and(|wave| !wave.in_phase)
    }

    pub(crate) fn is_splice_class(&self, class: &str) -> bool {
        self.splice.iter().flat_map(|splice| &splice.classes).any(|own| own == class)
    }
}

impl SteadyWave {
    /// Itself, among the waves at some place.
    pub(crate) fn among<'a>(&self, waves: &'a [LocalWave]) -> Option<&'a LocalWave> {
        let of_kind = |in_phase| waves.iter().find(|wave| wave.is(self.period, in_phase));
        // Noise can put a faint hum out of phase, but no hum may pass for a strand wave.
        of_kind(self.in_phase).or_else(|| of_kind(false))
    }
}

impl ClassSize {
    /// As it reads in a field that is so many times as strong.
    pub(crate) fn times(&self, share: f64) -> Self {
        Self {
            least_amplitude: share * self.least_amplitude,
            usual_amplitude: share * self.usual_amplitude,
            least_signal: share * self.least_signal,
            usual_signal: share * self.usual_signal,
            least_size: share * self.least_size,
            ..self.clone()
        }
    }
}

impl SoundSplice {
    /// How many times `profile` some channels' sizes are, and the most that one departs from that.
    pub(crate) fn fit(profile: &[f64], sizes: &[f64]) -> (f64, f64) {
        let strongest = profile.iter().copied().fold(0.0, f64::max);
        let pairs = || profile.iter().zip(sizes);
        let ratios = pairs()
            .filter(|(usual, _)| **usual >= strongest / 2.0)
            .map(|(usual, size)| size / usual);
        let times = cordscan_signal::median(&mut Vec::from_iter(ratios));
        let departure =
            pairs().map(|(usual, size)| (size - times * usual).abs()).fold(0.0, f64::max);
        (times, departure / (times * strongest))
    }

    /// `None` unless an event of this length and wave, with these sizes in its channels, is such a splice. One
    /// that is fainter than the faintest may be under a weaker magnet, so this gives that share; at most 1.
    pub(crate) fn strength_of(&self, length: f64, wave: f64, sizes: &[f64]) -> Option<f64> {
        let (times, departure) = Self::fit(&self.profile, sizes);
        let ([least, most], [shortest, longest]) = (self.sizes, self.lengths);
        let is_like = (shortest..=longest).contains(&length)
            && wave <= self.longest_wave
            && (WEAKEST_MAGNET * least..=most).contains(&times)
            && departure <= self.tolerance;
        is_like.then(|| (times / least).min(1.0))
    }
}
