//! Learns how a sound stretch reads, and how large each class does.

use cordscan_signal::detect::SCALES;
use cordscan_signal::{median_of, quantile};

use crate::chain::{LocalWave, total_amplitude};
use crate::coverage::{Cell, ROUGH};
use crate::inspection::names_a_splice;
use crate::place::span;
use crate::{ClassSize, Finding, Inspection, NoveltyBounds, SoundChannel, SoundSplice, SteadyWave};

/// A wave shows the sensitivity only if this share of the cells have it.
const THROUGHOUT: f64 = 0.75;
/// In a channel, it must be this many times the white noise's coefficient, or its amplitude scatters.
const CLEAR_WAVE: f64 = 3.0;
/// The share of training's cells that sets the edge of what is usual, and the room that is left beyond it.
const RARE: f64 = 0.005;
const BEYOND: f64 = 1.5;
/// The share of training's cells or splices that may have had damage which nobody labelled.
const FEW: f64 = 0.1;
/// A splice may be this many times as large or as long as any in training, or as small. It may also be so many
/// deviations from their mean, which one in a hundred exceeds.
const SPLICE_MARGIN: f64 = 1.25;
const SPLICE_DEVIATIONS: f64 = 2.6;
/// Its waves may be this many times as long as any in training. They vary far less than its size.
const WAVE_MARGIN: f64 = 1.1;
/// The least tolerance in one channel of a splice, for gains that drift.
const LEAST_TOLERANCE: f64 = 0.06;

/// The same for a pulse between its steps.
const LEAST_LONE_PULSE: f64 = 0.05;

/// What one cell of a training recording reads.
pub(super) struct Reading {
    /// For each channel, at each scale.
    noise: Vec<[Option<f32>; SCALES as usize]>,
    waves: Vec<LocalWave>,
    pub readings_per_sample: f64,
}

impl Reading {
    pub fn of(cell: &Cell) -> Self {
        let noise = |channel| {
            std::array::from_fn(|scale| Some(cell.noise(channel, scale as u8)?.usual as f32))
        };
        Self {
            noise: (0..cell.channels()).map(noise).collect(),
            waves: cell.waves(),
            readings_per_sample: cell.readings_per_sample(),
        }
    }
}

/// Well above what all but a few cells of training read, such as what is left of a strand wave. It is
/// bounded, since training may have had rough stretches.
pub(super) fn rough_level(channels: &[SoundChannel], cells: &[&Reading], scale: usize) -> f64 {
    let level = |(noise, usual): (&[Option<f32>; SCALES as usize], &SoundChannel)| {
        let ratio = |scale: usize| Some(f64::from(noise[scale]?) / usual.noise[scale]);
        Some(ratio(scale)? / ratio(0)?.max(1.0)).filter(|level| level.is_finite())
    };
    let levels = cells.iter().flat_map(|cell| cell.noise.iter().zip(channels).filter_map(level));
    (BEYOND * quantile(levels, 1.0 - RARE)).clamp(ROUGH, 2.0 * ROUGH)
}

/// Most cells are sound, so the noise is the median over them all. Waves swell where they beat.
pub(super) fn sound_channel(name: String, channel: usize, cells: &[&Reading]) -> SoundChannel {
    let noise = |scale: usize| {
        median_of(cells.iter().filter_map(|cell| cell.noise[channel][scale]).map(f64::from))
    };
    let waves = quantile(cells.iter().map(|cell| total_amplitude(&cell.waves, channel)), 1.0 - FEW);
    SoundChannel { name, noise: (0..SCALES.into()).map(noise).collect(), waves }
}

/// The strongest wave that is there throughout, and one that goes round the ring if there is any.
pub(super) fn steady_wave(channels: &[SoundChannel], cells: &[&Reading]) -> Option<SteadyWave> {
    let follow = |&LocalWave { period, in_phase, .. }: &LocalWave| {
        let own = cells
            .iter()
            .filter_map(|cell| cell.waves.iter().find(|wave| wave.is(period, in_phase)));
        let own = Vec::from_iter(own);
        (own.len() as f64 >= THROUGHOUT * cells.len() as f64).then_some(())?;
        let amplitude = |(at, channel): (usize, &SoundChannel)| {
            let amplitude = median_of(own.iter().map(|wave| wave.amplitudes[at]));
            if amplitude >= CLEAR_WAVE * channel.noise[0] { amplitude } else { 0.0 }
        };
        let amplitudes = Vec::from_iter(channels.iter().enumerate().map(amplitude));
        let pairs = own.iter().flat_map(|wave| wave.amplitudes.iter().zip(&amplitudes));
        Some(SteadyWave {
            least_share: quantile(
                pairs.filter(|(_, usual)| **usual > 0.0).map(|(own, usual)| own / usual),
                RARE,
            ),
            period: median_of(own.iter().map(|wave| wave.period)),
            in_phase,
            amplitudes,
        })
    };
    let candidates = cells.iter().step_by(cells.len() / 16 + 1).flat_map(|cell| &cell.waves);
    let strength = |wave: &SteadyWave| wave.amplitudes.iter().sum::<f64>();
    let steady = candidates.filter_map(follow).filter(|wave| strength(wave) > 0.0);
    steady.max_by(|a, b| b.in_phase.cmp(&a.in_phase).then(strength(a).total_cmp(&strength(b))))
}

