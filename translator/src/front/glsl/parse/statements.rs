//! Statements other than branches and loops.

use super::{Parsed, Parser, gates};
use crate::front::glsl::Kind;
use crate::ir::{Flags, Mode, Op, Stage, Type};

impl Parser<'_> {
    /// `{ ... }`, in the current scope.
    pub(super) fn braced(&mut self) -> Parsed<()> {
        self.expect(Kind::LeftBrace)?;
        while !matches!(self.peek().kind, Kind::RightBrace | Kind::End) && !self.must_stop() {
            self.recovering(Self::statement);
        }
        self.expect(Kind::RightBrace).map(drop)
    }

    /// Runs `read` in a scope of its own.
    #[inline]
    pub(super) fn scoped(&mut self, read: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.scopes.enter();
        read(self)?;
        self.scopes.leave();
        Ok(())
    }

    pub(super) fn statement(&mut self) -> Parsed<()> {
        // Code that cannot be reached is checked like any other, in a block that nothing holds.
        if self.b.is_terminated(self.b.block) {
            self.b.block = self.b.add_block();
        }
        let hint = if self.peek().kind == Kind::LeftBracket { self.attributes()? } else { Flags::empty() };
        let token = self.peek();
        self.b.span = token.span;
        match token.kind {
            Kind::LeftBrace => self.nested(|this| this.scoped(Self::braced)),
            Kind::If | Kind::Switch | Kind::For | Kind::While | Kind::Do => {
                self.nested(|this| this.control(token, hint))
            }
            Kind::Case | Kind::Default => self.fail(token.span, "a label must be directly inside a `switch`"),
            Kind::Break | Kind::Continue | Kind::Return | Kind::Discard | Kind::Demote | Kind::TerminateInvocation => {
                self.jump()
            }
            _ if self.is_at_declaration() => self.declaration().map(drop),
            _ => self.expression_statement(),
        }
    }

    pub(super) fn expression_statement(&mut self) -> Parsed<()> {
        if self.peek().kind != Kind::Semicolon {
            self.expression()?;
        }
        self.expect(Kind::Semicolon).map(drop)
    }

    /// Whether a declaration comes next, and not a constructor or another expression.
    #[inline]
    pub(super) fn is_at_declaration(&mut self) -> bool {
        let (first, second) = (self.peek(), self.tokens.peek_at(1).kind);
        match first.kind {
            Kind::Identifier if second == Kind::Identifier => true,
            Kind::Identifier if !matches!(second, Kind::LeftBracket | Kind::Semicolon) => false,
            Kind::Identifier => self.struct_named(first).is_some() && self.after_sizes() != Kind::LeftParen,
            Kind::Type => self.after_sizes() != Kind::LeftParen,
            Kind::NonUniform => second != Kind::LeftParen,
            kind => super::qualifiers::starts_declaration(kind),
        }
    }

    /// The token after the next one and any brackets that follow that.
    fn after_sizes(&self) -> Kind {
        let mut depth = 0_usize;
        for distance in 1.. {
            match self.tokens.peek_at(distance).kind {
                Kind::LeftBracket => depth += 1,
                Kind::RightBracket if depth > 0 => depth -= 1,
                kind if depth == 0 || matches!(kind, Kind::End | Kind::Semicolon) => return kind,
                _ => {}
            }
        }
        Kind::End
    }

    /// `[[unroll]]` and the like. It gives the hint for a branch or a loop, and notes the modes that they ask for.
    pub(super) fn attributes(&mut self) -> Parsed<Flags> {
        let span = self.expect(Kind::LeftBracket)?.span;
        self.expect(Kind::LeftBracket)?;
        self.require(&gates::ATTRIBUTES, span);
        let mut hint = Flags::empty();
        loop {
            let name = self.expect(Kind::Identifier)?;
            match self.text(name.symbol()) {
                "unroll" | "flatten" => hint = Flags::UNROLL,
                "dont_unroll" | "loop" | "dont_flatten" | "branch" => hint = Flags::DO_NOT_UNROLL,
                "subgroup_uniform_control_flow" => self.add_mode(Mode::SubgroupUniformControlFlow),
                "maximally_reconverges" => self.add_mode(Mode::MaximallyReconverges),
                "dependency_infinite" | "dependency_length" => {}
                other => self.warn(name.span, format!("the attribute `{other}` is not known, and is ignored")),
            }
            if self.accept(Kind::LeftParen) {
                self.conditional()?;
                self.expect(Kind::RightParen)?;
            }
            if !self.accept(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::RightBracket)?;
        self.expect(Kind::RightBracket)?;
        Ok(hint)
    }

    fn jump(&mut self) -> Parsed<()> {
        let (token, flow) = (self.advance(), self.body.flow);
        match (token.kind, flow.breaks, flow.continues) {
            (Kind::Return, ..) => self.return_statement(token.span)?,
            (Kind::Break, Some(target), _) => _ = self.b.jump(Op::Break, target),
            (Kind::Continue, _, Some(target)) => _ = self.b.jump(Op::Continue, target),
            (Kind::Break, ..) => self.error(token.span, "`break` must be in a loop or a `switch`"),
            (Kind::Continue, ..) => self.error(token.span, "`continue` must be in a loop"),
            (kind, ..) if self.stage() != Stage::Fragment => {
                self.error(token.span, format!("`{}` is only for fragment shaders", kind.text()));
            }
            (Kind::Discard, ..) => _ = self.b.emit(Op::Discard, Type::VOID, &[]),
            (Kind::Demote, ..) => _ = self.b.emit(Op::Demote, Type::VOID, &[]),
            _ => _ = self.b.emit(Op::Terminate, Type::VOID, &[]),
        }
        self.expect(Kind::Semicolon).map(drop)
    }

    fn return_statement(&mut self, span: crate::ir::Span) -> Parsed<()> {
        self.body.has_returned = true;
        let wanted = self.functions[self.body.function].result;
        if self.peek().kind == Kind::Semicolon {
            self.check(wanted.ty == Type::VOID, span, "this function must return a value");
            self.b.return_with(None);
            return Ok(());
        }
        let result = self.expression()?;
        if wanted.ty == Type::VOID {
            return self.fail(result.span, "a `void` function cannot return a value");
        }
        let result = self.value(result)?;
        let Some(value) = self.coerce(&result, wanted.ty, wanted.flavor) else {
            let (found, wanted) = (self.describe(result.ty, result.flavor), self.describe(wanted.ty, wanted.flavor));
            return self.fail(result.span, format!("this is {found}, but the function returns {wanted}"));
        };
        if result.ty != wanted.ty {
            self.require(&gates::RETURN_CONVERSIONS, result.span);
        }
        self.b.return_with(Some(value));
        Ok(())
    }
}
