@id(0) override size: u32 = 8u;
@id(1) override divisor: i32 = 0;
var<workgroup> list: array<i32, 2>;
var<private> x: f32;

@compute @workgroup_size(size, 1, 1)
fn main() {
    var late: u32 = size;
    var late_1: i32 = divisor;
    var late_2: u32 = 40u;
    list[1] = ((list[late] / late_1) << late_2) ^ -2147483647;
    var late_3: f32 = -1.0;
    x = sqrt(late_3);
}
