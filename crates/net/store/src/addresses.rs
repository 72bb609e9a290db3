//! The addresses that ARP watching has seen.

use jiff::Timestamp;
use net_model::SeenAddress;
use net_text::catalogue;

use crate::Fault;
use crate::sql::{Row, Transaction, args};

pub(crate) async fn put(
    transaction: &mut Transaction,
    site: &str,
    addresses: &[SeenAddress],
) -> Result<(), Fault> {
    let rows = addresses.iter().map(|seen| {
        let (ip, mac) = (seen.ip.to_string(), seen.mac.to_string());
        args![site, ip, mac, seen.first_seen, seen.last_seen]
    });
    let is_later = transaction.dialect().is_later("addresses", "last_seen");
    let sql = format!(
        "INSERT INTO addresses (site, ip, mac, first_seen, last_seen) VALUES {{rows}}
         ON CONFLICT (site, ip) DO UPDATE SET mac = excluded.mac,
             first_seen = excluded.first_seen, last_seen = excluded.last_seen
         WHERE {is_later}"
    );
    transaction.execute_bulk(&sql, rows).await
}

pub(crate) async fn forget(
    transaction: &mut Transaction,
    site: &str,
    before: Timestamp,
) -> Result<(), Fault> {
    let sql = "DELETE FROM addresses WHERE site = $1 AND last_seen < $2";
    let deleted = transaction.execute(sql, &args![site, before]).await;
    deleted.map(drop)
}

pub(crate) async fn load(
    transaction: &mut Transaction,
    site: &str,
) -> Result<Vec<SeenAddress>, Fault> {
    let sql = "SELECT ip, mac, first_seen, last_seen FROM addresses WHERE site = $1";
    let mut addresses = transaction.query(sql, &args![site], read).await?;
    addresses.sort_by_key(|seen| seen.ip);
    Ok(addresses)
}

fn read(row: &mut Row) -> Result<SeenAddress, Fault> {
    let (ip, mac): (String, String) = (row.get()?, row.get()?);
    let (Ok(ip), Ok(mac)) = (ip.parse(), mac.parse()) else {
        return Err(Fault::Damaged(catalogue::address_unreadable()));
    };
    Ok(SeenAddress {
        ip,
        mac,
        first_seen: row.get()?,
        last_seen: row.get()?,
    })
}
