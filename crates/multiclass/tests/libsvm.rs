//! LIBSVM's model files, against LIBSVM's own programs.

mod common;

use std::path::Path;
use std::process::Command;

use common::blobs;
use cordscan_multiclass::{
    Classifier, Dataset, Error, Kernel, Libsvm, Model, Params, Regression, Scaling, Strategy, svm,
};

/// Overlapping classes, whose labels aren't in order.
fn rows(seed: u64) -> Dataset {
    let data = blobs(seed, &[60; 5], 1.1);
    Dataset::new(
        data.features().iter(),
        data.labels().iter().map(|&class| [7, -2, 10, 0, 3][class]),
    )
    .unwrap()
}

fn unscaled(kernel: Kernel, probabilities: bool) -> Model {
    let svm = svm::Params { c: 50.0, kernel, ..Default::default() };
    Params { svm, probabilities, scaling: Scaling::None, ..Params::default() }
        .fit(&rows(1))
        .unwrap()
}

fn text() -> String {
    Libsvm::from_classifier(&unscaled(Kernel::Auto, true), &[1, 2]).unwrap().to_string()
}

/// A folder with the rows in LIBSVM's text, as `train` and `test`.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, data) in [("train", rows(1)), ("test", rows(2))] {
        let line = |(x, label): (&[f64], &str)| format!("{label} 1:{} 2:{}\n", x[0], x[1]);
        let lines = String::from_iter(data.features().iter().zip(data.label_names()).map(line));
        std::fs::write(folder.path().join(name), lines).unwrap();
    }
    folder
}

fn run(folder: &Path, line: &str) {
    let words = Vec::from_iter(line.split_whitespace());
    let status = Command::new(words[0]).args(&words[1..]).current_dir(folder).status();
    assert!(status.expect("LIBSVM's programs are installed").success(), "{line}");
}

/// What `svm-predict` makes of the test rows with `model`: each one's answer, and then any probabilities.
fn theirs(folder: &Path, probabilities: bool) -> Vec<Vec<f64>> {
    run(folder, &format!("svm-predict -q -b {} test model out", u8::from(probabilities)));
    let numbers = |line: &str| line.split_whitespace().map(|word| word.parse().unwrap()).collect();
    std::fs::read_to_string(folder.join("out"))
        .unwrap()
        .lines()
        .skip(probabilities.into())
        .map(numbers)
        .collect()
}

/// The same from our model.
fn ours(model: &Model) -> Vec<Vec<f64>> {
    let test = rows(2);
    let (classes, probabilities) = (
        model.predict_batch(test.features()).unwrap(),
        model.probabilities(test.features()).unwrap(),
    );
    let line = |(row, class): (usize, &str)| {
        let shares = probabilities
            .iter()
            .flat_map(|all| model.class_order().iter().map(|&class| all.row(row)[class]));
        [class.parse().unwrap()].into_iter().chain(shares).collect()
    };
    classes.into_iter().enumerate().map(line).collect()
}

fn column(values: Vec<f64>) -> Vec<Vec<f64>> {
    values.into_iter().map(|value| vec![value]).collect()
}

#[track_caller]
fn assert_alike(ours: Vec<Vec<f64>>, theirs: Vec<Vec<f64>>, within: f64) {
    assert_eq!((ours.len(), ours[0].len()), (300, theirs[0].len()));
    for (a, b) in ours.iter().zip(&theirs) {
        assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() < within), "{a:?} is not {b:?}");
    }
}

#[test]
#[ignore = "needs LIBSVM's svm-train and svm-predict"]
fn we_give_libsvms_predictions_from_its_files() {
    let folder = folder();
    let classifiers = [
        "-t 0",
        "-t 1 -r 1 -d 2",
        "-c 100 -g 3",
        "-t 3 -g 0.05",
        "-s 1",
        "-b 1 -c 10",
        "-s 2 -n 0.3",
    ];
    for flags in classifiers.into_iter().chain(["-s 3", "-s 4 -t 0 -b 1", "-s 3 -p 50"]) {
        run(folder.path(), &format!("svm-train -q {flags} train model"));
        let file: Libsvm =
            std::fs::read_to_string(folder.path().join("model")).unwrap().parse().unwrap();
        let (found, probabilities) = match file.is_regression() {
            true => (
                column(file.regressor(1..=2).unwrap().predict_batch(rows(2).features()).unwrap()),
                false,
            ),
            false => (ours(&file.classifier(1..=2).unwrap()), flags.contains("-b 1")),
        };
        assert_alike(found, theirs(folder.path(), probabilities), 1e-5);
    }
}

