//! A case that is shrunk as text: a file of sections, a shader library with one case, or a compiler test.

use super::{Bounds, Change, MEMBER, smaller};
use crate::format::{Layout, Number, Scalar};
use crate::hunt::reduce::code::Language;
use crate::hunt::reduce::offer::{Flow, GO_ON, Offer};
use crate::hunt::reduce::witness::{Lens, Witness};
use crate::route::Router;
use crate::run::Outcome;
use crate::script::opengl::{self, BufferSlot, BufferTarget};
use crate::script::write::opengl::{LibraryPiece, library, section_body, section_name, shader_test, values};
use crate::script::write::{Unwritable, comments, number, scalar_name};
use crate::script::{Action, Margin, Probe, Relation, Script, Source, Test, ValueProbe, sections};
use crate::suite::Case;

/// The side of a framebuffer that a script does not size.
const USUAL_SIDE: u32 = 250;
/// The first words of the commands that make a resource. Only the interpreter would notice that a shader still needs it.
const RESOURCES: [&str; 6] = ["ssbo", "ubo", "atomic", "xfb", "texture", "image"];

#[derive(Clone)]
pub(in crate::hunt::reduce) struct Sheet {
    pub extension: String,
    style: Style,
    parts: Vec<Part>,
    /// What is observed after the last command.
    subject: Option<Subject>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Piglit,
    /// Amber's or VkRunner's.
    VkScript,
    Library,
    CompilerTest,
}

#[derive(Clone)]
struct Part {
    /// The line that opens a section. Any other part has none.
    header: String,
    body: String,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Fixed,
    Requirements,
    Commands,
    Rows,
    Code(Language),
}

#[derive(Clone)]
enum Subject {
    Pixels,
    /// The storage buffer of a VkScript at this set and binding.
    Bound((u32, u32), Scalar),
    Slot(BufferSlot, Scalar),
}

impl Sheet {
    pub fn new(case: &Case, test: &Test, text: &str, router: &Router) -> Result<Self, Unwritable> {
        let extension = case.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let loose = |kind, body| Part { header: String::new(), body, kind };
        let (extension, style, parts) = match test {
            Test::Vulkan(script) => (extension, Style::VkScript, disassembled(split(text), script, router)),
            Test::OpenGl(_) if extension.ends_with("shader_test") => (extension, Style::Piglit, split(text)),
            Test::OpenGl(_) if case.member.is_none() => {
                let (code, config) = without_config(text);
                (
                    extension,
                    Style::CompilerTest,
                    vec![loose(Kind::Code(Language::Glsl), code), loose(Kind::Fixed, config)],
                )
            }
            Test::OpenGl(case) if case.commands.is_empty() => {
                let part = |piece| match piece {
                    LibraryPiece::Text(text) => loose(Kind::Fixed, text),
                    LibraryPiece::Shader(code) => loose(Kind::Code(Language::Glsl), code),
                };
                (extension, Style::Library, library(case, MEMBER).into_iter().map(part).collect())
            }
            Test::OpenGl(case) => ("shader_test".to_owned(), Style::Piglit, split(&shader_test(case)?)),
        };
        Ok(Self { extension, style, parts, subject: None })
    }

    pub fn text(&self, witness: Option<&Witness>, notes: &[String]) -> Option<String> {
        let mut parts = Vec::new();
        let last_commands = self.parts.iter().rposition(|part| part.kind == Kind::Commands);
        for (index, Part { header, body, kind }) in self.parts.iter().enumerate() {
            let mut text = header.clone() + &section_body(body);
            if let Some(subject) = self.subject.as_ref().filter(|_| Some(index) == last_commands) {
                text += &self.probe(subject, witness)?;
            }
            parts.push(if self.style == Style::Library && *kind != Kind::Fixed {
                text.replace('\\', "\\\\")
            } else {
                text
            });
        }
        Some(match self.style {
            Style::Library => comments(notes) + &parts.concat(),
            // `#version` comes first in GLSL ES.
            Style::CompilerTest => {
                let line = |line: &str| format!("//{}\n", line[1..].replace(['[', '\\'], "_"));
                parts.join("\n") + &String::from_iter(comments(notes).lines().map(line))
            }
            Style::Piglit | Style::VkScript => comments(notes) + &parts.join("\n"),
        })
    }

