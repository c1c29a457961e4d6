//! Phases that nobody ticked, and whose work seems to have shipped.

use super::Phase;

impl Phase<'_> {
    /// Why it seems finished although it is not done, if it does.
    pub fn looks_done(self) -> Option<String> {
        None
    }
}
