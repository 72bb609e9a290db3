//! Probes that must leave from another site. The call goes through the shared store to a monitor there.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use mcp_kit::{Answer, Call, RelayContext, RelayedCall, Server, ToolError, Upstream};
use net_model::Device;
use net_monitor::Monitor;
use net_store::Errand;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::relay::TargetRules;
use crate::tools::restriction;

const MOST_AT_ONCE: usize = 64;
/// In case a notification is lost.
const LOOK_AGAIN: Duration = Duration::from_secs(1);
/// For the way there and back.
const TRAVEL_TIME: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
struct Request {
    call: RelayedCall,
    time_left: Duration,
    targets: TargetRules,
}

struct OtherSite {
    monitor: Arc<Monitor>,
    site: String,
}

/// Sends a probe to its `site`, or else to that of the device which its `target` names.
pub(crate) fn route(
    monitor: &Arc<Monitor>,
    arguments: &mut Map<String, Value>,
) -> Result<Option<Arc<dyn Upstream>>, ToolError> {
    let text = |name| arguments.get(name).and_then(Value::as_str).map(str::trim);
    let given = text("site").map(str::to_owned);
    let named = text("target")
        .map(|target| named_device(monitor, target, given.as_deref()))
        .transpose()?
        .flatten();
    let whereabouts = named
        .as_ref()
        .map(|(device, _)| format!("{} is at the site {}, and ", device.name(), device.site()));
    let site = match (&named, given) {
        (Some((device, _)), Some(site)) if device.site() != site => {
            return Err(ToolError::argument(
                "site",
                format!("{} is at the site {}", device.name(), device.site()),
            ));
        }
        (Some((device, _)), _) => device.site().to_owned(),
        (None, Some(site)) => site,
        (None, None) => return Ok(None),
    };
    // The same name may be in use at several sites.
    if let Some((device, port)) = named.filter(|_| arguments.contains_key("site")) {
        let has_login = device.node().is_some_and(|it| it.snmp.login.is_some());
        let agent = device.agent().filter(|_| !has_login);
        let id = agent.map_or(device.id(), |(id, _)| id);
        arguments.insert("target".to_owned(), format!("{id}{port}").into());
    }
    if site == monitor.site() {
        return Ok(None);
    }
    if !monitor.store().is_shared() {
        let argument = if arguments.contains_key("site") {
            "site"
        } else {
            "target"
        };
        let problem = format!(
            "{}this monitor probes only from the site `{}`; to reach the site {site:.64}, run a monitor there on a shared PostgreSQL database",
            whereabouts.unwrap_or_default(),
            monitor.site()
        );
        return Err(ToolError::argument(argument, problem));
    }
    Ok(Some(Arc::new(OtherSite {
        monitor: Arc::clone(monitor),
        site,
    })))
}

/// With the `:port` that follows its name, if any. An address stands for itself.
fn named_device(
    monitor: &Monitor,
    target: &str,
    site: Option<&str>,
) -> Result<Option<(Device, String)>, ToolError> {
    let before_port = target
        .rsplit_once(':')
        .map(|(name, _)| name)
        .filter(|_| target.parse::<IpAddr>().is_err());
    for name in [target]
        .into_iter()
        .chain(before_port)
        .filter(|name| name.parse::<IpAddr>().is_err())
    {
        let found = match site.and_then(|site| monitor.inventory().device_named(name, site)) {
            Some(device) => Some(device),
            None => monitor.inventory().device_with_name_or_id(name)?,
        };
        if let Some(device) = found {
            return Ok(Some((device, target[name.len()..].to_owned())));
        }
    }
    Ok(None)
}

impl Upstream for OtherSite {
    fn offered_tools(&self) -> BoxFuture<'_, Option<Vec<String>>> {
        Box::pin(std::future::ready(None))
    }

    fn forward<'a>(
        &'a self,
        call: &'a Call,
        request: RelayedCall,
        writes: bool,
    ) -> BoxFuture<'a, Result<Answer, ToolError>> {
        Box::pin(async move {
            let OtherSite { monitor, site } = self;
            if monitor
                .cluster()
                .members()
                .iter()
                .all(|member| member.lease.site != *site)
            {
                monitor.inventory().check_site(site)?;
                return Err(ToolError::new(format!(
                    "no monitor is running at the site {site}, so nothing can be probed from there"
                )));
            }
            call.report_progress(format!("asking a monitor at the site {site}"));
            let request = Request {
                call: request,
                time_left: (call.deadline() - Instant::now()).saturating_sub(TRAVEL_TIME * 2),
                targets: TargetRules::of(&restriction(call).unwrap_or_default()),
            };
            match monitor
                .store()
                .send_errand(site, serde_json::to_vec(&request)?, call.deadline())
                .await?
            {
                // serde's message could quote a value.
                Some(answer) => serde_json::from_slice(&answer).map_err(|_| {
                    ToolError::new(format!(
                        "the monitor at the site {site} is stopping, or is of another version"
                    ))
                }),
                None => {
                    let remedy = if writes {
                        "check whether it took effect"
                    } else {
                        "try again"
                    };
                    Err(ToolError::new(format!(
                        "the monitor at the site {site} did not answer in time; {remedy}"
                    )))
                }
            }
        })
    }
}

/// Answers other sites' calls, under this monitor's own rules, until `stopping`. Those that have begun are finished.
pub(crate) async fn run_for_others(
    monitor: Arc<Monitor>,
    server: Server,
    stopping: CancellationToken,
) {
    let Some(mut notifications) = monitor.store().notifications() else {
        return;
    };
    let mut running = JoinSet::new();
    let taking = async {
        loop {
            timeout(LOOK_AGAIN, notifications.changed()).await.ok();
            while running.try_join_next().is_some() {}
            // An outage is reported elsewhere.
            for errand in monitor
                .store()
                .take_errands(monitor.site(), MOST_AT_ONCE - running.len())
                .await
                .unwrap_or_default()
            {
                running.spawn(run(
                    Arc::clone(&monitor),
                    server.clone(),
                    errand,
                    stopping.child_token(),
                ));
            }
        }
    };
    stopping.run_until_cancelled(taking).await;
    running.join_all().await;
}

async fn run(
    monitor: Arc<Monitor>,
    server: Server,
    Errand { id, request }: Errand,
    cancellation: CancellationToken,
) {
    let answering = async {
        let Request {
            call,
            time_left,
            targets,
        } = serde_json::from_slice(&request).ok()?;
        // The call may be about a node that was added a moment ago.
        monitor.replication().catch_up().await.ok();
        let attachment = Arc::new(targets.into_policy().ok()?);
        let context = RelayContext {
            time_left,
            attachment: Some(attachment),
            cancellation,
            progress: watch::Sender::new(None),
        };
        serde_json::to_vec(&server.answer(call, context).await?).ok()
    };
    if let Err(error) = monitor
        .store()
        .answer_errand(id, answering.await.unwrap_or_default())
        .await
    {
        tracing::warn!("the answer to another site's call was lost: {error}");
    }
}
