//! A node list as text, with commas or another separator.

use std::io::Read;

use super::Unreadable;
use super::columns::{Header, MAX_TITLE_ROWS, no_header};
use super::list::{List, Row};
use crate::Document;
use crate::report::Findings;

const SEPARATORS: [u8; 4] = *b",;\t|";
const MAX_LINE_BYTES: usize = 1 << 20;
/// Follows the text, which has no NUL. The parser would not say that a quote was left open, but
/// then this ends up inside of that cell.
const END: &[u8] = b"\n\0";

pub(super) fn read(text: &str, findings: &mut Findings) -> Result<Document, Unreadable> {
    if (text.split(['\n', '\r'])).any(|line| line.len() > MAX_LINE_BYTES) {
        let problem = "it has a line of over 1 MiB, so it is no node list";
        return Err(Unreadable(problem.to_owned()));
    }
    // The right separator is the one that makes a header.
    let mut best: Option<(u8, Header)> = None;
    for separator in SEPARATORS {
        let top = rows(text, separator).take(MAX_TITLE_ROWS + 1);
        let top: Vec<_> = top.map_while(Result::ok).collect();
        if let Some(header) = Header::find(top.iter().map(|row| &row.cells))?
            && best.as_ref().is_none_or(|it| header.known() > it.1.known())
        {
            best = Some((separator, header));
        }
    }
    let (separator, header) = best.ok_or_else(no_header)?;

    let width = header.cells.len();
    let mut body = rows(text, separator).skip(header.row + 1).peekable();
    let last_line = text.rsplit(['\n', '\r']).next().unwrap_or_default();
    let checked = std::iter::from_fn(|| {
        let row = body.next()?;
        let may_be_cut = body.peek().is_none() && last_line.contains(char::is_alphanumeric);
        Some(row.and_then(|row| check_width(row, width, may_be_cut)))
    });
    let (mut document, place) = (Document::default(), "line");
    let header = &header;
    List { header, place }.read(checked, &mut document, findings)?;
    Ok(document)
}

fn check_width(row: Row, width: usize, may_be_cut: bool) -> Result<Row, Unreadable> {
    let (line, cells) = (row.number, row.cells.len());
    if row.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
        return Err(Unreadable(format!(
            "line {line} has {cells} cells, and the header has {width}; put quotes around a cell \
             that holds the separator"
        )));
    }
    if may_be_cut && cells < width {
        return Err(Unreadable::damaged(format!(
            "it ends within line {line}, after {cells} of {width} cells; if that is all of it, end \
             the line"
        )));
    }
    Ok(row)
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Result<Row, Unreadable>> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes().chain(END));
    let mut lines = LineCounter {
        text: text.as_bytes(),
        offset: 0,
        line: 1,
    };
    reader.into_records().filter_map(move |record| {
        let record = match record {
            Ok(record) => record,
            Err(error) => return Some(Err(Unreadable::damaged(error))),
        };
        let number = lines.at(record.position().map_or(0, |it| it.byte() as usize));
        match record.as_slice() {
            "\0" => None,
            all if all.ends_with('\0') => Some(Err(Unreadable::damaged(format!(
                "a quote in line {number} is never closed"
            )))),
            all if all.trim().is_empty() => None,
            _ => {
                let cells = record.iter().map(|cell| cell.trim().to_owned()).collect();
                Some(Ok(Row { number, cells }))
            }
        }
    })
}

/// The parser's own count is of where it began to look, before any empty lines and the LF of a CRLF.
struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u64,
}

impl LineCounter<'_> {
    fn at(&mut self, offset: usize) -> u64 {
        while let Some(&byte) = self.text.get(self.offset)
            && (self.offset < offset || matches!(byte, b'\r' | b'\n'))
        {
            self.offset += 1;
            let is_lone_return = byte == b'\r' && self.text.get(self.offset) != Some(&b'\n');
            self.line += u64::from(byte == b'\n' || is_lone_return);
        }
        self.line
    }
}