    fn probe(&self, subject: &Subject, witness: Option<&Witness>) -> Option<String> {
        let margin = witness.map_or(0.0, |witness| witness.margin);
        let tolerance = format!("tolerance {}\n", vec![number(Number::Float(margin)); 4].join(" "));
        let place = |scalar: Scalar| {
            witness.map_or((0, scalar.decode(0)), |witness| (witness.element * scalar.size(), witness.expected[0]))
        };
        Some(match (subject, witness) {
            (Subject::Pixels, None) => "probe all rgba 0 0 0 0\n".to_owned(),
            (Subject::Pixels, Some(Witness { place: [x, y], expected, .. })) => {
                let color = Vec::from_iter(expected.iter().map(|channel| format!("{:.4}", channel.to_f64())));
                match self.style {
                    Style::Piglit => format!("{tolerance}probe rgba {x} {y} {}\n", color.join(" ")),
                    _ => format!("{tolerance}probe rgba ({x}, {y}) ({})\n", color.join(", ")),
                }
            }
            (&Subject::Bound((set, binding), scalar), _) => {
                let ((offset, value), name) = (place(scalar), scalar_name(scalar)?);
                let (before, sign) = if margin > 0.0 { (&*tolerance, "~=") } else { ("", "==") };
                format!("{before}probe ssbo {name} {set}:{binding} {offset} {sign} {}\n", number(value))
            }
            (&Subject::Slot(BufferSlot { target, index }, scalar), _) => {
                let ((offset, value), relation) = (place(scalar), Relation::Near(Margin::Absolute(margin)));
                match target {
                    BufferTarget::Storage => values(
                        index,
                        &ValueProbe { layout: Layout::scalar(scalar), offset, relation, expected: vec![value] },
                    )
                    .ok()?,
                    BufferTarget::AtomicCounter => format!("probe atomic counter buffer {index} {offset} == {value}\n"),
                    BufferTarget::Feedback => {
                        let (name, element) = (scalar_name(scalar)?, offset / scalar.size());
                        format!("{tolerance}probe xfb buffer {name} {index} {element} {}\n", number(value))
                    }
                }
            }
        })
    }

    pub fn lens(&self) -> Option<Lens> {
        Some(match *self.subject.as_ref()? {
            Subject::Pixels => Lens::Pixels,
            Subject::Bound(_, scalar) | Subject::Slot(_, scalar) => Lens::Values(Layout::scalar(scalar), None),
        })
    }

    /// `test` is what its text parses to.
    pub fn without_checks(&self, test: &Test) -> Self {
        self.before(u32::MAX, &checks(test))
    }

    /// Without the checks, and without the commands from a line on.
    fn before(&self, end: u32, checks: &[(u32, Option<Subject>)]) -> Self {
        let (mut sheet, mut line) = (self.clone(), 0);
        for part in &mut sheet.parts {
            let (body, first) = (section_body(&part.body), line + 2);
            line += 2 + body.lines().count() as u32;
            if part.kind == Kind::Commands {
                let stays = |&(_, line): &(&str, u32)| line < end && checks.iter().all(|check| check.0 != line);
                part.body = body.split_inclusive('\n').zip(first..).filter(stays).map(|pair| pair.0).collect();
            }
        }
        sheet
    }

    pub fn observing(&self, test: &Test, failed: Option<&Outcome>) -> Option<Self> {
        let checks = checks(test);
        let (line, subject) = match failed {
            Some(outcome) => {
                let line: u32 = outcome.reason.split(':').nth(1)?.parse().ok()?;
                checks.iter().find(|check| check.0 == line).cloned()?
            }
            None => (u32::MAX, Some(Subject::Pixels)),
        };
        Some(Self { subject: Some(subject?), ..self.before(line, &checks) })
    }

