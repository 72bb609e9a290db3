//! `snmpset`.

use std::sync::Arc;

use mcp_kit::{Call, Reply, Tool, ToolError, ToolResult};
use net_mib::{Kind, Mibs, Object, Value};
use net_monitor::Monitor;
use net_probe::snmp::{Binding, CONCEALED, Problem};
use schemars::JsonSchema;
use serde::Deserialize;

use super::device::{Device, DeviceArguments};
use super::set_value::ValueType;
use super::{NamedValue, name_of, resolve_object};
use crate::tools::caller;
use crate::twsnmp::OLD_SNMP_MODE;

/// In the name of an object whose text is likely to be a secret.
const SECRET_WORDS: [&str; 8] = [
    "communit", "pass", "pwd", "secret", "key", "psk", "token", "auth",
];

pub(in crate::tools) fn tool() -> Tool<Monitor> {
    Tool::writes("snmpset", "Writes one SNMP value to a device.", snmpset)
        .destructive()
        .open_world()
        .argument_alias(OLD_SNMP_MODE, "snmp_mode")
        .when_missing("target", "no target")
        .when_missing("mib_object_name", "no mib_object_name")
        .empty_is_value(&["value"])
        .number_is_text(&["value"])
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    device: DeviceArguments,
    /// Such as ifAdminStatus.3.
    mib_object_name: String,
    /// By default the MIB's.
    #[serde(rename = "type")]
    value_type: Option<ValueType>,
    /// A number, a label, text or hex bytes.
    value: String,
    numeric: Option<bool>,
}

async fn snmpset(monitor: Arc<Monitor>, call: Call, arguments: Arguments) -> ToolResult {
    let mibs = monitor.prober().mibs();
    let mut oid = resolve_object(&mibs, &arguments.mib_object_name)?;
    match mibs.object(&oid).map(Object::kind) {
        Some(Kind::Scalar) => oid.push(0),
        Some(Kind::Column | Kind::Row | Kind::Table) => {
            return Err(ToolError::argument(
                "mib_object_name",
                "give one column with a row's index, such as ifAdminStatus.3",
            ));
        }
        _ => {}
    }
    let device = arguments.device.find(&monitor, &call).await?;
    let syntax = mibs.locate(&oid).and_then(|(object, _)| object.syntax());
    let value = (arguments
        .value_type
        .unwrap_or_else(|| ValueType::of(syntax)))
    .parse(&arguments.value, syntax, &mibs, device.access.charset)
    .map_err(|problem| ToolError::argument("value", problem))?;

    let outcome = match device.session(&call).set(&oid, &value).await {
        Ok(answer) => Ok(answer),
        Err(error) => {
            let cause = device.explain(&call, &error).await;
            Err(match error.problem {
                Problem::Refused { status, .. } => format!("snmp set {status}: {cause}"),
                Problem::Silent { .. } | Problem::Garbled | Problem::OutOfTime => {
                    format!(
                        "{cause}. The value may have been set all the same: read it before trying again"
                    )
                }
                _ => cause,
            })
        }
    };

    let written = Binding { oid, value };
    // Without a MIB there is no telling what a string is for.
    let is_unknown_text = syntax.is_none() && is_text(&written);
    let name = mibs.name(&written.oid);
    let logged = if is_unknown_text {
        CONCEALED.to_owned()
    } else {
        shown(&mibs, &device, written)
    };
    let ending = outcome
        .as_ref()
        .err()
        .map(|cause| format!(" failed: {cause}"))
        .unwrap_or_default();
    let text = format!(
        "snmpset {name} = {logged:.200} on {}{ending}",
        device.address()
    );
    monitor
        .editor()
        .log_write(&caller(&call), device.known.as_ref(), &text)
        .await;

    let row = |binding: Binding| NamedValue {
        name: name_of(&mibs, &binding.oid, arguments.numeric == Some(true)),
        value: shown(&mibs, &device, binding),
    };
    Reply::json(
        &outcome
            .map_err(ToolError::new)?
            .into_iter()
            .map(row)
            .collect::<Vec<_>>(),
    )
}

fn is_text(binding: &Binding) -> bool {
    matches!(binding.value, Value::OctetString(_) | Value::Opaque(_))
}

fn shown(mibs: &Mibs, device: &Device, binding: Binding) -> String {
    let name = mibs.name(&binding.oid).to_ascii_lowercase();
    let is_named_as_secret =
        is_text(&binding) && SECRET_WORDS.iter().any(|word| name.contains(word));
    if is_named_as_secret
        || device
            .access
            .credentials
            .secrets()
            .chain(&device.unseen_secrets)
            .any(|secret| binding.holds(secret))
    {
        return CONCEALED.to_owned();
    }
    device.render(mibs, binding)
}
