//! Edits GLSL as text. Every line keeps its number.

use regex::{Regex, escape};

use super::{Detour, Placement};

pub(super) fn fit(text: &str, placements: &[Placement], detour: Option<Detour>) -> String {
    let mut text = text.to_owned();
    for Placement { name, binding, is_new, .. } in placements {
        // Our front end gives a binding to what has none, and glslang does not.
        if let Some(start) = find(&text, &format!(r"\b(uniform|buffer)\s[\w\s,\[\]]*?\b{}\s*[;,\[{{]", escape(name))) {
            let qualifiers = text[..start].rsplit([';', '}']).next().unwrap_or_default();
            if *is_new || find(qualifiers, r"(?i)binding").is_none() {
                text.insert_str(start, &format!("layout(binding = {binding}) "));
            }
        }
    }
    let Some(Detour { attribute, varying }) = detour else { return text };
    let main = Regex::new(r"\bmain(\s*\()").expect("the pattern is valid");
    text = main.replace_all(&text, "shaderproof_main$1").into_owned();
    text += &format!("\nlayout(location = {attribute}) in highp vec4 shaderproof_place;\n");
    if let Some(varying) = varying {
        text += &format!("layout(location = {varying}) out highp vec4 shaderproof_position;\n");
    }
    let copy = if varying.is_some() { "    shaderproof_position = gl_Position;\n" } else { "" };
    text + &format!("void main() {{\n    shaderproof_main();\n{copy}    gl_Position = shaderproof_place;\n}}\n")
}

/// Where `pattern` first matches outside a comment.
fn find(text: &str, pattern: &str) -> Option<usize> {
    let pattern = Regex::new(&format!(r"//[^\n]*|/\*(?s:.*?)\*/|{pattern}")).ok()?;
    pattern.find_iter(text).find(|found| !found.as_str().starts_with('/')).map(|found| found.start())
}
