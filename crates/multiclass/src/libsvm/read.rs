//! Reads a model file: lines of a key and its values, `SV`, and a line for each support vector.

use std::collections::HashMap;
use std::str::FromStr;

use cordscan_core::SparseMatrix;
use cordscan_svm::Kernel;

use super::{Layout, Libsvm, Task};
use crate::{Error, Sigmoid};

const KEYS: [&str; 13] = [
    "svm_type",
    "kernel_type",
    "degree",
    "gamma",
    "coef0",
    "nr_class",
    "total_sv",
    "rho",
    "label",
    "probA",
    "probB",
    "prob_density_marks",
    "nr_sv",
];

/// Each key's line number and values.
struct Header<'a>(HashMap<&'a str, (usize, Vec<&'a str>)>);

fn fault<T>(line: usize, cause: impl std::fmt::Display) -> Result<T, Error> {
    Err(Error::Libsvm(format!("line {line}: {cause}")))
}

fn number<T: FromStr>(line: usize, word: &str) -> Result<T, Error> {
    word.parse()
        .or_else(|_| fault(line, format_args!("{word:?} is not the number that belongs there")))
}

impl Header<'_> {
    fn list<T: FromStr>(&self, key: &str, count: usize) -> Result<Vec<T>, Error> {
        let (line, words) =
            self.0.get(key).ok_or_else(|| Error::Libsvm(format!("it has no {key}")))?;
        if words.len() != count {
            return fault(
                *line,
                format_args!("{key} has {} values, and needs {count}", words.len()),
            );
        }
        words.iter().map(|word| number(*line, word)).collect()
    }

    fn one<T: FromStr>(&self, key: &str) -> Result<T, Error> {
        Ok(self.list(key, 1)?.remove(0))
    }

    fn kernel(&self) -> Result<Kernel, Error> {
        let (gamma, coef0) = (self.one("gamma"), self.one("coef0"));
        Ok(match self.one::<String>("kernel_type")?.as_str() {
            "linear" => Kernel::Linear,
            "polynomial" => {
                Kernel::Polynomial { degree: self.one("degree")?, gamma: gamma?, coef0: coef0? }
            }
            "rbf" => Kernel::Rbf { gamma: gamma? },
            "sigmoid" => Kernel::Sigmoid { gamma: gamma?, coef0: coef0? },
            other => return Err(Error::Libsvm(format!("we can't compute its kernel, {other:?}"))),
        })
    }

    fn task(&self) -> Result<Task, Error> {
        match self.one::<String>("svm_type")?.as_str() {
            "c_svc" | "nu_svc" => {}
            "epsilon_svr" | "nu_svr" => return Ok(Task::Regression),
            "one_class" => return Ok(Task::OneClass),
            other => return Err(Error::Libsvm(format!("{other:?} is no svm_type"))),
        }
        let labels: Vec<i32> = self.list("label", self.one("nr_class")?)?;
        if labels.len() < 2 {
            return Err(Error::Libsvm("it has fewer than two classes".into()));
        }
        let mut sigmoids = Vec::new();
        if self.0.contains_key("probA") {
            let [a, b] = ["probA", "probB"]
                .map(|key| self.list::<f64>(key, labels.len() * (labels.len() - 1) / 2));
            sigmoids
                .extend(a?.into_iter().zip(b?).map(|(a, b)| Sigmoid { slope: -a, intercept: -b }));
        }
        Ok(Task::Classification { labels, sigmoids })
    }
}

impl FromStr for Libsvm {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let mut header = Header(HashMap::new());
        for (at, line) in lines.by_ref().take_while(|(_, line)| line.trim() != "SV") {
            let mut words = line.split_whitespace();
            let key = words.next().unwrap_or_default();
            if !KEYS.contains(&key) || header.0.insert(key, (at, words.collect())).is_some() {
                return fault(at, format_args!("{key:?} doesn't belong here"));
            }
        }
        let (task, kernel) = (header.task()?, header.kernel()?);
        let classes =
            if let Task::Classification { labels, .. } = &task { labels.len() } else { 2 };
        let biases =
            header.list::<f64>("rho", classes * (classes - 1) / 2)?.into_iter().map(|rho| -rho);

        let vectors = lines.map(|(at, line)| vector(at, line, classes - 1));
        let (coefficients, mut rows): (Vec<Vec<f64>>, Vec<_>) =
            vectors.collect::<Result<_, _>>()?;
        let total: usize = header.one("total_sv")?;
        if !text.trim_end_matches(' ').ends_with('\n') {
            return Err(Error::Libsvm(
                "its last line has no line end, so it may be cut off; if it is whole, add one"
                    .into(),
            ));
        } else if rows.len() != total {
            return Err(Error::Libsvm(format!(
                "it is cut off or damaged: it should end after {total} whole support vectors"
            )));
        }
        let counts = match task {
            Task::Classification { .. } => {
                header.list::<u32>("nr_sv", classes)?.iter().map(|&it| it as usize).collect()
            }
            _ => vec![total, 0],
        };
        if counts.iter().sum::<usize>() != total {
            return Err(Error::Libsvm("nr_sv doesn't add up to total_sv".into()));
        }
        let (coefficients, biases) = (coefficients.concat(), biases.collect());
        let functions = Layout { counts, coefficients, biases }.functions()?;

        // A regression may have none, and decision functions need one.
        rows.extend(rows.is_empty().then(Vec::new));
        let last = rows.iter().flatten().map(|entry: &(usize, f64)| entry.0).max().unwrap_or(0);
        let file = Self {
            task,
            kernel,
            vectors: SparseMatrix::from_rows(last.saturating_add(1), rows)?,
            functions,
        };
        match file.is_regression() {
            true => file.regressor(file.indices()).map(|_| file),
            false => file.classifier(file.indices()).map(|_| file),
        }
    }
}

/// So many coefficients, and then each index and value.
#[allow(clippy::type_complexity, reason = "the comment names the parts")]
fn vector(at: usize, line: &str, count: usize) -> Result<(Vec<f64>, Vec<(usize, f64)>), Error> {
    let mut words = line.split_whitespace();
    let coefficients = (0..count)
        .map(|_| number(at, words.next().unwrap_or_default()))
        .collect::<Result<_, _>>()?;
    let entry = |word: &str| match word.split_once(':') {
        Some((index, value)) => Ok((number(at, index)?, number(at, value)?)),
        None => fault(at, format_args!("{word:?} is not index:value")),
    };
    Ok((coefficients, words.map(entry).collect::<Result<_, _>>()?))
}
