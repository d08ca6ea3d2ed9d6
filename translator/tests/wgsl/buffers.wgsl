struct Results {
    @size(32) total: atomic<u32>,
    direction: vec4f,
    rest: array<f32>,
}

struct Padded {
    @size(16) value: vec2f,
}

struct Padded_1 {
    @size(16) value: f32,
}

struct Settings {
    turn: array<Padded, 2>,
    weights: array<Padded_1, 2>,
    skew: array<Padded, 3>,
    basis: mat4x4f,
}

@group(0) @binding(0) var<storage, read_write> results: Results;
@group(1) @binding(2) var<uniform> settings: Settings;

@compute @workgroup_size(8, 1, 1)
fn main() {
    let _0 = atomicAdd(&results.total, 1u);
    results.rest[_0] = settings.weights[_0].value + settings.skew[atomicLoad(&results.total)].value.y;
    results.direction = transpose(settings.basis)[0];
}
