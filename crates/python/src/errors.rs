//! From our errors to the exceptions that Python's users expect.

use std::any::Any;
use std::io::{self, ErrorKind};

use cordscan::Error;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// Any error, on its way to Python.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

/// What the system refused is an `OSError` of its kind, and the rest is a `ValueError`.
impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into().downcast().unwrap_or_else(|error: anyhow::Error| {
            let message = format!("{error:#}");
            match error.downcast_ref().and_then(system_cause) {
                Some(kind) => io::Error::new(kind, message).into(),
                None => PyValueError::new_err(message),
            }
        }))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

fn system_cause(error: &Error) -> Option<ErrorKind> {
    match error {
        Error::InFile { cause, .. } => system_cause(cause),
        Error::WouldReplace { .. } => Some(ErrorKind::AlreadyExists),
        Error::Write { cause, .. } => Some(cause.kind()),
        // A decoder reports damaged content in the same way, but without the system's code.
        Error::Io(cause) | Error::Read(cordscan_io::Error::Io(cause)) => Some(cause.kind())
            .filter(|&kind| kind == ErrorKind::NotFound || cause.raw_os_error().is_some()),
        _ => None,
    }
}

pub fn of_panic(panic: Box<dyn Any + Send>) -> Failure {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    Failure(PyRuntimeError::new_err(format!("a fault in cordscan: {}", text.unwrap_or_default())))
}
