//! Finds the root cause of a failure to copy, whichever symptom it had.
//!
//! The advice here is general. It is shown only if the repair search finds no edit, and it never asks for an
//! instruction that the genome already has.

use refugium_genome::{Op, Word};
use refugium_scenario::format::{format_count, format_thousands};

use super::record::ReplicationAttempt;
use crate::behavior::Behavior;
use crate::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use crate::habitat::Habitat;
use crate::step::{Effect, Step};
use crate::subject::GenomeUnderTest;

pub(super) struct RootCause {
    pub code: DiagnosticCode,
    pub address: Option<usize>,
    /// Empty if the symptom needs no explanation.
    pub explanation: String,
    pub fix: String,
}

#[derive(Clone, Copy)]
pub(super) struct Analyzer<'a> {
    pub subject: &'a GenomeUnderTest,
    pub habitat: &'a Habitat,
}

impl RootCause {
    pub fn new(
        code: DiagnosticCode,
        address: Option<usize>,
        explanation: impl Into<String>,
        fix: impl Into<String>,
    ) -> RootCause {
        RootCause { code, address, explanation: explanation.into(), fix: fix.into() }
    }
}

impl Analyzer<'_> {
    pub fn build_error(&self, mut message: String, cause: RootCause) -> Diagnostic {
        if !cause.explanation.is_empty() {
            message = format!("{message}; {}", cause.explanation);
        }
        let diagnostic = Diagnostic::warning(cause.code, message, cause.fix).at(self.subject, cause.address);
        Diagnostic { severity: Severity::Error, ..diagnostic }
    }

    /// As in "`alloc` on line 6".
    pub fn format_step(&self, step: &Step) -> String {
        match step.origin {
            Some(address) => self.subject.format_instruction(address),
            None => format!("`{}` at address {}", step.word.unwrap_or_default(), step.before.ip),
        }
    }

    /// The address of the first word that is one of `ops`.
    pub fn find_op(&self, ops: &[Op]) -> Option<usize> {
        self.subject.words().iter().position(|word| ops.contains(&word.op()))
    }

    /// `if_absent` if the genome has none of `ops`. Otherwise `if_present` completes a sentence about that word.
    pub fn advise(&self, ops: &[Op], if_absent: &str, if_present: &str) -> String {
        match self.find_op(ops) {
            Some(address) => format!("{} {if_present}", self.subject.format_instruction(address)),
            None => if_absent.into(),
        }
    }

    pub fn diagnose_missed_label(&self, step: &Step) -> RootCause {
        let word = step.word.unwrap_or_default();
        let label = Word::new(Op::Nop, word.operand());
        let label_text = self.subject.format_word(label);
        let fix = if word == Word::new(Op::JmpWritePtrF, 0) {
            "it had no new memory: copy only after an `alloc` that worked".into()
        } else if self.subject.words().contains(&label) {
            "that label had been overwritten or given to a child: keep both pointers out of the parent's code"
                .into()
        } else {
            format!("put `{label_text}` where it should lead")
        };
        let explanation = format!("{} had found no `{label_text}`", self.format_step(step));
        RootCause::new(DiagnosticCode::MissingLabel, step.origin, explanation, fix)
    }

    /// What was wrong with the memory or the pointers when it wrote its child, if anything.
    pub fn diagnose_copying(&self, attempt: &ReplicationAttempt) -> Option<RootCause> {
        let first_write = attempt.first_writes.first()?;
        self.diagnose_missing_memory(attempt, first_write)
            .or_else(|| self.diagnose_pointers(attempt, first_write))
    }

    /// For a child that is too small, or a copy that outgrows its memory.
    pub fn diagnose_short_alloc(&self, attempt: &ReplicationAttempt) -> Option<RootCause> {
        let alloc = attempt.successful_alloc.as_ref()?;
        let word_count = self.subject.words().len();
        let Effect::Allocated(size) = alloc.effect else { return None };
        if size as usize >= word_count {
            return None;
        }
        let explanation = format!(
            "{} bought {}, and the genome has {word_count}",
            self.format_step(alloc),
            format_count(size as u64, "word")
        );
        Some(RootCause::new(
            DiagnosticCode::AllocSize,
            alloc.origin,
            explanation,
            self.advise_alloc_size(alloc),
        ))
    }

    pub fn advise_alloc_size(&self, alloc: &Step) -> &'static str {
        let previous = alloc.origin.and_then(|address| self.subject.words()[..address].last());
        if previous.is_some_and(|word| word.op() == Op::PushMemSize) {
            return "buy memory once for each child; the genome must fit twice into max_memory";
        }
        "`alloc` takes its size from the top of the stack, where `pushMemSize` leaves the genome's length"
    }

    /// Why `alloc` failed to add `size` words, as a clause.
    pub fn describe_alloc_failure(&self, alloc: &Step, size: i32) -> String {
        let rules = self.habitat.rules();
        if size < 0 {
            return format!("it asked for {size} words");
        }
        if self.is_invalid_size(alloc, size) {
            let [size, limit] = [size as u64, rules.max_memory.into()].map(format_thousands);
            return format!("{size} more words would pass the limit of {limit}");
        }
        let price = format_thousands(size as u64 * u64::from(rules.memory_price));
        format!(
            "it needed more than {price} cputime and had {}",
            format_thousands((alloc.before.cputime - alloc.cost) as u64)
        )
    }

    pub fn is_invalid_size(&self, alloc: &Step, size: i32) -> bool {
        size < 0 || alloc.before.memory + size as usize > self.habitat.rules().max_memory as usize
    }

    fn diagnose_missing_memory(&self, attempt: &ReplicationAttempt, first_write: &Step) -> Option<RootCause> {
        if attempt.successful_alloc.is_some() || first_write.before.memory > self.subject.words().len() {
            return None;
        }
        let Some(alloc) = &attempt.last_alloc else {
            let fix = self.advise(
                &[Op::Alloc],
                "buy room for each child before copying: push its length, then `alloc`",
                "must run before each child is copied",
            );
            let explanation = "no `alloc` had bought memory for the child";
            return Some(RootCause::new(DiagnosticCode::NoAlloc, first_write.origin, explanation, fix));
        };
        let Effect::AllocRefused(size) = alloc.effect else {
            let explanation = format!("{} had bought 0 words", self.format_step(alloc));
            return Some(RootCause::new(
                DiagnosticCode::AllocSize,
                alloc.origin,
                explanation,
                self.advise_alloc_size(alloc),
            ));
        };
        let explanation =
            format!("{} had failed: {}", self.format_step(alloc), self.describe_alloc_failure(alloc, size));
        if self.is_invalid_size(alloc, size) {
            return Some(RootCause::new(
                DiagnosticCode::AllocSize,
                alloc.origin,
                explanation,
                self.advise_alloc_size(alloc),
            ));
        }
        let fix = "`alloc` leaves 0 when it fails: the animal must then sleep and try again, not copy";
        Some(RootCause::new(DiagnosticCode::AllocUnchecked, alloc.origin, explanation, fix))
    }

    fn diagnose_pointers(&self, attempt: &ReplicationAttempt, first_write: &Step) -> Option<RootCause> {
        let is_copy = first_write.is(Op::Copy);
        let first = first_write.before;
        let second = attempt.first_writes.get(1).map(|step| step.before);
        let overwrites_code = matches!(first_write.effect, Effect::Wrote { over: Some(_), .. });
        let new_memory_start = attempt.successful_alloc.as_ref().map(|alloc| alloc.before.memory as i32);
        let is_read_stuck = match second {
            Some(second) => second.read == first.read,
            None => self.find_op(&[Op::IncReadPtr]).is_none(),
        };
        let write_pointer_fix = || {
            self.advise(
                &[Op::JmpWritePtrF],
                "new memory is all `nop 0`: put `jmpWritePtrF 0` after `alloc`",
                "must leave the write pointer on the first new word when copying begins",
            )
        };
        let once_per_word = "must run once between one word and the next";

        let (code, explanation, fix) = if is_copy && (overwrites_code || !first.contains(first.write)) {
            let explanation = format!(
                "the write pointer was at address {}, not in the new memory, when copying began",
                first.write
            );
            (DiagnosticCode::WritePointerMisplaced, explanation, write_pointer_fix())
        } else if second.is_some_and(|second| second.write == first.write) {
            let fix = self.advise(&[Op::IncWritePtr], "add `incWritePtr` after `copy`", once_per_word);
            (DiagnosticCode::WritePointerStuck, "the write pointer did not advance".into(), fix)
        } else if is_copy && is_read_stuck {
            let fix = self.advise(&[Op::IncReadPtr], "add `incReadPtr` after `copy`", once_per_word);
            (DiagnosticCode::ReadPointerStuck, "the read pointer did not advance".into(), fix)
        } else if is_copy && first.read != 0 {
            let explanation = format!(
                "the read pointer was at address {}, not at the first word, when copying began",
                first.read
            );
            let fix = self.advise(
                &[Op::JmpReadPtrB],
                "before each copy, `jmpReadPtrB` to a label on the genome's first line",
                "must leave the read pointer on the first word when copying begins",
            );
            (DiagnosticCode::ReadPointerMisplaced, explanation, fix)
        } else {
            let start = new_memory_start.filter(|&start| is_copy && first.write > start)?;
            let explanation = format!(
                "the write pointer was at address {} when copying began, but the new memory starts at {start}",
                first.write
            );
            (DiagnosticCode::WritePointerMisplaced, explanation, write_pointer_fix())
        };
        if let Some(missed) = &attempt.missed_label
            && missed.word.is_some_and(|word| !Behavior::from_op(word.op()).is_jump())
        {
            return Some(self.diagnose_missed_label(missed));
        }
        // A pointer is set before the loop.
        let mut address = first_write.origin;
        if code == DiagnosticCode::WritePointerMisplaced || code == DiagnosticCode::ReadPointerMisplaced {
            let op =
                if code == DiagnosticCode::ReadPointerMisplaced { Op::JmpReadPtrB } else { Op::JmpWritePtrF };
            address = self.find_op(&[op]).or(self.find_op(&[Op::Alloc])).or(address);
        }
        Some(RootCause::new(code, address, explanation, fix))
    }
}
