//! SPIR-V assembly. Whatever an edit leaves unused or out of reach goes with it, and spirv-val judges the rest.

use std::collections::{HashMap, HashSet};

use super::Pass;
use crate::hunt::reduce::offer::{Flow, GO_ON, Offer};
use crate::script::build::intern;

pub(super) const PASSES: &[Pass] = &[
    ("comments", |text, offer| offer.all([0; 3], || [print(&parse(text))])),
    ("unused code", |text, offer| offer.all([0; 3], || [print(&swept(parse(text)))])),
    ("debug instructions", |text, offer| edit(text, offer, debug_instructions)),
    ("declarations", |text, offer| edit(text, offer, declarations)),
    ("instructions", |text, offer| edit(text, offer, effects)),
    ("control flow", |text, offer| edit(text, offer, branches)),
    ("values", |text, offer| edit(text, offer, values)),
];

const TERMINATORS: [&str; 8] = [
    "OpBranch",
    "OpBranchConditional",
    "OpSwitch",
    "OpReturn",
    "OpReturnValue",
    "OpKill",
    "OpTerminateInvocation",
    "OpUnreachable",
];

/// The name of a constant that an edit adds, before a number.
const ZERO: &str = "%zero";

#[derive(Clone, PartialEq)]
struct Instruction<'a> {
    /// Empty if it has none.
    result: &'a str,
    op: &'a str,
    operands: Vec<&'a str>,
}

type Module<'a> = Vec<Instruction<'a>>;

impl<'a> Instruction<'a> {
    fn ids(&self) -> impl Iterator<Item = &'a str> {
        self.operands.iter().copied().filter(|word| word.starts_with('%'))
    }

    fn first(&self) -> &'a str {
        self.operands.first().copied().unwrap_or_default()
    }

    /// Whether it only says something about its first operand.
    fn is_annotation(&self) -> bool {
        self.op.ends_with("Name") || self.op.starts_with("OpDecorate") || self.op.starts_with("OpMemberDecorate")
    }

    fn is_merge(&self) -> bool {
        self.op.ends_with("Merge")
    }

    /// Whether a function needs it for its shape.
    fn is_structure(&self) -> bool {
        let parts = ["OpFunction", "OpFunctionParameter", "OpFunctionEnd", "OpLabel"];
        self.is_merge() || TERMINATORS.contains(&self.op) || parts.contains(&self.op)
    }

    fn has_effects(&self) -> bool {
        let writes = self.operands.iter().any(|word| ["Modf", "Frexp"].contains(word));
        self.result.is_empty() || self.op == "OpFunctionCall" || self.op.starts_with("OpAtomic") || writes
    }
}

fn words(text: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let mut is_escaped = true;
        let is_closing = |letter| {
            let is_plain = !is_escaped;
            is_escaped = is_plain && letter == '\\';
            is_plain && letter == '"'
        };
        let end = match rest.as_bytes()[0] {
            b'"' => rest.find(is_closing).map(|quote| quote + 1),
            b';' | b'#' => rest.find('\n'),
            _ => rest.find(|letter: char| letter.is_whitespace() || letter == ';'),
        };
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        words.extend((!word.starts_with([';', '#'])).then_some(word));
        rest = after.trim_start();
    }
    words
}

fn parse(text: &str) -> Module<'_> {
    let (words, mut module) = (words(text), Module::new());
    let at = |index: usize| words.get(index).copied().unwrap_or_default();
    for (index, &word) in words.iter().enumerate().filter(|&(index, &word)| word != "=" && at(index + 1) != "=") {
        let is_op = word.strip_prefix("Op").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        match module.last_mut() {
            Some(last) if !is_op => last.operands.push(word),
            _ => {
                let result = if index > 1 && at(index - 1) == "=" { at(index - 2) } else { "" };
                module.push(Instruction { result, op: word, operands: Vec::new() });
            }
        }
    }
    module
}

