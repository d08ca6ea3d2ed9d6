//! Gives each variable its place, and each input and output its slots.

use shaderproof_translator::ir::{Contents, Decorations, EntryPoint, Qualifiers, Space, Type, TypeKind, Value};

use super::layout::Laid;
use super::pointers::Pointer;
use super::{Compiled, Compiler};
use crate::engine::cpu::interpreter::code::{Action, Binding, BindingKind, Region, Register};
use crate::engine::cpu::{Slot, Varying};
use crate::engine::lacks;

/// The most cells of workgroup memory: 256 KiB of 32-bit scalars, four times what a GPU has.
const MAX_CELLS: usize = 1 << 16;

impl Compiler<'_> {
    /// What a variable or a parameter points to, at `offset` in its region.
    pub(super) fn laid(&self, variable: Value, offset: u64) -> Laid {
        let module = self.module;
        let is_shared_block =
            |value| module.space(value) == Some(Space::Workgroup) && module.types.is_block(module.pointee(value));
        let region = match module.space(variable) {
            Some(Space::Function | Space::Private | Space::Input | Space::Output) => Region::Registers,
            Some(Space::Workgroup) if module.globals().any(|global| is_shared_block(global.value)) => {
                Region::SharedBytes
            }
            Some(Space::Workgroup) => Region::SharedScalars,
            _ => Region::Descriptors,
        };
        Laid { region, ty: module.pointee(variable), matrix: None, offset }
    }

    /// Places a variable in registers.
    pub(super) fn in_registers(&mut self, variable: Value) -> Compiled<(Pointer, Register)> {
        let count = self.check_size(self.module.pointee(variable))?;
        let first = self.allocate(count);
        Ok((Pointer { laid: self.laid(variable, first.0.into()), base: Register::ZERO, bound: None }, first))
    }

    /// Places a module-scope variable, when it is first used.
    pub(super) fn global(&mut self, variable: Value) -> Compiled<Pointer> {
        let (module, mut laid) = (self.module, self.laid(variable, 0));
        let global = module.global(variable).ok_or_else(|| lacks(format!("pointers from {}", module[variable].op)))?;
        let size = match laid.region {
            Region::Descriptors => return self.resource(variable, laid, &global.decorations),
            Region::Registers => {
                let (pointer, first) = self.in_registers(variable)?;
                self.globals.push((variable, first));
                return Ok(pointer);
            }
            Region::SharedBytes => module.declared_size(laid.ty, None) as usize,
            Region::SharedScalars => {
                laid.offset = self.code.cells as u64;
                self.count(laid.ty)
            }
        };
        let cells = laid.offset as usize..size.saturating_add(laid.offset as usize);
        if cells.end > MAX_CELLS {
            return Err(lacks(format!("more than {MAX_CELLS} scalars of workgroup memory")));
        }
        self.code.cells = self.code.cells.max(cells.end);
        self.code.zeroed_cells.extend(global.initializer.map(|_| cells));
        Ok(Pointer { laid, base: Register::ZERO, bound: None })
    }

    fn resource(&mut self, variable: Value, laid: Laid, decorations: &Decorations) -> Compiled<Pointer> {
        let (module, space) = (self.module, self.module.space(variable));
        let kind = match module.types.kind(module.types.innermost(laid.ty)) {
            TypeKind::Image(_) if space == Some(Space::UniformConstant) => BindingKind::Image,
            TypeKind::Sampler => BindingKind::Sampler,
            TypeKind::SampledImage(_) => BindingKind::SampledImage,
            _ if space.is_some_and(Space::is_buffer) && !module.types.holds(laid.ty, Contents::OPAQUE) => {
                BindingKind::Buffer
            }
            _ => return Err(lacks(format!("variables such as {}", module.resource_name(variable)))),
        };
        let place = (decorations.set.unwrap_or(0), decorations.binding.unwrap_or(0));
        let (address, count) = (self.allocate(1), self.allocate(1));
        self.code.bindings.push(Binding {
            name: module.resource_name(variable).into(),
            place: (space != Some(Space::PushConstant)).then_some(place),
            kind,
            is_storage_buffer: space == Some(Space::Storage),
            least: self.descriptors(laid.ty) as usize,
            address,
            count,
        });
        Ok(Pointer { laid, base: address, bound: Some(count) })
    }

    /// The steps that start the module-scope variables. They come last, when it is known which are used.
    pub(super) fn start_globals(&mut self, entry: &EntryPoint) -> Compiled {
        let module = self.module;
        for &output in entry.interface.iter().filter(|&&variable| module.space(variable) == Some(Space::Output)) {
            self.pointer(output)?;
        }
        for (variable, first) in std::mem::take(&mut self.globals) {
            let (Some(global), Some(space)) = (module.global(variable), module.space(variable)) else { continue };
            let ty = module.pointee(variable);
            self.enter(variable);
            match global.initializer {
                Some(initializer) => self.store(variable, initializer)?,
                None if space == Space::Input => {}
                None => self.push(Action::Forget { first, count: self.count(ty) }),
            }
            if space.is_varying() {
                let mut varyings = Vec::new();
                self.varyings(ty, &global.decorations, &mut 0, &mut varyings)?;
                self.connect(space, first, varyings);
            }
        }
        Ok(())
    }

    fn connect(&mut self, space: Space, first: Register, varyings: Vec<Varying>) {
        for (index, varying) in varyings.into_iter().enumerate() {
            let (code, register) = (&mut self.code, first.plus(index));
            let is_written = || self.written.iter().any(|range| range.contains(&register.0.into()));
            let (list, registers) = match (space, varying.slot) {
                (Space::Input, _) => (&mut code.interface.inputs, &mut code.inputs),
                // Front ends declare all of `gl_PerVertex`, whichever members the author uses.
                (_, Slot::BuiltIn(..)) if !is_written() => continue,
                _ => (&mut code.interface.outputs, &mut code.outputs),
            };
            list.push(varying);
            registers.push((register, self.instruction));
        }
    }

    /// Lists the scalars of a variable or a member. `next` is the location that it takes if it has none of its own.
    fn varyings(&self, ty: Type, decorations: &Decorations, next: &mut u32, list: &mut Vec<Varying>) -> Compiled {
        let (types, qualifiers) = (&self.module.types, decorations.qualifiers);
        if qualifiers.contains(Qualifiers::PER_VERTEX) {
            return Err(lacks("fragmentShaderBarycentric"));
        }
        *next = decorations.location.unwrap_or(*next);
        let (component, index) = (decorations.component.unwrap_or(0), decorations.index.unwrap_or(0));
        let inherited = Decorations { location: None, ..*decorations };
        match (decorations.built_in, types.innermost(ty).scalar()) {
            (Some(built_in), Some(scalar)) => {
                let elements = 0..self.count(ty) as u32;
                list.extend(elements.map(|element| Varying {
                    slot: Slot::BuiltIn(built_in, element),
                    scalar,
                    qualifiers,
                }));
            }
            (None, Some(scalar)) if ty.is_scalar_or_vector() => {
                let first = Slot::Location { location: *next, component, index };
                list.extend((0..ty.rows()).map(|row| Varying { slot: first.after(row, scalar), scalar, qualifiers }));
                *next = next.saturating_add(self.module.location_count(ty));
            }
            _ => {
                for index in 0..self.parts(ty) {
                    let member = types.members(ty).get(index as usize);
                    let decorations = member.map_or(inherited, |member| member.decorations.or(&inherited));
                    self.varyings(types.part(ty, index).unwrap_or(ty), &decorations, next, list)?;
                }
            }
        }
        Ok(())
    }
}
