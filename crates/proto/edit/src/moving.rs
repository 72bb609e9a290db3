//! Plans moving.

use proto_index::Preview;

use crate::error::{Result, refuse};
use crate::plan::Plan;
use crate::subject::Subject;

pub(crate) fn plan(
    _preview: &Preview,
    _subject: &Subject,
    _to: &crate::destination::Destination,
) -> Result<Plan> {
    refuse!("This action is not available.")
}
