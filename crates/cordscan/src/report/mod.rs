//! Reports: each is one HTML file that works offline.

mod comparison;
mod details;
mod findings;
#[cfg(feature = "register")]
mod history;
mod inspection;
mod ticks;

use std::path::Path;

use crate::error::Result;
use crate::output::first_bytes;
use crate::{Compared, FileKind, Inspected, Output};

/// A page for people to read, review and sign.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    html: String,
}

impl Report {
    /// A report, as an output.
    pub const KIND: FileKind = FileKind { name: "a report", is_own };

    /// It needs an inspection that [kept everything](crate::Keep::Everything), and reads the recording's
    /// file once more for its SHA-256.
    pub fn of_inspection(inspected: &Inspected) -> Result<Self> {
        Self::of_command(inspected, &[])
    }

    /// The same, made by `cordscan` with some arguments. Once a review has outdated its verdicts, it gives that command.
    pub fn of_command(inspected: &Inspected, arguments: &[String]) -> Result<Self> {
        Ok(Self { html: inspection::render(inspected, arguments)? })
    }

    /// With a plot of each rule, each defect and each splice.
    #[cfg(feature = "register")]
    pub fn of_history(history: &crate::History) -> Result<Self> {
        Ok(Self { html: history::render(history)? })
    }

    /// It reads both runs' files once more, for their SHA-256.
    pub fn of_comparison(compared: &Compared) -> Result<Self> {
        Ok(Self { html: comparison::render(compared)? })
    }

    /// The whole page.
    pub fn html(&self) -> &str {
        &self.html
    }

    /// Writes it to a file.
    pub fn save(&self, output: impl Into<Output>) -> Result<()> {
        output.into().save(Self::KIND, self.html.as_bytes())
    }
}

/// Whether it has our pages' opening lines, which a browser rewrites when it saves one.
fn is_own(path: &Path) -> bool {
    let page = include_str!("../../templates/page.html");
    let opening = &page[..page.find("<title>").unwrap_or(page.len())];
    first_bytes(path, opening.len()) == opening.as_bytes()
}