    pub fn shaders<'a>(&'a self) -> Vec<(usize, Language, &'a str)> {
        let code = |(number, part): (usize, &'a Part)| match part.kind {
            Kind::Code(language) => Some((number, language, &*part.body)),
            _ => None,
        };
        self.parts.iter().enumerate().filter_map(code).collect()
    }

    pub fn set_shader(&mut self, number: usize, code: String) {
        self.parts[number].body = code;
    }

    fn with(&self, change: impl FnOnce(&mut Vec<Part>)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.parts);
        changed
    }

    pub fn change(&self, change: Change, offer: &mut Offer<'_, Self>) -> Flow {
        for (number, Part { header, body, kind }) in self.parts.iter().enumerate() {
            let lines = Vec::from_iter(body.split_inclusive('\n'));
            let with_lines = |run: std::ops::Range<usize>, new: &str| {
                self.with(|parts| {
                    parts[number].body = [&lines[..run.start], &[new], &lines[run.end..]].concat().concat()
                })
            };
            match (change, kind) {
                (Change::Commands(bounds), Kind::Commands) => {
                    let places = Vec::from_iter((0..lines.len()).filter(|&at| is_dispensable(lines[at], bounds)));
                    offer.runs(number, places.len(), |run| {
                        let (gone, whole) = (&places[run.clone()], places[run.start]..places[run.end - 1] + 1);
                        let kept = whole.clone().filter(|at| gone.binary_search(at).is_err()).map(|at| lines[at]);
                        [with_lines(whole, &String::from_iter(kept))]
                    })?;
                }
                (Change::Data(_), Kind::Rows) => offer.runs(number, lines.len(), |run| [with_lines(run, "")])?,
                (Change::Sizes, Kind::Requirements) => {
                    let command = if self.style == Style::Piglit { "SIZE" } else { "fbsize" };
                    let own = lines.iter().position(|line| line.trim_start().starts_with(command));
                    let sides = own.map(|at| lines[at].split_whitespace().filter_map(|word| word.parse().ok()).min());
                    let line = own.map_or(lines.len()..lines.len(), |at| at..at + 1);
                    let draws = self.parts.iter().any(|part| part.kind == Kind::Commands && part.body.contains("draw"));
                    let resized = |side| with_lines(line.clone(), &format!("{command} {side} {side}\n"));
                    offer.all([number, 0, 0], || {
                        smaller(sides.flatten().unwrap_or(USUAL_SIDE)).filter(|_| draws).map(resized)
                    })?;
                }
                (Change::Sizes, Kind::Commands) => {
                    for (index, line) in
                        lines.iter().enumerate().filter(|(_, line)| line.trim_start().starts_with("compute "))
                    {
                        let is_counts = line.split_whitespace().skip(1).all(|word| word.parse::<u32>().is_ok());
                        offer.all([number, index, 0], || {
                            is_counts.then(|| with_lines(index..index + 1, "compute 1 1 1\n"))
                        })?;
                    }
                }
                (Change::Resources, Kind::Fixed | Kind::Rows | Kind::Code(_)) if !header.is_empty() => {
                    // The numbers of the other parts stay.
                    let gone = Part { header: String::new(), body: String::new(), kind: Kind::Fixed };
                    let passthrough = Part { header: "[vertex shader passthrough]\n".to_owned(), ..gone.clone() };
                    // Without a shader, a stage is fixed function's, which the compilers would be less likely to agree on.
                    let new = match header.split_whitespace().next() {
                        Some("[vertex") if header.contains("shader") => Some(passthrough),
                        _ => Some(gone).filter(|_| !header.starts_with("[fragment") || self.has_another(number)),
                    };
                    offer.all([number, 0, 0], || new.map(|new| self.with(|parts| parts[number] = new)))?;
                }
                _ => {}
            }
        }
        GO_ON
    }

    /// Whether another section has the same header.
    fn has_another(&self, number: usize) -> bool {
        self.parts.iter().filter(|part| part.header == self.parts[number].header).count() > 1
    }
}

