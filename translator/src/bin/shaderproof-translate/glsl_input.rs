//! The options for GLSL input, and the files that it includes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shaderproof_translator::compiler::{Compiler, Options};
use shaderproof_translator::front::glsl::{Include, Included, Includer, Resources, Spec};
use shaderproof_translator::{Target, link};

use crate::failure::Failure;
use crate::input::Input;
use crate::rare::{LINKING, Rare};

#[derive(Args)]
#[command(next_help_heading = "Options for GLSL input")]
pub struct GlslArguments {
    /// The rules to hold it to [default: the most permissive that fit its #version and its declarations]
    #[arg(long, value_parser = spec_parser())]
    pub spec: Option<Spec>,
    /// Link the inputs into one program, and write its modules and binding-map.json to --out-dir
    #[arg(long, conflicts_with = "output")]
    pub link: bool,
    /// Set a resource limit, such as MaxDrawBuffers=4, or switch an extension off or on, as in EXT_frag_depth=0
    #[arg(long = "limit", value_name = "NAME=VALUE", value_parser = parse_limit)]
    limits: Vec<(String, i32)>,
    /// Look for the files of #include here too
    #[arg(short = 'I', long = "include-dir", value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// Define a macro [default value: 1]
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    #[command(flatten, next_help_heading = "Linking")]
    linking: Rare<link::Options, LINKING>,
}

fn spec_parser() -> impl TypedValueParser<Value = Spec> {
    PossibleValuesParser::new(Spec::ALL.iter().map(|spec| spec.name()))
        .try_map(|name| Spec::from_name(&name).ok_or("no such rules"))
}

fn parse_limit(text: &str) -> Result<(String, i32), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name, `=` and a number")?;
    Ok((name.to_owned(), value.parse().map_err(|_| "the value is not a 32-bit integer")?))
}

impl GlslArguments {
    /// Whether any option was given that only the linker heeds.
    fn has_linking(&self) -> bool {
        let Some(link::Options {
            api,
            separable,
            attribute_locations,
            output_locations,
            captured_varyings,
            captures_separately,
            state,
            ..
        }) = self.linking.parsed()
        else {
            return false;
        };
        (*api, *separable, *captures_separately, *state) != Default::default()
            || attribute_locations.len() + output_locations.len() + captured_varyings.len() > 0
    }

    /// Whether any option was given that means nothing for other input.
    pub fn is_given(&self) -> bool {
        self.has_linking()
            || self.spec.is_some()
            || self.limits.len() + self.include_folders.len() + self.defines.len() > 0
    }

    pub fn compiler(self, target: Option<Target>) -> Result<Compiler, Failure> {
        let api = target.as_ref().and_then(Target::api);
        let (has_linking, linking) = (self.has_linking(), self.linking.into_inner());
        if has_linking && !self.link && api != Some(link::Api::Vulkan) {
            return Err(Failure::usage("the linking options need --link, or a target that runs on Vulkan"));
        } else if linking.api != link::Api::default() && api.is_some_and(|api| api != linking.api) {
            return Err(Failure::usage("--link-for names another API than the target runs on"));
        }
        let mut resources = Resources::default();
        for (name, value) in &self.limits {
            resources.set(name, *value).map_err(|error| Failure::usage(format!("--limit: {error}")))?;
        }
        let define = |text: &String| {
            let (name, value) = text.split_once('=').unwrap_or((text, "1"));
            (name.to_owned(), value.to_owned())
        };
        Ok(Compiler::new(Options {
            target,
            spec: self.spec,
            resources,
            defines: self.defines.iter().map(define).collect(),
            includer: Some(Arc::new(Folders(self.include_folders))),
            link: linking,
            reflects: false,
        }))
    }
}

/// Finds `"file"` beside the file that names it, and then, like `<file>`, in these folders.
#[derive(Debug)]
struct Folders(Vec<PathBuf>);

impl Includer for Folders {
    fn include(&self, request: Include<'_>) -> Result<Included, String> {
        let beside = Path::new(request.from).parent().filter(|_| !request.is_system);
        let mut paths = beside.into_iter().chain(self.0.iter().map(PathBuf::as_path)).map(|it| it.join(request.path));
        let path = paths.find(|path| path.is_file()).ok_or("there is no such file; name its folder with -I")?;
        let input = Input::File(path);
        Ok(Included { text: input.read().map_err(|failure| failure.to_string())?, name: input.to_string() })
    }
}
