//! Loops, threads and names for labels, from where the jumps were seen to go.

use std::collections::{BTreeMap, BTreeSet};

use refugium_genome::{Op, OperandKind};
use refugium_scenario::format::format_percent;
use schemars::JsonSchema;
use serde::Serialize;

use super::profile::InstructionCounts;
use crate::behavior::Behavior;
use crate::subject::GenomeUnderTest;

/// The lines from a label to the last jump back to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Loop {
    pub label: String,
    pub first_line: usize,
    pub last_line: usize,
    /// What it does, as in "copies".
    pub role: String,
}

/// The threads that begin on one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ThreadEntry {
    pub first_line: usize,
    pub role: String,
}

pub(super) struct Structure<'a> {
    subject: &'a GenomeUnderTest,
    counts: &'a [InstructionCounts],
    /// The last address of each loop, by its first.
    loops: BTreeMap<usize, usize>,
    starts: BTreeSet<usize>,
    /// By the address of the `nop`.
    names: BTreeMap<usize, String>,
}

/// What identifies a range of code, most specific first: an instruction, a name for it, and what it does.
const ROLES: [(Op, &str, &str); 11] = [
    (Op::Alloc, "buy", "buys memory"),
    (Op::Copy, "copying", "copies"),
    (Op::Write, "writing", "writes words"),
    (Op::Divide, "birth", "divides"),
    (Op::Look, "watch", "looks"),
    (Op::Smell, "forage", "smells"),
    (Op::Move, "walk", "moves"),
    (Op::RunThread, "spawn", "starts a thread"),
    (Op::Sleep, "rest", "sleeps"),
    (Op::TurnR, "turn", "turns"),
    (Op::TurnL, "turn", "turns"),
];

