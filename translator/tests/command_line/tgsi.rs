//! TGSI input and `--to tgsi`.

use crate::Folder;

const VERTEX: &str = "VERT\nDCL IN[0]\nDCL SV[0], INSTANCEID\nDCL OUT[0], COLOR\nDCL CONST[1][0]\n  \
    0: UCMP OUT[0], SV[0].xxxx, IN[0], CONST[1][0]\n  1: END\n";
const FRAGMENT: &str = "FRAG PROPERTY FS_COORD_ORIGIN LOWER_LEFT PROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1
    DCL IN[0], POSITION DCL IN[1], CLIPDIST DCL OUT[0], COLOR ADD OUT[0], IN[0], IN[1] END";

#[test]
fn it_is_known_by_its_name_or_its_start() {
    let folder = Folder::new();
    folder.write("a.vert.tgsi", VERTEX.to_lowercase());
    assert_eq!(folder.succeeds("a.vert.tgsi --to tgsi"), VERTEX);
    assert_eq!(folder.run("- --to tgsi", VERTEX.as_bytes()).stdout, VERTEX.as_bytes());
    folder.succeeds("a.vert.tgsi --to spirv --out-dir out");
    assert!(folder.succeeds("out/a.vert.spv --to ir").contains("entry Vertex \"main\""));
    folder.write("bad.tgsi", "FRAG\n\n  0: FOO\n");
    folder.fails("bad.tgsi --check", "bad.tgsi:3:6: error: unknown opcode `FOO`");
}

#[test]
fn the_options_stand_for_pipeline_state() {
    let folder = Folder::new();
    folder.write("v.tgsi", VERTEX);
    folder.write("f.tgsi", FRAGMENT);
    folder.write("c.tgsi", "COMP DCL MEMORY[0], SHARED DCL SV[0], BLOCK_ID STORE MEMORY[0].x, SV[0], SV[0] END");
    for (arguments, by_default, with_option) in [
        ("v.tgsi --tgsi-varyings GENERIC[9],COLOR", "location = 24) out", "location = 1) out"),
        ("v.tgsi --tgsi-attributes int", "in vec4", "in ivec4"),
        ("v.tgsi --tgsi-first-binding 4", "binding = 33", "binding = 5"),
        ("v.tgsi --tgsi-first-instance 7", "gl_BaseInstance", "gl_InstanceIndex - 7"),
        ("f.tgsi --tgsi-color-buffers float,uint", "out vec4 target0", "out uvec4 target1"),
        ("f.tgsi --tgsi-framebuffer-height 64", "framebuffer.height - gl_FragCoord.y", "64.0 - gl_FragCoord.y"),
        ("f.tgsi --tgsi-input-distances 1 2", "gl_ClipDistance[4]", "gl_CullDistance[2]"),
        ("c.tgsi --tgsi-shared-memory 64", "memory[8192]", "memory[16]"),
    ] {
        let [plain, changed] =
            [&arguments[..6], arguments].map(|it| folder.succeeds(&format!("{it} --to vulkan-glsl")));
        assert!(plain.contains(by_default) && !plain.contains(with_option), "{arguments}\n{plain}");
        assert!(changed.contains(with_option), "{arguments}\n{changed}");
    }
}

#[test]
fn no_option_is_ignored() {
    let folder = Folder::new();
    folder.write("v.tgsi", VERTEX);
    folder.fails("a.spv --to tgsi", "only TGSI can be written as TGSI");
    folder.fails("a.spv --to ir --tgsi-first-binding 1", "it is not TGSI");
    folder.fails("v.tgsi --to tgsi --clamp-colors", "takes no --clamp-colors");
    folder.fails("v.tgsi --to tgsi --stage frag", "the only entry point");
    folder.fails("v.tgsi --spec webgl", "it is not GLSL");
    folder.fails("v.tgsi --tgsi-varyings FOG", "v.tgsi:4:1: error: COLOR has no location");
    folder.fails("v.tgsi --tgsi-varyings COLOUR", "unknown semantic `COLOUR`");
}
