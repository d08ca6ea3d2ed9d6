//! Faults in what passes between stages: interpolation, locations, built-ins, execution modes and derivatives.

use std::fmt::Display;

use shaderproof_translator::ir::Op::*;
use shaderproof_translator::ir::{Builder, BuiltIn, Decorations, Mode, Module, Qualifiers, Space, Stage, Type, Value};
use shaderproof_translator::passes::built_ins::load_built_in;

use super::catalog::{Catalog, Mistake, both_ways, component, negated, operand, remove, result, zeroed};
use super::memory::inline_at_uses;

pub fn add(c: &mut Catalog) {
    c.area("Interpolation and locations", &["interfaces", "traps", "fixed-function"]);
    varyings(c);
    c.area("Derivatives", &["interfaces"]);
    derivatives(c);
    c.area("Built-in variables", &["interfaces", "workgroups", "traps", "subgroups", "geometry", "tessellation"]);
    built_ins(c);
    c.area("Execution modes and primitives", &["geometry", "tessellation", "interfaces", "opengl"]);
    modes(c);
}

/// Changes the decorations of the variables in `space`, and of their members. `change` also gets the type.
pub fn redecorate(module: &mut Module, space: Space, change: impl Fn(&mut Decorations, Type)) -> usize {
    let changed = |decorations: &mut Decorations, ty| {
        let old = *decorations;
        change(decorations, ty);
        usize::from(*decorations != old)
    };
    let mut places = 0;
    for variable in Vec::from_iter(module.globals().map(|it| it.value).filter(|&it| module.space(it) == Some(space))) {
        let ty = module.types.innermost(module.pointee(variable));
        places += module.global_mut(variable).map_or(0, |global| changed(&mut global.decorations, ty));
        for member in module.types.as_struct_mut(ty).into_iter().flat_map(|it| &mut it.members) {
            places += changed(&mut member.decorations, member.ty);
        }
    }
    places
}

fn decorated(
    c: &mut Catalog,
    name: impl Display,
    (stage, space): (Stage, Space),
    change: impl Fn(&mut Decorations, Type) + Send + Sync + 'static,
) {
    c.module(name, move |module| {
        Ok(if module.entry_points[0].stage == stage { redecorate(module, space, &change) } else { 0 })
    });
}

const INTERPOLATED: (Stage, Space) = (Stage::Fragment, Space::Input);
const COLORS: (Stage, Space) = (Stage::Fragment, Space::Output);

fn varyings(c: &mut Catalog) {
    let qualifiers = [
        ("flat", Qualifiers::FLAT),
        ("noperspective", Qualifiers::NO_PERSPECTIVE),
        ("centroid", Qualifiers::CENTROID),
        ("sample", Qualifiers::SAMPLE),
    ];
    for (name, qualifier) in qualifiers {
        decorated(c, format!("dropped-{name}"), INTERPOLATED, move |it, ty| {
            if ty.component() == Type::F32 {
                it.qualifiers.remove(qualifier);
            }
        });
    }
    decorated(c, "no-perspective-correction", INTERPOLATED, |it, ty| {
        if it.built_in.is_none() && ty.is_float() && !it.qualifiers.contains(Qualifiers::FLAT) {
            it.qualifiers.insert(Qualifiers::NO_PERSPECTIVE);
        }
    });
    decorated(c, "dropped-invariant", (Stage::Vertex, Space::Output), |it, _| {
        it.qualifiers.remove(Qualifiers::INVARIANT)
    });
    decorated(c, "dropped-component", INTERPOLATED, |it, _| it.component = it.component.filter(|&first| first == 0));
    decorated(c, "blend-sources-swapped", COLORS, |it, _| it.index = it.index.map(|index| index ^ 1));
    for (variant, (stage, space)) in
        [("attributes", (Stage::Vertex, Space::Input)), ("varyings", INTERPOLATED), ("colors", COLORS)]
    {
        c.module(format!("locations-by-order-of-declaration.{variant}"), move |module| {
            let is_meant = |it: Value| module.entry_points[0].stage == stage && module.space(it) == Some(space);
            let placed = module
                .globals()
                .filter_map(|it| Some((it.value, it.decorations.location.filter(|_| is_meant(it.value))?)));
            let (variables, old): (Vec<_>, Vec<_>) = placed.unzip();
            let mut new = old.clone();
            new.sort_unstable();
            for (variable, &location) in variables.into_iter().zip(&new) {
                module.global_mut(variable).into_iter().for_each(|it| it.decorations.location = Some(location));
            }
            Ok(usize::from(new != old))
        });
    }
    c.each(
        "interpolated-as-declared",
        &[InterpolateAtCentroid, InterpolateAtSample, InterpolateAtOffset],
        |b, value| Some(b.load(b.operands(value)[0])),
    );
    c.all("interpolation-offset-upside-down", &[InterpolateAtOffset], operand(1, component(1, negated)));
    c.all("interpolated-at-sample-zero", &[InterpolateAtSample], operand(1, zeroed));
}

