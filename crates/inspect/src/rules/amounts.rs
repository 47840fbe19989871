//! What each finding adds to a window: an estimate, and the most that it may.
//!
//! The estimate goes by its class. The most goes by its size, as if it were made of the smallest defects
//! that training saw. So the largest class means "at least", and a wrong class passes nothing. With a
//! calibration, both go by its fitted breaks.

use cordscan_signal::median_of;

use super::quantity::{Amount, Quantity};
use super::verdict::Cause;
use crate::coverage::SURE_TO_SHOW;
use crate::place::span;
use crate::reference::MARGIN;
use crate::scale::ONE_BREAK;
use crate::{
    Broken, ClassSize, Finding, Indication, Inspection, Measurement, NOT_A_DEFECT, Splice,
};

/// A head that has lost more than this shows it in its splices, its waves or its noise.
const WEAKEST_UNNOTICED: f64 = 0.5;

/// So many defects can lie too near each other to read as more than one.
const AS_ONE: f64 = 2.0;

/// A break may lie this far from where it was fitted.
const PLACE_ERROR_M: f64 = 0.005;

impl Quantity {
    pub(super) fn of_splices(&self, splices: &[Splice]) -> Vec<Amount> {
        let amount = |splice: &Splice| {
            let at = splice.position_m.or(splice.base_m).unwrap_or_default();
            // A measured one is in a window if its centre is.
            let reach = if splice.elongation.is_some() { 0.0 } else { splice.length_m / 2.0 };
            let unit = if *self == Self::Elongation { 1.0 } else { splice.length_m };
            Amount {
                place: at - reach..at + reach,
                estimate: splice.elongation.map_or(0.0, |it| it.metres / unit),
                most: splice
                    .elongation
                    .map(|it| (it.metres + it.uncertainty_m) / unit)
                    .ok_or(Cause::Unmeasured),
            }
        };
        splices.iter().map(amount).collect()
    }

    /// Those of the findings, of what the model dismissed, and of where a defect may not have shown.
    pub(super) fn of_run(&self, run: &Inspection, window_m: f64) -> Vec<Amount> {
        let magnet = run.findings.iter().map(|it| it.magnet).fold(1.0, f64::min);
        let gain = magnet.min(gain_by_sizes(run));
        let classes = Vec::from_iter(run.reference.iter().flatten().map(|it| it.times(gain)));
        let counted = classes
            .iter()
            .filter_map(|class| Some((class, self.weight(Some(&class.name))?)))
            .filter(|it| it.1 > 0.0);
        let counted = Vec::from_iter(counted);
        let of_finding = |finding: &Finding| {
            let class = finding.class.as_ref();
            let estimate = match class.map(|class| (class.name(), class.familiar)) {
                Some((_, false) | (NOT_A_DEFECT, _)) => Some(0.0),
                class => self.weight(class.map(|(name, _)| name)),
            };
            let most = match (estimate, &run.reference) {
                // The whole run needs review.
                (_, Err(_)) => Ok(0.0),
                (Some(estimate), _) => {
                    bounded(finding).map(|()| self.most(finding, estimate, &counted))
                }
                (None, _) => bounded(finding).and(Err(Cause::Unbounded)),
            };
            Amount { place: finding.place.along.clone(), estimate: estimate.unwrap_or(0.0), most }
        };
        let findings = run.findings.iter().chain(&run.dismissed).flat_map(|it| {
            let by_signal = match (self, &it.measurement) {
                (Self::Broken(all), Some(measured)) => of_breaks(it, measured, *all),
                (Self::Broken(_), None) => Vec::new(),
                _ => vec![of_finding(it)],
            };
            self.as_decided(it, by_signal, &classes)
        });
        let findings = Vec::from_iter(findings);
        // A faint defect on a splice's step reads as one more cord end. Where usual ones do, `most` allows for it.
        let hides = |(class, _): &&(&ClassSize, f64)| class.hides_in_a_splice == [true, false];
        let hidden = counted.iter().filter(hides).map(|(_, weight)| *weight).reduce(f64::max);
        let is_counted = |it: &Finding| it.review.as_ref().is_some_and(|it| it.margin.is_some());
        let splices = run.findings.iter().filter(|it| it.sound_splice && !is_counted(it));
        let in_splices = splices
            .filter_map(|it| Some(Amount::at_most(&it.place, Ok(hidden? + beside(it, &findings)))));
        let unseen = unseen(run, &counted, in_splices.collect(), window_m);
        findings.into_iter().chain(unseen).collect()
    }