impl<'a> Structure<'a> {
    pub fn new(subject: &'a GenomeUnderTest, counts: &'a [InstructionCounts]) -> Structure<'a> {
        let words = subject.words();
        let mut loops = BTreeMap::new();
        for (address, word) in words.iter().enumerate() {
            let head = counts[address]
                .target
                .flatten()
                .filter(|&head| head < address && Behavior::from_op(word.op()).is_jump());
            loops.extend(head.map(|head| (head, address)));
        }
        let starts = counts.iter().flat_map(|count| &count.threads).copied().chain([0]).collect();
        let mut structure = Structure { subject, counts, loops, starts, names: BTreeMap::new() };
        structure.name_labels();
        structure
    }

    pub fn list_loops(&self) -> Vec<Loop> {
        let described = self.loops.iter().map(|(&first, &last)| Loop {
            label: self.names[&first].clone(),
            first_line: self.subject.line(first),
            last_line: self.subject.line(last),
            role: self.describe_role(first..=last),
        });
        described.collect()
    }

    pub fn list_thread_entries(&self) -> Vec<ThreadEntry> {
        let thread_entry = |start: &usize| {
            let own = (0..self.subject.words().len()).filter(|&at| self.counts[at].threads.contains(start));
            ThreadEntry { first_line: self.subject.line(*start), role: self.describe_role(own) }
        };
        self.starts.iter().map(thread_entry).collect()
    }

    /// How many loops the word lies inside.
    pub fn get_loop_depth(&self, address: usize) -> usize {
        self.loops.range(..address).filter(|(_, last)| address <= **last).count()
    }

    /// The numbers, from 1, of the thread entries that run the word.
    pub fn list_thread_numbers(&self, address: usize) -> Vec<usize> {
        self.counts[address].threads.iter().map(|start| self.starts.range(..=start).count()).collect()
    }

    pub fn format_with_label(&self, address: usize) -> String {
        let word = self.subject.words()[address];
        let label = match word.op() {
            Op::Nop => Some(address),
            op => self.counts[address].target.flatten().filter(|_| op.operand_kind() == OperandKind::Label),
        };
        match label.and_then(|label| self.names.get(&label)) {
            Some(name) => format!("{} {name}", word.op().name()),
            None => self.subject.format_word(word),
        }
    }

    /// What was seen of the word, in a few words.
    pub fn describe_word(&self, address: usize) -> String {
        let InstructionCounts { runs, hits, missed_label, deaths, target, .. } = self.counts[address];
        let behavior = Behavior::from_op(self.subject.words()[address].op());
        let location = match target.flatten() {
            Some(target) => self.subject.format_location(target),
            None => "new memory".into(),
        };
        let often = |count: u64, what: &str| match count {
            0 => format!("never {what}"),
            _ if count == runs => format!("always {what}"),
            _ => format!("{what} {} of the time", format_percent(count, runs)),
        };
        let mut notes = vec![match behavior {
            _ if runs + deaths == 0 => "never ran".into(),
            _ if missed_label > 0 && hits == 0 => "finds no such label".into(),
            Behavior::Branch { .. } if hits == 0 => "never jumps".into(),
            Behavior::Branch { .. } => format!("{}, to {location}", often(hits, "jumps")),
            Behavior::StartThread if target.is_some() => format!("starts a thread at {location}"),
            _ if target.is_some() => format!("to {location}"),
            Behavior::Allocate | Behavior::Divide => often(hits, "works"),
            Behavior::Move if hits > 0 => often(hits, "attacks"),
            _ => String::new(),
        }];
        if let Some(&last) = self.loops.get(&address) {
            notes.push(format!(
                "a loop to {} that {}",
                self.subject.format_location(last),
                self.describe_role(address..=last)
            ));
        }
        if address > 0 && self.starts.contains(&address) {
            notes.push("a thread begins here".into());
        }
        notes.retain(|note| !note.is_empty());
        notes.join("; ")
    }

    /// The entries of `ROLES` whose instructions ran at one of `addresses`.
    fn list_roles(&self, addresses: impl Iterator<Item = usize>) -> Vec<(Op, &'static str, &'static str)> {
        let ran = addresses.filter(|&address| self.counts[address].runs > 0);
        let ops: BTreeSet<Op> = ran.map(|address| self.subject.words()[address].op()).collect();
        ROLES.into_iter().filter(|(op, ..)| ops.contains(op)).collect()
    }

    fn describe_role(&self, addresses: impl Iterator<Item = usize>) -> String {
        let roles = self.list_roles(addresses);
        let mut actions: Vec<&str> = roles.iter().map(|role| role.2).collect();
        if is_breeding_code(&roles) {
            actions.splice(
                ..actions.iter().position(|&action| action == "divides").map_or(0, |at| at + 1),
                ["breeds"],
            );
        }
        actions.dedup();
        match actions.split_last() {
            None => "only computes".into(),
            Some((only, [])) => only.to_string(),
            Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        }
    }

    /// Names every label that was found, keeping any name that the source gives it.
    fn name_labels(&mut self) {
        let words = self.subject.words();
        let found = self.counts.iter().filter_map(|count| count.target.flatten());
        let labels: BTreeSet<usize> = found.filter(|&address| words[address].op() == Op::Nop).collect();
        let written = &self.subject.listing.labels;
        let mut taken: BTreeSet<String> = written.values().map(|name| name.to_lowercase()).collect();
        for &address in &labels {
            let name = written.get(&words[address].operand()).cloned().unwrap_or_else(|| {
                let stem = self.choose_label_stem(
                    address,
                    labels.range(address + 1..).next().map_or(words.len(), |&next| next),
                );
                let numbered = (2..).map(|number| format!("{stem}{number}"));
                let mut names = [stem.to_owned()].into_iter().chain(numbered);
                names.find(|name| taken.insert(name.clone())).expect("there are numbers enough")
            });
            self.names.insert(address, name);
        }
    }

    fn choose_label_stem(&self, address: usize, next_label: usize) -> &'static str {
        let roles = self.list_roles(address..self.loops.get(&address).map_or(next_label, |last| last + 1));
        match roles.first() {
            _ if address == 0 => "start",
            _ if is_breeding_code(&roles) => "breed",
            Some((_, name, _)) => name,
            None if next_label == self.subject.words().len() && self.counts[address].runs == 0 => "end",
            None => "next",
        }
    }
}

fn is_breeding_code(roles: &[(Op, &str, &str)]) -> bool {
    [Op::Alloc, Op::Divide].iter().all(|required| roles.iter().any(|(op, ..)| op == required))
}
