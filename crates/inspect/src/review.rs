//! Applies a person's decisions to a run's findings. What wasn't assessed stays so, whatever they decide.

use std::collections::HashMap;
use std::ops::Range;

use crate::place::{middle, span};
use crate::{
    AREA_LOSS, Act, Class, Count, Decided, Error, Finding, Inspection, Place, names_a_splice,
};

/// A decision covers a finding whose centre it holds, unless that is more than so many times as long. Labels mark
/// a defect, and its signal reaches further.
const LONGEST_COVERED: f64 = 4.0;

/// What a person says of one place.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// Its rows, from 0. They say which findings it covers.
    pub rows: Option<Range<usize>>,
    /// Its positions, which do so without rows.
    pub metres: Option<Range<f64>>,
    /// `None` leaves the class as it is.
    pub class: Option<String>,
    /// The rest.
    pub decided: Decided,
}

impl Decision {
    /// The one that was made about a finding.
    pub fn about(finding: &Finding) -> Option<Self> {
        let class = finding.class.as_ref().filter(|it| it.familiar).map(|it| it.nearest.clone());
        let Place { rows, metres, .. } = finding.place.clone();
        Some(Self { rows: Some(rows), metres, class, decided: finding.review.clone()? })
    }

    fn covers(&self, place: &Place) -> bool {
        let rows = |rows: &Range<usize>| rows.start as f64..rows.end as f64;
        let (own, its) = match (&self.rows, &self.metres, &place.metres) {
            (Some(own), ..) => (rows(own), rows(&place.rows)),
            (None, Some(own), Some(its)) => (own.clone(), its.clone()),
            _ => return false,
        };
        (own.start..=own.end).contains(&middle(&its)) && span(&its) <= LONGEST_COVERED * span(&own)
    }

    /// Its own place, for where there is no finding. Rows and positions are taken to go evenly.
    fn place(&self, run: &Inspection) -> Result<Place, &'static str> {
        const OUTSIDE: &str = "it lies outside the recording";
        let whole = run.covered.as_ref().ok_or(OUTSIDE)?;
        let (first, per_row) = match span(&whole.along) / whole.rows.len() as f64 {
            per_row if run.falling => (whole.along.end, -per_row),
            per_row => (whole.along.start, per_row),
        };
        let rising = |[a, b]: [f64; 2]| a.min(b)..a.max(b);
        let along = match (&self.metres, &whole.metres, &self.rows) {
            (Some(metres), Some(_), _) => metres.clone(),
            (.., Some(rows)) => {
                rising([rows.start, rows.end].map(|row| first + per_row * row as f64))
            }
            _ => return Err("it is in metres, but the recording has no spacing or positions"),
        };
        if !(along.end >= whole.along.start && along.start <= whole.along.end) {
            return Err(OUTSIDE);
        }
        let rows = rising([along.start, along.end].map(|at| ((at - first) / per_row).round()));
        let rows = self.rows.clone().unwrap_or(rows.start as usize..rows.end as usize);
        Ok(Place { rows, metres: whole.metres.as_ref().map(|_| along.clone()), along })
    }
}

/// The list that a finding is in.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Findings,
    Dismissed,
    Distributed,
    Losses,
    Rejected,
}

impl Inspection {
    /// Applies some decisions, and returns the number of findings that each has covered. One that covers none adds
    /// its own; one that covers several merges them. A finding that has been decided on stays as it is.
    ///
    /// A decision with just the rows of a finding covers only that. Distributed damage and losses of area are
    /// covered in no other way.
    pub fn review(&mut self, decisions: &[Decision]) -> Result<Vec<usize>, Error> {
        let place = |(label, it): (usize, &Decision)| {
            it.place(self).map_err(|cause| Error::Label { label, cause })
        };
        let places: Vec<Place> =
            decisions.iter().enumerate().map(place).collect::<Result<_, _>>()?;
        let mut open = Vec::new();
        for list in [List::Findings, List::Dismissed, List::Distributed, List::Losses] {
            open.extend(std::mem::take(self.list(list)).into_iter().map(|it| (list, it)));
        }
        let owners = owners(&open, decisions);
        let mut covered = vec![Vec::new(); decisions.len()];
        for ((list, finding), owner) in open.into_iter().zip(owners) {
            match owner {
                Some(decision) => covered[decision].push((list, finding)),
                None => self.list(list).push(finding),
            }
        }
        let counts = covered.iter().map(Vec::len).collect();
        for ((decision, place), parts) in decisions.iter().zip(places).zip(covered) {
            self.apply(decision, place, parts);
        }

        let sign = if self.falling { -1.0 } else { 1.0 };
        self.findings.sort_by(|a, b| {
            (sign * middle(&a.place.along)).total_cmp(&(sign * middle(&b.place.along)))
        });
        self.place_after_splices();
        let proves = |list: &[Finding]| list.iter().any(|it| it.proves_the_head);
        self.proven &= !proves(&self.rejected) || proves(&self.findings);
        Ok(counts)
    }

