//! Tells a slip of the fingers, which can be mended unasked, from a name that is merely similar.

/// Whether `name` is a slip for `meant`, and no other of the `candidates` is as near. This is
/// enough where the candidates are all that there can be, as an option's fields are.
pub(super) fn is_only_slip(
    name: &str,
    meant: &str,
    candidates: impl Iterator<Item: AsRef<str>>,
) -> bool {
    const LONG_NAME: usize = 12;
    let most = if name.len() < LONG_NAME { 1 } else { 2 };
    let lowercase = name.to_ascii_lowercase();
    let edits = |other: &str| {
        (name.len().abs_diff(other.len()) <= most)
            .then(|| strsim::osa_distance(&lowercase, &other.to_ascii_lowercase()))
            .filter(|edits| *edits <= most)
    };
    let is_only = |least| {
        let distances = candidates.filter_map(|it| edits(it.as_ref()));
        distances.filter(|edits| *edits <= least).count() == 1
    };
    edits(meant).is_some_and(is_only) && starts_and_counts_alike(&lowercase, meant)
}

/// `min` is no slip for `in`, nor `uuid4` for `uuid`.
fn starts_and_counts_alike(lowercase: &str, meant: &str) -> bool {
    let meant = meant.to_ascii_lowercase();
    let digits = |name: &str| String::from_iter(name.chars().filter(char::is_ascii_digit));
    let is_swap = lowercase.chars().take(2).eq(meant
        .chars()
        .skip(1)
        .take(1)
        .chain(meant.chars().take(1)));
    digits(lowercase) == digits(&meant)
        && (is_swap || lowercase.chars().next() == meant.chars().next())
}

/// Whether `name` is a mistyped `meant`, and not a type or a file that is yet to be written, as
/// `SetBookRequest` is beside `GetBookRequest`. `source` is the text in which it stands.
pub(super) fn is_mistyped(name: &str, meant: &str, source: &str) -> bool {
    let [written, meant_letters] = [name, meant].map(|it| it.to_ascii_lowercase().into_bytes());
    let pairs = written.iter().zip(&meant_letters);
    let same = pairs.take_while(|(a, b)| a == b).count();
    let is_inside_word = || meant.as_bytes()[same].is_ascii_lowercase();
    let is_slip = match (&written[same..], &meant_letters[same..]) {
        ([], []) => return true,
        ([a, b, rest @ ..], [c, d, tail @ ..]) if (a, b, rest) == (d, c, tail) => true,
        ([doubled, rest @ ..], tail) if rest == tail => written[..same].ends_with(&[*doubled]),
        // A last letter more or less makes a plural.
        (rest @ [next, ..], [_, tail @ ..]) if rest == tail => {
            is_inside_word() && next.is_ascii_lowercase() && name.as_bytes()[same] == *next
        }
        _ => false,
    };
    is_slip && !is_echoed(name, same, source)
}

/// Whether the word at `position` in `name` is elsewhere in `source`, as in `Contact contact = 1`.
fn is_echoed(name: &str, position: usize, source: &str) -> bool {
    let position = position.min(name.len() - 1);
    let letters = name.as_bytes();
    let is_start = |&at: &usize| !letters[at].is_ascii_lowercase();
    let start = (0..=position).rfind(is_start).unwrap_or(0);
    let end = (position + 1..letters.len()).find(is_start);
    let word = name
        .get(start..end.unwrap_or(letters.len()))
        .unwrap_or(name);
    let word = word.trim_start_matches('_').to_ascii_lowercase();
    source.to_ascii_lowercase().matches(&word).count() > source.matches(name).count()
}
