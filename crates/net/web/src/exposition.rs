//! Prometheus's text format, version 0.0.4.

use std::fmt::{Display, Write};

pub(crate) const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// A metric whose name ends in `_total` is a counter, and any other a gauge.
#[derive(Default)]
pub(crate) struct Exposition(pub(crate) String);

impl Exposition {
    pub(crate) fn describe(&mut self, name: &str, help: &str) {
        let kind = if name.ends_with("_total") {
            "counter"
        } else {
            "gauge"
        };
        let _ = writeln!(self.0, "# HELP {name} {help}\n# TYPE {name} {kind}");
    }

    pub(crate) fn sample(&mut self, name: &str, labels: &[(&str, &str)], value: impl Display) {
        let text = &mut self.0;
        text.push_str(name);
        for (place, (label, given)) in labels.iter().enumerate() {
            text.extend([if place == 0 { "{" } else { "," }, label, "=\""]);
            for character in given.chars() {
                match character {
                    '\\' | '"' => text.extend(['\\', character]),
                    '\n' => text.push_str("\\n"),
                    _ => text.push(character),
                }
            }
            text.push('"');
        }
        let close = if labels.is_empty() { "" } else { "}" };
        let _ = writeln!(text, "{close} {value}");
    }

    pub(crate) fn single(&mut self, name: &str, help: &str, value: impl Display) {
        self.describe(name, help);
        self.sample(name, &[], value);
    }

    /// A metric with one label.
    pub(crate) fn by<'a>(
        &mut self,
        label: &str,
        name: &str,
        help: &str,
        samples: impl IntoIterator<Item = (&'a str, impl Display)>,
    ) {
        self.describe(name, help);
        for (given, value) in samples {
            self.sample(name, &[(label, given)], value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_cannot_end_its_line_or_its_quotes() {
        let mut text = Exposition::default();
        text.sample("up", &[("node", "a\"} 1\n\\東京"), ("site", "")], 0.5);
        assert_eq!(text.0, "up{node=\"a\\\"} 1\\n\\\\東京\",site=\"\"} 0.5\n");
    }
}
