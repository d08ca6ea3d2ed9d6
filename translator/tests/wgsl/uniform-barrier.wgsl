struct Data {
    count: u32,
}

@group(0) @binding(0) var<uniform> data: Data;

@compute @workgroup_size(4, 1, 1)
fn main() {
    while (!(data.count == 0u)) {
        storageBarrier();
    }
}
