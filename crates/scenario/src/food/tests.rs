use ::png::{BitDepth, ColorType, Encoder};

use super::*;

#[derive(Serialize, Deserialize)]
struct FoodSetting {
    food: FoodLayout,
}

/// Serves the bytes as `map.data`.
struct SingleFile<'a>(&'a [u8]);

impl ResourceLoader for SingleFile<'_> {
    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        if path == "map.data" { Ok(self.0.to_vec()) } else { BuiltInResources.read_file(path) }
    }
}

/// Resolves `food` with `file`, then generates the squares from the resolved text alone.
fn generate_food(food: &str, file: &[u8], width: u32, height: u32) -> Result<Vec<u32>> {
    let parse =
        |text: &str| toml::from_str::<FoodSetting>(text).map(|setting| setting.food).map_err(Error::input);
    let food = parse(&format!("food = {food}"))?.resolve(&SingleFile(file))?;
    let resolved = parse(&toml::to_string(&FoodSetting { food }).unwrap())?.resolve(&BuiltInResources)?;
    Ok(resolved.generate(width, height, 1)?.into_squares((width * height) as usize))
}

fn encode_png(width: u32, colour: ColorType, depth: BitDepth, row: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    bytes
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> =
        "\u{feff}1\t2\t3\r\n4\t0\t60\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "1,2,3\n4,0,60",
        "\u{feff}1;2;3\r\n4;0;60\r\n;;\r\n",
        "sep=;\n1,0;2,00;3\r4;0;60\r",
        "My meadow; 2024,,\n\nA,B,C\n\"1\", 2 ,3.0\n\n4,0,60\n",
        ",,,,\n,1,2,3,\n,4,0,60,\n",
        "Field,2024 survey\n,A,B,C\nrow 1,1,2,3\nrow 2,4,0,60\n",
        ",0,1,2\n0,1,2,3\n1,4,0,60\n",
        "\"\";\"V1\";\"V2\";\"V3\"\r\n\"1\";1;2;3\r\n\"2\";4;0;60\r\n;;;\r\n",
        "Survey\n\n,1,2,3\n1,1,2,3\n2,4,0,60\n",
        "north;1;2;3;checked\nsouth;4;0;60\n",
        "1.0e+00  2 3\n4  0 6.0e+01\n",
    ];
    for file in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        assert_eq!(
            generate_food("'map.data'", file, 3, 2),
            Ok(vec![1, 2, 3, 4, 0, 60]),
            "{:?}",
            decode_text(file)
        );
    }
    assert_eq!(generate_food("[[1, 2, 3], [4, 0, 60]]", b"", 3, 2), Ok(vec![1, 2, 3, 4, 0, 60]));
}

#[test]
fn rising_food_under_full_headings_is_not_taken_for_labels() {
    assert_eq!(generate_food("'map.data'", b"A,B\n0,5\n1,6\n", 2, 2), Ok(vec![0, 5, 1, 6]));
    assert_eq!(generate_food("'map.data'", b"0,1\n1,2\n", 2, 2), Ok(vec![0, 1, 1, 2]));
    assert!(generate_food("'map.data'", b",7\n0,5\n1,6\n", 2, 3).is_err());
}

#[test]
fn a_large_table_survives_being_packed() {
    let food: Vec<u32> = (0..100 * 70).map(|i| i * 70_001).collect();
    let rows =
        food.chunks(100).map(|row| row.iter().map(u32::to_string).collect::<Vec<_>>().join(",") + "\n");
    assert!(generate_food("'map.data'", rows.collect::<String>().as_bytes(), 100, 70) == Ok(food));
}

