//! The writing of one value.

use net_mib::{Kind, Mibs, Object, Value};
use net_model::Invalid;
use net_probe::snmp::{Binding, CONCEALED, Problem, status_text};
use net_text::{Text, catalogue};
use schemars::JsonSchema;
use serde::Deserialize;

use super::agent::Agent;
use super::set_value::ValueType;
use super::{AgentRequest, NamedValue, name_of};
use crate::mibs::resolve;
use crate::{ProbeContext, ProbeError, Query};

/// An object's text is likely to be a secret if its name has one of these.
const SECRET_WORDS: [&str; 8] = [
    "communit", "pass", "pwd", "secret", "key", "psk", "token", "auth",
];

#[derive(Deserialize, JsonSchema)]
pub struct SetRequest {
    #[serde(flatten)]
    agent: AgentRequest,
    /// Such as ifAdminStatus.3.
    mib_object_name: String,
    /// By default the MIB's.
    #[serde(rename = "type")]
    value_type: Option<ValueType>,
    /// A number, a label, text or hex bytes.
    value: String,
    numeric: Option<bool>,
}

impl Query {
    /// The event log says that `caller` wrote the value, whether or not the agent took it.
    pub async fn snmp_set(
        &self,
        context: &ProbeContext,
        caller: &Text,
        request: SetRequest,
    ) -> Result<Vec<NamedValue>, ProbeError> {
        let mibs = self.monitor.prober().mibs();
        let mut oid = resolve(&mibs, "mib_object_name", &request.mib_object_name)?;
        match mibs.object(&oid).map(Object::kind) {
            Some(Kind::Scalar) => oid.push(0),
            Some(Kind::Column | Kind::Row | Kind::Table) => {
                let problem = "give one column with a row's index, such as ifAdminStatus.3";
                return Err(Invalid::untranslated("mib_object_name", problem).into());
            }
            _ => {}
        }
        let agent = request.agent.find(self, context).await?;
        let syntax = mibs.locate(&oid).and_then(|(object, _)| object.syntax());
        let value = (request.value_type.unwrap_or_else(|| ValueType::of(syntax)))
            .parse(&request.value, syntax, &mibs, agent.access.charset)
            .map_err(|problem| Invalid::untranslated("value", problem))?;

        let outcome = match agent.session().set(&oid, &value).await {
            Ok(answer) => Ok(answer),
            Err(error) => {
                let cause = agent.explain(&error).await;
                Err(match error.problem {
                    Problem::Refused { status, .. } => {
                        catalogue::snmp_set_refused(status_text(status), cause)
                    }
                    Problem::Silent { .. } | Problem::Garbled | Problem::OutOfTime => {
                        catalogue::snmp_set_uncertain(cause)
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
            shown(&mibs, &agent, written)
        };
        let text = catalogue::snmp_set(name, format_args!("{logged:.200}"), agent.address());
        let failure = outcome.as_ref().err();
        let text = failure.into_iter().fold(text, catalogue::edit_failed);
        let device = agent.known.as_deref();
        self.edits().log_write(caller, device, text).await;

        let row = |binding: Binding| NamedValue {
            name: name_of(&mibs, &binding.oid, request.numeric),
            value: shown(&mibs, &agent, binding),
        };
        let bindings = outcome?;
        Ok(bindings.into_iter().map(row).collect())
    }
}

fn is_text(binding: &Binding) -> bool {
    matches!(binding.value, Value::OctetString(_) | Value::Opaque(_))
}

fn shown(mibs: &Mibs, agent: &Agent, binding: Binding) -> String {
    let name = mibs.name(&binding.oid).to_ascii_lowercase();
    let is_named_as_secret =
        is_text(&binding) && SECRET_WORDS.iter().any(|word| name.contains(word));
    let own_secrets = agent.access.credentials.secrets();
    let mut secrets = own_secrets.chain(&agent.unseen_secrets);
    if is_named_as_secret || secrets.any(|secret| binding.holds(secret)) {
        return CONCEALED.to_owned();
    }
    agent.render(mibs, binding)
}
