//! One call of an RPC, from JSON to JSON.

use proto_index::{Index, Item, Method, Type};
use proto_payload::{Codec, MessageType, parse_json};
use serde_json::{Map, Value, json};

use crate::redact::{Redactor, in_json};
use crate::status::{Detail, Status};
use crate::transport::{Connection, Exchange, Fault, Received, block_on};
use crate::{Address, CallError, Code, Headers, Limits, Protocol, headers};

const MOST_MESSAGE_BYTES: usize = 1500;
const MOST_UNKNOWN: usize = 20;
const MOST_WARNINGS: usize = 5;
const MAY_HAVE_RUN: &str = "The server may have run the call, so check before sending it again";

pub struct Request<'a> {
    pub method: Method<'a>,
    pub address: &'a Address,
    pub protocol: Protocol,
    pub headers: &'a Headers,
    /// One message, or those of a client stream as an array or in a row. `None` is one empty message.
    pub json: Option<&'a str>,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The server said `OK`, and every response was read.
    Succeeded,
    /// The server gave another status.
    Failed,
    /// A limit or an interruption ended a stream.
    Cut,
    /// There was no status, or a response could not be read.
    Broken,
}

pub struct Outcome {
    pub ending: Ending,
    pub status: Code,
    pub message: String,
    pub responses: Vec<Value>,
    pub details: Vec<Value>,
    /// The first fields that the files lack, in the first response that has any.
    pub unknown: Vec<Value>,
    pub metadata: Map<String, Value>,
    pub warnings: Vec<String>,
}

/// Blocks until the call ends or `interruption` completes. An error means that nothing was sent.
pub fn call(
    index: &Index,
    request: &Request,
    interruption: impl Future<Output = ()>,
) -> Result<Outcome, CallError> {
    let Request {
        method, protocol, ..
    } = *request;
    let (codec, name) = (Codec::new(index), Item::Method(method).full_name());
    let (input, output) = (method.input(), method.output());
    let (Type::Message(input_type), Type::Message(output_type)) = (&input.message, &output.message)
    else {
        let problem = format!("a type of {name} was not found; check the project for the cause");
        return Err(CallError::argument("name", problem));
    };
    let mut warnings = Vec::new();
    let messages = encode(&codec, codec.message(*input_type), request, &mut warnings)?;
    let (service, _) = name.rsplit_once('.').unwrap_or_default();
    let exchange = Exchange {
        protocol,
        service,
        method: method.name(),
        is_unary: !input.streaming && !output.streaming,
        headers: request.headers,
        messages: &messages,
        limits: request.limits,
    };
    let mut received = Received::default();
    let end = block_on(send(
        request.address,
        &exchange,
        &mut received,
        interruption,
    ))?;

    let redactor = Redactor::of_all(&request.headers.metadata);
    let mut outcome = Outcome::new(&end, request, received.messages.len(), &redactor);
    outcome.warnings = warnings;
    outcome.metadata = headers::shown(&received.metadata);
    for (number, bytes) in (1..).zip(&received.messages) {
        outcome.add_response(&codec, codec.message(*output_type), number, bytes);
    }
    for detail in end.iter().flat_map(|status| &status.details) {
        outcome.add_detail(&codec, detail);
    }
    outcome.redact(&redactor, request.headers);
    if outcome.warnings.len() > MOST_WARNINGS {
        let more = outcome.warnings.drain(MOST_WARNINGS..).count();
        outcome.warnings.push(format!("and {more} more"));
    }
    Ok(outcome)
}

async fn send(
    address: &Address,
    exchange: &Exchange<'_>,
    received: &mut Received,
    interruption: impl Future<Output = ()>,
) -> Result<Result<Status, Fault>, CallError> {
    tokio::pin!(interruption);
    let mut connection = tokio::select! {
        biased;
        () = &mut interruption => return Err(CallError::Unreachable("The call was interrupted".into())),
        opened = Connection::open(address, exchange.protocol, exchange.limits.deadline) => opened?,
    };
    Ok(tokio::select! {
        biased;
        () = interruption => Err(Fault::Interrupted),
        end = connection.exchange(exchange, received) => end,
    })
}

