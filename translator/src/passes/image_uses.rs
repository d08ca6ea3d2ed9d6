//! Finds out what a module does with each of its images and samplers, through any calls.

use crate::ir::{Immediate, Module, Op, Table, Value};

bitflags::bitflags! {
    /// What is done with an image or a sampler.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ImageUse: u8 {
        /// A storage image or an input attachment is read.
        const READ = 1;
        /// A storage image is written.
        const WRITTEN = 1 << 1;
        /// It takes part in atomic operations, which also read and write.
        const ATOMIC = 1 << 2;
        /// It takes part in a comparison of depth.
        const COMPARED = 1 << 3;
        /// Its level of detail is asked for.
        const LEVEL_ASKED = 1 << 4;
    }
}

/// The uses of each module-scope variable and parameter, in the code that the entry points reach.
pub fn image_uses(module: &Module) -> Table<Value, ImageUse> {
    let mut uses = Table::default();
    // A function comes after those that it calls, so their parameters are known by then.
    for function in module.reachable_functions() {
        module.walk(module[function].body, &mut |value| {
            let operands = module.operands(value);
            let how = match (module[value].op, module[value].immediate) {
                (Op::Call, Immediate::Function(callee)) => {
                    let pairs = module.instructions(module[callee].parameters).zip(operands);
                    return pairs.for_each(|(parameter, &argument)| note(module, argument, uses[parameter], &mut uses));
                }
                (Op::ImageRead, _) => ImageUse::READ,
                (Op::ImageQueryLod, _) => ImageUse::LEVEL_ASKED,
                (Op::ImageWrite, _) => ImageUse::WRITTEN,
                (Op::TexelPointer, _) => ImageUse::READ | ImageUse::WRITTEN | ImageUse::ATOMIC,
                _ if module.image_arguments(value).is_some_and(|it| it.reference.is_some()) => ImageUse::COMPARED,
                _ => return,
            };
            note(module, operands[0], how, &mut uses);
        });
    }
    uses
}

fn note(module: &Module, handle: Value, how: ImageUse, uses: &mut Table<Value, ImageUse>) {
    uses[module.root(handle)] |= how;
    if module[handle].op == Op::SampledImage {
        uses[module.root(module.operands(handle)[1])] |= how;
    }
}
