//! What a finding adds to a window once a person has decided on it.

use super::quantity::{Amount, Quantity};
use super::verdict::Cause;
use crate::scale::ONE_BREAK;
use crate::{Act, ClassSize, Decided, Finding, breaks_named};

impl Quantity {
    /// `by_signal` is what it would add otherwise, and `classes` are the reference's.
    pub(super) fn as_decided(
        &self,
        finding: &Finding,
        mut by_signal: Vec<Amount>,
        classes: &[ClassSize],
    ) -> Vec<Amount> {
        let Some(decided) = &finding.review else { return by_signal };
        let amount = |estimate, most| Amount { place: finding.place.along.clone(), estimate, most };
        let counted: f64 = by_signal.iter().map(|it| it.estimate).sum();
        let is_measured = matches!(self, Self::Broken(_)) && finding.measurement.is_some();
        match (self.value(finding, decided, classes), decided.margin) {
            // The fit's own count has each break at its place.
            (Some(value), Some(margin)) if is_measured && (value - counted).abs() < 1e-9 => {
                by_signal.iter_mut().for_each(|it| it.most = Ok(margin * it.estimate));
            }
            (Some(value), Some(margin)) => return vec![amount(value, Ok(margin * value))],
            (Some(value), None) => {
                // What has changed since may be what the model now takes it for.
                let guess = decided.guess.as_deref().filter(|_| decided.act == Act::Outdated);
                let least = value.max(self.weight(guess).unwrap_or(0.0));
                let more = (least - counted).max(0.0);
                let is_bounded = is_measured || !by_signal.is_empty();
                by_signal
                    .push(amount(more, if is_bounded { Ok(more) } else { Err(Cause::Unbounded) }));
            }
            (None, _) if is_measured => {}
            (None, _) => by_signal.push(amount(0.0, Err(Cause::Unbounded))),
        }
        by_signal
    }

    /// What it adds by their word; `None` if that doesn't say.
    fn value(&self, finding: &Finding, decided: &Decided, classes: &[ClassSize]) -> Option<f64> {
        let class = finding.class.as_ref().filter(|it| it.familiar).map(|it| it.nearest.as_str());
        let breaks = |count: Option<u32>| Some(f64::from(count?) * self.weight(Some(ONE_BREAK))?);
        match self {
            Self::Findings(None) => Some(1.0),
            Self::Findings(wanted) if wanted.as_deref() == class => Some(1.0),
            Self::Findings(_) if finding.splice => {
                (decided.broken.unwrap_or(0) == 0).then_some(0.0)
            }
            // Any other name may be a misspelling of the rule's.
            Self::Findings(_) => {
                classes.iter().any(|it| Some(it.name.as_str()) == class).then_some(0.0)
            }
            _ if decided.broken.is_some() => breaks(decided.broken),
            _ => self.weight(class).or_else(|| breaks(breaks_named(class?))),
        }
    }
}
