//! Writing a variable's value, or a function's body, where it is used.

use super::Edit;
use super::syntax::{Declaration, Form, Function, List, Role, Span, Statement, Tree, is_assignment};
use crate::hunt::reduce::offer::{Flow, GO_ON, Offer};

/// The text of `span`, in brackets if it has an operator outside any.
fn operand(tree: &Tree<'_>, span: Span, edit: Edit) -> String {
    let is_plain =
        |index: usize| tree.tokens[index].kind != super::Kind::Mark || ["(", "[", "."].contains(&tree.at(index));
    let is_whole = tree.outermost(span.clone()).all(is_plain);
    let text = tree.edited(span, edit);
    if is_whole { text } else { format!("({text})") }
}

fn replacing(places: impl Iterator<Item = usize>, text: &str) -> Edit {
    places.map(|index| (index..index + 1, text.to_owned())).collect()
}

/// A statement that gives one variable a value, or only declares it.
struct Definition<'a> {
    name: &'a str,
    /// All that comes before its operator.
    head: Span,
    /// What is applied to the old value, as `+` in `x += 1`.
    operator: &'a str,
    value: Option<Span>,
}

impl<'a> Definition<'a> {
    fn of(tree: &Tree<'a>, Statement { span, form }: &Statement) -> Option<Self> {
        let (name, value) = match form {
            Form::Declaration(Declaration { declarators, .. }) if declarators.len() == 1 => {
                (declarators[0].span.start, declarators[0].initializer.clone())
            }
            Form::Other if span.len() > 3 && is_assignment(tree.at(span.start + 1)) => {
                (span.start, Some(span.start + 2..span.end - 1))
            }
            _ => return None,
        };
        let sign = value.as_ref().map_or(span.end - 1, |value| value.start - 1);
        let operator = tree.at(sign).trim_end_matches(['=', ';']);
        Some(Self { name: tree.at(name), head: span.start..sign, operator, value })
    }

    /// The variable's new value, given its `old` one.
    fn result(&self, tree: &Tree<'a>, old: &str) -> Option<String> {
        let value = self.value.clone()?;
        let value = operand(tree, value.clone(), replacing(tree.uses(self.name, value), old));
        Some(if self.operator.is_empty() { value } else { format!("({old} {} {value})", self.operator) })
    }
}

pub(super) fn variables(tree: &Tree<'_>, offer: &mut Offer<'_, Edit>) -> Flow {
    for (number, list) in tree.lists.iter().enumerate().filter(|(_, list)| !list.has_members) {
        for (index, statement) in list.statements.iter().enumerate() {
            let Some(first) = Definition::of(tree, statement) else { continue };
            offer.all([number, index, 0], || {
                let value = first.result(tree, first.name);
                let mentions = |later: &&Statement| tree.uses(first.name, later.span.clone()).next().is_some();
                let next = list.statements[index + 1..].iter().find(mentions)?;
                let mut edit = match Definition::of(tree, next).filter(|second| second.name == first.name) {
                    Some(second) => {
                        let merged = second.result(tree, value.as_deref().unwrap_or(first.name))?;
                        vec![(next.span.clone(), format!("{} = {merged};", tree.source(first.head.clone())))]
                    }
                    None => {
                        let is_declared = matches!(statement.form, Form::Declaration(_));
                        let end = if is_declared { list.span.end } else { next.span.end };
                        replacing(tree.uses(first.name, statement.span.end..end), &value?)
                    }
                };
                edit.push((statement.span.clone(), String::new()));
                Some(edit)
            })?;
        }
    }
    GO_ON
}

pub(super) fn functions(tree: &Tree<'_>, offer: &mut Offer<'_, Edit>) -> Flow {
    for call in &tree.expressions {
        let Role::Call(arguments) = &call.role else { continue };
        let is_called = |function: &&Function| {
            tree.at(function.name) == tree.at(call.span.start) && function.parameters.len() == arguments.len()
        };
        let callees = tree.functions().map(|(_, function)| function).filter(is_called);
        offer.all([call.span.start, 0, 0], || {
            callees.filter_map(|callee| inlined(tree, &call.span, arguments, callee))
        })?;
    }
    GO_ON
}

/// Puts the statements of `callee` before that of the call, and its result in the call's place.
fn inlined(tree: &Tree<'_>, call: &Span, arguments: &[Span], callee: &Function) -> Option<Edit> {
    let body: &List = &tree.lists[callee.body?];
    let (caller, _) = tree.functions().find(|(statement, _)| statement.span.contains(&call.start))?;
    let around = tree.lists[1..].iter().rfind(|list| list.span.contains(&call.start) && !list.is_bare)?;
    let statement = around.statements.iter().find(|statement| statement.span.contains(&call.start))?;
    let result = body.statements.last().filter(|last| tree.at(last.span.start) == "return" && last.span.len() > 2);
    let steps = body.span.start..result.map_or(body.span.end, |last| last.span.start);

    let fresh = |name: &str| {
        let is_free = |name: &String| tree.tokens.iter().all(|token| token.text != name);
        let clashes = tree.tokens[caller.span.clone()].iter().any(|token| token.text == name);
        (2..).map(|copy| format!("{name}{copy}")).find(is_free).filter(|_| clashes).unwrap_or_else(|| name.to_owned())
    };
    let (mut renames, mut prelude) = (Vec::new(), String::new());
    for (parameter, argument) in callee.parameters.iter().zip(arguments) {
        let name = tree.outermost(parameter.clone()).filter(|&index| tree.is_word(index)).last()?;
        let is_result = parameter.clone().any(|index| ["out", "inout"].contains(&tree.at(index)));
        if is_result || steps.is_empty() || argument.len() == 1 && tree.is_word(argument.start) {
            renames.push((tree.at(name), operand(tree, argument.clone(), Edit::new())));
        } else {
            let (own, size) = (fresh(tree.at(name)), tree.source(name + 1..parameter.end));
            prelude += &format!("{} {own}{size} = {};", tree.at(name - 1), tree.source(argument.clone()));
            renames.push((tree.at(name), own));
        }
    }
    for statement in &body.statements {
        if let Form::Declaration(Declaration { declarators, .. }) = &statement.form {
            renames.extend(declarators.iter().map(|it| tree.at(it.span.start)).map(|name| (name, fresh(name))));
        }
    }
    let renamed = |span: &Span| {
        Edit::from_iter(renames.iter().flat_map(|(old, new)| replacing(tree.uses(old, span.clone()), new)))
    };
    let value = result.map(|last| last.span.start + 1..last.span.end - 1);
    let value = value.map_or_else(String::new, |value| operand(tree, value.clone(), renamed(&value)));
    prelude += &format!("\n{}", tree.edited(steps.clone(), renamed(&steps)));
    Some(vec![(statement.span.start..statement.span.start, prelude), (call.clone(), value)])
}
