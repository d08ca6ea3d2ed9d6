//! What a compiled shader calls. Each either asks the engine's sampler, or suspends the invocation with an [`Event`].

use std::ptr;

use shaderproof_translator::ir::{GroupOperation, Op, Scalar};

use super::abi::{self, ImageFlags, ImageOperation};
use super::fiber::Waiter;
use super::interface::Home;
use crate::engine::cpu::{At, Collective, Event, Gathered, ImageView, Level, Lookup, Position, Vector};
use crate::script::{Dimension, Sampler};

pub static HOST: abi::Host = abi::Host { barrier, converge, derivative, subgroup, image, interpolate };

/// What an invocation's `user` points to while it runs on a fiber. Otherwise that is null.
pub struct Context<'a> {
    pub waiter: &'a Waiter,
    pub inputs: &'a [Home],
}

/// # Safety
/// Here and in each function below, `invocation` is the one that is running, as [`super::shader`] set it up.
unsafe fn context<'a>(invocation: *mut abi::Invocation) -> &'a Context<'a> {
    // SAFETY: the context is on the stack of the fiber that is calling.
    let context = unsafe { (*invocation).user.cast::<Context<'_>>().as_ref() };
    context.expect("a shader waits, and its features do not say so")
}

fn meet(context: &Context<'_>, position: u64, operation: Collective, value: Vector, argument: u32) -> Vector {
    let position = Position::from_slice(&[(position >> 32) as u32, position as u32]);
    context.waiter.suspend(Event::Collective { position, operation, value, argument })
}

fn differentiate(context: &Context<'_>, position: u64, op: Op, values: [f32; 4]) -> [f32; 4] {
    let bits = values.map(|value| value.to_bits().into());
    meet(context, position, Collective::new(op, Scalar::F32), bits, 0).map(|bits| f32::from_bits(bits as u32))
}

unsafe extern "C" fn barrier(invocation: *mut abi::Invocation) {
    // SAFETY: the shader passes its own invocation.
    unsafe { context(invocation) }.waiter.suspend(Event::Barrier);
}

unsafe extern "C" fn converge(invocation: *mut abi::Invocation, position: u64) {
    // SAFETY: the shader passes its own invocation.
    meet(unsafe { context(invocation) }, position, Collective::new(Op::ControlBarrier, Scalar::Bool), [0; 4], 0);
}

unsafe extern "C" fn derivative(invocation: *mut abi::Invocation, position: u64, kind: u32, values: &mut [f32; 4]) {
    let op = [Op::DPdxFine, Op::DPdyFine, Op::DPdxCoarse, Op::DPdyCoarse][kind as usize];
    // SAFETY: the shader passes its own invocation.
    *values = differentiate(unsafe { context(invocation) }, position, op, *values);
}

unsafe extern "C" fn interpolate(
    invocation: *mut abi::Invocation,
    word: u32,
    place: u32,
    sample: i32,
    x: f32,
    y: f32,
) -> f32 {
    // SAFETY: the shader passes its own invocation.
    let context = unsafe { context(invocation) };
    let Some(first) = context.inputs.iter().position(|&home| home == Home::Word(word as usize)) else { return 0.0 };
    let at = [At::Centroid, At::Sample(sample as u32), At::Offset([x, y]), At::Offset([0.0; 2])][place as usize];
    f32::from_bits(context.waiter.suspend(Event::Interpolate { first, count: 1, at })[0] as u32)
}

unsafe extern "C" fn subgroup(invocation: *mut abi::Invocation, position: u64, call: &mut abi::SubgroupCall) {
    let scalar = abi::scalar(call.scalar);
    let of_kind = |float, signed, unsigned| match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => unsigned,
    };
    let of_bits = |logical, bitwise| if scalar == Scalar::Bool { logical } else { bitwise };
    // In the order of `sp_subgroup_operation`.
    let operations = [
        Op::SubgroupElect,
        Op::SubgroupAll,
        Op::SubgroupAny,
        Op::SubgroupAllEqual,
        Op::SubgroupBallot,
        Op::SubgroupBroadcastFirst,
        Op::SubgroupShuffle,
        Op::SubgroupShuffleXor,
        Op::SubgroupShuffleUp,
        Op::SubgroupShuffleDown,
        Op::SubgroupRotate,
        Op::QuadBroadcast,
        Op::QuadSwap,
        Op::QuadAll,
        Op::QuadAny,
        of_kind(Op::SubgroupFAdd, Op::SubgroupIAdd, Op::SubgroupIAdd),
        of_kind(Op::SubgroupFMul, Op::SubgroupIMul, Op::SubgroupIMul),
        of_kind(Op::SubgroupFMin, Op::SubgroupSMin, Op::SubgroupUMin),
        of_kind(Op::SubgroupFMax, Op::SubgroupSMax, Op::SubgroupUMax),
        of_bits(Op::SubgroupLogicalAnd, Op::SubgroupBitwiseAnd),
        of_bits(Op::SubgroupLogicalOr, Op::SubgroupBitwiseOr),
        of_bits(Op::SubgroupLogicalXor, Op::SubgroupBitwiseXor),
    ];
    let (op, group) = (operations[call.operation as usize], GroupOperation::ALL[call.scan as usize]);
    let operation = Collective { op, scalar, group, cluster: call.cluster };
    // SAFETY: the shader passes its own invocation.
    call.value = meet(unsafe { context(invocation) }, position, operation, call.value, call.lane);
}

