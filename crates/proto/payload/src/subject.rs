//! The message type that a name means.

use proto_index::{Index, Item, LookupError, Message, Method, Payload, Target, Type};

use crate::ConvertError;

#[derive(Clone)]
pub struct Subject<'a> {
    /// For an RPC, this is its request.
    pub message: Message<'a>,
    pub method: Option<Method<'a>>,
    /// Warnings that another file declares the name with other fields, or that files are half changed.
    pub(crate) doubts: Vec<String>,
}

impl<'a> Subject<'a> {
    /// `name` is a message, an RPC or a type URL. Google's common types need not be in the project.
    pub fn named(index: &'a Index, name: &str) -> Result<Subject<'a>, ConvertError> {
        let name = name.trim().trim_start_matches("type.googleapis.com/");
        let target = index.lookup(name).or_else(|error| {
            let is_unknown = matches!(error, LookupError::Unknown { .. });
            let built_in =
                is_unknown.then(|| Index::built_in().message(name.trim_start_matches('.')));
            Ok::<_, LookupError>(Target::Item(vec![Item::Message(
                built_in.flatten().ok_or(error)?,
            )]))
        })?;
        let wrong = |kind| ConvertError::WrongKind(target.name().into(), kind);
        let Target::Item(copies) = &target else {
            return Err(wrong("package"));
        };
        let (message, method) = match copies[0] {
            Item::Message(message) => (message, None),
            Item::Method(method) => (message_of(method.input())?, Some(method)),
            other => return Err(wrong(other.kind().word())),
        };
        let other = copies[1..].iter().find(|it| match it {
            Item::Message(copy) => outline(*copy) != outline(message),
            _ => false,
        });
        let doubt = other.map(|other| {
            let (used, other) = (copies[0].file().path(), other.file().path());
            format!("the type is the one in {used}, but {other} declares it with other fields")
        });
        let interruption = index.interruption().map(str::to_owned);
        Ok(Subject {
            message,
            method,
            doubts: interruption.into_iter().chain(doubt).collect(),
        })
    }

    /// An RPC's response, if that is another type than its request.
    pub fn response(&self) -> Option<Message<'a>> {
        let response = message_of(self.method?.output()).ok();
        response.filter(|it| it.full_name() != self.message.full_name())
    }
}

fn message_of(payload: Payload) -> Result<Message, ConvertError> {
    match payload.message {
        Type::Message(message) => Ok(message),
        other => Err(ConvertError::MissingType(other.name().to_owned())),
    }
}

fn outline(message: Message) -> Vec<(i32, String)> {
    (message.fields().map(|it| (it.number(), it.name().into()))).collect()
}
