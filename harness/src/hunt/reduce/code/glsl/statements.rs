//! Removing statements, declarations and functions, and taking the control flow from around them.

use std::collections::HashMap;

use super::syntax::{Declaration, Declarator, Form, List, Role, Span, Statement, Tree, is_assignment};
use super::tokens::Kind;
use super::{Edit, one};
use crate::hunt::reduce::offer::{Flow, GO_ON, Offer};

/// What a variable may have and still be of concern to its shader alone.
const PRIVATE: [&str; 7] = ["const", "highp", "mediump", "lowp", "precise", "shared", "static"];
/// Qualifiers that only promise something or lower a precision, so that a shader without them is as well defined.
const DISPENSABLE: [&str; 6] = ["const", "mediump", "lowp", "restrict", "readonly", "writeonly"];

fn removed(span: Span) -> (Span, String) {
    (span, String::new())
}

/// Removes the functions, structs and private variables that nothing names.
pub(super) fn unused(tree: &Tree<'_>) -> Edit {
    let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, token) in tree.tokens.iter().enumerate() {
        match token.kind {
            Kind::Word if tree.at(index.wrapping_sub(1)) != "." => places.entry(token.text).or_default().push(index),
            // A macro can be used anywhere.
            Kind::Directive => token.text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').for_each(|word| {
                places.entry(word).or_default().push(usize::MAX);
            }),
            _ => {}
        }
    }
    let named = |name: usize| places.get(tree.at(name)).into_iter().flatten().copied();
    let (functions, mut edit) = (Vec::from_iter(tree.functions()), Edit::new());
    // Without a `main`, the shader is a part of another, or has an entry point of another name.
    if functions.iter().any(|(_, function)| tree.at(function.name) == "main") {
        for (statement, function) in functions.iter().filter(|(_, function)| tree.at(function.name) != "main") {
            if named(function.name).all(|at| functions.iter().any(|(_, other)| other.name == at)) {
                edit.push(removed(statement.span.clone()));
            }
        }
    }
    let has_effects = |span: Span| {
        span.map(|index| tree.at(index)).any(|token| {
            is_assignment(token)
                || ["++", "--", "modf", "frexp", "uaddCarry", "usubBorrow"].contains(&token)
                || token.contains("tomic")
                || functions.iter().any(|(_, function)| tree.at(function.name) == token)
        })
    };
    for list in tree.lists.iter().filter(|list| !list.has_members && !list.is_bare) {
        for Statement { span, form } in &list.statements {
            let Form::Declaration(Declaration { type_name, declarators }) = form else { continue };
            let is_unused = |declarator: &Declarator| {
                named(declarator.span.start)
                    .all(|at| at < declarator.span.end || (list.span.end..usize::MAX).contains(&at))
                    && !declarator.initializer.clone().is_some_and(has_effects)
            };
            if (span.start..*type_name).all(|at| PRIVATE.contains(&tree.at(at))) && declarators.iter().all(is_unused) {
                edit.push(removed(span.clone()));
            }
        }
    }
    edit
}

/// The lists of the last function first, since what goes from there leaves most unused. The file's comes last.
fn in_order<'t>(tree: &'t Tree<'_>) -> Vec<&'t List> {
    let mut lists = Vec::from_iter(&tree.lists);
    let owner = |list: &List| tree.lists[0].statements.partition_point(|it| it.span.start < list.span.start);
    lists.sort_by_key(|list| std::cmp::Reverse(owner(list)));
    lists
}

pub(super) fn delete(tree: &Tree<'_>, offer: &mut Offer<'_, Edit>) -> Flow {
    in_order(tree).into_iter().enumerate().try_for_each(|(number, list)| {
        offer.runs(number, list.statements.len(), |run| {
            let mut edits = Vec::from([true, false].map(|forwards| deletion(tree, list, run.clone(), forwards)));
            edits.dedup();
            edits
        })
    })
}

/// Deletes a run of statements. A variable that later ones use is kept or, if it `forwards`, gives way to an earlier one.
fn deletion(tree: &Tree<'_>, list: &List, run: Span, forwards: bool) -> Edit {
    let (statements, mut edit) = (&list.statements[run.clone()], Edit::new());
    let (start, end) = (statements[0].span.start, statements[statements.len() - 1].span.end);
    // The tokens that stay, from here to the end of the list.
    let mut kept = vec![Span { start: end, end: list.span.end }];
    for Statement { span, form } in statements.iter().rev() {
        let uses = |name: usize| Vec::from_iter(kept.iter().flat_map(|span| tree.uses(tree.at(name), span.clone())));
        let first = tree.at(span.start);
        let stays = match form {
            // It qualifies a variable that is declared elsewhere, and nothing would notice its loss.
            _ if ["invariant", "precise"].contains(&first) && span.len() == 3 => !uses(span.start + 1).is_empty(),
            Form::Function(function) => tree.at(function.name) == "main" || !uses(function.name).is_empty(),
            Form::Declaration(Declaration { type_name, declarators }) if !list.has_members => {
                let needed = declarators.iter().filter(|declarator| !uses(declarator.span.start).is_empty());
                match (Vec::from_iter(needed).as_slice(), forwards && list.span.start > 0) {
                    ([], _) => false,
                    (&[Declarator { span: own, initializer }], true) if tree.at(own.start + 1) != "[" => {
                        if let Some(earlier) = latest_variable(tree, tree.at(*type_name), start) {
                            edit.extend(uses(own.start).into_iter().map(|at| (at..at + 1, earlier.to_owned())));
                        } else if let Some(constant) = initializer.clone().zip(one(tree.at(*type_name))) {
                            edit.push(constant);
                            continue;
                        } else {
                            kept.push(span.clone());
                            continue;
                        }
                        false
                    }
                    _ => true,
                }
            }
            // Without them, a type may lose its precision, or a function its value.
            _ if first == "precision" => tree.at(span.start + 1) == "highp",
            _ if first == "return" && span.len() > 2 => span.end == list.span.end && run.len() > 1,
            _ if first.starts_with('#') => first.contains("version") || run.len() > 1,
            _ => false,
        };
        match stays {
            true => kept.push(span.clone()),
            false => edit.push((span.clone(), if list.is_bare { "{}" } else { "" }.to_owned())),
        }
    }
    edit
}

