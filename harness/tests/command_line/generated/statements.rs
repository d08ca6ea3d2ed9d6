//! Random statements. `note` folds each step that an invocation takes into its trace.

use crate::generated::program::{Direction, Generator, Place};
use crate::generated::types::{Scalar, Type, UINT};

/// The statements that one call may add to a function's cost.
const CALL_BUDGET: u32 = 1500;

/// What surrounds a statement.
#[derive(Clone, Copy)]
struct Context<'a> {
    is_main: bool,
    result: Option<&'a Type>,
    may_break: bool,
    may_continue: bool,
    /// The levels of control flow that may still open.
    depth: u32,
    /// How often it runs in one call, at most.
    repeats: u32,
}

impl Generator {
    pub fn main_body(&mut self) {
        self.body(true, None, 4, 5);
    }

    pub fn function_body(&mut self, result: Option<&Type>) {
        self.body(false, result, 3, 2);
    }

    fn body(&mut self, is_main: bool, result: Option<&Type>, depth: u32, count: u32) {
        let context = Context { is_main, result, may_break: false, may_continue: false, depth, repeats: 1 };
        let scope = self.variables.len();
        (0..count).for_each(|_| self.statement(context));
        self.observe(scope);
        self.exit(context);
    }

    /// Reads the variables from `scope` on, which then go out of scope.
    fn observe(&mut self, scope: usize) {
        for index in scope..self.variables.len() {
            let digest = self.digest(self.variables[index].clone(), 1);
            self.line(format!("note({digest});"));
        }
        self.variables.truncate(scope);
    }

    /// Statements in braces, which sometimes end by leaving.
    fn braces(&mut self, head: &str, context: Context) {
        let (scope, mark) = (self.variables.len(), self.name(""));
        self.line(format!("{head}{{\nnote({mark}u);"));
        (0..self.random.u32(..3)).for_each(|_| self.statement(context));
        self.observe(scope);
        if self.random.u32(..6) == 0 && (context.may_break || !context.is_main) {
            self.exit(context);
        }
        self.line("}");
    }

    fn exit(&mut self, context: Context) {
        let statement = match self.random.u32(..7) {
            0..=2 if context.may_continue => "continue;".into(),
            0..=5 if context.may_break => "break;".into(),
            _ if context.is_main => "traces[id] = trace; return;".into(),
            _ => format!("return {};", context.result.map(|ty| self.value(ty)).unwrap_or_default()),
        };
        self.line(statement);
    }

    fn statement(&mut self, context: Context) {
        self.cost += context.repeats;
        let inner = Context { depth: context.depth.saturating_sub(1), ..context };
        match self.random.u32(..if context.depth == 0 { 8 } else { 17 }) {
            0..=2 => self.assignment(),
            3 => {
                let variable = self.variable();
                let ty = self.within(variable).ty;
                let first = self.local(&ty);
                if self.random.u32(..3) == 0 {
                    let (second, condition) = (self.local(&ty), self.condition(1));
                    self.declare(&ty, &format!("{condition} ? {first} : {second}"));
                }
            }
            4..=6 => self.call(context),
            7 => {
                let conditions = [self.condition(1), self.comparison()];
                self.line(format!("if ({}) {{", conditions.join(" && ")));
                self.exit(context);
                self.line("}");
            }
            8..=10 => {
                let condition = self.condition(2);
                self.braces(&format!("if ({condition}) "), inner);
                if self.random.bool() {
                    let head =
                        if self.random.bool() { "else ".into() } else { format!("else if ({}) ", self.condition(1)) };
                    self.braces(&head, inner);
                }
            }
            11..=14 => self.repetition(inner),
            _ => self.switch(inner),
        }
    }

    /// Declares a variable, and returns its name.
    fn declare(&mut self, ty: &Type, value: &str) -> String {
        let name = self.name("v");
        self.line(format!("{ty} {name} = {value};"));
        self.variables.push(Place { text: name.clone(), ty: ty.clone(), is_writable: true });
        name
    }

    fn local(&mut self, ty: &Type) -> String {
        let value = self.value(ty);
        self.declare(ty, &value)
    }

