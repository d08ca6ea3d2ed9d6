//! Metal takes spirv-cross's MSL, so a stand-in that could not run it would be wrong.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use shaderproof::engine::ShaderCode;
use shaderproof::engine::cpu::compiled::Toolchain;
use shaderproof::route::msl::emulation::TOOLCHAIN;
use shaderproof::route::{Router, Target};
use shaderproof::script::Stage;
use shaderproof_translator::back::msl;
use shaderproof_translator::front::spirv;

use crate::{run, script};

/// spirv-cross writes `!=` for an ordered comparison, which is wrong for a NaN on Metal too. Only that value may differ.
const MISTRANSLATED: (&str, &str) =
    ("nan-compare.amber", "`dst` at byte 0 is 1 (0x00000001); expected 0 (0x00000000); 1 of 7");

/// It leaves the signed overflow in this trap, which MSL does not define.
const OVERFLOWING: &str = "int-literal-top-bit.amber";

static WRAPPING: LazyLock<Toolchain> = LazyLock::new(|| Toolchain {
    flags: [TOOLCHAIN.flags, &["-fno-sanitize=signed-integer-overflow", "-fwrapv"]].concat().leak(),
    ..*TOOLCHAIN
});

#[test]
fn its_msl_for_the_compute_traps_runs() {
    let (mut router, mut count, mut failures) = (Router::new(false), 0, Vec::new());
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases/traps")).unwrap() {
        let path = entry.unwrap().path();
        let script = script(&fs::read_to_string(&path).unwrap());
        let programs = router.route(&script, Target::Native.into(), None, &mut |_| {}).programs.unwrap();
        let shader = &programs[0].shaders[0];
        let (Stage::Compute, ShaderCode::Spirv(words)) = (shader.stage, &shader.code) else { continue };

        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytemuck::cast_slice(words)).unwrap();
        let options = ["--msl", "--msl-version", "30000", "--msl-decoration-binding"];
        let output = Command::new("spirv-cross").arg(file.path()).args(options).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

        let size = msl::emit(spirv::read(words).unwrap(), &Default::default()).unwrap().1.workgroup_size.unwrap();
        let toolchain = if path.ends_with(OVERFLOWING) { &WRAPPING } else { &TOOLCHAIN };
        match run(&script, &String::from_utf8(output.stdout).unwrap(), size, toolchain) {
            Err(message) if !(path.ends_with(MISTRANSLATED.0) && message.contains(MISTRANSLATED.1)) => {
                failures.push(format!("{}: {message}", path.display()));
            }
            _ => count += 1,
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert_eq!(count, 16);
}
