//! Reads one instruction, and works out its type where the text leaves that out.

use super::{Parser, add_flag, flag, turn_on};
use crate::Result;
use crate::ir::text::access_words;
use crate::ir::{
    Block, Flags, GroupOperation, ImageArguments, Immediate, MemoryAccess, Module, Op, Scope, Semantics, Span, Swizzle,
    Synchronization, Type, Typing, Value,
};
use crate::limits::Limit;

/// What follows an instruction's operands.
struct Attributes {
    flags: Flags,
    immediate: Immediate,
    image: Option<ImageArguments>,
    source_id: Option<u32>,
}

impl Parser<'_> {
    /// An instruction without its blocks, at the end of `block`.
    pub(super) fn instruction(&mut self, block: Block) -> Result<Value> {
        let start = self.token;
        let label = start.text.starts_with('%').then(|| self.label('%')).transpose()?;
        let ty = (label.is_some() && self.eat(":")).then(|| self.ty()).transpose()?;
        if label.is_some() {
            self.expect("=")?;
        }
        let op = self.take("an operation", Op::from_name)?;
        if op.is_constant() && block == Block::MODULE {
            return Err(self.error(start, "a constant is written in place, or declared with \"constant\""));
        }
        let immediate = self.leading_immediate(op)?;
        let mut operands = if self.at_operand() { self.list(Self::operand)? } else { Vec::new() };
        let image = match operands[..] {
            [image, coordinate] if op.has_image_arguments() => Some(ImageArguments::new(image, coordinate)),
            _ => None,
        };
        let mut attributes = Attributes { flags: Flags::empty(), immediate, image, source_id: None };
        self.attributes(|parser, word| parser.attribute(&mut attributes, word))?;
        if let Some((descriptor, packed)) = attributes.image.map(ImageArguments::pack) {
            (attributes.immediate, operands) = (Immediate::Image(descriptor), packed.to_vec());
        }
        let Some(ty) = ty.or_else(|| infer(&mut self.module, op, &operands, attributes.immediate)) else {
            return Err(self.error(start, format_args!("this {op} needs a type, as in %name: f32 = {op}")));
        };
        let value = self.module.create(op, ty, &operands, attributes.immediate);
        self.module.insert(block, None, value);
        self.module.add_flags(value, attributes.flags);
        self.module.source.ids[value] = attributes.source_id;
        self.module[value].span = Span::of_byte(start.offset);
        Limit::Instructions.check(self.module.value_count())?;
        label.map_or(Ok(()), |label| self.define(label, value)).map(|()| value)
    }

    fn leading_immediate(&mut self, op: Op) -> Result<Immediate> {
        Ok(match op {
            Op::Call => Immediate::Function(self.function_label()?),
            Op::Break | Op::Continue => Immediate::Target(self.label('%').and_then(|label| self.value_of(label))?),
            Op::If | Op::Loop => Immediate::Blocks(self.module.add_block(), self.module.add_block()),
            Op::Switch => self.module.add_cases(Vec::new()),
            _ => Immediate::None,
        })
    }

    fn attribute(&mut self, attributes: &mut Attributes, word: &str) -> Result<bool> {
        if add_flag(&mut attributes.flags, word) {
            return Ok(true);
        }
        if word == "source_id" {
            attributes.source_id = Some(self.number_argument()?);
            return Ok(true);
        }
        if let Some(image) = &mut attributes.image {
            return self.image_argument(image, word);
        }
        attributes.immediate = match (word, attributes.immediate) {
            ("index", Immediate::None) => Immediate::Index(self.number_argument()?),
            ("id", Immediate::None) => Immediate::SpecializationId(self.number_argument()?),
            ("name", Immediate::None) => Immediate::Name(self.parenthesized(Self::string)?),
            ("group", Immediate::None) => {
                Immediate::Group(self.argument("a group operation", GroupOperation::from_name)?)
            }
            ("swizzle", Immediate::None) => self.swizzle()?,
            ("execution" | "memory" | "semantics" | "unequal", Immediate::None) => {
                self.synchronization(Synchronization::relaxed(Scope::Device), word)?
            }
            ("execution" | "memory" | "semantics" | "unequal", Immediate::Synchronization(known)) => {
                self.synchronization(known, word)?
            }
            (_, Immediate::None | Immediate::Memory(_)) => {
                let mut access = match attributes.immediate {
                    Immediate::Memory(access) => access,
                    _ => MemoryAccess::default(),
                };
                if !self.memory_access(&mut access, word)? {
                    return Ok(false);
                }
                access.into()
            }
            _ => return Ok(false),
        };
        Ok(true)
    }

    fn image_argument(&mut self, image: &mut ImageArguments, word: &str) -> Result<bool> {
        match ImageArguments::OPTIONAL.iter().position(|name| *name == word) {
            Some(index) => *image.optional()[index] = Some(self.parenthesized(Self::operand)?),
            None => return Ok(add_flag(&mut image.flags, word) || self.memory_access(&mut image.access, word)?),
        }
        Ok(true)
    }

    fn memory_access(&mut self, access: &mut MemoryAccess, word: &str) -> Result<bool> {
        if word == "coherence" {
            access.coherence = Some(self.scope()?);
            return Ok(true);
        }
        Ok(turn_on(access_words(access), word))
    }

    fn swizzle(&mut self) -> Result<Immediate> {
        let start = self.token;
        let components = self.arguments(|parser| parser.take("a component's number", |text| text.parse().ok()))?;
        if components.len() > 4 {
            return Err(self.error(start, "a swizzle has at most four components"));
        }
        Ok(Immediate::Swizzle(Swizzle::new(&components)))
    }

    fn synchronization(&mut self, mut synchronization: Synchronization, word: &str) -> Result<Immediate> {
        match word {
            "execution" => synchronization.execution = self.scope()?,
            "memory" => synchronization.memory = self.scope()?,
            "semantics" => synchronization.semantics = self.semantics()?,
            _ => synchronization.unequal = self.semantics()?,
        }
        Ok(Immediate::Synchronization(synchronization))
    }

    fn scope(&mut self) -> Result<Scope> {
        self.argument("a scope such as Workgroup", Scope::from_name)
    }

    fn semantics(&mut self) -> Result<Semantics> {
        let flags = self.arguments(|parser| parser.take("memory semantics such as acquire", flag::<Semantics>))?;
        Ok(flags.into_iter().collect())
    }
}

