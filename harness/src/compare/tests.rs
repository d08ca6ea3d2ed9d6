//! Probes, tolerances and reference files, on data that no driver made.

use super::*;
use crate::format::Format;
use crate::script::testing::script;
use crate::script::{Action, BufferId, Script};

/// Judges the one check of `script` on these contents of its buffers.
fn judge_on(script: &Script, contents: &[&[u8]]) -> Result<(), String> {
    let check = script.commands.iter().find_map(|command| match &command.action {
        Action::Check(check) => Some(check),
        _ => None,
    });
    judge(script, check.unwrap(), |BufferId(index)| contents[index]).map_err(|mismatch| mismatch.to_string())
}

/// `EXPECT b IDX 0 ...` on a buffer of `values`.
fn values<T: bytemuck::Pod>(kind: &str, values: &[T], expectation: &str) -> Result<(), String> {
    let text = format!("#!amber\nBUFFER b DATA_TYPE {kind} SIZE {} FILL 0\nEXPECT b IDX 0 {expectation}", values.len());
    judge_on(&script(&text), &[bytemuck::cast_slice(values)])
}

/// `EXPECT b IDX ...` on an image of 2x2 texels.
fn pixels(format: &str, texels: [[u8; 4]; 4], expectation: &str) -> Result<(), String> {
    let text = format!("#!amber\nIMAGE b FORMAT {format} DIM_2D WIDTH 2 HEIGHT 2 FILL 0\nEXPECT b IDX {expectation}");
    judge_on(&script(&text), &[texels.as_flattened()])
}

/// `EXPECT a KIND b ...` on two buffers.
fn pair<T: bytemuck::Pod>(kind: &str, first: &[T], second: &[T], expectation: &str) -> Result<(), String> {
    let declaration = format!("DATA_TYPE {kind} SIZE {} FILL 0", first.len());
    let text = format!("#!amber\nBUFFER a {declaration}\nBUFFER b {declaration}\nEXPECT a {expectation}");
    judge_on(&script(&text), &[bytemuck::cast_slice(first), bytemuck::cast_slice(second)])
}

fn image<T: bytemuck::Pod>(format: Format, width: u32, texels: &[T]) -> Output {
    let bytes = bytemuck::cast_slice(texels).to_vec();
    let size = Some([width, (bytes.len() / format.size()) as u32 / width]);
    Output { name: "out".into(), layout: format.layout().clone(), format: Some(format), size, bytes }
}

fn buffer<T: bytemuck::Pod>(format: Format, elements: &[T]) -> Output {
    let mut output = Output { format: None, size: None, ..image(format, 1, elements) };
    output.layout.fields.iter_mut().for_each(|field| field.channel = None);
    output
}

fn against(actual: &Output, expected: &Output, rules: &str) -> Result<(), String> {
    compare(actual, expected, &toml::from_str(rules).unwrap()).map_err(|mismatch| mismatch.to_string())
}

fn floats_agree(actual: f32, expected: f32, rules: &str) -> bool {
    against(&buffer(Format::R32_SFLOAT, &[actual]), &buffer(Format::R32_SFLOAT, &[expected]), rules).is_ok()
}

#[test]
fn a_wrong_value_is_shown_with_its_place_bits_and_rule() {
    assert_eq!(
        values("int32", &[1, -2, 3, 9], "EQ 1 2 3 4").unwrap_err(),
        "`b` at byte 4 is -2 (0xfffffffe); expected 2 (0x00000002); 2 of 4 values are wrong; rule: equal"
    );
    assert!(values("float", &[1.5f32], "TOLERANCE 0.1 EQ 1.0").unwrap_err().ends_with("rule: within 0.1"));
}

#[test]
fn each_relation_holds_on_its_own_side() {
    let table = [("EQ", "-+-"), ("NE", "+-+"), ("LT", "+--"), ("LE", "++-"), ("GT", "--+"), ("GE", "-++")];
    for (relation, row) in table {
        for (actual, mark) in (-1..=1).zip(row.chars()) {
            assert_eq!(values("int32", &[actual], &format!("{relation} 0")).is_ok(), mark == '+');
            assert_eq!(values("float", &[actual as f32], &format!("{relation} 0.0")).is_ok(), mark == '+');
        }
    }
}

#[test]
fn equality_tells_neighbours_apart() {
    assert!(values("float", &[0.1f32], "EQ 0.1").is_ok());
    assert!(values("float", &[0.1f32.next_up()], "EQ 0.1").is_err());
    assert!(values("uint64", &[(1u64 << 60) + 1], "EQ 1152921504606846977").is_ok());
    assert!(values("uint64", &[1u64 << 60], "EQ 1152921504606846977").is_err());
}