fn print(module: &Module<'_>) -> String {
    let line = |Instruction { result, op, operands }: &Instruction<'_>| {
        let head = if result.is_empty() { vec![*op] } else { vec![*result, "=", *op] };
        [head, operands.clone()].concat().join(" ") + "\n"
    };
    module.iter().map(line).collect()
}

/// Where the functions start.
fn code_start(module: &Module<'_>) -> usize {
    module.iter().position(|instruction| instruction.op == "OpFunction").unwrap_or(module.len())
}

fn weight(module: &Module<'_>) -> usize {
    let letters =
        |it: &Instruction<'_>| it.operands.iter().filter(|word| word.parse::<u32>().is_ok_and(|it| it > 1)).count();
    let start = code_start(module);
    module.iter().enumerate().map(|(at, it)| if at < start { 4 } else { 16 } + it.operands.len() + letters(it)).sum()
}

/// Offers the edits of `pass` that make the module lighter. One that has no unused code stays so.
fn edit(
    text: &str,
    offer: &mut Offer<'_, String>,
    pass: for<'a> fn(&Module<'a>, &'a str, &mut Offer<'_, Module<'a>>) -> Flow,
) -> Flow {
    let module = parse(text);
    let zero = (1..).map(|number| format!("{ZERO}{number}")).find(|name| !text.contains(name)).unwrap_or_default();
    let (is_swept, most) = (swept(module.clone()) == module, weight(&module));
    let finish = |edited| {
        Some(if is_swept { swept(edited) } else { edited }).filter(|it| weight(it) < most).map(|it| print(&it))
    };
    offer.converting(finish, |edits| pass(&module, &zero, edits))
}

