//! The engine's resources, as the tables of pointers that a compiled shader takes.

use std::ffi::c_void;
use std::ptr;

use super::abi;
use crate::engine::EngineError;
use crate::engine::cpu::{Bytes, Resource, Resources};

/// It points into the resources that it was made from, and must not outlive them.
#[derive(Default)]
pub struct Bindings {
    table: Vec<abi::Binding>,
    descriptors: Vec<Vec<abi::Descriptor>>,
    copies: Vec<Vec<u128>>,
}

/// Whether stores reach the storage buffers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Shared,
    Copied,
}

impl Bindings {
    pub fn new(wanted: &[abi::Resource], resources: &Resources<'_>, storage: Storage) -> Result<Self, EngineError> {
        let mut this = Self::default();
        for &abi::Resource { kind, set, binding, .. } in wanted {
            let refuse = |what| EngineError::Pipeline(format!("a shader uses set {set}, binding {binding}, {what}"));
            let pushed = [Resource::Buffer(resources.push_constants)];
            let bound = if kind == abi::PUSH_CONSTANTS { &pushed } else { resources.get(set, binding) };
            if bound.is_empty() {
                return Err(refuse("where nothing is bound"));
            }
            let is_buffer = matches!(kind, abi::UNIFORM_BUFFER | abi::STORAGE_BUFFER | abi::PUSH_CONSTANTS);
            let describe = |resource: &Resource<'_>| match resource {
                Resource::Buffer(bytes) if is_buffer => {
                    let is_copied = storage == Storage::Copied && kind == abi::STORAGE_BUFFER;
                    let data = if is_copied { this.copy(bytes) } else { bytes.as_ptr().cast_mut().cast() };
                    Ok(abi::Descriptor { data, size: bytes.len() as u64, sampler: ptr::null_mut() })
                }
                Resource::Image(view, sampler) if !is_buffer => {
                    Ok(abi::Descriptor { data: handle(Some(view)), size: 0, sampler: handle(*sampler) })
                }
                Resource::Sampler(sampler) if kind == abi::SAMPLER => {
                    Ok(abi::Descriptor { data: ptr::null_mut(), size: 0, sampler: handle(Some(*sampler)) })
                }
                _ => Err(refuse("as another kind of descriptor than is bound there")),
            };
            let descriptors = bound.iter().map(describe).collect::<Result<Vec<_>, _>>()?;
            this.table.push(abi::Binding { descriptors: descriptors.as_ptr(), count: descriptors.len() as u32 });
            this.descriptors.push(descriptors);
        }
        Ok(this)
    }

    fn copy(&mut self, bytes: Bytes<'_>) -> *mut c_void {
        let mut copy = vec![0_u128; bytes.len().div_ceil(size_of::<u128>())];
        bytemuck::cast_slice_mut(&mut copy)
            .iter_mut()
            .zip(bytes)
            .for_each(|(byte, cell): (&mut u8, _)| *byte = cell.get());
        let data = copy.as_mut_ptr().cast();
        self.copies.push(copy);
        data
    }

    pub fn as_ptr(&self) -> *const abi::Binding {
        self.table.as_ptr()
    }
}

/// What the shader hands back to the host's `image`.
fn handle<T>(object: Option<&T>) -> *mut c_void {
    object.map_or(ptr::null_mut(), |object| ptr::from_ref(object).cast_mut().cast())
}
