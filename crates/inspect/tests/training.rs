//! Training, and inspecting with a model. All recordings are simulated.

mod common;

use common::{Labelled, belt, record, rope};
use cordscan_inspect::{
    Axis, Class, Error, Label, Learner, Model, NOT_A_DEFECT, Params, Recording, RopeSetup, Samples,
    Score, Span, Trained, UNKNOWN, inspect,
};
use cordscan_sim::{Belt, Run};

fn train(params: &Params, recordings: &[Labelled]) -> Result<Trained, Error> {
    params.fit(
        &recordings
            .iter()
            .map(|(samples, labels)| (samples as &dyn Recording, &labels[..]))
            .collect::<Vec<_>>(),
    )
}

/// Each label with the class of its finding, and the score.
fn test<'a>(model: &Model, (samples, labels): &'a Labelled) -> (Vec<(&'a str, Class)>, Score) {
    let findings = inspect(samples, Some(model)).unwrap().findings;
    let score = Score::of(&findings, labels);
    let found = labels
        .iter()
        .zip(&score.matches)
        .filter_map(|(label, &at)| Some((&*label.class, findings[at?].class.clone()?)));
    (found.collect(), score)
}

fn share<T>(items: &[T], counts: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| counts(item)).count() as f64 / items.len() as f64
}

/// Three models, each from two recordings of its own: one model's accuracy varies by some points.
fn check_against(preset: &Params, make: impl Fn(u64) -> Labelled, third: &Labelled) {
    let (defects, mut accuracies) = (third.1.len(), [0.0; 2]);
    for seed in [1, 11, 21] {
        let training = [make(seed), make(seed + 1)];
        let (ours, score) = test(&train(&Params::default(), &training).unwrap().model, third);
        assert!(defects >= 200 && ours.len() * 100 >= defects * 98, "{} of {defects}", ours.len());
        assert!(
            (score.false_calls + score.splits) * 50 <= defects,
            "{} {}",
            score.false_calls,
            score.splits
        );
        assert!(share(&ours, |(_, class)| !class.familiar) <= 0.02);
        let (papers, _) = test(&train(preset, &training).unwrap().model, third);
        for (mean, found) in accuracies.iter_mut().zip([ours, papers]) {
            *mean += share(&found, |(truth, class)| class.name() == *truth) / 3.0;
        }
    }
    println!("ours and the paper's: {accuracies:?}");
    assert!(accuracies[0] > accuracies[1] && accuracies[1] < 1.0);
}

#[test]
fn belt_models_find_the_defects_of_a_third_recording_and_beat_the_papers_preset() {
    check_against(&Params::belt_paper(), |seed| belt(seed, 220.0), &belt(3, 1400.0));
}

#[test]
fn rope_models_find_the_defects_of_a_third_recording_and_beat_the_papers_preset() {
    check_against(&Params::rope_paper(), |seed| rope(seed, 75.0), &rope(3, 260.0));
}

#[test]
fn a_class_left_out_of_training_never_passes_as_a_splice() {
    let third = belt(3, 600.0);
    for (index, left_out) in Belt::CLASSES.into_iter().enumerate() {
        let mut lacking = Belt { length_m: 220.0, ..Belt::default() };
        lacking.mix[index] = 0.0;
        let training = [1, 2].map(|seed| record(lacking.build(seed).unwrap(), Run::belt(), seed));
        let (mut found, _) = test(&train(&Params::default(), &training).unwrap().model, &third);
        found.retain(|(truth, _)| *truth == left_out);
        assert!(found.len() > 30 && found.iter().all(|(_, class)| class.name() != "splice"));
        assert!(left_out != "splice" || share(&found, |(_, class)| class.name() == UNKNOWN) >= 0.9);
    }
}

#[test]
fn another_spacing_is_resampled_or_refused_and_other_units_are_refused() {
    let model = train(&Params::default(), &[belt(1, 300.0)]).unwrap().model;
    let at_rate = |rate_hz: f64| {
        let run = Run { rate_hz, speed_variation: 0.0, ..Run::belt() };
        let (samples, labels) =
            record(Belt { length_m: 200.0, ..Belt::default() }.build(2).unwrap(), run, 2);
        let layout = cordscan_inspect::Layout::new(12, Axis::Spacing(1.0 / rate_hz));
        (Samples { layout, coordinates: Vec::new(), ..samples }, labels)
    };
    for rate_hz in [500.0, 1000.0, 2700.0] {
        let recording = at_rate(rate_hz);
        let (found, score) = test(&model, &recording);
        assert!(
            found.len() + 1 >= recording.1.len() && score.false_calls + score.splits <= 1,
            "{rate_hz}: {} false, {} split",
            score.false_calls,
            score.splits
        );
        assert!(share(&found, |(truth, class)| class.name() == *truth) > 0.85, "{rate_hz}");
    }
    assert!(matches!(inspect(&at_rate(300.0).0, Some(&model)), Err(Error::TooCoarse { .. })));

    let (volts, _) = belt(2, 10.0);
    let refusal = |change: fn(&mut Samples)| {
        let mut samples = volts.clone();
        change(&mut samples);
        inspect(&samples, Some(&model)).unwrap_err()
    };
    assert!(matches!(
        refusal(|s| s.frames.iter_mut().for_each(|x| *x = 2048.0 + 410.0 * *x)),
        Error::SignalScale { .. }
    ));
    assert!(matches!(
        refusal(|s| s.layout.channels = 6),
        Error::Channels { expected: 12, found: 6 }
    ));
    assert!(matches!(refusal(|s| s.layout.axis = Axis::Times), Error::Unit { .. }));
    let rope = Some(RopeSetup { diameter_m: 0.03, lift_off_m: 0.01 });
    let as_rope =
        Samples { layout: cordscan_inspect::Layout { rope, ..volts.layout }, ..volts.clone() };
    assert_eq!(
        inspect(&as_rope, Some(&model)).unwrap().not_assessed[0].reason,
        cordscan_inspect::Reason::OtherSetup
    );
}

