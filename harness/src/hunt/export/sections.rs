//! A file of sections with other shaders in it: piglit's, and a VkScript that AmberScript cannot express.

use std::path::Path;

use shaderproof_translator::back::glsl::ResourceKind;

use crate::engine::gl::{Code, Compiler, Implementation, Observation, ProgramSource};
use crate::route::Router;
use crate::script::build::{intern, passthrough_shader};
use crate::script::opengl::{Action, Case, GlEnum, Input, Profile, Query, Requirement, Uniform};
use crate::script::write::Unwritable;
use crate::script::write::opengl::{context, section_body, section_name, shader_test};
use crate::script::{CaseFile, Script, Source, Test, sections};

pub(crate) struct Sections {
    pub(super) extension: &'static str,
    /// The output that probes look at.
    pub(super) window: Option<String>,
    /// The name and the text of each. The commands come last.
    parts: Vec<(String, String)>,
}

impl Sections {
    pub(super) fn of_piglit(text: &str, window: Option<String>) -> Self {
        let all =
            sections::split(text).1.into_iter().map(|section| (section.name().to_owned(), section_body(section.body)));
        let (tests, mut parts): (Vec<_>, Vec<_>) = all.partition(|part| part.0 == "test");
        parts.push(("test".to_owned(), tests.into_iter().map(|part| part.1).collect()));
        Self { extension: "shader_test", window, parts }
    }

    /// The VkScript or VkRunner script `original`, with the shaders of `exported`.
    pub(super) fn of_vkscript((extension, text): (&str, &str), original: &Script, exported: &Script) -> Option<Self> {
        let is_linked = original.shaders.iter().any(|shader| shader.source == Source::Linked);
        if is_linked || text.trim_start().starts_with("#!amber") || original.buffers.len() != exported.buffers.len() {
            return None;
        }
        let window =
            original.framebuffers.first().map(|framebuffer| original[framebuffer.colors[0].image].name.clone());
        let extension = if extension.ends_with("shader_test") { "vk_shader_test" } else { "vkscript" };
        let mut sections = Self { extension, ..Self::of_piglit(text, window) };
        let mut shaders = Vec::new();
        for stage in exported.programs.iter().flat_map(|program| &program.stages) {
            let name = section_name(stage.stage);
            let part = match &exported[stage.shader].source {
                Source::Glsl(code) => (format!("{name} shader"), section_body(code)),
                Source::SpirvAssembly(code) => (format!("{name} shader spirv"), section_body(code)),
                source if *source == passthrough_shader() => (format!("{name} shader passthrough"), String::new()),
                _ => return None,
            };
            intern(&mut shaders, part);
        }
        sections.replace_shaders(shaders);
        Some(sections)
    }

    pub(super) fn text(&self) -> String {
        Vec::from_iter(self.parts.iter().map(|(name, body)| format!("[{name}]\n{body}"))).join("\n")
    }

    fn parse(&self) -> Option<Case> {
        let file = CaseFile::parse(self.text().as_bytes(), Path::new("exported.shader_test"), Path::new("")).ok()?;
        if let Test::OpenGl(case) = file.case(None).ok()?.into_owned() { Some(case) } else { None }
    }

    fn replace_shaders(&mut self, shaders: Vec<(String, String)>) {
        self.parts.retain(|part| !part.0.contains("shader"));
        let after_requirements = self.parts.iter().rposition(|part| part.0 == "require").map_or(0, |at| at + 1);
        self.parts.splice(after_requirements..after_requirements, shaders);
    }

    /// Has `change` rewrite each line of the sections of one name. It gets the line's number in the file.
    fn rewrite(&mut self, name: &str, mut change: impl FnMut(u32, &str) -> String) {
        let mut header = 1;
        for (own, body) in &mut self.parts {
            let count = body.lines().count() as u32;
            if own == name {
                *body =
                    body.split_inclusive('\n').zip(header + 1..).map(|(line, number)| change(number, line)).collect();
            }
            header += count + 2;
        }
    }

