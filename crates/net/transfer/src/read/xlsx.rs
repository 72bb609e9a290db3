//! Node lists in the sheets of a workbook.

use std::io::{self, Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::columns::{Header, no_header};
use super::list::{List, Row};
use super::{MAX_BYTES, Unreadable, spend};
use crate::Document;
use crate::report::Findings;

/// In TWSNMP FK's workbook, this sheet holds only a picture.
const MAP_SHEET: &str = "MAP";

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], findings: &mut Findings) -> Result<Document, Unreadable> {
    check_archive(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes))
        .map_err(|error| Unreadable(format!("it is a zip file, but no .xlsx workbook: {error}")))?;
    let (mut document, mut has_list, mut room) = (Document::default(), false, MAX_BYTES);
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let subject = format!("sheet `{:.80}`", sheet.name);
        if sheet.visible != SheetVisible::Visible {
            findings.leave_out(&subject, "it is hidden");
            continue;
        }
        let rows = rows(&mut workbook, &sheet.name, &mut room)?;
        if let Some(header) = &Header::find(rows.iter().map(|row| &row.cells))? {
            has_list = true;
            let place = &format!("{subject}, row");
            let body = rows.into_iter().skip(header.row + 1).map(Ok);
            List { header, place }.read(body, &mut document, findings)?;
        } else if !rows.is_empty() && sheet.name != MAP_SHEET {
            findings.leave_out(&subject, "it has no header with an address column");
        }
    }
    has_list.then_some(document).ok_or_else(no_header)
}

/// calamine limits no part's size, and stops reading a sheet before its checksum.
fn check_archive(bytes: &[u8]) -> Result<(), Unreadable> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(Unreadable::damaged)?;
    if archive.decompressed_size() > Some(MAX_BYTES.into()) {
        return Err(Unreadable::too_large());
    }
    let mut room = MAX_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(Unreadable::damaged)?;
        let size = io::copy(&mut part.take(room + 1), &mut io::sink());
        spend(&mut room, size.map_err(Unreadable::damaged)?)?;
    }
    Ok(())
}

/// Reads cell by cell, since a range would take memory for all that lies between two far corners.
fn rows(workbook: &mut Workbook, sheet: &str, room: &mut u64) -> Result<Vec<Row>, Unreadable> {
    let reader = workbook.worksheet_cells_reader(sheet);
    let mut reader = reader.map_err(Unreadable::damaged)?;
    let mut rows: Vec<Row> = Vec::new();
    while let Some(cell) = reader.next_cell().map_err(Unreadable::damaged)? {
        let text = text_of(cell.get_value().clone().into());
        if text.is_empty() {
            continue;
        }
        let (row, column) = cell.get_position();
        let (number, column) = (u64::from(row) + 1, column as usize);
        if rows.last().is_none_or(|last| last.number != number) {
            let cells = Vec::new();
            rows.push(Row { number, cells });
        }
        let cells = &mut rows.last_mut().expect("it was just pushed").cells;
        let missing = (column + 1).saturating_sub(cells.len());
        spend(room, (text.len() + missing * size_of::<String>()) as u64)?;
        cells.resize(cells.len() + missing, String::new());
        cells[column] = text;
    }
    Ok(rows)
}

fn text_of(value: Data) -> String {
    match value {
        // It would be shown as a count of days.
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, ..) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
            }
        },
        other => other.to_string().trim().to_owned(),
    }
}
