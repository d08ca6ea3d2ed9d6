//! Faults in sampling, fetching, gathering, storage images and queries.

use shaderproof_translator::ir::Op::{self, *};
use shaderproof_translator::ir::{Builder, Dimension, Image, ImageArguments, ImageFlags, Type, Value};

use super::catalog::{Catalog, Mistake, component, crossed, negated, operand, result, reversed, zeroed};

pub fn add(c: &mut Catalog) {
    c.area("Images", &["images", "opengl", "atomics", "tgsi"]);
    coordinates(c);
    levels(c);
    texels(c);
    queries(c);
}

/// Changes the arguments of an image operation.
fn arguments(
    change: impl Fn(&mut Builder, &mut ImageArguments, Image) -> Option<()> + Clone + Send + Sync + 'static,
) -> impl Mistake {
    move |b: &mut Builder, value| {
        let mut arguments = b.image_arguments(value)?;
        let image = b.types.as_image(b.type_of(arguments.image))?;
        change(b, &mut arguments, image)?;
        b.set_image_arguments(value, arguments);
        Some(value)
    }
}

/// Changes the coordinate, on the images that `is_meant` accepts. The mistake to make may depend on the image.
fn coordinate<M: Mistake>(mistake: impl Fn(Image) -> Option<M> + Clone + Send + Sync + 'static) -> impl Mistake {
    arguments(move |b, it, image| {
        it.coordinate = mistake(image)?(b, it.coordinate)?;
        Some(())
    })
}

const READS: [Op; 3] = [ImageSample, ImageGather, ImageFetch];
const ADDRESSED: [Op; 5] = [ImageSample, ImageGather, ImageFetch, ImageRead, ImageWrite];

fn coordinates(c: &mut Catalog) {
    c.each("coordinates-swapped", &ADDRESSED, coordinate(|image| (image.axes() > 1).then_some(crossed)));
    c.all("coordinates-swapped.TexelPointer", &[TexelPointer], operand(1, crossed));
    let slices = coordinate(|image| (image.dimension == Dimension::D3).then(|| component(2, zeroed)));
    c.each("slice-ignored", &[ImageSample, ImageFetch, ImageRead, ImageWrite], slices);
    c.each("layer-ignored", &READS, coordinate(|image| image.arrayed.then(|| component(image.axes(), zeroed))));
    let floor = |b: &mut Builder, layer| Some(ir!(b, (Floor layer)));
    c.all(
        "layer-rounded-down",
        &[ImageSample],
        coordinate(move |image| image.arrayed.then(|| component(image.axes(), floor))),
    );
    c.all(
        "cube-upside-down",
        &[ImageSample],
        coordinate(|image| (image.dimension == Dimension::Cube).then(|| component(1, negated))),
    );
    c.each("dropped-offset", &READS, arguments(|_, it, _| it.offset.take().map(drop)));
    c.each(
        "offset-components-swapped",
        &READS,
        arguments(|b, it, _| crossed(b, it.offset?).map(|new| it.offset = Some(new))),
    );
    c.all(
        "first-offset-for-all-four",
        &[ImageGather],
        arguments(|b, it, _| {
            it.offset = Some(b.extract(it.offsets.take()?, 0));
            Some(())
        }),
    );
    c.all(
        "dropped-projection",
        &[ImageSample],
        arguments(|b, it, image| {
            it.flags.contains(ImageFlags::PROJECTIVE).then(|| it.flags.remove(ImageFlags::PROJECTIVE))?;
            it.coordinate = b.resize(it.coordinate, image.axes());
            Some(())
        }),
    );
    c.all(
        "reference-not-projected",
        &[ImageSample],
        arguments(|b, it, image| {
            let reference = it.reference.filter(|_| it.flags.contains(ImageFlags::PROJECTIVE))?;
            let divisor = b.extract(it.coordinate, image.axes());
            it.reference = Some(ir!(b, (FMul reference divisor)));
            Some(())
        }),
    );
    c.each(
        "sample-index-ignored",
        &[ImageFetch, ImageRead, ImageWrite],
        arguments(|b, it, _| zeroed(b, it.sample?).map(|zero| it.sample = Some(zero))),
    );
}

