//! The ELM's solvers, and its ways to grow.

#![allow(missing_docs, reason = "criterion's macros define public functions")]

use cordscan_elm::{Growth, Method, Params, Size, Solver};
use criterion::{Criterion, criterion_group, criterion_main};
use xtask::datasets::shipped;

fn solvers(criterion: &mut Criterion) {
    let letter = shipped("letter").unwrap();
    for solver in [Solver::Ridge(0.01), Solver::LeaveOneOut, Solver::PseudoInverse] {
        let params = Params { size: Size::Fixed(1000), solver, ..Params::default() };
        criterion.bench_function(&format!("elm/fit/letter/{solver:?}"), |b| {
            b.iter(|| params.fit(&letter).unwrap())
        });
    }
    let params = Params {
        size: Size::Grown(Growth { max_nodes: 1000, ..Growth::default() }),
        ..Params::default()
    };
    criterion
        .bench_function("elm/grow/letter/VSI-ELM", |b| b.iter(|| params.fit(&letter).unwrap()));
}

fn growth(criterion: &mut Criterion) {
    let diabetes = shipped("diabetes").unwrap();
    let updated = Method::ErrorMinimized { group: 1 };
    for (name, method) in [
        ("I-ELM 2", Method::Keep),
        ("EM-ELM", updated),
        ("VSI-ELM", Method::VariableStep),
        ("ICI-ELM", Method::ImprovedConvex { candidates: 10 }),
        ("P-ELM", Method::Pruned),
        ("OP-ELM", Method::OptimallyPruned),
        ("AG-ELM", Method::Adaptive),
        ("D-ELM", Method::Dynamic),
        ("PSO-ELM", Method::Swarm { particles: 10, iterations: 10 }),
    ] {
        let size = Size::Grown(Growth { method, max_nodes: 150, ..Growth::default() });
        let params = Params { size, ..Params::default() };
        criterion.bench_function(&format!("elm/grow/diabetes/{name}"), |b| {
            b.iter(|| params.fit(&diabetes).unwrap())
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = solvers, growth
}
criterion_main!(benches);
