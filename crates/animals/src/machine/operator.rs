//! The arithmetic of the instructions.

use crate::tasks::Task;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Multiply,
    Less,
    GreaterOrEqual,
    Equal,
    Nand,
    /// Whether `left` performs a task in a world with `right` inputs.
    IsTask,
}

impl Operator {
    #[inline(always)]
    pub fn apply(self, left: i32, right: i32) -> i32 {
        match self {
            Operator::Add => left.saturating_add(right),
            Operator::Multiply => left.saturating_mul(right),
            Operator::Less => (left < right).into(),
            Operator::GreaterOrEqual => (left >= right).into(),
            Operator::Equal => (left == right).into(),
            Operator::Nand => !(left & right),
            Operator::IsTask => Task::from_value(left, right as u8).is_some().into(),
        }
    }
}
