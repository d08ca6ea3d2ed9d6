//! The structs, functions and variables that MSL declares, as far as their attributes and address spaces go.

use std::ops::Range;

use super::Checked;
use super::tokens::Tokens;

/// The address spaces.
pub const SPACES: [&str; 4] = ["device", "constant", "threadgroup", "thread"];
/// The words before a type that are no part of its name.
const QUALIFIERS: [&str; 7] = ["const", "volatile", "coherent", "constexpr", "static", "inline", "__restrict"];

/// The kind of a function that Metal calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Vertex,
    Fragment,
    Kernel,
}

impl Stage {
    pub fn of(word: &str) -> Option<Self> {
        match word {
            "vertex" => Some(Self::Vertex),
            "fragment" => Some(Self::Fragment),
            "kernel" => Some(Self::Kernel),
            _ => None,
        }
    }
}

/// A parameter, a member or a variable.
#[derive(Default)]
pub struct Declaration<'a> {
    /// Its name's token.
    pub at: usize,
    pub name: &'a str,
    /// Its type, without qualifiers, without `metal::` and without what makes it a reference, a pointer or an array.
    pub ty: String,
    pub space: Option<&'a str>,
    pub is_const: bool,
    /// `&` or `*`.
    pub indirection: Option<&'a str>,
    /// What is in the brackets of an array.
    pub length: Option<String>,
    /// Each attribute's name, and what is in its parentheses.
    pub attributes: Vec<(&'a str, String)>,
    /// Its last token, plus one.
    pub end: usize,
}

impl<'a> Declaration<'a> {
    pub fn read(tokens: &Tokens<'a>, range: Range<usize>) -> Self {
        let mut this = Self { at: range.start, end: range.end, ..Self::default() };
        let (mut plain, mut depth) = (Vec::new(), 0);
        for at in tokens.outermost(range) {
            match tokens.text(at) {
                "=" => break,
                "[" if tokens.is_attribute(at) => this.attributes.extend(attributes(tokens, at)),
                "[" if depth == 0 => this.length = this.length.or(Some(tokens.joined(tokens.inside(at)))),
                "(" if tokens.previous(at) == "coherent" => {}
                // As in `float (&name)[4]`.
                "(" => (this.indirection, _) = (Some(tokens.text(at + 1)), plain.push(tokens.partner(at) - 1)),
                word @ ("&" | "*") if depth == 0 => this.indirection = Some(word),
                word if depth == 0 && SPACES.contains(&word) => this.space = this.space.or(Some(word)),
                word if QUALIFIERS.contains(&word) => this.is_const |= word == "const",
                word => {
                    depth += i32::from(word == "<") - i32::from(word == ">");
                    plain.push(at);
                }
            }
        }
        if let Some(name) = plain.pop_if(|&mut last| last > this.at && tokens.is_word(last)) {
            (this.at, this.name) = (name, tokens.text(name));
        }
        this.ty = tokens.joined(plain).replace("metal::", "");
        this
    }

    /// What is in the parentheses of the attribute `name`, if it has that attribute.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| attribute.1.as_str())
    }
}

/// The attributes in the double brackets that start at `at`.
fn attributes<'a>(tokens: &Tokens<'a>, at: usize) -> Vec<(&'a str, String)> {
    let read = |part: Range<usize>| (tokens.text(part.start), tokens.joined(part.start + 2..part.end - 1));
    tokens.split(tokens.inside(at + 1), false).into_iter().map(read).collect()
}

/// A function that is defined outside any struct.
pub struct Function<'a> {
    /// Its name's token, which its parameters' parenthesis follows.
    pub at: usize,
    pub name: &'a str,
    pub stage: Option<Stage>,
    /// Its result's type and its own attributes, as if they declared its name.
    pub result: Declaration<'a>,
    pub parameters: Vec<Declaration<'a>>,
    pub body: Range<usize>,
}

/// A struct.
pub struct Struct<'a> {
    pub name: &'a str,
    /// Its data members.
    pub members: Vec<Declaration<'a>>,
    /// Its member functions for objects outside the `thread` address space.
    pub overloads: Vec<Range<usize>>,
}

/// All that is declared at program scope.
#[derive(Default)]
pub struct Outline<'a> {
    pub structs: Vec<Struct<'a>>,
    pub functions: Vec<Function<'a>>,
    pub variables: Vec<Declaration<'a>>,
}

