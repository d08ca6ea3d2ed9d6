//! Edits GLSL as text. Every line keeps its number.

use regex::{Regex, escape};

use shaderproof_translator::ir::BuiltIn;

use super::{CLEARANCE, Copied, Detour, Placement};

pub(super) fn fit(text: &str, placements: &[Placement], detour: Option<&Detour>) -> String {
    let mut text = text.to_owned();
    for Placement { name, set, binding, is_new, .. } in placements {
        // Our front end gives a binding to what has none, and glslang does not.
        if let Some(start) = find(&text, &format!(r"\b(uniform|buffer)\s[\w\s,\[\]]*?\b{}\s*[;,\[{{]", escape(name))) {
            let qualifiers = text[..start].rsplit([';', '}']).next().unwrap_or_default();
            if *is_new || find(qualifiers, r"(?i)binding").is_none() {
                text.insert_str(start, &format!("layout(set = {set}, binding = {binding}) "));
            }
        }
    }
    let Some(Detour { attribute, copies }) = detour else { return text };
    let main = Regex::new(r"\bmain(\s*\()").expect("the pattern is valid");
    text = main.replace_all(&text, "shaderproof_main$1").into_owned();
    text += &format!("\nlayout(location = {attribute}) in highp vec4 shaderproof_place;\n");
    let mut body = String::new();
    for copy @ &Copied { built_in, location, .. } in copies {
        let own = copy.spelling();
        let (ty, change) = match built_in {
            BuiltIn::Position => ("vec4", String::new()),
            BuiltIn::PointSize => ("float", String::new()),
            BuiltIn::Layer | BuiltIn::ViewportIndex => ("int", format!("    {own} = 0;\n")),
            _ => ("float", format!("    {own} += shaderproof_place.z * {CLEARANCE:?};\n")),
        };
        text += &format!("layout(location = {location}) out highp {ty} shaderproof_copy{location};\n");
        body += &format!("    shaderproof_copy{location} = {own};\n{change}");
    }
    text + &format!("void main() {{\n    shaderproof_main();\n{body}    gl_Position = shaderproof_place;\n}}\n")
}

/// Where `pattern` first matches outside a comment.
fn find(text: &str, pattern: &str) -> Option<usize> {
    let pattern = Regex::new(&format!(r"//[^\n]*|/\*(?s:.*?)\*/|{pattern}")).ok()?;
    pattern.find_iter(text).find(|found| !found.as_str().starts_with('/')).map(|found| found.start())
}
