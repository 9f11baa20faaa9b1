use std::io::Cursor;

use refugium_cells::{self as cells, Food, Placement, Setup, Start};
use refugium_scenario::resolved::Scenario;
use refugium_simulation::world::World;

use super::{GifRecorder, encode_png};
use crate::colors::{self, Rgb};

/// The colour at the centre of each square of the world's PNG.
fn decode_square_colors(world: &World) -> Vec<Rgb> {
    let mut decoder = png::Decoder::new(Cursor::new(encode_png(world).unwrap()));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let image_width = reader.next_frame(&mut bytes).unwrap().width;
    let zoom = image_width / world.area().width;
    let to_center = |square| square * zoom + zoom / 2;
    let squares = world.area().squares();
    squares.map(|(x, y)| bytes.as_chunks().0[(to_center(y) * image_width + to_center(x)) as usize]).collect()
}

fn get_lightness([red, green, blue]: Rgb) -> f32 {
    color::OpaqueColor::from_rgb8(red, green, blue).convert::<color::Oklab>().components[0]
}

#[test]
fn png_shows_cells_and_lighter_ground_for_more_food_at_any_magnitude() {
    for (width, unit) in [(6, 1), (6, 1_000_000), (2000, 1)] {
        let food = Food::Squares((0..width).map(|x| [0, 0, 0, 1, 2, 9][x as usize % 6] * unit).collect());
        let start =
            Start::Listed(vec![Placement::at(0, 0), Placement { countdown: Some(0), ..Placement::at(1, 0) }]);
        let world = cells::World::new(&Setup { width, height: 1, food, start, ..Setup::default() }).unwrap();
        let squares = decode_square_colors(&World::Cells(world));
        assert_eq!(squares[..3], [colors::YOUNG, colors::MATURE, colors::BARE]);
        assert!(
            squares[2..6].is_sorted_by(|a, b| get_lightness(*a) < get_lightness(*b)),
            "{:?}",
            &squares[..6]
        );
    }
}

#[test]
fn occupants_are_lighter_than_any_ground() {
    assert!(get_lightness(colors::YOUNG) > get_lightness(colors::food_color(1.0)) + 0.08);
    assert!(get_lightness(colors::MATURE) > get_lightness(colors::YOUNG) + 0.15);
    let min_lightness = get_lightness(colors::tint_by_fertility(colors::grass_color(1.0), u8::MAX)) + 0.15;
    for hue in (0..=u16::MAX).step_by(64) {
        assert!(get_lightness(colors::species_color(hue)) > min_lightness, "hue {hue}");
    }
}

#[test]
fn gif_has_every_tick_of_a_short_run_and_a_bounded_frame_count_for_a_long_one() {
    for (last_tick, expected_frame_count) in [(0, 1), (9, 10), (1001, 1000 / 8 + 2)] {
        let start = Start::Listed(vec![Placement::at(9, 0)]);
        let setup = Setup { width: 200, height: 1, food: Food::Even(5000), start, ..Setup::default() };
        let mut world = World::Cells(cells::World::new(&setup).unwrap());
        let mut recorder = GifRecorder::new(&world);
        while let World::Cells(board) = &mut world
            && board.tick() < last_tick
        {
            board.run_until(recorder.next_tick().min(last_tick));
            recorder.capture_if_due(&world);
        }
        let decoder = gif::Decoder::new(Cursor::new(recorder.encode_gif(&world).unwrap())).unwrap();
        assert_eq!((decoder.width(), decoder.height()), (600, 3));
        assert_eq!(decoder.into_iter().map(Result::unwrap).count(), expected_frame_count);
    }
}

#[test]
fn png_shows_walls_and_fertility() {
    let text = "world = 'meadow'\nwidth = 4\nheight = 1\nanimals = []\nstart.food = 0\n\
        terrain = { walls = [[1, 0, 0, 0]], fertility = [[1, 0, 1, 3]] }";
    let squares = decode_square_colors(&World::new(&Scenario::from_toml("test", text).unwrap()).unwrap());
    let tint = |fertility| colors::tint_by_fertility(colors::BARE, fertility);
    assert_eq!(squares, [colors::WALL, tint(0), colors::BARE, tint(3)]);
}

#[test]
fn animal_has_the_color_of_its_species() {
    let text = "world = 'animals'\nseed = 1\nwidth = 3\nheight = 1\n[[animals]]\ncode = 'nop'\nx = 1\ny = 0";
    let world = World::new(&Scenario::from_toml("test", text).unwrap()).unwrap();
    let expected = colors::species_color(world.animals().unwrap().episodes()[0].hue);
    let squares = decode_square_colors(&world);
    assert_eq!([squares[0], squares[2]], [colors::BARE; 2]);
    // The palette rounds hues to about two degrees.
    assert!(squares[1].iter().zip(expected).all(|(drawn, exact)| drawn.abs_diff(exact) < 32), "{squares:?}");
}
