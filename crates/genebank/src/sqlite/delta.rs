//! Delta encoding of genomes: a list of edits that turn a base, which may be empty, into the genome.
//!
//! This is part of the file's format. The list is in postcard's encoding; a word in it is one byte for
//! the opcode and the operand's width, then the operand's bytes, lowest first.

use refugium_genome::{Genome, Word};
use serde::{Deserialize, Serialize};

pub(super) fn encode_delta(mut base: &[Word], mut words: &[Word]) -> Vec<u8> {
    let mut edits: Vec<Edit> = Vec::new();
    loop {
        let keep = base.iter().zip(words).take_while(|(old, new)| old == new).count();
        (base, words) = (&base[keep..], &words[keep..]);
        if base.is_empty() && words.is_empty() {
            return postcard::to_vec(&edits).expect("plain data");
        }
        let (drop, add) = find_next_match(base, words);
        if keep > 0 || edits.is_empty() {
            edits.push(Edit { keep, drop: 0, add: Vec::new() });
        }
        let edit = edits.last_mut().expect("just pushed");
        edit.drop += drop;
        words[..add].iter().for_each(|&word| push_word(&mut edit.add, word));
        (base, words) = (&base[drop..], &words[add..]);
    }
}

/// `None` if the bytes are damaged.
pub(super) fn decode_delta(mut base: &[Word], bytes: &[u8]) -> Option<Genome> {
    let mut words = Vec::with_capacity(base.len());
    for edit in postcard::from_bytes::<Vec<Edit>>(bytes).ok()? {
        words.extend(base.split_off(..edit.keep)?);
        base.split_off(..edit.drop)?;
        let mut added = edit.add.as_slice();
        while let Some(&head) = added.split_off_first() {
            let operand = added.split_off(..usize::from(head >> 6))?;
            let operand = operand.iter().rev().fold(0, |high, &byte| high << 8 | u32::from(byte));
            words.push(Word::try_from(u32::from(head & 63) << 24 | operand).ok()?);
        }
    }
    words.extend(base);
    Genome::new(&words)
}

/// Whatever follows the last edit is kept.
#[derive(Serialize, Deserialize)]
struct Edit {
    keep: usize,
    drop: usize,
    add: Vec<u8>,
}

/// How many words to drop and to add before the two agree again. Copying errors are small, so a short
/// search finds them, and keeps the time linear where a true diff would be quadratic.
fn find_next_match(base: &[Word], words: &[Word]) -> (usize, usize) {
    const MAX_DISTANCE: usize = 8;
    if base.is_empty() || words.is_empty() {
        return (base.len(), words.len());
    }
    let get_word_pair = |sequence: &'_ [Word], skip: usize| {
        sequence.get(skip..).map(|rest| (rest.first().copied(), rest.get(1).copied()))
    };
    (1..=MAX_DISTANCE)
        .flat_map(|distance| (0..=distance).map(move |drop| (drop, distance - drop)))
        .find(|&(drop, add)| {
            get_word_pair(base, drop).is_some_and(|old| Some(old) == get_word_pair(words, add))
        })
        .unwrap_or((1, 1))
}

fn push_word(bytes: &mut Vec<u8>, word: Word) {
    let width = word.operand().bit_width().div_ceil(8);
    bytes.push(word.op() as u8 | (width as u8) << 6);
    bytes.extend(&word.operand().to_le_bytes()[..width as usize]);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn words(lengths: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Word>> {
        prop::collection::vec(
            prop_oneof![any::<u32>(), 0..2u32, 0..70_000u32]
                .prop_map(|bits| Word::wrapping(bits, Default::default())),
            lengths,
        )
    }

    #[test]
    fn one_copying_error_takes_a_few_bytes() {
        let base: Vec<Word> = (0..200).map(|bits| Word::wrapping(bits, Default::default())).collect();
        for (range, added) in [(90..91, 0), (90..91, 1), (90..90, 1), (0..1, 1), (199..200, 0)] {
            let mut words = base.clone();
            words.splice(range, vec![Word::wrapping(777, Default::default()); added]);
            assert!(encode_delta(&base, &words).len() <= 7);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_genome_round_trips_with_any_base(shared in words(1..30), old in words(0..12), new in words(0..12)) {
            let words = [&shared[..], &new, &shared, &old].concat();
            for base in [vec![], old.clone(), [&shared[..], &old, &shared].concat()] {
                prop_assert_eq!(decode_delta(&base, &encode_delta(&base, &words)), Genome::new(&words));
            }
        }
    }
}
