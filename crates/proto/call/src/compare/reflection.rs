//! Asks a server for its services and the files that declare them.

use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

use prost::Message;

use super::descriptor::File;
use super::question::{Answer, Extension, Question, Request, Response};
use super::served::{Served, qualified};
use crate::redact::Redactor;
use crate::transport::{Connection, Exchange, Received};
use crate::{Address, CallError, Code, Headers, Limits, Protocol};

const VERSIONS: [&str; 2] = [
    "grpc.reflection.v1.ServerReflection",
    "grpc.reflection.v1alpha.ServerReflection",
];
/// What gRPC's libraries serve for themselves.
const INFRASTRUCTURE: [&str; 3] = ["grpc.reflection.", "grpc.health.", "grpc.channelz."];
/// Some servers send all imports again with each answer.
const QUESTIONS_AT_ONCE: usize = 8;
const MOST_BYTES: usize = 256 << 20;
const MOST_QUOTED_BYTES: usize = 200;

pub(super) fn is_infrastructure(service: &str) -> bool {
    INFRASTRUCTURE.iter().any(|it| service.starts_with(it))
}

#[derive(Default)]
pub(super) struct Reflected {
    pub(super) services: Vec<String>,
    pub(super) files: BTreeMap<String, File>,
    /// The messages whose extensions the server would not give.
    pub(super) unlisted: HashSet<String>,
    /// Why the asking stopped early, if it did.
    pub(super) failure: Option<String>,
}

struct Client<'a> {
    connection: Connection<'a>,
    headers: &'a Headers,
    version: &'static str,
    limits: Limits,
}

pub(super) async fn read(
    address: &Address,
    headers: &Headers,
    deadline: Instant,
) -> Result<Reflected, CallError> {
    let mut client = Client {
        connection: Connection::open(address, Protocol::Grpc, deadline).await?,
        headers,
        version: VERSIONS[0],
        limits: Limits {
            deadline,
            messages: QUESTIONS_AT_ONCE,
            bytes: MOST_BYTES,
        },
    };
    let mut reflected = Reflected {
        services: client.services(address).await?,
        ..Reflected::default()
    };
    reflected.failure = client.schema(&mut reflected).await.err().map(|it| it.1);
    Ok(reflected)
}