#[test]
fn a_margin_is_absolute_or_a_share_of_the_expected_value() {
    for (actual, margin, holds) in [(202, "2", true), (203, "2", false), (196, "2%", true), (195, "2%", false)] {
        assert_eq!(values("int32", &[actual], &format!("TOLERANCE {margin} EQ 200")).is_ok(), holds);
        assert_eq!(values("float", &[actual as f32], &format!("TOLERANCE {margin} EQ 200.0")).is_ok(), holds);
    }
}

#[test]
fn a_nan_or_an_infinity_meets_no_margin() {
    for expectation in ["EQ 1.0", "TOLERANCE 1e30 EQ 1.0", "TOLERANCE 100% EQ 1.0"] {
        for actual in [f32::NAN, f32::INFINITY] {
            assert!(values("float", &[actual], expectation).is_err(), "{actual} {expectation}");
        }
    }
    for relation in ["LT", "LE", "GT", "GE"] {
        assert!(values("float", &[f32::NAN], &format!("{relation} 1.0")).is_err());
    }
    assert!(pair("float", &[f32::NAN], &[1.0], "RMSE_BUFFER b TOLERANCE 1000").is_err());
}

#[test]
fn a_pixel_probe_sees_every_channel_of_its_rectangle_and_no_more() {
    let right = [10, 20, 30, 40];
    for (texel, channel) in (0..4).flat_map(|texel| (0..4).map(move |channel| (texel, channel))) {
        let mut texels = [right; 4];
        texels[texel][channel] += 1;
        let probe = |expectation| pixels("R8G8B8A8_UNORM", texels, expectation);
        let message = probe("0 0 SIZE 2 2 EQ_RGBA 10 20 30 40").unwrap_err();
        assert!(message.contains(&format!("pixel ({}, {})", texel % 2, texel / 2)), "{message}");
        assert_eq!(probe("0 0 SIZE 2 2 EQ_RGB 10 20 30").is_ok(), channel == 3);
        assert_eq!(probe("1 0 SIZE 1 2 EQ_RGBA 10 20 30 40").is_ok(), texel % 2 == 0);
    }
}

#[test]
fn a_pixel_probe_decodes_the_format() {
    assert!(pixels("B8G8R8A8_UNORM", [[1, 2, 3, 4]; 4], "0 0 SIZE 2 2 EQ_RGBA 3 2 1 4").is_ok());
    assert!(pixels("B8G8R8A8_UNORM", [[1, 2, 3, 4]; 4], "0 0 SIZE 2 2 EQ_RGBA 1 2 3 4").is_err());
    assert!(pixels("R8G8B8A8_SRGB", [[188; 4]; 4], "0 0 SIZE 2 2 EQ_RGBA 128 128 128 188").is_ok());
    assert!(pixels("R8G8B8A8_SRGB", [[188; 4]; 4], "0 0 SIZE 2 2 EQ_RGBA 188 188 188 188").is_err());
}

#[test]
fn a_pixel_tolerance_from_one_up_counts_levels() {
    for (red, margin, holds) in [(101, "1", true), (102, "1", false), (102, "0.008", true), (103, "0.008", false)] {
        let expectation = format!("0 0 SIZE 2 2 EQ_RGB 100 0 0 TOLERANCE {margin}");
        assert_eq!(pixels("R8G8B8A8_UNORM", [[red, 0, 0, 0]; 4], &expectation).is_ok(), holds, "{red} {margin}");
    }
}

#[test]
fn two_buffers_are_compared_by_the_measure_asked_for() {
    assert!(pair("int32", &[1, 2], &[1, 2], "EQ_BUFFER b").is_ok());
    assert!(pair("int32", &[1, 2], &[1, 3], "EQ_BUFFER b").unwrap_err().contains("element 1 (byte 4)"));
    // The error is the root of (36 + 64) / 4.
    assert!(pair("int32", &[6, -8, 0, 0], &[0; 4], "RMSE_BUFFER b TOLERANCE 5").is_ok());
    assert!(pair("int32", &[6, -8, 0, 0], &[0; 4], "RMSE_BUFFER b TOLERANCE 4.99").is_err());

    let histograms = |second: [[u8; 4]; 2], limit: f32| {
        pair("vec4<uint8>", &[[0; 4], [64; 4]], &second, &format!("EQ_HISTOGRAM_EMD_BUFFER b TOLERANCE {limit}"))
    };
    assert!(histograms([[64; 4], [0; 4]], 0.0).is_ok());
    // Half of one channel moves a quarter of the range.
    assert!(histograms([[0; 4], [64, 64, 128, 64]], 0.125).is_ok());
    assert!(histograms([[0; 4], [64, 64, 128, 64]], 0.124).is_err());
}