fn derivatives(c: &mut Catalog) {
    c.confused(
        "derivative-along-the-other-axis",
        &both_ways(&[(DPdx, DPdy), (DPdxFine, DPdyFine), (DPdxCoarse, DPdyCoarse)]),
    );
    c.each("derivative-upside-down", &[DPdy, DPdyFine, DPdyCoarse], result(negated));
    c.confused(
        "fine-derivative-is-coarse",
        &[(DPdxFine, DPdxCoarse), (DPdyFine, DPdyCoarse), (FwidthFine, FwidthCoarse)],
    );
    for (width, x, y) in
        [(Fwidth, DPdx, DPdy), (FwidthFine, DPdxFine, DPdyFine), (FwidthCoarse, DPdxCoarse, DPdyCoarse)]
    {
        c.all(format!("width-of-the-sum.{width}"), &[width], move |b, value| {
            let [x, y] = [x, y].map(|op| b.apply(op, &b.arguments::<1>(value)));
            Some(ir!(b, (FAbs (FAdd x y))))
        });
    }
    c.module("derivative-moved-into-a-branch", |module| {
        // Its operand is written inline too, and only the lanes in the branch compute that.
        let places = [DPdx, DPdy, Fwidth]
            .into_iter()
            .map(|op| inline_at_uses(module, op, |_, _| true))
            .sum::<Result<usize, _>>()?;
        for op in [FMul, FAdd, Load].into_iter().filter(|_| places > 0) {
            inline_at_uses(module, op, |module, it| {
                op != Load || module.space(module.operands(it)[0]) == Some(Space::Input)
            })?;
        }
        Ok(places)
    });
}

/// The built-in that a pointer leads into.
fn built_in_of(module: &Module, pointer: Value) -> Option<BuiltIn> {
    let (root, indices) = module.path(pointer);
    module.global(root)?.decorations.built_in.or_else(|| {
        let index = *indices.get(module.types.lengths(module.pointee(root)).len())?;
        let members = module.types.members(module.types.innermost(module.pointee(root)));
        members.get(module.as_index(index)? as usize)?.decorations.built_in
    })
}

/// A fault that changes the value of a built-in input wherever it is read.
fn misread(c: &mut Catalog, name: &str, built_in: BuiltIn, change: impl Mistake) {
    c.all(name, &[Load], move |b, load| {
        let (root, indices) = b.path(b.operands(load)[0]);
        let index = indices.first().copied();
        (b.space(root) == Some(Space::Input) && b.global(root)?.decorations.built_in == Some(built_in)).then_some(())?;
        let whole = b.load(root);
        let changed = change(b, whole)?;
        Some(index.map_or(changed, |index| b.emit(ExtractDynamic, b.type_of(load), &[changed, index])))
    });
}

/// A fault that changes what is written to a built-in output, where that has the type `ty`.
fn miswritten(c: &mut Catalog, name: &str, built_in: BuiltIn, ty: Type, change: impl Mistake) {
    c.all(name, &[Store], move |b, store| {
        let [pointer] = b.arguments(store);
        (built_in_of(b, pointer) == Some(built_in) && b.pointee(pointer) == ty)
            .then(|| operand(1, change.clone())(b, store))?
    });
}