impl<'a> Outline<'a> {
    pub fn of(tokens: &Tokens<'a>) -> Checked<Self> {
        let mut outline = Self::default();
        for item in items(tokens, tokens.all()) {
            let head = after_template(tokens, item.clone());
            let Range { start, end } = head;
            let parameters = parameters(tokens, head.clone());
            match (tokens.text(start), parameters) {
                ("namespace", _) => return tokens.refuse(start, "the emulation has no namespaces"),
                ("using" | "typedef" | "enum" | "static_assert" | ";", _) => {}
                ("struct" | "class" | "union", _) if &tokens[end - 2] == "}" => {
                    outline.structs.push(read_struct(tokens, tokens.text(start + 1), tokens.partner(end - 2)));
                }
                ("struct" | "class" | "union", _) => {}
                (_, Some(opening)) if &tokens[end - 1] == "}" => {
                    outline.functions.push(read_function(tokens, start, opening, tokens.partner(end - 1)));
                }
                (_, Some(_)) => {}
                (_, None) => outline.variables.push(Declaration::read(tokens, start..end - 1)),
            }
        }
        Ok(outline)
    }

    pub fn structure(&self, name: &str) -> Option<&Struct<'a>> {
        self.structs.iter().find(|structure| structure.name == name)
    }
}

/// The declarations in a scope, each with its semicolon or its body.
fn items(tokens: &Tokens<'_>, scope: Range<usize>) -> Vec<Range<usize>> {
    let (mut items, mut start) = (Vec::new(), scope.start);
    for at in tokens.outermost(scope) {
        let is_body = &tokens[at] == "{" && (parameters(tokens, start..at).is_some() || &tokens[start] == "namespace");
        if tokens[at].starts_with('#') && at == start {
            start += 1;
        } else if is_body || &tokens[at] == ";" {
            items.push(start..tokens.partner(at) + 1);
            start = tokens.partner(at) + 1;
        }
    }
    items
}

fn after_template(tokens: &Tokens<'_>, item: Range<usize>) -> Range<usize> {
    let mut depth = 0;
    let closes = |&at: &usize| {
        depth += i32::from(&tokens[at] == "<") - i32::from(&tokens[at] == ">");
        depth == 0 && at > item.start
    };
    let last = (&tokens[item.start] == "template").then(|| tokens.outermost(item.clone()).find(closes)).flatten();
    last.map_or(item.start, |last| last + 1)..item.end
}

/// The parenthesis of a function's parameters, if that is what is declared.
fn parameters(tokens: &Tokens<'_>, item: Range<usize>) -> Option<usize> {
    let is_initializer = |at: usize| &tokens[at] == "{" || &tokens[at] == "=" && tokens.previous(at) != "operator";
    let is_list =
        |&at: &usize| &tokens[at] == "(" && !["__attribute__", "coherent", "alignas"].contains(&tokens.previous(at));
    tokens.outermost(after_template(tokens, item)).take_while(|&at| !is_initializer(at)).find(is_list)
}

fn read_struct<'a>(tokens: &Tokens<'a>, name: &'a str, brace: usize) -> Struct<'a> {
    let mut structure = Struct { name, members: Vec::new(), overloads: Vec::new() };
    for item in items(tokens, tokens.inside(brace)) {
        let Some(opening) = parameters(tokens, item.clone()) else {
            structure.members.push(Declaration::read(tokens, item.start..item.end - 1));
            continue;
        };
        if tokens.outermost(opening..item.end).any(|at| SPACES[..3].contains(&&tokens[at])) {
            structure.overloads.push(item);
        }
    }
    structure
}

fn read_function<'a>(tokens: &Tokens<'a>, start: usize, opening: usize, brace: usize) -> Function<'a> {
    let keyword = tokens.outermost(start..opening).find(|&at| Stage::of(&tokens[at]).is_some());
    let mut result = Declaration::read(tokens, keyword.map_or(start, |keyword| keyword + 1)..opening);
    result.attributes.extend(Declaration::read(tokens, start..keyword.unwrap_or(start)).attributes);
    let stage =
        keyword.map(|at| &tokens[at]).into_iter().chain(result.attributes.iter().map(|of| of.0)).find_map(Stage::of);
    let parameters = tokens.split(tokens.inside(opening), true);
    let parameters = parameters.into_iter().map(|range| Declaration::read(tokens, range)).collect();
    Function { at: opening - 1, name: tokens.previous(opening), stage, result, parameters, body: tokens.inside(brace) }
}
