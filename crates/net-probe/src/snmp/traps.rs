//! Receives traps and informs, from those who may send them.

use std::collections::HashMap;
use std::convert::Infallible;
use std::error::Error as _;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_snmp::{
    AuthoritativeEngine, DesSaltState, GenericTrap, Notification, NotificationAcceptance,
    NotificationEnvelope, NotificationReceiver, NotificationReceiverBuilder,
    PersistedAuthoritativeEngine, PersistedDesSaltState, SecurityLevel,
};
use net_mib::{Mibs, Value};
use net_model::{Charset, Credentials, Secret};
use tracing::Dispatch;
use tracing::instrument::WithSubscriber;

use super::unreadable::Unreadable;
use super::{Binding, CONCEALED, security};
use crate::Backlog;

const SYS_UP_TIME: &[u32] = &[1, 3, 6, 1, 2, 1, 1, 3, 0];
const SNMP_TRAP_OID: &[u32] = &[1, 3, 6, 1, 6, 3, 1, 1, 4, 1, 0];
const SNMP_TRAP_ADDRESS: &[u32] = &[1, 3, 6, 1, 6, 3, 18, 1, 3, 0];
const SNMP_TRAP_COMMUNITY: &[u32] = &[1, 3, 6, 1, 6, 3, 18, 1, 4, 0];
const COLD_START: &[u32] = &[1, 3, 6, 1, 6, 3, 1, 1, 5, 1];
const LINK_DOWN: &[u32] = &[1, 3, 6, 1, 6, 3, 1, 1, 5, 3];

#[derive(Clone, Debug, Default)]
pub struct TrapAccess {
    /// With none, every v1 and v2c trap is accepted.
    pub senders: Vec<Credentials>,
    /// What the senders of v3 informs know this receiver by. It is needed only with v3 users.
    pub engine_id: Vec<u8>,
}

pub struct TrapReceiver {
    receiver: NotificationReceiver,
    backlog: Backlog,
    refused: Arc<AtomicU64>,
    /// An [`Unreadable`].
    log: Dispatch,
}

pub struct Trap {
    pub sender: IpAddr,
    notification: Notification,
}