    /// `counted` are the classes of damage that add anything, each with what one defect adds.
    fn most(&self, finding: &Finding, estimate: f64, counted: &[(&ClassSize, f64)]) -> f64 {
        if let (Self::Findings(_), Some(measured)) = (self, &finding.measurement) {
            let places = measured.breaks.iter().filter(|it| it.count.most >= 0.5).count();
            return (places as f64
                + measured.besides
                + if finding.splice { estimate } else { 0.0 })
            .max(estimate);
        }
        let largest = |of: &dyn Fn(&ClassSize) -> f64| {
            let trained = counted.iter().filter(|(class, _)| class.name != ONE_BREAK);
            trained.map(|(class, weight)| weight * of(class)).fold(0.0, f64::max)
        };
        let is_unknown = finding.class.as_ref().is_some_and(|class| !class.familiar);
        if finding.sound_splice {
            let own = self.weight(finding.class.as_ref().map(|class| class.nearest.as_str()));
            return own.unwrap_or(0.0) + largest(&|class| f64::from(class.hides_in_a_splice[1]));
        }
        let by_size =
            |class: &ClassSize| MARGIN * finding.size / class.least_size.max(f64::MIN_POSITIVE);
        let is_one = |class: &ClassSize| {
            !(is_unknown || finding.is_crowded)
                && span(&finding.place.along) <= MARGIN * class.longest_span
        };
        // One large defect is higher than a small one, and several are broader too.
        let as_one = |class: &ClassSize| {
            (by_size(class) * class.least_amplitude / finding.amplitude).round().max(AS_ONE)
        };
        let most = match self {
            Self::Findings(wanted) => largest(&|class| match by_size(class).floor().max(1.0) {
                _ if MARGIN * finding.amplitude < class.least_amplitude => 0.0,
                count if is_one(class) => {
                    count.min(if wanted.is_some() { as_one(class) } else { 1.0 })
                }
                count => count.max(if finding.is_crowded { 2.0 } else { 1.0 }),
            }),
            _ => largest(&by_size),
        };
        let one_defect =
            counted.iter().map(|(_, weight)| *weight).reduce(f64::min).filter(|_| is_unknown);
        most.max(estimate).max(one_defect.unwrap_or(0.0))
    }
}

/// The most that lies within its own length of a splice. Damage that comes up to one may go on in it.
fn beside(splice: &Finding, amounts: &[Amount]) -> f64 {
    let (own, reach) = (&splice.place.along, span(&splice.place.along));
    let is_beside = |it: &&Amount| {
        let apart = (it.place.start - own.end).max(own.start - it.place.end);
        (0.0..reach).contains(&apart)
    };
    amounts.iter().filter(is_beside).map(|it| it.most.unwrap_or(0.0)).sum()
}

/// If most of a run's defects are smaller than training's smallest, its head may be weaker or further off, by up
/// to this share.
fn gain_by_sizes(run: &Inspection) -> f64 {
    let least = run
        .reference
        .iter()
        .flatten()
        .map(|class| class.least_size)
        .filter(|&it| it > 0.0)
        .reduce(f64::min);
    let sizes = Vec::from_iter(
        run.findings.iter().filter(|it| !it.splice && !it.unbounded).map(|it| it.size),
    );
    match least {
        Some(least) if sizes.len() > 2 => {
            (median_of(sizes.into_iter()) / least).clamp(WEAKEST_UNNOTICED, 1.0)
        }
        _ => 1.0,
    }
}

