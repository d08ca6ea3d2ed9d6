//! Joins the shaders of one stage into one, with one variable for each name and a body for each function.

use rustc_hash::FxHashMap;

use super::import::Importer;
use super::matching::Rules;
use super::unit::{Declaration, noun};
use super::{Linker, Outcome};
use crate::front::glsl::conversions::{Conversion, best_match};
use crate::front::glsl::{Direction, Function, Parameter, Shader, Variable};
use crate::ir::{
    Array, Block, Builder, Contents, FunctionId, Functions, Immediate, Length, Module, Op, Space, Table, Type, Values,
};
use crate::passes::at_entry;
use crate::passes::retype::follow_types;

impl Linker<'_> {
    /// One shader that does what all of `shaders`, which have one stage, do together.
    pub(super) fn join(&mut self, mut shaders: Vec<Shader>) -> Outcome<Shader> {
        let stage = noun(shaders[0].stage);
        let has_main = |shader: &Shader| !shader.module.entry_points.is_empty();
        match shaders.iter().filter(|shader| has_main(shader)).count() {
            0 => self.error(format_args!("no {stage} shader defines `main`")),
            1 => {}
            _ => self.error(format_args!("several {stage} shaders define `main`")),
        }
        self.check_redeclarations(&shaders);
        self.verdict()?;
        let mut joined = shaders.remove(shaders.iter().position(has_main).unwrap_or(0));
        for shader in &shaders {
            self.absorb(&mut joined, shader);
        }
        self.verdict()?;
        self.resolve_calls(&mut joined, !shaders.is_empty());
        self.complete_layout(&mut joined);
        if !shaders.is_empty() {
            follow_types(&mut joined.module);
        }
        Ok(joined)
    }

    fn absorb(&mut self, joined: &mut Shader, shader: &Shader) {
        self.merge_layouts(joined, shader);
        let mut importer = Importer::new(&shader.module);
        let known = joined.variables.iter().enumerate();
        let positions: FxHashMap<_, _> =
            known.filter_map(|(at, it)| Some((key(&joined.declaration(it)?), at))).collect();
        for theirs in shader.declarations() {
            self.absorb_variable(joined, positions.get(&key(&theirs)).copied(), theirs, &mut importer);
        }
        importer.functions(&mut joined.module);
        for function in &shader.functions {
            let parameter = |it: &Parameter| Parameter { ty: importer.ty(&mut joined.module, it.ty), ..*it };
            let parameters = function.parameters.iter().map(parameter).collect();
            let id = importer.functions[function.id].unwrap_or(function.id);
            joined.functions.push(Function { id, parameters, ..function.clone() });
        }
        if let Some(initializer) = shader.initializer.and_then(|function| importer.functions[function]) {
            at_entry(&mut joined.module).call(initializer, &[]);
        }
        let (dialect, other) = (&mut joined.dialect, &shader.dialect);
        dialect.version.number = dialect.version.number.max(other.version.number);
        other.extensions.iter().for_each(|extension| dialect.extensions.set(extension, true));
        joined.per_vertex_inputs = joined.per_vertex_inputs.take().or_else(|| shader.per_vertex_inputs.clone());
        joined.per_vertex_outputs = joined.per_vertex_outputs.take().or_else(|| shader.per_vertex_outputs.clone());
    }

    /// `position` is that of the same variable in `joined`, if it has it.
    fn absorb_variable(
        &mut self,
        joined: &mut Shader,
        position: Option<usize>,
        theirs: Declaration,
        importer: &mut Importer,
    ) {
        let variable = theirs.variable;
        let module = &mut joined.module;
        let (declared, stored) =
            (importer.ty(module, variable.declared), importer.ty(module, theirs.module.pointee(theirs.value)));
        let initializer = theirs.module.global(theirs.value).and_then(|global| global.initializer);
        let initializer = initializer.map(|constant| importer.value(module, constant));
        let Some(position) = position else {
            let value = importer.global(module, variable.value);
            module.global_mut(value).into_iter().for_each(|global| global.initializer = initializer);
            return joined.variables.push(Variable { value, declared, ..variable.clone() });
        };

        let known = joined.variables[position].clone();
        importer.values[variable.value] = Some(known.value);
        let sizing = [Sizing::of(&known), Sizing::of(variable)];
        let merged = common_type(module, [known.declared, declared], sizing).zip(common_type(
            module,
            [module.pointee(known.value), stored],
            sizing,
        ));
        let Some(ours) = joined.declaration(&known) else { return };
        let is_initialized = |it: &Declaration| it.variable.has_computed_initializer || it.initial_bits().is_some();
        let problem = if ours.space != theirs.space {
            Some("their storage qualifiers differ".to_owned())
        } else if merged.is_none() {
            ours.type_difference(&theirs, Rules::SAME_STAGE).or_else(|| Some("their types differ".to_owned()))
        } else if (known.has_computed_initializer || variable.has_computed_initializer)
            && [ours, theirs].iter().all(is_initialized)
        {
            Some("both have initializers, and one is not constant".to_owned())
        } else if variable.is_built_in && !(known.is_redeclared && variable.is_redeclared) {
            None
        } else {
            ours.conflict(&theirs, Rules::SAME_STAGE.qualifiers)
        };
        if let Some(problem) = problem {
            let (stage, name) = (noun(joined.stage), theirs.name);
            return self.error(format_args!("two {stage} shaders declare `{name}` differently: {problem}"));
        }

        let (module, (declared, stored)) = (&mut joined.module, merged.unwrap_or((declared, stored)));
        module[known.value].ty = stored.pointer(theirs.space);
        if let Some(global) = module.global_mut(known.value) {
            global.initializer = global.initializer.or(initializer);
            global.decorations = global.decorations.or(theirs.decorations);
        }
        joined.variables[position] = Variable {
            declared,
            is_used: known.is_used || variable.is_used,
            is_written: known.is_written || variable.is_written,
            is_redeclared: known.is_redeclared || variable.is_redeclared,
            is_implicitly_sized: known.is_implicitly_sized && variable.is_implicitly_sized,
            is_sized_by_stage: sizing.iter().all(|&it| it != Sizing::Declared) && sizing.contains(&Sizing::ByStage),
            has_computed_initializer: known.has_computed_initializer || variable.has_computed_initializer,
            ..known
        };
    }

    /// Points each call of a function that is only declared at its definition.
    fn resolve_calls(&mut self, shader: &mut Shader, is_joined: bool) {
        let stage = noun(shader.stage);
        let (defined, declared): (Vec<_>, Vec<_>) = shader.functions.iter().partition(|function| function.is_defined);
        let module = &mut shader.module;
        let name = |module: &Module, function: &Function| module.names.text(module[function.id].name).to_owned();
        let mut overloads = FxHashMap::<_, Vec<&Function>>::default();
        for function in defined.into_iter().filter(|_| is_joined) {
            let earlier = overloads.entry(module[function.id].name).or_default();
            let has_twin = earlier.iter().any(|other| signature(other).eq(signature(function)));
            earlier.push(function);
            if has_twin {
                self.error(format_args!(
                    "two {stage} shaders define `{}` with the same parameters",
                    name(module, function)
                ));
            }
        }
        let (mut definitions, mut unresolved) = (Table::default(), Vec::new());
        for prototype in declared.into_iter().filter(|function| function.first_call.is_some()) {
            let conversions = |definition: &&Function| {
                let is_candidate = module[definition.id].result == module[prototype.id].result
                    && definition.parameters.len() == prototype.parameters.len();
                let conversion = |(from, to): (&Parameter, &Parameter)| {
                    let is_alike = (from.direction, from.flavor) == (to.direction, to.flavor);
                    Conversion::between(&shader.dialect, from.ty, to.ty).filter(|&conversion| {
                        is_alike && (conversion == Conversion::Exact || to.direction == Direction::In)
                    })
                };
                let pairs = is_candidate.then(|| prototype.parameters.iter().zip(&definition.parameters))?;
                Some((definition.id, pairs.map(conversion).collect::<Option<Vec<_>>>()?))
            };
            let candidates: Vec<_> =
                overloads.get(&module[prototype.id].name).into_iter().flatten().filter_map(conversions).collect();
            match best_match(&shader.dialect, &candidates, |candidate| &candidate.1) {
                Some(best) => definitions[prototype.id] = Some(candidates[best].0),
                None => unresolved.push((prototype, candidates.is_empty())),
            }
        }
        if unresolved.is_empty() && !is_joined {
            return;
        }
        redirect_calls(module, &definitions);
        let Ok(mut reached) = module.call_order([module.entry_points[0].function]) else {
            return self.error(format_args!("the functions of the {stage} shaders call each other recursively"));
        };
        // Desktop drivers fold constants first, and shaders use a missing function to assert that they do.
        if !shader.dialect.is_es() {
            let callers = std::mem::take(&mut reached);
            callers.into_iter().for_each(|caller| possible_callees(module, module[caller].body, &mut reached));
        }
        for (prototype, is_missing) in unresolved.into_iter().filter(|(function, _)| reached.contains(&function.id)) {
            let problem = if is_missing { "no shader defines" } else { "several definitions fit equally well" };
            self.error(format_args!("the {stage} shader calls `{}`, which {problem}", name(module, prototype)));
        }
    }
}

