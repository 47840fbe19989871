//! What happens to an asset between two inspections.

use crate::{Asset, Defect, Error, check};

impl Asset {
    /// Multiplies the section that a defect has lost.
    pub fn grow(&mut self, defect: usize, factor: f64) -> Result<(), Error> {
        check("factor", factor, 0.0, 100.0)?;
        self.defect(defect)?.gaps.iter_mut().for_each(|gap| gap.charge *= factor);
        Ok(())
    }

    /// Stretches a splice evenly by `metres`, and moves on all that follows it.
    pub fn lengthen(&mut self, defect: usize, metres: f64) -> Result<(), Error> {
        check("metres", metres, 0.0, 1.0)?;
        let splice = self.defect(defect)?;
        let starts = splice.gaps.iter().map(|gap| gap.along.start);
        let (first, last) = (
            starts.clone().fold(f64::INFINITY, f64::min),
            starts.fold(f64::NEG_INFINITY, f64::max),
        );
        for gap in &mut splice.gaps {
            let by = metres * (gap.along.start - first) / (last - first).max(f64::MIN_POSITIVE);
            gap.along = gap.along.start + by..gap.along.end + by;
        }
        splice.metres.end += metres;
        self.defects[defect + 1..].iter_mut().for_each(|later| later.shift(metres));
        let later = self.damage.iter_mut().filter(|gap| gap.along.start > last);
        later.for_each(|gap| gap.along = gap.along.start + metres..gap.along.end + metres);
        self.length_m += metres;
        Ok(())
    }

    /// Adds a defect's like, midway between defect `after` and the next, and so renumbers the later ones.
    pub fn add_like(&mut self, defect: usize, after: usize) -> Result<(), Error> {
        let (mut like, from) = (self.defect(defect)?.clone(), self.defect(after)?.metres.end);
        let to = self.defects.get(after + 1).map_or(self.length_m, |next| next.metres.start);
        check("the defect's length", like.metres.end - like.metres.start, 0.0, to - from)?;
        like.shift(from.midpoint(to) - like.metres.start.midpoint(like.metres.end));
        self.defects.insert(after + 1, like);
        Ok(())
    }

    fn defect(&mut self, index: usize) -> Result<&mut Defect, Error> {
        check("defect", index as f64, 0.0, self.defects.len() as f64 - 1.0)?;
        Ok(&mut self.defects[index])
    }
}

impl Defect {
    fn shift(&mut self, by: f64) {
        let ranges = self.gaps.iter_mut().map(|gap| &mut gap.along).chain([&mut self.metres]);
        ranges.for_each(|range| *range = range.start + by..range.end + by);
    }
}
