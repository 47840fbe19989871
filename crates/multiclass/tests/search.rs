//! The search for C and γ.

mod common;

use std::sync::atomic::{AtomicUsize, Ordering};

use common::{blobs, on_threads};
use cordscan_core::Confusion;
use cordscan_multiclass::{
    Dataset, Error, Folds, Kernel, Metric, Optimizer, Order, Params, Scaling, Search, Space,
    Strategy, cross_validate, pso, svm,
};

fn with_kernel(kernel: Kernel) -> Params {
    Params { svm: svm::Params { kernel, ..svm::Params::default() }, ..Params::default() }
}

fn grid(steps: usize) -> Search {
    Search { optimizer: Optimizer::Grid(steps), ..Search::default() }
}

/// Stripes too narrow for the default γ.
fn stripes(seed: u64) -> Dataset {
    let points = blobs(seed, &[300], 3.0);
    let labels = points.features().column(0).map(|x| x.floor().rem_euclid(2.0));
    Dataset::new(points.features().iter(), labels).unwrap()
}

fn iris() -> Dataset {
    let text = include_str!("../../../datasets/iris.csv");
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let records: Vec<([f64; 4], String)> = reader.deserialize().map(Result::unwrap).collect();
    Dataset::new(records.iter().map(|r| r.0), records.iter().map(|r| &r.1)).unwrap()
}

#[test]
fn both_optimizers_beat_the_defaults_on_new_rows() {
    let (train, test) = (stripes(1), stripes(2));
    let plain = Confusion::of(&Params::default().fit(&train).unwrap(), &test).unwrap();
    assert!(plain.accuracy() < 0.75);
    for search in [Search::default(), grid(7)] {
        let tuned = search.fit(&Params::default(), &train).unwrap();
        assert!(Confusion::of(&tuned, &test).unwrap().accuracy() > 0.88);
        assert_eq!(tuned.params.fit(&train).unwrap(), tuned.model);
    }
}

#[test]
fn the_score_is_that_of_plain_cross_validation_with_or_without_shared_distances() {
    let data = blobs(1, &[50, 30, 1, 12], 0.9);
    for metric in [Metric::Accuracy, Metric::BalancedAccuracy, Metric::MacroF1] {
        for cache_bytes in [0, 1 << 30] {
            let svm = svm::Params { cache_bytes, ..svm::Params::default() };
            let params =
                Params { svm, strategy: Strategy::Skewed(Order::Centres), ..Params::default() };
            let folds = Folds { repeats: 2, ..Folds::default() };
            let tuned = Search { metric, folds, ..grid(3) }.fit(&params, &data).unwrap();
            let plain = cross_validate(&data, &folds, |rows| tuned.params.fit(rows)).unwrap();
            assert!((tuned.score - plain.mean(metric)).abs() < 1e-12);
            assert_eq!(tuned.too_small, ["2"]);
        }
    }
}

#[test]
fn ties_go_to_the_smoother_model_and_a_stalled_swarm_stops() {
    // Every candidate in these ranges is perfect.
    let data = blobs(1, &[20, 20], 0.1);
    let easy = |search| Search { c: 1.0..=100.0, gamma: Some(0.1..=1.0), ..search };
    let tuned = easy(grid(4)).fit(&Params::default(), &data).unwrap();
    assert_eq!((tuned.params.svm.c, tuned.params.svm.kernel.gamma()), (1.0, Some(0.1)));

    let tuned = easy(Search::default()).fit(&Params::default(), &data).unwrap();
    assert_eq!((tuned.score, tuned.stop, tuned.evaluations), (1.0, Some(pso::Stop::Stalled), 72));
    assert!(tuned.params.svm.c < 2.0 && tuned.params.svm.kernel.gamma() < Some(0.2));
}

