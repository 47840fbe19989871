//! Finds how many breaks a signal holds: it adds one while the residual calls for it, refits its
//! neighbours with it, and drops any that the others have made needless.
//!
//! This is matching pursuit (Mallat and Zhang, IEEE Transactions on Signal Processing 41, 1993) with
//! continuous parameters. Each step is local, so the time grows with the number of breaks.

use std::collections::BTreeSet;

use crate::field::{AT, DEPTH, GAP_SQUARED, MOMENT, PARAMS, Params, SIDE, WIDTH_SQUARED};
use crate::patch::{Freedom, Patch};
use crate::pulses::{Pulses, dot};
use crate::scene::{Scene, noise_variance};

/// What a break must lower χ² by. Noise alone does that with six parameters once in 25,000 tries.
const PENALTY: f64 = 30.0;
/// The most breaks that are counted: so many, and so many more in each lift-off of length for each sensor of a
/// ring or row. More are too mingled for a range, and far past any limit. A splice's ends may be denser.
const MOST: (f64, f64) = (16.0, 0.04);
const MOST_ENDS: f64 = 0.25;

/// A break may lie so many lift-offs from where its pulse stands out most.
const SEED_REACH: f64 = 2.0;
/// Breaks whose fields are this many times as strong apart as together only mimic something else. In a
/// row, end to end, they cancel to a half.
const MOST_CANCELLING: f64 = 3.0;

/// The error of a splice's ends, which aren't refitted, is so many times that of other sources.
const FIXED_ERROR: f64 = 3.0;

/// A search for the breaks in a scene.
pub(crate) struct Pursuit<'a> {
    pub scene: Scene<'a>,
    pulses: Pulses,
    /// The share of a break's field that the model may miss.
    tolerance: f64,
    /// The breaks that couldn't be parted in two, and have had no new neighbour since.
    whole: BTreeSet<usize>,
}

impl<'a> Pursuit<'a> {
    pub fn new(scene: Scene<'a>, tolerance: f64) -> Self {
        Self { pulses: Pulses::new(&scene), scene, tolerance, whole: BTreeSet::new() }
    }

    /// The χ² that one break takes off the strongest pulse.
    pub fn first_match(&self) -> Option<f64> {
        let (bin, channel) = self.pulses.strongest()?;
        let mut seed = [self.seed(bin, channel)?.0];
        let patch = self.scene.patch(&[], &seed)?;
        Some(patch.linearise(&[]).cost - patch.refine(&mut seed).cost)
    }

    /// The χ² that is left, with a penalty for each break.
    pub fn cost(&self) -> f64 {
        let whole = self.scene.patch_on(0..self.pulses.highest.len(), self.scene.live_channels());
        whole.map_or(0.0, |it| it.linearise(&[]).cost) + PENALTY * self.scene.sources.len() as f64
    }

    /// Returns whether it found all that it could, and not more breaks than the signal can tell apart.
    pub fn run(&mut self) -> bool {
        self.run_up_to(usize::MAX)
    }

    /// The same, and gives up past so many breaks.
    pub fn run_up_to(&mut self, limit: usize) -> bool {
        let Scene { head, grid, .. } = self.scene;
        let in_a_row =
            head.sensors.iter().filter(|it| it.component == head.sensors[0].component).count();
        let lift_offs = self.pulses.highest.len() as f64 * grid.step / head.lift_off;
        let each = if self.scene.freedom == Freedom::Whole { MOST.1 } else { MOST_ENDS };
        let most = limit.min((MOST.0 + each * lift_offs * in_a_row as f64) as usize);
        for tries in 0.. {
            let Some((bin, channel)) = self.pulses.strongest() else { break };
            if self.scene.sources.len() > most || tries >= 20 * most {
                return false;
            }
            if self.add(bin, channel).is_none() {
                self.pulses.give_up(&self.scene, bin, channel);
            }
        }
        let mut at = 0;
        while self.scene.sources.len() > 1 && at < self.scene.sources.len() {
            at += usize::from(self.settle(at).is_none());
        }
        true
    }

