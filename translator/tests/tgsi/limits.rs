//! Input past a limit is refused quickly, and input just within one translates.

use shaderproof_translator::front::tgsi::{Options, read};
use shaderproof_translator::limits::Limit;
use shaderproof_translator::{Error, Target};

const HEAD: &str = "VERT DCL IN[0] DCL OUT[0], POSITION DCL TEMP[0..9999]\n";

fn translate(code: String) -> Result<(), Error> {
    let run = move || Target::Spirv(Default::default()).emit(read(format!("{HEAD}{code} END"), &Options::default())?);
    std::thread::Builder::new().stack_size(64 << 20).spawn(run).unwrap().join().unwrap().map(drop)
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| "IF IN[0] ADD OUT[0], OUT[0], IN[0]\n".repeat(depth) + &"ENDIF\n".repeat(depth);
    assert_eq!(translate(nested(1000)), Ok(()));
    assert_eq!(translate(nested(100_000)), Err(Error::Limit(Limit::ControlNesting)));
}

#[test]
fn a_long_chain_of_joins_takes_no_stack() {
    let text = format!("{HEAD}{} END", "IF IN[0] MOV OUT[0].x, IN[0].y ENDIF\n".repeat(10_000));
    assert!(read(text, &Options::default()).is_ok());
}

#[test]
fn many_registers_with_many_exits_are_limited() {
    let writes: String = (0..10_000).map(|index| format!("MOV TEMP[{index}], IN[0]\n")).collect();
    let code = format!("BGNLOOP {writes} {} ENDLOOP", "IF IN[0] BRK ENDIF\n".repeat(1000));
    assert_eq!(translate(code), Err(Error::Limit(Limit::RegisterTracking)));
}

#[test]
fn statements_are_limited() {
    assert_eq!(translate("NOP ".repeat(Limit::Statements.maximum())), Err(Error::Limit(Limit::Statements)));
}
