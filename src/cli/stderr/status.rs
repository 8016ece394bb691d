//! Exit statuses, and the mapping from errors to them.

use std::io;
use std::process::ExitCode;

use dice_sum::Error;

use super::message;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Answered = 0,
    CheckFailed = 1,
    BadInput = 2,
    PastLimit = 3,
    Io = 4,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// An error that carries its exit status. Any error that is neither a `Refusal` nor the core's [`Error`]
/// counts as an I/O failure.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub status: Status,
    pub message: String,
}

impl Refusal {
    pub fn bad_input(message: impl Into<String>) -> Self {
        Self { status: Status::BadInput, message: message.into() }
    }

    /// Prefixes the message with where the error is.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { status: Status::from(&error), message: error.to_string() }
    }
}

impl From<&Error> for Status {
    fn from(error: &Error) -> Self {
        match error {
            Error::Undecided { .. } | Error::PastLimit { .. } | Error::OutOfMemory { .. } => Self::PastLimit,
            Error::InDefinition { error, .. } => Self::from(&**error),
            _ => Self::BadInput,
        }
    }
}

/// Whether `error` is a broken pipe.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub fn ignore_closed_pipe(outcome: anyhow::Result<()>) -> anyhow::Result<()> {
    outcome.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

/// Reports `error` on stderr, and returns its status. A broken pipe is not a failure.
pub fn report(error: &anyhow::Error) -> Status {
    if is_closed_pipe(error) {
        return Status::Answered;
    }
    message::say(format_args!("error: {error:#}"));
    let refused = error.downcast_ref::<Refusal>().map(|refusal| refusal.status);
    refused.or(error.downcast_ref::<Error>().map(Status::from)).unwrap_or(Status::Io)
}