/// The type of an instruction, where only one is possible.
fn infer(module: &mut Module, op: Op, operands: &[Value], immediate: Immediate) -> Option<Type> {
    let of = |index: usize| operands.get(index).map(|&operand| module.type_of(operand));
    Some(match (op, immediate) {
        (Op::Store | Op::AtomicStore | Op::ImageWrite | Op::BreakIf | Op::Return, _)
        | (_, Immediate::Target(_) | Immediate::Blocks(..) | Immediate::Cases(_)) => Type::VOID,
        // A function that comes later in the text has no result yet.
        (_, Immediate::Function(callee)) => module[callee].result,
        (Op::Extract, Immediate::Index(index)) => module.types.part(of(0)?, index)?,
        (Op::Shuffle, Immediate::Swizzle(swizzle)) => of(0)?.with_rows(swizzle.components().len() as u32),
        (Op::Select, _) => of(1)?,
        (Op::SpecializationConstant | Op::Insert | Op::InsertDynamic, _) => of(0)?,
        (Op::ArrayLength, _) => Type::U32,
        (Op::Access, _) => {
            let (base, space) = of(0)?.as_pointer()?;
            let part = operands[1..].iter().try_fold(base, |ty, &index| module.indexed(ty, index))?;
            part.pointer(space)
        }
        _ if op == Op::Load || op.is_atomic() => of(0)?.as_pointer()?.0,
        _ => match *op.typing() {
            Typing::Special | Typing::Convert(..) => return None,
            Typing::Fixed(result, _) => result,
            _ => op.result_type(of(0)?),
        },
    })
}
