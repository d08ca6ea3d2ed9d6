//! GLSL, read loosely enough that text which no compiler takes can be shrunk too. Types are left to the compiler.

mod directives;
mod expressions;
mod inline;
mod layout;
mod statements;
mod syntax;
mod tokens;

use std::ops::Range;

use self::syntax::{Form, Span, Tree};
use self::tokens::Kind;
use super::Pass;
use crate::hunt::reduce::offer::{Flow, Offer};

pub(super) const PASSES: &[Pass] = &[
    ("comments", |text, offer| offer.all([0; 3], || [layout::tidy(text)])),
    ("directives", |text, offer| edit(text, offer, directives::conditionals)),
    ("macros", |text, offer| offer.converting(|it: String| Some(layout::tidy(&it)), |to| directives::macros(text, to))),
    ("unused code", |text, offer| offer.all([0; 3], || [finish(text.to_owned(), layout::tidy(text) == text, true)])),
    ("workgroup size", |text, offer| edit(text, offer, expressions::workgroup_size)),
    ("statements", |text, offer| edit(text, offer, statements::delete)),
    ("control flow", |text, offer| edit(text, offer, statements::unwrap)),
    ("functions", |text, offer| edit(text, offer, inline::functions)),
    ("variables", |text, offer| edit(text, offer, inline::variables)),
    ("expressions", |text, offer| edit(text, offer, expressions::simplify)),
    ("variables", |text, offer| edit(text, offer, inline::variables)),
    ("shortcuts", |text, offer| edit(text, offer, expressions::shortcuts)),
    ("declarations", |text, offer| edit(text, offer, statements::trim_declarations)),
    ("numbers", |text, offer| edit(text, offer, expressions::numbers)),
];

/// The variables at file scope and the members of blocks and structs that have a declaration to themselves.
fn declarations<'a>(tree: &Tree<'a>) -> impl Iterator<Item = (&'a str, Span)> {
    let lists = tree.lists.iter().enumerate().filter(|(number, list)| *number == 0 || list.has_members);
    lists.flat_map(|(_, list)| &list.statements).filter_map(|statement| match &statement.form {
        Form::Declaration(own) if own.declarators.len() == 1 => {
            Some((tree.at(own.declarators[0].span.start), statement.span.clone()))
        }
        _ => None,
    })
}

/// The names that another shader may have to declare too.
pub(in crate::hunt::reduce) fn declared(text: &str) -> Vec<&str> {
    declarations(&Tree::parse(text)).map(|found| found.0).collect()
}

/// `text` without the declarations of one of those.
pub(in crate::hunt::reduce) fn undeclared(text: &str, name: &str) -> String {
    let tree = Tree::parse(text);
    let edit = declarations(&tree).filter(|found| found.0 == name).map(|found| (found.1, String::new())).collect();
    finish(tree.edited(0..tree.tokens.len(), edit), layout::tidy(text) == text, false)
}

/// Runs of tokens, each with the text that takes its place. They do not overlap.
type Edit = Vec<(Range<usize>, String)>;

/// Offers the edits of `pass` that make the text lighter. Text that is tidy, or has no unused code, stays so.
fn edit(text: &str, offer: &mut Offer<'_, String>, pass: fn(&Tree<'_>, &mut Offer<'_, Edit>) -> Flow) -> Flow {
    let tree = Tree::parse(text);
    let (is_tidy, is_swept, most) = (layout::tidy(text) == text, statements::unused(&tree).is_empty(), weight(text));
    let apply = |edit: Edit| {
        let changed = (!edit.is_empty()).then(|| tree.edited(0..tree.tokens.len(), edit))?;
        Some(finish(changed, is_tidy, is_swept)).filter(|smaller| weight(smaller) < most)
    };
    offer.converting(apply, |edits| pass(&tree, edits))
}

fn finish(mut text: String, tidies: bool, sweeps: bool) -> String {
    while let Some(tree) = sweeps.then(|| Tree::parse(&text))
        && let unused @ [_, ..] = statements::unused(&tree).as_slice()
    {
        text = tree.edited(0..tree.tokens.len(), unused.to_vec());
    }
    if tidies { layout::tidy(&text) } else { text }
}

/// What there is to read. A constant weighs less than a name, and a statement more than what replaces its variable.
fn weight(text: &str) -> usize {
    let of = |token: &tokens::Token<'_>| match (token.kind, token.text) {
        (Kind::Word, word) if is_basic_type(word) || ["true", "false"].contains(&word) => 1,
        (Kind::Word, _) => 6,
        (Kind::Number, "0" | "1" | "0u" | "1u" | "0.0" | "1.0") => 1,
        (Kind::Number, number) => 2 + number.len() / 4,
        (Kind::Directive, line) => 8 + line.len() / 4,
        (Kind::Mark, ";" | "{") => 8,
        (Kind::Mark, mark) => 1 + usize::from(mark != "=" && syntax::is_assignment(mark)),
    };
    tokens::split(text).iter().map(of).sum()
}

/// Whether it names a scalar, a vector or a matrix.
fn is_basic_type(word: &str) -> bool {
    let stem = word.trim_end_matches("_t").trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == 'x');
    let prefix = stem.strip_suffix("vec").or(stem.strip_suffix("mat")).filter(|_| stem != word);
    ["float", "int", "uint", "bool", "double"].contains(&stem)
        || prefix.is_some_and(|it| ["", "i", "u", "b", "d", "f"].contains(&it.trim_end_matches(char::is_numeric)))
}

/// The simplest value of a basic type that is not zero.
fn one(type_name: &str) -> Option<String> {
    Some(match type_name {
        "int" => "1".to_owned(),
        "uint" => "1u".to_owned(),
        "float" => "1.0".to_owned(),
        "bool" => "true".to_owned(),
        _ => is_basic_type(type_name).then(|| format!("{type_name}(1)"))?,
    })
}