#[test]
fn the_papers_preset_runs_its_whole_budget_in_a_box_that_includes_zero() {
    let calls = AtomicUsize::new(0);
    let progress = |candidate: &cordscan_multiclass::Candidate| {
        assert_eq!(candidate.most, 4000);
        calls.fetch_add(1, Ordering::Relaxed);
    };
    let data = blobs(1, &[10, 10], 0.4);
    let tuned = Search::paper().fit_with_progress(&Params::default(), &data, progress).unwrap();
    assert_eq!((calls.into_inner(), tuned.evaluations, tuned.history.len()), (4000, 4000, 200));
    assert!(tuned.failures > 0 && tuned.params.svm.c > 0.0);
    assert!((tuned.history[199].best.unwrap() - tuned.score).abs() < 1e-9);
}

#[test]
fn a_hopeless_polynomial_ranks_worst_and_the_search_goes_on() {
    let septic = with_kernel(Kernel::Polynomial { degree: 7, gamma: 1.0, coef0: 0.0 });
    let params = Params { scaling: Scaling::None, ..septic };
    // One flower is there twice, in two classes. Their coefficients must reach C, where rounding hides all else.
    let iris = iris();
    let rows = iris.features().iter().chain([iris.features().row(0)]);
    let data = Dataset::new(rows, iris.label_names().chain(iris.label_names().last())).unwrap();
    let over = |gamma| Search { c: 0.7..=0.7, gamma: Some(gamma), ..grid(2) }.fit(&params, &data);
    assert_eq!(over(4178.0..=4178.0), Err(Error::NoCandidate { tried: 4 }));
    let tuned = over(0.02..=4178.0).unwrap();
    assert_eq!((tuned.failures, tuned.params.svm.kernel.gamma()), (2, Some(0.02)));
    assert!(tuned.score > 0.9);
}

#[test]
fn a_linear_kernel_searches_c_alone() {
    let tuned = grid(5).fit(&with_kernel(Kernel::Linear), &blobs(1, &[20, 20], 0.7)).unwrap();
    assert_eq!((tuned.evaluations, tuned.params.svm.kernel), (5, Kernel::Linear));
}

#[test]
fn candidates_that_start_from_others_score_as_fresh_fits_do() {
    let (data, search) =
        (blobs(2, &[30; 3], 0.9), Search { metric: Metric::Accuracy, ..Search::default() });
    let tried = std::sync::Mutex::new(Vec::new());
    let note = |candidate: &cordscan_multiclass::Candidate| tried.lock().unwrap().push(*candidate);
    search.fit_with_progress(&Params::default(), &data, note).unwrap();
    for candidate in tried.into_inner().unwrap() {
        let params = Params { svm: candidate.params, ..Params::default() };
        let fresh = cross_validate(&data, &search.folds, |rows| params.fit(rows)).unwrap();
        let Some(score) = candidate.score else { continue };
        // One row may lie on a boundary.
        assert!((fresh.mean(Metric::Accuracy) - score).abs() < 1.5 / 90.0, "{candidate:?}");
    }
}

#[test]
fn one_thread_and_eight_agree() {
    let search =
        || Search::default().with_seed(3).fit(&Params::default(), &blobs(1, &[25; 3], 0.8));
    assert_eq!(on_threads(1, search), on_threads(8, search));
}

#[test]
fn bad_settings_are_errors() {
    let data = blobs(1, &[10, 10], 0.4);
    for search in [
        grid(1),
        Search { c: 0.0..=1.0, ..grid(2) },
        Search { c: 2.0..=1.0, ..grid(2) },
        Search { c: -1.0..=1.0, space: Space::Linear, ..grid(2) },
        Search { gamma: Some(1.0..=f64::NAN), ..grid(2) },
        Search { iterations_per_row: 0, ..grid(2) },
    ] {
        assert!(
            matches!(search.fit(&Params::default(), &data), Err(Error::Parameter(_))),
            "{search:?}"
        );
    }
    let empty = Optimizer::Swarm(pso::Params { particles: 0, ..pso::Params::default() });
    let result = Search { optimizer: empty, ..Search::default() }.fit(&Params::default(), &data);
    assert!(matches!(result, Err(Error::Swarm(_))));
}
