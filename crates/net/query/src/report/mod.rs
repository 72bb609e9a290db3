//! What a manager is told of a period: availability, outages, the busiest links and what is coming.

mod calendar;
mod links;
mod outages;
mod outlook;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use net_diagnose::history::{Failure, Outage, Seconds};
use net_model::{DeviceId, Series};
use serde::{Deserialize, Serialize};

pub use self::calendar::{Calendar, CalendarUnit};
pub use self::links::{BusiestLinks, BusyLink};
pub use self::outages::{MOST_EXPLAINED, Outages, ReportedOutage};
pub use self::outlook::{OUTLOOK_DAYS, Outlook, Upcoming, UpcomingKind};
use crate::availability::Measured;
use crate::{Availabilities, Availability, Error, Query};

/// A year of a large site takes seconds and holds every outage, so further reports wait.
pub(crate) const MOST_AT_ONCE: usize = 2;

/// Each member is as the user wrote it.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReportRequest {
    pub since: String,
    pub until: Option<String>,
    pub tag: Option<String>,
}

impl ReportRequest {
    pub const DEFAULT_SINCE: &str = "-30d";
}

pub struct Report {
    pub made: Timestamp,
    pub tag: Option<String>,
    pub is_simulated: bool,
    /// Names alone may not tell the devices apart.
    pub has_several_sites: bool,
    pub availability: Availabilities,
    pub calendar: Calendar,
    pub services: Services,
    pub outages: Outages,
    pub links: BusiestLinks,
    pub outlook: Outlook,
}

/// The pollings other than those that say whether a device is up.
#[derive(Default)]
pub struct Services {
    pub total: usize,
    /// Those that failed while their device answered, the least available first, and then those that were never measured.
    pub troubled: Vec<Service>,
}

pub struct Service {
    pub name: String,
    /// The figures also count the times when the whole device was down.
    pub figures: Availability,
}

/// What is kept of each series as it is read.
#[derive(Default)]
struct Tally {
    devices: Vec<Availability>,
    parts: Vec<Seconds>,
    services: Services,
    failures: Vec<Failure>,
    /// Where the failures of the latest device begin.
    latest: usize,
    /// The main series of each device that failed.
    failed: HashMap<DeviceId, Series>,
}

impl Tally {
    fn add(&mut self, measured: Measured<'_>) {
        if !measured.is_main {
            return self.add_service(measured);
        }
        self.devices.push(Availability::of(&measured));
        for (sum, part) in self.parts.iter_mut().zip(&measured.uptime.parts) {
            *sum = [*sum, *part].into_iter().sum();
        }
        self.add_failures(measured);
    }

    fn add_failures(&mut self, measured: Measured<'_>) {
        self.latest = self.failures.len();
        let (device, Some(series)) = (measured.device.id, measured.series) else {
            return;
        };
        (self.failures).extend(Failure::all_of(device, &series, &measured.uptime));
        if self.failures.len() > self.latest {
            self.failed.insert(device, series);
        }
    }

    fn add_service(&mut self, measured: Measured<'_>) {
        let figures = Availability::of(&measured);
        let Some(series) = measured.series else {
            return;
        };
        let (of_device, slack) = (
            &self.failures[self.latest..],
            series.interval.as_secs() as i64,
        );
        let is_its_own = |outage: &Outage| !of_device.iter().any(|it| it.spans(outage, slack));
        self.services.total += 1;
        // A device that was never measured is told of already.
        let is_overlooked =
            !figures.is_measured() && self.devices.last().is_some_and(Availability::is_measured);
        if is_overlooked || measured.uptime.outages.iter().any(is_its_own) {
            let name = series.name;
            self.services.troubled.push(Service { name, figures });
        }
    }
}

impl Report {
    pub fn window(&self) -> &Range<Timestamp> {
        &self.availability.window
    }
}

impl Query {
    /// The event log is searched for the first `explained` outages of each list, and for the longest.
    pub fn report(
        self: &Arc<Self>,
        request: ReportRequest,
        explained: usize,
    ) -> BoxFuture<'_, Result<Report, Error>> {
        self.make_report(request, explained).boxed()
    }

    async fn make_report(
        self: &Arc<Self>,
        request: ReportRequest,
        explained: usize,
    ) -> Result<Report, Error> {
        let period = self.period(&request.since, request.until.as_deref())?;
        let _turn = self.reporting.acquire().await;
        let tag = request.tag.clone();
        let selecting = self.compute(move |it| it.select(None, tag.as_deref()));
        let devices = selecting.await?;
        let selected = HashSet::<_>::from_iter(devices.iter().map(|it| it.id));
        let (unit, parts) = calendar::parts(&period.window, &TimeZone::system());

        let mut tally = Tally {
            parts: vec![Seconds::default(); parts.len()],
            ..Tally::default()
        };
        self.measure(&devices, &period, &parts, true, &mut |it| tally.add(it))
            .await?;
        if !tally.failures.is_empty() {
            // The switch that cut the servers off is no server.
            let mut others = self.inventory().devices();
            others.retain(|it| !selected.contains(&it.id));
            self.measure(&others, &period, &[], false, &mut |it| {
                tally.add_failures(it)
            })
            .await?;
        }
        (tally.services.troubled).sort_by(|a, b| a.figures.worst_first(&b.figures));

        let outages =
            self.reported_outages(tally.failures, &tally.failed, selected, &period, explained);
        Ok(Report {
            made: self.now(),
            is_simulated: self.is_simulated(),
            has_several_sites: self.inventory().sites().len() > 1,
            availability: Availabilities::new(period.window.clone(), tally.devices),
            calendar: Calendar {
                unit,
                parts: parts.into_iter().zip(tally.parts).collect(),
            },
            services: tally.services,
            outages: outages.await?,
            links: self.busiest_links(&devices, &period).await?,
            outlook: self.outlook(request.tag.clone(), &devices).await?,
            tag: request.tag,
        })
    }
}
