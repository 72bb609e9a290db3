//! Carries one message to a webhook or a mail server. What to say, and retries, belong to the caller.

mod mail;
mod smtp;
mod webhook;

use std::time::Duration;

pub use mail::{Mail, MailAddress};
pub use smtp::{MailServer, MailTls};
pub use webhook::Webhook;

use crate::checks::TlsClients;
use crate::fault::{Fault, seconds};
use crate::resolve::Resolver;
use crate::transport::Peer;
use crate::{TargetError, TargetPolicy};

#[derive(Default)]
pub struct Courier {
    resolver: Resolver,
    tls: TlsClients,
}

/// It may name a host, but never the rest of a URL or a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undelivered {
    /// Any message would have failed.
    #[error("{0}")]
    Channel(String),
    /// The receiver has asked to be left alone for so long.
    #[error("{0}")]
    Busy(String, Duration),
    /// The receiver will not have this one, and may take the next.
    #[error("{0}")]
    Message(String),
    /// The other recipients have it.
    #[error("{0}")]
    SomeRecipients(String),
}

impl From<Fault> for Undelivered {
    fn from((Fault::Target(cause) | Fault::Monitor(cause)): Fault) -> Undelivered {
        Undelivered::Channel(cause)
    }
}

impl Courier {
    /// For the whole of one delivery.
    pub const TIME_LIMIT: Duration = Duration::from_secs(20);

    /// Only the default policy applies: the machine's owner chose this receiver, not a caller.
    async fn peer(&self, host: &str, port: u16) -> Result<Peer, Fault> {
        let address = self
            .resolver
            .resolve(host)
            .await
            .map_err(TargetError::from)?;
        let target = TargetPolicy::default()
            .permit(address)
            .map_err(TargetError::from)?;
        Ok(Peer::new(target, port))
    }
}

async fn in_time(
    host: &str,
    delivery: impl Future<Output = Result<(), Undelivered>>,
) -> Result<(), Undelivered> {
    let outcome = tokio::time::timeout(Courier::TIME_LIMIT, delivery).await;
    outcome.unwrap_or_else(|_| {
        Err(Undelivered::Channel(format!(
            "no answer from {host} in {}; check the port, whether it speaks TLS, and any firewall on the way",
            seconds(Courier::TIME_LIMIT)
        )))
    })
}
