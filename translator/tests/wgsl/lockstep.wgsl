struct Data {
    count: u32,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
var<workgroup> votes: atomic<u32>;

fn workgroup_any(wants: bool) -> bool {
    if (wants) {
        atomicStore(&votes, 1u);
    }
    let _0 = workgroupUniformLoad(&votes);
    atomicStore(&votes, 0u);
    workgroupBarrier();
    return _0 != 0u;
}

@compute @workgroup_size(4, 1, 1)
fn main() {
    var count: u32;
    var segment: u32 = 0u;
    if (segment == 0u) {
        segment = 2u;
    }
    loop {
        if (segment == 2u) {
            segment = 3u;
            switch (0) {
                default: {
                    let _1 = data.count;
                    count = _1;
                    if (_1 == 0u) {
                        segment = 1u;
                        break;
                    }
                }
            }
        }
        storageBarrier();
        if (segment == 3u) {
            segment = 2u;
            data.count = count - 1u;
        }
        if (!workgroup_any(segment == 2u)) {
            break;
        }
    }
}
