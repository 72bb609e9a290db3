//! `tcp`: a port of the node accepts a connection.

use std::num::NonZeroU16;

use net_model::{Measurement, PollingKind};

use super::{answered, invalid_params, parse_mode, timed};
use crate::fault::Fault;
use crate::{InvalidCheck, Poll, Prober};

#[derive(Clone, Debug)]
pub(super) struct TcpCheck(NonZeroU16);

impl TcpCheck {
    pub(super) fn parse(mode: &str, params: &str) -> Result<TcpCheck, InvalidCheck> {
        parse_mode(PollingKind::Tcp, mode, &[("", ())])?;
        params.parse().map(TcpCheck).map_err(|_| {
            invalid_params("tcp needs one port of the node, from 1 to 65535, such as `22`")
        })
    }

    pub(super) async fn run(&self, prober: &Prober, poll: Poll<'_>) -> Result<Measurement, Fault> {
        let peers = prober.peers(poll.host, self.0.get()).await?;
        let hang_up = |_, _| std::future::ready(Ok(()));
        let (_, (), round_trip) = prober.converse(&peers, "TCP", poll, hang_up).await?;
        Ok(answered(timed(round_trip), None))
    }
}
