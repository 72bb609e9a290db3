//! How an entry of a file becomes a device.

use net_model::{
    DEFAULT_ICON, DEFAULT_POSITION, Device, DeviceId, DeviceKind, Invalid, SnmpEdit, SnmpSettings,
    valid_host, valid_name, valid_text,
};

use crate::document::{DeviceEntry, Id, SnmpEntry};
use crate::report::{Findings, device_subject};

/// Returns `None` if the entry lacks what no device can do without. Any lesser fault costs only that
/// field. The device's ID is the one for an entry that has none.
pub(crate) fn from_entry(
    kind: DeviceKind,
    entry: &DeviceEntry,
    site: &str,
    findings: &mut Findings,
) -> Option<Device> {
    let name = entry.name.replace(char::is_control, " ");
    let is_unnamed = name.trim().is_empty();
    let subject = device_subject(kind, if is_unnamed { &entry.ip } else { &name });
    let essentials = || {
        let host = match (entry.ip.trim(), kind) {
            // A hub is there for its links.
            ("", DeviceKind::Network) => String::new(),
            ("", DeviceKind::Node) => return Err(Invalid::untranslated("address", "it has none")),
            (ip, _) => valid_host("address", ip)?,
        };
        let name = valid_name("name", if is_unnamed { &host } else { &name })?;
        Ok((valid_name("site", site)?, name, host))
    };
    let (site, name, host) = essentials()
        .map_err(|invalid| findings.leave_out(&subject, unusable(&invalid)))
        .ok()?;

    let mut lost = |invalid: Invalid| {
        let Invalid { argument, problem } = invalid;
        findings.leave_out(&subject, format!("its {argument}: {problem}"));
    };
    let icon = match entry.icon.as_str() {
        "" => None,
        icon => valid_name("icon", icon).map_err(&mut lost).ok(),
    };
    let description = valid_text("description", entry.description.clone());
    let id = DeviceId(Id::derived(&[&site, &name, &host]).0);
    Some(Device {
        mac: mac(&entry.mac).map_err(&mut lost).unwrap_or_default(),
        icon: icon.unwrap_or_else(|| DEFAULT_ICON.to_owned()),
        description: description.map_err(&mut lost).unwrap_or_default(),
        x: entry.x.unwrap_or(DEFAULT_POSITION),
        y: entry.y.unwrap_or(DEFAULT_POSITION),
        snmp: snmp(&entry.snmp, &mut lost),
        ..Device::new(id, &site, &name, &host)
    })
}

pub(crate) fn unusable(Invalid { argument, problem }: &Invalid) -> String {
    format!("all of it, because of its {argument}: {problem}")
}

/// Writes the address in capitals with colons. TWSNMP FK may have put a vendor after it, in parentheses.
fn mac(text: &str) -> Result<String, Invalid> {
    let address = text.split('(').next().unwrap_or_default().trim();
    let digits = address.replace([':', '-', '.', ' '], "").to_uppercase();
    if !matches!(digits.len(), 0 | 12) || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let problem = format!("`{text:.40}` is not 12 hexadecimal digits");
        return Err(Invalid::untranslated("MAC address", problem));
    }
    let pairs = (0..digits.len()).step_by(2).map(|at| &digits[at..at + 2]);
    Ok(pairs.collect::<Vec<_>>().join(":"))
}

fn snmp(entry: &SnmpEntry, lost: &mut impl FnMut(Invalid)) -> SnmpSettings {
    let defaults = SnmpSettings::default();
    let charset = entry.charset.as_ref().and_then(|label| {
        let invalid = |error| lost(Invalid::untranslated("charset", format!("{error}")));
        label.parse().map_err(invalid).ok()
    });
    let login = SnmpEdit {
        mode: entry.mode,
        community: entry.community.clone(),
        user: entry.user.clone(),
        password: entry.password.clone(),
        credential: entry.credential.clone(),
        ..SnmpEdit::default()
    };
    let lacks_secret = entry.community.is_none() && entry.password.is_none();
    let login = login.apply(&defaults, false).map_err(|invalid| {
        let problem = if lacks_secret && entry.credential.is_none() {
            "the file has no community or password; `export --secrets` includes them".to_owned()
        } else {
            format!("{}: {}", invalid.argument, invalid.problem)
        };
        lost(Invalid::untranslated("SNMP credentials", problem));
    });
    SnmpSettings {
        login: login.ok().and_then(|edited| edited.settings.login),
        port: entry.port.filter(|port| *port > 0).unwrap_or(defaults.port),
        charset: charset.unwrap_or(defaults.charset),
    }
}
