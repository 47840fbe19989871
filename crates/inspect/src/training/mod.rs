//! Learns a model from labelled recordings, in two passes: the detector, then the classifier.

mod reference;
mod score;
mod survey;
mod tuning;

use cordscan_core::{Dataset, Error as DataError, Scaling};
use cordscan_elm::{Growth, Size};
use cordscan_multiclass::{self as multiclass, Order, Search};
use cordscan_signal::{Denoiser, RlsParams, WaveletPacket, median_of};

use self::reference::{Examples, rough_level, signal, sound_channel, sound_splice, steady_wave};
pub use self::score::Score;
use self::survey::Survey;
use crate::chain::{COARSEST_DEFECT_SCALE, Take, default_detector, default_scale};
use crate::inspection::inspect_under_each;
use crate::model::{check_alike, check_noise};
use crate::{
    Error, FeatureSet, Finding, Inspection, Label, Layout, Learner, Model, NoveltyBounds,
    Recording, Reference, Settings,
};

/// The most conditioned samples that the first pass keeps for the second: 256 MB.
const KEPT_SAMPLES: usize = 1 << 25;

/// How the first pass sets the chain, and the scale of the labelled defects.
type Plan = (Settings, u8);

/// What training doesn't learn by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Params {
    /// What events are cleaned with before they are described. Default (`None`): the high bands are
    /// dropped, at a level that suits each event's width.
    pub denoiser: Option<Denoiser>,
    /// What they are described by.
    pub features: FeatureSet,
    /// How their classes are learned.
    pub learner: Learner,
}

impl Default for Params {
    fn default() -> Self {
        Self { denoiser: None, features: FeatureSet::Default, learner: Learner::Discriminant }
    }
}

/// A model, and how it fits the recordings that it was trained on.
#[derive(Clone, Debug, PartialEq)]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// How each recording's events compare with its labels. Look at [`Score::missed`]: the model has
    /// learned nothing from those labels, and will miss their like.
    pub scores: Vec<Score>,
    /// The features and class of each labelled event.
    pub events: Dataset,
}

impl Params {
    /// The belt paper's chain: wavelet packet + RLS, its four features at a peak of 1, and a skewed
    /// tree in centre order, tuned by its swarm. Detection is ours, as the paper has none.
    pub fn belt_paper() -> Self {
        let strategy = multiclass::Strategy::Skewed(Order::Centres);
        let tree = multiclass::Params { strategy, scaling: Scaling::MinMax, ..Default::default() };
        Self {
            denoiser: Some(Denoiser::Rls(WaveletPacket::default(), RlsParams::default())),
            features: FeatureSet::BeltPaper,
            learner: Learner::Svm(tree, Some(Search::paper())),
        }
    }

    /// The rope paper's chain: its three features, and VSI-ELM with the Moore–Penrose solution, sized
    /// by leave-one-out error. It names no denoiser, so that is ours, as is detection.
    pub fn rope_paper() -> Self {
        let size = Size::Grown(Growth::default());
        let elm = cordscan_elm::Params {
            size,
            solver: cordscan_elm::Solver::PseudoInverse,
            ..Default::default()
        };
        Self { features: FeatureSet::RopePaper, learner: Learner::Elm(elm), ..Self::default() }
    }

    /// Trains on recordings of one instrument, each with its labels. Each is read at most twice.
    ///
    /// Label every defect. An event without a label counts against the detector as a false call,
    /// though it is never taught to the classifier as one.
    pub fn fit(&self, recordings: &[(&dyn Recording, &[Label])]) -> Result<Trained, Error> {
        Ok(self.fit_each(recordings, &[(0..recordings.len()).collect()])?.remove(0))
    }