fn levels(c: &mut Catalog) {
    c.each(
        "level-ignored",
        &[ImageSample, ImageFetch],
        arguments(|b, it, _| zeroed(b, it.lod?).map(|zero| it.lod = Some(zero))),
    );
    c.all(
        "level-rounded-down",
        &[ImageSample],
        arguments(|b, it, _| it.lod.map(|lod| it.lod = Some(ir!(b, (Floor lod))))),
    );
    c.all("dropped-bias", &[ImageSample], arguments(|_, it, _| it.bias.take().map(drop)));
    c.all(
        "bias-taken-for-the-level",
        &[ImageSample],
        arguments(|_, it, _| it.bias.take().map(|bias| it.lod = Some(bias))),
    );
    c.all(
        "implicit-level-is-zero",
        &[ImageSample],
        arguments(|b, it, _| (it.has_implicit_lod() && it.bias.is_none()).then(|| it.lod = Some(b.zero(Type::F32)))),
    );
    c.all(
        "gradients-ignored",
        &[ImageSample],
        arguments(|b, it, _| it.gradient_x.take().and(it.gradient_y.take()).map(|_| it.lod = Some(b.zero(Type::F32)))),
    );
    c.all(
        "one-gradient-for-both.x",
        &[ImageSample],
        arguments(|_, it, _| it.gradient_x.map(|x| it.gradient_y = Some(x))),
    );
    c.all(
        "one-gradient-for-both.y",
        &[ImageSample],
        arguments(|_, it, _| it.gradient_y.map(|y| it.gradient_x = Some(y))),
    );
    c.all("dropped-minimum-level", &[ImageSample], arguments(|_, it, _| it.minimum_lod.take().map(drop)));
}

fn blue_for_red(b: &mut Builder, texel: Value) -> Option<Value> {
    (b.type_of(texel).rows() == 4).then(|| b.swizzle(texel, &[2, 1, 0, 3]))
}

fn texels(c: &mut Catalog) {
    c.each("blue-for-red", &[ImageSample, ImageFetch, ImageRead], result(blue_for_red));
    c.all(
        "blue-for-red.ImageWrite",
        &[ImageWrite],
        arguments(|b, it, _| blue_for_red(b, it.texel?).map(|new| it.texel = Some(new))),
    );
    c.all("gathered-in-reverse", &[ImageGather], result(reversed));
    c.all(
        "gathered-component-ignored",
        &[ImageGather],
        arguments(|b, it, _| zeroed(b, it.component?).map(|zero| it.component = Some(zero))),
    );
    c.each("depth-comparison-inverted", &[ImageSample, ImageGather], |b, value| {
        b.image_arguments(value)?.reference?;
        result(|b: &mut Builder, passed| Some(ir!(b, (FSub 1.0 passed))))(b, value)
    });
    c.each(
        "reference-ignored",
        &[ImageSample, ImageGather],
        arguments(|b, it, _| zeroed(b, it.reference?).map(|zero| it.reference = Some(zero))),
    );
    // Targets without separate samplers combine each pair, and this makes one of all that share an image.
    c.all("one-sampler-for-each-image", &[SampledImage], |b, pair| {
        let [image, sampler] = b.arguments(pair);
        let earlier = std::iter::successors(b.previous(pair), |&it| b.previous(it));
        let first = earlier.filter(|&it| b[it].op == SampledImage && b.root(it) == b.root(image)).last()?;
        let other = Some(b.operands(first)[1]).filter(|&other| b.root(other) != b.root(sampler))?;
        b.operands_mut(pair)[1] = other;
        Some(pair)
    });
}

fn queries(c: &mut Catalog) {
    c.each("width-and-height-swapped", &[ImageQuerySize, ImageQuerySizeLod], result(crossed));
    c.all("size-of-level-zero", &[ImageQuerySizeLod], operand(1, zeroed));
    c.each("count-is-one", &[ImageQueryLevels, ImageQuerySamples], |b, _| Some(b.i32(1)));
    c.all("clamped-and-computed-level-swapped", &[ImageQueryLod], result(crossed));
}
