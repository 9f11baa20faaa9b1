use proptest::prelude::*;
use refugium_genome::{MAX_WORDS, assemble, assemble_listing, disassemble};

fn normalised(source: &str) -> String {
    assemble(source).unwrap().to_string()
}

#[test]
fn every_form_gives_the_same_genome() {
    for source in [
        "nop 5\npushMemSize\ndivide",
        "\u{feff}# title\r\n\r\n  NOP\t5 # five\r\npushmemsize 0\r\nDivide\r\n",
        "nop\u{a0}5# five\rpushMemSize// size\rdivide",
        "[\"nop\", 5], [\"pushMemSize\", 0], // ask\n[\"divideProcess\", 0],",
        "/* a\ntree */ [['nop',5],['pushMemSize'],[“divide”,0]];",
        "5,83886080,352321536",
        "[5, 83886080,\n352321536]\n",
    ] {
        assert_eq!(normalised(source), "nop 5\npushMemSize\ndivide\n", "{source:?}");
    }
}

#[test]
fn named_labels_take_the_lowest_unused_numbers() {
    let listing = assemble_listing("jmpF End\n\nnop top\npush 2\njmpB 3\nnop 1\nnop end\njmpB TOP").unwrap();
    assert_eq!(listing.genome.to_string(), "jmpF 2\nnop 4\npush 2\njmpB 3\nnop 1\nnop 2\njmpB 4\n");
    assert_eq!(listing.labels, [(2, "End".into()), (4, "top".into())].into());
    assert_eq!(listing.lines, [1, 3, 4, 5, 6, 7, 8]);
    assert_eq!(listing.spans[1], 10..17);
}

#[test]
fn errors_name_the_place_and_the_fix() {
    for (source, line, culprit, says) in [
        ("nop 1\r\npsuh 3", 2, "psuh", "did you mean `push`?"),
        ("sleep100", 1, "sleep100", "did you mean `sleep 100`?"),
        ("move\rstart:", 2, "start:", "did you mean `nop start`?"),
        ("nop again\njmpB agian", 2, "agian", "did you mean `again`?"),
        ("jmpB home", 1, "home", "add `nop home`"),
        ("push 16777216", 1, "16777216", "from 0 to 16777215"),
        ("push -1", 1, "-1", "from 0 to 16777215"),
        ("sleep long", 1, "long", "whole number"),
        ("move turnR", 1, "turnR", "its own line"),
        ("sleep 1,000", 1, ",", "one thing too many"),
        ("[\"nop\", 1],\n[\"push\", 2,\n[\"move\", 0]", 2, "2", "`]` should follow"),
        ("1,2,\n771751936", 2, "771751936", "opcode 46"),
        ("1 nop 1\n2 move", 1, "1", "line number"),
        ("\u{1b}c", 1, "\u{1b}c", "`\\u{1b}c`"),
        ("# nothing", 1, "", "no instructions"),
    ] {
        let error = assemble(source).unwrap_err();
        assert_eq!((error.line, &source[error.span.clone()]), (line, culprit), "{error}");
        assert!(error.to_string().contains(says), "{error}");
    }
}

#[test]
fn a_genome_has_a_longest_length() {
    assert_eq!(assemble(&"move\n".repeat(MAX_WORDS)).unwrap().words().len(), MAX_WORDS);
    assert_eq!(assemble(&"move\n".repeat(MAX_WORDS + 9)).unwrap_err().line, MAX_WORDS + 1);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_words_survive_their_text(words in crate::words()) {
        let genome = assemble(&disassemble(&words)).unwrap();
        prop_assert_eq!(genome.words(), &words[..]);
        prop_assert_eq!(assemble(&serde_json::to_string(&genome).unwrap()).unwrap(), genome);
    }

    #[test]
    fn an_error_points_into_any_text(source in r#"(nop|jmpF|é|[\[\],"/*# \r\n0-9a-c:]){0,30}"#) {
        if let Err(error) = assemble(&source) {
            prop_assert!(source.get(error.span).is_some());
        }
    }
}