    /// Trains a model on each of some `sets` of the recordings, as for cross-validation, without reading
    /// any more often. The models share one spacing, and nothing else.
    pub fn fit_each(
        &self,
        recordings: &[(&dyn Recording, &[Label])],
        sets: &[Vec<usize>],
    ) -> Result<Vec<Trained>, Error> {
        DataError::check_indices("recording", &sets.concat(), recordings.len())?;
        let layout = recordings.first().ok_or(Error::NothingToLearn)?.0.layout();
        let (channels, unit, needs_rope_setup) =
            (layout.channels, layout.axis.unit(), layout.rope.is_some());
        // All are brought to the coarsest spacing, if they differ and are known, or else to the first one's.
        let steps: Option<Vec<f64>> =
            recordings.iter().map(|(recording, _)| recording.layout().axis.step()).collect();
        let steps = steps.filter(|steps| steps.iter().any(|step| *step != steps[0]));
        let (mut step, mut noise) =
            (steps.and_then(|steps| steps.into_iter().reduce(f64::max)), None);

        let mut room = KEPT_SAMPLES;
        let surveys = each(recordings, |_, recording, labels| {
            check_alike(&recording.layout(), channels, unit, needs_rope_setup)?;
            Label::check_all(labels, unit)?;
            let survey = Survey::of(recording, labels, step, &mut room)?;
            step.get_or_insert(survey.step);
            survey.noise.map_or(Ok(()), |own| check_noise(*noise.get_or_insert(own), own))?;
            Ok(survey)
        })?;
        let surveys_of = |set: &[usize]| Vec::from_iter(set.iter().map(|&at| &surveys[at]));
        let plans = sets.iter().map(|set| self.plan(&surveys_of(set), &layout, step));
        let plans = plans.collect::<Result<Vec<_>, _>>()?;

        // Most sets come to the same plan, and then share a recording's findings.
        let runs = each(recordings, |at, recording, _| {
            let mut own = Vec::new();
            for (_, plan) in sets.iter().zip(&plans).filter(|(set, _)| set.contains(&at)) {
                own.extend((!own.contains(&plan)).then_some(plan));
            }
            let read = |take: Take| surveys[at].again(recording, step, take);
            Ok(Vec::from_iter(
                inspect_under_each(recording.layout(), &own, read)?.into_iter().zip(own),
            ))
        })?;
        let learn = |(set, plan): (&Vec<usize>, &Plan)| {
            let own = set
                .iter()
                .flat_map(|&at| runs[at].iter().filter(|run| run.1 == plan).map(|run| &run.0));
            self.learn(recordings[set[0]].0, &surveys_of(set), &Vec::from_iter(own), plan)
        };
        sets.iter().zip(&plans).map(learn).collect()
    }

    fn plan(&self, surveys: &[&Survey], layout: &Layout, step: Option<f64>) -> Result<Plan, Error> {
        let first = surveys.first().ok_or(Error::NothingToLearn)?;
        let detector = tuning::tune(surveys, default_detector(layout, first.step))?;
        let (denoiser, features) = (self.denoiser, self.features);
        let scales =
            surveys.iter().map(|survey| survey.scales(detector)).collect::<Result<Vec<_>, _>>()?;
        let scale = median_of(scales.into_iter().flatten().map(f64::from)) as u8;
        let settings = Settings { step, detector: Some(detector), noise: None, denoiser, features };
        Ok((settings, scale.min(COARSEST_DEFECT_SCALE)))
    }

