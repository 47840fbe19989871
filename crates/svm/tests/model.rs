//! Training on a data set, predicting, storing, and refusing bad input.

use cordscan_core::Error as DataError;
use cordscan_svm::{Classifier, Dataset, Error, Features, Kernel, Matrix, Model, Params};
use serde_json::json;

fn line() -> Dataset {
    let labels = ["low", "low", "low", "high", "high", "high"];
    Dataset::new([[0.0], [1.0], [2.0], [4.0], [5.0], [6.0]], labels).unwrap()
}

#[test]
fn a_hard_margin_lies_halfway_between_the_classes() {
    let model =
        Params { c: 100.0, kernel: Kernel::Linear, ..Params::default() }.fit(&line()).unwrap();
    let samples = Matrix::from_rows([[2.0], [2.9], [4.0]]).unwrap();
    for (value, expected) in model.decision_values(&samples).unwrap().iter().zip([-1.0, -0.1, 1.0])
    {
        assert!((value - expected).abs() < 1e-3);
    }
    assert_eq!(model.predict_batch(&samples).unwrap(), ["low", "low", "high"]);
    assert_eq!(model.function().support_vectors().to_dense().unwrap().values(), [2.0, 4.0]);
    assert_eq!(model.predict_batch(&Matrix::new(1, vec![]).unwrap()).unwrap(), [""; 0]);
}

#[test]
fn weights_settle_a_disputed_point() {
    let data = Dataset::new([[0.0], [0.0], [5.0], [-5.0]], ["a", "b", "a", "b"]).unwrap();
    for (weights, winner) in [([9.0, 1.0, 1.0, 1.0], "a"), ([1.0, 9.0, 1.0, 1.0], "b")] {
        let model = Params::default().fit_weighted(&data, &weights).unwrap();
        assert_eq!(model.predict(&[0.0]).unwrap(), winner);
    }
}

#[test]
fn bad_parameters_are_named() {
    let good = Params::default();
    let with = |kernel| Params { kernel, ..good };
    for (params, culprit) in [
        (Params { c: 0.0, ..good }, "c"),
        (Params { c: f64::NAN, ..good }, "c"),
        (Params { c: 1e200, ..good }, "c × weight"),
        (Params { tolerance: 0.0, ..good }, "tolerance"),
        (Params { tolerance: 2.0, ..good }, "tolerance"),
        (Params { max_iterations: Some(0), ..good }, "max_iterations"),
        (with(Kernel::Rbf { gamma: 0.0 }), "gamma"),
        (with(Kernel::Rbf { gamma: f64::INFINITY }), "gamma"),
        (with(Kernel::Polynomial { degree: 0, gamma: 1.0, coef0: 0.0 }), "degree"),
        (with(Kernel::Sigmoid { gamma: 1.0, coef0: f64::NAN }), "coef0"),
    ] {
        assert!(matches!(params.fit(&line()), Err(Error::Parameter(e)) if e.name == culprit));
    }
    let steep = with(Kernel::Polynomial { degree: 64, gamma: 1e9, coef0: 1.0 });
    assert_eq!(steep.fit(&line()), Err(Error::KernelOverflow));
}

#[test]
fn bad_training_data_is_refused() {
    let fit = |labels: [u8; 3], weights: &[f64]| {
        Params::default()
            .fit_weighted(&Dataset::new([[0.0], [1.0], [2.0]], labels).unwrap(), weights)
    };
    assert!(matches!(fit([1, 1, 1], &[1.0; 3]), Err(Error::Data(DataError::OneClass { .. }))));
    assert_eq!(fit([1, 2, 3], &[1.0; 3]), Err(Error::NotBinary { found: 3 }));
    assert!(matches!(fit([1, 2, 2], &[1.0; 2]), Err(Error::Data(DataError::Length { .. }))));
    assert!(matches!(fit([1, 2, 2], &[1.0, -1.0, 1.0]), Err(Error::Parameter(_))));
    assert_eq!(fit([1, 2, 2], &[0.0, 1.0, 1.0]), Err(Error::OneSided));
}

#[test]
fn bad_samples_are_refused() {
    let model = Params::default().fit(&line()).unwrap();
    assert_eq!(model.predict(&[]), Err(DataError::Empty));
    assert!(matches!(model.predict(&[1.0, 2.0]), Err(DataError::Length { .. })));
    assert!(matches!(model.predict(&[f64::NAN]), Err(DataError::NotFinite { .. })));
    assert_eq!(model.predict(&[1e300]), Err(DataError::Overflow { row: 0 }));
}

#[test]
fn a_stored_model_comes_back_whole_and_a_damaged_one_is_refused() {
    let model = Params::default().fit(&line()).unwrap();
    let stored = serde_json::to_value(&model).unwrap();
    let back: Model = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(back.decision_values(line().features()), model.decision_values(line().features()));
    for (path, value) in [
        ("/function/functions/0/terms/0/0", json!(99)),
        ("/function/functions", json!([])),
        ("/function/kernel", json!("Auto")),
        ("/function/kernel/Rbf/gamma", json!(-1.0)),
        ("/function/support_vectors", json!({"columns": 1_u64 << 60, "values": []})),
    ] {
        let mut damaged = stored.clone();
        *damaged.pointer_mut(path).unwrap() = value;
        let usable =
            serde_json::from_value::<Model>(damaged).is_ok_and(|m| m.predict(&[1.0]).is_ok());
        assert!(!usable, "{path}");
    }
}
