//! The emitters, each with options drawn at random.

use fastrand::Rng;
use shaderproof_translator::back::{Output, cpp, glsl, hlsl, msl, wgsl};
use shaderproof_translator::passes::clamp_indices::Clamping;
use shaderproof_translator::passes::{NameHash, Rewrites};
use shaderproof_translator::{Code, Error, Target, front};

fn one_of<T: Copy>(random: &mut Rng, all: &[T]) -> T {
    all[random.usize(..all.len())]
}

fn rarely(random: &mut Rng) -> bool {
    random.u32(..8) == 0
}

/// Every emitter once, and GLSL's for both APIs.
pub fn all(random: &mut Rng) -> [Target; 8] {
    let (es, version) = match random.bool() {
        true => (true, one_of(random, &[100, 300, 310, 320])),
        false => (false, one_of(random, &[110, 130, 150, 330, 410, 450, 460])),
    };
    let opengl = glsl::Options {
        version: Some(version),
        es: Some(es),
        flatten_uniform_blocks: rarely(random),
        blocks_as_uniforms: rarely(random),
        flatten_varyings: rarely(random),
        separate_shader_objects: rarely(random),
        force_temporaries: rarely(random),
        ..Default::default()
    };
    let hlsl = hlsl::Options {
        shader_model: hlsl::ShaderModel::new(one_of(random, &[30, 40, 50, 51, 60, 62, 66, 68])).unwrap(),
        consumer: one_of(random, &[hlsl::Consumer::Direct3d, hlsl::Consumer::Vulkan, hlsl::Consumer::Glslang]),
        drop_points: true,
        assume_zero_bases: random.bool(),
        flatten_uniform_blocks: rarely(random),
        ..Default::default()
    };
    let msl = msl::Options {
        version: one_of(random, &[None, None, Some(msl::Version::V2_1), Some(msl::Version::V3_2)]),
        platform: one_of(random, &[msl::Platform::MacOs, msl::Platform::Ios]),
        pad_color_outputs: rarely(random),
        flip_y: rarely(random),
        ..Default::default()
    };
    let wgsl = wgsl::Options {
        drop_point_size: true,
        drop_precise: true,
        assume_one_integer_level: random.bool(),
        enable_subgroups: random.bool(),
        flip_y: rarely(random),
        ..Default::default()
    };
    [
        Target::Spirv(Default::default()),
        Target::Glsl(Box::new(glsl::Options::vulkan())),
        Target::Glsl(Box::new(opengl)),
        Target::Hlsl(Box::new(hlsl)),
        Target::Msl(msl),
        Target::Wgsl(wgsl),
        Target::Cpp(cpp::Options { header: cpp::Header::Omitted, ..Default::default() }),
        if random.bool() { Target::Reflection } else { Target::SpirvCrossReflection },
    ]
}

/// The passes to run first, of which there are mostly none.
pub fn rewrites(random: &mut Rng) -> Rewrites {
    if random.u32(..4) != 0 {
        return Rewrites::default();
    }
    Rewrites {
        hash_names: rarely(random).then(NameHash::default),
        emulate_draw_id: rarely(random),
        clamp_indices: one_of(random, &[None, Some(Clamping::Clamp), Some(Clamping::Function)]),
        emulate_precision: rarely(random),
        zero_locals: random.bool(),
        zero_outputs: random.bool(),
        name_structs: rarely(random),
        extract_samplers: rarely(random),
        gather_uniforms: rarely(random),
        relax_nan_checks: rarely(random),
        remove_unused_variables: rarely(random),
        emit_line_directives: rarely(random),
        ..Rewrites::default()
    }
}

/// The SPIR-V that we write must read back.
pub fn check(output: &Output<Code>) {
    if let Code::Words(words) = &output.code
        && let Err(Error::Invalid(fault)) = front::spirv::read(words)
    {
        panic!("unreadable output: {}", fault.message);
    }
}
