//! The SMO solver: many small problems, one large one, prediction, searches, and what looks at pairs of rows.

#![allow(missing_docs, reason = "criterion's macros define public functions")]

use cordscan::data::RoughSet;
use cordscan_multiclass::{Classifier, Optimizer, Order, Params, Race, Search, Strategy, pso, svm};
use criterion::{Criterion, criterion_group, criterion_main};
use xtask::datasets::shipped;

/// Standardised features, C = 10, γ = 1/d, one against one.
fn params() -> Params {
    Params { svm: svm::Params { c: 10.0, ..svm::Params::default() }, ..Params::default() }
}

fn fit_and_predict(criterion: &mut Criterion) {
    for name in ["satimage", "letter", "letter in two"] {
        let data = shipped(name).unwrap();
        criterion.bench_function(&format!("svm/fit/{name}"), |b| {
            b.iter(|| params().fit(&data).unwrap())
        });
        let model = params().fit(&data).unwrap();
        criterion.bench_function(&format!("svm/predict/{name}"), |b| {
            b.iter(|| model.predict_indices(data.features()).unwrap())
        });
    }
}

fn search(criterion: &mut Criterion) {
    let vowel = shipped("vowel").unwrap();
    let params = Params { strategy: Strategy::Skewed(Order::Centres), ..params() };
    let swarm = pso::Params { particles: 6, iterations: 6, stall: None, ..Default::default() };
    let genetic = pso::Genetic { population: 6, generations: 6, stall: None, ..Default::default() };
    for (name, optimizer) in [
        ("grid", Optimizer::Grid(6)),
        ("swarm", Optimizer::Swarm(swarm)),
        ("genetic", Optimizer::Genetic(genetic)),
    ] {
        let search = Search { optimizer, ..Search::default() };
        criterion.bench_function(&format!("svm/search/vowel/{name}"), |b| {
            b.iter(|| search.fit(&params, &vowel).unwrap())
        });
    }
    criterion.bench_function("svm/search/vowel/race", |b| {
        b.iter(|| Race::default().tune(&params, &vowel, || {}).unwrap())
    });
}

fn pairs_of_rows(criterion: &mut Criterion) {
    let magic = shipped("magic").unwrap();
    criterion.bench_function("rough sets/magic", |b| {
        b.iter(|| RoughSet::default().fit(&magic).unwrap())
    });
    // One iteration, so that the time is the order's.
    let svm = svm::Params { max_iterations: Some(1), ..svm::Params::default() };
    let ordered = Params { svm, strategy: Strategy::Skewed(Order::NearestSamples), ..params() };
    criterion
        .bench_function("nearest-sample order/magic", |b| b.iter(|| ordered.fit(&magic).unwrap()));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = fit_and_predict, search, pairs_of_rows
}
criterion_main!(benches);
