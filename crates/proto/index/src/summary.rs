//! The part of a comment that is meant for readers.

const LINTER_PREFIXES: [&str; 4] = ["buf:lint:", "protolint:", "api-linter:", "LINT."];
const MOST_SUMMARY_CHARACTERS: usize = 160;
/// "Optional." or "Output only." says nothing of what a field is, so the next sentence joins it.
const LEAST_SUMMARY_BYTES: usize = 14;

/// Its lines, without orders to linters and without Google's `(-- internal remarks --)`.
pub(crate) fn prose(comment: &str) -> impl Iterator<Item = &str> {
    let mut is_internal = false;
    // protoc keeps the second star of a `/**`, and the third slash of each `///`.
    let lines = comment.strip_prefix('*').unwrap_or(comment).lines();
    let lines = lines.map(|line| {
        line.strip_prefix('/')
            .filter(|rest| rest.is_empty() || rest.starts_with(' '))
            .unwrap_or(line)
    });
    lines.filter(move |line| {
        let line = line.trim();
        let is_dropped = is_internal || line.starts_with("(--");
        is_internal = is_dropped && !line.ends_with("--)") && !line.is_empty();
        !is_dropped
            && !LINTER_PREFIXES
                .iter()
                .any(|prefix| line.starts_with(prefix))
    })
}

/// Its first sentence, on one line.
pub(crate) fn summary(comment: &str) -> String {
    let lines = prose(comment).map(str::trim);
    let mut text = String::new();
    for line in lines
        .skip_while(|line| line.is_empty())
        .take_while(|line| !line.is_empty())
    {
        // Japanese is wrapped anywhere, and has no blanks between words.
        if text.ends_with(|last: char| last.is_ascii())
            || !text.is_empty() && line.starts_with(|first: char| first.is_ascii())
        {
            text.push(' ');
        }
        text += line;
        if text.len() > 4 * MOST_SUMMARY_CHARACTERS {
            break;
        }
    }
    let ends = text.char_indices().filter_map(|(at, letter)| {
        let end = at + letter.len_utf8();
        let is_abbreviation = || {
            ["e.g.", "i.e.", "etc.", "vs."]
                .iter()
                .any(|it| text[..end].ends_with(it))
        };
        let is_stop = letter == '.' && text[end..].starts_with(' ') && !is_abbreviation();
        (is_stop || letter == '。').then_some(end)
    });
    let end = { ends }
        .find(|end| *end >= LEAST_SUMMARY_BYTES)
        .unwrap_or(text.len());
    text.truncate(end);
    if let Some((cut, _)) = text.char_indices().nth(MOST_SUMMARY_CHARACTERS) {
        text.replace_range(cut.., "…");
    }
    text
}