impl TrapReceiver {
    pub async fn bind(address: SocketAddr, access: &TrapAccess) -> io::Result<TrapReceiver> {
        let refused = Arc::<AtomicU64>::default();
        let (policy, count) = (Policy::new(&access.senders), Arc::clone(&refused));
        let builder = NotificationReceiver::builder()
            .bind(address.to_string())
            .acceptance_policy(move |envelope| {
                if policy.accepts(envelope) {
                    return NotificationAcceptance::Accept;
                }
                count.fetch_add(1, Ordering::Relaxed);
                NotificationAcceptance::Reject
            });
        let builder = with_users(builder, access).map_err(io::Error::other)?;
        let receiver = builder.build().await.map_err(|error| {
            match error.source().and_then(|it| it.downcast_ref::<io::Error>()) {
                Some(cause) => io::Error::new(cause.kind(), cause.to_string()),
                None => io::Error::other(error),
            }
        })?;
        Ok(TrapReceiver {
            backlog: Backlog::of_socket_at(receiver.local_addr())?,
            receiver,
            refused,
            log: Dispatch::new(Unreadable::default()),
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.receiver.local_addr()
    }

    /// An inform has been answered by then.
    pub async fn receive(&self) -> io::Result<Trap> {
        let received = self
            .receiver
            .recv()
            .with_subscriber(self.log.clone())
            .await
            .map_err(io::Error::other)?;
        Ok(Trap {
            sender: received.source.ip().to_canonical(),
            notification: received.notification,
        })
    }

    pub fn dropped(&self) -> u64 {
        self.backlog.dropped()
    }

    /// For their community, user, password, security level or age, or because they are malformed.
    pub fn refused(&self) -> u64 {
        let receiver = &self.receiver;
        let unreadable = self
            .log
            .downcast_ref::<Unreadable>()
            .map_or(0, |it| it.0.load(Ordering::Relaxed));
        // The sender of an inform first sets its clock by such a failure, and then gets through.
        let unreadable = unreadable.saturating_sub(receiver.usm_not_in_time_windows().into());
        let unknown = [
            receiver.usm_unknown_usernames(),
            receiver.usm_unsupported_sec_levels(),
        ]
        .map(u64::from);
        self.refused.load(Ordering::Relaxed) + unreadable + unknown.iter().sum::<u64>()
    }
}

fn with_users(
    mut builder: NotificationReceiverBuilder,
    access: &TrapAccess,
) -> Result<NotificationReceiverBuilder, Box<dyn std::error::Error + Send + Sync>> {
    let mut has_users = false;
    for sender in &access.senders {
        if let Credentials::V3 {
            user,
            auth,
            privacy,
        } = sender
        {
            let keys = auth
                .clone()
                .map(|auth| security::derive(&(auth, privacy.clone())));
            let keys = keys
                .transpose()
                .map_err(|_| format!("the keys of the user {user} cannot be derived"))?;
            builder = builder.usm_user(user.clone(), |user| {
                keys.into_iter()
                    .try_fold(user, |user, keys| user.with_master_keys(keys))
            })?;
            has_users = true;
        }
    }
    if !has_users {
        return Ok(builder);
    }
    let starts = security::earlier_starts();
    let engine = PersistedAuthoritativeEngine::new(access.engine_id.clone(), starts)?;
    let engine = AuthoritativeEngine::restart(engine, |_| Ok::<(), Infallible>(()))?;
    let salts = DesSaltState::restart(PersistedDesSaltState::new(starts)?, |_| {
        Ok::<(), Infallible>(())
    })?;
    Ok(builder.authoritative_engine(engine).des_salt_state(salts))
}

/// The library checks whatever protection a message has, and would take one that has none.
struct Policy {
    /// `None` accepts any.
    communities: Option<Vec<Secret>>,
    levels: HashMap<Vec<u8>, SecurityLevel>,
}

impl Policy {
    fn new(senders: &[Credentials]) -> Policy {
        let (mut communities, mut levels) = (Vec::new(), HashMap::new());
        for sender in senders {
            match sender {
                Credentials::V1(community) | Credentials::V2c(community) => {
                    communities.push(community.clone())
                }
                Credentials::V3 {
                    user,
                    auth,
                    privacy,
                } => {
                    let level = match (auth, privacy) {
                        (None, _) => SecurityLevel::NoAuthNoPriv,
                        (Some(_), None) => SecurityLevel::AuthNoPriv,
                        (Some(_), Some(_)) => SecurityLevel::AuthPriv,
                    };
                    levels.insert(user.clone().into_bytes(), level);
                }
            }
        }
        Policy {
            communities: (!senders.is_empty()).then_some(communities),
            levels,
        }
    }

    fn accepts(&self, envelope: &NotificationEnvelope<'_>) -> bool {
        match (envelope.community, envelope.username) {
            (Some(given), _) => self
                .communities
                .as_ref()
                .is_none_or(|known| known.iter().any(|it| given.matches(it.expose()))),
            (None, user) => user
                .and_then(|user| self.levels.get(user))
                .is_some_and(|least| envelope.security_level >= Some(*least)),
        }
    }
}

impl Trap {
    fn oid(&self) -> Vec<u32> {
        self.notification
            .trap_oid()
            .map(|oid| oid.arcs().to_vec())
            .unwrap_or_default()
    }

    /// Whether it says that a link is down, or that its sender has started.
    pub fn calls_for_a_poll(&self) -> bool {
        matches!(&self.oid()[..], COLD_START | LINK_DOWN)
    }

    /// In v1 as TWSNMP FK writes it: `linkDown(v1)` or `enterpriseSpecific(7)`.
    pub fn name(&self, mibs: &Mibs) -> String {
        match &self.notification {
            Notification::TrapV1 { trap, .. } => match trap.generic_trap() {
                GenericTrap::EnterpriseSpecific => {
                    format!("enterpriseSpecific({})", trap.specific_trap())
                }
                generic => format!("{generic}(v1)"),
            },
            _ => mibs.name(&self.oid()),
        }
    }

    /// As `name=value` lines, with a v1 trap's header in the variables of RFC 3584, section 3.1.
    pub fn variables(&self, mibs: &Mibs, charset: Charset, secrets: &[Secret]) -> String {
        use Notification::{InformV2c, TrapV1, TrapV2c};
        let (community, agent) = match &self.notification {
            TrapV1 {
                community, trap, ..
            } => (Some(community), Some(trap.agent_addr())),
            TrapV2c { community, .. } | InformV2c { community, .. } => (Some(community), None),
            _ => (None, None),
        };
        let community = community
            .filter(|it| !it.as_bytes().is_empty())
            .map(|it| Secret::new(String::from_utf8_lossy(it.as_bytes())));
        let binding = |oid: &[u32], value| Binding {
            oid: oid.to_vec(),
            value,
        };
        let header = [
            binding(SYS_UP_TIME, Value::TimeTicks(self.notification.uptime())),
            binding(SNMP_TRAP_OID, Value::ObjectIdentifier(self.oid())),
        ];
        let own = self
            .notification
            .varbinds()
            .iter()
            .cloned()
            .map(Binding::from_wire);
        let agent =
            agent.map(|address| binding(SNMP_TRAP_ADDRESS, Value::IpAddress(address.into())));
        let mut text = String::new();
        for binding in header.into_iter().chain(own).chain(agent) {
            let Binding { oid, value } = binding.concealing(secrets.iter().chain(&community));
            let value = if oid == SNMP_TRAP_COMMUNITY {
                CONCEALED.to_owned()
            } else {
                mibs.render(&oid, &value, charset)
            };
            // A line end in a value would pass for the start of another variable.
            text.extend([
                &mibs.name(&oid),
                "=",
                &value.replace(['\r', '\n'], " "),
                "\n",
            ]);
        }
        text
    }
}