unsafe extern "C" fn image(invocation: *mut abi::Invocation, position: u64, call: &mut abi::ImageCall) {
    // SAFETY: the handles come from `Bindings`, whose resources outlive the draw or the dispatch.
    let (view, sampler) =
        unsafe { (call.image.cast::<ImageView<'_>>().as_ref(), call.sampler.cast::<Sampler>().as_ref()) };
    // SAFETY: the shader passes its own invocation.
    let is_helper = unsafe { (*invocation).built_ins.is_helper != 0 };
    let operation = ImageOperation::from_code(call.operation).expect("an image operation of the interface");
    // A language may declare an array of 1D images as one of 2D images with one row, whose layer comes third.
    if view.is_some_and(|view| view.dimension() == Dimension::OneArray) && call.dimension == abi::PLANE {
        (call.coordinate[1], call.address[1], call.address[2]) = (call.coordinate[2], call.address[2], 0);
    }
    // Most images look the same at any level of detail, and then the quad need not meet.
    let is_flat =
        |(view, sampler): (&ImageView<'_>, &Sampler)| view.levels() == 1 && sampler.min_filter == sampler.mag_filter;
    let needs_level = matches!(operation, ImageOperation::Lod) || !view.zip(sampler).is_some_and(is_flat);
    let (level, bias) = match call.flags {
        flags if flags.contains(ImageFlags::GRADIENTS) => (Level::Gradient(call.gradients), 0.0),
        flags if flags.contains(ImageFlags::IMPLICIT_LOD) && needs_level => {
            let gradient = |op| {
                // SAFETY: the shader passes its own invocation.
                let [x, y, z, _] = differentiate(unsafe { context(invocation) }, position, op, call.coordinate);
                [x, y, z]
            };
            (Level::Gradient([Op::DPdx, Op::DPdy].map(gradient)), call.lod)
        }
        _ => (Level::Explicit(call.lod), 0.0),
    };
    let lookup = Lookup {
        coordinate: call.coordinate,
        level,
        bias,
        minimum_lod: call.flags.contains(ImageFlags::MINIMUM_LOD).then_some(call.minimum_lod),
        offset: call.offset,
        reference: call.flags.contains(ImageFlags::COMPARE).then_some(call.reference),
    };
    call.pointer = ptr::null_mut();
    call.texel = view.and_then(|view| operate(operation, view, sampler, &lookup, call, is_helper)).unwrap_or_default();
}

fn operate(
    operation: ImageOperation,
    view: &ImageView<'_>,
    sampler: Option<&Sampler>,
    lookup: &Lookup,
    call: &mut abi::ImageCall,
    is_helper: bool,
) -> Option<Vector> {
    let address = std::array::from_fn(|axis| call.address[axis].saturating_add(call.offset[axis]));
    let scalar = abi::scalar(call.scalar);
    let texel = match operation {
        ImageOperation::Sample => view.sample(sampler?, lookup),
        ImageOperation::Gather => {
            view.gather(sampler?, lookup, &Gathered { component: call.component as usize, offsets: None })
        }
        ImageOperation::Fetch | ImageOperation::Read => view.read(address, call.level, call.sample)?,
        ImageOperation::Write | ImageOperation::Pointer if is_helper => return None,
        ImageOperation::Write => {
            let extend = |bits| if scalar.is_signed() { scalar.sign_extend(bits) as u64 } else { bits };
            view.write(address, call.sample, call.texel.map(extend));
            return None;
        }
        ImageOperation::Pointer => {
            let bytes = view.texel(address, 0, call.sample).filter(|bytes| bytes.len() >= scalar.bytes() as usize)?;
            call.pointer = bytes.as_ptr().cast_mut().cast();
            return None;
        }
        ImageOperation::Size => {
            let [width, height, depth] = view.size(call.level)?.map(u64::from);
            let is_row = view.dimension() == Dimension::OneArray;
            return Some(if is_row { [width, 1, 1, height] } else { [width, height, depth, depth] });
        }
        ImageOperation::Levels => return Some([view.levels().into(), 0, 0, 0]),
        ImageOperation::Samples => return Some([view.samples().into(), 0, 0, 0]),
        ImageOperation::Lod => {
            let [level, lod] = view.query_lod(sampler?, lookup).map(|value| value.to_bits().into());
            return Some([level, lod, 0, 0]);
        }
    };
    Some(texel.map(|bits| bits & scalar.mask().max(u32::MAX.into())))
}
