//! Putting a part or a constant in the place of an expression.

use super::syntax::{Expression, Role, Tree, is_assignment};
use super::tokens::Kind;
use super::{Edit, is_basic_type, one};
use crate::hunt::reduce::offer::{Flow, GO_ON, Offer};
use crate::script::build::intern;

/// How many of its largest parts are tried for one expression, the smallest of them first.
const MOST_PARTS: usize = 12;

pub(super) fn simplify(tree: &Tree<'_>, offer: &mut Offer<'_, Edit>) -> Flow {
    let mut constants = Vec::from(["1.0", "1", "1u", "true", "false"].map(str::to_owned));
    for constant in tree.tokens.iter().filter_map(|token| one(token.text)) {
        intern(&mut constants, constant);
    }
    let zeros = Vec::from_iter(constants.iter().filter_map(|it| Some(format!("{}(0)", it.strip_suffix("(1)")?))));
    for (number, Expression { span, role }) in tree.expressions.iter().enumerate() {
        let is_statement = [";", "{", "}"].contains(&tree.at(span.start.wrapping_sub(1))) && tree.at(span.end) == ";";
        let is_literal = span.len() == 1 && !tree.is_word(span.start);
        let is_index = tree.at(span.start.wrapping_sub(1)) == "[" && tree.at(span.end) == "]";
        offer.all([number, 0, 0], || {
            let inner = tree.expressions[number + 1..].iter().take_while(|part| part.span.end <= span.end);
            let mut parts = Vec::from_iter(inner.filter(|part| !is_statement || part.role != Role::Other));
            parts.sort_by_key(|part| std::cmp::Reverse(part.span.len()));
            parts.truncate(MOST_PARTS);
            let parts = parts.iter().rev().map(|part| tree.source(part.span.clone()).to_owned());
            let is_value = !is_statement && !is_literal && !is_assignment(tree.at(span.end));
            let zeros = match tree.at(span.start.wrapping_sub(1)) {
                _ if is_index => vec!["0".to_owned()],
                "=" => zeros.clone(),
                _ => Vec::new(),
            };
            let constants = zeros.into_iter().chain(constants.clone()).filter(|_| is_value);
            let mut edits = Vec::from_iter(constants.chain(parts).map(|text| vec![(span.clone(), text)]));
            match role {
                &Role::Assignment(at) => edits.push(vec![(at..at + 1, "=".to_owned())]),
                // A constructor takes one value for all its components.
                Role::Call(arguments) if arguments.len() > 1 && is_basic_type(tree.at(span.start)) => {
                    let all = arguments[0].start..span.end - 1;
                    edits.extend(arguments.iter().map(|it| vec![(all.clone(), tree.source(it.clone()).to_owned())]));
                }
                Role::Call(_) | Role::Other => {}
            }
            edits
        })?;
    }
    GO_ON
}

/// Has an assignment take a value from inside the statement before it, which goes. So a condition becomes the output.
pub(super) fn shortcuts(tree: &Tree<'_>, offer: &mut Offer<'_, Edit>) -> Flow {
    let mut types = vec!["vec4"];
    tree.tokens.iter().filter(|token| is_basic_type(token.text)).for_each(|token| _ = intern(&mut types, token.text));
    for (number, list) in tree.lists.iter().enumerate() {
        for (index, pair) in list.statements.windows(2).enumerate() {
            let whole = tree.expressions.iter().find(|it| it.span.start == pair[1].span.start);
            let Some(Expression { span, role: Role::Assignment(sign) }) = whole else { continue };
            offer.all([number, index, 0], || {
                let is_inside = |it: &&Expression| {
                    pair[0].span.contains(&it.span.start)
                        && it.span.len() > 2
                        && !matches!(it.role, Role::Assignment(_))
                };
                let values = tree.expressions.iter().filter(is_inside).take(MOST_PARTS);
                values.flat_map(|value| {
                    let converted = move |name| format!("= {name}({})", tree.source(value.span.clone()));
                    types.iter().map(move |name| {
                        vec![(pair[0].span.clone(), String::new()), (*sign..span.end, converted(name))]
                    })
                })
            })?;
        }
    }
    GO_ON
}

/// Fewer invocations make every later trial quicker.
pub(super) fn workgroup_size(tree: &Tree<'_>, offer: &mut Offer<'_, Edit>) -> Flow {
    let sizes = (2..tree.tokens.len()).filter(|&index| tree.at(index - 2).starts_with("local_size_"));
    sizes.into_iter().try_for_each(|index| offer.all([index, 0, 0], || [vec![(index..index + 1, "1".to_owned())]]))
}

pub(super) fn numbers(tree: &Tree<'_>, offer: &mut Offer<'_, Edit>) -> Flow {
    for (index, token) in tree.tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Number) {
        // These tie the shader to the script and to other stages.
        if ["binding", "set", "location", "constant_id"].contains(&tree.at(index.wrapping_sub(2))) {
            continue;
        }
        let is_hexadecimal = token.text.contains(['x', 'X']);
        let suffix = match token.text {
            text if text.ends_with(['u', 'U']) => "u",
            text if !is_hexadecimal && text.contains(['.', 'e', 'E']) => ".0",
            _ => "",
        };
        offer.all([index, 0, 0], || [1, 0, 2].map(|value| vec![(index..index + 1, format!("{value}{suffix}"))]))?;
    }
    GO_ON
}
