//! Decides which comments between two tokens belong to which, as protoc does.
//!
//! The rules are described at `SourceCodeInfo.Location` in `descriptor.proto`.

/// Most runs of `//` lines fit in this, and so are not copied as they grow.
const GROUP_BYTES: usize = 512;

/// The comment that leads the declaration after the token ending at `offset`.
pub(crate) fn leading(source: &str, offset: u32) -> String {
    Gap::read(source, offset)
        .leading
        .map(tidy)
        .unwrap_or_default()
}

/// The comment that trails the token ending at `offset`.
pub(crate) fn trailing(source: &str, offset: u32) -> String {
    Gap::read(source, offset)
        .trailing
        .map(tidy)
        .unwrap_or_default()
}

fn tidy(text: String) -> String {
    text.trim().replace("\r\n", "\n")
}

/// The comments between two tokens, in groups: a run of `//` lines, or one `/* */`.
#[derive(Default)]
pub struct Gap {
    pub trailing: Option<String>,
    /// The groups that belong to neither token.
    pub detached: Vec<String>,
    /// The latest group. It leads the next token unless something ends it first.
    pub leading: Option<String>,
    groups: usize,
    may_trail: bool,
}

impl Gap {
    pub(crate) fn read(source: &str, offset: u32) -> Gap {
        let whole = &source[offset as usize..];
        let mut gap = Gap {
            may_trail: offset > 0,
            ..Gap::default()
        };
        let mut rest = whole;
        // The next token is ambiguous company for a comment if no line ends between here and it.
        let mut shared_line = whole;
        if offset > 0 {
            rest = skip_blanks(rest);
            if let Some((text, after)) = line_comment(rest) {
                gap.start_group(text.to_owned());
                gap.end_group();
                rest = after;
            } else if let Some((text, after)) = block_comment(rest) {
                gap.start_group(text);
                gap.end_group();
                shared_line = after;
                rest = after;
            } else {
                rest = rest.strip_prefix('\n').unwrap_or(rest);
            }
        }
        rest = gap.read_lines(rest);
        if rest.is_empty() || rest.starts_with(['}', ']', ')']) {
            gap.end_group();
        }
        let one_line = !shared_line[..shared_line.len() - rest.len()].contains('\n');
        if offset > 0 && !rest.is_empty() && one_line && gap.groups == 1 {
            gap.detached.extend(gap.trailing.take());
            gap.detached.extend(gap.leading.take());
        }
        gap
    }

    /// Reads comments up to the next token, which it returns with all that follows.
    fn read_lines<'a>(&mut self, mut rest: &'a str) -> &'a str {
        let mut in_line_comments = false;
        loop {
            rest = skip_blanks(rest);
            if let Some((text, after)) = line_comment(rest) {
                match &mut self.leading {
                    Some(group) if in_line_comments => group.push_str(text),
                    _ => self.start_group(String::with_capacity(GROUP_BYTES) + text),
                }
                in_line_comments = true;
                rest = after;
            } else if let Some((text, after)) = block_comment(rest) {
                self.start_group(text);
                in_line_comments = false;
                rest = skip_blanks(after);
                rest = rest.strip_prefix('\n').unwrap_or(rest);
            } else if let Some(after_blank_line) = rest.strip_prefix('\n') {
                self.end_group();
                self.may_trail = false;
                rest = after_blank_line;
            } else {
                return rest;
            }
        }
    }

    fn start_group(&mut self, text: String) {
        self.end_group();
        self.leading = Some(text);
        self.groups += 1;
    }

    fn end_group(&mut self) {
        if let Some(group) = self.leading.take() {
            match std::mem::take(&mut self.may_trail) {
                true => self.trailing = Some(group),
                false => self.detached.push(group),
            }
        }
    }
}

/// Stray characters count as blanks here, as they do in the lexer.
fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches(|c: char| c != '\n' && !c.is_ascii_graphic())
}

/// The text of a `//` comment with its line end, and what follows.
fn line_comment(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix("//")?;
    Some(text.split_at(memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |end| end + 1)))
}

/// The text of a `/* */` comment without the margin of its later lines, and what follows.
fn block_comment(text: &str) -> Option<(String, &str)> {
    let (body, after) = text.strip_prefix("/*")?.split_once("*/")?;
    let mut lines = body.split_inclusive('\n');
    let mut comment = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        let line = line.trim_start_matches([' ', '\t', '\r', '\x0b', '\x0c']);
        comment.push_str(line.strip_prefix('*').unwrap_or(line));
    }
    Some((comment, after))
}
