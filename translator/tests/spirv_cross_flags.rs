//! The table of flags in `docs/spirv-cross.md` is true of this program, and has every flag of `spirv-cross`.

use std::collections::BTreeMap;
use std::process::Command;

/// Each flag of the table, and whether it is said to be refused.
fn table() -> BTreeMap<&'static str, bool> {
    let page = include_str!("../../docs/spirv-cross.md");
    let section = page.split("\n## ").find(|section| section.starts_with("Flags")).unwrap();
    let mut table = BTreeMap::new();
    for (flags, state) in section.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` | ")) {
        assert_ne!(state.starts_with("Refused"), state.trim_start_matches('[').starts_with("Supported"), "{state}");
        for flag in flags.split("`, `") {
            assert_eq!(table.insert(flag, state.starts_with("Refused")), None, "{flag} is there twice");
        }
    }
    table
}

fn complaint(program: &str, flag: &str) -> String {
    String::from_utf8(Command::new(program).arg(flag).output().expect(program).stderr).unwrap()
}

#[test]
fn each_flag_is_taken_or_refused_by_name_as_the_table_says() {
    for (flag, is_refused) in table() {
        let complaint = complaint(env!("CARGO_BIN_EXE_shaderproof-translate"), flag);
        assert_eq!(
            complaint == format!("error: not implemented: the option {flag}\n"),
            is_refused,
            "{flag}: {complaint}"
        );
        assert!(!complaint.contains("unexpected argument"), "{flag}: {complaint}");
    }
}

#[test]
fn the_table_has_every_flag_of_spirv_cross() {
    let (table, help) = (table(), complaint("spirv-cross", "--help"));
    // A release with this flag is later than that of the table, and has others too.
    if help.contains("--hlsl-preserve-structured-buffers") {
        return eprintln!("this spirv-cross is newer than the table's");
    }
    let listed = help.lines().filter_map(|line| line.strip_prefix("\t[")?.split([' ', ']']).next());
    let flags: Vec<_> = listed.filter(|word| word.starts_with("--")).collect();
    assert!(flags.len() > 90, "{help}");
    assert_eq!(Vec::from_iter(flags.into_iter().filter(|flag| !table.contains_key(flag))), [""; 0]);
}