/// The last local variable or parameter of a type that is declared before a token, and in scope there.
fn latest_variable<'a>(tree: &Tree<'a>, type_name: &str, place: usize) -> Option<&'a str> {
    let around = tree.lists[1..].iter().filter(|list| list.span.contains(&place));
    let locals = around.flat_map(|list| &list.statements).filter_map(|statement| match &statement.form {
        Form::Declaration(it) if tree.at(it.type_name) == type_name && statement.span.end <= place => {
            it.declarators.last().filter(|last| last.initializer.is_some()).map(|last| last.span.start)
        }
        _ => None,
    });
    let function = tree.functions().find(|(statement, _)| statement.span.contains(&place));
    let parameters = function.into_iter().flat_map(|(_, function)| &function.parameters).map(|span| span.end - 1);
    let names = locals.chain(parameters.filter(|&name| tree.at(name - 1) == type_name));
    names.filter(|&name| tree.at(name + 1) != "[").max().map(|name| tree.at(name))
}

/// Puts a body in the place of its branch, loop or block.
pub(super) fn unwrap(tree: &Tree<'_>, offer: &mut Offer<'_, Edit>) -> Flow {
    let mut all = Vec::from_iter(tree.lists.iter().flat_map(|list| list.statements.iter().map(move |it| (list, it))));
    all.sort_by_key(|(_, statement)| statement.span.start);
    for (list, Statement { span, form }) in all {
        let Form::Compound(options) = form else { continue };
        let replacement = |parts: &Vec<Span>| {
            let text = String::from_iter(parts.iter().map(|part| format!("\n{}", tree.source(part.clone()))));
            vec![(span.clone(), if list.is_bare { format!("{{{text}}}") } else { text })]
        };
        offer.all([span.start, 0, 0], || options.iter().map(replacement))?;
    }
    GO_ON
}

/// An item of a list, with one of the commas beside it.
pub(super) fn without_item(items: &[Span], index: usize) -> (Span, String) {
    let Span { start, end } = items[index];
    removed(if index > 0 { start - 1..end } else { start..end + usize::from(items.len() > 1) })
}

/// Removes a parameter, one of several declarators, a qualifier, or a part of a layout that has a default.
pub(super) fn trim_declarations(tree: &Tree<'_>, offer: &mut Offer<'_, Edit>) -> Flow {
    for (_, function) in tree.functions().filter(|(_, function)| function.body.is_some()) {
        let (name, count) = (tree.at(function.name), function.parameters.len());
        let calls = tree.expressions.iter().filter_map(|expression| match &expression.role {
            Role::Call(arguments) if tree.at(expression.span.start) == name => Some(arguments),
            _ => None,
        });
        let namesakes = tree.functions().filter(|(_, other)| tree.at(other.name) == name);
        let lists = Vec::from_iter(calls.chain(namesakes.map(|it| &it.1.parameters)).filter(|it| it.len() == count));
        let without = |index| lists.iter().map(|items| without_item(items, index)).collect();
        offer.all([0, function.name, 0], || (0..count).map(without))?;
    }
    for (number, list) in tree.lists.iter().enumerate() {
        for statement in &list.statements {
            let Form::Declaration(Declaration { declarators, .. }) = &statement.form else { continue };
            let items = Vec::from_iter(declarators.iter().map(|declarator| declarator.span.clone()));
            let without = |index| vec![without_item(&items, index)];
            offer
                .all([1, number, statement.span.start], || (0..items.len()).filter(|_| items.len() > 1).map(without))?;
        }
    }
    for index in 0..tree.tokens.len() {
        if DISPENSABLE.contains(&tree.at(index)) && tree.at(index.wrapping_sub(1)) != "precision" {
            offer.all([2, index, 0], || [vec![removed(index..index + 1)]])?;
        } else if tree.at(index) == "layout" && tree.at(index + 1) == "(" {
            let items = tree.parts(tree.inside(index + 1), ",");
            let has_default = |&item: &usize| {
                let [name, value] = [0, 2].map(|offset| tree.at(items[item].start + offset));
                items.len() > 1 && (name.starts_with("local_size") || (name, value) == ("set", "0"))
            };
            offer
                .all([2, index, 0], || (0..items.len()).filter(has_default).map(|it| vec![without_item(&items, it)]))?;
        }
    }
    GO_ON
}
