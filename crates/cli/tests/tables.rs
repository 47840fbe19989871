//! Tables: regression, probabilities, sparse rows, and LIBSVM's models.

mod common;

use std::process::Command;

use common::Folder;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A column of what `predict` printed.
fn column(printed: &str, at: usize) -> Vec<&str> {
    printed.lines().skip(1).map(|line| line.split(',').nth(at).unwrap()).collect()
}

/// LIBSVM's text with three classes, in which a row has 12 of `columns` features.
fn words(seed: u64, rows: usize, columns: usize) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut line =
        |row: usize| {
            let telling = (0..4).map(|word| 1 + 9 * word + 3 * rng.random_range(0..3) + row % 3);
            let mut indices = Vec::from_iter(telling);
            indices.extend((0..8).map(|part| {
                40 + part * (columns - 40) / 8 + rng.random_range(0..(columns - 40) / 8)
            }));
            let cells = String::from_iter(
                indices.iter().map(|index| format!(" {index}:{}", rng.random_range(1..5))),
            );
            format!("{}{cells}\n", row as i32 % 3 - 1)
        };
    (0..rows).map(&mut line).collect()
}

#[test]
fn a_quantity_is_learned_by_regression_and_measured_in_its_unit() {
    let (folder, mut rng) = (Folder::new(), ChaCha8Rng::seed_from_u64(1));
    let mut row = |at: usize| {
        let (depth, side) = (rng.random_range(0.0..3.0), ["left", "right"][at % 2]);
        format!(
            "{depth:.3},{side},r{},{:.1}\n",
            at % 7,
            -200.0 * f64::sin(depth) + 50.0 * (at % 2) as f64
        )
    };
    folder.write(
        "loss.csv",
        format!("depth,side,rope,loss\n{}", String::from_iter((0..150).map(&mut row))),
    );
    folder.write("new.csv", "side,depth\nleft,1.571\nright,1.571\n");
    for learner in ["", "--classifier elm", "--kernel wavelet"] {
        let table = format!("loss.csv --target loss --group rope {learner}");
        folder.run(&format!("train {table} --out m"));
        let printed = folder.run("predict new.csv --model m");
        for (found, truth) in column(&printed, 0).into_iter().zip([-200.0, -150.0]) {
            assert!((found.parse::<f64>().unwrap() - truth).abs() < 10.0, "{learner}: {printed}");
        }
        let evaluation = folder.json(&format!("evaluate {table}"));
        assert!(
            evaluation["r_squared"].as_f64().unwrap() > 0.98
                && evaluation["rmse"].as_f64().unwrap() < 10.0
        );
    }
    assert_eq!(folder.json("info m")["task"], "regression");
    folder.refuse("train loss.csv --target loss --task classification --out m", "classes");
    folder.refuse("train loss.csv --target side --task regression --out m", "not a finite number");
    folder.write("gap.csv", folder.read("loss.csv") + "1.0,left,r1,n/a\n");
    folder.refuse("train gap.csv --target loss --out m", "line 152");
}

#[test]
fn wide_sparse_rows_are_learned_with_probabilities() {
    let folder = Folder::new();
    // Written out, they would be more cells than a table may have.
    folder.write("train.txt", words(1, 600, 500_000));
    folder.write("test.txt", words(2, 90, 600_000));
    for kernel in ["rbf", "linear"] {
        folder.run(&format!("train train.txt --target label --kernel {kernel} --c 10 --out m"));
        let printed = folder.run("predict test.txt --model m");
        assert!(printed.starts_with("predicted,probability\n"));
        assert_eq!(column(&printed, 0), ["-1", "0", "1"].repeat(30));
        assert!(
            column(&printed, 1).iter().all(|it| (0.34..=1.0).contains(&it.parse::<f64>().unwrap()))
        );
    }
    folder.refuse("train train.txt --target label --classifier elm --out m", "needs dense rows");
    folder.write("twice.txt", "1 3:1 3:2\n0 1:1\n");
    folder.refuse("train twice.txt --target label --out m", "twice");
}

#[test]
#[ignore = "needs LIBSVM's svm-train, svm-scale and svm-predict"]
fn models_pass_to_libsvm_and_from_it() {
    let folder = Folder::new();
    let run = |line: &str| {
        let words = Vec::from_iter(line.split(' '));
        let output =
            Command::new(words[0]).args(&words[1..]).current_dir(folder.path("")).output().unwrap();
        assert!(output.status.success(), "{line}");
        output.stdout
    };
    let same = |model: &str, header: usize| {
        let (ours, theirs) =
            (folder.run(&format!("predict test --model {model}")), folder.read("out"));
        let theirs =
            Vec::from_iter(theirs.lines().skip(header).map(|line| line.split(' ').next().unwrap()));
        assert_eq!((theirs.len(), column(&ours, 0).len()), (90, 90));
        for (a, b) in column(&ours, 0).into_iter().zip(theirs) {
            assert!(
                (a.parse::<f64>().unwrap() - b.parse::<f64>().unwrap()).abs() < 2e-3,
                "{model}: {a} is not {b}"
            );
        }
    };
    for columns in [80, 5000] {
        folder.write("train", words(1, 200, columns));
        // It has features that training never saw.
        folder.write("test", words(2, 90, 2 * columns));
        for flags in ["-s 0", "-s 3", "-s 2"] {
            run(&format!("svm-train -q {flags} -g 0.02 train theirs"));
            run("svm-predict test theirs out");
            same("theirs", 0);
        }
        for (task, probabilities) in [("classification", 1), ("regression", 0)] {
            folder.run(&format!("train train --target label --task {task} --out ours"));
            assert!(
                folder
                    .run("convert ours --out converted --force")
                    .contains("svm-scale -r converted.range")
            );
            folder.write("scaled", run("svm-scale -r converted.range test"));
            run(&format!("svm-predict -b {probabilities} scaled converted out"));
            same("ours", probabilities);
        }
    }
    folder.refuse("convert ours --out theirs", "--force");
    folder.write("named.csv", "a,b\n1,2\n");
    folder.refuse("predict named.csv --model theirs", "LIBSVM's text");
}