fn swept(mut module: Module<'_>) -> Module<'_> {
    loop {
        let before = module.len();
        remove_unused(&mut module);
        mend_phis(&mut module);
        join_blocks(&mut module);
        if module.len() == before {
            return module;
        }
    }
}

/// Keeps what the entry points reach: functions, blocks, what has effects in those, and the operands of all that.
fn remove_unused(module: &mut Module<'_>) {
    let (mut needs, mut live) = (HashMap::<&str, Vec<usize>>::new(), vec![false; module.len()]);
    let (mut pending, mut function, mut block) = (Vec::new(), "", "");
    for (index, instruction) in module.iter().enumerate() {
        let (result, op) = (instruction.result, instruction.op);
        let owner = match op {
            "OpFunction" => {
                (function, block) = (result, "");
                None
            }
            "OpFunctionParameter" | "OpFunctionEnd" => Some(function),
            "OpLabel" => std::mem::replace(&mut block, result).is_empty().then_some(function),
            "OpDecorate" if instruction.operands.contains(&"WorkgroupSize") => Some(""),
            "OpExecutionMode" | "OpExecutionModeId" | "OpTypeForwardPointer" => Some(instruction.first()),
            _ if instruction.is_annotation() => Some(instruction.first()),
            _ => instruction.has_effects().then_some(block),
        };
        pending.extend((owner == Some("")).then_some(index));
        [owner, Some(result)].into_iter().flatten().for_each(|id| needs.entry(id).or_default().push(index));
    }
    let mut used = HashSet::new();
    while let Some(index) = pending.pop() {
        let instruction = &module[index];
        if !std::mem::replace(&mut live[index], true) {
            // An entry point's interface and a phi's parents keep nothing alive.
            let counts = |&(at, _): &(usize, &str)| match instruction.op {
                "OpEntryPoint" => at == 0,
                "OpPhi" => at == 0 || at % 2 == 1,
                _ => true,
            };
            let operands = instruction.ids().enumerate().filter(counts).map(|pair| pair.1);
            // Nothing names a function's first block.
            let label = Some(instruction.result).filter(|_| instruction.op == "OpLabel");
            for id in operands.chain(label).filter(|id| used.insert(*id)) {
                pending.extend(needs.get(id).into_iter().flatten());
            }
        }
    }
    let mut live = live.into_iter();
    module.retain(|_| live.next().unwrap_or(true));
    for entry_point in module.iter_mut().filter(|instruction| instruction.op == "OpEntryPoint") {
        entry_point.operands.retain(|word| !word.starts_with('%') || used.contains(word));
    }
}

/// Each block's label with each instruction.
fn with_blocks<'m, 'a>(module: &'m Module<'a>) -> impl Iterator<Item = (&'a str, &'m Instruction<'a>)> {
    module.iter().scan("", |block, instruction| {
        *block = if instruction.op == "OpLabel" { instruction.result } else { *block };
        Some((*block, instruction))
    })
}

/// Takes from each phi the blocks that no longer lead to it.
fn mend_phis(module: &mut Module<'_>) {
    let jumps = with_blocks(module).filter(|(_, instruction)| TERMINATORS.contains(&instruction.op));
    let edges = HashSet::<_>::from_iter(jumps.flat_map(|(from, jump)| jump.ids().map(move |to| (from, to))));
    let blocks = Vec::from_iter(with_blocks(module).map(|pair| pair.0));
    for (phi, block) in module.iter_mut().zip(blocks).filter(|(it, _)| it.op == "OpPhi" && !it.operands.is_empty()) {
        let kept = phi.operands[1..].chunks_exact(2).filter(|pair| edges.contains(&(pair[1], block)));
        phi.operands = [phi.first()].into_iter().chain(kept.flatten().copied()).collect();
    }
}

/// Joins a block to the one before it, if only that leads to it.
fn join_blocks(module: &mut Module<'_>) {
    let mut mentions = HashMap::<&str, usize>::new();
    let others = module.iter().filter(|instruction| instruction.op != "OpPhi");
    others.flat_map(Instruction::ids).for_each(|id| *mentions.entry(id).or_default() += 1);
    let (mut joined, mut renames, mut block) = (Module::new(), HashMap::new(), "");
    for (index, instruction) in module.iter().enumerate() {
        let follows = |it: &Instruction<'_>| it.op == "OpBranch" && it.first() == instruction.result;
        let is_joined = instruction.op == "OpLabel"
            && matches!(&module[..index], [.., before, jump] if follows(jump) && !before.is_merge())
            && mentions.get(instruction.result) == Some(&1)
            && module.get(index + 1).is_some_and(|next| next.op != "OpPhi");
        if is_joined {
            joined.pop();
            renames.insert(instruction.result, block);
        } else {
            block = if instruction.op == "OpLabel" { instruction.result } else { block };
            joined.push(instruction.clone());
        }
    }
    let operands = joined.iter_mut().flat_map(|instruction| &mut instruction.operands);
    operands.for_each(|word| *word = renames.get(word).copied().unwrap_or(word));
    *module = joined;
}

fn without<'a>(module: &Module<'a>, gone: &[usize]) -> Module<'a> {
    let kept = module.iter().enumerate().filter(|(index, _)| gone.binary_search(index).is_err());
    kept.map(|(_, instruction)| instruction.clone()).collect()
}

/// Offers the module without runs of the instructions that `chosen` selects.
fn remove<'a>(
    module: &Module<'a>,
    offer: &mut Offer<'_, Module<'a>>,
    chosen: impl Fn(usize, &Instruction<'a>) -> bool,
) -> Flow {
    let places = Vec::from_iter((0..module.len()).filter(|&index| chosen(index, &module[index])));
    offer.runs(1, places.len(), |run| [without(module, &places[run])])
}

fn debug_instructions<'a>(module: &Module<'a>, _: &'a str, offer: &mut Offer<'_, Module<'a>>) -> Flow {
    remove(module, offer, |_, instruction| {
        instruction.op.starts_with("OpSource")
            || ["OpName", "OpMemberName", "OpLine", "OpNoLine", "OpModuleProcessed"].contains(&instruction.op)
            || instruction.operands.contains(&"RelaxedPrecision")
    })
}

