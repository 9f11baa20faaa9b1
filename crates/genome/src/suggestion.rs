//! The fuzzy match behind every "did you mean". It is in the lowest crate that needs it.

const MAX_COMPARED_CHARS: usize = 64;
/// Shorter inputs are similar to too many candidates.
const MIN_CHARS_FOR_SIMILARITY: usize = 5;
const MIN_SIMILARITY: f64 = 0.75;

/// The candidate that `input` most probably stands for, ignoring case: one that is a few edits away, or
/// else one that is similar by Jaro-Winkler, which favours a common prefix.
pub fn find_closest_match<'a>(input: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let normalize = |text: &str| text.chars().take(MAX_COMPARED_CHARS).collect::<String>().to_lowercase();
    let input = normalize(input);
    let mut closest = (usize::MAX, None);
    let mut most_similar = (MIN_SIMILARITY, None);
    for candidate in candidates {
        let normalized = normalize(candidate);
        let distance = strsim::osa_distance(&input, &normalized);
        if distance < closest.0 && distance <= input.len().max(normalized.len()).div_ceil(3) {
            closest = (distance, Some(candidate));
        }
        let similarity = strsim::jaro_winkler(&input, &normalized);
        if similarity > most_similar.0 && input.len() >= MIN_CHARS_FOR_SIMILARITY {
            most_similar = (similarity, Some(candidate));
        }
    }
    closest.1.or(most_similar.1)
}

#[cfg(test)]
mod tests {
    use super::find_closest_match;

    #[test]
    fn typos_and_prefixes_match_but_unrelated_words_do_not() {
        let candidates = ["mutation_rate", "mortality", "push", "enemy"];
        for (input, expected) in [
            ("Mortalty", Some("mortality")),
            ("mutation", Some("mutation_rate")),
            ("psuh", Some("push")),
            ("end", None),
            ("banana", None),
        ] {
            assert_eq!(find_closest_match(input, candidates), expected, "{input}");
        }
    }
}