/// A request that breaks a validation rule is still sent, since its refusal may be what is tested.
fn encode(
    codec: &Codec,
    input_type: MessageType,
    request: &Request,
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<u8>>, CallError> {
    let input = request.method.input();
    let name = input.message.name();
    let mut values = match request.json {
        Some(text) => parse_json(text).map_err(|it| CallError::argument("json", it))?,
        // The JSON of a well-known type need not be an object.
        None if name.starts_with("google.protobuf.") => return Ok(vec![Vec::new()]),
        None => vec![json!({})],
    };
    let may_be_array = matches!(name, "google.protobuf.ListValue" | "google.protobuf.Value");
    if let [Value::Array(items)] = &mut values[..]
        && (input.streaming || !may_be_array)
    {
        values = std::mem::take(items);
    }
    if !input.streaming && values.len() != 1 {
        let problem = format!(
            "this RPC takes one {name}, not a stream of {}",
            values.len()
        );
        return Err(CallError::argument("json", problem));
    }
    let encode_one = |(number, value): (usize, &Value)| {
        let which = match input.streaming {
            true => format!("request {number}"),
            false => "the request".to_owned(),
        };
        let converted = (codec.encode(input_type, value))
            .map_err(|error| CallError::argument("json", format!("in {which}, {error}")))?;
        let broken = converted.violations.iter().filter(|it| !it.is_undecided);
        warnings.extend(broken.map(|it| {
            let (rule, path, message) = (&it.rule, &it.path, &it.message);
            format!("{which} breaks {rule:.100} at `{path:.100}`: {message:.200}")
        }));
        Ok(converted.bytes)
    };
    (1..).zip(&values).map(encode_one).collect()
}

impl Outcome {
    fn new(
        end: &Result<Status, Fault>,
        request: &Request,
        count: usize,
        redactor: &Redactor,
    ) -> Outcome {
        let is_stream = request.method.output().streaming;
        let responses = format!("{count} response{}", if count == 1 { "" } else { "s" });
        let (ending, status, message) = match end {
            Ok(status) if status.code != Code::OK => {
                let mut message = redactor.excerpt(&status.message, MOST_MESSAGE_BYTES);
                if message.is_empty() {
                    message += "the server gave no message";
                }
                (Ending::Failed, status.code, message)
            }
            Ok(_) if !is_stream && count != 1 => {
                let message = format!(
                    "the server ran the call and sent {responses} where the files promise one; compare the server with them"
                );
                (Ending::Broken, Code::INTERNAL, message)
            }
            Ok(_) => (Ending::Succeeded, Code::OK, responses),
            Err(fault) => {
                let cause = fault.describe(&request.limits, redactor);
                let (ending, message) = match fault {
                    Fault::Foreign { .. } => (Ending::Broken, cause),
                    _ if !is_stream => (Ending::Broken, format!("{cause}. {MAY_HAVE_RUN}")),
                    Fault::Lost(..) => (
                        Ending::Broken,
                        format!("after {responses}, {cause}. {MAY_HAVE_RUN}"),
                    ),
                    _ => (
                        Ending::Cut,
                        format!("the stream was cut after {responses}, since {cause}"),
                    ),
                };
                (ending, fault.code(), message)
            }
        };
        Outcome {
            ending,
            status,
            message: format!("{status}: {message}"),
            responses: Vec::new(),
            details: Vec::new(),
            unknown: Vec::new(),
            metadata: Map::new(),
            warnings: Vec::new(),
        }
    }

    fn add_response(&mut self, codec: &Codec, output: MessageType, number: usize, bytes: &[u8]) {
        match codec.decode(output, bytes) {
            Ok(converted) => {
                if self.unknown.is_empty() && !converted.unknown.is_empty() {
                    let count = converted.unknown_count;
                    self.unknown = converted
                        .unknown
                        .iter()
                        .take(MOST_UNKNOWN)
                        .map(|it| json!(it))
                        .collect();
                    self.warnings.insert(0, format!(
                        "response {number} has fields that the files lack ({count} in all), so the server's schema may be newer"
                    ));
                }
                for warning in converted.warnings {
                    if self.warnings.len() <= MOST_WARNINGS && !self.warnings.contains(&warning) {
                        self.warnings.push(warning);
                    }
                }
                self.responses.push(converted.json);
            }
            Err(error) => {
                if self.ending == Ending::Succeeded {
                    (self.ending, self.status) = (Ending::Broken, Code::INTERNAL);
                    self.message = format!(
                        "{}: the server ran the call and said OK, but response {number} does not fit the files; compare the server with them",
                        self.status
                    );
                }
                let warning = format!("response {number} is shown only in part: {error}");
                self.warnings.insert(0, warning);
                self.responses.push(*error.partial);
            }
        }
    }

    fn add_detail(&mut self, codec: &Codec, detail: &Detail) {
        let decoded = detail.bytes().and_then(|bytes| match detail {
            Detail::Any { name, .. } => Some(vec![codec.detail(name, &bytes)]),
            Detail::Status(_) => {
                let details = codec.status(&bytes).ok()?.json["details"].take();
                Some(serde_json::from_value(details).unwrap_or_default())
            }
        });
        match decoded {
            Some(details) => self.details.extend(details),
            None => (self.warnings).insert(0, "the server sent malformed error details".into()),
        }
    }

    /// Responses are the data that was asked for. Outside an error they lose only whole credentials.
    fn redact(&mut self, all: &Redactor, headers: &Headers) {
        if headers.metadata.is_empty() {
            return;
        }
        let credentials = Redactor::of_credentials(&headers.metadata);
        let redactor = match self.ending {
            Ending::Succeeded => &credentials,
            _ => all,
        };
        let remarks = self.metadata.values_mut().chain(&mut self.details);
        for value in remarks.chain(&mut self.unknown) {
            in_json(value, &|it| redactor.text(it));
        }
        for warning in &mut self.warnings {
            *warning = redactor.text(warning);
        }
        let redact = |text: &str| match self.ending {
            Ending::Succeeded | Ending::Cut => credentials.data(text),
            Ending::Failed | Ending::Broken => all.text(text),
        };
        let changes = self.responses.iter_mut().map(|it| in_json(it, &redact));
        if changes.filter(|it| *it).count() > 0 {
            let warning = "a response repeats the value of a header, and has the header's <name> in its place";
            self.warnings.insert(0, warning.into());
        }
    }
}
