//! What Metal's compiler refuses and a C++ compiler would not: address spaces, stages, versions, and parts of C++.

use std::ops::Range;

use shaderproof_translator::back::msl::Version;

use super::Checked;
use super::outline::{Declaration, Function, Outline, SPACES, Stage};
use super::tokens::Tokens;

/// The specification's sections 1.5.4 and 2.1.
const FORBIDDEN: &str = "double goto new delete try catch throw virtual dynamic_cast typeid register thread_local";
const HEADERS: [&str; 3] = ["<metal_stdlib>", "<metal_atomic>", "<simd/simd.h>"];
const OF_FRAGMENTS: &str = "dfdx dfdy fwidth discard_fragment get_sample_position simd_is_helper_thread \
    calculate_clamped_lod calculate_unclamped_lod";

/// The words that came to macOS after 1.2. One that ends with `*` stands for all that start so.
const VERSIONS: [(Version, &str); 9] = [
    (
        Version::V2_0,
        "array simdgroup_barrier simd_shuffle* simd_broadcast raster_order_group viewport_array_index \
        texture2d_ms_array depth2d_ms_array threads_per_simdgroup thread_index_in_simdgroup simdgroups_per_threadgroup \
        simdgroup_index_in_threadgroup",
    ),
    (
        Version::V2_1,
        "texture_buffer invariant stencil reverse_bits quad_* simd_all simd_any simd_ballot simd_broadcast_first \
        simd_is_* simd_and simd_or simd_xor simd_min simd_max simd_sum simd_product simd_prefix_*",
    ),
    (
        Version::V2_2,
        "long long2 long3 long4 ulong ulong2 ulong3 ulong4 primitive_id barycentric_coord min_lod_clamp \
        calculate_clamped_lod calculate_unclamped_lod",
    ),
    (
        Version::V2_3,
        "interpolant amplification_id post_depth_coverage packed_long* sparse_sample* sparse_gather* sparse_read",
    ),
    (Version::V2_4, "atomic_ulong"),
    (Version::V3_0, "atomic_float"),
    (
        Version::V3_1,
        "bfloat bfloat2 bfloat3 bfloat4 packed_bfloat* atomic_load atomic_store atomic_exchange atomic_fetch_add \
        atomic_fetch_sub atomic_fetch_min atomic_fetch_max atomic_fetch_and atomic_fetch_or atomic_fetch_xor \
        atomic_compare_exchange_weak",
    ),
    (Version::V3_2, "atomic_thread_fence coherent memory_coherence_device"),
    (Version::V4_0, "required_threads_per_threadgroup"),
];

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed.strip_suffix('*').map_or(listed == word, |start| word.starts_with(start)))
}

pub fn check(tokens: &Tokens<'_>, outline: &Outline<'_>, entry: &Function<'_>, version: Version) -> Checked<()> {
    check_words(tokens, outline, entry, version)?;
    if let Some(variable) = outline.variables.iter().find(|variable| variable.space != Some("constant")) {
        return tokens.refuse(variable.at, "a variable at program scope must be in the constant address space");
    }
    outline.functions.iter().try_for_each(|function| Body::new(tokens, outline, function).check())
}

fn check_words(tokens: &Tokens<'_>, outline: &Outline<'_>, entry: &Function<'_>, version: Version) -> Checked<()> {
    let (mut has_library, mut attribute_end) = (false, 0);
    for at in tokens.all() {
        let word = tokens.text(at);
        if let Some(header) = word.strip_prefix('#').and_then(|rest| rest.trim().strip_prefix("include")) {
            if !HEADERS.contains(&header.trim()) {
                return tokens.refuse(at, format_args!("the emulation has no header {}", header.trim()));
            }
            has_library |= header.trim() == HEADERS[0];
        } else if tokens.is_attribute(at) {
            attribute_end = tokens.partner(at);
        }
        if !tokens.is_word(at) {
            continue;
        } else if lists(FORBIDDEN, word) || word == "long" && tokens.previous(at) == "long" {
            return tokens.refuse(at, format_args!("MSL has no `{word}`"));
        } else if word.starts_with("__") && !["__attribute__", "__restrict"].contains(&word) {
            return tokens.refuse(at, format_args!("`{word}` is reserved"));
        }
        // An author's variable may have the name of an attribute or of a function that the author does not call.
        let is_own = outline.functions.iter().any(|function| function.name == word);
        let is_call = &tokens[at + 1] == "(" && !is_own;
        let is_library = is_call
            || at < attribute_end
            || &tokens[at + 1] == "<" && tokens.0[at + 1].before.is_empty()
            || tokens.is_word(at + 1)
            || &tokens[at + 1] == "*" && &tokens[at + 2] == ")";
        let needed = VERSIONS.iter().find(|row| version < row.0 && is_library && lists(row.1, word));
        let is_compute = word.starts_with("simd") || word.starts_with("quad_") || word == "threadgroup_barrier";
        if let Some((needed, _)) = needed.filter(|_| outline.structure(word).is_none()) {
            return tokens.refuse(at, format_args!("`{word}` needs Metal {needed}, and the version is {version}"));
        } else if is_call && lists(OF_FRAGMENTS, word) && entry.stage != Some(Stage::Fragment) {
            return tokens.refuse(at, format_args!("only a fragment function can call `{word}`"));
        } else if is_call && is_compute && entry.stage == Some(Stage::Vertex) {
            return tokens.refuse(at, format_args!("a vertex function cannot call `{word}`"));
        }
    }
    if has_library { Ok(()) } else { tokens.refuse(0, "<metal_stdlib> is not included") }
}

