//! Text with styles, measured and wrapped in terminal columns.

use std::fmt;
use std::ops::Range;

use anstyle::Style;
use unicode_linebreak::{BreakOpportunity, linebreaks};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Debug, Default)]
pub(super) struct Styled {
    text: String,
    /// Where each run of one style ends.
    runs: Vec<(usize, Style)>,
}

impl Styled {
    pub(super) fn new(text: &str, style: Style) -> Self {
        let mut styled = Self::default();
        styled.push(text, style);
        styled
    }

    pub(super) fn push(&mut self, text: &str, style: Style) {
        self.text += &text.replace('\t', "    ");
        match self.runs.last_mut() {
            Some((end, last)) if *last == style => *end = self.text.len(),
            _ => self.runs.push((self.text.len(), style)),
        }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// That of its longest line.
    pub(super) fn width(&self) -> usize {
        self.text
            .lines()
            .map(UnicodeWidthStr::width)
            .max()
            .unwrap_or(0)
    }

    /// That of its longest piece that has no place for a break.
    pub(super) fn word_width(&self) -> usize {
        let mut start = 0;
        let words = linebreaks(&self.text)
            .map(|(end, _)| &self.text[std::mem::replace(&mut start, end)..end]);
        words.map(|word| word.trim_end().width()).max().unwrap_or(0)
    }

    /// Breaks where Unicode allows, so Japanese wraps between characters but not before `。`.
    pub(super) fn wrap(&self, width: usize) -> Vec<Styled> {
        let mut lines = Vec::new();
        let (mut line_start, mut word_start, mut used) = (0, 0, 0);
        for (word_end, opportunity) in linebreaks(&self.text) {
            let word = &self.text[word_start..word_end];
            let ink = word.trim_end();
            let pieces: Vec<(usize, &str)> = if ink.width() > width {
                word.grapheme_indices(true).collect()
            } else {
                vec![(0, word)]
            };
            for (offset, piece) in pieces {
                let needed = piece.trim_end().width();
                if used > 0 && needed > 0 && used + needed > width {
                    lines.push(self.line(line_start..word_start + offset));
                    (line_start, used) = (word_start + offset, 0);
                }
                used += piece.width();
            }
            if opportunity == BreakOpportunity::Mandatory {
                lines.push(self.line(line_start..word_end));
                (line_start, used) = (word_end, 0);
            }
            word_start = word_end;
        }
        lines
    }

    fn line(&self, range: Range<usize>) -> Styled {
        let end = range.start + self.text[range.clone()].trim_end().len();
        let (mut line, mut start) = (Styled::default(), range.start);
        let first = self.runs.partition_point(|(run_end, _)| *run_end <= start);
        for &(run_end, style) in &self.runs[first..] {
            if start == end {
                break;
            }
            line.push(&self.text[start..run_end.min(end)], style);
            start = run_end.min(end);
        }
        line
    }
}

impl fmt::Display for Styled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut start = 0;
        for &(end, style) in &self.runs {
            write!(formatter, "{style}{}{style:#}", &self.text[start..end])?;
            start = end;
        }
        Ok(())
    }
}