#[test]
#[ignore = "needs LIBSVM's svm-predict"]
fn libsvm_gives_our_predictions_from_our_files() {
    let (folder, train, test) = (folder(), rows(1), rows(2));
    let check = |file: Result<Libsvm, Error>, probabilities, found| {
        std::fs::write(folder.path().join("model"), file.unwrap().to_string()).unwrap();
        assert_alike(found, theirs(folder.path(), probabilities), 2e-3);
    };
    let (polynomial, sigmoid) = (
        Kernel::Polynomial { degree: 2, gamma: 0.5, coef0: 1.0 },
        Kernel::Sigmoid { gamma: 0.05, coef0: -0.5 },
    );
    for kernel in [Kernel::Linear, polynomial, Kernel::Rbf { gamma: 3.0 }, sigmoid] {
        for probabilities in [false, true] {
            let model = unscaled(kernel, probabilities).with_first_of_ties();
            check(Libsvm::from_classifier(&model, &[1, 2]), probabilities, ours(&model));
        }
    }
    let targets = Vec::from_iter(train.features().iter().map(|x| 40.0 + x[0] * x[1]));
    let regressor = Regression { scaling: Scaling::None, ..Regression::default() }
        .fit(train.features(), &targets)
        .unwrap();
    check(
        Libsvm::from_regressor(&regressor, &[1, 2]),
        false,
        column(regressor.predict_batch(test.features()).unwrap()),
    );
    let machine = svm::OneClass::default().fit(train.features()).unwrap();
    let sides = machine.predict_batch(test.features()).unwrap().into_iter().map(f64::signum);
    check(Libsvm::from_one_class(&machine, &[1, 2]), false, column(sides.collect()));
}

#[test]
fn a_file_comes_back_as_it_was_with_any_line_ends() {
    let model = unscaled(Kernel::Auto, true);
    for saved in [text(), text().replace('\n', "\r\n"), text().replace('\n', "\r"), text() + "\n\n"]
    {
        let file: Libsvm = saved.parse().unwrap();
        assert_eq!(file.to_string(), text());
        assert_alike(ours(&file.classifier(1..=2).unwrap()), ours(&model), 1e-3);
    }
}

#[test]
fn a_file_that_is_cut_off_or_damaged_is_refused() {
    let text = text();
    for end in (0..text.trim_end().len()).rev().step_by(97) {
        assert!(text[..end].parse::<Libsvm>().is_err(), "cut at {end}");
    }
    for (sound, damaged) in [
        ("nr_class 5", "nr_class 99999999999"),
        ("kernel_type rbf", "kernel_type precomputed"),
        ("label -2", "label 0"),
        ("gamma ", "gamma -"),
        ("total_sv ", "total_sv 9"),
        ("nr_sv ", "nr_sv 9"),
        (" 2:", " 1:"),
        (" 2:", " 99999999999:"),
        ("probB", "probA"),
    ] {
        assert!(
            text.contains(sound) && text.replacen(sound, damaged, 1).parse::<Libsvm>().is_err(),
            "{damaged}"
        );
    }
}

#[test]
fn a_model_that_libsvm_would_read_otherwise_is_not_written() {
    let tree =
        Params { strategy: Strategy::BalancedTree, ..Params::default() }.fit(&rows(1)).unwrap();
    for model in
        [tree, unscaled(Kernel::Auto, false), unscaled(Kernel::Wavelet { gamma: 1.0 }, true)]
    {
        assert!(matches!(Libsvm::from_classifier(&model, &[1, 2]), Err(Error::Libsvm(_))));
    }
}
