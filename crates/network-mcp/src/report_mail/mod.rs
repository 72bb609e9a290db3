//! Makes each scheduled report when it is due, and hands it to its channel's queue.
//!
//! Every monitor that has the schedule tries. The store takes each period's mail from only one.

mod schedule;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::tz::TimeZone;
use net_monitor::Monitor;
use net_query::{Query, Report, ReportRequest};
use net_text::{Language, Text, ToText, catalogue};
use net_web::{ReportFormat, ReportTable};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout};

use self::schedule::Period;
pub(crate) use self::schedule::{Every, ReportSchedule};

/// The clock is looked at this often, since it may be set, and the machine may sleep.
const LOOK_AGAIN: Duration = Duration::from_secs(5);
/// A report that failed may have been costly to make.
const RETRY_DELAY: Duration = Duration::from_secs(60);
/// A monitor that was off for longer sends only the latest report.
const MOST_CAUGHT_UP: usize = 12;

pub(crate) struct ReportMail(JoinHandle<()>);

impl ReportMail {
    pub(crate) fn start(
        monitor: &Arc<Monitor>,
        query: &Arc<Query>,
        schedules: watch::Receiver<Vec<ReportSchedule>>,
    ) -> ReportMail {
        let sender = Sender {
            monitor: Arc::clone(monitor),
            query: Arc::clone(query),
        };
        ReportMail(tokio::spawn(sender.keep_sending(schedules)))
    }

    /// A report that is being made is dropped, and the next holder makes it.
    pub(crate) async fn stop(self) {
        self.0.abort();
        self.0.await.ok();
    }
}

struct Attempt {
    period: Period,
    failure: Option<(Instant, Text)>,
}

impl Attempt {
    fn settles(&self, period: Period) -> bool {
        let is_recent = |(time, _): &(Instant, Text)| time.elapsed() < RETRY_DELAY;
        self.period == period && self.failure.as_ref().is_none_or(is_recent)
    }
}

struct Sender {
    monitor: Arc<Monitor>,
    query: Arc<Query>,
}

impl Sender {
    async fn keep_sending(self, mut changes: watch::Receiver<Vec<ReportSchedule>>) {
        let mut attempts = HashMap::<String, Attempt>::new();
        loop {
            let schedules = changes.borrow_and_update().clone();
            let now = self.monitor.clock().now().to_zoned(TimeZone::system());
            for schedule in &schedules {
                let (name, period) = (&schedule.name, schedule.latest(&now));
                if !attempts.get(name).is_some_and(|it| it.settles(period)) {
                    let cause = self.send_up_to(schedule, period).await.err();
                    let failure =
                        cause.map(|it| (Instant::now(), catalogue::report_not_made(name, it)));
                    attempts.insert(name.clone(), Attempt { period, failure });
                }
            }
            let failures = attempts
                .values()
                .filter_map(|it| Some(it.failure.as_ref()?.1.clone()));
            self.monitor.outbox.note_unmade_reports(failures.collect());
            match timeout(LOOK_AGAIN, changes.changed()).await {
                Ok(Ok(())) => attempts.clear(),
                Ok(Err(_)) => return,
                Err(_) => {}
            }
        }
    }

    /// Sends the report of `latest`, after those that were missed since the last that was sent.
    async fn send_up_to(&self, schedule: &ReportSchedule, latest: Period) -> Result<(), Text> {
        let mut missed = Vec::new();
        let periods = std::iter::successors(Some(latest), |it| Some(it.previous()));
        for period in periods.take(1 + MOST_CAUGHT_UP) {
            let sent = self.monitor.outbox.last_report(&schedule.job(period)).await;
            if sent.map_err(|error| error.to_text())?.is_some() {
                for period in missed.into_iter().rev() {
                    let report = self.make(schedule, period).await?;
                    self.queue(schedule, period, report).await?;
                }
                return Ok(());
            }
            missed.push(period);
        }
        // A new installation has nothing to tell of the time before it.
        let report = self.make(schedule, latest).await?;
        if report.availability.seconds().availability().is_some() {
            self.queue(schedule, latest, report).await?;
        }
        Ok(())
    }

    async fn make(&self, schedule: &ReportSchedule, period: Period) -> Result<Report, Text> {
        let request = ReportRequest {
            since: period.first.to_string(),
            until: Some(period.last().to_string()),
            tag: schedule.tag.clone(),
        };
        let report = self.query.report(request, net_query::MOST_EXPLAINED).await;
        report.map_err(|error| error.to_text())
    }

    async fn queue(
        &self,
        schedule: &ReportSchedule,
        period: Period,
        report: Report,
    ) -> Result<(), Text> {
        let (outbox, end) = (&self.monitor.outbox, report.window().end);
        let channels = outbox.channels();
        let channel = channels.iter().find(|it| it.name == schedule.channel);
        let mail = mail(&report, channel.map(|it| it.language).unwrap_or_default());
        let job = schedule.job(period);
        let is_first = outbox
            .queue_report(&schedule.channel, &job, end, mail)
            .await;
        if is_first.map_err(|error| error.to_text())? {
            outbox.log_report(catalogue::report_queued(
                &schedule.name,
                period,
                &schedule.channel,
            ));
        }
        Ok(())
    }
}

fn mail(report: &Report, language: Language) -> net_notify::Report {
    let (subject, text) = net_web::report_summary(report, language);
    let html = net_web::report_file(report, ReportFormat::Html, ReportTable::Devices, language);
    net_notify::Report {
        subject,
        text,
        html,
    }
}
