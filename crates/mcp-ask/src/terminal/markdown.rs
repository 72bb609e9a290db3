//! Markdown for a terminal of a given width.

use std::ops::Range;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use pulldown_cmark::{Alignment, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::clean::clean;
use super::styled::Styled;
use super::table;

const CODE: Style = AnsiColor::Cyan.on_default();
const FAINT: Style = Style::new().dimmed();
/// What is left for text, however deep it is nested.
const NARROWEST: usize = 10;

/// CommonMark does not close `**「重要」**です`, as a letter follows the punctuation. This mark,
/// put inside the stars, counts as a letter. It is taken out again after parsing.
const LETTER: &str = "\u{FDD0}";
static STRONG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\*\*([^\s*](?:[^*\n]*[^\s*])?)\*\*").expect("a valid pattern"));

pub(super) fn render(markdown: &str, width: usize) -> String {
    let markdown = STRONG.replace_all(markdown, format!("**{LETTER}${{1}}{LETTER}**"));
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut page = Page {
        width,
        ..Page::default()
    };
    for (event, span) in Parser::new_ext(&markdown, options).into_offset_iter() {
        let literal = literal_mark(&event, &markdown, span);
        page.take(literal.map_or(event, |mark| Event::Text(mark.into())));
    }
    page.end_text();
    page.output
}

/// The mark of an emphasis that is part of a sum, an OID or a name, as in `2*3*4` and `__init__.py`.
fn literal_mark<'a>(event: &Event<'_>, markdown: &'a str, span: Range<usize>) -> Option<&'a str> {
    let tag = match event {
        Event::Start(tag) => tag.to_end(),
        Event::End(tag) => *tag,
        _ => return None,
    };
    let whole = markdown.get(span.clone())?;
    let mark = match tag {
        TagEnd::Strong => whole.get(..2)?,
        TagEnd::Strikethrough if whole.starts_with("~~") => "~~",
        TagEnd::Emphasis | TagEnd::Strikethrough => whole.get(..1)?,
        _ => return None,
    };
    let (before, after) = (&markdown[..span.start], &markdown[span.end..]);
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let is_literal = match mark {
        "__" => whole.chars().all(|c| is_word(c) || c == '_'),
        "_" => after
            .strip_prefix('.')
            .is_some_and(|it| it.starts_with(is_word)),
        "**" | "~~" => before.ends_with(is_word) && after.starts_with(is_word),
        _ => before.ends_with(is_word) || before.ends_with('.'),
    };
    is_literal.then_some(mark)
}

#[derive(Default)]
struct Page {
    width: usize,
    output: String,
    text: Styled,
    styles: Vec<Style>,
    margins: Vec<Margin>,
    /// The next number of each open list, if it is numbered.
    lists: Vec<Option<u64>>,
    /// The target of each open link, and where its text starts.
    links: Vec<(String, usize)>,
    rows: Vec<Vec<Styled>>,
    alignments: Vec<Alignment>,
    /// A blank line is due before the next one, within this many margins.
    gap: Option<usize>,
}

struct Margin {
    /// For the first line only.
    marker: Option<String>,
    filler: String,
    width: usize,
}

impl Page {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Code(code) => self.write(&code, self.style().fg_color(CODE.get_fg_color())),
            Event::InlineHtml(tag) if ["<br>", "<br/>", "<br />"].contains(&&*tag) => {
                self.write("\n", self.style())
            }
            // What looks like HTML is mostly a placeholder or a type, as in `map<string>`.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.write(&text, self.style())
            }
            // Models break a line where they mean it to be broken.
            Event::SoftBreak | Event::HardBreak => self.write("\n", self.style()),
            Event::TaskListMarker(done) => {
                self.write(if done { "[x] " } else { "[ ] " }, self.style())
            }
            Event::Rule => {
                self.end_text();
                self.rule("─", self.room());
                self.end_block();
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        let style = self.style();
        let style = match tag {
            Tag::Emphasis => style.italic(),
            Tag::Strong => style.bold(),
            Tag::Strikethrough => style.strikethrough(),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links
                    .push((dest_url.to_string(), self.text.text().len()));
                style.underline()
            }
            block => {
                self.end_text();
                self.start_block(block)
            }
        };
        self.styles.push(style);
    }

    fn start_block(&mut self, tag: Tag<'_>) -> Style {
        match tag {
            Tag::Heading { .. } => return self.style().bold(),
            Tag::CodeBlock(_) => return CODE,
            Tag::BlockQuote(_) => self.margins.push(Margin {
                marker: None,
                filler: format!("{FAINT}│{FAINT:#} "),
                width: 2,
            }),
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(next)) => format!("{}. ", std::mem::replace(next, *next + 1)),
                    _ => "• ".to_owned(),
                };
                let width = marker.chars().count();
                self.margins.push(Margin {
                    marker: Some(marker),
                    filler: " ".repeat(width),
                    width,
                });
            }
            Tag::Table(alignments) => self.alignments = alignments,
            Tag::TableHead => {
                self.rows.push(Vec::new());
                return self.style().bold();
            }
            Tag::TableRow => self.rows.push(Vec::new()),
            _ => {}
        }
        self.style()
    }

    fn end(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Link | TagEnd::Image => {
                if let Some((target, start)) = self.links.pop()
                    && self.text.text().get(start..) != Some(&target)
                {
                    self.write(&format!(" ({target})"), FAINT);
                }
            }
            TagEnd::Paragraph | TagEnd::HtmlBlock => self.end_block(),
            TagEnd::Heading(level) => {
                let length = self.text.width().min(self.room());
                self.end_text();
                match level {
                    HeadingLevel::H1 => self.rule("═", length),
                    HeadingLevel::H2 => self.rule("─", length),
                    _ => {}
                }
                self.end_block();
            }
            TagEnd::CodeBlock => {
                // Long lines are left to the terminal, so that copied code is whole.
                for line in std::mem::take(&mut self.text).text().lines() {
                    self.line(&format!("  {CODE}{line}{CODE:#}"));
                }
                self.end_block();
            }
            TagEnd::Item => {
                self.end_text();
                if self.margins.last().is_some_and(|it| it.marker.is_some()) {
                    self.line("");
                }
                self.margins.pop();
            }
            TagEnd::BlockQuote(_) => {
                self.margins.pop();
                self.end_block();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                if self.lists.is_empty() {
                    self.end_block();
                }
            }
            TagEnd::TableCell => {
                if let Some(row) = self.rows.last_mut() {
                    row.push(std::mem::take(&mut self.text));
                }
            }
            TagEnd::Table => {
                let rows = std::mem::take(&mut self.rows);
                for line in table::lines(&rows, &self.alignments, self.room()) {
                    self.line(&line);
                }
                self.end_block();
            }
            _ => {}
        }
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn room(&self) -> usize {
        let margins: usize = self.margins.iter().map(|margin| margin.width).sum();
        self.width.saturating_sub(margins).max(NARROWEST)
    }

    /// It cleans again, because `&#27;` has only now become an escape.
    fn write(&mut self, text: &str, style: Style) {
        self.text.push(&clean(&text.replace(LETTER, "")), style);
    }

    fn rule(&mut self, bar: &str, length: usize) {
        self.line(&format!("{FAINT}{}{FAINT:#}", bar.repeat(length)));
    }

    fn end_text(&mut self) {
        for line in std::mem::take(&mut self.text).wrap(self.room()) {
            self.line(&line.to_string());
        }
    }

    fn end_block(&mut self) {
        self.end_text();
        self.gap = Some(self.margins.len());
    }

    fn line(&mut self, text: &str) {
        if let Some(depth) = self.gap.take() {
            let blank: String = self
                .margins
                .iter()
                .take(depth)
                .map(|it| it.filler.as_str())
                .collect();
            self.output += blank.trim_end();
            self.output.push('\n');
        }
        for margin in self.margins.iter_mut().take(self.width / 2) {
            self.output += margin.marker.take().as_ref().unwrap_or(&margin.filler);
        }
        self.output += text;
        self.output.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use unicode_width::UnicodeWidthStr;

    use super::*;

    fn plain(markdown: &str, width: usize) -> String {
        clean(&render(markdown, width))
    }

    #[test]
    fn every_kind_of_block_is_readable() {
        let markdown = "# 結果\n**「ping」**は成功しました。応答時間はとても短く、損失はありません。\n\n\
            ## Steps\n1. Call `get_schema` with a [name](http://localhost/a), as in map<string>.\n   \
            - nested\n   - [x] done\n2. Then:\n   ```proto\n   message A {\n     int32 **b** = 1;\n   }\n   ```\n\n\
            > quoted\n>\n> twice\n\n---\n\n\
            | 名前 | Time | Note |\n|---|--:|---|\n| ルーター | 0.3 | one<br>two |\n| sw | 12.5 | 会議室の奥にある棚の上です |\n\n\
            |a|b|c|d|e|\n|-|-|-|-|-|\n|the first|the second|the third|the fourth|the fifth|";
        insta::assert_snapshot!(plain(markdown, 36));
    }

    #[test]
    fn japanese_punctuation_never_starts_a_line() {
        for width in 10..30 {
            for line in plain(&"応答は「正常」でした、たぶん。".repeat(5), width).lines()
            {
                assert!(
                    !line.starts_with(['、', '。', '」']) && !line.ends_with('「'),
                    "{line}"
                );
            }
        }
    }

    #[test]
    fn marks_inside_a_sum_or_a_name_are_kept() {
        for text in [
            "2*3*4",
            "__init__.py",
            "x**2 + y**2",
            ".1.3.*.1.*",
            "10~20 or 30~40",
        ] {
            assert_eq!(plain(text, 80).trim_end(), text);
        }
        assert_eq!(
            plain("*a* _b_ **3**ms __c d__ は*e*です", 80),
            "a b 3ms c d はeです\n"
        );
    }

    #[test]
    fn a_table_never_splits_an_address() {
        let table =
            "|Name|Use|Address|\n|-|-|-|\n|get_node_list|lists all the nodes|192.168.100.200|";
        for width in 20..60 {
            let page = plain(table, width);
            assert!(page.contains("192.168.100.200"), "{page}");
        }
    }

    #[test]
    fn an_entity_does_not_become_a_control_sequence() {
        assert!(!render("a&#27;]0;b&#7;c", 80).contains(['\x1b', '\x07']));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn text_and_tables_fit_the_width_and_lose_nothing(
            cells in prop::collection::vec("[a-z漢あー。][a-z漢あー。 ]{0,40}", 1..6),
            width in 20..90usize,
        ) {
            let row = cells.join("|");
            let table = format!("|{}\n|{}\n|{row}|", "H|".repeat(cells.len()), "-|".repeat(cells.len()));
            for markdown in [format!("- {}", cells.join(" ")), table] {
                let letters = |text: &str| text.matches(char::is_lowercase).count() + text.matches('漢').count();
                let page = plain(&markdown, width);
                prop_assert!(page.lines().all(|line| line.width() <= width), "{page}");
                prop_assert_eq!(letters(&page), letters(&markdown));
            }
        }
    }
}
