//! The exit status.

use cordscan::Standing;

use crate::terminal;

/// How a command ended.
#[derive(Clone, Copy)]
pub enum Exit {
    Done = 0,
    LimitReached = 1,
    Failed = 2,
    NeedsReview = 3,
    Interrupted = 130,
}

impl Exit {
    /// `standing` is the worst outcome of any rule.
    pub fn after(standing: Option<Standing>) -> Self {
        match standing {
            Some(Standing::Reached) => Self::LimitReached,
            Some(Standing::NeedsReview) => {
                terminal::warn("a rule needs review; this is not a pass");
                Self::NeedsReview
            }
            Some(Standing::Below) | None => Self::Done,
        }
    }

    /// Prints the error, unless it is only that nobody reads the output.
    pub fn after_error(error: &anyhow::Error) -> Self {
        if terminal::is_closed_pipe(error) {
            return Self::Done;
        }
        terminal::note(format_args!("error: {error:#}"));
        Self::Failed
    }
}
