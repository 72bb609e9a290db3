//! One edit of the devices that were ticked in the list.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Router;
use axum::response::{Redirect, Response};
use axum::routing::get;
use maud::{Markup, html};
use net_model::{Device, SnmpSettings, Tags};
use net_monitor::DevicesEdit;
use net_query::Error;

use super::{buttons, credentials, heading, tags_in_use};
use crate::Web;
use crate::components::number;
use crate::form::{Done, Form, hidden};
use crate::frame::Section;
use crate::language::local;

const MANY: &str = "/nodes/edit";
const LIST: &str = "/?view=list";
const MOST_NAMED: usize = 40;

pub(super) fn routes() -> Router<Arc<Web>> {
    Router::new().route(MANY, get(async || Redirect::to(LIST)).post(act))
}

/// Those that were removed after they were ticked are left out.
fn ticked(form: &Form) -> Vec<Arc<Device>> {
    let ids = BTreeSet::from_iter(form.words("node").into_iter().flat_map(str::parse));
    let inventory = form.page.web.query.inventory();
    let mut devices = Vec::from_iter(
        ids.into_iter()
            .filter_map(|id| inventory.device_with_id(id)),
    );
    devices.sort_by(|a, b| net_model::natural_order(&a.name, &b.name));
    devices
}

fn back(form: &Form) -> &str {
    form.given("back").map_or(LIST, local)
}

/// The list sends no `action`, and is answered with the forms.
async fn act(form: Form) -> Response {
    let devices = ticked(&form);
    let nodes = Vec::from_iter(devices.iter().map(|it| it.id.to_string()));
    let outcome = match form.text("action") {
        _ if devices.is_empty() => Ok(Done::unchanged(&form.page, back(&form))),
        "save" => save(&form, nodes).await,
        "remove" => remove(&form, nodes).await,
        _ => return show(&form, &devices),
    };
    form.settle(outcome, |form| show(form, &devices))
}

async fn save(form: &Form, nodes: Vec<String>) -> Result<Done, Error> {
    let page = &form.page;
    let login = credentials::read_new(form)?.login;
    let edit = DevicesEdit {
        nodes,
        add_tags: Tags::parse("add_tags", form.given("add_tags"))?,
        remove_tags: Tags::parse("remove_tags", form.given("remove_tags"))?,
        location: form.given("location").map(str::to_owned),
        login,
        ..DevicesEdit::default()
    };
    let saved = page
        .web
        .query
        .edits()
        .update_devices(&page.caller, edit)
        .await?;
    let done = match saved.item.changed.len() {
        0 => Done::unchanged(page, back(form)),
        count => {
            let english = format!("Changed {}.", page.count(count, "device", "devices"));
            Done::new(
                back(form),
                page.t(english, format!("{} 台を変更しました。", number(count))),
            )
        }
    };
    Ok(done.of(&saved))
}

async fn remove(form: &Form, nodes: Vec<String>) -> Result<Done, Error> {
    let page = &form.page;
    let removed = page
        .web
        .query
        .edits()
        .remove_devices(&page.caller, &nodes)
        .await?;
    let english = format!("Removed {}.", page.count(nodes.len(), "device", "devices"));
    let words = page.t(
        english,
        format!("{} 台を削除しました。", number(nodes.len())),
    );
    Ok(Done::new(back(form), words).of(&removed))
}

fn show(form: &Form, devices: &[Arc<Device>]) -> Response {
    let page = &form.page;
    let counted = page.t(
        page.count(devices.len(), "device", "devices"),
        format!("{} 台", number(devices.len())),
    );
    let title = page.t(format!("Edit {counted}"), format!("{counted}を編集"));
    let ids = Vec::from_iter(devices.iter().map(|it| it.id.to_string())).join(" ");
    let post = |action: &str, content: Markup| {
        let whole = html! { (hidden("node", &ids)) (hidden("back", back(form))) (hidden("action", action)) (content) };
        html! { section.card.narrow { (form.post(MANY, whole)) } }
    };
    let theirs = BTreeSet::from_iter(devices.iter().flat_map(|it| it.tags.iter()));
    let as_they_are = page.t("Leave as they are", "変更しない");
    let fields = html! {
        (form.field("add_tags", page.t("Add tags", "追加するタグ")).suggest(tags_in_use(page))
            .hint(page.t(
                "With commas between them. A tag's page then gives all of them a polling or maintenance.",
                "カンマで区切ります。タグのページから、ポーリングやメンテナンスをまとめて設定できます。",
            )).text())
        (form.field("remove_tags", page.t("Remove tags", "外すタグ")).suggest(theirs).text())
        (form.field("location", page.t("Location", "設置場所")).placeholder(as_they_are).text())
        (credentials::fields(form, &SnmpSettings::default(), as_they_are, html! {}))
        (buttons(page, page.t("Save", "保存"), back(form)))
    };
    let removal = html! {
        p { (page.t(
            "Their pollings and history go with them. For 30 days, Undo brings all of it back.",
            "ポーリングと履歴も削除されます。30 日以内なら「元に戻す」ですべて復元できます。",
        )) }
        div { button.danger { (page.t(format!("Remove {counted}"), format!("{counted}を削除"))) } }
    };
    let content = html! {
        p #chosen .row.narrow {
            @for device in devices.iter().take(MOST_NAMED) { bdi.tag { (device.name) } }
            @if devices.len() > MOST_NAMED { "…" }
        }
        (post("save", fields))
        (post("remove", removal))
    };
    form.respond(
        Section::Other,
        &title,
        heading(&title, back(form), page.t("The list", "一覧")),
        content,
    )
}
