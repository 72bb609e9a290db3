//! Changes that buf allows, but that make a server refuse requests which it used to take.

mod constraint;
pub(super) mod routes;
pub(super) mod validation;

use crate::schema::options::{Constant, Entries};

/// Every value of the extension `full_name`. One that does not resolve may be written shorter.
fn extension<'e, 'a>(
    options: &'e Entries<'a>,
    full_name: &'static str,
) -> impl Iterator<Item = &'e Constant<'a>> {
    let named = options.iter().filter(move |entry| {
        let scope = full_name.strip_suffix(entry.name.trim_start_matches('.'));
        let is_short = |scope: &str| entry.field.is_none() && scope.ends_with('.');
        entry.is_extension && scope.is_some_and(|it| it.is_empty() || is_short(it))
    });
    named.flat_map(|entry| entry.value.elements())
}