#[test]
fn labels_that_match_nothing_are_reported_and_bad_ones_refused() {
    let (samples, mut labels) = belt(1, 60.0);
    let count = labels.len();
    labels.extend(
        [Span::Metres(0.2..0.3), Span::Rows(9_000_000..9_000_100)]
            .map(|span| Label { class: "splice".into(), span }),
    );
    let trained = train(&Params::default(), &[(samples.clone(), labels.clone())]).unwrap();
    assert!(trained.scores[0].missed(&labels).eq([count, count + 1]));

    assert!(matches!(
        train(&Params::default(), &[(samples.clone(), labels.split_off(count))]),
        Err(Error::NothingToLearn)
    ));
    labels[3].span = Span::Metres(f64::NAN..1.0);
    let Err(Error::InRecording { index: 0, source }) =
        train(&Params::default(), &[(samples, labels)])
    else {
        panic!()
    };
    assert!(matches!(*source, Error::Label { label: 3, .. }));
}

#[test]
fn events_like_the_rejected_ones_are_set_aside_and_no_others() {
    let (samples, mut labels) = belt(1, 200.0);
    labels
        .iter_mut()
        .filter(|label| label.class == "splice")
        .for_each(|label| label.class = NOT_A_DEFECT.into());
    let model = train(&Params::default(), &[(samples, labels)]).unwrap().model;
    let (samples, labels) = belt(2, 100.0);
    let inspection = inspect(&samples, Some(&model)).unwrap();
    let dismissed = Score::of(&inspection.dismissed, &labels).matches;
    let (splices, defects): (Vec<_>, Vec<_>) =
        labels.iter().zip(dismissed).partition(|(label, _)| label.class == "splice");
    assert!(
        share(&splices, |(_, at)| at.is_some()) > 0.8 && defects.iter().all(|(_, at)| at.is_none())
    );
}

#[test]
fn every_learner_copes_with_one_class_or_a_handful_of_events_and_is_stored_whole() {
    let svm = Learner::Svm(Default::default(), Some(Default::default()));
    for learner in [Learner::Discriminant, svm, Learner::Elm(Default::default())] {
        for length_m in [6.0, 40.0] {
            let recording = belt(1, length_m);
            let params = Params { learner: learner.clone(), ..Params::default() };
            let model = train(&params, std::slice::from_ref(&recording)).unwrap().model;
            let (found, _) = test(&model, &recording);
            assert!(
                found.len() == recording.1.len()
                    && share(&found, |(truth, class)| class.name() == *truth) > 0.5,
                "{learner:?} {found:?}"
            );
            assert_eq!(
                serde_json::from_str::<Model>(&serde_json::to_string(&model).unwrap()).unwrap(),
                model
            );
        }
    }
}

#[test]
fn the_models_of_several_sets_are_those_trained_one_by_one_from_a_single_reading() {
    struct Counted<'a>(&'a Samples, std::cell::Cell<usize>);
    impl Recording for Counted<'_> {
        fn layout(&self) -> cordscan_inspect::Layout {
            self.0.layout()
        }

        fn blocks(&self) -> Result<cordscan_inspect::Blocks<'_>, Error> {
            self.1.set(self.1.get() + 1);
            self.0.blocks()
        }
    }
    let run = Run { speed_variation: 0.0, ..Run::belt() };
    let all = [1, 2, 3].map(|seed| {
        record(Belt { length_m: 40.0, ..Belt::default() }.build(seed).unwrap(), run, seed)
    });
    let counted = all.each_ref().map(|(samples, _)| Counted(samples, 0.into()));
    let pairs = Vec::from_iter(
        counted.iter().zip(&all).map(|(own, (_, labels))| (own as &dyn Recording, &labels[..])),
    );
    let together = Params::default().fit_each(&pairs, &[vec![0, 1], vec![0, 2], vec![0]]).unwrap();
    assert!(counted.iter().all(|own| own.1.get() == 1));
    let alone = [
        vec![all[0].clone(), all[1].clone()],
        vec![all[0].clone(), all[2].clone()],
        vec![all[0].clone()],
    ];
    assert!(together == alone.map(|own| train(&Params::default(), &own).unwrap()));
}