    /// `shader_runner` lacks our `probe rect rgb`, so that becomes a probe that any alpha up to 1 passes.
    fn add_alpha_to_probes(&mut self) {
        let mut tolerance = "tolerance 0.01 0.01 0.01 0.01\n".to_owned();
        self.rewrite("test", |_, line| {
            if line.trim_start().starts_with("tolerance") {
                line.clone_into(&mut tolerance);
            }
            let Some((probe, _)) = line.trim_start().strip_prefix("probe rect rgb ").and_then(|it| it.rsplit_once(')'))
            else {
                return line.to_owned();
            };
            let of_colors = Vec::from_iter(tolerance.split_whitespace().take(4)).join(" ");
            format!("{of_colors} 1\nprobe rect rgba {probe}, 0)\n{tolerance}")
        });
    }

    /// Gives the case its translations, and calls everything what those do.
    fn translate(&mut self, case: &Case, programs: &[ProgramSource]) {
        self.rewrite("test", |number, line| {
            let mut lines = Vec::new();
            match case.commands.iter().find(|command| command.line == number).map(|command| &command.action) {
                Some(Action::Uniform(Uniform::Named { name, .. }, _)) => {
                    let words = Vec::from_iter(line.split_whitespace());
                    for name in programs.iter().flat_map(|program| program.names().of_uniform(name)) {
                        intern(&mut lines, [&words[..2], &[&name], &words[3..]].concat().join(" ") + "\n");
                    }
                }
                Some(Action::Subroutine { stage, uniform, function }) => {
                    for program in programs {
                        let own = program
                            .subroutines
                            .iter()
                            .filter(|it| it.stage.extension() == stage.extension() && it.name == *function);
                        let names = own.flat_map(|it| {
                            program
                                .names()
                                .of_uniform(&format!("{}:{uniform}", it.stage))
                                .into_iter()
                                .map(|name| (name, it.index))
                        });
                        lines.extend(names.map(|(name, index)| format!("uniform uint {name} {index}\n")));
                    }
                }
                _ => lines.push(line.to_owned()),
            }
            lines.concat()
        });
        self.rewrite("vertex data", |_, line| {
            let column = |word: &str| match word.split_once('/').filter(|_| !line.trim_start().starts_with('#')) {
                Some((name, rest)) => {
                    format!("{}/{rest}", programs.first().map_or(name.to_owned(), |it| it.names().of(name)))
                }
                None => word.to_owned(),
            };
            line.split_inclusive([' ', '\t']).map(column).collect()
        });

        let interfaces = || programs.iter().flat_map(ProgramSource::interfaces).map(|(_, interface)| interface);
        let profile = ProgramSource::profile_for(programs, case.profile);
        let version = interfaces().map(|interface| interface.version).max().unwrap_or(110);
        let is_same_api = (profile == Profile::Es) == (case.profile == Profile::Es);
        self.rewrite("require", |_, line| {
            let first = line.split_whitespace().next().unwrap_or_default();
            let is_met = ["GL", "GLSL", "OPTIONS", "SPIRV", "GL_ARB_gl_spirv"].contains(&first)
                || !is_same_api && first.contains("GL_");
            if is_met { String::new() } else { line.to_owned() }
        });
        let least = case.requirements.iter().filter(|_| is_same_api).filter_map(|requirement| match *requirement {
            Requirement::Gl(_, version) => Some(version),
            _ => None,
        });
        if let Some((_, body)) = self.parts.iter_mut().find(|part| part.0 == "require") {
            body.insert_str(0, &context(profile, version, least.max().unwrap_or(0)));
        }
        // An old version cannot state a sampler's unit.
        let unstated = interfaces()
            .flat_map(|interface| &interface.resources)
            .filter(|it| it.kind == ResourceKind::Texture && !it.is_unit_declared);
        let units =
            unstated.filter_map(|it| Some(format!("uniform int {} {}\n", it.name, it.unit.filter(|&unit| unit > 0)?)));
        if let Some((_, commands)) = self.parts.last_mut() {
            commands.insert_str(0, &String::from_iter(units));
        }
        let shaders = programs.iter().flat_map(|program| &program.shaders).filter_map(|shader| match &shader.code {
            Code::Translation(module) => {
                Some((format!("{} shader", section_name(shader.stage)), section_body(&module.code)))
            }
            _ => None,
        });
        self.replace_shaders(shaders.collect());
    }

