//! Reflection, as the JSON that users read.

use serde_json::{Value, json};
use shaderproof_translator::Target;
use shaderproof_translator::ir::text;

fn reflect(source: &str) -> Value {
    let output = Target::Reflection.emit(text::parse(source).unwrap()).unwrap();
    serde_json::from_slice(output.code.as_bytes()).unwrap()
}

/// One field of each item of a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn resources_have_their_descriptor_types_and_access() {
    let reflection = reflect(
        "struct $Plain block { u32 offset(0) }
         struct $Fixed block { u32 offset(0) non_writable, u32 offset(4) non_writable }
         struct $Mixed block { u32 offset(0) non_writable, u32 offset(4) }
         global %a: uniform $Plain
         global %b: storage $Fixed counter_buffer(%c)
         global %c: storage [$Mixed; 2]
         global %d: uniform_constant sampled_image<D2, f32>
         global %e: uniform_constant image<D2, f32>
         global %f: uniform_constant sampler
         global %g: uniform_constant image<D2, f32, storage, Rgba8> non_readable
         global %h: uniform_constant sampled_image<Buffer, f32>
         global %i: uniform_constant image<Buffer, u32, storage, R32ui> non_readable non_writable
         global %j: uniform_constant image<Subpass, f32, storage>
         global %hidden: private u32",
    );
    let resources = &reflection["resources"];
    let kinds = "uniform_buffer storage_buffer storage_buffer combined_image_sampler sampled_image sampler \
                 storage_image uniform_texel_buffer storage_texel_buffer input_attachment";
    let accesses = "read_only read_only read_write read_only read_only read_only write_only read_only none read_only";
    assert_eq!(column(resources, "kind"), kinds.split(' ').collect::<Value>());
    assert_eq!(column(resources, "access"), accesses.split(' ').collect::<Value>());
    assert_eq!(resources[1]["counter_buffer"], 2);
    assert_eq!(resources[2]["type"], json!({ "kind": "struct", "index": 2, "array": [{ "length": { "value": 2 } }] }));
}

#[test]
fn blocks_have_their_declared_layout() {
    let reflection = reflect(
        "%count = SpecializationConstant 3 id(5)
         struct $Light { colour: f32x3 offset(0), turn: f32x2x3 offset(16) row_major(16) }
         struct $Lights block { fixed: [$Light; %count stride(64)] offset(0), rest: [u16 stride(2)] offset(200) }
         global %lights: storage $Lights set(1) binding(4)",
    );
    let [light, lights] = [0, 1].map(|index| &reflection["structs"][index]);
    assert_eq!(
        light["members"][1],
        json!({
            "name": "turn",
            "type": { "kind": "numeric", "scalar": "f32", "rows": 3, "columns": 2 },
            "offset": 16,
            "size": 48,
            "matrix": { "stride": 16, "row_major": true },
        })
    );
    assert_eq!([&light["size"], &lights["size"]], [64, 200]);
    assert_eq!(column(&lights["members"], "size"), json!([192, 0]));
    let length = json!({ "value": 3, "is_specialized": true, "specialization_id": 5 });
    assert_eq!(lights["members"][0]["type"]["array"], json!([{ "length": length, "stride": 64 }]));
    assert_eq!(lights["members"][1]["type"]["array"], json!([{ "length": null, "stride": 2 }]));
    assert_eq!([&reflection["resources"][0]["set"], &reflection["resources"][0]["binding"]], [1, 4]);
}

#[test]
fn use_follows_calls_from_each_entry_point() {
    let reflection = reflect(
        r#"struct $Push block { first: f32 offset(0), second: f32x2 offset(8) }
           global %push: push_constant $Push
           global %used: uniform_constant sampler
           global %unused: uniform_constant sampler
           entry Vertex "part" @part
           entry Fragment "whole" @whole
           function @part() {
               %second = Access %push, 1
           }
           function @whole() {
               Call @helper
           }
           function @helper() {
               %all = Load %push
               %sampler = Load %used
           }
           function @uncalled() {
               %sampler = Load %unused
           }"#,
    );
    assert_eq!(column(&reflection["resources"], "used_by"), json!([[1], []]));
    let (first, second) =
        (json!({ "member": 0, "offset": 0, "size": 4 }), json!({ "member": 1, "offset": 8, "size": 8 }));
    assert_eq!(column(&reflection["push_constants"][0]["uses"], "active_ranges"), json!([[second], [first, second]]));
}

#[test]
fn varyings_say_which_arrays_count_vertices() {
    let reflection = reflect(
        r#"global %corner: input [f32; 3] location(1) component(2) medium_precision
           global %weights: input [f32; 3] location(2) patch
           global %levels: input [f32; 4] built_in(TessLevelOuter)
           global %out: output [f32; 3] location(0)
           entry TessellationEvaluation "main" @main interface(%out, %levels, %weights, %corner) Triangles
           function @main() {
               %all = Load %weights
           }"#,
    );
    let (entry, inputs) = (&reflection["entry_points"][0], &reflection["entry_points"][0]["inputs"]);
    assert_eq!(entry["modes"], json!(["Triangles"]));
    assert_eq!(column(inputs, "is_arrayed_by_vertex"), json!([true, false, false]));
    assert_eq!(column(inputs, "is_used"), json!([false, true, false]));
    assert_eq!(column(inputs, "qualifiers"), json!([["medium_precision"], ["patch"], null]));
    assert_eq!(column(&entry["outputs"], "is_arrayed_by_vertex"), json!([false]));
}

#[test]
fn specialization_constants_keep_their_exact_defaults() {
    let reflection = reflect(
        r#"%width = SpecializationConstant 8u id(0)
           %low = SpecializationConstant i16(-2) id(1)
           %infinite = SpecializationConstant f32(0x7f800000) id(2)
           %on = SpecializationConstant true id(3)
           %height = IAdd %width, 1u
           entry Compute "main" @main workgroup_size(%width, %height, 2u)
           function @main() {}"#,
    );
    let constants = &reflection["specialization_constants"];
    assert_eq!(column(constants, "default"), json!([8, -2, null, true]));
    assert_eq!(column(constants, "default_bits"), json!([8, 0xfffe, 0x7f80_0000, 1]));
    assert_eq!(column(&reflection["entry_points"][0]["workgroup_size"], "value"), json!([8, 9, 2]));
}

#[test]
fn an_array_that_an_expression_sizes_has_its_default_length() {
    let reflection = reflect(
        "%count = SpecializationConstant 3 id(5)
         %twice = IMul %count, 2
         struct $Data block { list: [f32; %twice stride(4)] offset(8) }
         global %data: storage $Data binding(0)",
    );
    let data = &reflection["structs"][0];
    assert_eq!(data["members"][0]["type"]["array"][0]["length"], json!({ "value": 6, "is_specialized": true }));
    assert_eq!(data["size"], 32);
}
