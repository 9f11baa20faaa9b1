use proptest::prelude::*;
use refugium_genome::SpeciesId;

#[test]
fn names_never_change() {
    assert_eq!(SpeciesId(0).to_string(), "Bababa-bababal");
    assert_eq!(SpeciesId(u64::MAX).to_string(), "Zozozo-zozozox");
    assert_eq!(SpeciesId(0x0420_c414_6400_0000).to_string(), "Bebibo-budades");
}

#[test]
fn other_text_matches_nothing() {
    for text in ["", "-", "tree", "Bababa-bababall", "é", "bé", "+123456789abcdef"] {
        assert_eq!(SpeciesId::matching(text), None, "{text}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_start_of_a_name_matches_exactly_the_names_that_start_so(bits: u64, length in 1..=14usize) {
        let name = SpeciesId(bits).to_string();
        let range = SpeciesId::matching(&name[..length].to_uppercase()).unwrap();
        let starts_so = |bits: u64| SpeciesId(bits).to_string().starts_with(&name[..length]);
        prop_assert!(range.contains(&SpeciesId(bits)));
        prop_assert!(starts_so(range.start().0) && starts_so(range.end().0));
        prop_assert!(!starts_so(range.start().0.wrapping_sub(1)) && !starts_so(range.end().0.wrapping_add(1)));
    }

    #[test]
    fn an_identity_survives_hex_json_and_postcard(bits: u64) {
        let id = SpeciesId(bits);
        prop_assert_eq!(SpeciesId::matching(&id.to_hex()), Some(id..=id));
        let json = serde_json::to_value(id).unwrap();
        prop_assert!(json.is_string());
        prop_assert_eq!(serde_json::from_value::<SpeciesId>(json).unwrap(), id);
        prop_assert_eq!(postcard::from_bytes::<SpeciesId>(&postcard::to_vec(&id).unwrap()).unwrap(), id);
    }
}
