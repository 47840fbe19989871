//! The SMO solver: many small problems, one large one, prediction, and a search.

#![allow(missing_docs, reason = "criterion's macros define public functions")]

use cordscan_multiclass::{Classifier, Optimizer, Order, Params, Search, Strategy, svm};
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
    let search = Search { optimizer: Optimizer::Grid(6), ..Search::default() };
    criterion
        .bench_function("svm/search/vowel", |b| b.iter(|| search.fit(&params, &vowel).unwrap()));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = fit_and_predict, search
}
criterion_main!(benches);
