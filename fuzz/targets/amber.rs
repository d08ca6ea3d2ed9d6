//! AmberScript.
#![no_main]

shaderproof_fuzz::target!(Text, |input, _| shaderproof_fuzz::cases::parse("case.amber", input));
