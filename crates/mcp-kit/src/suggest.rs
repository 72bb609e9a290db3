//! What to tell a caller who used a name that does not exist.

/// No valid name is longer, and comparing or repeating a huge one would only cost time.
const MAX_NAME_BYTES: usize = 64;
const MIN_SIMILARITY: f64 = 0.8;

/// `given`, short enough to repeat in a message.
pub(crate) fn excerpt(given: &str) -> &str {
    &given[..given.floor_char_boundary(MAX_NAME_BYTES)]
}

/// The nearest valid name, if one is near, and then all of them.
pub fn remedy(given: &str, valid: &[&str]) -> String {
    let given = excerpt(given).to_lowercase();
    let nearest = valid
        .iter()
        .map(|name| (strsim::jaro_winkler(&given, &name.to_lowercase()), name))
        .filter(|(similarity, _)| *similarity >= MIN_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((_, name)) => format!("did you mean `{name}`? Valid: {}", valid.join(", ")),
        None if valid.is_empty() => "there are none".to_owned(),
        None => format!("use one of: {}", valid.join(", ")),
    }
}
