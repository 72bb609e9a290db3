//! What a model meant by a turn. Nothing here repairs a call: it is whole, or it is refused.

use serde_json::Value;

use super::conversation::{Exchange, Protocol};
use super::ports::{Arguments, Ending, RawCall, Reply, Tool};
use super::text_protocol::{self, Parts};
use super::written::{self, Written};

/// More prose than this around a call is not just an announcement of it.
const ANNOUNCEMENT_BYTES: usize = 100;

const NATIVE_FORMAT: &str = "To run it, make a real tool call, or write only \
    <tool_call>{\"name\": …, \"arguments\": {…}}</tool_call> as valid JSON.";
const IF_AN_EXAMPLE: &str = "Put no code fence around a call. If it was only an example in your \
    answer, give the whole answer again, starting with \"Final Answer:\".";

#[derive(Debug, PartialEq)]
pub(super) enum Meaning {
    Answer(String),
    Calls {
        remark: String,
        calls: Vec<RawCall>,
    },
    /// With what to tell the model.
    Unusable(String),
}

/// What a turn is read in the light of.
pub(super) struct Reader<'a> {
    pub(super) protocol: Protocol,
    pub(super) tools: &'a [Tool],
    pub(super) exchange: &'a Exchange,
    pub(super) may_call: bool,
}

impl Reader<'_> {
    pub(super) fn read(&self, text: &str, reply: &Reply) -> Meaning {
        let text = text.trim();
        let cut_off = |cause: &str| {
            Meaning::Unusable(format!(
                "Your reply was cut off {cause}, so no call in it was run. Try again, more briefly."
            ))
        };
        match reply.ending {
            Ending::OutOfRoom => return cut_off("at the length limit"),
            Ending::Broken => return cut_off("before its end"),
            Ending::Finished => {}
        }
        if !reply.calls.is_empty() {
            return Meaning::Calls {
                remark: text.to_owned(),
                calls: reply.calls.clone(),
            };
        }
        if text.is_empty() {
            let complaint = "Your reply was empty. Call a tool, or answer the question.";
            return Meaning::Unusable(complaint.to_owned());
        }
        // Either form may be quoted inside the other, so the one that starts first counts.
        let written = written::find(text, self.tools);
        text_protocol::parse(text, self.tools)
            .filter(|parts| (written.as_ref()).is_none_or(|it| it.start >= parts.remark.len()))
            .and_then(|parts| self.labelled(parts))
            .or_else(|| self.written(written?))
            .unwrap_or_else(|| Meaning::Answer(text.to_owned()))
    }

    fn labelled(&self, parts: Parts<'_>) -> Option<Meaning> {
        let is_taught = self.protocol == Protocol::Text;
        let has_prose = !written::prose(parts.remark).is_empty();
        // Where the protocol was never taught, "Action:" is more likely advice in an answer.
        let is_meant = is_taught
            || parts.answer.is_some() && !has_prose
            || (parts.calls.first())
                .is_some_and(|call| self.tool(call).is_some() && call.arguments.starts_with('{'));
        let may_be_example =
            has_prose && (!is_taught || written::leaves_a_fence_open(parts.remark));
        is_meant.then(|| match parts.answer {
            Some(answer) if !answer.is_empty() => Meaning::Answer(answer),
            _ if may_be_example && self.any_writes(&parts.calls) => self.doubt(None),
            _ if parts.calls.iter().any(|call| self.lacks_input(call)) => {
                self.doubt(Some("it has no Action Input"))
            }
            _ if !parts.calls.is_empty() => Meaning::Calls {
                remark: parts.remark.to_owned(),
                calls: parts.calls,
            },
            _ => Meaning::Unusable(format!(
                "Your reply had neither an action nor an answer. {}",
                text_protocol::FORMAT
            )),
        })
    }

    /// A call runs only if it cannot be an example, or would do no harm as one. `None` for an answer.
    fn written(&self, written: Written<'_>) -> Option<Meaning> {
        let Written {
            remark,
            sequel,
            is_marked,
            ..
        } = written;
        let last_turn = self.exchange.turns.last();
        let was_doubted = (last_turn.and_then(|turn| turn.complaint.as_deref()))
            .is_some_and(|complaint| complaint.ends_with(IF_AN_EXAMPLE));
        let is_insisted_on = !self.may_call || was_doubted && sequel > 0;
        if is_insisted_on && !is_marked && remark.len() + sequel > ANNOUNCEMENT_BYTES {
            return None;
        }
        Some(match written.calls {
            Ok(calls) if sequel == 0 && (is_marked || self.is_plain_request(remark, &calls)) => {
                let remark = remark.to_owned();
                Meaning::Calls { remark, calls }
            }
            Ok(_) => self.doubt(None),
            Err(reason) => self.doubt(Some(&reason)),
        })
    }

    /// Reads, alone or after one line that announces them.
    fn is_plain_request(&self, remark: &str, calls: &[RawCall]) -> bool {
        // An answer that shows how its facts were found is not asking for them again.
        let is_new = |call: &RawCall| {
            let arguments = arguments(call).unwrap_or_default();
            let mut made = self.exchange.steps().map(|step| &step.call);
            self.tool(call).is_some()
                && !made.any(|it| it.name == call.name && it.arguments == arguments)
        };
        !self.any_writes(calls)
            && calls.iter().all(|call| !call.arguments.is_empty())
            && (remark.is_empty() || !remark.contains('\n') && calls.iter().all(is_new))
    }

    fn doubt(&self, flaw: Option<&str>) -> Meaning {
        let what = match flaw {
            Some(flaw) => format!("Your tool call could not be parsed, and was not run: {flaw}"),
            None => "Your reply has a tool call as plain text, which was not run".to_owned(),
        };
        let format = match self.protocol {
            Protocol::Native => NATIVE_FORMAT,
            Protocol::Text => text_protocol::FORMAT,
        };
        Meaning::Unusable(format!("{what}. {format}\n{IF_AN_EXAMPLE}"))
    }

    /// A write that takes arguments, and may have stopped short of them.
    fn lacks_input(&self, call: &RawCall) -> bool {
        let write = self.tool(call).filter(|tool| !tool.read_only);
        let properties = write.and_then(|tool| tool.parameters["properties"].as_object());
        call.arguments.is_empty() && properties.is_some_and(|it| !it.is_empty())
    }

    fn any_writes(&self, calls: &[RawCall]) -> bool {
        (calls.iter().filter_map(|call| self.tool(call))).any(|tool| !tool.read_only)
    }

    fn tool(&self, call: &RawCall) -> Option<&Tool> {
        Tool::named(&call.name, self.tools)
    }
}

/// The error is what to tell the model.
pub(super) fn arguments(call: &RawCall) -> Result<Arguments, String> {
    let written = call.arguments.trim();
    if ["", "null", "None"].contains(&written) {
        return Ok(Arguments::new());
    }
    let parsed = match serde_json::from_str(written) {
        // Some models encode the object twice.
        Ok(Value::String(inner)) => serde_json::from_str(&inner),
        parsed => parsed,
    };
    let problem = match parsed {
        Ok(Value::Object(arguments)) => return Ok(arguments),
        Ok(_) => "are not a JSON object".to_owned(),
        Err(error) => format!("are not valid JSON ({error})"),
    };
    let head = &written[..written.floor_char_boundary(200)];
    Err(format!(
        "not run, because the arguments {problem}: {head}\nCall it again with one whole JSON object."
    ))
}

pub(super) fn malformed(reason: &str) -> Meaning {
    Meaning::Unusable(format!(
        "Your tool call could not be parsed, and was not run: {reason}. Write it again, as valid JSON."
    ))
}
