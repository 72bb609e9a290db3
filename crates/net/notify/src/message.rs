//! What is said, apart from its language and its receiver.
//!
//! The outbox holds a `Message` as JSON across upgrades, so a new field needs a default.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use net_model::State;
use net_text::Text;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The version of the webhook's JSON.
const VERSION: u32 = 1;
const MOST_IN_A_DIGEST: usize = 100;

/// The more urgent come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Failure,
    Worse,
    Flapping,
    /// The outage began and recovered while its alert waited for a digest.
    PastOutage,
    /// Some of its conditions have ended, and others go on.
    Better,
    Recovery,
    /// What failed is monitored no more.
    Closed,
}

/// What is announced about one change of one incident.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: Kind,
    pub incident: String,
    pub node: String,
    pub node_id: String,
    pub address: String,
    pub level: State,
    pub previous_level: Option<State>,
    pub since: Timestamp,
    pub until: Option<Timestamp>,
    #[serde(serialize_with = "net_text::stored::serialize_option")]
    pub reason: Option<Text>,
    /// The reason of the conditions that join an open incident.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "net_text::stored::serialize_option")]
    pub new_reason: Option<Text>,
    /// The notice tells of a syslog line or a trap, and no recovery will follow.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub one_off: bool,
    pub affected: Vec<String>,
    pub affected_total: usize,
}

impl Notice {
    /// What a channel hears of it. For the channel, an incident lasts while it is at or above `least`.
    pub fn for_level(&self, least: State) -> Option<Notice> {
        let mut notice = self.clone();
        match (
            self.previous_level.map(|it| it >= least),
            self.level >= least,
        ) {
            (None | Some(false), false) => return None,
            (None | Some(true), true) => {}
            (Some(false), true) => {
                notice.previous_level = None;
                if notice.kind != Kind::Flapping {
                    notice.kind = Kind::Failure;
                }
            }
            (Some(true), false) => {
                notice.kind = Kind::Recovery;
                notice.level = notice.previous_level.take()?;
            }
        }
        Some(notice)
    }

    /// A webhook's fields are for programs, so their reasons are English in any language.
    fn json(&self) -> Value {
        let mut json = json!(self);
        for (key, text) in [("reason", &self.reason), ("new_reason", &self.new_reason)] {
            if let Some(text) = text {
                json[key] = text.render(net_text::Language::English).into();
            }
        }
        json
    }

    /// A recovery always has an end, also one that is only a fall below a channel's level.
    pub fn ended_by(mut self, now: Timestamp) -> Notice {
        if self.kind == Kind::Recovery {
            self.until.get_or_insert(whole_second(now).max(self.since));
        }
        self
    }
}

/// A message with no notice is a test, and one with several is a digest.
#[derive(Debug, Serialize, Deserialize)]
pub struct Message {
    pub id: String,
    pub time: Timestamp,
    pub site: String,
    /// The counts of all notices, also those that are not listed.
    pub counts: BTreeMap<Kind, usize>,
    pub notices: Vec<Notice>,
}

pub fn new_id() -> String {
    format!("{:032x}", fastrand::u128(..))
}

pub fn whole_second(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

impl Message {
    /// The notices are oldest first.
    pub fn new(site: &str, now: Timestamp, mut notices: Vec<Notice>) -> Message {
        let (mut counts, mut ranks) = (BTreeMap::new(), HashMap::new());
        for notice in &notices {
            *counts.entry(notice.kind).or_default() += 1;
            // A device's notices stay together and in order, ranked by how it stands after the last.
            let rank = (
                notice.kind >= Kind::PastOutage,
                notice.kind >= Kind::Better,
                Reverse((notice.level, notice.affected_total)),
            );
            ranks.insert(notice.node_id.clone(), rank);
        }
        notices.sort_by(|a, b| (ranks[&a.node_id], &a.node).cmp(&(ranks[&b.node_id], &b.node)));
        notices.truncate(MOST_IN_A_DIGEST);
        Message {
            id: new_id(),
            time: whole_second(now),
            site: site.to_owned(),
            counts,
            notices,
        }
    }

    pub fn total(&self) -> usize {
        self.counts.values().sum()
    }

    pub fn stored(&self) -> String {
        json!(self).to_string()
    }

    /// The webhook's JSON, as docs/network/alerts.md describes it.
    pub fn json(&self, text: &str) -> Value {
        let mut all = json!({ "version": VERSION, "id": self.id, "time": self.time, "site": self.site, "text": text });
        let own = match &self.notices[..] {
            [] => json!({ "kind": "test" }),
            [notice] => notice.json(),
            notices => {
                json!({ "kind": "digest", "total": self.total(), "counts": self.counts, "notices": Vec::from_iter(notices.iter().map(Notice::json)) })
            }
        };
        for (key, value) in own.as_object().into_iter().flatten() {
            all[key] = value.clone();
        }
        all
    }
}
