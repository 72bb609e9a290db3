//! Joints, states and lengths of time, which the other areas build on.

use jiff::SignedDuration;

use crate::entry::entries;
use crate::{Text, ToText};

entries! {
    verbatim(words): "{words}", "{words}";
    then(first: Text, second: Text): "{first}; {second}", "{first}。{second}";
    or_else(first: Text, second: Text) like then:
        "{first}; or {second}",
        "{first}、または {second}";
    detailed(text: Text, detail: Text) like then: "{text} ({detail})", "{text} ({detail})";
    comma(first: Text, second: Text) like then: "{first}, {second}", "{first}、{second}";
    spaced(first: Text, second: Text): "{first} {second}", "{first} {second}";
    labelled(label: Text, text: Text): "{label}: {text}", "{label}: {text}";
    more(count): "{count} more", "ほか {count} 件";
    none(): "none", "なし";
    state_unknown(): "unknown", "不明";
    state_normal(): "normal", "正常";
    state_repair(): "repair", "復帰";
    state_warn(): "warn", "注意";
    state_low(): "low", "軽度";
    state_high(): "high", "重度";
    hours(count): "{count}h", "{count} 時間";
    minutes(count): "{count}m", "{count} 分";
    seconds(count): "{count}s", "{count} 秒";
}

/// A length of time is given in whole seconds and without its sign, such as `1h 5s`.
impl ToText for SignedDuration {
    fn to_text(&self) -> Text {
        let all = self.as_secs().unsigned_abs();
        let parts = [
            (all >= 3600).then(|| hours(all / 3600)),
            (all % 3600 >= 60).then(|| minutes(all % 3600 / 60)),
            (!all.is_multiple_of(60)).then(|| seconds(all % 60)),
        ];
        let whole = parts.into_iter().flatten().reduce(spaced);
        whole.unwrap_or_else(|| seconds(0))
    }
}