/// Other decorations and modes stay: without them, results may be left open in ways that the interpreter cannot see.
fn declarations<'a>(module: &Module<'a>, _: &'a str, offer: &mut Offer<'_, Module<'a>>) -> Flow {
    offer.all([0; 3], || {
        let mut alone = module.clone();
        let sizes =
            alone.iter_mut().filter(|it| it.op == "OpExecutionMode" && it.operands.get(1) == Some(&"LocalSize"));
        sizes.for_each(|size| size.operands[2..].fill("1"));
        [alone]
    })?;
    remove(module, offer, |_, instruction| ["OpCapability", "OpExtension", "OpEntryPoint"].contains(&instruction.op))
}

fn effects<'a>(module: &Module<'a>, _: &'a str, offer: &mut Offer<'_, Module<'a>>) -> Flow {
    let (start, used) = (code_start(module), HashSet::<_>::from_iter(module.iter().flat_map(Instruction::ids)));
    remove(module, offer, |index, it| {
        index > start && it.has_effects() && !it.is_structure() && !used.contains(it.result)
    })
}

/// Makes a branch always go one way, or passes over a whole selection or loop.
fn branches<'a>(module: &Module<'a>, _: &'a str, offer: &mut Offer<'_, Module<'a>>) -> Flow {
    for (index, jump) in module.iter().enumerate().skip(1).filter(|(_, it)| TERMINATORS[..3].contains(&it.op)) {
        let merge = Some(&module[index - 1]).filter(|before| before.is_merge());
        let ways = merge.map(Instruction::first).into_iter().chain(jump.ids().skip(usize::from(jump.op != "OpBranch")));
        let take = |way| {
            let mut edited = module.clone();
            edited[index] = Instruction { result: "", op: "OpBranch", operands: vec![way] };
            if merge.is_some() {
                edited.remove(index - 1);
            }
            edited
        };
        offer.all([index, 0, 0], || ways.map(take))?;
    }
    GO_ON
}

/// Has the users of a result use another of its type: zero, one from far before it, or one of its own operands.
fn values<'a>(module: &Module<'a>, zero: &'a str, offer: &mut Offer<'_, Module<'a>>) -> Flow {
    let start = code_start(module);
    let is_value = |it: &Instruction<'_>| !it.result.is_empty() && !it.is_structure() && !it.op.starts_with("OpType");
    for (index, old) in module.iter().enumerate().skip(start).rev().filter(|(_, it)| is_value(it)) {
        let is_alike =
            |it: &&Instruction<'_>| (is_value(it) || it.op == "OpFunctionParameter") && it.first() == old.first();
        let replaced = |new: &'a str| {
            let mut edited = without(module, &[index]);
            edited.retain(|it| !it.is_annotation() || it.first() != old.result);
            edited.iter_mut().flat_map(|it| &mut it.operands).filter(|it| **it == old.result).for_each(|it| *it = new);
            if new == zero {
                let at = code_start(&edited);
                edited.insert(at, Instruction { result: zero, op: "OpConstantNull", operands: vec![old.first()] });
            }
            edited
        };
        offer.all([module.len() - index, 0, 0], || {
            let function = module[..index].iter().rposition(|it| it.op == "OpFunction").unwrap_or(start);
            let earlier = Vec::from_iter(module[function..index].iter().rev().filter(is_alike).map(|it| it.result));
            let stored = module[function..index]
                .iter()
                .rev()
                .find(|it| it.op == "OpStore" && old.operands.get(1) == Some(&it.first()));
            let far = (0..usize::BITS / 2).rev().filter_map(|power| earlier.get((1 << (2 * power)) - 1).copied());
            let own =
                module[..index].iter().filter(is_alike).map(|it| it.result).filter(|id| old.operands.contains(id));
            let constant = module[..start].iter().filter(is_alike).map(|it| it.result).next_back();
            let mut others = Vec::new();
            for other in
                constant.into_iter().chain([zero]).chain(far).chain(own).chain(stored.and_then(|it| it.ids().nth(1)))
            {
                intern(&mut others, other);
            }
            others.into_iter().map(replaced)
        })?;
    }
    GO_ON
}
