//! buf's rules, by what they compare. Each function takes the earlier version first.

mod default;
pub(super) mod enumeration;
pub(super) mod field;
pub(super) mod file;
mod languages;
pub(super) mod message;
pub(super) mod package;
mod reserved;
pub(super) mod service;
mod types;

use super::report::{Report, Rule, Site};
use super::settings;
use crate::schema::Item;

/// Support for JSON may be gained, but not lost. `formats` are the values of that feature.
fn compare_json_format<'a>(
    report: &mut Report<'a>,
    id: &'static str,
    [old, new]: [Item<'a>; 2],
    formats: [&str; 2],
) {
    if formats[0] == "ALLOW" {
        let site = Site::changed(old, new).at(settings::offset(new, &["features", "json_format"]));
        report.same(Rule::json(id), site, "support for JSON", formats);
    }
}
