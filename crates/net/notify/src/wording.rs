//! A message in words, in English or Japanese.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use net_model::one_line;

use crate::message::{Kind, Message, Notice};

const MOST_NAMED: usize = 20;
const NAME_CHARACTERS: usize = 100;
const REASON_CHARACTERS: usize = 500;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AlertLanguage {
    #[default]
    English,
    Japanese,
}

pub(crate) struct Text {
    pub(crate) subject: String,
    lines: Vec<String>,
}

impl Text {
    pub(crate) fn of(message: &Message, language: AlertLanguage, zone: &TimeZone) -> Text {
        let (subject, mut lines) = match &message.notices[..] {
            [] => {
                let subject = language.pick(
                    "[test] Alerts of network-mcp reach this channel",
                    "[テスト] network-mcp の通知はこのチャネルに届きます",
                );
                (subject.to_owned(), Vec::new())
            }
            [notice] => (language.headline(notice), language.details(notice, zone)),
            _ => language.digest(message),
        };
        lines.push(format!(
            "{}: {}",
            language.pick("Site", "サイト"),
            message.site
        ));
        Text { subject, lines }
    }

    pub(crate) fn whole(&self) -> String {
        format!("{}\n{}", self.subject, self.lines.join("\n"))
    }
}

impl AlertLanguage {
    fn pick<T>(self, english: T, japanese: T) -> T {
        match self {
            AlertLanguage::English => english,
            AlertLanguage::Japanese => japanese,
        }
    }

    fn headline(self, notice: &Notice) -> String {
        let (node, level) = (one_line(&notice.node, NAME_CHARACTERS), notice.level);
        let news = match notice.kind {
            Kind::Failure if notice.one_off => self.pick(
                format!("[{level}] {node} had a one-off fault"),
                format!("[{level}] {node} で単発の障害を検知しました"),
            ),
            Kind::Worse if notice.previous_level >= Some(level) => self.pick(
                format!("[{level}] {node} has a further fault"),
                format!("[{level}] {node} で別の障害が発生しました"),
            ),
            Kind::PastOutage => self.pick(
                format!("[{level}] {node} had an outage, and has recovered"),
                format!("[{level}] {node} で障害が発生し、すでに復旧しました"),
            ),
            Kind::Better => self.pick(
                format!("[{level}] {node} has partly recovered"),
                format!("[{level}] {node} の障害の一部が復旧しました"),
            ),
            Kind::Recovery if notice.reason.is_some() => self.pick(
                format!("[recovered] {node} has only a lesser fault left"),
                format!("[復旧] {node} に残る障害は軽いものだけになりました"),
            ),
            Kind::Failure => self.pick(
                format!("[{level}] {node} is failing"),
                format!("[{level}] {node} で障害が発生しました"),
            ),
            Kind::Worse => self.pick(
                format!("[{level}] {node} has become worse"),
                format!("[{level}] {node} の障害が悪化しました"),
            ),
            Kind::Flapping => self.pick(
                format!("[{level}] {node} is flapping"),
                format!("[{level}] {node} が障害と復旧を繰り返しています"),
            ),
            Kind::Recovery => self.pick(
                format!("[recovered] {node} is back to normal"),
                format!("[復旧] {node} が復旧しました"),
            ),
            Kind::Closed => self.pick(
                format!("[closed] What failed on {node} is no longer monitored"),
                format!("[終了] {node} の障害箇所は監視対象から外れました"),
            ),
        };
        match notice.affected_total {
            0 => news,
            count => self.pick(
                format!("{news}, and cuts off {count} more"),
                format!("{news} (影響 {count} 台)"),
            ),
        }
    }

    fn details(self, notice: &Notice, zone: &TimeZone) -> Vec<String> {
        let local = |time: Timestamp| {
            time.to_zoned(zone.clone())
                .strftime("%F %T %:z")
                .to_string()
        };
        let named = notice.affected.iter().take(MOST_NAMED);
        let mut affected: Vec<_> = named.map(|name| one_line(name, NAME_CHARACTERS)).collect();
        affected.extend(self.rest(notice.affected_total, affected.len()));
        let fields = [
            (
                self.pick("Address", "アドレス"),
                Some(notice.address.clone()).filter(|it| !it.is_empty()),
            ),
            (
                self.pick("New", "新たな障害"),
                (notice.new_reason.as_ref())
                    .filter(|new| !notice.reason.iter().any(|it| it.starts_with(*new)))
                    .map(|it| one_line(it, REASON_CHARACTERS)),
            ),
            (
                self.pick("Reason", "理由"),
                notice
                    .reason
                    .as_ref()
                    .map(|it| one_line(it, REASON_CHARACTERS)),
            ),
            (
                self.pick("Earlier level", "以前のレベル"),
                (notice.previous_level.filter(|it| *it != notice.level)).map(|it| it.to_string()),
            ),
            (self.pick("Since", "発生"), Some(local(notice.since))),
            (self.pick("Until", "終了"), notice.until.map(local)),
            (
                self.pick("Cut off", "影響"),
                (!affected.is_empty()).then(|| affected.join(", ")),
            ),
        ];
        let mut lines: Vec<_> = fields
            .into_iter()
            .filter_map(|(label, value)| Some(format!("{label}: {}", value?)))
            .collect();
        if notice.kind == Kind::Flapping {
            let promise = self.pick(
                "Its changes are not announced until it settles.",
                "状態が安定するまで、変化は通知されません。",
            );
            lines.push(promise.to_owned());
        }
        lines
    }

    fn digest(self, message: &Message) -> (String, Vec<String>) {
        let counts = message.counts.iter().map(|(kind, count)| {
            let (english, japanese) = match kind {
                Kind::Failure => ("failing", "障害"),
                Kind::Worse => ("worse", "悪化"),
                Kind::Flapping => ("flapping", "不安定"),
                Kind::PastOutage => ("past outages", "復旧済みの障害"),
                Kind::Better => ("better", "一部復旧"),
                Kind::Recovery => ("recovered", "復旧"),
                Kind::Closed => ("closed", "終了"),
            };
            self.pick(
                format!("{count} {english}"),
                format!("{japanese} {count} 件"),
            )
        });
        let subject = format!(
            "[{}] {}",
            self.pick("digest", "まとめ"),
            Vec::from_iter(counts).join(", ")
        );
        let named = message.notices.iter().take(MOST_NAMED);
        let mut lines: Vec<_> = named.map(|notice| self.headline(notice)).collect();
        lines.extend(self.rest(message.total(), lines.len()));
        (subject, lines)
    }

    fn rest(self, total: usize, named: usize) -> Option<String> {
        let more = total.checked_sub(named).filter(|more| *more > 0)?;
        Some(self.pick(format!("and {more} more"), format!("ほか {more} 件")))
    }
}
