//! Interned memories, which animals of one species share.

use hashbrown::HashTable;
use refugium_genome::Word;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct MemoryId(pub u32);

#[derive(Clone, Copy)]
pub(super) struct MemoryInfo {
    /// The memory that animals with this one were born with, which may be itself.
    pub genome: MemoryId,
    pub tag: i32,
    /// This many words at the start equal the genome's.
    pub prefix_len: u16,
    len: u16,
    start: u32,
    hash: u32,
}

#[derive(Clone, Default)]
pub(super) struct Memories {
    infos: Vec<MemoryInfo>,
    words: Vec<Word>,
    ids: HashTable<MemoryId>,
}

impl Memories {
    #[inline(always)]
    pub fn get_info(&self, id: MemoryId) -> &MemoryInfo {
        &self.infos[id.0 as usize]
    }

    #[inline(always)]
    pub fn get_words(&self, id: MemoryId) -> &[Word] {
        let info = self.get_info(id);
        &self.words[info.start as usize..][..info.len.into()]
    }

    pub fn with_capacity_of(other: &Memories) -> Memories {
        Memories {
            infos: Vec::with_capacity(other.infos.capacity()),
            words: Vec::with_capacity(other.words.capacity()),
            ids: HashTable::with_capacity(other.ids.len()),
        }
    }

    pub fn clear(&mut self) {
        self.infos.clear();
        self.words.clear();
        self.ids.clear();
    }

    pub fn count_memories(&self) -> usize {
        self.infos.len()
    }

    pub fn count_bytes(&self) -> usize {
        size_of_val(&self.infos[..]) + size_of_val(&self.words[..]) + self.ids.len() * 8
    }

    pub fn intern_genome(&mut self, words: &[Word], tag: i32) -> MemoryId {
        // The tag is a hash of the words already.
        let hash = tag as u32;
        let is_match = |&id: &MemoryId| self.get_info(id).genome == id && self.get_words(id) == words;
        if let Some(&id) = self.ids.find(widen_hash(hash), is_match) {
            return id;
        }
        self.insert(words, MemoryId(self.infos.len() as u32), tag, words.len(), hash)
    }

    pub fn intern_memory(&mut self, words: &[Word], genome: MemoryId) -> MemoryId {
        let genome_words = self.get_words(genome);
        let prefix_len = match words.starts_with(genome_words) {
            true if words.len() == genome_words.len() => return genome,
            true => genome_words.len(),
            false => words.iter().zip(genome_words).take_while(|(word, original)| word == original).count(),
        };
        let hash = hash_words(&words[prefix_len..], u64::from(genome.0) << 16 | prefix_len as u64);
        let is_match = |&id: &MemoryId| {
            let info = self.get_info(id);
            info.hash == hash && info.genome == genome && self.get_words(id) == words
        };
        if let Some(&id) = self.ids.find(widen_hash(hash), is_match) {
            return id;
        }
        self.insert(words, genome, self.get_info(genome).tag, prefix_len, hash)
    }

    fn insert(
        &mut self,
        words: &[Word],
        genome: MemoryId,
        tag: i32,
        prefix_len: usize,
        hash: u32,
    ) -> MemoryId {
        let id = MemoryId(self.infos.len() as u32);
        let (len, start) =
            (words.len() as u16, u32::try_from(self.words.len()).expect("memories take under 16 GB"));
        self.infos.push(MemoryInfo { genome, tag, prefix_len: prefix_len as u16, len, start, hash });
        self.words.extend_from_slice(words);
        self.ids.insert_unique(widen_hash(hash), id, |id| widen_hash(self.infos[id.0 as usize].hash));
        id
    }
}

/// The table uses a hash's lowest and highest bits.
#[inline(always)]
pub(super) fn widen_hash(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Fletcher's checksum in four lanes, which vectorises, and then FxHash. Collisions only cost time.
fn hash_words(words: &[Word], seed: u64) -> u32 {
    let (blocks, remainder) = words.as_chunks::<4>();
    let (mut sums, mut weighted_sums) = ([0_u32; 4], [0_u32; 4]);
    for block in blocks {
        for lane in 0..4 {
            sums[lane] = sums[lane].wrapping_add(block[lane].bits() ^ block[lane].bits() >> 13);
            weighted_sums[lane] = weighted_sums[lane].wrapping_add(sums[lane]);
        }
    }
    let mix = |hash: u64, bits: u64| (hash.rotate_left(23) ^ bits).wrapping_mul(0xf135_7aea_2e62_a9c5);
    let lanes = (0..4).map(|lane| u64::from(sums[lane]) << 32 | u64::from(weighted_sums[lane]));
    let hash = lanes
        .chain(remainder.iter().map(|word| word.bits().into()))
        .fold(seed << 16 | words.len() as u64, mix);
    (mix(hash, 0) >> 32) as u32
}
