//! Why no call was made.

/// No text holds the value of a header.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("invalid argument `{argument}`: {problem}")]
    Argument {
        argument: &'static str,
        problem: String,
    },
    #[error(
        "{0} is not loopback, so it is not called. Only the user can allow it, by starting protobuf-mcp with --allow-call {0}"
    )]
    NotAllowed(String),
    #[error("{0}. No request was sent")]
    Unreachable(String),
    #[error("{0}. Nothing was compared")]
    Reflection(String),
    #[error("cannot set up the network: {0}")]
    Runtime(#[from] std::io::Error),
}

impl CallError {
    pub(crate) fn argument(argument: &'static str, problem: impl ToString) -> CallError {
        let problem = problem.to_string();
        CallError::Argument { argument, problem }
    }
}
