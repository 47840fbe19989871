//! A trained two-class machine.

use cordscan_core::{AnyMatrix, Classifier, Dataset, Features, OwnedFeatures};

use crate::{DecisionFunctions, Error, Member, Outcome, Params, Problem, Samples};

/// A trained two-class machine. Its decision value is positive for the first of its classes.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Model {
    classes: [String; 2],
    function: DecisionFunctions,
    outcome: Outcome,
}

impl Params {
    /// Trains on data with two classes.
    pub fn fit(&self, data: &Dataset<impl OwnedFeatures>) -> Result<Model, Error> {
        self.fit_weighted(data, &vec![1.0; data.rows()])
    }

    /// Trains with each row's C multiplied by its weight.
    pub fn fit_weighted(
        &self,
        data: &Dataset<impl OwnedFeatures>,
        weights: &[f64],
    ) -> Result<Model, Error> {
        data.check_trainable()?;
        let [first, second] = data.classes() else {
            return Err(Error::NotBinary { found: data.classes().len() });
        };
        cordscan_core::Error::check_length("weights", data.rows(), weights.len())?;
        let member = |row| Member { row, positive: data.labels()[row] == 0, weight: weights[row] };
        let members: Vec<Member> = (0..data.rows()).map(member).collect();
        let samples = Samples::Features(data.features());
        let solution = self.solve(&Problem { samples, members: &members, start: None })?;
        let solved = [(members.as_slice(), &solution)];
        Ok(Model {
            classes: [first.clone(), second.clone()],
            function: DecisionFunctions::new(data.features(), solved, self.tolerance)?,
            outcome: solution.outcome,
        })
    }
}

impl Model {
    /// How training went, and whether it converged.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The kernel, support vectors, coefficients and bias.
    pub fn function(&self) -> &DecisionFunctions {
        &self.function
    }

    /// Each row's decision value: ±1 on the margins, and positive for the first class.
    pub fn decision_values(
        &self,
        samples: &(impl Features + ?Sized),
    ) -> Result<Vec<f64>, cordscan_core::Error> {
        self.function.values(samples)
    }
}

impl Classifier for Model {
    fn classes(&self) -> &[String] {
        &self.classes
    }

    fn predict_indices(&self, samples: &AnyMatrix) -> Result<Vec<usize>, cordscan_core::Error> {
        self.predict_features(&samples)
    }

    fn predict_features(&self, samples: &dyn Features) -> Result<Vec<usize>, cordscan_core::Error> {
        let values = self.decision_values(samples)?;
        Ok(values.into_iter().map(|value| usize::from(value <= 0.0)).collect())
    }
}
