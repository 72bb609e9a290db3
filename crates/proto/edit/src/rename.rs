//! Plans rename.

use proto_index::Preview;

use crate::error::{Result, refuse};
use crate::plan::Plan;
use crate::subject::Subject;

pub(crate) fn plan(_preview: &Preview, _subject: &Subject, _new_name: &str) -> Result<Plan> {
    refuse!("This action is not available.")
}
