//! Reading a shader file, in whichever language it is.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use shaderproof_translator::compiler::{self, Compiler};
use shaderproof_translator::front::glsl::{self, Failure, Include, Included, Includer, Spec};
use shaderproof_translator::ir::{self, Module};
use shaderproof_translator::{Code, front, tgsi};

use super::finding::{Studied, invalid, not_checked};
use super::rig::SIDE;
use crate::engine::ShaderCode;
use crate::route::{Router, Target};
use crate::script::build::program_stage;
use crate::script::{Program, Script, Shader, ShaderId, Source, Stage, files};

/// What to tell someone who names no shader.
pub(crate) const SHADER_FILES: &str = ".vert, .frag and .comp files (or .vert.glsl and so on), .spv, .spvasm and .tgsi";

const FROM_OPENGL: &str = "it is GLSL for OpenGL, so every target starts from the SPIR-V that we compile it to, and \
    nothing checks that compiler";

/// One entry point of a shader.
#[derive(Clone)]
pub(super) struct Subject {
    pub path: PathBuf,
    pub source: Source,
    /// The module of a source that is SPIR-V, as text or not.
    pub words: Vec<u32>,
    /// The files that GLSL includes, by their paths from its folder.
    pub includes: Vec<(String, String)>,
    pub stage: Stage,
    pub entry_point: String,
    /// With that entry point alone.
    pub module: Module,
    pub note: Option<&'static str>,
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn stage_of(path: &Path) -> Option<ir::Stage> {
    let named = if extension(path) == "glsl" { Path::new(path.file_stem()?) } else { path };
    ir::Stage::from_extension(&extension(named))
}

/// Goes by the name alone.
pub(crate) fn is_shader_file(path: &Path) -> bool {
    stage_of(path).is_some() || matches!(extension(path).as_str(), "spv" | "spvasm" | "tgsi")
}

/// Each entry point of the file.
pub(super) fn read(path: &Path, router: &mut Router) -> Studied<Vec<Subject>> {
    let bytes = files::read_whole(path).map_err(invalid)?;
    let mut subject = Subject {
        path: path.into(),
        source: Source::Linked,
        words: Vec::new(),
        includes: Vec::new(),
        stage: Stage::Compute,
        entry_point: String::new(),
        module: Module::default(),
        note: None,
    };
    if front::spirv::has_magic_number(&bytes) || extension(path) == "spv" {
        subject.read_binary(&bytes, router)?;
    } else {
        let text = files::shader_text(&bytes).map_err(|error| invalid(error.at(path)))?;
        let is_assembly = text.lines().any(|line| line.trim_start().starts_with("OpMemoryModel "));
        if is_assembly || extension(path) == "spvasm" {
            subject.read_spirv(Source::SpirvAssembly(text), router)?;
        } else if extension(path) == "tgsi" {
            let options =
                front::tgsi::Options { framebuffer_height: Some(SIDE), first_instance: Some(0), ..Default::default() };
            subject.module = front::tgsi::translate(&tgsi::parse(&text)?, &options)?;
            subject.source = Source::Tgsi(text);
        } else {
            subject.read_glsl(text, router)?;
        }
    }
    if subject.module.entry_points.is_empty() {
        return Err(not_checked("it has no entry point"));
    }
    let alone = |entry: &ir::EntryPoint| {
        let mut module = subject.module.clone();
        module.entry_points = vec![entry.clone()];
        let entry_point = module.names[entry.name].to_owned();
        Subject { module, entry_point, stage: Stage::ALL[entry.stage as usize], ..subject.clone() }
    };
    Ok(subject.module.entry_points.iter().map(alone).collect())
}

impl Subject {
    fn read_binary(&mut self, bytes: &[u8], router: &mut Router) -> Studied<()> {
        // Its messages are the clearest for a file that is cut short or is no module.
        front::spirv::read_bytes(bytes)?;
        let mut words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        if words[0] != rspirv::spirv::MAGIC_NUMBER {
            words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        self.read_spirv(Source::Spirv(words), router)
    }

    /// Assembles and validates it as the control does.
    fn read_spirv(&mut self, source: Source, router: &mut Router) -> Studied<()> {
        let shader = Shader {
            name: String::new(),
            source: source.clone(),
            environment: None,
            path: self.path.clone(),
            first_line: 1,
            includes: Vec::new(),
        };
        let program = Program { stages: vec![program_stage(Stage::Compute, ShaderId(0))] };
        let script = Script { shaders: vec![shader], programs: vec![program], ..Script::default() };
        let routed = router.route(&script, Target::Native.into(), None, &mut |_| {}).programs;
        if let ShaderCode::Spirv(words) = routed.map_err(|stop| invalid(stop.cause))?.remove(0).shaders.remove(0).code {
            self.words = words;
        }
        (self.module, self.source) = (front::spirv::read(&self.words)?, source);
        Ok(())
    }

    fn read_glsl(&mut self, text: String, router: &mut Router) -> Studied<()> {
        let name = self.path.to_string_lossy().into_owned();
        let stage = stage_of(&self.path).ok_or_else(|| invalid("its name does not tell its stage"))?;
        let folder = Arc::new(Folder { shader: self.path.clone(), read: Mutex::default() });
        let (sources, includer) = ([glsl::Source { name: &name, text: text.as_bytes() }], Some(folder.clone() as _));
        let options = glsl::Options { spec: Some(Spec::Vulkan), includer, ..glsl::Options::new(stage) };
        let rejection = match glsl::compile(&sources, &options) {
            Ok(shader) if compiler::has_locations(&shader.module) => {
                self.includes = std::mem::take(&mut folder.read.lock().unwrap_or_else(PoisonError::into_inner));
                (self.module, self.source) = (shader.module, Source::Glsl(text));
                return Ok(());
            }
            Ok(_) => None,
            Err(Failure::Rejected(log)) => Some(log.to_string()),
            Err(failure) => return Err(not_checked(failure)),
        };
        let target = shaderproof_translator::Target::Spirv(Default::default());
        let options = compiler::Options { includer: options.includer, ..compiler::Options::new(target) };
        match Compiler::new(options).compile(stage, &sources).map(|compiled| compiled.output.map(|it| it.code)) {
            Ok(Some(Code::Words(words))) => {
                self.note = Some(FROM_OPENGL);
                self.read_spirv(Source::Spirv(words), router)
            }
            Ok(_) => Err(invalid(rejection.unwrap_or_default())),
            Err(compiler::Failure::Translation(error)) => Err(error.into()),
            Err(failure) => Err(invalid(failure)),
        }
    }
}

/// Finds included files on the disk, and keeps them for the case.
#[derive(Debug)]
struct Folder {
    shader: PathBuf,
    read: Mutex<Vec<(String, String)>>,
}

impl Includer for Folder {
    fn include(&self, Include { path, from, .. }: Include<'_>) -> Result<Included, String> {
        let from = if from == self.shader.to_string_lossy() { "" } else { from };
        let name = Path::new(from).with_file_name(path).to_string_lossy().into_owned();
        let bytes = files::read_whole(&self.shader.with_file_name(&name))?;
        let file = (name.clone(), files::shader_text(&bytes).map_err(|error| error.to_string())?);
        crate::script::build::intern(&mut self.read.lock().unwrap_or_else(PoisonError::into_inner), file);
        Ok(Included { name, text: bytes })
    }
}
