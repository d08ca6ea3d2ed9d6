//! Specialization constants, and the workgroup sizes that depend on them.

use rspirv::spirv::{BuiltIn, Decoration};

use super::Printer;
use crate::Feature;
use crate::back::glsl::extensions::Extension::EXT_spirv_intrinsics;
use crate::back::glsl::gates;
use crate::back::text::{Expressions, MACRO, Precedence, Reach, fixed_macros};
use crate::ir::{Block, Immediate, Module, Op, Type, Value};

/// The constant or specialization constant behind each axis of the workgroup size, unless one is computed.
pub(super) fn plain_workgroup_size(module: &Module) -> Option<[Value; 3]> {
    let size = module.entry_points[0].workgroup_size?.map(|mut axis| {
        while matches!(module[axis].op, Op::Bitcast | Op::CopyLogical) {
            axis = module.operands(axis)[0];
        }
        axis
    });
    size.iter().all(|&axis| matches!(module[axis].op, Op::Constant | Op::SpecializationConstant)).then_some(size)
}

impl Printer<'_> {
    pub(super) fn specialization_constants(&mut self) {
        let module = self.module;
        let mut declared = rustc_hash::FxHashMap::<u32, Value>::default();
        for value in module.instructions(Block::MODULE) {
            let Immediate::SpecializationId(id) = module[value].immediate else {
                self.module_constant(value);
                continue;
            };
            if !self.dialect().is_vulkan {
                self.macro_constant(value, id, *declared.entry(id).or_insert(value));
                continue;
            }
            // GLSL declares each ID once, apart from its use as a workgroup size.
            let is_twin = |other: Value| other != value && module[other].immediate == module[value].immediate;
            let axis = plain_workgroup_size(module).and_then(|size| size.iter().position(|&axis| axis == value));
            let axis =
                axis.filter(|_| module.type_of(value) == Type::U32 && module.instructions(Block::MODULE).any(is_twin));
            let first = if axis.is_some() { value } else { *declared.entry(id).or_insert(value) };
            self.require_same_default(first, value);
            self.aside(|this| {
                if first == value && axis.is_none() {
                    this.push("layout(constant_id = ");
                    this.integer(id);
                    this.push(") ");
                }
                this.push("const ");
                this.declaration(module.type_of(value), |this| this.name(value));
                this.push(" = ");
                match axis {
                    Some(axis) => this.out.extend(["gl_WorkGroupSize.", ["x", "y", "z"][axis]]),
                    None => {
                        this.operand(if first == value { module.operands(value)[0] } else { first }, Precedence::Any)
                    }
                }
                this.push(";\n");
            });
        }
    }

    fn require_same_default(&mut self, first: Value, other: Value) {
        if self.module.operands(first) != self.module.operands(other) {
            self.refuse(Feature::Other("specialization constants of one ID with different types or defaults"));
        }
    }

    /// In OpenGL a macro stands for the constant, which an application may define before it compiles the text.
    fn macro_constant(&mut self, value: Value, id: u32, first: Value) {
        self.require_same_default(first, value);
        self.aside(|this| {
            this.push("const ");
            this.declaration(this.module.type_of(value), |this| this.name(value));
            this.out.extend([" = ", MACRO]);
            this.integer(id);
            this.push(";\n");
        });
    }

    pub(super) fn specialization_macros(&mut self) {
        let module = self.module;
        for value in
            module.instructions(Block::MODULE).filter(|_| !self.lowered.needs.dialect.is_vulkan).collect::<Vec<_>>()
        {
            if let Immediate::SpecializationId(id) = module[value].immediate {
                self.push(&format!("#ifndef {MACRO}{id}\n#define {MACRO}{id} "));
                self.operand(module.operands(value)[0], Precedence::Postfix);
                self.push("\n#endif\n");
            }
        }
        self.text.push(&fixed_macros(&self.lowered.fixed_ids));
    }

    /// A layout takes no expression, so a computed size is SPIR-V's built-in. It counts only if `main` names it.
    pub(super) fn computed_workgroup_size(&mut self) {
        let module = self.module;
        let Some(size) = module.entry_points[0].workgroup_size.filter(|_| plain_workgroup_size(module).is_none())
        else {
            return;
        };
        if size.iter().any(|&axis| self.variable_constants[axis]) {
            self.refuse(Feature::Other("a workgroup size that is this expression of specialization constants"));
        }
        if !self.dialect().is_vulkan {
            self.lowered.needs.feature(&gates::COMPUTED_SIZES);
            return self.aside(|this| {
                for (axis, before) in
                    size.into_iter().zip(["layout(local_size_x = ", ", local_size_y = ", ", local_size_z = "])
                {
                    this.push(before);
                    this.operand(axis, Precedence::Any);
                }
                this.push(") in;\n");
            });
        }
        let name = self.namer.fresh("workgroup_size", Reach::Module);
        self.require(EXT_spirv_intrinsics);
        self.aside(|this| {
            this.push(&format!(
                "spirv_decorate({}, {}) const uvec3 ",
                Decoration::BuiltIn as u32,
                BuiltIn::WorkgroupSize as u32
            ));
            this.identifier(name);
            this.call(" = uvec3", &size);
            this.push(";\n");
        });
        self.indent();
        self.identifier(name);
        self.push(";\n");
    }
}