/// Appends the functions that a block calls, except in the branches that a constant condition rules out.
fn possible_callees(module: &Module, block: Block, callees: &mut Functions) {
    for value in module.instructions(block) {
        if let Immediate::Function(callee) = module[value].immediate {
            callees.push(callee);
        }
        let known =
            module.operands(value).first().and_then(|&it| module.as_bits(it)).filter(|_| module[value].op == Op::If);
        for (child, _) in
            module.children(value).zip([1, 0].into_iter().cycle()).filter(|it| known.is_none_or(|bits| bits == it.1))
        {
            possible_callees(module, child, callees);
        }
    }
}

/// What a variable is known by. Each kind of block has names of its own, and a built-in may be both input and output.
fn key(declaration: &Declaration) -> (String, bool, Option<Space>) {
    let has_own_names = declaration.is_block || declaration.variable.is_built_in;
    (declaration.name.to_owned(), declaration.is_block, has_own_names.then_some(declaration.space))
}

fn signature(function: &Function) -> impl Iterator<Item = (Type, crate::front::glsl::Flavor)> {
    function.parameters.iter().map(|parameter| (parameter.ty, parameter.flavor))
}

/// Points the calls of each prototype at its definition, and converts their arguments.
fn redirect_calls(module: &mut Module, definitions: &Table<FunctionId, Option<FunctionId>>) {
    let mut calls = Vec::new();
    module.walk_all(|value| {
        if let Immediate::Function(callee) = module[value].immediate {
            calls.extend(definitions[callee].map(|definition| (value, definition)));
        }
    });
    let mut b = Builder::at_module_scope(module);
    for (call, definition) in calls {
        let parameters: Values = b.instructions(b[definition].parameters).collect();
        b[call].immediate = Immediate::Function(definition);
        let Some(block) = b.block_of(call) else { continue };
        for (index, &parameter) in parameters.iter().enumerate() {
            let (argument, ty) = (b.operands(call)[index], b.type_of(parameter));
            let Some(scalar) = ty.scalar().filter(|_| ty != b.type_of(argument)) else { continue };
            b.operands_mut(call)[index] = b.at(block, Some(call), |b| {
                let column = |b: &mut Builder, index| {
                    let column = b.extract(argument, index);
                    b.convert(column, scalar)
                };
                if ty.is_matrix() { b.construct_with(ty, column) } else { b.convert(argument, scalar) }
            });
        }
    }
}

