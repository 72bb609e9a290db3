//! The list of what is wrong, each cause with the nodes that it cuts off.

use maud::{Markup, html};
use net_model::Subject;
use net_monitor::Problem;
use net_query::Status;

use crate::components::{Condition, badge, device_address, mark, number, time};
use crate::page::Page;

const MOST_PROBLEMS: usize = 50;
const MOST_AFFECTED: usize = 8;

fn condition(problem: &Problem) -> Condition {
    match problem.muted_until {
        Some(_) => Condition::Maintenance,
        None => problem.state.into(),
    }
}

pub(super) fn list(page: &Page, status: &Status) -> Markup {
    let problems = &status.problems;
    let more = number(problems.len().saturating_sub(MOST_PROBLEMS));
    html! {
        section #problems .card.flush data-live {
            header {
                h2 { (page.t("Problems", "障害")) }
                span.tag { (number(problems.len())) }
            }
            ul {
                @for problem in problems.iter().take(MOST_PROBLEMS) { (entry(page, problem)) }
                @if problems.len() > MOST_PROBLEMS {
                    li.muted {
                        (page.t(
                            format!("And {more} more. Choose a state above to find them."),
                            format!("ほか {more} 件。上で状態を選ぶと絞り込めます。"),
                        ))
                    }
                } @else if problems.is_empty() {
                    li.empty { (mark(Condition::Normal)) " " (page.t("Nothing is failing.", "障害はありません。")) }
                }
            }
        }
    }
}

fn entry(page: &Page, problem: &Problem) -> Markup {
    let device = &problem.device;
    let affected = &problem.affected;
    let count = number(affected.len());
    html! {
        li.problem {
            div.row.spread {
                a.name href=[(problem.subject == Subject::Device).then(|| device_address(device.id))] {
                    @if problem.subject == Subject::Monitor { (page.t("The monitor", "モニター")) }
                    @else { (page.phrase(Subject::title(device.id, &device.name, &device.site))) }
                    @if problem.subject != Subject::Site && device.site != page.web.query.site() { " (" (&device.site) ")" }
                }
                (badge(page.language, condition(problem)))
            }
            p.reason { (page.phrase(&problem.reason)) }
            @if let Some(since) = problem.since {
                small { (page.t("Since ", "発生 ")) (time(since)) }
            }
            @if let Some(until) = problem.muted_until {
                small { (page.t("In maintenance until ", "メンテナンス終了 ")) (time(until)) }
            }
            @if !affected.is_empty() {
                p.affected {
                    strong {
                        (mark(Condition::CutOff)) " "
                        (page.t(format!("Cuts off {count}:"), format!("{count} 台が到達不能:")))
                    }
                    @for node in affected.iter().take(MOST_AFFECTED) {
                        " " a href=(device_address(node.id)) { (&node.name) }
                    }
                    @if affected.len() > MOST_AFFECTED { " …" }
                }
            }
        }
    }
}

/// What the monitor itself cannot see or do.
pub(super) fn trouble(page: &Page, status: &Status) -> Markup {
    let dropped = status.dropped;
    html! {
        div #trouble .notice.warn data-live hidden[status.trouble.is_empty() && dropped == 0] {
            strong { (page.t("The monitor has trouble", "モニター自身に問題があります")) }
            @for line in &status.trouble { p { (page.phrase(line)) } }
            @if dropped > 0 {
                p {
                    (page.t(
                        format!("Samples, events or messages dropped under load: {dropped}"),
                        format!("過負荷で破棄したサンプル・イベント・メッセージ: {dropped} 件"),
                    ))
                }
            }
        }
    }
}
