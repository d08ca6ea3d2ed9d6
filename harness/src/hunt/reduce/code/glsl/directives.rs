//! Doing the preprocessor's work, a directive at a time.

use super::Edit;
use super::syntax::{Span, Tree};
use super::tokens::{Kind, split};
use crate::hunt::reduce::offer::{Flow, GO_ON, Offer};

/// A text may grow by this many bytes, and double, when one macro is expanded.
const GROWTH: usize = 4096;

/// The word after a directive's `#`, and the rest.
fn directive<'a>(tree: &Tree<'a>, index: usize) -> Option<(&'a str, &'a str)> {
    let line = tree.at(index).strip_prefix('#').filter(|_| tree.tokens[index].kind == Kind::Directive)?.trim_start();
    Some(line.split_at(line.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(line.len())))
}

/// Keeps one branch of an `#if`, or none.
pub(super) fn conditionals(tree: &Tree<'_>, offer: &mut Offer<'_, Edit>) -> Flow {
    let (mut open, mut groups) = (Vec::<Vec<usize>>::new(), Vec::new());
    for index in 0..tree.tokens.len() {
        match directive(tree, index).map(|parts| parts.0) {
            Some("if" | "ifdef" | "ifndef") => open.push(vec![index]),
            Some("elif" | "else") => open.last_mut().into_iter().for_each(|group| group.push(index)),
            Some("endif") => groups.extend(open.pop().map(|group| [group, vec![index]].concat())),
            _ => {}
        }
    }
    groups.sort();
    groups.iter().try_for_each(|group| {
        let whole = group[0]..group[group.len() - 1] + 1;
        let branches = group.windows(2).map(|pair| tree.source(pair[0] + 1..pair[1]));
        offer.all([whole.start, 0, 0], || {
            [""].into_iter().chain(branches).map(|it| vec![(whole.clone(), it.to_owned())])
        })
    })
}

/// Expands a macro wherever the code uses it, and removes its definition. The last goes first, as it may use the others.
pub(super) fn macros(text: &str, offer: &mut Offer<'_, String>) -> Flow {
    let tree = Tree::parse(text);
    let definitions = (0..tree.tokens.len()).rev().filter_map(|at| Some((at, directive(&tree, at)?)));
    for (number, (index, (_, definition))) in definitions.filter(|(_, parts)| parts.0 == "define").enumerate() {
        offer.all([number, 0, 0], || {
            let expanded = expanded(&tree, index, definition)?;
            (expanded.len() < 2 * text.len() + GROWTH).then_some(expanded)
        })?;
    }
    GO_ON
}

fn expanded(tree: &Tree<'_>, index: usize, definition: &str) -> Option<String> {
    let own = Tree::parse(definition);
    let name = own.tokens.first()?;
    let takes_arguments = own.at(1) == "(" && own.tokens[1].start == name.start + name.text.len();
    let parameters = if takes_arguments { own.parts(own.inside(1), ",") } else { Vec::new() };
    let body = if takes_arguments { own.inside(1).end + 1 } else { 1 }.min(own.tokens.len())..own.tokens.len();
    let mut edit = vec![(index..index + 1, String::new())];
    for start in (index + 1..tree.tokens.len()).filter(|&at| tree.at(at) == name.text) {
        if takes_arguments && tree.at(start + 1) != "(" {
            continue;
        }
        let arguments: Vec<Span> = if takes_arguments { tree.parts(tree.inside(start + 1), ",") } else { Vec::new() };
        let end = if takes_arguments { (tree.inside(start + 1).end + 1).min(tree.tokens.len()) } else { start + 1 };
        let word = |at: usize| {
            let position = parameters.iter().position(|parameter| own.at(parameter.start) == own.at(at));
            let argument = position.and_then(|position| arguments.get(position)).map(|it| tree.source(it.clone()));
            argument.map_or_else(
                || own.at(at).to_owned(),
                |it| Vec::from_iter(split(it).iter().map(|it| it.text)).join(" "),
            )
        };
        edit.push((start..end, Vec::from_iter(body.clone().map(word)).join(" ").replace(" # # ", "")));
    }
    Some(tree.edited(0..tree.tokens.len(), edit))
}
