//! A Markdown table, within a width.

use anstyle::Style;
use pulldown_cmark::Alignment;

use super::styled::Styled;

/// Narrower columns than this are no longer readable.
const NARROWEST: usize = 8;
const RULE: Style = Style::new().dimmed();

/// The first row is the head.
pub(super) fn lines(rows: &[Vec<Styled>], alignments: &[Alignment], width: usize) -> Vec<String> {
    let Some(widths) = column_widths(rows, alignments.len(), width) else {
        return as_records(rows, width);
    };
    let rule = |[left, middle, right]: [&str; 3]| {
        let bars: Vec<_> = widths.iter().map(|width| "─".repeat(width + 2)).collect();
        format!("{RULE}{left}{}{right}{RULE:#}", bars.join(middle))
    };
    let rows: Vec<_> = rows
        .iter()
        .map(|row| row_lines(row, &widths, alignments))
        .collect();
    let has_tall_rows = rows.iter().skip(1).any(|row| row.len() > 1);
    let mut lines = vec![rule(["┌", "┬", "┐"])];
    for (number, row) in rows.into_iter().enumerate() {
        if number == 1 || number > 1 && has_tall_rows {
            lines.push(rule(["├", "┼", "┤"]));
        }
        lines.extend(row);
    }
    lines.push(rule(["└", "┴", "┘"]));
    lines
}

/// The widest columns give way first, but never split a word, which may be an address. `None` if
/// that leaves them too wide.
fn column_widths(rows: &[Vec<Styled>], columns: usize, width: usize) -> Option<Vec<usize>> {
    let room = width.checked_sub(3 * columns + 1)?;
    let widest = |column: usize, measure: fn(&Styled) -> usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(measure).max().unwrap_or(0).max(1)
    };
    let bounds: Vec<(usize, usize)> = (0..columns)
        .map(|it| (widest(it, Styled::word_width), widest(it, Styled::width)))
        .collect();
    (NARROWEST..=room.max(NARROWEST))
        .rev()
        .map(|most| {
            let widths = bounds
                .iter()
                .map(|&(word, whole)| whole.min(most).max(word));
            widths.collect::<Vec<_>>()
        })
        .find(|widths| widths.iter().sum::<usize>() <= room)
}

fn row_lines(row: &[Styled], widths: &[usize], alignments: &[Alignment]) -> Vec<String> {
    let cells: Vec<_> = row
        .iter()
        .zip(widths)
        .map(|(cell, &width)| cell.wrap(width))
        .collect();
    let height = cells.iter().map(Vec::len).max().unwrap_or(0).max(1);
    let bar = format!("{RULE}│{RULE:#}");
    let line = |number: usize| {
        let mut line = bar.clone();
        for ((cell, width), alignment) in cells.iter().zip(widths).zip(alignments) {
            let part = cell.get(number).cloned().unwrap_or_default();
            let spare = width.saturating_sub(part.width());
            let left = match alignment {
                Alignment::Right => spare,
                Alignment::Center => spare / 2,
                Alignment::Left | Alignment::None => 0,
            };
            line += &format!(
                " {}{part}{} {bar}",
                " ".repeat(left),
                " ".repeat(spare - left)
            );
        }
        line
    };
    (0..height).map(line).collect()
}

/// Each row as a paragraph of `heading: cell` lines.
fn as_records(rows: &[Vec<Styled>], width: usize) -> Vec<String> {
    let Some((head, body)) = rows.split_first() else {
        return Vec::new();
    };
    let empty_row = [vec![Styled::default(); head.len()]];
    let records = (if body.is_empty() {
        &empty_row[..]
    } else {
        body
    })
    .iter()
    .map(|row| {
        let fields = head.iter().zip(row).flat_map(|(heading, cell)| {
            let mut field = heading.clone();
            field.push(&format!(": {}", cell.text()), Style::new());
            field.wrap(width)
        });
        fields.map(|line| line.to_string()).collect::<Vec<_>>()
    });
    records.collect::<Vec<_>>().join(&String::new())
}