/// Follows address spaces through one function, by the variable that each argument or cast starts with.
struct Body<'t, 'a> {
    tokens: &'t Tokens<'a>,
    outline: &'t Outline<'a>,
    function: &'t Function<'a>,
    /// The local variables that are declared with an address space.
    locals: Vec<Declaration<'a>>,
}

impl<'t, 'a> Body<'t, 'a> {
    fn new(tokens: &'t Tokens<'a>, outline: &'t Outline<'a>, function: &'t Function<'a>) -> Self {
        Self { tokens, outline, function, locals: Vec::new() }
    }

    fn check(mut self) -> Checked<()> {
        let (tokens, function) = (self.tokens, self.function);
        if function.name == "main" {
            return tokens.refuse(function.at, "a function cannot be called `main`");
        }
        for parameter in &function.parameters {
            if parameter.indirection.is_some() != parameter.space.is_some() && parameter.space != Some("thread") {
                return tokens.refuse(
                    parameter.at,
                    "a parameter has an address space exactly if it is a pointer or a reference",
                );
            }
        }
        for at in function.body.clone() {
            if matches!(tokens.previous(at), ";" | "{" | "}") && tokens.is_word(at) {
                self.statement(at)?;
            } else if &tokens[at] == "(" && tokens.previous(tokens.partner(at)) == "*" {
                self.cast(at)?;
            }
            if tokens.is_word(at) && &tokens[at + 1] == "(" && tokens.previous(at) != "." {
                self.call(at)?;
            }
        }
        Ok(())
    }

    fn statement(&mut self, start: usize) -> Checked<()> {
        let tokens = self.tokens;
        let ends = |&at: &usize| matches!(&tokens[at], ";" | "=" | "{" | "}");
        let end = tokens.outermost(start..self.function.body.end).find(ends).unwrap_or(start);
        let words =
            tokens.outermost(start..end).take_while(|&at| tokens.is_word(at) || tokens.previous(at) == "coherent");
        if words.clone().any(|at| SPACES.contains(&&tokens[at])) {
            let local = Declaration::read(tokens, start..end);
            if local.indirection.is_none() && local.space == Some("threadgroup") {
                if self.function.stage != Some(Stage::Kernel) || &tokens[end] != ";" {
                    return tokens
                        .refuse(start, "only a kernel declares threadgroup variables, and without initializers");
                }
            } else if local.indirection.is_none() && local.space != Some("thread") {
                return tokens.refuse(start, "a local variable cannot be in this address space");
            }
            self.locals.push(local);
        } else if &tokens[start] == "static" {
            return tokens.refuse(start, "a local variable cannot be static");
        } else if let Some(last) = words.last().filter(|&last| last + 3 == end && &tokens[end] == "=")
            && matches!(&tokens[last + 1], "&" | "*")
            && &tokens[last] != "auto"
        {
            return tokens.refuse(start, "a pointer or a reference needs an address space");
        }
        Ok(())
    }

    /// The address space of the object that an expression names, if it starts with a variable.
    fn space_of(&self, at: usize) -> Option<&'a str> {
        let name = &self.tokens[at];
        if !self.tokens.is_word(at) || matches!(&self.tokens[at + 1], "(" | "<" | "{" | "::") {
            return None;
        }
        let mut declared = self.locals.iter().rev().chain(&self.function.parameters).chain(&self.outline.variables);
        Some(declared.find(|declaration| declaration.name == name).and_then(|found| found.space).unwrap_or("thread"))
    }

    fn cast(&self, opening: usize) -> Checked<()> {
        let (tokens, closing) = (self.tokens, self.tokens.partner(opening));
        let Some(space) = Declaration::read(tokens, tokens.inside(opening)).space else {
            return tokens.refuse(opening, "a pointer needs an address space");
        };
        match self.space_of(closing + 2).filter(|&own| &tokens[closing + 1] == "&" && own != space) {
            Some(own) => {
                tokens.refuse(opening, format_args!("a pointer to {own} memory is cast to one to {space} memory"))
            }
            None => Ok(()),
        }
    }

    fn call(&self, name: usize) -> Checked<()> {
        let tokens = self.tokens;
        let overloads: Vec<_> = self.outline.functions.iter().filter(|of| of.name == &tokens[name]).collect();
        let arguments = tokens.split(tokens.inside(name + 1), false);
        let fits = |(parameter, argument): (&Declaration<'_>, &Range<usize>)| {
            let is_path =
                tokens.outermost(argument.clone()).all(|at| tokens.is_word(at) || matches!(&tokens[at], "." | "["));
            let own = self.space_of(argument.start).filter(|_| is_path && parameter.indirection == Some("&"));
            own.is_none_or(|own| parameter.space == Some(own))
        };
        match overloads[..] {
            [only] if only.at == self.function.at => tokens.refuse(name, "a function cannot call itself"),
            [only] if only.stage.is_some() => {
                tokens.refuse(name, "a vertex, fragment or kernel function cannot be called")
            }
            [_, ..] if !overloads.iter().any(|callee| callee.parameters.iter().zip(&arguments).all(fits)) => tokens
                .refuse(
                    name,
                    format_args!("an argument of `{}` is in another address space than its parameter", &tokens[name]),
                ),
            _ => Ok(()),
        }
    }
}