    fn assignment(&mut self) {
        let variable = std::iter::repeat_with(|| self.variable()).find(|it| it.is_writable).unwrap();
        let Place { text, ty, .. } = self.within(variable);
        let statement = match ty {
            Type::Vector(Scalar::Float, _) | Type::Matrix { .. } if self.random.u32(..3) == 0 => {
                format!("{text} += 1.0;")
            }
            Type::Vector(Scalar::Uint | Scalar::Int, _) if self.random.bool() => {
                format!("{text} {}= {};", self.pick(&["+", "-", "*", "^"]), self.value(&ty))
            }
            _ => format!("{text} = {};", self.value(&ty)),
        };
        self.line(statement);
    }

    /// No two arguments that a call writes are parts of one variable, since GLSL does not order their copies.
    fn call(&mut self, context: Context) {
        let affordable = self.functions.iter().filter(|it| it.cost * context.repeats <= CALL_BUDGET);
        let Some(function) = self.random.choice(Vec::from_iter(affordable.cloned())) else { return self.assignment() };
        self.cost += function.cost * context.repeats;
        let (mut written, mut arguments) = (Vec::new(), Vec::new());
        for (direction, ty) in &function.parameters {
            let found = (0..20).filter(|_| *direction != Direction::In).find_map(|_| {
                let variable = Some(self.variable()).filter(|it| it.is_writable && !written.contains(&it.text))?;
                Some((variable.text.clone(), self.find(variable, ty)?.text))
            });
            let (variable, argument) = found.unwrap_or_else(|| {
                if *direction == Direction::In {
                    return (String::new(), self.value(ty));
                }
                let text = self.local(ty);
                (text.clone(), text)
            });
            written.push(variable);
            arguments.push(argument);
        }
        let call = format!("{}({})", function.name, arguments.join(", "));
        match function.result {
            None => self.line(call + ";"),
            Some(ty) if ty == UINT && self.random.bool() => {
                let (condition, operator) = (self.condition(0), self.pick(&["&&", "||"]));
                self.line(format!("if ({condition} {operator} {call} % 3u == 1u) note(3u);"));
            }
            Some(ty) => _ = self.declare(&ty, &call),
        }
    }

    fn repetition(&mut self, context: Context) {
        let (counter, count, scope) = (self.name("i"), self.random.u32(1..=4), self.variables.len());
        let body = Context { may_break: true, may_continue: true, repeats: context.repeats * count, ..context };
        let bound =
            if self.random.bool() { format!("{count}u") } else { format!("{} % {}u", self.number(1), count + 1) };
        let and = if self.random.u32(..4) == 0 { format!(" && {}", self.condition(1)) } else { String::new() };
        self.variables.push(Place { text: counter.clone(), ty: UINT, is_writable: false });
        let start = format!("uint {counter} = 0u;");
        match self.random.u32(..6) {
            0 | 1 => self.braces(&format!("for ({start} {counter} < {bound}{and}; {counter}++) "), body),
            2 => self.braces(&format!("for ({start} {counter} < {bound}; note({counter}), ++{counter}) "), body),
            3 => self.braces(&format!("{start}\nwhile ({counter}++ < {bound}{and}) "), body),
            4 => {
                self.braces(&format!("{start}\ndo "), body);
                self.line(format!("while (++{counter} < {bound}{and});"));
            }
            _ => {
                self.braces(&format!("{start}\nfor (;;) {{ if ({counter}++ >= {bound}) break; "), body);
                self.line("}");
            }
        }
        self.variables.truncate(scope);
    }

    fn switch(&mut self, context: Context) {
        let (selector, is_signed) = (self.number(1), self.random.bool());
        let label = |value: i32| if is_signed { format!("case {}:", value - 2) } else { format!("case {value}u:") };
        let mut labels = Vec::from_iter((0..4).map(label).chain(["default:".into()]));
        self.random.shuffle(&mut labels);
        labels.truncate(self.random.usize(1..=5));
        let selector = format!("(trace >> 13u ^ {selector}) % 5u");
        self.line(format!("switch ({}) {{", if is_signed { format!("int({selector}) - 2") } else { selector }));
        for (index, label) in labels.iter().enumerate() {
            self.line(label);
            if index + 1 == labels.len() || self.random.u32(..4) != 0 {
                self.braces("", Context { may_break: true, ..context });
                if self.random.bool() {
                    self.line("break;");
                }
            }
        }
        self.line("}");
    }
}