fn built_ins(c: &mut Catalog) {
    use BuiltIn::*;
    let from_one = |b: &mut Builder, x| Some(ir!(b, (FSub 1.0 x)));
    misread(c, "pixel-centre-is-an-integer", FragCoord, component(0, |b: &mut Builder, x| Some(ir!(b, (Floor x)))));
    misread(c, "fragment-w-not-inverted", FragCoord, component(3, |b: &mut Builder, w| Some(ir!(b, (FDiv 1.0 w)))));
    misread(c, "facing-inverted", FrontFacing, |b: &mut Builder, is_front| Some(b.not(is_front)));
    misread(c, "upside-down.PointCoord", PointCoord, component(1, from_one));
    misread(c, "upside-down.SamplePosition", SamplePosition, component(1, from_one));
    misread(c, "tessellation-coordinates-swapped", TessCoord, super::catalog::crossed);
    for (index, base) in [(VertexIndex, BaseVertex), (InstanceIndex, BaseInstance)] {
        misread(c, &format!("index-without-its-base.{index}"), index, move |b: &mut Builder, own| {
            let base = load_built_in(b, base, b.type_of(own));
            Some(ir!(b, (ISub own base)))
        });
    }
    let supplied = [
        BaseVertex,
        BaseInstance,
        PrimitiveId,
        InvocationId,
        PatchVertices,
        SampleId,
        HelperInvocation,
        NumWorkgroups,
        SubgroupId,
        NumSubgroups,
    ];
    for built_in in supplied {
        misread(c, &format!("built-in-is-always-zero.{built_in}"), built_in, zeroed);
    }
    let twins = [
        (GlobalInvocationId, LocalInvocationId),
        (WorkgroupId, GlobalInvocationId),
        (SubgroupGeMask, SubgroupGtMask),
        (SubgroupLtMask, SubgroupLeMask),
    ];
    for (right, wrong) in both_ways(&twins[..1]).into_iter().chain(twins[1..].iter().copied()) {
        misread(c, &format!("wrong-built-in.{right}"), right, move |b: &mut Builder, own| {
            Some(load_built_in(b, wrong, b.type_of(own)))
        });
    }
    misread(c, "local-index-is-its-x", LocalInvocationIndex, |b: &mut Builder, own| {
        let id = load_built_in(b, LocalInvocationId, b.type_of(own).with_rows(3));
        Some(b.extract(id, 0))
    });
    let vec4 = Type::F32.with_rows(4);
    miswritten(c, "position-upside-down", Position, vec4, component(1, negated));
    miswritten(c, "depth-from-minus-one", Position, vec4, |b: &mut Builder, position| {
        let [z, w] = [2, 3].map(|index| b.extract(position, index));
        let z = ir!(b, (FMul (FAdd z w) 0.5));
        Some(b.insert_part(position, 2, z))
    });
    miswritten(c, "point-size-is-one", PointSize, Type::F32, |b: &mut Builder, _| Some(b.constant(Type::F32, 1.0)));
    miswritten(c, "written-depth-ignored", FragDepth, Type::F32, |b: &mut Builder, _| {
        let position = load_built_in(b, FragCoord, Type::F32.with_rows(4));
        Some(b.extract(position, 2))
    });
    miswritten(c, "written-sample-mask-ignored", SampleMask, Type::I32, |b: &mut Builder, _| Some(b.i32(-1)));
    for built_in in [ClipDistance, CullDistance] {
        miswritten(c, &format!("distance-ignored.{built_in}"), built_in, Type::F32, |b: &mut Builder, _| {
            Some(b.constant(Type::F32, 1.0))
        });
    }
    for built_in in [Layer, ViewportIndex] {
        miswritten(c, &format!("written-index-ignored.{built_in}"), built_in, Type::I32, zeroed);
    }
    for built_in in [TessLevelInner, TessLevelOuter] {
        miswritten(c, &format!("level-is-one.{built_in}"), built_in, Type::F32, |b: &mut Builder, _| {
            Some(b.constant(Type::F32, 1.0))
        });
    }
    decorated(c, "clipped-for-culled", (Stage::Vertex, Space::Output), |it, _| {
        it.built_in = match it.built_in {
            Some(ClipDistance) => Some(CullDistance),
            Some(CullDistance) => Some(ClipDistance),
            other => other,
        };
    });
}

fn modes(c: &mut Catalog) {
    use Mode::*;
    for mode in [EarlyFragmentTests, PointMode] {
        c.module(format!("dropped-mode.{mode}"), move |module| {
            Ok(module.entry_points[0].modes.extract_if(.., |own| *own == mode).count())
        });
    }
    let spacings = [
        (SpacingFractionalEven, SpacingEqual),
        (SpacingFractionalOdd, SpacingEqual),
        (SpacingEqual, SpacingFractionalOdd),
    ];
    let kinds =
        [("wrong-spacing", spacings.to_vec()), ("wrong-winding", both_ways(&[(VertexOrderCw, VertexOrderCcw)]))];
    for (kind, (right, wrong)) in kinds.iter().flat_map(|(kind, pairs)| pairs.iter().map(move |&pair| (kind, pair))) {
        c.module(format!("{kind}.{right}"), move |module| {
            Ok(module.entry_points[0].modes.iter_mut().filter(|own| **own == right).map(|own| *own = wrong).count())
        });
    }
    c.module("dropped-invocation-count", |module| {
        Ok(module.entry_points[0].invocations.iter_mut().filter(|count| **count > 1).map(|count| *count = 1).count())
    });
    c.module("workgroup-axes-swapped", |module| {
        Ok(module.entry_points[0]
            .workgroup_size
            .iter_mut()
            .filter(|size| size[0] != size[1])
            .map(|size| size.swap(0, 1))
            .count())
    });
    c.each("dropped-primitive-operation", &[EmitVertex, EndPrimitive, EmitStreamVertex, EndStreamPrimitive], remove);
    c.all("stream-ignored", &[EmitStreamVertex, EndStreamPrimitive], operand(0, zeroed));
}
