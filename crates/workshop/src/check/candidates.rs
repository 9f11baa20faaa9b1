//! The one-statement edits that the repair search tries, most plausible first.

use std::collections::BTreeSet;

use refugium_genome::{InstructionSet, Op, OperandKind, Word};

use crate::diagnostic::DiagnosticCode;
use crate::edit::GenomeEdit;

/// Every word can be deleted. Other edits are tried at this many addresses: those nearest to a suspect.
const MAX_ADDRESS_COUNT: usize = 96;
/// Of each kind of operand.
const MAX_OPERAND_COUNT: usize = 16;

/// In order of preference: an edit that keeps more of the author's work, or that involves an instruction which
/// the diagnosis points to, comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Delete,
    Swap,
    RelevantSimilarReplace,
    RelevantMove,
    RelevantNewInsert,
    DistantDelete,
    SimilarReplace,
    Move,
    RelevantReplace,
    SuspectReplace,
    RelevantDuplicateInsert,
    Insert,
    Replace,
}

/// Returns the plausible edits for a diagnosis of `code`, and then the many others. Edits of equal priority are
/// ordered by their distance from the nearest of `suspect_addresses`, or else from the end.
pub(super) fn list_candidates(
    words: &[Word],
    instruction_set: InstructionSet,
    code: DiagnosticCode,
    suspect_addresses: &[usize],
) -> [Vec<GenomeEdit>; 2] {
    let get_distance = |address: &usize| {
        suspect_addresses
            .iter()
            .map(|suspect| suspect.abs_diff(*address))
            .min()
            .unwrap_or(words.len() - address)
    };
    let is_relevant = |word: Word| get_relevant_ops(code).contains(&word.op());
    let vocabulary = build_vocabulary(words, instruction_set);
    let mut addresses: Vec<usize> = (0..words.len()).collect();
    addresses.sort_by_cached_key(get_distance);
    let mut edits = Vec::new();
    for (index, &address) in addresses.iter().enumerate() {
        let priority = if index < MAX_ADDRESS_COUNT { Priority::Delete } else { Priority::DistantDelete };
        edits.push((priority, GenomeEdit::Delete { address }));
    }
    addresses.truncate(MAX_ADDRESS_COUNT);
    let gaps: Vec<usize> = addresses.iter().map(|address| address + 1).chain([0]).collect();

    for &address in &addresses {
        let mut targets = gaps.clone();
        targets.sort_by_key(|before| before.abs_diff(address));
        // The gaps on either side change nothing, and the next is the following word's swap.
        for before in targets.into_iter().filter(|before| !(address..=address + 2).contains(before)) {
            let priority = match (before + 1 == address, is_relevant(words[address])) {
                (true, _) => Priority::Swap,
                (false, true) => Priority::RelevantMove,
                (false, false) => Priority::Move,
            };
            edits.push((priority, GenomeEdit::Move { address, before }));
        }
        for &word in vocabulary.iter().filter(|&&word| word != words[address]) {
            let priority = match (is_relevant(word), is_similar(word, words[address])) {
                (true, true) => Priority::RelevantSimilarReplace,
                (false, true) => Priority::SimilarReplace,
                (true, false) => Priority::RelevantReplace,
                (false, false) if suspect_addresses.contains(&address) => Priority::SuspectReplace,
                (false, false) => Priority::Replace,
            };
            edits.push((priority, GenomeEdit::Replace { address, word }));
        }
    }
    for &before in &gaps {
        for &word in &vocabulary {
            let priority = match (is_relevant(word), words.contains(&word)) {
                (true, false) => Priority::RelevantNewInsert,
                (true, true) => Priority::RelevantDuplicateInsert,
                (false, _) => Priority::Insert,
            };
            edits.push((priority, GenomeEdit::Insert { before, word }));
        }
    }
    edits.sort_by_key(|&(priority, _)| priority);
    let (plausible, others) =
        edits.split_at(edits.partition_point(|&(priority, _)| priority < Priority::Insert));
    [plausible, others].map(|tier| tier.iter().map(|&(_, edit)| edit).collect())
}

/// The instructions whose absence or misuse usually causes `code`.
fn get_relevant_ops(code: DiagnosticCode) -> &'static [Op] {
    use DiagnosticCode::*;
    match code {
        MissingLabel => &[Op::Nop],
        RunsOffTheEnd => &[Op::JmpB],
        NoAlloc => &[Op::Alloc],
        AllocUnchecked => &[Op::IfDo],
        AllocSize => &[Op::PushMemSize],
        NeverSleeps | SleepsTooLong | TooPoor | TooManyThreads => &[Op::Sleep],
        ReadPointerStuck => &[Op::IncReadPtr],
        WritePointerStuck => &[Op::IncWritePtr],
        ReadPointerMisplaced => &[Op::JmpReadPtrB, Op::Copy],
        WritePointerMisplaced => &[Op::JmpWritePtrF],
        EndlessCopyLoop | CopyStopsEarly => &[Op::JmpB, Op::IfDo, Op::Lt, Op::PushWritePtr, Op::PushMemSize],
        NoCopy | ChildDiffers | GivesItselfAway => &[Op::Copy],
        NoDivide => &[Op::Divide, Op::IfDo],
        TooFast => &[Op::SetSpeed],
        Starves => &[Op::Move],
        BlockedByChild | KillsChild | NoColony => &[Op::TurnR],
        Unreachable | StackLeak | EmptyStack | IgnoredOperand | NothingToSmell => &[],
    }
}

/// Every instruction, with the operands that are plausible in a genome of `words`.
fn build_vocabulary(words: &[Word], instruction_set: InstructionSet) -> Vec<Word> {
    let collect_operands = |kind: OperandKind| {
        let used = words.iter().filter(|word| word.op().operand_kind() == kind).map(|word| word.operand());
        used.chain([0]).collect::<BTreeSet<u32>>().into_iter().take(MAX_OPERAND_COUNT).collect::<Vec<_>>()
    };
    let mut vocabulary = Vec::new();
    for &op in instruction_set.ops() {
        let operands = match op.operand_kind() {
            OperandKind::Unused => vec![0],
            OperandKind::Number if op == Op::Sleep => vec![200, 50, 10],
            OperandKind::Number if op == Op::Push => vec![0, 1],
            OperandKind::Number => vec![1, 2, 3],
            OperandKind::Input => vec![0, 1],
            kind @ (OperandKind::Label | OperandKind::Register) => collect_operands(kind),
        };
        vocabulary.extend(operands.into_iter().map(|operand| Word::new(op, operand)));
    }
    vocabulary
}

/// Whether one is easily written for the other, as `jmpF` is for `jmpB`, or `sleep 20` for `sleep 200`.
fn is_similar(a: Word, b: Word) -> bool {
    a.op().operand_kind() == b.op().operand_kind() && a.op().name()[..2] == b.op().name()[..2]
}
