use net_model::{Mac, SeenAddress};
use net_store::Change;

use crate::examples::{at, commit};
use crate::place::Place;

on_both!(
    an_address_is_replaced_within_its_site_and_outlasts_the_process,
    forgetting_takes_only_the_old_addresses_of_one_site,
);

pub(crate) fn seen(ip: &str, mac: u8, last_seen: i64) -> SeenAddress {
    SeenAddress {
        ip: ip.parse().unwrap(),
        mac: Mac([0, 0, 0, 0, 0, mac]),
        first_seen: at(0),
        last_seen: at(last_seen),
    }
}

pub(crate) fn put(site: &str, addresses: &[SeenAddress]) -> Change {
    Change::PutAddresses {
        site: site.to_owned(),
        addresses: addresses.to_vec(),
    }
}

async fn an_address_is_replaced_within_its_site_and_outlasts_the_process(place: &Place) {
    let (old, new) = (seen("10.0.0.9", 1, 1), seen("10.0.0.9", 2, 5));
    let (next, v6) = (seen("10.0.0.10", 3, 1), seen("2001:db8::1", 3, 1));
    let store = place.open().await;
    let changes = vec![
        put("tokyo", &[v6, next, old]),
        put("osaka", &[old]),
        put("tokyo", &[new]),
    ];
    commit(&store, changes).await;
    store.close().await;

    let store = place.open().await;
    assert_eq!(store.addresses("tokyo").await.unwrap(), [new, next, v6]);
    assert_eq!(store.addresses("osaka").await.unwrap(), [old]);
}

async fn forgetting_takes_only_the_old_addresses_of_one_site(place: &Place) {
    let (old, recent) = (seen("10.0.0.1", 1, 9), seen("10.0.0.2", 2, 10));
    let store = place.open().await;
    let forget = Change::ForgetAddresses {
        site: "tokyo".to_owned(),
        before: at(10),
    };
    let changes = vec![put("tokyo", &[old, recent]), put("osaka", &[old]), forget];
    commit(&store, changes).await;
    assert_eq!(store.addresses("tokyo").await.unwrap(), [recent]);
    assert_eq!(store.addresses("osaka").await.unwrap(), [old]);
}
