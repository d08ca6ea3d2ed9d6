//! A loaded library's shaders, and how the engine runs their invocations.

use std::path::Path;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::{fmt, slice};

use shaderproof_translator::back::cpp::Features;

use super::abi;
use super::bindings::{Bindings, Storage};
use super::fiber::Fiber;
use super::host::{Context, HOST};
use super::interface::{Home, Side, describe};
use crate::engine::EngineError;
use crate::engine::cpu::{Event, Executor, Interface, Invocations, Lockstep, Resources, Shader, Vector};

/// What makes an invocation wait, and so need a fiber.
const WAITING: Features =
    Features::BARRIERS.union(Features::SUBGROUPS).union(Features::DERIVATIVES).union(Features::INTERPOLATES);

/// The most workgroup memory. Devices have 64 KiB or less.
const MOST_WORKGROUP_BYTES: u64 = 16 << 20;

/// Compiled code, which stays loaded for as long as any of its shaders lives.
#[derive(Clone)]
pub struct Library {
    code: Rc<libloading::Library>,
    /// The hashes of its toolchain and its source.
    identity: (u128, u128),
}

impl Library {
    pub(super) fn load(path: &Path, identity: (u128, u128)) -> Result<Self, String> {
        use libloading::os::unix;
        // SAFETY: this runs the initializers of code that we compiled, in a worker whose loss costs one result.
        let code = unsafe { unix::Library::open(Some(path), unix::RTLD_NOW | unix::RTLD_LOCAL) };
        Ok(Self { code: Rc::new(code.map_err(|error| error.to_string())?.into()), identity })
    }

    /// The shader that the interface function `name` describes.
    pub fn shader(&self, name: &str) -> Result<CompiledShader, String> {
        // SAFETY: the interface gives every such function this type, and its result lives as long as the library.
        let description = unsafe {
            let get = self.code.get::<unsafe extern "C" fn() -> *mut abi::Shader>(name.as_bytes());
            NonNull::new(get.map_err(|error| error.to_string())?()).filter(|it| it.as_ref().version == abi::VERSION)
        };
        let description = description.ok_or_else(|| format!("{name} has another version of the interface"))?;
        // SAFETY: as above, and each table has the length that the description gives.
        let (interface, [inputs, outputs]) = unsafe {
            let it = description.as_ref();
            describe(it, table(it.inputs, it.input_count), table(it.outputs, it.output_count))
        };
        Ok(CompiledShader { library: self.clone(), name: name.to_owned(), description, interface, inputs, outputs })
    }
}

/// # Safety
/// Unless `count` is 0, `first` points to that many items.
unsafe fn table<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller says so.
    if count == 0 { &[] } else { unsafe { slice::from_raw_parts(first, count as usize) } }
}

/// One shader of a [`Library`].
pub struct CompiledShader {
    library: Library,
    name: String,
    description: NonNull<abi::Shader>,
    interface: Interface,
    inputs: Side,
    outputs: Side,
}

/// Two shaders that print alike behave alike.
impl fmt::Debug for CompiledShader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CompiledShader").field(&self.library.identity).field(&self.name).finish()
    }
}

impl Shader for CompiledShader {
    fn interface(&self) -> &Interface {
        &self.interface
    }

    fn bind<'a>(&'a self, resources: &'a Resources<'a>) -> Result<Box<dyn Executor + 'a>, EngineError> {
        // SAFETY: the description and its tables live as long as the library, which `self` holds.
        let (description, wanted) = unsafe {
            let description = self.description.as_ref();
            (description, table(description.resources, description.resource_count))
        };
        if description.workgroup_bytes > MOST_WORKGROUP_BYTES {
            return Err(crate::engine::lacks(format!("{} bytes of workgroup memory", description.workgroup_bytes)));
        }
        let features = Features::from_bits_retain(description.features);
        let has_scratch = features.contains(Features::HELPERS_STORE) && description.stage == abi::FRAGMENT;
        Ok(Box::new(Lockstep::new(Bound {
            shader: self,
            run: description.run,
            waits: features.intersects(WAITING),
            lanes: Vec::new(),
            bindings: Bindings::new(wanted, resources, Storage::Shared)?,
            of_helpers: has_scratch.then(|| Bindings::new(wanted, resources, Storage::Copied)).transpose()?,
            workgroup: vec![0; (description.workgroup_bytes as usize).div_ceil(size_of::<u128>())],
        })))
    }
}

/// A shader during one draw or dispatch.
struct Bound<'a> {
    shader: &'a CompiledShader,
    run: unsafe extern "C" fn(*mut abi::Invocation),
    waits: bool,
    /// One for each invocation that can be under way, which is just one if the shader never waits.
    lanes: Vec<Lane>,
    bindings: Bindings,
    of_helpers: Option<Bindings>,
    workgroup: Vec<u128>,
}

