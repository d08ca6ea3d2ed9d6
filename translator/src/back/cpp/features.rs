//! What a compiled shader needs of its host.

bitflags::bitflags! {
    /// The bits of `sp_feature`, which `interface.h` explains. Each is named there with `SP_` in front.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
        /// It waits for its workgroup.
        const BARRIERS = 1;
        /// It has subgroup or quad operations.
        const SUBGROUPS = 1 << 1;
        /// It takes derivatives, if only for a level of detail.
        const DERIVATIVES = 1 << 2;
        /// It uses images.
        const IMAGES = 1 << 3;
        /// It interpolates inputs at places of its own choice.
        const INTERPOLATES = 1 << 4;
        /// It may discard its fragment.
        const DISCARDS = 1 << 5;
        /// It writes a buffer or an image.
        const STORES = 1 << 6;
        /// It runs once for each sample.
        const PER_SAMPLE = 1 << 7;
        /// Depth and stencil tests come before it.
        const EARLY_TESTS = 1 << 8;
        /// It gives its fragment's depth.
        const WRITES_DEPTH = 1 << 9;
        /// It gives its fragment's sample mask.
        const WRITES_SAMPLE_MASK = 1 << 10;
        /// It gives its fragment's stencil reference.
        const WRITES_STENCIL = 1 << 11;
        /// It gives its point's size.
        const WRITES_POINT_SIZE = 1 << 12;
        /// It chooses the layer.
        const WRITES_LAYER = 1 << 13;
        /// It chooses the viewport.
        const WRITES_VIEWPORT = 1 << 14;
        /// Its quads are squares of a workgroup's invocations.
        const DERIVATIVE_QUADS = 1 << 15;
        /// Its helper invocations store as the others do.
        const HELPERS_STORE = 1 << 16;
        /// Its coverage is what the early tests leave.
        const POST_DEPTH_COVERAGE = 1 << 17;
        /// The fragments of one pixel must run one after another.
        const INTERLOCK = 1 << 18;
        /// It reads its fragment's barycentric coordinates.
        const BARYCENTRICS = 1 << 19;
        /// It is a fragment shader that does not read its coordinates.
        const NO_FRAG_COORD = 1 << 20;
        /// It is a fragment shader that reads no other built-in, unless whether it is a helper.
        const NO_OTHER_BUILT_INS = 1 << 21;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bits_are_those_of_the_header() {
        for (name, feature) in Features::all().iter_names() {
            let bits = feature.bits();
            let line = if bits < 16 { format!("SP_{name} = {bits},") } else { format!("SP_{name} = {bits:#x},") };
            assert!(super::super::INTERFACE.contains(&line), "{line}");
        }
    }
}
