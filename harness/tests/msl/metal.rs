//! As much of the way to Metal as can be checked without it.

use shaderproof::engine::{ShaderCode, WgpuCode};
use shaderproof::route::{Api, Router, Target};
use shaderproof_translator::back::msl::Version;

use crate::{build, script};

const CASE: &str = "#!amber
SHADER vertex vs GLSL
#version 450
layout(set = 1, binding = 7) uniform Shift { vec4 shift; };
layout(location = 0) out vec4 place;
void main() { gl_Position = place = shift; gl_PointSize = 1.0; }
END
SHADER fragment fs GLSL
#version 450
layout(push_constant) uniform Pushed { float scale; };
layout(set = 0, binding = 3) uniform sampler2D picture;
layout(set = 0, binding = 5) uniform Tint { float tint; };
layout(location = 0) in vec2 place;
layout(location = 0) out float color;
void main() { color = texture(picture, place).x * scale * tint; }
END
BUFFER frame FORMAT R8G8B8A8_UNORM
PIPELINE graphics p
ATTACH vs
ATTACH fs
BIND BUFFER frame AS color LOCATION 0
END
RUN p DRAW_RECT POS 0 0 SIZE 1 1
";

#[test]
fn functions_take_their_arguments_where_wgpu_puts_them() {
    assert_eq!(Target::Msl.on(Api::Metal), Some(Target::MslOnMetal));
    let programs =
        Router::new(false).route(&script(CASE), Target::MslOnMetal.into(), None, &mut |_| {}).programs.unwrap();
    let expected = [
        &["Shift& shift [[buffer(1)]]", "float2 place [[user(locn0)]]"][..],
        &[
            "Pushed& pushed [[buffer(0)]]",
            "Tint& tint [[buffer(1)]]",
            "[[texture(0)]]",
            "[[sampler(0)]]",
            "float4 color",
        ],
    ];
    for (shader, parts) in programs[0].shaders.iter().zip(expected) {
        let ShaderCode::Wgpu(module) = &shader.code else { panic!("it is not for wgpu") };
        let WgpuCode::Msl(code) = &module.code else { panic!("it is not MSL") };
        assert!(parts.iter().all(|part| code.contains(part)) && !code.contains("point_size"), "{code}");
        build(code, Version::V1_2).unwrap();
    }
}