struct Lane {
    fiber: Fiber,
    /// Native code keeps this pointer while it waits, so the lane owns the invocation without a `Box`.
    invocation: NonNull<abi::Invocation>,
    inputs: Vec<u32>,
    outputs: Vec<u32>,
}

impl Lane {
    fn new(shader: &CompiledShader) -> Self {
        let invocation = abi::Invocation {
            host: &HOST,
            user: ptr::null_mut(),
            bindings: ptr::null(),
            workgroup: ptr::null_mut(),
            inputs: ptr::null(),
            outputs: ptr::null_mut(),
            built_ins: abi::BuiltIns::default(),
        };
        Self {
            fiber: Fiber::default(),
            invocation: Box::leak(Box::new(invocation)).into(),
            inputs: vec![0; shader.inputs.words],
            outputs: vec![0; shader.outputs.words],
        }
    }

    /// Only for a lane whose shader is not under way.
    fn idle(&mut self) -> (&mut abi::Invocation, &mut [u32], &mut [u32]) {
        // SAFETY: the lane owns the invocation, and no native code is using it.
        (unsafe { self.invocation.as_mut() }, &mut self.inputs, &mut self.outputs)
    }

    fn ending(&mut self) -> Event {
        if self.idle().0.built_ins.is_helper == 0 { Event::Finished } else { Event::Discarded }
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and its fiber never runs again.
        drop(unsafe { Box::from_raw(self.invocation.as_ptr()) });
    }
}

impl Bound<'_> {
    fn index(&self, id: usize) -> usize {
        if self.waits { id } else { 0 }
    }
}

impl Invocations for Bound<'_> {
    fn begin_workgroup(&mut self) {
        self.workgroup.fill(0);
    }

    fn start(&mut self, id: usize, values: &[u64], is_helper: bool) -> Result<Event, EngineError> {
        let (shader, run, index) = (self.shader, self.run, self.index(id));
        if self.lanes.len() <= index {
            self.lanes.resize_with(index + 1, || Lane::new(shader));
        }
        let lane = &mut self.lanes[index];
        let (invocation, inputs, outputs) = lane.idle();
        invocation.built_ins.is_helper = is_helper.into();
        let built_ins = invocation.built_ins.words();
        for (&home, &bits) in shader.inputs.homes.iter().zip(values) {
            match home {
                Home::BuiltIn(word) => built_ins[word] = bits as u32,
                Home::Word(word) => inputs[word] = bits as u32,
                Home::Pair(word) => (inputs[word], inputs[word + 1]) = (bits as u32, (bits >> 32) as u32),
            }
        }
        invocation.bindings = self.of_helpers.as_ref().filter(|_| is_helper).unwrap_or(&self.bindings).as_ptr();
        invocation.workgroup = self.workgroup.as_mut_ptr().cast();
        (invocation.inputs, invocation.outputs) = (inputs.as_ptr(), outputs.as_mut_ptr());

        let (invocation, homes) = (lane.invocation.as_ptr(), ptr::from_ref(&shader.inputs.homes[..]));
        if !self.waits {
            // SAFETY: the invocation has all that the interface promises, and the library is loaded.
            unsafe { run(invocation) };
            return Ok(lane.ending());
        }
        // SAFETY: the same holds whenever the fiber runs, since that is only while `self` lives.
        let fiber = Fiber::new(move |waiter| unsafe {
            let mut context = Context { waiter, inputs: &*homes };
            (*invocation).user = ptr::from_mut(&mut context).cast();
            run(invocation);
        });
        lane.fiber = fiber.map_err(|error| EngineError::Execute(format!("no stack for an invocation: {error}")))?;
        self.resume(id, [0; 4])
    }

    fn resume(&mut self, id: usize, answer: Vector) -> Result<Event, EngineError> {
        let lane = &mut self.lanes[id];
        Ok(lane.fiber.resume(answer).unwrap_or_else(|| lane.ending()))
    }

    fn outputs(&mut self, id: usize, values: &mut [u64]) {
        let index = self.index(id);
        let (invocation, _, outputs) = self.lanes[index].idle();
        let built_ins = invocation.built_ins.words();
        for (&home, bits) in self.shader.outputs.homes.iter().zip(values) {
            *bits = match home {
                Home::BuiltIn(word) => built_ins[word].into(),
                Home::Word(word) => outputs[word].into(),
                Home::Pair(word) => u64::from(outputs[word]) | u64::from(outputs[word + 1]) << 32,
            };
        }
    }
}