#[test]
fn a_picture_gives_its_brightness_and_fits_any_board() {
    let grey = encode_png(4, ColorType::Grayscale, BitDepth::Eight, &[0, 100, 200, 255]);
    assert_eq!(generate_food("'map.data'", &grey, 4, 1), Ok(vec![0, 100, 200, 255]));
    assert_eq!(generate_food("'map.data'", &grey, 2, 2), Ok(vec![50, 228, 50, 228]));
    assert_eq!(generate_food("{ file = 'map.data', min = 2, max = 7 }", &grey, 4, 1), Ok(vec![2, 4, 6, 7]));
    let green_then_clear =
        encode_png(2, ColorType::Rgba, BitDepth::Eight, &[0, 255, 0, 255, 255, 255, 255, 0]);
    assert_eq!(generate_food("'map.data'", &green_then_clear, 4, 1), Ok(vec![150, 150, 0, 0]));
    let deep = encode_png(1, ColorType::Grayscale, BitDepth::Sixteen, &[1, 2]);
    assert_eq!(generate_food("{ file = 'map.data', max = 65535 }", &deep, 1, 1), Ok(vec![258]));
    let one_bit = encode_png(3, ColorType::Grayscale, BitDepth::One, &[0b1010_0000]);
    assert_eq!(generate_food("'map.data'", &one_bit, 3, 1), Ok(vec![255, 0, 255]));
}

#[test]
fn gradients_run_from_min_to_max() {
    assert_eq!(generate_food("'gradient'", b"", 3, 1), Ok(vec![0, 5, 10]));
    assert_eq!(
        generate_food("{ pattern = 'gradient', towards = 'up', min = 2 }", b"", 1, 3),
        Ok(vec![10, 6, 2])
    );
    assert_eq!(
        generate_food("{ pattern = 'gradient', towards = 'centre' }", b"", 5, 1),
        Ok(vec![0, 5, 10, 5, 0])
    );
}

#[test]
fn patches_are_smooth_and_random_food_is_not() {
    let equal_neighbours = |pattern: &str| {
        let food =
            generate_food(&format!("{{ pattern = '{pattern}', min = 2, max = 5 }}"), b"", 100, 100).unwrap();
        assert_eq!((food.iter().min(), food.iter().max()), (Some(&2), Some(&5)));
        food.windows(2).filter(|pair| pair[0] == pair[1]).count()
    };
    assert!((2300..2700).contains(&equal_neighbours("random")));
    assert!(equal_neighbours("patches") > 8000);
}

#[test]
fn bad_food_is_refused_with_its_cause() {
    let refusals = [
        ("-1", "", "cannot be negative"),
        ("2.5", "", "whole number"),
        ("[[1, 2], [3, -4]]", "", "cannot be negative"),
        ("[[1, 2], [3]]", "", "ragged: row 2 has 1"),
        ("[1, 2]", "", "a list of rows"),
        ("[[1, 2, 3]]", "", "set `width = 3` and `height = 1`"),
        ("'pathces'", "", "did you mean `patches`"),
        ("{ pattern = 'random', min = 11 }", "", "above its `max`"),
        ("{ pattern = 'random', size = 3 }", "", "only patches"),
        ("{ packed = 'AAAA' }", "", "damaged"),
        ("'missing.csv'", "", "cannot read"),
        ("'map.data'", "1,2\r\n\r\n3\r\n", "line 3: the rows are ragged"),
        ("'map.data'", "1,2\n3,-4\n", "line 2, column 2: a value cannot be negative"),
        ("'map.data'", "1,2\n,4\n", "line 2, column 1: this square is blank"),
        ("'map.data'", ",2\n3,4\n", "line 1, column 1: this square is blank"),
        ("'map.data'", "1,NA\n3,4\n", "line 1, column 2: `NA` is not a number"),
        ("'map.data'", "1,2\nNA,NA\n3,4\n", "line 2, column 1: `NA` is not a number"),
        ("'map.data'", "1,2\n3,many\n", "`many` is not a number"),
        ("'map.data'", "1;2\n3;1.000\n", "decimals or thousands"),
        ("'map.data'", "a,b\n", "holds no numbers"),
        ("'map.data'", "PK\x03\x04\0\0", "neither a CSV file nor a PNG"),
    ];
    for (food, file, cause) in refusals {
        let message = generate_food(food, file.as_bytes(), 2, 2).unwrap_err().to_string();
        assert!(message.contains(cause), "{message:?} should say {cause:?}");
    }
}
