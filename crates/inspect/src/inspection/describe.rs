//! From an event to a finding: it is measured, classified, and set beside the reference.

use super::findings::Finding;
use super::splices::{has_splice_shape, names_a_splice};
use crate::chain::{Event, shows_splices};
use crate::measure::{self, Leakage, UsualNoise, peaks_across};
use crate::place::span;
use crate::reference::MARGIN;
use crate::{ClassSize, DISTRIBUTED, Error, Layout, Model, NotAssessed, Reference, Settings};

/// All but the faintest defects have this share of the least size in one channel.
const LEAST_PEAK: f64 = 0.5;

/// What a recording's events are described with.
pub(super) struct Describer<'a> {
    pub layout: Layout,
    pub settings: Settings,
    pub model: Option<&'a Model>,
    /// The scale at which to measure their leakage, if at all.
    pub scale: Option<u8>,
    pub step: f64,
    /// Each channel's against the others, from the first tile with a live one.
    pub gains: Option<Vec<f64>>,
    /// The same from the latest tile, and more exactly, for the sizes.
    pub latest_gains: Vec<f64>,
    pub latest_noise: Vec<UsualNoise>,
}

impl Describer<'_> {
    /// `gain` is the signal's strength against the reference's.
    pub fn finding(&self, event: &Event, gain: f64) -> Result<Finding, Error> {
        let signal = measure::clean(
            event,
            self.gains.as_deref().unwrap_or_default(),
            self.settings.denoiser,
        )?;
        let rope =
            self.layout.rope.filter(|_| self.model.is_none_or(|model| model.needs_rope_setup));
        let features = self.settings.features.values(&signal, self.step, rope)?;
        let dimensions = signal.dimensions();
        let class = self.model.map(|model| model.classify(&features, &dimensions)).transpose()?;

        let reference = self.model.and_then(|model| model.reference.as_ref());
        let shaped = !reference.is_some_and(Reference::has_strand_wave)
            && has_splice_shape(event, &signal, &self.layout, self.step);
        let classes = self.model.map_or(&[][..], Model::classes);
        let knows_splices = classes.iter().any(|class| names_a_splice(class));
        let splice = match &class {
            // An unusual splice is still a landmark, if it has a splice's shape.
            Some(class) if knows_splices && event.place.metres.is_some() => {
                names_a_splice(&class.nearest) && (class.familiar || shaped)
            }
            _ => shaped,
        };
        let leakage = self.scale.and_then(|scale| Leakage::of(event, scale));
        let sizes = leakage.as_ref().and_then(|it| it.sizes(&self.latest_noise));
        let lone_pulse = leakage.as_ref().filter(|_| event.wide).map(Leakage::lone_pulse);
        let is_cut_off = event.inside.start == 0 || event.inside.end == event.surroundings[0].len();
        let mut finding = Finding {
            lone_pulse: lone_pulse.unwrap_or(0.0),
            channels: event.detected.channels.clone(),
            amplitude: signal.amplitude,
            snr: event.detected.snr,
            size: sizes.iter().flatten().sum::<f64>() / gain,
            unbounded: self.scale.is_some() && sizes.is_none(),
            class,
            splice,
            is_cut_off,
            features,
            waveform: signal.outline(),
            dimensions,
            channel_sizes: sizes
                .iter()
                .flatten()
                .zip(&self.latest_gains)
                .map(|(size, gain)| size / gain)
                .collect(),
            ..Finding::at(event.place.clone())
        };
        if let Some(reference) = reference {
            self.set_beside(&mut finding, reference, leakage.as_ref());
        }
        Ok(finding)
    }

    fn set_beside(&self, finding: &mut Finding, reference: &Reference, leakage: Option<&Leakage>) {
        let sizes = std::mem::take(&mut finding.channel_sizes);
        let is_splice =
            finding.class.as_ref().is_some_and(|class| reference.is_splice_class(&class.nearest));
        if let (true, Some(splice)) = (is_splice, &reference.splice) {
            let strength =
                splice.strength_of(span(&finding.place.along), finding.lengths()[1], &sizes);
            let strength = strength
                .filter(|_| !finding.unbounded && finding.lone_pulse <= splice.lone_pulse)
                .filter(|_| !leakage.is_some_and(|it| it.has_odd_pulse(&self.latest_noise)));
            (finding.sound_splice, finding.magnet) = (strength.is_some(), strength.unwrap_or(1.0));
        }
        // A rope's channels may be several rings, each of which has its peak.
        if shows_splices(&self.layout) && !reference.has_strand_wave() {
            let least = reference.classes.iter().map(|class| class.least_size).reduce(f64::min);
            finding.is_crowded = peaks_across(&sizes, LEAST_PEAK * least.unwrap_or(0.0)) > 1;
        }
        let [length, wave] = finding.lengths();
        // Noise that the denoiser leaves lengthens a faint defect, though not the extent that the detector gives it.
        let clear_length = |class: &ClassSize| {
            let is_short = span(&finding.place.along) <= MARGIN * class.longest_span;
            leakage.filter(|_| is_short)?.length(&self.latest_noise)
        };
        let fits = |class: &ClassSize| {
            let is_short = |length: f64| length <= class.longest[0];
            wave <= class.longest[1]
                && (is_short(length) || clear_length(class).is_some_and(is_short))
        };
        let is_one_defect = !finding.splice && reference.classes.iter().any(fits);
        finding.unbounded |= !(finding.sound_splice || is_one_defect);
    }
}

/// The finding for a rough stretch, with its amplitude and its SNR.
pub(super) fn distributed(
    NotAssessed { place, channels, .. }: &NotAssessed,
    [amplitude, snr]: [f64; 2],
) -> Finding {
    Finding { amplitude, snr, ..Finding::stretch(place.clone(), channels.clone(), DISTRIBUTED) }
}
