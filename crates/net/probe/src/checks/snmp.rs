//! `snmp`: objects of the node's agent. Its modes are in `crate::snmp::check`.

use std::time::Duration;

use async_trait::async_trait;
use net_model::{
    Alarming, Measure, Measurement, Measures, PollingKind, Unit, Value, Values, Verdict,
};

use super::{Check, Destination, Keys, PollingType, Probe, addresses};
use crate::fault::Fault;
use crate::snmp::SnmpCheck;
use crate::{Poll, Prober};

pub(super) const TYPE: PollingType = PollingType {
    kind: PollingKind::SNMP,
    modes_help: "sysUpTime, ifOperStatus, traffic, get",
    params_help: "an ifIndex, or objects for get",
    destination: Destination::Port,
    uses_snmp: true,
    matches_twsnmp: true,
    measures: |mode| match mode.eq_ignore_ascii_case("get") {
        true => Measures {
            declared: &[Measure::RTT],
            others: Some(Alarming::Either(1.0)),
        },
        false => Measures::only(MEASURES),
    },
    parse: |mode, params, mibs| SnmpCheck::parse(mode, params, mibs).map(Check::new),
};

const MEASURES: &[Measure<'static>] = &[
    Measure::new("bps", Unit::BitsPerSecond, Alarming::Either(1e6)),
    Measure::new("obps", Unit::BitsPerSecond, Alarming::Either(1e6)).sharing_chart(),
    Measure::RTT,
    Measure::new("pps", Unit::PerSecond, Alarming::Either(200.0)),
    Measure::new("opps", Unit::PerSecond, Alarming::Either(200.0)).sharing_chart(),
    Measure::new("eps", Unit::PerSecond, Alarming::Rise(0.1)),
    Measure::new("ifOperStatus", Unit::Plain, Alarming::Never),
];

#[async_trait]
impl Probe for SnmpCheck {
    fn keys(&self) -> Keys {
        SnmpCheck::keys(self)
    }

    fn identity(&self, previous: &Values) -> Values {
        SnmpCheck::memory(self, previous)
    }

    fn longest_interval(&self, result: &Values) -> Option<Duration> {
        SnmpCheck::longest_interval(self, result)
    }

    fn without_change(&self, result: &Values) -> Option<Values> {
        (result.get("rebooted") == Some(&Value::Bool(true)))
            .then(|| result.clone().with("rebooted", false))
    }

    async fn run(&self, prober: &Prober, poll: Poll<'_>) -> Result<Measurement, Fault> {
        let mibs = &prober.mibs();
        let ask = |target| async move {
            let access = prober
                .snmp_access(poll.snmp, target)
                .map_err(Fault::Monitor)?;
            let Poll {
                timeout, previous, ..
            } = poll;
            let measurement = self
                .run(prober.snmp(), mibs, target, &access, timeout, previous)
                .await;
            match measurement.verdict {
                // Without values, the agent gave no answer.
                Verdict::Failed(reason) if measurement.values.iter().len() == 0 => {
                    Err(Fault::Target(reason))
                }
                // The row of a neighbour that is down may be gone before the first poll.
                Verdict::Unknown(reason)
                    if poll.has_expect
                        && self.is_get()
                        && measurement.values.get("rtt").is_some() =>
                {
                    Ok(Fault::Target(reason).with(measurement.values))
                }
                _ => Ok(measurement),
            }
        };
        addresses::first_answer(&prober.targets(poll.host).await?, ask).await
    }
}
