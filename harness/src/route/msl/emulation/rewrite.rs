//! Writes MSL's tokens as C++, each on its own line still.
//!
//! | MSL | C++ |
//! |---|---|
//! | Attributes, stages, `device` and `thread` | Nothing |
//! | `constant` | `const` |
//! | A `threadgroup` variable | A `static` one, since workgroups run one after another |
//! | `1.0`, `1.0h` | `1.0f`, `1.0f16` |
//! | `a / b`, `a % b` | `a / __by / b`, `a % __by % b`, which do not trap |
//! | A call that can wait for other threads | The same with the call's position first |

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use shaderproof_translator::back::cpp::Features;

use super::outline::{Declaration, Function, Outline, Stage};
use super::tokens::Tokens;

/// What the library's function `name` waits for, if it takes a position.
fn library_waits(name: &str, is_member: bool) -> Option<Features> {
    match name.strip_prefix("sparse_").unwrap_or(name) {
        "sample" | "sample_compare" | "calculate_clamped_lod" | "calculate_unclamped_lod" if is_member => {
            Some(Features::DERIVATIVES)
        }
        "gather" | "gather_compare" if is_member => Some(Features::empty()),
        _ if is_member => None,
        "dfdx" | "dfdy" | "fwidth" => Some(Features::DERIVATIVES),
        "simd_is_helper_thread" | "simd_vote" => None,
        _ if ["simd_", "quad_", "simdgroup_barrier"].iter().any(|start| name.starts_with(start)) => {
            Some(Features::SUBGROUPS)
        }
        _ => None,
    }
}

struct Rewriter<'t, 'a> {
    tokens: &'t Tokens<'a>,
    texts: Vec<Cow<'a, str>>,
    /// The functions of the MSL that take a position.
    positioned: HashSet<&'a str>,
    waits: Features,
}

/// The C++, and what its threads wait for.
pub fn as_cpp(tokens: &Tokens<'_>, outline: &Outline<'_>, constants: &[(u32, u64)]) -> (String, Features) {
    let texts = tokens.0.iter().enumerate().map(|(at, _)| plain(tokens, at)).collect();
    let mut rewriter = Rewriter { tokens, texts, positioned: HashSet::new(), waits: Features::empty() };
    for at in tokens.all() {
        match &tokens[at] {
            "[" if tokens.is_attribute(at) => rewriter.remove(at..tokens.partner(at) + 1),
            "coherent" if &tokens[at + 1] == "(" => rewriter.remove(at..tokens.partner(at + 1) + 1),
            "threadgroup" => rewriter.threadgroup(at),
            "threadgroup_barrier" => rewriter.waits |= Features::BARRIERS,
            _ => {}
        }
    }
    outline.structs.iter().flat_map(|of| &of.overloads).for_each(|overload| rewriter.remove(overload.clone()));
    outline.variables.iter().for_each(|variable| rewriter.function_constant(variable, constants));
    let mut bodies = outline.functions.iter().flat_map(|function| function.body.clone());
    let has_rounds = bodies.any(|at| rewriter.library_call(outline, at) == Some(Features::SUBGROUPS));
    outline.functions.iter().for_each(|function| rewriter.positions(outline, function, has_rounds));
    let pieces = tokens.0.iter().zip(&rewriter.texts).flat_map(|(token, text)| [token.before, text]);
    (pieces.collect(), rewriter.waits)
}

/// What one token becomes by itself.
fn plain<'a>(tokens: &Tokens<'a>, at: usize) -> Cow<'a, str> {
    let text = tokens.text(at);
    let is_number = text.trim_start_matches('.').starts_with(|first: char| first.is_ascii_digit());
    let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    match text {
        "device" | "thread" | "threadgroup" | "coherent" | "volatile" => "".into(),
        "constant" => "const".into(),
        "/" | "%" if tokens.previous(at) != "operator" => format!("{text} __by {text}").into(),
        _ if Stage::of(text).is_some() => "".into(),
        _ if text.starts_with('#') && ["include", "pragma"].iter().any(|of| text[1..].trim_start().starts_with(of)) => {
            "".into()
        }
        _ if is_number && text.contains(if is_hexadecimal { &['p', 'P'][..] } else { &['.', 'e', 'E'] }) => {
            let lower = text.to_ascii_lowercase();
            match (lower.strip_suffix("bf"), lower.strip_suffix('h')) {
                (Some(digits), _) => format!("bfloat({digits}f)"),
                (_, Some(digits)) => format!("{digits}f16"),
                _ => format!("{}f", lower.trim_end_matches('f')),
            }
            .into()
        }
        _ => text.into(),
    }
}

impl Rewriter<'_, '_> {
    fn remove(&mut self, range: Range<usize>) {
        self.texts[range].fill("".into());
    }

    fn threadgroup(&mut self, at: usize) {
        let tokens = self.tokens;
        let end = tokens
            .outermost(at..tokens.all().end)
            .find(|&at| matches!(&tokens[at], ";" | "=" | "&" | "*" | "(" | ")" | "{"));
        if matches!(tokens.previous(at), ";" | "{" | "}") && end.is_some_and(|end| &tokens[end] == ";") {
            self.texts[at] = "static".into();
        }
    }

    fn function_constant(&mut self, variable: &Declaration<'_>, given: &[(u32, u64)]) {
        let Some(index) = variable.attribute("function_constant") else { return };
        let bits = given.iter().find(|given| given.0.to_string() == index).map(|given| given.1);
        let Declaration { name, ty, .. } = variable;
        let (value, is_defined) = (bits.unwrap_or(0x5a5a_5a5a), bits.is_some());
        self.texts[variable.end] =
            format!(" = __function_constant<{ty}>({value}u); const bool __has_{name} = {is_defined};").into();
    }

    fn library_call(&self, outline: &Outline<'_>, at: usize) -> Option<Features> {
        let (name, is_member) = (&self.tokens[at], self.tokens.previous(at) == ".");
        let waits = library_waits(name, is_member).filter(|_| &self.tokens[at + 1] == "(")?;
        (is_member || outline.functions.iter().all(|function| function.name != name)).then_some(waits)
    }
}

impl<'a> Rewriter<'_, 'a> {
    /// Numbers a function's calls, and the ends of its loops, in the order in which they run.
    fn positions(&mut self, outline: &Outline<'a>, function: &Function<'a>, has_rounds: bool) {
        let (tokens, mut count) = (self.tokens, 0);
        for closing in function.body.clone() {
            let opening = tokens.partner(closing);
            let before = opening.wrapping_sub(1);
            let waits = self.library_call(outline, before);
            let is_loop = &tokens[before] == "do"
                || &tokens[before] == ")" && matches!(tokens.previous(tokens.partner(before)), "for" | "while");
            let is_call =
                waits.is_some() || self.positioned.contains(&tokens[before]) && tokens.previous(before) != ".";
            self.texts[opening] = match &tokens[closing] {
                ")" if is_call => format!("(__site.then({count}){}", if closing == opening + 1 { "" } else { ", " }),
                "}" if is_loop && has_rounds => format!("{{ __round __this_round{{__site.then({count})}};"),
                _ => continue,
            }
            .into();
            self.waits |= waits.unwrap_or(Features::empty());
            count += 1;
        }
        let is_known = self.positioned.contains(function.name);
        if function.stage.is_none() && (count > 0 || is_known) {
            self.positioned.insert(function.name);
            self.texts[function.at + 1] =
                if function.parameters.is_empty() { "(__at __site" } else { "(__at __site, " }.into();
        }
    }
}