#[test]
fn exact_means_the_same_bits_or_two_nans() {
    assert!(!floats_agree(1.0f32.next_up(), 1.0, ""));
    assert!(!floats_agree(-0.0, 0.0, ""));
    assert!(floats_agree(f32::NAN, -f32::NAN, ""));
}

#[test]
fn ulps_count_across_zero_and_never_reach_an_infinity() {
    assert!(floats_agree(1.0f32.next_up(), 1.0f32.next_down(), "ulp = 2"));
    assert!(!floats_agree(1.0f32.next_up(), 1.0f32.next_down(), "ulp = 1"));
    assert!(floats_agree(0.0f32.next_up(), 0.0f32.next_down(), "ulp = 2"));
    assert!(!floats_agree(1.0, -1.0, "ulp = 1000000"));
    for special in [f32::INFINITY, f32::NAN] {
        assert!(!floats_agree(special, f32::MAX, "ulp = 1000000000\nabsolute = 1e18"));
        assert!(!floats_agree(f32::MAX, special, "ulp = 1000000000\nabsolute = 1e18"));
    }
}

#[test]
fn absolute_is_in_the_units_that_a_shader_sees() {
    assert!(floats_agree(1.25, 1.0, "absolute = 0.25") && !floats_agree(0.7, 1.0, "absolute = 0.25"));
    let [ten, eleven] = [10u8, 11].map(|level| image(Format::R8_UNORM, 1, &[level]));
    assert!(against(&ten, &eleven, "absolute = 0.004").is_ok() && against(&ten, &eleven, "ulp = 1").is_ok());
    assert!(against(&ten, &eleven, "absolute = 0.003").is_err());
    let [ten, eleven] = [10, 11].map(|value| buffer(Format::R32_SINT, &[value]));
    assert!(against(&ten, &eleven, "absolute = 1").is_ok());
    assert!(against(&ten, &eleven, "absolute = 0.9\nulp = 5").is_err());
}

#[test]
fn only_an_image_may_have_differing_pixels() {
    let texels = [0u8, 0, 0, 0, 0, 9, 0, 9, 0, 0];
    let (actual, expected) = (image(Format::R8_UNORM, 5, &texels), image(Format::R8_UNORM, 5, &[0u8; 10]));
    assert!(against(&actual, &expected, "differing-pixels = 2").is_ok());
    assert!(against(&actual, &expected, "differing-percent = 20").is_ok());
    assert!(against(&actual, &expected, "differing-percent = 19").is_err());
    assert_eq!(
        against(&actual, &expected, "differing-pixels = 1").unwrap_err(),
        "`out` at pixel (0, 1) is red 9 (0x09); expected red 0 (0x00); 2 of 5x2 pixels differ; \
         rule: differing-pixels = 1"
    );
    let (actual, expected) = (buffer(Format::R8_UINT, &texels), buffer(Format::R8_UINT, &[0u8; 10]));
    assert!(against(&actual, &expected, "differing-pixels = 10").is_err());
}

#[test]
fn flip_forgives_a_faint_change_of_colour_and_none_of_alpha() {
    let plain = |texel: [u8; 4]| image(Format::R8G8B8A8_UNORM, 16, &[texel; 256]);
    let grey = plain([100, 100, 100, 255]);
    assert!(against(&plain([101, 100, 100, 255]), &grey, "flip = 0.1").is_ok());
    assert!(against(&plain([200, 0, 0, 255]), &grey, "flip = 0.1").unwrap_err().contains("mean FLIP error"));
    assert!(against(&plain([100, 100, 100, 0]), &grey, "flip = 0.1").is_err());
    let [near, far] = [100u16, 101].map(|depth| image(Format::D16_UNORM, 1, &[depth]));
    assert!(against(&near, &far, "flip = 1").is_err());
}

#[test]
fn no_tolerance_excuses_another_size() {
    let (wide, tall) = (image(Format::R8_UNORM, 2, &[0u8; 2]), image(Format::R8_UNORM, 1, &[0u8; 2]));
    let message = against(&wide, &tall, "differing-percent = 100").unwrap_err();
    assert_eq!(message, "`out` has 2x1 pixels, but its reference has 1x2 pixels");
}

