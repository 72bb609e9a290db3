//! What will soon be full, empty or expired, as things stand now.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use net_diagnose::Trends;
use net_model::{
    Component, ComponentKind, ComponentStatus, Device, ServerCertificate, names_of, word_enum,
};
use net_text::{Text, catalogue};

use crate::health::SOON_IN_DAYS;
use crate::{DeviceComponent, Error, HealthRequest, Query};

pub const OUTLOOK_DAYS: u32 = SOON_IN_DAYS;
/// A reading that is out of date has no status, so it is listed if no more than this percentage was left.
const LITTLE_LEFT: f64 = 10.0;

word_enum! {
    UpcomingKind {
        Disk = "disk",
        Supply = "supply",
        Certificate = "certificate",
    }
}

pub struct Upcoming {
    pub device: Arc<Device>,
    pub kind: UpcomingKind,
    pub name: String,
    /// How full a disk is, or how much of a supply is left.
    pub percent: Option<f64>,
    /// When it will be full, empty or expired. A part that is over its limit may have no trend.
    pub due: Option<Timestamp>,
    /// It is over its limit, or has expired.
    pub is_failing: bool,
    /// It cannot be read now, so this is the last that was seen of it.
    pub is_stale: bool,
}

#[derive(Default)]
pub struct Outlook {
    /// What fails already comes first, and then the soonest.
    pub upcoming: Vec<Upcoming>,
    /// How many disks and supplies were looked at, and how many certificates.
    pub components: usize,
    pub certificates: usize,
    /// What could not be looked at.
    pub notes: Vec<Text>,
}

fn running_out(it: DeviceComponent, trends: &Trends, now: Timestamp) -> Option<Upcoming> {
    let (is_failing, is_stale) = (
        it.component.is_failing(),
        it.component.status == ComponentStatus::Unknown,
    );
    let last_seen = Component {
        status: ComponentStatus::Ok,
        ..it.component
    };
    let (kind, left) = match last_seen.kind {
        ComponentKind::Disk => (UpcomingKind::Disk, last_seen.value.map(|used| 100.0 - used)),
        _ => (UpcomingKind::Supply, last_seen.value),
    };
    let days = trends.full_in_days(it.device.id, &last_seen, None);
    let is_soon = days.is_some_and(|days| days.round() <= f64::from(OUTLOOK_DAYS));
    let is_failing = is_failing || is_stale && left.is_some_and(|it| it <= LITTLE_LEFT);
    (is_soon || is_failing).then(|| Upcoming {
        device: it.device,
        kind,
        name: last_seen.name,
        percent: last_seen.value,
        due: days.map(|days| now + SignedDuration::from_secs_f64(days * 86_400.0)),
        is_failing,
        is_stale,
    })
}

impl Query {
    pub(super) async fn outlook(
        self: &Arc<Self>,
        tag: Option<String>,
        devices: &[Arc<Device>],
    ) -> Result<Outlook, Error> {
        let request = HealthRequest {
            node: None,
            tag,
            kind: Some("disk,supply".to_owned()),
            status: None,
        };
        let mut found = self.health(request).await?;
        // What a rule turns off would pass for a part that cannot be read.
        found.ranked.retain(|it| it.is_watched);
        let (trends, now) = (self.latest_trends(), self.now());
        let has_agents = devices.iter().any(|it| it.agent().is_some());
        let mut outlook = Outlook {
            components: found.ranked.len(),
            notes: Vec::from_iter(found.note.filter(|_| has_agents)),
            ..Outlook::default()
        };
        let components = found.ranked.into_iter();
        (outlook.upcoming).extend(components.filter_map(|it| running_out(it, &trends, now)));
        self.add_certificates(&mut outlook, devices, now);
        (outlook.upcoming).sort_by_key(|it| (!it.is_failing, it.due));
        Ok(outlook)
    }

    fn add_certificates(&self, outlook: &mut Outlook, devices: &[Arc<Device>], now: Timestamp) {
        let selected = HashSet::<_>::from_iter(devices.iter().map(|it| it.id));
        let horizon = now + SignedDuration::from_hours(24 * i64::from(OUTLOOK_DAYS));
        let mut pollings = self.inventory().tls_pollings();
        pollings.retain(|(view, ..)| selected.contains(&view.node.id));
        pollings.sort_by_key(|(view, ..)| std::cmp::Reverse(view.status.polled));
        let (mut servers, mut unread) = (HashSet::new(), Vec::new());
        for (view, host, port) in pollings {
            let name = format!("{host}:{port}");
            if !servers.insert((view.node.id, name.clone())) {
                continue;
            }
            let current = ServerCertificate::in_result(&view.status.values);
            let is_stale = current.is_none();
            let Some(known) = current.or_else(|| ServerCertificate::in_memory(&view.status.values))
            else {
                unread.push(view.node);
                continue;
            };
            let due = known
                .expiring_issuer
                .map_or(known.valid_until, |(_, expiry)| expiry);
            outlook.certificates += 1;
            outlook
                .upcoming
                .extend((due <= horizon).then_some(Upcoming {
                    device: view.node,
                    kind: UpcomingKind::Certificate,
                    name,
                    percent: None,
                    due: Some(due),
                    is_failing: due <= now,
                    is_stale,
                }));
        }
        (outlook.notes).extend(names_of(unread.iter()).map(catalogue::certificates_not_read));
    }
}