/// Or why nothing bounds what a finding holds.
pub(super) fn bounded(finding: &Finding) -> Result<(), Cause> {
    match (finding.unbounded, finding.splice) {
        (true, true) => Err(Cause::UnusualSplice),
        (true, false) => Err(Cause::Unbounded),
        (false, _) => Ok(()),
    }
}

/// Each break at its own place, and what else the finding may hold.
fn of_breaks(finding: &Finding, measured: &Measurement, all: f64) -> Vec<Amount> {
    let most = bounded(finding).map(|()| measured.besides / all);
    let besides = Amount { place: finding.place.along.clone(), estimate: 0.0, most };
    // A splice that isn't understood may be sound, and then its cord ends are no estimate of damage.
    let breaks = finding.measured().into_iter().flat_map(|it| &it.breaks);
    // Errors don't all go one way, so the breaks share out what the whole finding may hold.
    let spare = |it: &Broken| (it.count.most - it.count.estimate).max(0.0);
    let spares: f64 = measured.breaks.iter().map(spare).sum();
    let share = ((measured.broken.most - measured.broken.estimate) / spares).min(1.0);
    let amount = |it: &Broken| {
        let most = it.count.estimate + if spares > 0.0 { share.sqrt() * spare(it) } else { 0.0 };
        Amount {
            place: it.at_m - PLACE_ERROR_M..it.at_m + PLACE_ERROR_M,
            estimate: it.count.estimate / all,
            most: Ok(most / all),
        }
    };
    breaks.map(amount).chain([besides]).collect()
}

/// What may be there though it isn't among the findings.
///
/// Where the faintest defect that counts may fall short of the threshold, an indication may be one. Where
/// it may not show at all, though three in four do, a window may hold one more. Where fewer show, nothing
/// bounds the sum. `marginal` are other places at which one may not show.
fn unseen(
    run: &Inspection,
    counted: &[(&ClassSize, f64)],
    mut marginal: Vec<Amount>,
    window_m: f64,
) -> Vec<Amount> {
    // The most that one defect adds, of the classes whose signal is below a level.
    let below = |level: f64, signal: fn(&ClassSize) -> f64| {
        counted
            .iter()
            .filter(|(class, _)| signal(class) < level)
            .map(|(_, weight)| *weight)
            .reduce(f64::max)
    };
    let (amount, mut amounts) = (Amount::at_most, Vec::new());
    for stretch in &run.coverage {
        let level = SURE_TO_SHOW * stretch.worst();
        match (below(level, |class| class.usual_signal), below(level, |class| class.least_signal)) {
            (Some(_), _) => amounts.push(amount(&stretch.place, Err(Cause::MayBeHidden))),
            (None, one) => marginal.extend(one.map(|one| amount(&stretch.place, Ok(one)))),
        }
    }
    marginal.sort_by(|a, b| a.place.start.total_cmp(&b.place.start));
    marginal.dedup_by(|next, last| {
        let in_one_window = next.place.start - last.place.end <= window_m;
        if in_one_window {
            (last.place.end, last.most) = (
                last.place.end.max(next.place.end),
                last.most.and_then(|own| Ok(own.max(next.most?))),
            );
        }
        in_one_window
    });
    let indicated = run.indications.iter().filter_map(|Indication { place, snr, .. }| {
        // One that reached the threshold, but fits no break, may be one all the same.
        let level = if *snr >= run.threshold {
            f64::INFINITY
        } else {
            MARGIN * run.judged_at(place)?.worst()
        };
        Some(amount(place, Ok(below(level, |class| class.least_signal)?)))
    });
    amounts.into_iter().chain(marginal).chain(indicated).collect()
}
