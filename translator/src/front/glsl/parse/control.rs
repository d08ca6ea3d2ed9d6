//! Branches and loops, and the shape that GLSL ES 1.00's Appendix A demands of a loop.

use rustc_hash::FxHashSet;

use super::operand::{Constness, Lock, Operand, Shape};
use super::symbols::Meaning;
use super::{Parsed, Parser};
use crate::front::glsl::{Flavor, Kind, Symbol, Token};
use crate::ir::{Block, Case, Flags, Immediate, Op, Type, Value};
use crate::limits::Limit;

/// The constructs around a statement.
#[derive(Clone, Copy, Default)]
pub(super) struct Flow {
    pub(super) breaks: Option<Value>,
    pub(super) continues: Option<Value>,
    pub(super) depth: usize,
}

impl Parser<'_> {
    pub(super) fn control(&mut self, keyword: Token, hint: Flags) -> Parsed<()> {
        let (flow, block) = (self.body.flow, self.b.block);
        self.advance();
        self.deepen()?;
        if self.follows_appendix_a() && matches!(keyword.kind, Kind::While | Kind::Do) {
            self.error(keyword.span, "WebGL 1 has only `for` loops");
        }
        match keyword.kind {
            Kind::If => self.if_statement()?,
            Kind::Switch => self.scoped(Self::switch)?,
            Kind::Do => self.do_loop()?,
            Kind::While => self.scoped(Self::while_loop)?,
            _ => self.scoped(|this| this.for_loop(keyword))?,
        }
        if let Some(construct) = self.b.last(block) {
            self.b.add_flags(construct, hint);
        }
        (self.body.flow, self.b.block) = (flow, block);
        Ok(())
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.body.flow.depth += 1;
        // An expression's own branches lie deeper still.
        self.within(Limit::ControlNesting, self.body.flow.depth)
    }

    /// A statement in the current scope, whether or not it has braces.
    fn body_statement(&mut self, block: Block) -> Parsed<()> {
        self.b.block = block;
        if self.peek().kind == Kind::LeftBrace { self.braced() } else { self.statement() }
    }

    fn test(&mut self) -> Parsed<Value> {
        self.expect(Kind::LeftParen)?;
        let condition = self.expression()?;
        self.expect(Kind::RightParen)?;
        Ok(self.condition(condition)?.value)
    }

    /// A chain of `else if` takes no recursion, since real shaders have long ones.
    fn if_statement(&mut self) -> Parsed<()> {
        loop {
            let condition = self.test()?;
            let (_, accept, reject) = self.b.nest(Op::If, &[condition]);
            self.scoped(|this| this.body_statement(accept))?;
            if !self.accept(Kind::Else) {
                return Ok(());
            } else if !self.accept(Kind::If) {
                return self.scoped(|this| this.body_statement(reject));
            }
            self.b.block = reject;
            self.deepen()?;
        }
    }

    /// Starts a loop, and gives its body and its continuing part.
    fn begin_loop(&mut self) -> (Block, Block) {
        let (value, body, continuing) = self.b.nest(Op::Loop, &[]);
        (self.body.flow.breaks, self.body.flow.continues, self.b.block) = (Some(value), Some(value), body);
        (body, continuing)
    }

    /// A loop's condition, which may declare a variable, and the break when it is false.
    fn loop_test(&mut self) -> Parsed<Operand> {
        let condition = if self.is_at_declaration() { self.condition_declaration()? } else { self.expression()? };
        let condition = self.condition(condition)?;
        if let Some(target) = self.body.flow.breaks.filter(|_| self.b.as_bits(condition.value) != Some(1)) {
            self.b.if_else(condition.value, |_| {}, |b| _ = b.jump(Op::Break, target));
        }
        Ok(condition)
    }

    fn while_loop(&mut self) -> Parsed<()> {
        let (body, _) = self.begin_loop();
        self.expect(Kind::LeftParen)?;
        self.loop_test()?;
        self.expect(Kind::RightParen)?;
        self.body_statement(body)
    }

    fn do_loop(&mut self) -> Parsed<()> {
        let (body, continuing) = self.begin_loop();
        self.scoped(|this| this.body_statement(body))?;
        self.expect(Kind::While)?;
        self.b.block = continuing;
        let condition = self.test()?;
        let done = self.b.not(condition);
        let done = self.settle(done);
        self.b.emit(Op::BreakIf, Type::VOID, &[done]);
        self.expect(Kind::Semicolon).map(drop)
    }

    fn for_loop(&mut self, keyword: Token) -> Parsed<()> {
        self.expect(Kind::LeftParen)?;
        let declared =
            if self.is_at_declaration() { self.declaration()? } else { self.expression_statement().map(|()| None)? };
        let is_limited = self.follows_appendix_a();
        let index = declared.filter(|&symbol| is_limited && self.mark_index(symbol, Shape::LoopIndex));
        let (body, continuing) = self.begin_loop();
        let test = if self.peek().kind == Kind::Semicolon { None } else { Some(self.loop_test()?.shape) };
        self.expect(Kind::Semicolon)?;
        self.b.block = continuing;
        let step = if self.peek().kind == Kind::RightParen { None } else { Some(self.expression()?.shape) };
        self.expect(Kind::RightParen)?;
        if let Some(index) = index {
            self.mark_index(index, Shape::Other);
            self.check(
                test == Some(Shape::LoopTest),
                keyword.span,
                "in WebGL 1, a loop must compare its index with a constant",
            );
            self.check(
                step == Some(Shape::LoopStep),
                keyword.span,
                "in WebGL 1, a loop must step its index by a constant",
            );
        } else if is_limited {
            self.error(
                keyword.span,
                "in WebGL 1, a loop must declare one `int` or `float` index with a constant value",
            );
        }
        self.body_statement(body)
    }

    /// Makes a variable the index of the loop whose header is being read, or else of the one whose body is.
    fn mark_index(&mut self, symbol: Symbol, shape: Shape) -> bool {
        let Some(Meaning::Variable(Operand {
            ty: Type::I32 | Type::F32, place: Some(place), traits, shape: own, ..
        })) = self.scopes.find_here(symbol)
        else {
            return false;
        };
        (*own, traits.constness) = (shape, Constness::LoopIndex);
        place.lock = (shape != Shape::LoopIndex).then_some(Lock::LoopIndex);
        true
    }

    fn switch(&mut self) -> Parsed<()> {
        self.expect(Kind::LeftParen)?;
        let selector = self.expression()?;
        self.expect(Kind::RightParen)?;
        if !selector.ty.is_scalar() || !selector.ty.is_integer() || selector.flavor != Flavor::Plain {
            return self.fail(
                selector.span,
                format!("`switch` takes an integer, not {}", self.describe(selector.ty, selector.flavor)),
            );
        }
        let (selector, cases) = (self.load(selector)?, self.b.add_cases(Vec::new()));
        let switch = self.b.emit_with(Op::Switch, Type::VOID, &[selector.value], cases);
        self.body.flow.breaks = Some(switch);
        self.expect(Kind::LeftBrace)?;
        let (mut cases, mut seen, mut open_label) = (Vec::<Case>::new(), FxHashSet::default(), None);
        while !matches!(self.peek().kind, Kind::RightBrace | Kind::End) && !self.must_stop() {
            let token = self.peek();
            if !matches!(token.kind, Kind::Case | Kind::Default) {
                self.check(!cases.is_empty(), token.span, "a `switch` must start with a label");
                self.recovering(Self::statement);
                open_label = None;
                continue;
            }
            if open_label.replace(token.span).is_none() {
                self.b.block = self.b.add_block();
                cases.push(Case {
                    values: [].into_iter().collect(),
                    is_default: false,
                    falls_through: true,
                    block: self.b.block,
                });
            }
            self.recovering(|this| {
                let value = this.label(selector.ty)?;
                this.check(seen.insert(value), token.span, "the `switch` already has this label");
                if let Some(case) = cases.last_mut() {
                    case.values.extend(value);
                    case.is_default |= value.is_none();
                }
                Ok(())
            });
        }
        self.expect(Kind::RightBrace)?;
        // GLSL 4.40, 4.50 and ES 3.10 dropped this rule, and their successors have it again.
        if let Some(span) = open_label.filter(|_| !matches!(self.dialect().version.number, 310 | 440 | 450)) {
            self.error(span, "the last label of a `switch` needs a statement");
        }
        self.close_cases(switch, cases);
        Ok(())
    }

    /// The value of `case x:`, or nothing for `default:`.
    fn label(&mut self, selector: Type) -> Parsed<Option<Value>> {
        let mut value = None;
        if self.advance().kind == Kind::Case {
            let label = self.expression()?;
            let is_integer =
                label.is_constant() && label.ty.is_scalar() && label.ty.is_integer() && label.flavor == Flavor::Plain;
            let fits = self.converts(label.ty, selector)
                || (self.converts(selector, label.ty) && label.ty.bits() == selector.bits());
            let Some(scalar) = selector.scalar().filter(|_| is_integer && fits) else {
                return self.fail(
                    label.span,
                    format!("a label must be a constant of type {}", self.describe(selector, Flavor::Plain)),
                );
            };
            value = Some(self.convert(label.value, scalar));
        }
        self.expect(Kind::Colon)?;
        Ok(value)
    }

    fn close_cases(&mut self, switch: Value, mut cases: Vec<Case>) {
        let count = cases.len();
        for (index, case) in cases.iter_mut().enumerate() {
            case.falls_through = index + 1 < count && !self.b.is_terminated(case.block);
            if let Some(last) =
                self.b.last(case.block).filter(|&last| self.b[last].immediate == Immediate::Target(switch))
            {
                self.b.remove(last);
            }
        }
        if let Some(own) = self.b.cases_mut(switch) {
            *own = cases;
        }
    }
}