    fn list(&mut self, list: List) -> &mut Vec<Finding> {
        let [findings, dismissed, distributed, losses, rejected] = self.lists();
        match list {
            List::Findings => findings,
            List::Dismissed => dismissed,
            List::Distributed => distributed,
            List::Losses => losses,
            List::Rejected => rejected,
        }
    }

    fn apply(&mut self, decision: &Decision, place: Place, parts: Vec<(List, Finding)>) {
        let (from, count) = (parts.first().map(|it| it.0), parts.len());
        let mut parts = Vec::from_iter(parts.into_iter().map(|it| it.1));
        parts.extend((count == 0).then(|| Finding::at(place)));
        let decided = |finding: &Finding| Decided {
            guess: finding.class.as_ref().map(|class| class.name().to_owned()),
            ..decision.decided.clone()
        };
        if decision.decided.act == Act::Rejected {
            let reject = |it: Finding| Finding { review: Some(decided(&it)), ..it };
            return self.list(List::Rejected).extend(parts.into_iter().map(reject));
        }
        let Some(mut finding) = parts.into_iter().reduce(merged) else { return };
        let mut decided = decided(&finding);
        match (count, decided.act) {
            (0, _) => (decided.act, finding.passes) = (Act::Added, 0),
            (2.., Act::Confirmed | Act::Corrected) => decided.act = Act::Merged,
            _ => {}
        }
        if let Some(class) = &decision.class {
            // A model that has no class of splices leaves them to their shape.
            let is_renamed = decided.guess.as_ref() != Some(class);
            let is_splice = if is_renamed { names_a_splice(class) } else { finding.splice };
            if is_splice != finding.splice {
                (finding.splice, finding.sound_splice, finding.unbounded) =
                    (is_splice, false, true);
            }
            finding.class = Some(Class::known(class));
        }
        // To call a splice a splice says nothing of the cuts in it.
        if (finding.splice || decision.class.is_none())
            && decided.broken.is_none()
            && decided.area_loss.is_none()
        {
            decided.margin = None;
        }
        finding.area_loss = decided.area_loss.or(finding.area_loss);
        finding.review = Some(decided);
        let list = match from {
            None if decision.class.as_deref() == Some(AREA_LOSS) => List::Losses,
            None | Some(List::Dismissed) => List::Findings,
            Some(list) => list,
        };
        self.list(list).push(finding);
    }
}

/// For each finding, the decision that covers it. Of several, a defect goes before a rejection, and then the first.
fn owners(findings: &[(List, Finding)], decisions: &[Decision]) -> Vec<Option<usize>> {
    let mut order =
        Vec::from_iter((0..decisions.len()).filter(|&at| decisions[at].decided.act != Act::Added));
    order.sort_by_key(|&at| decisions[at].decided.act == Act::Rejected);
    let open = || (0..).zip(findings).filter(|it| it.1.1.review.is_none());
    let by_rows: HashMap<_, usize> =
        open().map(|(number, it)| (&it.1.place.rows, number)).collect();
    let mut owners = vec![None; findings.len()];
    for at in order {
        let decision = &decisions[at];
        let is_covered = |(_, (list, finding)): &(usize, &(List, Finding))| {
            matches!(list, List::Findings | List::Dismissed) && decision.covers(&finding.place)
        };
        match decision.rows.as_ref().and_then(|rows| by_rows.get(rows)) {
            Some(&exact) => _ = owners[exact].get_or_insert(at),
            None => open()
                .filter(is_covered)
                .for_each(|(number, _)| _ = owners[number].get_or_insert(at)),
        }
    }
    owners
}

/// One finding that holds all that two did. It has the signal of the stronger.
fn merged(a: Finding, b: Finding) -> Finding {
    let (mut whole, part) = if a.amplitude >= b.amplitude { (a, b) } else { (b, a) };
    whole.place = whole.place.with(&part.place);
    whole.channels.extend(part.channels);
    whole.channels.sort_unstable();
    whole.channels.dedup();
    whole.names.extend(part.names);
    whole.names.sort_unstable();
    whole.names.dedup();
    (whole.size, whole.snr) = (whole.size + part.size, whole.snr.max(part.snr));
    whole.unbounded |= part.unbounded || whole.splice || part.splice;
    whole.sound_splice = false;
    whole.is_crowded = true;
    whole.proves_the_head |= part.proves_the_head;
    whole.measurement = whole.measurement.zip(part.measurement).map(|(mut own, other)| {
        let [a, b] = [own.broken, other.broken];
        own.broken = Count {
            estimate: a.estimate + b.estimate,
            low: a.low + b.low,
            high: a.high + b.high,
            most: a.most + b.most,
        };
        own.breaks.extend(other.breaks);
        own.besides += other.besides;
        own
    });
    whole
}
