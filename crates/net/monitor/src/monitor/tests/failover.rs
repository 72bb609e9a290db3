use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::future;
use net_store::{Lease, Member};

use super::*;
use crate::cluster::TERM;
use crate::leases::Members;

/// With this many nodes, each of two monitors has a share.
const NODES: usize = 32;

/// This table stands in for the shared database.
#[derive(Default)]
struct LeaseTable {
    rows: Mutex<BTreeMap<i64, (Lease, Instant)>>,
    is_away: AtomicBool,
}

struct Connection {
    id: i64,
    table: Arc<LeaseTable>,
}

impl Leases for Connection {
    fn own_id(&self) -> Option<i64> {
        Some(self.id)
    }

    fn renew<'a>(&'a self, lease: &'a Lease, term: Duration) -> Members<'a> {
        if self.table.is_away.load(Ordering::Relaxed) {
            return future::pending().boxed();
        }
        let row = (lease.clone(), Instant::now() + term);
        self.table.rows.lock().insert(self.id, row);
        self.members()
    }

    fn members(&self) -> Members<'_> {
        let member = |(id, (lease, end)): (&i64, &(Lease, Instant))| Member {
            id: *id,
            lease: lease.clone(),
            expired: (*end <= Instant::now()).then_some(Timestamp::UNIX_EPOCH),
        };
        future::ok(self.table.rows.lock().iter().map(member).collect()).boxed()
    }
}

fn names() -> impl Iterator<Item = String> {
    (0..NODES).map(|number| format!("host-{number}"))
}

/// Gives two monitors of one site, once they have divided its nodes and settled into their pace.
async fn pair(world: &World, table: &Arc<LeaseTable>) -> [(Monitor, Arc<Script>); 2] {
    let start = |id| {
        let connection = Connection {
            id,
            table: Arc::clone(table),
        };
        let settings = MonitorSettings {
            name: format!("monitor {id}"),
            ..MonitorSettings::default()
        };
        world.start(settings, Some(Arc::new(connection)))
    };
    let first = start(1).await;
    for name in names() {
        add_node(&first.0, &name).await;
    }
    let second = start(2).await;
    pass(2 * INTERVAL).await;
    [first, second]
}

/// How often each monitor polls each node in the next interval.
async fn polls_in_an_interval(scripts: [&Script; 2]) -> Vec<[usize; 2]> {
    let tries = || Vec::from_iter(names().map(|name| scripts.map(|it| it.take_tries(&name))));
    tries();
    pass(INTERVAL).await;
    tries()
}

#[tokio::test]
async fn a_monitor_takes_over_when_the_lease_of_a_dead_one_expires() {
    let (world, table) = (World::new(), Arc::default());
    let [(dying, first), (survivor, second)] = pair(&world, &table).await;
    let shares = polls_in_an_interval([&first, &second]).await;
    assert!(shares.iter().all(|[first, second]| first + second == 1));
    assert!(shares.contains(&[1, 0]) && shares.contains(&[0, 1]));

    dying.handles.tasks.stop().await;
    let orphans = names().zip(&shares).filter(|(_, share)| share[0] == 1);
    let orphans = Vec::from_iter(orphans.map(|(name, _)| name));
    orphans.iter().for_each(|name| second.take_down(name));
    // The last renewal was at most two seconds before its death.
    pass(TERM - 3 * SECOND).await;
    assert!(orphans.iter().all(|name| second.take_tries(name) == 0));
    // The survivor does not wait for each node's next time, since it has no recent result.
    pass(10 * SECOND).await;
    assert!(
        orphans
            .iter()
            .all(|name| state(&survivor, name) == State::Low)
    );
}

#[tokio::test]
async fn a_monitor_that_stops_hands_over_before_its_lease_would_expire() {
    let (world, table) = (World::new(), Arc::default());
    let [(leaving, first), (survivor, second)] = pair(&world, &table).await;
    leaving.stop().await;
    pass(3 * SECOND).await;
    assert_eq!(survivor.cluster.members().len(), 1);
    pass(2 * INTERVAL).await;
    assert_eq!(
        polls_in_an_interval([&first, &second]).await,
        [[0, 1]; NODES]
    );
}

#[tokio::test]
async fn each_monitor_keeps_its_share_through_an_outage_of_the_database() {
    let (world, table) = (World::new(), Arc::default());
    let [(monitor, first), (_other, second)] = pair(&world, &table).await;
    let shares = polls_in_an_interval([&first, &second]).await;
    for is_away in [true, false] {
        table.is_away.store(is_away, Ordering::Relaxed);
        assert_eq!(polls_in_an_interval([&first, &second]).await, shares);
        assert_eq!(monitor.cluster.outage().is_some(), is_away);
    }
}
