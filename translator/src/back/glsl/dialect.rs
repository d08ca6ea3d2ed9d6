//! The version that is being written, and what it takes to use a feature in it.

use super::extensions::{Extension, Extensions};
use super::gates::Gate;
use super::{Options, inexpressible};
use crate::ir::Source;
use crate::{Error, Feature, Language, Place, Result};

const DESKTOP_VERSIONS: [u16; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
/// Each version of GLSL ES, and the first desktop version that can say as much.
const ES_VERSIONS: [(u16, u16); 4] = [(100, 120), (300, 330), (310, 430), (320, 450)];

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub version: u16,
    pub is_es: bool,
    pub is_vulkan: bool,
}

impl Dialect {
    pub fn choose(source: &Source, options: &Options) -> Result<Self> {
        let invalid = |message: String| Err(Error::invalid(Place::Module, message));
        let is_es_number = |number: u16| ES_VERSIONS.iter().any(|pair| pair.0 == number);
        let is_es = options.es.or(options.version.map(is_es_number)).unwrap_or(source.is_es);
        let inherited = source.glsl_version.and_then(|number| u16::try_from(number).ok()).map(|number| {
            let counterpart = match (source.is_es, is_es) {
                (true, false) => ES_VERSIONS.iter().find(|pair| pair.0 == number).map_or(450, |pair| pair.1),
                (false, true) => ES_VERSIONS.iter().find(|pair| pair.1 >= number).map_or(320, |pair| pair.0),
                _ => number,
            };
            counterpart.max(if !options.vulkan_semantics {
                0
            } else if is_es {
                310
            } else {
                450
            })
        });
        let fallback = options.vulkan_semantics.then_some(if is_es { 320 } else { 450 });
        let Some(version) = options.version.or(inherited).or(fallback) else {
            return invalid("the module names no GLSL version, so one must be given, such as --version 450".to_owned());
        };
        let dialect = Self { version, is_es, is_vulkan: options.vulkan_semantics };
        if if is_es { !is_es_number(version) } else { !DESKTOP_VERSIONS.contains(&version) } {
            return invalid(format!(
                "{version} is not a version of {}",
                if is_es { "GLSL ES" } else { "desktop GLSL" }
            ));
        }
        if dialect.is_vulkan && !dialect.since(310, 140) {
            return invalid("Vulkan takes GLSL 1.40, GLSL ES 3.10 and later versions".to_owned());
        }
        Ok(dialect)
    }

    #[inline]
    pub const fn since(self, es: u16, desktop: u16) -> bool {
        self.version >= if self.is_es { es } else { desktop }
    }

    /// Whether it has `attribute` and `varying`, and no true integers.
    #[inline]
    pub const fn is_legacy(self) -> bool {
        !self.since(300, 130)
    }

    /// Whether the version has a feature without an extension.
    #[inline]
    pub const fn has(self, gate: &Gate) -> bool {
        self.since(gate.es.core, gate.desktop.core)
    }

    /// The extension that adds a feature to this version.
    fn extension(self, gate: &Gate) -> Option<Extension> {
        let own = if self.is_es { &gate.es } else { &gate.desktop };
        own.extension.filter(|&(first, _)| self.version >= first).map(|(_, extension)| extension)
    }

    /// Whether the version has a feature, with an extension if need be.
    pub fn can(self, gate: &Gate) -> bool {
        self.has(gate) || self.extension(gate).is_some()
    }

    pub const fn language(self) -> Language {
        match (self.is_vulkan, self.is_es) {
            (true, false) if self.version >= 450 => Language::VulkanGlsl,
            (_, false) => Language::Glsl(self.version),
            (_, true) => Language::Essl(self.version),
        }
    }
}

/// A dialect, with what the text has asked of it so far.
pub(super) struct Needs {
    pub dialect: Dialect,
    pub extensions: Extensions,
    /// Whether it uses what only the compatibility profile has.
    pub is_compatibility: bool,
    /// The first feature that the dialect lacks.
    lacking: Option<&'static str>,
}

impl Needs {
    pub fn new(dialect: Dialect, is_compatibility: bool) -> Self {
        Self { dialect, extensions: Extensions::default(), is_compatibility, lacking: None }
    }

    #[inline]
    pub fn require(&mut self, extension: impl Into<Option<Extension>>) {
        self.extensions.require(extension);
    }

    #[inline]
    pub fn feature(&mut self, gate: &Gate) {
        if !self.dialect.has(gate) {
            match self.dialect.extension(gate) {
                Some(extension) => self.require(extension),
                None => _ = self.lacking.get_or_insert(gate.what),
            }
        }
    }

    #[inline]
    pub fn feature_if(&mut self, condition: bool, gate: &Gate) {
        if condition {
            self.feature(gate);
        }
    }

    /// Fails if the dialect lacks something that was asked for.
    pub fn check(&self) -> Result<()> {
        let is_foreign = |extension: &Extension| {
            (self.dialect.is_es && extension.name().starts_with("ARB_"))
                || (!self.dialect.is_vulkan && extension.is_only_for_vulkan())
        };
        let foreign = self.extensions.iter().find(is_foreign).map(|extension| Feature::Extension(extension.name()));
        self.lacking.map(Feature::Other).or(foreign).map_or(Ok(()), |feature| Err(inexpressible(feature)))
    }
}
