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

#[test]
fn shared_memory_is_as_large_as_its_addresses_can_be() {
    for (address, words) in [
        ("MOV TEMP[0], IMM[0].wwww", 26),
        ("SHL TEMP[0], SV[0].xxxx, IMM[0].yyyy", 125),
        ("UMAD TEMP[0], SV[0].yyyy, IMM[0].wwww, IMM[0].yyyy", 52),
        ("XOR TEMP[0], SV[0].yxxx, IMM[0].wwww", 32),
        ("AND TEMP[0], CONST[0], IMM[0].wwww", 26),
        ("UADD TEMP[0], SV[0].xxxx, IMM[0].zzzz", 8192),
        ("UADD TEMP[0], SV[0].xxxx, CONST[0]", 8192),
        ("U2F TEMP[0], SV[0].xxxx", 8192),
    ] {
        let text = format!(
            "COMP PROPERTY CS_FIXED_BLOCK_WIDTH 32 PROPERTY CS_FIXED_BLOCK_HEIGHT 3 DCL SV[0], THREAD_ID DCL CONST[0]
             DCL MEMORY[0], SHARED DCL TEMP[0] IMM INT32 {{0, 4, -4, 100}} {address} STORE MEMORY[0].x, TEMP[0], SV[0] END"
        );
        let printed = shaderproof_translator::ir::text::print(&read(text, &Options::default()).unwrap());
        assert!(printed.contains(&format!("workgroup [u32; {words}]")), "{address}\n{printed}");
    }
}
