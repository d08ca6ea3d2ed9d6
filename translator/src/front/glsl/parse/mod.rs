//! Parses, checks and writes IR in one pass over the tokens, with no syntax tree.
//!
//! An error that leaves the meaning clear is reported and reading goes on. Any other gives [`Stop`], which unwinds to
//! the statement or the declaration, and reading goes on after its end.

mod arrangement;
mod blocks;
mod built_in_calls;
mod built_in_table;
mod built_ins;
mod call_graph;
mod calls;
mod choices;
mod constructors;
mod control;
mod declarations;
mod expressions;
mod finish;
mod functions;
mod gates;
mod interface;
mod layout;
mod locations;
mod members;
mod operand;
mod operators;
mod places;
mod precise;
mod qualifiers;
mod redeclarations;
mod selection;
mod sizes;
mod stage;
mod statements;
mod subroutines;
mod symbols;
mod types;
mod values;
mod varyings;

use std::fmt::Display;

use rustc_hash::FxHashMap;

use self::gates::Rule;
use super::{Diagnostics, Dialect, Flavor, Kind, LoopDeclaration, Resource, Resources, Symbol, Token, Tokens};
use crate::ir::lay_out::Layouts;
use crate::ir::{Block, Builder, Flags, FunctionId, Module, Name, Span, Stage, Type, Value};
use crate::limits::Limit;

pub(super) use finish::Facts;
pub use types::type_name;

/// An error was reported, and what was being read has no meaning.
#[derive(Clone, Copy, Debug)]
struct Stop;

type Parsed<T> = Result<T, Stop>;

struct Parser<'a> {
    tokens: &'a mut Tokens,
    diagnostics: &'a mut Diagnostics,
    resources: &'a Resources,
    b: Builder<'a>,
    /// The flags of the operator being applied.
    flags: Flags,
    /// The indices of the current statement's places.
    paths: Vec<Value>,
    /// How many stores and calls there have been, to tell whether a place may have changed.
    effects: u32,
    /// How deep the parser's own recursion is.
    nesting: usize,
    deepest_expression: u32,
    scopes: symbols::Scopes,
    records: symbols::Records,
    functions: Vec<functions::Declared>,
    body: functions::Body,
    stage: stage::StageState,
    defaults: interface::Defaults,
    locations: locations::Locations,
    subroutines: subroutines::Subroutines,
    /// The instructions that stand for the lengths of local arrays without a size.
    late_lengths: Vec<(Value, symbols::RecordId)>,
    /// The function that becomes `main`. It holds the variables that global initializers need.
    main: FunctionId,
    /// The code of the global initializers.
    prologue: Block,
    member_flavors: FxHashMap<(Type, u32), Flavor>,
    /// Those of the large structs and blocks.
    member_indices: FxHashMap<Type, members::MemberIndex>,
    /// The variable for each constant that is indexed at run time.
    constant_tables: FxHashMap<Value, Value>,
    layouts: Layouts,
    loop_declarations: Vec<LoopDeclaration>,
    constants: Vec<(Name, Value)>,
    precise: precise::Precise,
    /// Whether an image was passed to a parameter of another format.
    mixes_image_formats: bool,
}

/// Reads a whole shader into `module`, which means something only if `diagnostics` has no error afterwards.
pub(super) fn parse(
    tokens: &mut Tokens,
    diagnostics: &mut Diagnostics,
    resources: &Resources,
    module: &mut Module,
) -> Facts {
    let (main, prologue) = (module.add_function(None, Type::VOID), module.add_block());
    let mut b = Builder::at_end(module, main);
    b.block = prologue;
    let mut parser = Parser {
        scopes: symbols::Scopes::new(tokens.symbols.count()),
        defaults: interface::Defaults::new(&tokens.dialect),
        tokens,
        diagnostics,
        resources,
        b,
        flags: Flags::empty(),
        paths: Vec::with_capacity(16),
        effects: 0,
        nesting: 0,
        deepest_expression: 0,
        records: symbols::Records::default(),
        functions: Vec::new(),
        body: functions::Body::default(),
        stage: stage::StageState::default(),
        locations: locations::Locations::default(),
        subroutines: subroutines::Subroutines::default(),
        late_lengths: Vec::new(),
        main,
        prologue,
        member_flavors: FxHashMap::default(),
        member_indices: FxHashMap::default(),
        constant_tables: FxHashMap::default(),
        layouts: Layouts::default(),
        loop_declarations: Vec::new(),
        constants: Vec::new(),
        precise: Default::default(),
        mixes_image_formats: false,
    };
    parser.translation_unit();
    parser.finish()
}