    /// From what a plan found in each recording that was surveyed.
    fn learn(
        &self,
        first: &dyn Recording,
        surveys: &[&Survey],
        runs: &[&Inspection],
        (settings, scale): &Plan,
    ) -> Result<Trained, Error> {
        let (mut examples, mut unseen) = (Vec::<(Finding, String, Option<f64>)>::new(), Vec::new());
        let mut scores = Vec::new();
        for (Survey { labels, .. }, run) in surveys.iter().zip(runs) {
            let findings = &run.findings;
            let score = Score::of(findings, labels);
            let is_unseen = |label: &&Label| {
                Score::of(findings, std::slice::from_ref(label)).matches[0].is_none()
            };
            unseen.extend(score.missed(labels).map(|at| &labels[at]).filter(is_unseen));
            let named = labels
                .iter()
                .zip(&score.matches)
                .filter(|(label, _)| label.is_defect() || label.class == crate::NOT_A_DEFECT);
            examples.extend(named.filter_map(|(label, &found)| {
                Some((
                    findings[found?].clone(),
                    label.class.clone(),
                    signal(&findings[found?], run),
                ))
            }));
            scores.push(score);
        }
        if examples.iter().all(|(_, class, _)| class == crate::NOT_A_DEFECT) {
            return Err(Error::NothingToLearn);
        }

        let events = Dataset::new(
            examples.iter().map(|(finding, ..)| &finding.features),
            examples.iter().map(|(_, class, _)| class),
        )?;
        let bounds = |rows: &Vec<usize>| {
            NoveltyBounds::around(
                &rows.iter().map(|&row| examples[row].0.dimensions).collect::<Vec<_>>(),
            )
        };
        let noise = Some(median_of(surveys.iter().filter_map(|survey| survey.noise)));
        let rows_by_class = events.rows_by_class();
        let novelty_bounds = Vec::from_iter(rows_by_class.iter().map(bounds));
        let of_class = |((class, rows), bounds): ((_, Vec<usize>), _)| Examples {
            class: String::as_str(class),
            signals: rows.iter().filter_map(|&row| examples[row].2).collect(),
            events: rows.into_iter().map(|row| &examples[row].0).collect(),
            bounds,
            unseen: unseen.iter().filter(|label| label.class == *class).count(),
        };
        let classes = events.classes().iter().zip(rows_by_class).zip(&novelty_bounds).map(of_class);
        let reference = learn_reference(first, surveys, *scale, &Vec::from_iter(classes));
        let layout = first.layout();
        let model = Model {
            channels: layout.channels,
            unit: layout.axis.unit(),
            needs_rope_setup: layout.rope.is_some(),
            settings: Settings { noise, ..settings.clone() },
            classifier: self.learner.fit(&events)?,
            novelty_bounds,
            reference: Some(reference),
        };
        Ok(Trained { model, scores, events })
    }
}

/// How the sound stretches of some recordings read, and the step that they are brought to.
pub(crate) fn sound_reference(recordings: &[&dyn Recording]) -> Result<(Reference, f64), Error> {
    let (layout, mut step) = (recordings[0].layout(), None);
    let unlabelled = Vec::from_iter(recordings.iter().map(|&recording| (recording, &[][..])));
    let surveys = each(&unlabelled, |_, recording, labels| {
        Survey::of(recording, labels, step, &mut 0).inspect(|survey| step = Some(survey.step))
    })?;
    let step = surveys[0].step;
    Ok((
        learn_reference(
            recordings[0],
            &Vec::from_iter(&surveys),
            default_scale(&layout, step),
            &[],
        ),
        step,
    ))
}

fn learn_reference(
    first: &dyn Recording,
    surveys: &[&Survey],
    scale: u8,
    classes: &[Examples],
) -> Reference {
    let cells = Vec::from_iter(surveys.iter().flat_map(|survey| &survey.readings));
    let named = first.channels().into_iter().take(first.layout().channels).enumerate();
    let channels =
        Vec::from_iter(named.map(|(at, channel)| sound_channel(channel.name, at, &cells)));
    let defects = classes.iter().filter(|it| it.class != crate::NOT_A_DEFECT);
    let (splices, damage): (Vec<_>, Vec<_>) = defects.partition(|it| it.are_splices());
    let splice = sound_splice(&splices);
    Reference {
        scale,
        rough_level: rough_level(&channels, &cells, scale.into()),
        readings_per_sample: median_of(cells.iter().map(|cell| cell.readings_per_sample)),
        wave: steady_wave(&channels, &cells),
        classes: damage.iter().map(|it| it.size(splice.as_ref())).collect(),
        lift_off_m: first.layout().lift_off(),
        diameter_m: first.layout().rope.map(|rope| rope.diameter_m),
        channels,
        splice,
    }
}

/// Does `work` for each recording, and says which one an error is about.
fn each<'a, R>(
    recordings: &[(&dyn Recording, &'a [Label])],
    mut work: impl FnMut(usize, &dyn Recording, &'a [Label]) -> Result<R, Error>,
) -> Result<Vec<R>, Error> {
    let one = |(index, &(recording, labels))| {
        work(index, recording, labels)
            .map_err(|error| Error::InRecording { index, source: Box::new(error) })
    };
    recordings.iter().enumerate().map(one).collect()
}
