//! The SVM on public sets, and on random data of many shapes.

use anyhow::Result;
use cordscan_core::{Matrix, SparseMatrix};
use serde_json::json;

use super::race::{Standing, Track, geometric_mean};
use super::svm::{Cell, Task, numbers, share_standardised};
use crate::datasets::{USPS, shipped};

const HEADING: &str = "data | our fit (s) | the faster peer | fit | batch | one row | in Python: fit | batch | one row";

/// Rows, features, the words in a sparse row, classes, and the kernel. Regression has 0 classes.
const SHAPES: [(usize, usize, usize, usize, &str); 20] = [
    (100, 4, 0, 3, "rbf"),
    (500, 10, 0, 2, "rbf"),
    (2000, 20, 0, 10, "rbf"),
    (20_000, 8, 0, 2, "rbf"),
    (60_000, 54, 0, 2, "rbf"),
    (1000, 100, 0, 5, "rbf"),
    (5000, 200, 0, 2, "rbf"),
    (12_000, 300, 0, 2, "rbf"),
    (4000, 500, 0, 10, "rbf"),
    (4000, 2000, 0, 2, "rbf"),
    (300, 5000, 0, 2, "rbf"),
    (10_000, 20, 0, 2, "linear"),
    (2000, 1000, 0, 2, "linear"),
    (5000, 30, 0, 3, "poly"),
    (10_000, 1000, 20, 2, "rbf"),
    (3000, 65_000, 100, 2, "rbf"),
    (3000, 65_000, 100, 4, "linear"),
    (500, 10, 0, 0, "rbf"),
    (10_000, 20, 0, 0, "rbf"),
    (10_000, 20, 0, 1, "rbf"),
];

pub fn public_sets(track: &mut Track) -> Result<()> {
    let mut sets = Vec::new();
    for name in ["satimage", "letter", "letter in two", "shuttle", "magic", "spambase"] {
        sets.push((name, shipped(name)?));
    }
    match track.data.as_ref().map(|folder| USPS.find(folder)).transpose()?.flatten() {
        Some(usps) => sets.push((USPS.name, usps)),
        None => eprintln!("{}", USPS.how_to_get()),
    }
    let mut ratios = Vec::new();
    for (name, data) in &sets {
        let data = share_standardised(track, data)?;
        let (rows, labels) = (data.features().clone().into(), numbers(data.labels()));
        ratios.push(run(track, &Cell { name, task: Task::Classes, kernel: "rbf", rows, labels })?);
    }
    summarise(track, &ratios)
}

pub fn shapes(track: &mut Track) -> Result<()> {
    let mut ratios = Vec::new();
    for (rows, columns, words, classes, kernel) in SHAPES {
        let (task, what) = match classes {
            0 => (Task::Regression, "regression".into()),
            1 => (Task::OneClass, "one class".into()),
            _ => (Task::Classes, format!("{classes} classes")),
        };
        let name = format!(
            "{rows} × {columns}{}, {what}, {kernel}",
            if words > 0 { " sparse" } else { "" }
        );
        track.python.call(
            "svm_data",
            &json!({"rows": rows, "columns": columns, "words": words, "classes": classes}),
        )?;
        let (values, labels) = (track.python.fetch("rows")?, track.python.fetch("labels")?);
        let rows = if words > 0 {
            let rows = values.as_chunks::<3>().0.chunk_by(|a, b| a[0] == b[0]);
            SparseMatrix::from_rows(
                columns,
                rows.map(|row| row.iter().map(|&[_, at, value]| (at as usize, value))),
            )?
            .into()
        } else {
            Matrix::new(columns, values)?.into()
        };
        ratios.push(run(track, &Cell { name: &name, task, kernel, rows, labels })?);
    }
    summarise(track, &ratios)
}

/// The ratios through the crate, and then those through Python.
fn run(track: &mut Track, cell: &Cell) -> Result<Vec<f64>> {
    let standings = cell.run(track)?;
    let by_crate = standings.iter().map(|standing| standing.ratio().1);
    let ratios = Vec::from_iter(by_crate.chain(standings.iter().map(Standing::ratio_in_python)));
    let (name, seconds, peer) = (cell.name, standings[0].seconds, standings[0].ratio().0);
    let cells = Vec::from_iter(ratios.iter().map(|ratio| format!("{ratio:.1}"))).join(" | ");
    track.row(HEADING, &format!("{name} | {seconds:.4} | {peer} | {cells}"))?;
    Ok(ratios)
}

fn summarise(track: &mut Track, ratios: &[Vec<f64>]) -> Result<()> {
    let mean =
        |work: usize| format!("**{:.1}**", geometric_mean(ratios.iter().map(|cell| cell[work])));
    let cells = Vec::from_iter((0..ratios[0].len()).map(mean)).join(" | ");
    track.row(HEADING, &format!("**geometric mean of {}** | | | {cells}", ratios.len()))
}
