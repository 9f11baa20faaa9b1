//! A thread's stack.

pub(crate) const STACK_SIZE: usize = 8;

/// A ring of eight values, in which a ninth overwrites the oldest. `V::default()` is 0.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stack<V> {
    ring: [V; STACK_SIZE],
    top: u8,
    depth: u8,
}

impl<V: Copy + Default> Stack<V> {
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    #[inline(always)]
    pub fn push(&mut self, value: V) {
        self.top = self.top.wrapping_add(1);
        self.ring[self.top as usize % STACK_SIZE] = value;
        self.depth = (self.depth + 1).min(STACK_SIZE as u8);
    }

    /// What [`Stack::pop`] would give.
    #[inline(always)]
    pub fn peek(&self) -> V {
        self.peek_below(0)
    }

    /// The value with `count` others above it, or 0.
    #[inline(always)]
    pub fn peek_below(&self, count: usize) -> V {
        let value = self.ring[(self.top as usize).wrapping_sub(count) % STACK_SIZE];
        if count < self.depth() { value } else { V::default() }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> V {
        let value = self.peek();
        self.discard(1);
        value
    }

    #[inline(always)]
    pub fn discard(&mut self, count: u32) {
        self.top = self.top.wrapping_sub(count as u8);
        self.depth = (self.depth as u32).saturating_sub(count) as u8;
    }

    /// `values` is from the bottom up.
    #[inline(always)]
    pub fn from_array(values: [V; STACK_SIZE], depth: usize) -> Stack<V> {
        Stack { ring: values, top: (depth as u8).wrapping_sub(1), depth: depth as u8 }
    }

    /// From the bottom up, padded with 0.
    #[inline(always)]
    pub fn to_array(self) -> [V; STACK_SIZE] {
        let bottom = usize::from(self.top.wrapping_sub(self.depth)) + 1;
        let mut values = [V::default(); STACK_SIZE];
        for (index, value) in values.iter_mut().enumerate().take(self.depth()) {
            *value = self.ring[(bottom + index) % STACK_SIZE];
        }
        values
    }

    /// From the bottom up.
    pub fn values(&self) -> impl Iterator<Item = V> {
        (0..self.depth()).rev().map(|count| self.peek_below(count))
    }
}

impl<V: Copy + Default> FromIterator<V> for Stack<V> {
    /// From the bottom up.
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Stack<V> {
        let mut stack = Stack { ring: [V::default(); STACK_SIZE], top: 0, depth: 0 };
        for value in values {
            stack.push(value);
        }
        stack
    }
}