/// How large the smallest defect shown could have been, for a finding to just reach the threshold.
pub(super) fn signal(finding: &Finding, run: &Inspection) -> Option<f64> {
    let judged = run.judged_at(&finding.place)?;
    let own = Vec::from_iter(
        finding.channels.iter().filter_map(|&at| judged.smallest[at]).map(f64::from),
    );
    (!own.is_empty())
        .then(|| finding.snr / run.threshold * own.iter().sum::<f64>() / own.len() as f64)
}

/// The least of some values above 0, and their lower quartile.
fn lowest(values: impl Iterator<Item = f64> + Clone) -> [f64; 2] {
    [0.0, 0.25].map(|share| quantile(values.clone().filter(|&value| value > 0.0), share))
}

/// The training events of one class.
pub(super) struct Examples<'a> {
    pub class: &'a str,
    pub events: Vec<&'a Finding>,
    /// Each one's [`signal`].
    pub signals: Vec<f64>,
    pub bounds: &'a NoveltyBounds,
    /// Its labelled defects at which nothing was found.
    pub unseen: usize,
}

impl Examples<'_> {
    /// By their name or, in any language, by their shape.
    pub fn are_splices(&self) -> bool {
        names_a_splice(self.class)
            || 2 * self.events.iter().filter(|event| event.splice).count() > self.events.len()
    }

    /// Those that the recording shows whole.
    fn measured(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.events.iter().copied().filter(|event| !event.unbounded)
    }

    pub fn size(&self, splice: Option<&SoundSplice>) -> ClassSize {
        let [least_amplitude, usual_amplitude] =
            lowest(self.events.iter().map(|event| event.amplitude));
        let [least_signal, usual_signal] = lowest(self.signals.iter().copied());
        let strongest = |sizes: &[f64]| sizes.iter().copied().fold(0.0, f64::max);
        let in_one_channel = lowest(self.measured().map(|event| strongest(&event.channel_sizes)));
        let sizes = self.measured().map(|event| event.size).filter(|&size| size > 0.0);
        // One in ten may be a slip in the labels. More are defects too small for this instrument.
        let is_seen = 10 * self.unseen <= self.events.len() + self.unseen;
        ClassSize {
            name: self.class.to_owned(),
            least_amplitude,
            usual_amplitude,
            least_signal: if self.unseen == 0 { least_signal } else { 0.0 },
            usual_signal: if is_seen { usual_signal } else { 0.0 },
            // Noise can halve one small size, but it averages out over the many defects in a finding.
            least_size: quantile(sizes, FEW) / (1.0 + 2.0 / self.events.len() as f64),
            longest: [self.bounds.high[1], self.bounds.high[3]],
            longest_span: self
                .events
                .iter()
                .map(|event| span(&event.place.along))
                .fold(0.0, f64::max),
            hides_in_a_splice: in_one_channel
                .map(|size| splice.is_some_and(|it| size < it.tolerance * strongest(&it.profile))),
        }
    }
}

pub(super) fn sound_splice(classes: &[&Examples]) -> Option<SoundSplice> {
    let events = Vec::from_iter(classes.iter().flat_map(|class| class.measured()));
    let channels = 0..events.first()?.channel_sizes.len();
    let profile = Vec::from_iter(
        channels.map(|at| median_of(events.iter().map(|event| event.channel_sizes[at]))),
    );
    let fits =
        Vec::from_iter(events.iter().map(|event| SoundSplice::fit(&profile, &event.channel_sizes)));
    // From the median, as one splice in training may have had damage that nobody labelled.
    let tolerance = (2.5 * median_of(fits.iter().map(|fit| fit.1))).max(LEAST_TOLERANCE);
    Some(SoundSplice {
        classes: classes.iter().map(|it| it.class.to_owned()).collect(),
        sizes: usual_range(fits.iter().map(|fit| fit.0)),
        lengths: usual_range(events.iter().map(|event| span(&event.place.along))),
        longest_wave: events.iter().map(|event| event.lengths()[1]).fold(0.0, f64::max)
            + WAVE_MARGIN.ln(),
        lone_pulse: (BEYOND * quantile(events.iter().map(|event| event.lone_pulse), 1.0 - FEW))
            .max(LEAST_LONE_PULSE),
        profile,
        tolerance,
    })
}

/// The range in which the next of some positive values is expected.
fn usual_range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let logs = Vec::from_iter(values.map(f64::ln));
    let (count, sum) = (logs.len() as f64, logs.iter().sum::<f64>());
    let squares: f64 = logs.iter().map(|it| (it - sum / count).powi(2)).sum();
    let reach = SPLICE_DEVIATIONS * (squares / count * (1.0 + count.recip())).sqrt();
    [-1.0, 1.0].map(|sign: f64| {
        let seen = logs.iter().map(|it| sign * it).fold(f64::MIN, f64::max) + SPLICE_MARGIN.ln();
        (sign * seen.max(sign * sum / count + reach)).exp()
    })
}
