//! A defect in a genome, and how to fix it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::subject::{GenomeUnderTest, Statement};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Diagnostic {
    #[serde(rename = "mistake")]
    pub code: DiagnosticCode,
    pub severity: Severity,
    /// The line to change, counted from 1.
    pub line: Option<usize>,
    /// The statement to change, since a line can hold several.
    pub statement: Option<Statement>,
    pub message: String,
    /// The description of `repair`, or general advice if there is none.
    pub fix: String,
    pub repair: Option<Repair>,
}

/// A one-statement edit that `check` has verified by running the edited source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Repair {
    /// The complete source after the edit.
    pub source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It is why the animal does not breed true.
    Error,
    Warning,
}

/// The kinds of diagnostic, for programs. People read the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DiagnosticCode {
    MissingLabel,
    Unreachable,
    StackLeak,
    EmptyStack,
    IgnoredOperand,
    NothingToSmell,
    RunsOffTheEnd,
    NoAlloc,
    AllocUnchecked,
    AllocSize,
    NeverSleeps,
    SleepsTooLong,
    TooPoor,
    ReadPointerStuck,
    WritePointerStuck,
    ReadPointerMisplaced,
    WritePointerMisplaced,
    EndlessCopyLoop,
    CopyStopsEarly,
    NoCopy,
    NoDivide,
    GivesItselfAway,
    ChildDiffers,
    TooFast,
    TooManyThreads,
    Starves,
    BlockedByChild,
    KillsChild,
    NoColony,
}

impl Diagnostic {
    pub(crate) fn warning(code: DiagnosticCode, message: String, fix: impl Into<String>) -> Diagnostic {
        let severity = Severity::Warning;
        Diagnostic { code, severity, line: None, statement: None, message, fix: fix.into(), repair: None }
    }

    pub(crate) fn at(self, subject: &GenomeUnderTest, address: Option<usize>) -> Diagnostic {
        Diagnostic {
            line: address.map(|address| subject.line(address)),
            statement: address.map(|address| subject.get_statement(address)),
            ..self
        }
    }

    pub(crate) fn address(&self) -> Option<usize> {
        self.statement.as_ref().map(|statement| statement.address)
    }
}