impl Parser<'_> {
    fn translation_unit(&mut self) {
        self.deepest_expression = self.complexity_limit(Resource::MaxExpressionComplexity);
        let first = self.peek();
        if let Some(rule) = gates::of_stage(self.stage()) {
            self.require(rule, first.span);
        }
        if first.kind == Kind::End && self.is_es() {
            self.error(first.span, "the shader declares nothing");
        }
        while self.peek().kind != Kind::End && !self.must_stop() {
            self.recovering(|this| {
                if this.peek().kind != Kind::Semicolon {
                    return this.declaration().map(drop);
                }
                let span = this.advance().span;
                if this.dialect().spec.is_webgl() {
                    this.error(span, "a `;` alone is not a declaration");
                }
                Ok(())
            });
        }
    }

    /// Runs `read`. If it stops, this restores the parser's state and skips the statement or declaration.
    #[inline]
    fn recovering(&mut self, read: impl FnOnce(&mut Self) -> Parsed<()>) {
        let (start, block, level, nesting, flow) =
            (self.tokens.position(), self.b.block, self.scopes.level(), self.nesting, self.body.flow);
        self.paths.clear();
        if read(self).is_err() {
            (self.b.block, self.b.before, self.nesting, self.body.flow) = (block, None, nesting, flow);
            while self.scopes.level() > level {
                self.scopes.leave();
            }
            self.skip_statement(start);
        }
    }

    #[cold]
    fn skip_statement(&mut self, start: usize) {
        let failed_at = self.tokens.position();
        self.tokens.rewind(start);
        let (mut braces, mut in_header) = (0_usize, 0_usize);
        loop {
            let kind = self.peek().kind;
            let is_first = self.tokens.position() == start;
            if kind == Kind::End || (kind == Kind::RightBrace && braces == 0 && !is_first) {
                return;
            }
            self.advance();
            match kind {
                Kind::For if braces == 0 => in_header = 2,
                Kind::LeftBrace => braces += 1,
                Kind::RightBrace => braces = braces.saturating_sub(1),
                _ => {}
            }
            let ends = match kind {
                Kind::Semicolon if in_header > 0 => {
                    in_header -= 1;
                    false
                }
                Kind::Semicolon => true,
                // A struct, a block or an initializer list goes on to its `;`.
                Kind::RightBrace => {
                    let names_instance = self.peek().kind == Kind::Identifier
                        && matches!(self.tokens.peek_at(1).kind, Kind::Semicolon | Kind::LeftBracket | Kind::Comma);
                    !names_instance && !matches!(self.peek().kind, Kind::Semicolon | Kind::Comma)
                }
                _ => false,
            };
            if ends && braces == 0 && self.tokens.position() >= failed_at && self.peek().kind != Kind::Else {
                return;
            }
        }
    }

    #[inline]
    fn must_stop(&mut self) -> bool {
        self.diagnostics.is_full() || self.within(Limit::Instructions, self.b.value_count()).is_err()
    }

    /// Runs `read` one level of recursion deeper.
    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nesting += 1;
        self.within(Limit::SyntaxNesting, self.nesting)?;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    #[inline]
    fn within(&mut self, limit: Limit, amount: usize) -> Parsed<()> {
        if amount > limit.maximum() { self.past(limit) } else { Ok(()) }
    }

    #[cold]
    fn past(&mut self, limit: Limit) -> Parsed<()> {
        self.diagnostics.past(self.peek().span, limit);
        Err(Stop)
    }

    /// A limit that no GLSL has, and so holds only for WebGL or where the caller has set it.
    fn complexity_limit(&self, resource: Resource) -> u32 {
        let holds = self.dialect().spec.is_webgl() || self.resources[resource] != Resources::default()[resource];
        if holds { self.limit(resource) } else { u32::MAX }
    }

    #[inline]
    fn limit(&self, resource: Resource) -> u32 {
        self.resources[resource].max(0) as u32
    }

    #[inline]
    fn peek(&self) -> Token {
        self.tokens.peek()
    }

    #[inline]
    fn advance(&mut self) -> Token {
        self.tokens.advance()
    }

    #[inline]
    fn accept(&mut self, kind: Kind) -> bool {
        let is_next = self.peek().kind == kind;
        if is_next {
            self.advance();
        }
        is_next
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Parsed<Token> {
        if self.peek().kind == kind { Ok(self.advance()) } else { self.missing(kind) }
    }

    #[cold]
    fn missing(&mut self, kind: Kind) -> Parsed<Token> {
        if kind == Kind::Identifier {
            self.unexpected(kind.text())
        } else {
            self.unexpected(&format!("`{}`", kind.text()))
        }
    }

    #[cold]
    fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
        let found = self.peek();
        self.fail(found.span, format!("expected {wanted}, found {}", self.tokens.describe(found)))
    }

    #[inline]
    fn text(&self, symbol: Symbol) -> &str {
        self.tokens.symbols.text(symbol)
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Display) {
        self.diagnostics.error(span, &message as &dyn Display);
    }

    #[cold]
    fn fail<T>(&mut self, span: Span, message: impl Display) -> Parsed<T> {
        self.error(span, message);
        Err(Stop)
    }

    /// Reports `message` unless `holds`.
    #[inline]
    fn check(&mut self, holds: bool, span: Span, message: &str) {
        if !holds {
            self.error(span, message);
        }
    }

    #[cold]
    fn warn(&mut self, span: Span, message: impl Display) {
        self.diagnostics.warning(span, message);
    }

    #[inline]
    fn dialect(&self) -> &Dialect {
        &self.tokens.dialect
    }

    #[inline]
    fn stage(&self) -> Stage {
        self.dialect().stage
    }

    #[inline]
    fn is_es(&self) -> bool {
        self.dialect().is_es()
    }

    #[inline]
    fn is_es_100(&self) -> bool {
        self.dialect().version.number == 100
    }

    #[inline]
    fn is_vulkan(&self) -> bool {
        self.dialect().is_vulkan()
    }

    /// Whether GLSL ES 1.00's Appendix A limits loops and indices, as it does in WebGL.
    #[inline]
    fn follows_appendix_a(&self) -> bool {
        self.is_es_100() && self.dialect().spec.is_webgl()
    }

    #[inline]
    fn has(&self, rule: &Rule) -> bool {
        self.dialect().allows(&rule.gate) || (rule.is_in_vulkan && self.is_vulkan())
    }

    /// Reports the use of a feature that the shader's language lacks.
    #[inline]
    fn require(&mut self, rule: &Rule, span: Span) {
        if !self.has(rule) {
            self.error(span, format!("{} {}", rule.what, self.dialect().needs(&rule.gate)));
        } else if let Some(extension) = self.dialect().warns(&rule.gate) {
            self.warn(span, format!("{} uses {extension}", rule.what));
        }
    }
}