/// A window that is never cleared starts undefined, though each engine of ours gives zeros.
fn is_dispensable(command: &str, bounds: Bounds) -> bool {
    let makes_resource = command.split_whitespace().next().is_some_and(|first| RESOURCES.contains(&first));
    command.trim() != "clear" && (bounds == Bounds::Checked || !makes_resource || command.contains("subdata"))
}

/// The sections of a file, with a `[require]` and without blank lines or comments among commands and requirements.
fn split(text: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    for section in sections::split(text).1.into_iter().filter(|section| section.name() != "comment") {
        let kind = match section.name() {
            "require" => Kind::Requirements,
            "test" => Kind::Commands,
            "vertex data" | "indices" | "elements" => Kind::Rows,
            name if name.ends_with(" shader") => Kind::Code(Language::Glsl),
            name if name.ends_with(" shader spirv") => Kind::Code(Language::SpirvAssembly),
            _ => Kind::Fixed,
        };
        let has_words = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        let body = match kind {
            Kind::Code(_) | Kind::Fixed => section.body.to_owned(),
            _ => section.body.replace("\\\n", " ").lines().filter(has_words).flat_map(|line| [line, "\n"]).collect(),
        };
        parts.push(Part { header: format!("[{}]\n", section.name()), body, kind });
    }
    if parts.iter().all(|part| part.kind != Kind::Requirements) {
        parts.insert(0, Part { header: "[require]\n".to_owned(), body: String::new(), kind: Kind::Requirements });
    }
    parts
}

/// `parts` with assembly in place of each module that is in hexadecimal.
fn disassembled(mut parts: Vec<Part>, script: &Script, router: &Router) -> Vec<Part> {
    for stage in script.programs.iter().flat_map(|program| &program.stages) {
        let name = section_name(stage.stage);
        let headers = ["spirv hex", "binary"].map(|form| format!("[{name} shader {form}]\n"));
        if let Some(part) = parts.iter_mut().find(|part| headers.contains(&part.header))
            && let Source::Spirv(words) = &script[stage.shader].source
            && let Some((body, _)) = router.disassemble(words)
        {
            *part =
                Part { header: format!("[{name} shader spirv]\n"), body, kind: Kind::Code(Language::SpirvAssembly) };
        }
    }
    parts
}

/// A compiler test's shader, in which the configuration is a mere comment, and that configuration.
fn without_config(text: &str) -> (String, String) {
    let lines = text.lines().skip_while(|line| !line.contains("[config]")).skip(1);
    let entries =
        lines.take_while(|line| !line.contains("[end config]")).map(|it| it.trim_matches(['/', '*', ' ', '\t']));
    let entries = String::from_iter(entries.filter(|entry| !entry.is_empty()).map(|entry| format!("// {entry}\n")));
    (text.replace("[config]", "(config)"), format!("// [config]\n{entries}// [end config]\n"))
}

/// The line of each check, with what could be observed in its place.
fn checks(test: &Test) -> Vec<(u32, Option<Subject>)> {
    match test {
        Test::OpenGl(case) => {
            let subject = |action: &opengl::Action| match action {
                opengl::Action::Probe { .. } => Some(Subject::Pixels),
                opengl::Action::ProbeBuffer(slot, probe) => Some(Subject::Slot(*slot, probe.layout.fields[0].scalar)),
                _ => None,
            };
            let checks = case.commands.iter().filter(|command| command.action.is_check());
            checks.map(|command| (command.line, subject(&command.action))).collect()
        }
        Test::Vulkan(script) => {
            let of = |command: &crate::script::Command| {
                let Action::Check(check) = &command.action else { return None };
                let Probe::Values(probe) = &check.probe else { return Some((command.line, Some(Subject::Pixels))) };
                let mut bindings = script.pipelines.iter().flat_map(|pipeline| &pipeline.bindings);
                let bound = bindings.find(|binding| binding.elements[0].buffer() == Some(check.buffer));
                Some((
                    command.line,
                    bound.map(|it| Subject::Bound((it.set, it.binding), probe.layout.fields[0].scalar)),
                ))
            };
            script.commands.iter().filter_map(of).collect()
        }
    }
}
