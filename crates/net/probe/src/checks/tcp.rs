//! `tcp`: a port of the node accepts a connection.

use std::num::NonZeroU16;

use async_trait::async_trait;
use net_model::{Invalid, Measure, Measurement, Measures, PollingKind};
use net_text::catalogue;

use super::{
    Check, Destination, Keys, PollingType, Probe, answered, invalid_params, parse_mode, rtt_and,
    timed,
};
use crate::fault::Fault;
use crate::{Poll, Prober};

pub(super) const TYPE: PollingType = PollingType {
    kind: PollingKind::new("tcp"),
    modes_help: "",
    params_help: "a port",
    destination: Destination::Port,
    uses_snmp: false,
    matches_twsnmp: true,
    measures: |_| Measures::only(&[Measure::RTT]),
    parse: |mode, params, _| TcpCheck::parse(mode, params).map(Check::new),
};

#[derive(Debug)]
struct TcpCheck(NonZeroU16);

impl TcpCheck {
    fn parse(mode: &str, params: &str) -> Result<TcpCheck, Invalid> {
        parse_mode(TYPE.kind, mode, &[("", ())])?;
        params
            .parse()
            .map(TcpCheck)
            .map_err(|_| invalid_params(catalogue::tcp_params()))
    }
}

#[async_trait]
impl Probe for TcpCheck {
    fn keys(&self) -> Keys {
        rtt_and(&[])
    }

    async fn run(&self, prober: &Prober, poll: Poll<'_>) -> Result<Measurement, Fault> {
        let peers = prober.peers(poll.host, self.0.get()).await?;
        let hang_up = |_, _| std::future::ready(Ok(()));
        let (_, (), round_trip) = prober.converse(&peers, "TCP", poll, hang_up).await?;
        Ok(answered(timed(round_trip), None))
    }
}