/// Where an array's length comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sizing {
    Declared,
    /// It is at least one more than the highest index.
    ByUse,
    /// The stage's layout decides it later.
    ByStage,
}

impl Sizing {
    fn of(variable: &Variable) -> Self {
        match (variable.is_sized_by_stage, variable.is_implicitly_sized) {
            (true, _) => Self::ByStage,
            (false, true) => Self::ByUse,
            (false, false) => Self::Declared,
        }
    }
}

/// The type that serves two declarations, which may differ in the lengths that they leave open.
fn common_type(module: &mut Module, types: [Type; 2], sizing: [Sizing; 2]) -> Option<Type> {
    if types[0] == types[1] || sizing == [Sizing::Declared; 2] {
        return (types[0] == types[1]).then_some(types[0]);
    }
    if let [Some(a), Some(b)] = types.map(|ty| module.types.as_array(ty)) {
        let (Length::Fixed(x), Length::Fixed(y)) = (a.length, b.length) else { return None };
        let length = match sizing {
            [Sizing::Declared, other] => (other == Sizing::ByStage || y <= x).then_some(x)?,
            [other, Sizing::Declared] => (other == Sizing::ByStage || x <= y).then_some(y)?,
            _ => x.max(y),
        };
        let inner = if module.types.is_block(a.element) { sizing } else { [Sizing::Declared; 2] };
        let element = common_type(module, [a.element, b.element], inner)?;
        return Some(module.types.array(Array { element, length: Length::Fixed(length), ..a }));
    }
    let [a, b] = types.map(|ty| module.types.as_struct(ty).filter(|definition| definition.is_block).cloned());
    let (mut a, b) = a.zip(b).filter(|(a, b)| a.members.len() == b.members.len())?;
    for (ours, theirs) in a.members.iter_mut().zip(&b.members) {
        ours.ty = common_type(module, [ours.ty, theirs.ty], sizing)?;
        (ours.name, ours.decorations).eq(&(theirs.name, theirs.decorations)).then_some(())?;
    }
    // A block in memory has offsets that follow from its lengths, so one of the two must hold the other.
    let is_it = |&ty: &Type| module.types.members(ty).iter().map(|it| it.ty).eq(a.members.iter().map(|it| it.ty));
    let known = types.into_iter().find(is_it);
    known.or_else(|| (!module.types.holds(types[0], Contents::LAYOUT)).then(|| module.types.add_struct(a)))
}
