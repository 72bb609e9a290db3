//! The outages with their causes, and the work that was planned.

use maud::{Markup, html};
use net_query::ReportedOutage;

use super::sheet::{Sheet, is_well_watched};
use crate::components::number;

pub(super) const MOST_ROWS: usize = 20;
const MOST_PLANNED_ROWS: usize = 10;
const MOST_NAMED: usize = 5;

pub(super) fn show(sheet: &Sheet<'_>) -> Markup {
    let (outages, seconds) = (&sheet.report.outages, sheet.report.availability.seconds());
    let mut shown = Vec::from_iter(outages.unplanned.iter().take(MOST_ROWS));
    // Short outages of many devices must not hide the longest.
    shown.extend((outages.longest_after(MOST_ROWS)).map(|it| &outages.unplanned[it]));
    let planned = Vec::from_iter(outages.planned.iter().take(MOST_PLANNED_ROWS));
    html! {
        h2 { (sheet.t("Outages", "障害")) }
        @if !shown.is_empty() {
            p.r-quiet { (sheet.t(
                "Those that cost the most time come first. A device and those that it cut off are one outage.",
                "影響の大きい順です。機器の障害と、それによって到達できなくなった機器は、まとめて 1 件と数えます。",
            )) }
            (table(sheet, "outages", &shown, outages.unplanned_total))
        } @else if seconds.availability().is_none() {
            p #no-outages { (sheet.t("Not known, since nothing was measured.", "測定値がないため、不明です。")) }
        } @else if is_well_watched(&seconds) {
            p #no-outages { (sheet.t("No device that was watched had an outage.", "監視していた機器に障害はありませんでした。")) }
        } @else {
            p #no-outages { (sheet.t(
                "None was seen in the part of the period that was watched.",
                "監視できた時間の範囲では、障害は検出されていません。",
            )) }
        }
        @if !planned.is_empty() {
            h3 { (sheet.t("Down in maintenance: ", "メンテナンス中の停止: ")) (number(outages.planned_total)) (sheet.t("", " 件")) }
            p.r-quiet { (sheet.t("These were planned, and do not lower availability.", "計画された停止のため、稼働率には影響しません。")) }
            (table(sheet, "planned", &planned, outages.planned_total))
        }
    }
}

pub(super) fn behind(sheet: &Sheet<'_>, it: &ReportedOutage) -> Option<String> {
    let named = it.behind.iter().take(MOST_NAMED).map(|it| it.name.as_str());
    let names = Vec::from_iter(named).join(sheet.t(", ", "、"));
    let rest = if it.behind.len() > MOST_NAMED {
        sheet.t(", …", " など")
    } else {
        ""
    };
    let devices = sheet.devices(it.behind.len());
    (!it.behind.is_empty()).then(|| {
        sheet.t(
            format!("It cut off {devices}: {names}{rest}"),
            format!("配下の {devices}が到達不能: {names}{rest}"),
        )
    })
}

/// Says why an outage's length is not that of the whole outage.
pub(super) fn open_end(sheet: &Sheet<'_>, it: &ReportedOutage) -> Option<&'static str> {
    match it.goes_on {
        true => Some(sheet.t("down at the end", "期間末も停止中")),
        false => (it.outage.end_unseen).then(|| sheet.t("end not seen", "復旧は未確認")),
    }
}

/// Says how maintenance bears on an outage that counts all the same.
fn maintenance(sheet: &Sheet<'_>, it: &ReportedOutage) -> Option<String> {
    let planned = sheet.duration(it.planned_seconds);
    (it.planned_seconds > 0 && it.lost_seconds > 0).then(|| {
        match it.planned_seconds == it.outage.seconds {
            true => sheet
                .t(
                    "It was in maintenance, but those behind it were not.",
                    "この機器はメンテナンス中でしたが、配下の機器は対象外でした。",
                )
                .to_owned(),
            false => sheet.t(
                format!("{planned} of it was in maintenance."),
                format!("うち {planned}はメンテナンス中でした。"),
            ),
        }
    })
}

fn table(sheet: &Sheet<'_>, id: &str, rows: &[&ReportedOutage], total: usize) -> Markup {
    html! {
        table.r-rows id=(id) {
            thead { tr {
                th.r-when { (sheet.t("Began", "発生")) }
                th { (sheet.t("Device and cause", "機器と原因")) }
                th.r-number { (sheet.t("Lasted", "継続時間")) }
            } }
            tbody { @for it in rows {
                tr {
                    td.r-when {
                        (sheet.day(it.outage.from))
                        div.r-quiet {
                            @if it.began_earlier { (sheet.t("or earlier", "またはそれ以前")) } @else {
                                @if it.outage.approximate { "≈ " } (sheet.local(it.outage.from).strftime("%R"))
                                @if it.outage.start_unseen { (sheet.t(" or earlier", " 以前")) }
                            }
                        }
                    }
                    td {
                        b { (sheet.device(&it.device)) }
                        @if let Some(behind) = behind(sheet, it) { div { (behind) } }
                        @if let Some(reason) = &it.reason { div.r-quiet { (reason.render(sheet.language)) } }
                        @if it.restarted { div.r-quiet { (sheet.t("It restarted.", "再起動を検出しました。")) } }
                        @if let Some(remark) = maintenance(sheet, it) { div.r-planned { (remark) } }
                    }
                    td.r-number {
                        (sheet.duration(it.outage.seconds))
                        @if let Some(end) = open_end(sheet, it) { div.r-bad { (end) } }
                    }
                }
            } }
        }
        (sheet.more(total, rows.len()))
    }
}