impl Client<'_> {
    async fn services(&mut self, address: &Address) -> Result<Vec<String>, CallError> {
        let question = &[Question::Services("*".into())];
        let mut answers = self.ask(question).await;
        if let Err((first_code, _)) = answers {
            self.version = VERSIONS[1];
            // An interceptor may refuse the version that it does not know with any status.
            match self.ask(question).await {
                Err(_) if first_code != Code::UNIMPLEMENTED => {}
                second => answers = second,
            }
        }
        let problem = match answers.map(|mut it| it.pop()) {
            Ok(Some(Answer::Services(list))) => {
                let mut names: Vec<_> = list.services.into_iter().map(|it| it.name).collect();
                names.retain(|it| !is_infrastructure(it));
                names.sort();
                names.dedup();
                return Ok(names);
            }
            Ok(_) => format!("{address} did not list its services"),
            Err((Code::UNIMPLEMENTED, _)) => format!(
                "{address} has no reflection, in v1 or v1alpha; turn it on in the server's code"
            ),
            Err((_, cause)) => format!("Reflection at {address} failed with {cause}"),
        };
        Err(CallError::Reflection(problem))
    }

    /// An extension may be in a file that no service imports, and may itself have extensions.
    async fn schema(&mut self, reflected: &mut Reflected) -> Result<(), (Code, String)> {
        let services = reflected.services.iter().cloned();
        let mut questions: Vec<_> = services.map(Question::FileOfSymbol).collect();
        let mut seen = HashSet::new();
        while !questions.is_empty() {
            self.files(questions, &mut seen, reflected).await?;
            let symbols = Served::new(reflected.files.values()).symbols.into_iter();
            questions = symbols
                .filter(|(name, it)| {
                    it.takes_extension_fields() && !name.starts_with("google.protobuf.")
                })
                .map(|(name, _)| Question::ExtensionNumbers(name))
                .filter(|it| seen.insert(it.clone()))
                .collect();
        }
        Ok(())
    }

    /// What the server does not give shows later, as a name with no declaration.
    async fn files(
        &mut self,
        mut questions: Vec<Question>,
        seen: &mut HashSet<Question>,
        reflected: &mut Reflected,
    ) -> Result<(), (Code, String)> {
        let mut declared = HashSet::new();
        loop {
            questions.retain(|question| match question {
                Question::FileOfSymbol(name) => !declared.contains(name),
                Question::FileByName(name) => {
                    !reflected.files.contains_key(name) && !name.starts_with("google/protobuf/")
                }
                _ => true,
            });
            if questions.is_empty() {
                return Ok(());
            }
            let asked = &questions[..questions.len().min(QUESTIONS_AT_ONCE)];
            let answers = self.ask(asked).await?;
            // The first question that has no answer ended the stream. Those after it are asked again.
            let ended = asked.len().min(answers.len() + 1);
            let mut further = Vec::new();
            for pair in questions.drain(..ended).zip(answers) {
                match pair {
                    (_, Answer::Files(answer)) => {
                        for file in answer.files {
                            let names = file.service.iter();
                            declared.extend(names.map(|it| qualified(&file.package, &it.name)));
                            further
                                .extend(file.dependency.iter().cloned().map(Question::FileByName));
                            reflected.files.insert(file.name.clone(), file);
                        }
                    }
                    (Question::ExtensionNumbers(name), Answer::ExtensionNumbers(answer)) => {
                        further.extend(answer.numbers.into_iter().map(|number| {
                            let extendee = name.clone();
                            Question::FileOfExtension(Extension { extendee, number })
                        }));
                    }
                    // Some servers say NOT_FOUND of a message that nothing extends.
                    (Question::ExtensionNumbers(_), Answer::Refusal(it))
                        if Code(it.code as usize) == Code::NOT_FOUND => {}
                    (
                        Question::ExtensionNumbers(extendee)
                        | Question::FileOfExtension(Extension { extendee, .. }),
                        _,
                    ) => drop(reflected.unlisted.insert(extendee)),
                    _ => {}
                }
            }
            questions.extend(further.into_iter().filter(|it| seen.insert(it.clone())));
        }
    }

    async fn ask(&mut self, questions: &[Question]) -> Result<Vec<Answer>, (Code, String)> {
        let encode = |question| {
            let question = Some(question);
            Request { question }.encode_to_vec()
        };
        let exchange = Exchange {
            protocol: Protocol::Grpc,
            service: self.version,
            method: "ServerReflectionInfo",
            is_unary: false,
            headers: self.headers,
            messages: &questions.iter().cloned().map(encode).collect::<Vec<_>>(),
            limits: self.limits,
        };
        let mut received = Received::default();
        let end = self.connection.exchange(&exchange, &mut received).await;
        let redactor = || Redactor::of_all(&self.headers.metadata);
        let (code, cause) = match end {
            // tonic ends the stream at a name that it does not know.
            Ok(status) if matches!(status.code, Code::OK | Code::NOT_FOUND) => {
                self.limits.bytes -= received.bytes;
                let answers = received.messages.into_iter();
                let answers = answers.map(Response::decode);
                let answers: Vec<_> = answers.collect::<Result<_, _>>().map_err(malformed)?;
                let answers = answers.into_iter().filter_map(|it| it.answer);
                return Ok(answers.collect());
            }
            Ok(it) => (it.code, redactor().excerpt(&it.message, MOST_QUOTED_BYTES)),
            Err(fault) => (fault.code(), fault.describe(&self.limits, &redactor())),
        };
        Err((code, format!("{code}: {cause}")))
    }
}

fn malformed(error: prost::DecodeError) -> (Code, String) {
    (Code::INTERNAL, format!("a malformed answer: {error}"))
}