    /// The break near a pulse that matches the residual best, and the χ² that it takes off.
    fn seed(&self, bin: usize, channel: usize) -> Option<(Params, f64)> {
        let (scene, head) = (&self.scene, self.scene.head);
        let (lift, under) = (head.lift_off, head.sensors[channel].side);
        let middle = head.point(scene.place(bin), under, 1.0, lift);
        let mut channels = scene.channels_near(&[middle]);
        channels.retain(|it| {
            head.across(under, head.sensors[it.0].side).abs() <= (2.1 * head.pitch()).max(lift)
        });
        let patch = scene.patch_on(scene.bins_near(&[middle], 5.0), channels)?;
        let (target, bins) = (patch.projected(&patch.target), patch.bins.len());
        // The pulse may be one lobe of a long gap, so each field is slid along.
        let most = (SEED_REACH * lift / scene.grid.step).ceil() as usize;
        let seed = |(aside, gap): (f64, f64)| {
            let mut source = head.point(
                middle[AT],
                under + aside * head.pitch().min(3.0 * lift),
                1.0,
                gap * lift,
            );
            if let Freedom::AtDepth(depth) = scene.freedom {
                source[DEPTH] = depth;
            }
            let field = patch.field(&source);
            let matched = |shift: usize| {
                let (skip, lead) =
                    (most.saturating_sub(shift).min(bins), shift.saturating_sub(most).min(bins));
                let pairs = field.as_slice().chunks(bins).zip(target.as_slice().chunks(bins));
                (
                    pairs.map(|(field, target)| dot(&field[skip..], &target[lead..])).sum::<f64>(),
                    shift,
                )
            };
            let (product, shift) =
                (0..=2 * most).map(matched).max_by(|a, b| a.0.total_cmp(&b.0))?;
            let norm = patch.projected(&field).norm();
            source[AT] += (shift as f64 - most as f64) * scene.grid.step;
            source[MOMENT] = product / (norm * norm);
            Some((source, (product / norm).max(0.0).powi(2)))
                .filter(|it| it.1 > 0.0 && it.1.is_finite())
        };
        // Among a splice's ends, one with a long gap would only make up for the errors of the others.
        let long = (scene.freedom == Freedom::Whole).then_some((0.0, 3.0));
        let seeds = [(-0.4, 1.0), (0.0, 1.0), (0.4, 1.0)].into_iter().chain(long).filter_map(seed);
        seeds.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Adds a break at a pulse, or else parts the nearest in two, if either explains enough.
    fn add(&mut self, bin: usize, channel: usize) -> Option<()> {
        let (seed, matched) = self.seed(bin, channel)?;
        let group = self.scene.neighbours(&seed);
        let placed = self.scene.of(&group);
        // A neighbour has taken up part of a break that it hides, so there the pulse shows less than it is worth.
        let is_beside = placed
            .first()
            .is_some_and(|it| self.scene.distance(it, &seed) < 2.0 * self.scene.head.lift_off);
        let promise =
            if is_beside { 3.0 * matched.max(self.pulses.highest[bin]) } else { 1.3 * matched };
        (promise > PENALTY).then_some(())?;
        let patch = self.scene.patch(&group, &[seed])?;
        let allowed = self.allowance(&patch, &placed, &seed);
        let rest = self.scene.patch_on(patch.bins.clone(), patch.channels.clone())?;
        let needed = PENALTY * noise_variance(&rest.projected(&rest.target)).sqrt() + allowed;
        (promise > needed).then_some(())?;
        let mut alone = placed.clone();
        let before = patch.refine(&mut alone);
        let goal = before.cost - needed;
        let mut starts = vec![[&alone[..], &[seed]].concat()];
        if let Some(nearest) = alone.first().filter(|_| {
            is_beside && self.scene.freedom == Freedom::Whole && self.whole.insert(group[0])
        }) {
            starts.extend(
                halves(nearest, patch.head.lift_off)
                    .map(|two| [&two[..1], &alone[1..], &two[1..]].concat()),
            );
        }
        let found = starts.into_iter().find_map(|mut sources| {
            let after = patch.refine_towards(&mut sources, goal);
            let noise = noise_variance(&patch.projected(&after.residual));
            let together = patch.projected(&(&patch.target - &after.residual)).norm_squared();
            let energy = |(at, it): (usize, &Params)| {
                it[MOMENT].powi(2) * after.normal[(PARAMS * at + MOMENT, PARAMS * at + MOMENT)]
            };
            let cancel =
                sources.iter().enumerate().map(energy).sum::<f64>() > MOST_CANCELLING * together;
            (before.cost - after.cost
                > penalty(&patch, &sources[sources.len() - 1]) * noise + allowed
                && !cancel)
                .then_some(sources)
        });
        self.replace(&group, found.as_ref().unwrap_or(&alone));
        let mut sources = found?;
        self.whole.retain(|at| !group.contains(at));
        // A wide cut outgrows the channels that its seed was fitted on.
        let mut seen = patch.channels.len();
        let group = [group, vec![self.scene.sources.len() - 1]].concat();
        while let Some(wider) = self.scene.patch(&group, &[]).filter(|it| it.channels.len() > seen)
        {
            seen = wider.channels.len();
            wider.refine(&mut sources);
            self.replace(&group, &sources);
        }
        Some(())
    }

    /// Refits a break with its neighbours. Gives `Some` if they did as well without it, so that it is gone.
    fn settle(&mut self, at: usize) -> Option<()> {
        let source = self.scene.sources[at];
        let mut group = self.scene.neighbours(&source);
        group.retain(|&other| other != at);
        group.push(at);
        let (patch, mut sources) = (self.scene.patch(&group, &[])?, self.scene.of(&group));
        let with = patch.refine(&mut sources);
        let (own, others) = sources.split_last()?;
        let worth = penalty(&patch, own) * noise_variance(&patch.projected(&with.residual))
            + self.allowance(&patch, others, own);
        let place = PARAMS * others.len() + MOMENT;
        let variance =
            with.normal.clone().cholesky().map_or(f64::INFINITY, |it| it.inverse()[(place, place)]);
        let mut fewer = others.to_vec();
        let is_needless = own[MOMENT].powi(2) / variance < worth && {
            if let Some(nearest) =
                fewer.first_mut().filter(|it| self.scene.distance(it, own) < patch.head.lift_off)
            {
                *nearest = merged(nearest, own, patch.head.across(nearest[SIDE], own[SIDE]));
            }
            patch.refine(&mut fewer).cost - with.cost < worth
        };
        self.scene.replace(&group, if is_needless { &fewer } else { &sources });
        is_needless.then_some(())
    }

    /// The χ² that the model's own error in some breaks may leave at another's place.
    fn allowance(&self, patch: &Patch, placed: &[Params], near: &Params) -> f64 {
        let energy = |source: &Params| {
            let apart = self.scene.distance(source, near) / patch.head.lift_off;
            // Only a lift-off or two of a wide one count.
            let share = (3.0 * patch.head.lift_off / source[WIDTH_SQUARED].sqrt()).min(1.0);
            share * patch.field(source).norm_squared() / (1.0 + apart * apart).powi(2)
        };
        let fixed = self
            .scene
            .fixed
            .iter()
            .filter(|it| self.scene.distance(it, near) < 3.0 * patch.head.lift_off);
        self.tolerance.powi(2)
            * (placed.iter().map(energy).sum::<f64>()
                + FIXED_ERROR.powi(2) * fixed.map(energy).sum::<f64>())
    }

    fn replace(&mut self, group: &[usize], others: &[Params]) {
        self.scene.replace(group, others);
        let channels = Vec::from_iter(self.scene.channels_near(others).into_iter().map(|it| it.0));
        self.pulses.update(&self.scene, self.scene.bins_near(others, 8.0), &channels);
    }
}

/// What a break must lower χ² by. A long or a wide one must do more, as shaking is long and wide too.
pub(crate) fn penalty(patch: &Patch, source: &Params) -> f64 {
    let [length, width] = [GAP_SQUARED, WIDTH_SQUARED]
        .map(|size| (source[size].sqrt() / (1.5 * patch.head.lift_off)).max(1.0));
    PENALTY * length * length * width
}

/// A break as two, one behind the other and side by side.
fn halves(source: &Params, lift_off: f64) -> [[Params; 2]; 2] {
    [(AT, GAP_SQUARED), (SIDE, WIDTH_SQUARED)].map(|(place, size)| {
        [-1.0, 1.0].map(|sign| {
            let mut half = *source;
            half[place] += sign * (source[size].sqrt() / 4.0).max(0.25 * lift_off);
            (half[MOMENT], half[size]) = (source[MOMENT] / 2.0, source[size] / 4.0);
            half[DEPTH] = 0.0;
            half
        })
    })
}

/// Two breaks as one, with their mean and their variance. The second lies `aside` from the first.
fn merged(a: &Params, b: &Params, aside: f64) -> Params {
    let share = b[MOMENT] / (a[MOMENT] + b[MOMENT]);
    let mut both = a.lerp(b, share);
    (both[SIDE], both[MOMENT]) = (a[SIDE] + share * aside, a[MOMENT] + b[MOMENT]);
    for (size, apart) in [(GAP_SQUARED, b[AT] - a[AT]), (WIDTH_SQUARED, aside)] {
        both[size] += 12.0 * share * (1.0 - share) * apart * apart;
    }
    both
}
