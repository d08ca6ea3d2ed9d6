//! The start of the text. It depends on all the rest, so it is made last.

use super::Printer;
use crate::back::glsl::extensions::Extension::{self, *};
use crate::back::glsl::{Resource, ResourceKind, gates};
use crate::ir::{Scalar, Stage};

/// OpenGL's `gl_InstanceID` does not count from the first instance. The name is the one that SPIRV-Cross gave it.
const BASE_INSTANCE: &str = "SPIRV_Cross_BaseInstance";

const ES_100_PRECISION: &str = "\
#ifdef GL_FRAGMENT_PRECISION_HIGH
precision highp float;
precision highp int;
#else
precision mediump float;
#endif
";

/// The extension that has a scalar.
const fn extension(scalar: Scalar) -> Option<Extension> {
    Some(match scalar {
        Scalar::I8 | Scalar::U8 => EXT_shader_explicit_arithmetic_types_int8,
        Scalar::I16 | Scalar::U16 => EXT_shader_explicit_arithmetic_types_int16,
        Scalar::I64 | Scalar::U64 => EXT_shader_explicit_arithmetic_types_int64,
        Scalar::F16 => EXT_shader_explicit_arithmetic_types_float16,
        Scalar::BF16 => EXT_bfloat16,
        Scalar::E4M3 => EXT_float_e4m3,
        Scalar::E5M2 => EXT_float_e5m2,
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn header(&mut self) -> String {
        let (dialect, start) = (self.dialect(), self.out.len());
        let has_memory_model = self.module.vulkan_memory_model && dialect.is_vulkan;
        if has_memory_model {
            self.require(KHR_memory_scope_semantics);
            self.push("#pragma use_vulkan_memory_model\n");
        }
        if self.lowered.enables_draw_buffers {
            self.push("#ifdef GL_EXT_draw_buffers\n#extension GL_EXT_draw_buffers : enable\n#endif\n");
        }
        self.base_instance();
        match (dialect.is_es && self.lowered.stage == Stage::Fragment, dialect.is_legacy()) {
            (true, true) => self.push(ES_100_PRECISION),
            (true, false) => self.push("precision highp float;\nprecision highp int;\n"),
            _ => {}
        }
        self.specialization_macros();
        self.stage_layouts();
        self.note_types_and_operations();

        let needs = &mut self.lowered.needs;
        needs.require((needs.is_compatibility && dialect.version == 140).then_some(ARB_compatibility));
        let is_separable = self.lowered.options.separate_shader_objects && !dialect.is_es && !dialect.is_vulkan;
        needs.require((is_separable && dialect.version < 410).then_some(ARB_separate_shader_objects));
        let profile = match dialect.version {
            101.. if dialect.is_es => " es\n",
            150.. if needs.is_compatibility => " compatibility\n",
            _ => "\n",
        };
        let mut header = String::with_capacity(self.declarations.len() + 256);
        header.extend(["#version ", itoa::Buffer::new().format(dialect.version), profile]);
        self.interface.extensions = self.lowered.needs.extensions.iter().map(Extension::name).collect();
        self.interface.extensions.iter().for_each(|name| header.extend(["#extension GL_", name, " : require\n"]));
        self.lowered.options.extensions.iter().for_each(|name| header.extend(["#extension ", name, " : require\n"]));
        header.push_str(&self.out[start..]);
        self.out.truncate(start);
        header
    }

    fn base_instance(&mut self) {
        if !self.uses_base_instance {
            return;
        }
        let uniform = format!("uniform int {BASE_INSTANCE};\n");
        if self.dialect().can(&gates::DRAW_PARAMETERS) {
            let name = "GL_ARB_shader_draw_parameters";
            let built_in = format!("#extension {name} : enable\n#define {BASE_INSTANCE} gl_BaseInstanceARB\n");
            self.push(&format!("#ifdef {name}\n{built_in}#else\n{uniform}#endif\n"));
        } else {
            self.push(&uniform);
        }
        self.lowered.resources.push(Resource {
            name: BASE_INSTANCE.to_owned(),
            source_name: "gl_BaseInstance".to_owned(),
            kind: ResourceKind::Uniform,
            source: None,
            sampler: None,
            is_push_constants: false,
            count: 1,
            unit: None,
            is_unit_declared: false,
        });
    }

    fn note_types_and_operations(&mut self) {
        let needs = &mut self.lowered.needs;
        for scalar in self.scalars.iter() {
            match scalar {
                Scalar::F64 => needs.feature(&gates::DOUBLES),
                Scalar::I64 | Scalar::U64 if !needs.dialect.is_vulkan => needs.feature(&gates::LONGS),
                _ => needs.require(extension(scalar)),
            }
        }
        gates::OPERATIONS.iter().for_each(|(ops, gate)| needs.feature_if(self.ops.intersects(ops), gate));
    }
}
