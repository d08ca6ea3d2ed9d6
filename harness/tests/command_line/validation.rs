//! `--validate`.

use crate::fixture::{Scratch, expect, passing};

/// SPIR-V allows a plain integer in `UniformConstant`, and Vulkan does not.
const INVALID: &str = "#!amber
SHADER compute main SPIRV-ASM
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%int = OpTypeInt 32 1
%pointer = OpTypePointer UniformConstant %int
%loose = OpVariable %pointer UniformConstant
%main = OpFunction %void None %function
%entry = OpLabel
OpReturn
OpFunctionEnd
END
PIPELINE compute pipeline
  ATTACH main
END
RUN pipeline 1 1 1
";

#[test]
fn an_error_fails_each_case_that_causes_it_and_no_other() {
    let scratch = Scratch::with(&[("valid.amber", &passing())]);
    // By default the layers fall silent after ten errors of a kind.
    (0..12).for_each(|copy| scratch.write(&format!("invalid-{copy}.amber"), INVALID));
    scratch.run(0, "--jobs 1");
    scratch.run(1, "--jobs 1 --validate").says("validation error").says("Pass: 1, Fail: 12");
    assert_eq!(scratch.statuses()[12], "valid.amber@native/lavapipe,Pass");
}

#[test]
fn missing_layers_are_an_error_on_every_api() {
    let scratch = Scratch::with(&[("a.amber", &passing())]);
    for target in ["native", "wgsl"] {
        let mut command = scratch.command(&format!("run . --validate --driver lavapipe --target {target}"));
        let command = command.env("VK_LAYER_PATH", scratch.path("")).env_remove("SHADERPROOF_TOOLS");
        expect(1, command).says("vulkan-validationlayers");
    }
}
