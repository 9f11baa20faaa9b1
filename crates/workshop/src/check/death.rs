//! Why an animal died.

use refugium_animals::Cause;
use refugium_genome::{Op, Word};
use refugium_scenario::format::{format_count, format_thousands};

use super::analyzer::{Analyzer, RootCause};
use super::record::ExecutionRecord;
use crate::diagnostic::{Diagnostic, DiagnosticCode};
use crate::step::{Effect, Step};

impl Analyzer<'_> {
    pub(super) fn diagnose_death(&self, record: &ExecutionRecord) -> Diagnostic {
        let tick = format_thousands(record.ticks);
        let Some(step) = record.fatal_step() else {
            return self.build_error(format!("starved on tick {tick}"), self.diagnose_starvation(record));
        };
        let (symptom, cause) = match step.word {
            _ if record.death == Some(Cause::Exhaustion) => {
                ("it ran out of cputime".into(), self.diagnose_exhaustion(record, step))
            }
            Some(word) => {
                let is_write = word.op() != Op::Read && !step.before.contains(step.before.write);
                let access = if is_write { "wrote" } else { "read" };
                let symptom = format!("`{}` {access} past the end of memory", word.op().name());
                (symptom, self.diagnose_pointer_fault(record, step))
            }
            None if step.before.threads > 1 => {
                let symptom = format!("thread {} ran past the end of its memory", step.thread + 1);
                (symptom, self.diagnose_ip_fault(record, step))
            }
            None => ("it ran past the end of its memory".into(), self.diagnose_ip_fault(record, step)),
        };
        let location = step.origin.map(|address| format!(" at {}", self.subject.format_location(address)));
        self.build_error(format!("died on tick {tick}{}: {symptom}", location.unwrap_or_default()), cause)
    }

    fn diagnose_exhaustion(&self, record: &ExecutionRecord, step: &Step) -> RootCause {
        let income = self.habitat.rules().income;
        let speed = u64::from(step.before.speed);
        if speed > 1 {
            let cost = format_thousands(speed.saturating_pow(3));
            let explanation =
                format!("at speed {speed} a thread spends {cost} a tick, and it earns {income}");
            let fix = "stay at speed 1, or return to it after a few instructions";
            return RootCause::new(
                DiagnosticCode::TooFast,
                self.find_last_run(record, Op::SetSpeed),
                explanation,
                fix,
            );
        }
        if step.before.threads == 1 {
            let explanation = "it had spent or given away all that it had";
            let fix = "an animal saves cputime only while it sleeps";
            return RootCause::new(DiagnosticCode::TooPoor, step.origin, explanation, fix);
        }
        let threads = format_count(step.before.threads as u64, "thread");
        let explanation =
            format!("each of its {threads} spends 1 a tick while awake, and it earns {income} in all");
        let fix = "let every thread sleep in its loop, and keep `runThread` out of loops";
        RootCause::new(
            DiagnosticCode::TooManyThreads,
            self.find_last_run(record, Op::RunThread),
            explanation,
            fix,
        )
    }

    /// The address of the `op` that ran most recently.
    fn find_last_run(&self, record: &ExecutionRecord, op: Op) -> Option<usize> {
        let words = self.subject.words();
        let executed =
            (0..words.len()).filter(|&address| record.run_counts[address] > 0 && words[address].op() == op);
        executed
            .max_by_key(|&address| record.threads.iter().map(|thread| thread.last_run_ticks[address]).max())
    }

    fn diagnose_pointer_fault(&self, record: &ExecutionRecord, step: &Step) -> RootCause {
        let attempt = &record.attempt;
        if let Some(cause) = self.diagnose_copying(attempt).or_else(|| self.diagnose_short_alloc(attempt)) {
            return cause;
        }
        if let Some(missed) = &attempt.missed_label {
            return self.diagnose_missed_label(missed);
        }
        let fix = self.advise(
            &[Op::PushWritePtr],
            "test for the end after every word: compare `pushWritePtr` with the memory's length, and jump out",
            "must take part in a test that leaves the loop when the write pointer reaches the end of memory",
        );
        let explanation =
            if attempt.write_count > 0 { "the loop did not stop at the end of the child" } else { "" };
        RootCause::new(DiagnosticCode::EndlessCopyLoop, step.origin, explanation, fix)
    }

    fn diagnose_ip_fault(&self, record: &ExecutionRecord, step: &Step) -> RootCause {
        if let Some(cause) = record.births.last().and_then(|birth| self.diagnose_code_loss(birth)) {
            return cause;
        }
        let Some(last) = &record.threads[step.thread].last_source_step else {
            let address = self.find_last_run(record, Op::RunThread);
            let fix = "a thread starts at the read pointer, which must be on its label when `runThread` runs";
            return RootCause::new(
                DiagnosticCode::ReadPointerMisplaced,
                address,
                "it was started outside the code",
                fix,
            );
        };
        let code = DiagnosticCode::RunsOffTheEnd;
        let instruction = self.format_step(last);
        if let Effect::NoLabel = last.effect {
            return self.diagnose_missed_label(last);
        }
        if let Effect::Found(_, None) = last.effect {
            let explanation = format!("{instruction} had jumped into new memory, which is all `nop 0`");
            return RootCause::new(
                code,
                last.origin,
                explanation,
                "jump forward only to labels other than 0",
            );
        }
        if let Some(write) = &record.attempt.last_write
            && last.origin != Some(last.before.ip as usize)
        {
            let explanation =
                format!("it had entered its unfinished child, and last ran a copy of {instruction}");
            let fix =
                "a jump finds the labels in the child too: stay in the copy loop until the child is complete";
            return RootCause::new(code, write.origin, explanation, fix);
        }
        let first_word = self.subject.words()[0];
        let fix = if first_word.op() == Op::Nop {
            format!("end with `{}`", self.subject.format_word(Word::new(Op::JmpB, first_word.operand())))
        } else {
            "begin with a label such as `nop start`, and end with `jmpB start`".into()
        };
        RootCause::new(code, last.origin, format!("nothing follows {instruction}"), fix)
    }

    fn diagnose_starvation(&self, record: &ExecutionRecord) -> RootCause {
        let idle_ticks = record.ticks - record.last_move_tick;
        let explanation = if record.last_move_tick == 0 {
            "it never left its first square, and ate it bare".into()
        } else if idle_ticks > 1 {
            format!("it last moved {} before", format_count(idle_ticks, "tick"))
        } else {
            "it found no food where it went".into()
        };
        let fix = self.advise(
            &[Op::Move],
            "`move` to fresh food every hundred ticks or so, also while copying: a second thread can do that",
            "must take it to fresh food every hundred ticks or so, also while copying",
        );
        let address = record.attempt.longest_sleep.as_ref().and_then(|sleep| sleep.origin);
        RootCause::new(DiagnosticCode::Starves, address, explanation, fix)
    }
}
