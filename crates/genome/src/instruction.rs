//! The one declaration of the instruction set.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What an instruction makes of its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Unused,
    Number,
    Label,
    /// One of a thread's 16 slots or counters, taken modulo 16.
    Register,
    /// One of the world's logic inputs, taken modulo their number.
    Input,
}

/// How many values an instruction pops from a stack that has enough, and how many it then pushes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackEffect {
    pub pop_count: usize,
    pub push_count: usize,
}

/// The squares besides the animal's own that an instruction can read or change. Parallel partitions
/// rely on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    None,
    /// The square that the animal faces.
    Ahead,
    /// The `look_range` squares in the direction that it faces.
    LineOfSight,
    /// The three squares ahead and the two flanks.
    Bracket,
}

/// The instructions that a world has, from which its copying errors and `write` choose. Each set is a
/// prefix of the table and contains the sets before it, so a new instruction changes no existing world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InstructionSet {
    #[default]
    Classic,
    Logic,
}

impl InstructionSet {
    #[inline]
    pub const fn ops(self) -> &'static [Op] {
        match self {
            InstructionSet::Classic => Op::ALL.split_at(42).0,
            InstructionSet::Logic => Op::ALL.split_at(46).0,
        }
    }

    #[inline]
    pub const fn contains(self, op: Op) -> bool {
        (op as usize) < self.ops().len()
    }
}

macro_rules! instructions {
    ($(
        $opcode:literal $variant:ident $name:literal $operand:ident
        ($pop_count:literal -> $push_count:literal) $reach:ident $meaning:literal,
    )*) => {
        /// An instruction; its discriminant is its opcode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Op {
            $(#[doc = $meaning] $variant = $opcode,)*
        }

        impl Op {
            /// Every instruction, in order of opcode.
            pub const ALL: [Op; [$($opcode,)*].len()] = [$(Op::$variant,)*];

            #[inline(always)]
            pub const fn from_opcode(opcode: u8) -> Option<Op> {
                match opcode {
                    $($opcode => Some(Op::$variant),)*
                    _ => None,
                }
            }

            pub const fn name(self) -> &'static str {
                match self {
                    $(Op::$variant => $name,)*
                }
            }

            #[inline]
            pub const fn operand_kind(self) -> OperandKind {
                match self {
                    $(Op::$variant => OperandKind::$operand,)*
                }
            }

            /// For `pop` this is the maximum; `Word::stack_effect` applies its operand.
            pub const fn stack_effect(self) -> StackEffect {
                match self {
                    $(Op::$variant => StackEffect { pop_count: $pop_count, push_count: $push_count },)*
                }
            }

            #[inline]
            pub const fn reach(self) -> Reach {
                match self {
                    $(Op::$variant => Reach::$reach,)*
                }
            }

            /// One line of help, in which `n` is the operand.
            pub const fn meaning(self) -> &'static str {
                match self {
                    $(Op::$variant => $meaning,)*
                }
            }
        }
    };
}

