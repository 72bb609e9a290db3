//! Why a datagram was not kept as a trap, in words that quote nothing of it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum TrapRefusal {
    #[error("the community is not in `trap_communities`; add it there, or correct the sender's")]
    Community,
    #[error("the SNMPv3 user is not in `trap_users`; add it there, or correct the sender's")]
    UnknownUser,
    #[error("the security level is not that of the user in `trap_users`; make the two agree")]
    SecurityLevel,
    #[error("the authentication fails; check the user's password and authentication protocol")]
    Password,
    #[error("the decryption fails; check the user's privacy password and privacy protocol")]
    PrivacyPassword,
    #[error(
        "the inform is for another engine ID; let the sender discover it, or give it the one in the file `engine-id`"
    )]
    EngineId,
    #[error(
        "the SNMPv3 clock is behind the sender's earlier traps, as in a replay; if two devices share an engine ID, give each its own"
    )]
    NotInTimeWindow,
    #[error("the message is SNMP, but no trap or inform; check the port that the sender uses")]
    NoNotification,
    #[error("the message cannot be read as a trap; check what the sender sends to this port")]
    Malformed,
}
