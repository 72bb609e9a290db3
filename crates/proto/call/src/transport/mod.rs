//! One exchange of encoded messages with a server, in any of the three protocols.
//!
//! They frame messages alike and differ in their headers and in where the status is, so one
//! reader serves them all. It keeps a server's status apart from a failure on the way.

mod connection;
mod frames;
mod reply;
mod request;
mod tls;

use std::time::{Duration, Instant};

use bytes::Bytes;
use hyper::HeaderMap;

pub(crate) use self::connection::Connection;
pub(crate) use self::request::Exchange;
use crate::redact::Redactor;
use crate::status::Status;
use crate::{CallError, Code};

/// How early a server's clock may end a call whose deadline it was sent.
const CLOCK_SLACK: Duration = Duration::from_millis(20);
const MOST_QUOTED_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    Grpc,
    Connect,
    GrpcWeb,
}

impl Protocol {
    fn name(self) -> &'static str {
        match self {
            Protocol::Grpc => "grpc",
            Protocol::Connect => "connect",
            Protocol::GrpcWeb => "grpc-web",
        }
    }
}

/// Where a stream is cut.
#[derive(Clone, Copy)]
pub struct Limits {
    pub deadline: Instant,
    pub messages: usize,
    /// Of all messages together, uncompressed.
    pub bytes: usize,
}

/// What has arrived so far.
#[derive(Default)]
pub(crate) struct Received {
    pub(crate) messages: Vec<Bytes>,
    pub(crate) bytes: usize,
    /// Headers and trailers together.
    pub(crate) metadata: HeaderMap,
}

/// Why an exchange ended with no status from the server.
pub(crate) enum Fault {
    Deadline,
    TooManyMessages,
    TooManyBytes,
    Interrupted,
    /// The reply broke off, or broke the protocol.
    Lost(Code, String),
    /// Something other than the RPC answered.
    Foreign {
        code: Code,
        problem: String,
        /// The server's own words.
        quoted: String,
    },
}

impl Fault {
    fn lost(error: &(dyn std::error::Error + 'static)) -> Fault {
        let problem = format!("the connection broke: {}", root_cause(error));
        Fault::Lost(Code::UNAVAILABLE, problem)
    }

    fn malformed(problem: impl Into<String>) -> Fault {
        Fault::Lost(Code::INTERNAL, problem.into())
    }

    pub(crate) fn code(&self) -> Code {
        match self {
            Fault::Deadline => Code::DEADLINE_EXCEEDED,
            Fault::TooManyMessages | Fault::Interrupted => Code::CANCELLED,
            Fault::TooManyBytes => Code::RESOURCE_EXHAUSTED,
            Fault::Lost(code, _) | Fault::Foreign { code, .. } => *code,
        }
    }

    pub(crate) fn describe(&self, limits: &Limits, redactor: &Redactor) -> String {
        match self {
            Fault::Deadline => "the timeout passed".to_owned(),
            Fault::TooManyMessages => format!("the limit is {} responses", limits.messages),
            Fault::TooManyBytes => format!("the limit is {} MiB", limits.bytes >> 20),
            Fault::Interrupted => "the call was interrupted".to_owned(),
            // HTTP/2 lets a server say why it hangs up.
            Fault::Lost(_, problem) => redactor.excerpt(problem, 2 * MOST_QUOTED_BYTES),
            Fault::Foreign {
                problem, quoted, ..
            } => match redactor.excerpt(quoted, MOST_QUOTED_BYTES).as_str() {
                "" => problem.clone(),
                quoted => format!("{problem}. It said: {quoted}"),
            },
        }
    }
}

impl Connection<'_> {
    /// What arrived stays in `received`, however the exchange ends.
    pub(crate) async fn exchange(
        &mut self,
        exchange: &Exchange<'_>,
        received: &mut Received,
    ) -> Result<Status, Fault> {
        let deadline = exchange.limits.deadline;
        let whole = async {
            let response = self.send(exchange.request(self.address)).await;
            let response = response.map_err(|error| match Fault::lost(&error) {
                // gRPC's C core resets a stream of another protocol without a word.
                Fault::Lost(code, problem)
                    if self.is_http2() && exchange.protocol != Protocol::Grpc =>
                {
                    let hint = "if the server speaks only gRPC, try protocol grpc";
                    Fault::Lost(code, format!("{problem}; {hint}"))
                }
                fault => fault,
            })?;
            reply::read(exchange, response, received).await
        };
        let end = tokio::time::timeout_at(deadline.into(), whole).await;
        let is_late = Instant::now() + CLOCK_SLACK >= deadline;
        match end.unwrap_or(Err(Fault::Deadline)) {
            Ok(status) if is_late && status.code == Code::DEADLINE_EXCEEDED => Err(Fault::Deadline),
            Err(Fault::Lost(..)) if is_late => Err(Fault::Deadline),
            end => end,
        }
    }
}

/// Runs `work` on a runtime of its own, whose end closes every connection.
pub(crate) fn block_on<T>(
    work: impl Future<Output = Result<T, CallError>>,
) -> Result<T, CallError> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A look-up that ran past the deadline cannot be stopped.
    runtime.shutdown_background();
    outcome
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |it| it.source());
    causes.last().unwrap_or(error).to_string()
}
