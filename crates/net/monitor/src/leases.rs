//! Where the monitors of a cluster keep their leases: the store, or a table in memory in a test.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use net_store::{Lease, Member, Store, StoreError};

/// Every lease, in order of ID.
pub(crate) type Members<'a> = BoxFuture<'a, Result<Vec<Member>, StoreError>>;

pub(crate) trait Leases: Send + Sync {
    /// Returns this monitor's ID among the members, or `None` if it can only be alone.
    fn own_id(&self) -> Option<i64>;

    /// Makes this monitor's lease last for `term` from now. A term of zero gives it up.
    fn renew<'a>(&'a self, lease: &'a Lease, term: Duration) -> Members<'a>;

    fn members(&self) -> Members<'_>;
}

impl Leases for Store {
    fn own_id(&self) -> Option<i64> {
        self.is_shared().then(|| self.member_id())
    }

    fn renew<'a>(&'a self, lease: &'a Lease, term: Duration) -> Members<'a> {
        Store::renew(self, lease, term).boxed()
    }

    fn members(&self) -> Members<'_> {
        Store::members(self).boxed()
    }
}
