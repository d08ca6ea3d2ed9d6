var<private> count: i32;
var<private> has_discarded: bool;

fn spin() {
    loop {
        count = 0;
        continuing {
            break if false;
        }
    }
}

fn step_1() -> i32 {
    let _0 = count;
    if (_0 > 5) {
        has_discarded = true;
        discard;
        return 0;
    }
    return _0 + 1;
}

@fragment
fn main() {
    has_discarded = false;
    for (;; count = step_1()) {
        if (has_discarded) {
            return;
        }
        var breaks: bool = false;
        switch (count) {
            case 1, 2: {
                spin();
            }
            case 3: {
                breaks = true;
                break;
            }
            default: {
            }
        }
        if (breaks) {
            break;
        }
    }
    if (has_discarded) {
        return;
    }
}
