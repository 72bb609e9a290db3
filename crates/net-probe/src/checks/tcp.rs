//! `tcp`: a port accepts a connection.

use net_model::{Measurement, PollingKind};

use super::endpoint::Endpoint;
use super::{answered, invalid_params, parse_mode, timed};
use crate::fault::Fault;
use crate::{InvalidCheck, Poll, Prober};

#[derive(Clone, Debug)]
pub(super) struct TcpCheck(Endpoint);

impl TcpCheck {
    pub(super) fn parse(mode: &str, params: &str) -> Result<TcpCheck, InvalidCheck> {
        parse_mode(PollingKind::Tcp, mode, &[("", ())])?;
        let endpoint = Endpoint::parse(params, None);
        endpoint.map(TcpCheck).ok_or_else(|| {
            invalid_params("tcp needs a port from 1 to 65535, such as `22`, or `host:port`")
        })
    }

    pub(super) async fn run(&self, prober: &Prober, poll: Poll<'_>) -> Result<Measurement, Fault> {
        let peer = self.0.peer(prober, poll).await?;
        let connect = || {
            peer.within("TCP", poll.timeout, async {
                peer.connect().await.map(drop)
            })
        };
        let ((), round_trip) = prober.sockets.run(poll.previous, connect).await?;
        Ok(answered(timed(round_trip), None))
    }
}
