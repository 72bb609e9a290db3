//! Text that came from a device, made fit to show.

/// Collapses white space and control characters, and cuts the result to that many characters.
pub fn one_line(text: &str, characters: usize) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control());
    let line = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    format!("{line:.characters$}").trim_end().to_owned()
}