// Opcode, variant, mnemonic, operand, stack effect, reach, help.
instructions! {
    0 Nop "nop" Label (0 -> 0) None "Does nothing, and marks this place as label n.",
    1 Add "add" Number (1 -> 1) None "Adds n to the top value.",
    2 Push "push" Number (0 -> 1) None "Puts n on the stack.",
    3 PushM "pushM" Register (0 -> 1) None "Puts the value of slot n on the stack.",
    4 PopM "popM" Register (1 -> 0) None "Moves the top value into slot n.",
    5 PushMemSize "pushMemSize" Unused (0 -> 1) None "Puts the number of words in memory on the stack.",
    6 PushWritePtr "pushWritePtr" Unused (0 -> 1) None "Puts the write pointer on the stack.",
    7 PushReadPtr "pushReadPtr" Unused (0 -> 1) None "Puts the read pointer on the stack.",
    8 JmpReadPtrB "jmpReadPtrB" Label (0 -> 0) None "Sets the read pointer to label n, searching backward.",
    9 JmpReadPtrF "jmpReadPtrF" Label (0 -> 0) None "Sets the read pointer to label n, searching forward.",
    10 IncReadPtr "incReadPtr" Unused (0 -> 0) None "Advances the read pointer by one word.",
    11 JmpWritePtrB "jmpWritePtrB" Label (0 -> 0) None "Sets the write pointer to label n, searching backward.",
    12 JmpWritePtrF "jmpWritePtrF" Label (0 -> 0) None "Sets the write pointer to label n, searching forward.",
    13 IncWritePtr "incWritePtr" Unused (0 -> 0) None "Advances the write pointer by one word.",
    14 JmpB "jmpB" Label (0 -> 0) None "Continues at label n, searching backward.",
    15 Copy "copy" Unused (0 -> 0) None "Copies the word under the read pointer to the write pointer, now and then wrongly.",
    16 Lt "lt" Unused (2 -> 1) None "Replaces the top two values by 1 if the lower one is less than the top one, else by 0.",
    17 Gte "gte" Unused (2 -> 1) None "Replaces the top two values by 1 if the lower one is at least the top one, else by 0.",
    18 IfDo "ifDo" Label (1 -> 0) None "Takes the top value, and skips forward to label n if it is 0.",
    19 RunThread "runThread" Unused (0 -> 0) None "Starts another thread at the read pointer.",
    20 Alloc "alloc" Unused (1 -> 1) None "Takes the top value and buys that many more words of memory; leaves 1 if it could, else 0.",
    21 Divide "divide" Unused (0 -> 1) Ahead "Turns the words from the read pointer up to the write pointer into a child on the square ahead; leaves 1 if it could, else 0.",
    22 Look "look" Unused (0 -> 4) LineOfSight "Puts the tag, memory length, cputime and distance of the nearest animal ahead on the stack, or 0, 0, 0, -1.",
    23 TurnR "turnR" Unused (0 -> 0) None "Turns a quarter to the right.",
    24 Move "move" Unused (0 -> 0) Ahead "Steps forward, or attacks the animal in the way.",
    25 Sleep "sleep" Number (0 -> 0) None "Rests this thread for n ticks, at no cost.",
    26 IfNotDo "ifNotDo" Label (1 -> 0) None "Takes the top value, and skips forward to label n unless it is 0.",
    27 PushCpuTime "pushCpuTime" Unused (0 -> 1) None "Puts the animal's cputime on the stack.",
    28 JmpF "jmpF" Label (0 -> 0) None "Continues at label n, searching forward.",
    29 Mult "mult" Number (1 -> 1) None "Multiplies the top value by n.",
    30 Pop "pop" Number (8 -> 0) None "Discards up to n values.",
    31 IncCounter "incCounter" Register (0 -> 0) None "Adds 1 to counter n.",
    32 ResetCounter "resetCounter" Register (0 -> 0) None "Sets counter n to 0.",
    33 PushCounter "pushCounter" Register (0 -> 1) None "Puts the value of counter n on the stack.",
    34 DupTop "dupTop" Unused (1 -> 2) None "Repeats the top value, if there is one.",
    35 SetSpeed "setSpeed" Number (0 -> 0) None "From the next tick, runs n instructions a tick, at n squared cputime each.",
    36 Eq "eq" Unused (2 -> 1) None "Replaces the top two values by 1 if they are equal, else by 0.",
    37 PushSpeciesHashcode "pushSpeciesHashcode" Unused (0 -> 1) None "Puts the tag of the animal's own species on the stack.",
    38 TurnL "turnL" Unused (0 -> 0) None "Turns a quarter to the left.",
    39 Read "read" Unused (0 -> 1) None "Puts the word under the read pointer on the stack.",
    40 Write "write" Unused (1 -> 0) None "Takes the top value and stores it as a word at the write pointer, now and then wrongly.",
    41 Smell "smell" Unused (0 -> 1) Bracket "Puts the food on the five squares ahead and beside on the stack; 0 outside the meadow.",
    42 Input "input" Input (0 -> 1) None "Puts logic input n on the stack.",
    43 Nand "nand" Unused (2 -> 1) None "Replaces the top two values by their bitwise not-and.",
    44 NandInput "nandInput" Input (1 -> 1) None "Replaces the top value by its bitwise not-and with logic input n.",
    45 Swap "swap" Unused (2 -> 2) None "Exchanges the top two values.",
}
