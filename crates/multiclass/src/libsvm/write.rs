//! Writes a model file, and the file of ranges that `svm-scale` restores.

use std::collections::BTreeSet;
use std::fmt::{self, Debug, Display};

use cordscan_core::{Error as DataError, Features, Scaler, SparseMatrix};
use cordscan_svm::{DecisionFunctions, Kernel, Machine};

use super::{Layout, Libsvm, Task};
use crate::{Error, Model, Regressor, Scheme};

impl Libsvm {
    /// From a model of one against one, whose features have these ascending `indices`.
    ///
    /// Classes keep their names if those are whole numbers, and are otherwise numbered from 1 in the
    /// model's order. LIBSVM breaks a tied vote in its own way, so a model that votes among more than two
    /// classes must come [with that way](Model::with_first_of_ties).
    pub fn from_classifier(model: &Model, indices: &[usize]) -> Result<Self, Error> {
        model.check()?;
        let (names, sigmoids) = (model.order(), model.sigmoids().to_vec());
        let refusal = match model.scheme() {
            _ if model.functions().count() == 1 => None,
            Scheme::FirstOfTies => None,
            Scheme::OneVsOne => sigmoids
                .is_empty()
                .then_some("it breaks tied votes in another way; call with_first_of_ties"),
            _ => Some("it has one against one only"),
        };
        if let Some(cause) = refusal {
            return Err(Error::Libsvm(cause.into()));
        }
        let numbers: Option<Vec<i32>> = names.iter().map(|name| name.parse().ok()).collect();
        let numbers = numbers.filter(|numbers| BTreeSet::from_iter(numbers).len() == names.len());
        let labels = numbers.unwrap_or_else(|| (1..).take(names.len()).collect());
        Self::new(Task::Classification { labels, sigmoids }, model.functions(), indices)
    }

    /// From a regression.
    pub fn from_regressor(regressor: &Regressor, indices: &[usize]) -> Result<Self, Error> {
        Self::new(Task::Regression, &regressor.function, indices)
    }

    /// From what [`OneClass`](cordscan_svm::OneClass) has trained.
    pub fn from_one_class(machine: &Machine, indices: &[usize]) -> Result<Self, Error> {
        Self::new(Task::OneClass, machine.function(), indices)
    }

    fn new(task: Task, functions: &DecisionFunctions, indices: &[usize]) -> Result<Self, Error> {
        let (kernel, own) = (functions.kernel(), functions.support_vectors());
        if let Kernel::Wavelet { .. } = kernel {
            return Err(Error::Libsvm("it has no wavelet kernel".into()));
        }
        DataError::check_length("indices", own.columns(), indices.len())?;
        let rows = (0..own.rows())
            .map(|row| own.sample(row).entries().map(|(column, value)| (indices[column], value)));
        let vectors = SparseMatrix::from_rows(
            indices.iter().max().map_or(0, |last| last.saturating_add(1)),
            rows,
        )?;
        let functions = functions.iter().map(|(bias, terms)| (bias, terms.to_vec())).collect();
        Ok(Self { task, kernel, vectors, functions })
    }

    /// The file from which `svm-scale -r` scales samples as `scaler` does; `None` if they need no scaling.
    pub fn ranges(scaler: &Scaler, indices: &[usize]) -> Option<String> {
        let line = |(index, (offset, spread)): (&usize, (f64, f64))| {
            format!("{index} {offset:?} {:?}\n", offset + spread)
        };
        let lines = indices.iter().zip(scaler.iter()).map(line);
        (!scaler.is_identity()).then(|| format!("x\n0 1\n{}", String::from_iter(lines)))
    }
}

/// Debug gives the shortest digits that read back as the same number.
fn line(f: &mut fmt::Formatter, key: &str, values: impl IntoIterator<Item: Debug>) -> fmt::Result {
    write!(f, "{key}")?;
    values.into_iter().try_for_each(|value| write!(f, " {value:?}"))?;
    writeln!(f)
}

impl Display for Libsvm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let task = match self.task {
            Task::Classification { .. } => "c_svc",
            Task::Regression => "epsilon_svr",
            Task::OneClass => "one_class",
        };
        write!(f, "svm_type {task}\nkernel_type ")?;
        match self.kernel {
            Kernel::Polynomial { degree, gamma, coef0 } => {
                writeln!(f, "polynomial\ndegree {degree}\ngamma {gamma:?}\ncoef0 {coef0:?}")
            }
            Kernel::Rbf { gamma } => writeln!(f, "rbf\ngamma {gamma:?}"),
            Kernel::Sigmoid { gamma, coef0 } => {
                writeln!(f, "sigmoid\ngamma {gamma:?}\ncoef0 {coef0:?}")
            }
            Kernel::Linear => writeln!(f, "linear"),
            Kernel::Auto | Kernel::Wavelet { .. } => unreachable!("no file is made with these"),
        }?;
        let classes = self.labels().len().max(2);
        let has_sides = matches!(self.task, Task::Classification { .. });
        let (layout, support) = Layout::of(&self.functions, classes, has_sides);
        writeln!(f, "nr_class {classes}\ntotal_sv {}", support.len())?;
        line(f, "rho", layout.biases.iter().map(|bias| -bias))?;
        if let Task::Classification { labels, sigmoids } = &self.task {
            line(f, "label", labels)?;
            if !sigmoids.is_empty() {
                line(f, "probA", sigmoids.iter().map(|it| -it.slope))?;
                line(f, "probB", sigmoids.iter().map(|it| -it.intercept))?;
            }
            line(f, "nr_sv", &layout.counts)?;
        }
        writeln!(f, "SV")?;
        for (vector, coefficients) in
            support.into_iter().zip(layout.coefficients.chunks(classes - 1))
        {
            coefficients.iter().try_for_each(|beta| write!(f, "{beta:?} "))?;
            self.vectors
                .sample(vector)
                .entries()
                .try_for_each(|(index, value)| write!(f, "{index}:{value:?} "))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