    /// `shader_runner` fails on a uniform or an attribute that the driver has found no use for, so those go.
    pub(crate) fn drop_inactive(&mut self, router: &Router, driver: &Implementation) -> Option<()> {
        self.rewrite(
            "require",
            |_, line| if line.trim() == "ignore_missing_uniforms" { String::new() } else { line.to_owned() },
        );
        let case = self.parse().filter(|case| !case.commands.is_empty())?;
        let mut session = driver.start(&case, Compiler::Driver).ok()?;
        session.build(&router.originals(&case, driver).ok()?.0).ok()?.ok()?;
        let (mut lines, mut columns) = (Vec::new(), Vec::new());
        let interface = GlEnum::find("GL_PROGRAM_INPUT", GlEnum::INTERFACES)?;
        for command in &case.commands {
            match &command.action {
                Action::Draw(draw)
                    if columns.is_empty() && draw.attributes.iter().all(|it| it.input != Input::Position) =>
                {
                    for attribute in draw.attributes.iter() {
                        let answer = if let Input::Named(name) = attribute.input.clone() {
                            session.perform(&Action::Verify(Query::Location { interface, name }, 0)).ok().flatten()
                        } else {
                            None
                        };
                        columns.push((
                            attribute.shape.components(),
                            !matches!(answer, Some(Observation::Answer(Some(-1)))),
                        ));
                    }
                }
                action @ (Action::Uniform(..) | Action::ActiveProgram(_)) => {
                    lines.extend(
                        session
                            .perform(action)
                            .is_err_and(|error| error.to_string().contains("active"))
                            .then_some(command.line),
                    );
                }
                _ => {}
            }
        }
        self.rewrite("test", |number, line| if lines.contains(&number) { String::new() } else { line.to_owned() });
        if columns.iter().any(|column| !column.1) {
            self.rewrite("vertex data", |_, line| {
                let code = line.split('#').next().unwrap_or_default();
                let width = |count: usize| if code.contains('/') { 1 } else { count };
                let kept = columns.iter().flat_map(|&(count, is_active)| std::iter::repeat_n(is_active, width(count)));
                Vec::from_iter(code.split_whitespace().zip(kept).filter(|pair| pair.1).map(|pair| pair.0)).join(" ")
                    + "\n"
            });
            self.parts.retain(|(name, body)| name != "vertex data" || !body.trim().is_empty());
        }
        Some(())
    }

    /// The context that it asks for.
    pub(crate) fn profile(&self) -> Option<Profile> {
        self.parse().map(|case| case.profile)
    }
}

/// `file` is the case's extension and text.
pub(crate) fn for_opengl(
    case: &Case,
    programs: &[ProgramSource],
    compiler: Compiler,
    (extension, text): (&str, &str),
) -> Result<Sections, Unwritable> {
    let text = if extension.ends_with("shader_test") { text.to_owned() } else { shader_test(case)? };
    let mut sections = Sections::of_piglit(&text, Some("window".to_owned()));
    sections.add_alpha_to_probes();
    if compiler == Compiler::Translator {
        let unreadable = || Unwritable { format: "a .shader_test", what: "this case".into() };
        sections.translate(&sections.parse().ok_or_else(unreadable)?, programs);
    }
    Ok(sections)
}
