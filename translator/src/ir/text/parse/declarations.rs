//! Reads what stands outside functions.

use super::{Parser, add_flag, flag};
use crate::Result;
use crate::ir::text::lexer::Kind;
use crate::ir::text::numbered_decorations;
use crate::ir::{
    Block, BuiltIn, Decorations, EntryPoint, Flags, FloatControl, Global, MatrixLayout, Member, Mode, Scalar, Span,
    SpirvVersion, Stage, Struct, Type,
};

impl Parser<'_> {
    pub(super) fn module_scope(&mut self) -> Result<()> {
        self.declare_functions()?;
        self.skip_lines();
        while self.token.kind != Kind::End {
            self.declaration()?;
            self.end_line()?;
            self.skip_lines();
        }
        for (buffer, label) in std::mem::take(&mut self.counter_buffers) {
            let counter = self.value_of(label)?;
            if self.module.global(counter).is_none() {
                return Err(self.error(label, "a counter buffer is not a module-scope variable"));
            }
            self.module.global_mut(buffer).into_iter().for_each(|global| global.counter_buffer = Some(counter));
        }
        Ok(())
    }

    /// Looks ahead for the functions, since a call or an entry point may come before what it names.
    fn declare_functions(&mut self) -> Result<()> {
        let (mut lexer, mut previous) = (self.lexer.clone(), self.token);
        while previous.kind != Kind::End {
            let token = lexer.token();
            if previous.text == "function" && token.kind == Kind::Label && token.text.starts_with('@') {
                let name = self.name_in(token)?;
                if self.functions.insert(token.text, self.module.add_function(name, Type::VOID)).is_some() {
                    return Err(self.redefined(token));
                }
            }
            previous = token;
        }
        Ok(())
    }

    fn declaration(&mut self) -> Result<()> {
        let start = self.token;
        if start.text.starts_with('%') {
            return self.instruction(Block::MODULE).map(drop);
        }
        let read: fn(&mut Self) -> Result<()> = match start.text {
            "spirv" => Self::spirv_version,
            "glsl" => |parser| parser.glsl_version(false),
            "opengl" => |parser| {
                parser.module.source.is_opengl = true;
                Ok(())
            },
            "tgsi" => |parser| {
                parser.module.source.is_tgsi = true;
                Ok(())
            },
            "essl" => |parser| parser.glsl_version(true),
            "vulkan_memory_model" => |parser| {
                parser.module.vulkan_memory_model = true;
                Ok(())
            },
            "struct" => Self::structure,
            "constant" => Self::constant,
            "global" => Self::global,
            "entry" => Self::entry_point,
            "function" => Self::function,
            _ => return Err(self.expected("a declaration (struct, constant, global, entry or function)")),
        };
        self.advance();
        read(self)
    }

    fn spirv_version(&mut self) -> Result<()> {
        self.module.source.spirv = Some(self.take("a version from 1.0 to 1.6", SpirvVersion::from_name)?);
        Ok(())
    }

    fn glsl_version(&mut self, is_es: bool) -> Result<()> {
        self.module.source.glsl_version = Some(self.number()?);
        self.module.source.is_es = is_es;
        Ok(())
    }

    fn structure(&mut self) -> Result<()> {
        let label = self.label('$')?;
        let mut definition = Struct { name: self.name_in(label)?, ..Struct::default() };
        self.attributes(|parser, word| {
            match word {
                "block" => definition.is_block = true,
                "source_id" => definition.source_id = Some(parser.number_argument()?),
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        self.expect("{")?;
        while self.next_line()? {
            definition.members.push(self.member()?);
            if !self.eat(",") {
                self.end_line()?;
            }
        }
        let ty = self.module.types.add_struct(definition);
        if self.structs.insert(label.text, self.checked(ty, label)?).is_some() {
            return Err(self.redefined(label));
        }
        Ok(())
    }

    fn member(&mut self) -> Result<Member> {
        let name = match self.token.kind {
            Kind::String => Some(self.string()?),
            Kind::Word if self.lexer.clone().token().text == ":" => {
                let word = self.advance();
                Some(self.module.names.intern(word.text))
            }
            _ => None,
        };
        if name.is_some() {
            self.expect(":")?;
        }
        let mut member = Member::new(name, self.ty()?);
        self.attributes(|parser, word| {
            match word {
                "offset" => member.offset = Some(parser.number_argument()?),
                "row_major" | "column_major" => {
                    member.matrix =
                        Some(MatrixLayout { stride: parser.number_argument()?, row_major: word == "row_major" });
                }
                _ => return parser.decoration(&mut member.decorations, word),
            }
            Ok(true)
        })?;
        Ok(member)
    }

    fn decoration(&mut self, decorations: &mut Decorations, word: &str) -> Result<bool> {
        match word {
            "built_in" => decorations.built_in = Some(self.argument("a built-in", BuiltIn::from_name)?),
            "semantic" => decorations.semantic = Some(self.parenthesized(Self::string)?),
            _ if add_flag(&mut decorations.qualifiers, word) => {}
            _ => match numbered_decorations(decorations).into_iter().find(|(name, _)| *name == word) {
                Some((_, number)) => *number = Some(self.number_argument()?),
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    fn constant(&mut self) -> Result<()> {
        let label = self.label('%')?;
        self.expect("=")?;
        if self.token.text.starts_with('%') {
            return Err(self.expected("a constant"));
        }
        let value = self.operand()?;
        self.define(label, value)
    }

    fn global(&mut self) -> Result<()> {
        let label = self.label('%')?;
        self.expect(":")?;
        let (space, ty) = (self.space()?, self.ty()?);
        let value = self.module.add_global(ty, space, Decorations::default());
        self.checked(self.module.type_of(value), label)?;
        let (mut flags, mut decorations) = (Flags::empty(), Decorations::default());
        let (mut initializer, mut source_id) = (None, None);
        self.attributes(|parser, word| {
            match word {
                "initializer" => initializer = Some(parser.parenthesized(Self::operand)?),
                "source_id" => source_id = Some(parser.number_argument()?),
                "counter_buffer" => {
                    let counter = parser.parenthesized(|parser| parser.label('%'))?;
                    parser.counter_buffers.push((value, counter));
                }
                _ => return Ok(add_flag(&mut flags, word) || parser.decoration(&mut decorations, word)?),
            }
            Ok(true)
        })?;
        self.module.add_flags(value, flags);
        if let Some(global) = self.module.global_mut(value) {
            *global = Global { decorations, initializer, source_id, ..*global };
        }
        self.define(label, value)
    }

    fn entry_point(&mut self) -> Result<()> {
        let span = Span::of_byte(self.token.offset);
        let stage = self.take("a stage such as Vertex or Compute", Stage::from_name)?;
        let mut entry = EntryPoint { span, ..EntryPoint::new(self.string()?, stage, self.function_label()?) };
        self.attributes(|parser, word| parser.execution_mode(&mut entry, word))?;
        self.module.entry_points.push(entry);
        Ok(())
    }

    fn execution_mode(&mut self, entry: &mut EntryPoint, word: &str) -> Result<bool> {
        match word {
            "interface" => entry.interface.extend(self.arguments(Self::operand)?),
            "invocations" => entry.invocations = Some(self.number_argument()?),
            "output_vertices" => entry.output_vertices = Some(self.number_argument()?),
            "fast_math_default" => entry.fast_math_defaults.push(self.parenthesized(Self::fast_math_default)?),
            "workgroup_size" => {
                let start = self.token;
                let size = self.arguments(Self::operand)?.try_into();
                entry.workgroup_size = Some(size.map_err(|_| self.error(start, "a workgroup size is three values"))?);
            }
            _ => match (Mode::from_name(word), FloatControl::from_name(word)) {
                (Some(mode), _) => entry.modes.push(mode),
                (_, Some(control)) => entry.float_controls.push((control, self.number_argument()?)),
                _ => return Ok(false),
            },
        }
        Ok(true)
    }

    fn fast_math_default(&mut self) -> Result<(Scalar, Flags)> {
        let (scalar, mut flags) = (self.take("a scalar type", Scalar::from_name)?, Flags::empty());
        while self.eat(",") {
            flags |= self.take("a flag", flag)?;
        }
        Ok((scalar, flags))
    }
}
