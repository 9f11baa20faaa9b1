//! Why a living animal has no child, or a child of another species.

use refugium_genome::{Change, Genome, Op, Word, diff};
use refugium_scenario::format::{format_count, format_thousands};

use super::analyzer::{Analyzer, RootCause};
use super::record::{Birth, ExecutionRecord, ReplicationAttempt};
use crate::diagnostic::{Diagnostic, DiagnosticCode};
use crate::step::{DivideFailure, Effect, Step};

const POINTERS_AT_DIVIDE: &str =
    "at `divide`, the read pointer must be on the copy's first word and the write pointer just past its last";

impl Analyzer<'_> {
    pub(super) fn diagnose_no_offspring(&self, record: &ExecutionRecord) -> Diagnostic {
        let symptom = match record.births.last() {
            Some(birth) => format!("had no more children after tick {}", format_thousands(birth.step.tick)),
            None => format!("had no child in {}", format_count(record.ticks, "tick")),
        };
        let cause = (record.births.last().and_then(|birth| self.diagnose_code_loss(birth)))
            .or_else(|| self.diagnose_busy_thread(record))
            .or_else(|| self.diagnose_long_sleep(record))
            .or_else(|| self.diagnose_alloc_failure(record))
            .or_else(|| self.diagnose_failed_divide(&record.attempt));
        self.build_error(symptom, cause.unwrap_or_else(|| self.diagnose_unreached_divide(record)))
    }

    pub(super) fn diagnose_wrong_child(&self, parent: &Genome, birth: &Birth) -> Diagnostic {
        let difference = self.describe_difference(parent, &birth.child.genome);
        let symptom = format!("had a child on tick {} that {difference}", format_thousands(birth.step.tick));
        let cause = (self.diagnose_copying(&birth.attempt))
            .or_else(|| self.diagnose_short_alloc(&birth.attempt))
            .or_else(|| self.diagnose_early_stop(&birth.attempt, parent))
            .or_else(|| self.diagnose_code_loss(birth))
            .or_else(|| self.diagnose_no_copy(&birth.attempt, &birth.step));
        let cause = cause.unwrap_or_else(|| {
            let start = birth.step.before.read as usize;
            let end = start + birth.child.genome.words().len() - 1;
            let explanation = format!("`divide` took addresses {start} to {end}");
            RootCause::new(DiagnosticCode::ChildDiffers, birth.step.origin, explanation, POINTERS_AT_DIVIDE)
        });
        self.build_error(symptom, cause)
    }

    /// For a `divide` that took some of the parent's own code, and left no copy of it.
    pub(super) fn diagnose_code_loss(&self, birth: &Birth) -> Option<RootCause> {
        let before = birth.step.before;
        let word_count = self.subject.words().len();
        let remaining_count = before.memory - birth.child.origins.len();
        if before.read as usize >= word_count || remaining_count >= word_count {
            return None;
        }
        if let Some(cause) = self.diagnose_copying(&birth.attempt) {
            return Some(cause);
        }
        let explanation = format!(
            "{} gave away its own code, from the read pointer at address {} on",
            self.format_step(&birth.step),
            before.read
        );
        Some(RootCause::new(
            DiagnosticCode::GivesItselfAway,
            birth.step.origin,
            explanation,
            POINTERS_AT_DIVIDE,
        ))
    }

    fn describe_difference(&self, parent: &Genome, child: &Genome) -> String {
        let words = child.words();
        if words.len() > 1 && words.iter().all(|word| *word == words[0]) {
            return format!("is nothing but `{}`, {} times", self.subject.format_word(words[0]), words.len());
        }
        let alignment = diff(parent.words(), words);
        let removed: Vec<usize> =
            alignment.iter().filter(|row| row.change == Change::Removed).filter_map(|row| row.old).collect();
        let added_count = alignment.iter().filter(|row| row.change == Change::Added).count() as u64;
        let is_source_range = added_count == 0
            && parent == self.subject.genome()
            && removed.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        match removed[..] {
            [only] if is_source_range => format!("lacks {}", self.subject.format_instruction(only)),
            [first, .., last] if is_source_range => {
                format!("lacks {}", self.subject.format_range(first, last))
            }
            [] => format!("has {} too many", format_count(added_count, "word")),
            _ => {
                format!("lacks {} of its words and has {}", removed.len(), format_count(added_count, "other"))
            }
        }
    }

    fn diagnose_early_stop(&self, attempt: &ReplicationAttempt, parent: &Genome) -> Option<RootCause> {
        let last_write = attempt.last_write.as_ref()?;
        let word_count = parent.words().len() as u64;
        if attempt.write_count >= word_count {
            return None;
        }
        let explanation =
            format!("copying stopped after {} of {}", attempt.write_count, format_count(word_count, "word"));
        let fix = "repeat the copy loop until the write pointer reaches the end of memory";
        Some(RootCause::new(DiagnosticCode::CopyStopsEarly, last_write.origin, explanation, fix))
    }

    fn diagnose_no_copy(&self, attempt: &ReplicationAttempt, divide: &Step) -> Option<RootCause> {
        if attempt.write_count > 0 {
            return None;
        }
        let fix = self.advise(
            &[Op::Copy],
            "write the child first, with `copy` in a loop",
            "must run before `divide`",
        );
        Some(RootCause::new(DiagnosticCode::NoCopy, divide.origin, "nothing had been copied", fix))
    }

    /// For one thread that waits for cputime while another spends the income.
    fn diagnose_busy_thread(&self, record: &ExecutionRecord) -> Option<RootCause> {
        let loops = record.list_recent_addresses();
        let attempt = &record.attempt;
        let (waiting_thread, wait_address) = match &attempt.last_alloc {
            Some(alloc @ Step { effect: Effect::AllocRefused(size), .. })
                if attempt.successful_alloc.is_none() && !self.is_invalid_size(alloc, *size) =>
            {
                (alloc.thread, alloc.origin?)
            }
            _ => loops.iter().enumerate().find_map(|(thread, addresses)| {
                let reads_cputime =
                    |&&address: &&usize| self.subject.words()[address].op() == Op::PushCpuTime;
                Some((thread, *addresses.iter().find(reads_cputime)?))
            })?,
        };
        let is_busy = |thread: &usize| !loops[*thread].is_empty() && !self.contains_sleep(&loops[*thread]);
        let busy_threads: Vec<usize> = (0..loops.len()).filter(is_busy).collect();
        let &busy_thread = busy_threads.iter().find(|&&thread| thread != waiting_thread)?;
        if busy_threads.len() < self.habitat.rules().income as usize {
            return None;
        }
        let explanation = format!(
            "thread {} waits at {} for cputime that thread {} spends, since it never sleeps in {}",
            waiting_thread + 1,
            self.subject.format_instruction(wait_address),
            busy_thread + 1,
            self.format_loop(&loops[busy_thread])?
        );
        let fix = format!("let thread {} sleep in its loop", busy_thread + 1);
        Some(RootCause::new(
            DiagnosticCode::NeverSleeps,
            loops[busy_thread].last().copied(),
            explanation,
            fix,
        ))
    }

    fn contains_sleep(&self, addresses: &[usize]) -> bool {
        let words = self.subject.words();
        addresses.iter().any(|&address| words[address].op() == Op::Sleep && words[address].operand() > 0)
    }

    fn format_loop(&self, addresses: &[usize]) -> Option<String> {
        Some(self.subject.format_range(*addresses.first()?, *addresses.last()?))
    }

    fn diagnose_long_sleep(&self, record: &ExecutionRecord) -> Option<RootCause> {
        let attempt = &record.attempt;
        let sleep = attempt.longest_sleep.as_ref()?;
        let sleep_ticks = u64::from(sleep.word.map_or(0, Word::operand));
        let sleep_count = sleep.origin.map_or(1, |address| record.run_counts[address]);
        let is_in_copy_loop = attempt.write_count + 1 >= sleep_count
            && attempt.last_write.as_ref().is_some_and(|write| write.thread == sleep.thread);
        let is_most_of_life = sleep_ticks * sleep_count > record.ticks / 2
            && (sleep_ticks > record.ticks / 4 || is_in_copy_loop);
        if !is_most_of_life || self.find_op(&[Op::Divide]).is_none() || attempt.failed_divide.is_some() {
            return None;
        }
        let explanation = format!("it spent the time in {}", self.format_step(sleep));
        let fix = "sleep a few hundred ticks at a time, and not inside the copy loop";
        Some(RootCause::new(DiagnosticCode::SleepsTooLong, sleep.origin, explanation, fix))
    }

    fn diagnose_alloc_failure(&self, record: &ExecutionRecord) -> Option<RootCause> {
        let alloc = record.attempt.last_alloc.as_ref()?;
        let (Effect::AllocRefused(size), None) = (&alloc.effect, &record.attempt.successful_alloc) else {
            return None;
        };
        let (code, fix) = if self.is_invalid_size(alloc, *size) {
            (DiagnosticCode::AllocSize, self.advise_alloc_size(alloc))
        } else if self.contains_sleep(&record.list_recent_addresses()[alloc.thread]) {
            (DiagnosticCode::TooPoor, "sleep longer, or ask for less memory")
        } else {
            let fix = "an animal that is awake spends all that it earns: it must sleep before it tries again";
            (DiagnosticCode::NeverSleeps, fix)
        };
        let explanation = format!(
            "{} kept failing: {}",
            self.format_step(alloc),
            self.describe_alloc_failure(alloc, *size)
        );
        Some(RootCause::new(code, alloc.origin, explanation, fix))
    }

    fn diagnose_failed_divide(&self, attempt: &ReplicationAttempt) -> Option<RootCause> {
        let divide = attempt.failed_divide.as_ref()?;
        if !matches!(divide.effect, Effect::DivideRefused(DivideFailure::NoWords)) {
            let explanation = format!("{} found no cputime to give to the child", self.format_step(divide));
            let fix = "it must sleep before it divides, to save some";
            return Some(RootCause::new(DiagnosticCode::NeverSleeps, divide.origin, explanation, fix));
        }
        let cause = self.diagnose_copying(attempt).or_else(|| self.diagnose_no_copy(attempt, divide));
        let mut cause = cause.unwrap_or_else(|| {
            let explanation = "the read pointer must be before the write pointer";
            RootCause::new(
                DiagnosticCode::ReadPointerMisplaced,
                divide.origin,
                explanation,
                POINTERS_AT_DIVIDE,
            )
        });
        cause.explanation = format!(
            "{} found no words between the read pointer ({}) and the write pointer ({}); {}",
            self.format_step(divide),
            divide.before.read,
            divide.before.write,
            cause.explanation
        );
        Some(cause)
    }

    fn diagnose_unreached_divide(&self, record: &ExecutionRecord) -> RootCause {
        let Some(divide) = self.find_op(&[Op::Divide]) else {
            let fix = match self.find_op(&[Op::Copy, Op::Write]) {
                Some(_) => "once the child is written, `divide` sets it free",
                None => "to breed, buy memory, fill it with `copy` in a loop, then `divide`",
            };
            return RootCause::new(DiagnosticCode::NoDivide, None, "it has no `divide`", fix);
        };
        let mut explanation = format!("it does not get to {}", self.subject.format_instruction(divide));
        let loops = record.list_recent_addresses();
        for (thread, addresses) in loops.iter().enumerate() {
            let Some(range) = self.format_loop(addresses) else { continue };
            if loops.len() == 1 {
                explanation += &format!(", but goes round and round {range}");
            } else if !loops[..thread].contains(addresses) {
                explanation += &format!("; thread {} goes round and round {range}", thread + 1);
            }
        }
        let missed_label = record.attempt.missed_label.as_ref().map(|step| self.diagnose_missed_label(step));
        if let Some(cause) = missed_label.or_else(|| self.diagnose_copying(&record.attempt)) {
            return RootCause { explanation: format!("{explanation}; {}", cause.explanation), ..cause };
        }
        let address = loops.iter().find_map(|addresses| addresses.last().copied());
        let fix = "give that loop a way out: `ifDo` jumps on 0, and `ifNotDo` on anything else";
        RootCause::new(DiagnosticCode::NoDivide, address, explanation, fix)
    }
}