#[test]
fn a_tolerance_must_be_a_number_in_range() {
    for rules in
        ["absolute = -1", "absolute = nan", "absolute = inf", "flip = 2", "differing-percent = 101", "ulp = -1"]
    {
        assert!(toml::from_str::<Tolerance>(rules).is_err(), "{rules}");
    }
}

#[test]
fn a_reference_file_loses_nothing_in_any_format() {
    let noise: Vec<_> = (0..2048u64).map(|index| xxhash_rust::xxh3::xxh3_64(&index.to_le_bytes())).collect();
    for &format in Format::ALL.iter().filter(|format| format.aspects().len() == 1) {
        let output = image(format, 32, &bytemuck::cast_slice::<_, u8>(&noise)[..512 * format.size()]);
        let read = output.decode_like(&output.encode().unwrap()).unwrap_or_else(|error| panic!("{format}: {error}"));
        assert_eq!((read.size, read.hash()), (output.size, output.hash()), "{format}");
    }
}

#[test]
fn the_text_format_stays_as_it_is() {
    let output = image(Format::R32G32_SFLOAT, 2, &[0.1, -0.0, f32::INFINITY, f32::from_bits(0x7fc0_0001)]);
    let text = "shaderproof-reference 1\ntype sfloat32 sfloat32\nsize 2 1\n0.1 -0.0\ninf 0x7fc00001\n";
    assert_eq!(output.encode().unwrap(), text.as_bytes());
    let saved_on_windows = format!("\u{FEFF}{}\r\n", text.replace('\n', " \r\n"));
    assert_eq!(output.decode_like(saved_on_windows.as_bytes()).unwrap(), output);
}

#[test]
fn a_damaged_text_reference_gives_its_line() {
    let output = buffer(Format::R8_UINT, &[1u8, 2]);
    for (body, line) in [
        ("type sint8\nsize 2\n1\n2", 2),
        ("type uint8\nsize two\n1\n2", 3),
        ("type uint8\nsize 2\n1", 3),
        ("type uint8\nsize 2\n1\n2\n3", 3),
        ("type uint8\nsize 4000000000 4000000000\n1", 3),
        ("type uint8\nsize 2\n1 1\n2", 4),
        ("type uint8\nsize 2\n1\n258", 5),
        ("type uint8\nsize 2\n1\n2.4", 5),
    ] {
        let error = output.decode_like(format!("shaderproof-reference 1\n{body}").as_bytes()).unwrap_err();
        assert!(error.to_string().starts_with(&format!("line {line}: ")), "{body}: {error}");
    }
}

#[test]
fn a_colour_that_the_format_cannot_hold_is_not_rounded_away() {
    let file = image(Format::R8G8B8A8_UNORM, 1, &[[7u8, 7, 8, 255]]).encode().unwrap();
    let error = image(Format::R8_UNORM, 1, &[7u8]).decode_like(&file).unwrap_err();
    assert_eq!(error.to_string(), "pixel (0, 0) has a colour that R8_UNORM cannot hold");
}

#[test]
fn padding_is_neither_hashed_nor_compared() {
    let [first, second] = [0x0012_3456u32, 0xff12_3456].map(|word| image(Format::X8_D24_UNORM_PACK32, 1, &[word]));
    assert_eq!(first.hash(), second.hash());
    assert!(against(&first, &second, "").is_ok());
}

#[test]
fn a_mismatch_leaves_both_images_and_their_difference() {
    let [actual, expected] = [[5u8, 0], [5, 255]].map(|texels| image(Format::R8_UNORM, 2, &texels));
    let files = compare(&actual, &expected, &Tolerance::default()).unwrap_err().artifacts();
    let names: Vec<_> = files.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["out.actual.png", "out.expected.png", "out.difference.png"]);
    assert_eq!([0, 1].map(|index| actual.decode_like(&files[index].1).unwrap()), [actual, expected]);
    assert_eq!(*image::load_from_memory(&files[2].1).unwrap().into_rgb8(), [0, 0, 0, 255, 255, 0]);
}

#[test]
fn an_output_cannot_name_a_file_outside_its_folder() {
    assert_eq!(Output { name: "../a b".into(), ..buffer(Format::R8_UINT, &[0u8]) }.file_name(), "%2E.%2Fa%20b.txt");
}

#[test]
fn a_huge_output_is_not_saved_as_text() {
    let files = |texels: usize| Mismatch::alone(&image(Format::R32_UINT, 1024, &vec![0u32; texels])).artifacts().len();
    assert_eq!([files(1024), files(LARGEST_AS_TEXT / 4 + 1024)], [1, 0]);
}
