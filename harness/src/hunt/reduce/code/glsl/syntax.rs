//! The statements and expressions of a shader, as runs of its tokens.

use std::ops::Range;

use super::Edit;
use super::tokens::{Kind, Token, split};

/// What lies deeper than this is left whole.
const DEEPEST: usize = 100;

/// Binary operators, from the loosest binding to the tightest.
const PRECEDENCE: [&[&str]; 11] = [
    &["||"],
    &["^^"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub(super) type Span = Range<usize>;

pub(super) struct Tree<'a> {
    text: &'a str,
    pub tokens: Vec<Token<'a>>,
    /// For each opening bracket, its closing one. Any other token has itself.
    partners: Vec<usize>,
    /// The first is the file's. One that another encloses comes after it.
    pub lists: Vec<List>,
    /// In the order of the text, each before its parts.
    pub expressions: Vec<Expression>,
}

/// Statements that follow one another.
#[derive(Default)]
pub(super) struct List {
    pub span: Span,
    pub statements: Vec<Statement>,
    /// Whether it is a body without braces, which cannot be empty.
    pub is_bare: bool,
    /// Whether it holds the members of a struct or a block.
    pub has_members: bool,
}

pub(super) struct Statement {
    pub span: Span,
    pub form: Form,
}

pub(super) enum Form {
    Function(Function),
    Declaration(Declaration),
    /// A block, a branch or a loop, with what could stand in its place.
    Compound(Vec<Vec<Span>>),
    Other,
}

pub(super) struct Function {
    pub name: usize,
    pub parameters: Vec<Span>,
    /// Its list. A prototype has none.
    pub body: Option<usize>,
}

pub(super) struct Declaration {
    /// The word that names the type.
    pub type_name: usize,
    pub declarators: Vec<Declarator>,
}

pub(super) struct Declarator {
    /// It starts with the name.
    pub span: Span,
    pub initializer: Option<Span>,
}

pub(super) struct Expression {
    pub span: Span,
    pub role: Role,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Role {
    /// A call or a constructor, with its arguments.
    Call(Vec<Span>),
    /// With the place of its operator.
    Assignment(usize),
    Other,
}

pub(super) fn is_assignment(mark: &str) -> bool {
    mark.ends_with('=') && !["==", "!=", "<=", ">="].contains(&mark)
}

impl<'a> Tree<'a> {
    pub fn parse(text: &'a str) -> Self {
        let tokens = split(text);
        let (mut partners, mut open) = (Vec::from_iter(0..tokens.len()), Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            match token.text {
                "(" | "[" | "{" => open.push(index),
                ")" | "]" | "}" => open.pop().into_iter().for_each(|opening| partners[opening] = index),
                _ => {}
            }
        }
        let mut tree = Self { text, tokens, partners, lists: Vec::new(), expressions: Vec::new() };
        tree.list(0..tree.tokens.len(), 0);
        tree.expressions.sort_by_key(|it| (it.span.start, std::cmp::Reverse(it.span.end)));
        tree
    }

    /// The text of a token, which is empty past the end.
    pub fn at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    pub fn is_word(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == Kind::Word)
    }

    fn offset(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(self.text.len(), |token| token.start)
    }

    /// The text of `span`, with the white space that follows it.
    pub fn source(&self, span: Span) -> &'a str {
        &self.text[self.offset(span.start)..self.offset(span.end)]
    }

    /// The text of `span` after an edit inside it. Of two changes that overlap, the first is made.
    pub fn edited(&self, span: Span, mut edit: Edit) -> String {
        edit.sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
        let (mut text, mut next) = (String::new(), span.start);
        for (changed, new) in edit {
            if changed.start >= next {
                text.extend([self.source(next..changed.start), &new]);
                let is_before_directive = self.tokens.get(changed.end).is_some_and(|it| it.kind == Kind::Directive);
                text.push(if is_before_directive { '\n' } else { ' ' });
                next = changed.end;
            }
        }
        text + self.source(next..span.end)
    }

    /// The tokens in `span` that are the name `name`, and no member.
    pub fn uses(&self, name: &'a str, span: Span) -> impl Iterator<Item = usize> {
        span.filter(move |&index| self.tokens[index].text == name && self.at(index.wrapping_sub(1)) != ".")
    }

    pub fn functions(&self) -> impl Iterator<Item = (&Statement, &Function)> {
        self.lists[0].statements.iter().filter_map(|statement| match &statement.form {
            Form::Function(function) => Some((statement, function)),
            _ => None,
        })
    }

    /// The tokens of `span` that no bracket inside it encloses. A pair of brackets is its first.
    pub fn outermost(&self, span: Span) -> impl Iterator<Item = usize> {
        let next = move |&index: &usize| Some(self.partners[index] + 1).filter(|&next| next < span.end);
        std::iter::successors(Some(span.start).filter(|&start| start < span.end), next)
    }

    /// What lies between the bracket at `opening` and its partner.
    pub fn inside(&self, opening: usize) -> Span {
        opening + 1..self.partners[opening].max(opening + 1)
    }

    /// The parts of `span` between its outermost `separator`s.
    pub fn parts(&self, span: Span, separator: &str) -> Vec<Span> {
        let ends = self.outermost(span.clone()).filter(|&index| self.at(index) == separator).chain([span.end]);
        let parts = ends.scan(span.start, |start, end| Some(std::mem::replace(start, end + 1)..end));
        if span.is_empty() { Vec::new() } else { parts.collect() }
    }

    fn list(&mut self, span: Span, depth: usize) -> usize {
        let (id, mut start) = (self.lists.len(), span.start);
        self.lists.push(List { span: span.clone(), ..List::default() });
        while start < span.end {
            let statement = self.statement(start, span.end, depth);
            start = statement.span.end;
            self.lists[id].statements.push(statement);
        }
        id
    }

    /// The body of a branch or a loop, with its braces and without them.
    fn body(&mut self, start: usize, end: usize, depth: usize) -> [Span; 2] {
        if start >= end {
            return [end..end, end..end];
        }
        if self.at(start) == "{" {
            self.list(self.inside(start), depth + 1);
            return [start..self.partners[start] + 1, self.inside(start)];
        }
        let id = self.lists.len();
        self.lists.push(List::default());
        let statement = self.statement(start, end, depth + 1);
        let span = statement.span.clone();
        self.lists[id] = List { span: span.clone(), statements: vec![statement], is_bare: true, has_members: false };
        [span.clone(), span]
    }

    /// It has at least one token, and ends by `end`.
    fn statement(&mut self, start: usize, end: usize, depth: usize) -> Statement {
        let first = self.outermost(start..end).find(|&index| self.at(index) != "[").unwrap_or(start);
        let has_header = self.at(first + 1) == "(" && first + 1 < end;
        let (after, form) = match self.at(first) {
            _ if depth > DEEPEST => (end, Form::Other),
            _ if self.tokens[first].kind == Kind::Directive => (first + 1, Form::Other),
            "{" => {
                let [whole, inside] = self.body(first, end, depth);
                (whole.end, Form::Compound(vec![vec![inside]]))
            }
            "if" | "for" | "while" | "switch" if has_header => self.control(first, end, depth),
            "do" => {
                let [whole, inside] = self.body(first + 1, end, depth);
                if self.at(whole.end + 1) == "(" && whole.end + 1 < end {
                    self.expression(self.inside(whole.end + 1), 0);
                }
                (self.past(";", whole.end..end), Form::Compound(vec![vec![inside], vec![whole]]))
            }
            "case" | "default" => (self.past(":", first..end), Form::Other),
            _ => self.plain(first, end, depth),
        };
        Statement { span: start..after, form }
    }

    /// The place after the first outermost `mark`.
    fn past(&self, mark: &str, span: Span) -> usize {
        self.outermost(span.clone()).find(|&index| self.at(index) == mark).map_or(span.end, |index| index + 1)
    }

    fn control(&mut self, keyword: usize, end: usize, depth: usize) -> (usize, Form) {
        let header = self.parts(self.inside(keyword + 1), ";");
        let mut setup = keyword..keyword;
        for part in header.clone() {
            if header.len() > 1 && part.start == keyword + 2 {
                setup = part.start..part.end + 1;
                self.simple(part, depth);
            } else {
                self.expression(part, 0);
            }
        }
        let [whole, inside] = self.body(self.partners[keyword + 1] + 1, end, depth);
        let (mut after, mut options) = (whole.end, vec![vec![setup.clone(), inside.clone()]]);
        if self.at(keyword) == "switch" {
            let labels = self.outermost(inside.clone()).filter(|&at| ["case", "default"].contains(&self.at(at)));
            let arm = |label| {
                let start = self.past(":", label..inside.end);
                let is_end = |&at: &usize| ["break", "case", "default"].contains(&self.at(at));
                vec![Span { start, end: self.outermost(start..inside.end).find(is_end).unwrap_or(inside.end) }]
            };
            options = labels.map(arm).collect();
        } else if self.at(keyword) == "if" && self.at(after) == "else" && after < end {
            let [other, within] = self.body(after + 1, end, depth);
            let head = keyword..whole.start;
            options.extend([vec![within], vec![head.clone(), whole.clone()], vec![head, other.clone()]]);
            after = other.end;
        }
        // The braces keep apart variables of one name.
        options.extend(setup.is_empty().then(|| vec![whole]));
        (after, Form::Compound(options))
    }

    /// A function, a declaration, an expression or a jump.
    fn plain(&mut self, start: usize, end: usize, depth: usize) -> (usize, Form) {
        let is_stop = |&index: &usize| [";", "{", "="].contains(&self.at(index));
        let stop = self.outermost(start..end).find(is_stop).unwrap_or(end);
        let is_signature =
            |&at: &usize| self.at(at) == "(" && at > start + 1 && self.is_word(at - 1) && self.at(at - 1) != "layout";
        let signature =
            self.outermost(start..stop).filter(is_signature).last().filter(|_| depth == 0 && self.at(stop) != "=");
        let has_braces = self.at(stop) == "{" && stop < end;
        if let Some(opening) = signature {
            let body = has_braces.then(|| self.list(self.inside(stop), depth + 1));
            let mut parameters = self.parts(self.inside(opening), ",");
            parameters.retain(|parameter| parameter.len() > 1);
            let after = self.partners.get(stop).map_or(end, |last| (last + 1).min(end));
            return (after, Form::Function(Function { name: opening - 1, parameters, body }));
        }
        let after = self.past(";", start..end);
        if !has_braces {
            let last = after - usize::from(self.at(after - 1) == ";");
            return (after, self.simple(start..last, depth));
        }
        let members = self.list(self.inside(stop), depth + 1);
        self.lists[members].has_members = true;
        let is_only_a_type = self.at(start) == "struct" && stop == start + 2 && after == self.partners[stop] + 2;
        let declarators = vec![Declarator { span: start + 1..after - 1, initializer: None }];
        (
            after,
            if is_only_a_type { Form::Declaration(Declaration { type_name: start, declarators }) } else { Form::Other },
        )
    }

    /// A statement without its semicolon.
    fn simple(&mut self, span: Span, depth: usize) -> Form {
        if self.at(span.start) == "return" {
            self.expression(span.start + 1..span.end, 0);
            return Form::Other;
        }
        let is_in_head =
            |&at: &usize| self.is_word(at) || self.at(at) == "[" || self.at(at.wrapping_sub(1)) == "layout";
        let words = Vec::from_iter(self.outermost(span.clone()).take_while(is_in_head).filter(|&at| self.is_word(at)));
        let (&[.., type_name, name], false) = (words.as_slice(), self.at(span.start) == "precision") else {
            if depth > 0 && !["break", "continue", "discard"].contains(&self.at(span.start)) {
                self.expression(span, 0);
            }
            return Form::Other;
        };
        let mut declarators = Vec::new();
        for span in self.parts(name..span.end, ",").into_iter().filter(|span| !span.is_empty()) {
            let initializer = self.outermost(span.clone()).find(|&at| self.at(at) == "=").map(|at| at + 1..span.end);
            initializer.iter().for_each(|value| self.expression(value.clone(), 0));
            declarators.push(Declarator { span, initializer });
        }
        Form::Declaration(Declaration { type_name, declarators })
    }

    /// Records an expression and its parts, which it finds by splitting at the operator that binds least.
    fn expression(&mut self, span: Span, depth: usize) {
        if span.is_empty() || depth > DEEPEST {
            return;
        }
        let (outer, Span { start, end }) = (Vec::from_iter(self.outermost(span.clone())), span.clone());
        let find = |wanted: &dyn Fn(&str) -> bool| outer.iter().copied().find(|&at| wanted(self.at(at)));
        let is_binary = |&at: &usize| {
            at > start && (self.tokens[at - 1].kind != Kind::Mark || [")", "]", "++", "--"].contains(&self.at(at - 1)))
        };
        let looseness = |at: usize| Some((PRECEDENCE.iter().position(|it| it.contains(&self.at(at)))?, at));
        let binary = outer.iter().copied().filter(is_binary).rev().filter_map(looseness).min_by_key(|found| found.0);
        let (last, mut role) = (outer[outer.len() - 1], Role::Other);
        let parts = if let Some(at) = find(&|mark| mark == ",") {
            vec![start..at, at + 1..end]
        } else if let Some(at) = find(&|mark| mark == "?" || is_assignment(mark)) {
            if self.at(at) == "?" {
                let mut open = 0;
                let colon = outer.iter().copied().filter(|&later| later >= at).find(|&later| {
                    open += i32::from(self.at(later) == "?") - i32::from(self.at(later) == ":");
                    open == 0
                });
                vec![start..at, at + 1..colon.unwrap_or(end), colon.map_or(end, |colon| colon + 1)..end]
            } else {
                role = Role::Assignment(at);
                vec![start..at, at + 1..end]
            }
        } else if let Some((_, at)) = binary {
            vec![start..at, at + 1..end]
        } else if ["+", "-", "!", "~", "++", "--"].contains(&self.at(start)) {
            vec![Span { start: start + 1, end }]
        } else {
            match self.at(last) {
                "(" | "{" if last == start => self.parts(self.inside(last), ","),
                "(" => {
                    role = Role::Call(self.parts(self.inside(last), ","));
                    self.parts(self.inside(last), ",")
                }
                "[" => vec![start..last, self.inside(last)],
                "++" | "--" => vec![Span { start, end: last }],
                _ if last > start + 1 && self.at(last - 1) == "." => vec![Span { start, end: last - 1 }],
                _ => Vec::new(),
            }
        };
        self.expressions.push(Expression { span, role });
        parts.into_iter().for_each(|part| self.expression(part, depth + 1));
    }
}
