//! The types of values, and what an object's properties say of its samples.

use std::collections::HashMap;

use crate::Error;
use crate::binary::SampleType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::binary::sample::Fields;

pub(super) const STRING: u64 = 0x20;
/// The input of a scale that takes the samples as they are stored.
const RAW: f64 = u32::MAX as f64;
/// The most scales of a channel, and coefficients of one.
const MOST: usize = 64;

/// How a value is stored.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Stored {
    Number(SampleType),
    /// Seconds since 1904, and 2⁻⁶⁴ths of one.
    Stamp,
    Complex,
    /// Text, or a Boolean.
    #[default]
    Other,
}

impl Stored {
    /// With its bytes, for any type's code but that of text.
    pub fn of(code: u64) -> Result<(Self, u64), Error> {
        let number = |sample: SampleType| (Self::Number(sample), sample.size() as u64);
        Ok(match code {
            1..=10 => number([I8, I16, I32, I64, U8, U16, U32, U64, F32, F64][code as usize - 1]),
            // Floats with a unit.
            0x19 => number(F32),
            0x1A => number(F64),
            0x21 => (Self::Other, 1),
            0x44 => (Self::Stamp, 16),
            0x08_000C => (Self::Complex, 8),
            0x10_000D => (Self::Complex, 16),
            _ => {
                return Err(Error::unsupported(
                    format!("TDMS data of type {code:#x}"),
                    "export it as doubles",
                ));
            }
        })
    }
}

pub(super) fn text(fields: &mut Fields) -> Result<String, Error> {
    let length = fields.whole(4)? as usize;
    Ok(String::from_utf8_lossy(fields.take(length)?).into_owned())
}

/// An object's, each with its latest value.
#[derive(Default)]
pub(super) struct Properties {
    pub texts: HashMap<String, String>,
    pub numbers: HashMap<String, f64>,
}

/// Polynomials that are applied one after another, each with its constant first.
pub(super) struct Scaling(Vec<Vec<f64>>);

impl Scaling {
    pub fn apply(&self, raw: f64) -> f64 {
        self.0.iter().fold(raw, |x, terms| terms.iter().rfold(0.0, |sum, term| sum * x + term))
    }
}

impl Properties {
    pub fn read(&mut self, fields: &mut Fields) -> Result<(), Error> {
        for _ in 0..fields.whole(4)? {
            let (name, code) = (text(fields)?, fields.whole(4)?);
            if code == STRING {
                self.texts.insert(name, text(fields)?);
                continue;
            }
            let ((stored, size), mut value) = (Stored::of(code)?, Vec::new());
            if let (bytes, Stored::Number(sample)) = (fields.take(size as usize)?, stored) {
                sample.decode(fields.big_endian, bytes, bytes.len(), &mut value);
                self.numbers.insert(name, value[0]);
            }
        }
        Ok(())
    }

    /// From the last scale back to the stored samples. `None` if it has none, or they have been applied.
    pub fn scaling(&self) -> Result<Option<Scaling>, Error> {
        let kind = |scale: usize| self.texts.get(&format!("NI_Scale[{scale}]_Scale_Type"));
        let stated = self.numbers.get("NI_Number_Of_Scales").map(|&count| count as usize);
        let count = stated.or((0..MOST).rfind(|&scale| kind(scale).is_some()).map(|last| last + 1));
        let is_scaled = self.texts.get("NI_Scaling_Status").is_some_and(|it| it == "scaled");
        let Some(mut scale) = count.and_then(|it| it.checked_sub(1)).filter(|_| !is_scaled) else {
            return Ok(None);
        };
        let mut steps = Vec::new();
        // A scale without a type is DAQmx's own, which gives the stored samples.
        while let Some(kind) = kind(scale) {
            let number =
                |name: &str| self.numbers.get(&format!("NI_Scale[{scale}]_{kind}_{name}")).copied();
            let terms = match kind.as_str() {
                "Linear" => ["Y_Intercept", "Slope"].into_iter().map(number).collect(),
                "Polynomial" => {
                    let terms = 0..number("Coefficients_Size").map_or(4, |size| size as usize);
                    terms.map(|term| number(&format!("Coefficients[{term}]"))).collect()
                }
                "AdvancedAPI" => Some(vec![0.0, 1.0]),
                _ => None,
            };
            steps.push(
                terms.filter(|terms: &Vec<f64>| steps.len().max(terms.len()) < MOST).ok_or_else(
                    || {
                        Error::unsupported(
                            format!("a TDMS channel with a scale of type {kind:?}"),
                            "export the scaled values",
                        )
                    },
                )?,
            );
            scale = number("Input_Source").filter(|&it| it >= 0.0).unwrap_or(RAW) as usize;
        }
        steps.reverse();
        Ok(Some(Scaling(steps)))
    }
}
