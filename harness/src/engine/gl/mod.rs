//! The OpenGL and OpenGL ES engine, on headless EGL.
//!
//! An [`Implementation`] is an [`Engine`](super::Engine) for scripts that were written for Vulkan, and
//! [starts](Implementation::start) cases that were written for OpenGL.

mod context;
mod draw;
mod egl;
mod formats;
mod functions;
mod names;
mod opengl_style;
mod program;
mod vulkan_style;

pub use self::context::Implementation;
use self::egl::{Display, Release};
pub use self::opengl_style::{CaseSession, Compiler, Observation};
pub use self::program::{Code, FIRST_CORE_VERSION, Names, ProgramSource, ShaderSource};
use super::{EngineError, lacks};
use crate::script::opengl::Profile;

/// The release in which something arrives that no release has.
const NEVER: Release = Release::MAX;

const PROFILES: [Profile; 3] = [Profile::Core, Profile::Compatibility, Profile::Es];

/// What a device says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// `GL_RENDERER`.
    pub renderer: String,
    /// `GL_VENDOR`.
    pub vendor: String,
    /// `GL_VERSION`.
    pub version: String,
    /// The Mesa driver that serves it, if one does.
    pub mesa_driver: Option<String>,
    /// The API and its version.
    pub api: String,
}

/// One device, which runs many cases in turn.
pub struct Device {
    display: Display,
    /// Each profile that has been asked for, with what the device has for it.
    opened: Vec<(Profile, Option<Implementation>)>,
}

/// Every device that can make a context. This loads the drivers into the process.
pub fn devices() -> Result<Vec<(Device, DeviceInfo)>, String> {
    let open = |display: Display| {
        let mesa_driver = display.mesa_driver();
        let mut device = Device { display, opened: Vec::new() };
        let profile = PROFILES.into_iter().find(|&profile| device.implementation(profile).is_ok())?;
        let first = device.implementation(profile).ok()?;
        let [renderer, vendor, version] = [&first.renderer, &first.vendor, &first.version].map(String::clone);
        let info = DeviceInfo { renderer, vendor, version, mesa_driver, api: first.name() };
        Some((device, info))
    };
    Ok(egl::displays()?.into_iter().filter_map(open).collect())
}

impl Device {
    /// What it has for a profile, or the skip for a case that needs that profile.
    pub fn implementation(&mut self, profile: Profile) -> Result<&mut Implementation, EngineError> {
        let index = self.opened.iter().position(|(opened, _)| *opened == profile).unwrap_or_else(|| {
            self.opened.push((profile, Implementation::open(&self.display, profile)));
            self.opened.len() - 1
        });
        self.opened[index].1.as_mut().ok_or_else(|| {
            lacks(match profile {
                Profile::Es => "OpenGL ES 3",
                Profile::Core => "OpenGL's core profile",
                Profile::Compatibility => "OpenGL's compatibility profile",
            })
        })
    }
}
