//! A species' identity and name, which are the same in every genebank.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The first 64 bits of the BLAKE3 hash of the genome's words, each little-endian.
///
/// It displays as the species' name, such as `Lomita-rusavex`, which spells the first 38 bits. Among ten
/// million species one in 27,000 has a namesake; [`SpeciesId::to_hex`] tells those apart. JSON holds that
/// hexadecimal form, because JavaScript would round a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpeciesId(pub u64);

impl SpeciesId {
    /// The identities that a name, the start of a name, or 16 hexadecimal digits can stand for.
    /// Letter case and the hyphen do not matter. `None` if no name starts like that.
    pub fn matching(text: &str) -> Option<RangeInclusive<SpeciesId>> {
        let text = text.trim();
        if let Some(id) = SpeciesId::from_hex(text) {
            return Some(id..=id);
        }
        let letters = text.to_ascii_lowercase().replace(['-', ' '], "");
        let mut rest = letters.as_str();
        let (mut first, mut last, mut free_bits) = (0, 0, u64::BITS);
        for parts in PARTS {
            if rest.is_empty() {
                break;
            }
            let (typed, after) = rest.split_at_checked(parts[0].len().min(rest.len()))?;
            free_bits -= parts.len().ilog2();
            first |= (parts.iter().position(|part| part.starts_with(typed))? as u64) << free_bits;
            last |= (parts.iter().rposition(|part| part.starts_with(typed))? as u64) << free_bits;
            rest = after;
        }
        (rest.is_empty() && !letters.is_empty())
            .then(|| SpeciesId(first)..=SpeciesId(last | ((1 << free_bits) - 1)))
    }

    /// All 64 bits, as 16 hexadecimal digits.
    pub fn to_hex(self) -> String {
        format!("{:016x}", self.0)
    }

    pub fn from_hex(text: &str) -> Option<SpeciesId> {
        let well_formed = text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        u64::from_str_radix(text, 16).ok().filter(|_| well_formed).map(SpeciesId)
    }

    pub(crate) fn of(genome_bytes: &[u8]) -> SpeciesId {
        let mut first = [0; 8];
        blake3::Hasher::new().update(genome_bytes).finalize_xof().fill(&mut first);
        SpeciesId(u64::from_be_bytes(first))
    }
}

/// In alphabetical order, so that names sort as identities do. The gaps keep the worst words out of names.
const SYLLABLES: &[&str; 64] = &[
    "ba", "be", "bi", "bo", "bu", "da", "de", "do", "du", "fa", "fe", "fi", "fo", "ha", "he", "hi", "hu",
    "ja", "jo", "ju", "ka", "ke", "ko", "ku", "la", "le", "li", "lo", "lu", "ma", "me", "mi", "mo", "mu",
    "na", "ne", "ni", "no", "pi", "po", "ra", "re", "ri", "ro", "ru", "sa", "si", "so", "su", "ta", "te",
    "to", "tu", "va", "ve", "vi", "vo", "wa", "wi", "ya", "yo", "za", "ze", "zo",
];
const ENDINGS: &[&str; 4] = &["l", "s", "t", "x"];
const PARTS: [&[&str]; 7] = [SYLLABLES, SYLLABLES, SYLLABLES, SYLLABLES, SYLLABLES, SYLLABLES, ENDINGS];

impl fmt::Display for SpeciesId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut name = String::with_capacity(14);
        let mut bits = self.0;
        for parts in PARTS {
            bits = bits.rotate_left(parts.len().ilog2());
            name.push_str(parts[bits as usize % parts.len()]);
        }
        name[..1].make_ascii_uppercase();
        name.insert(6, '-');
        f.pad(&name)
    }
}

impl Serialize for SpeciesId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_str(&self.to_hex())
        } else {
            self.0.to_be_bytes().serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for SpeciesId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<SpeciesId, D::Error> {
        if deserializer.is_human_readable() {
            SpeciesId::from_hex(&String::deserialize(deserializer)?)
                .ok_or_else(|| de::Error::custom("a species' identity is 16 hexadecimal digits"))
        } else {
            Ok(SpeciesId(u64::from_be_bytes(Deserialize::deserialize(deserializer)?)))
        }
    }
}
