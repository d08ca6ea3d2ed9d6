//! EGL without a window system: its devices, and contexts on them.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::rc::Rc;

use khronos_egl as egl;

use crate::script::opengl::Profile;

const PLATFORM_DEVICE: egl::Enum = 0x313f;
const PLATFORM_SURFACELESS: egl::Enum = 0x31dd;
const MOST_DEVICES: usize = 32;

type Library = egl::DynamicInstance<egl::EGL1_5>;

/// A version of OpenGL or OpenGL ES, as its two digits: 45 is 4.5.
pub(super) type Release = u16;

/// One device's display. It is never terminated, since EGL shares it with the rest of the process.
#[derive(Clone)]
pub(super) struct Display {
    library: Rc<Library>,
    handle: egl::Display,
}

/// A display for each device that can be initialized. This loads the drivers into the process.
pub(super) fn displays() -> Result<Vec<Display>, String> {
    // SAFETY: the system's libEGL has the functions that its version promises.
    let library = unsafe { Library::load_required() };
    let library = Rc::new(library.map_err(|error| format!("cannot load libEGL: {error}"))?);
    let open = |platform, native| {
        // SAFETY: `native` is a device that EGL listed, or null on the platform that takes nothing else.
        let handle = unsafe { library.get_platform_display(platform, native, &[egl::ATTRIB_NONE]) }.ok()?;
        library.initialize(handle).ok().map(|_| Display { library: Rc::clone(&library), handle })
    };
    let mut displays: Vec<_> =
        devices(&library).into_iter().filter_map(|device| open(PLATFORM_DEVICE, device)).collect();
    if displays.is_empty() {
        displays.extend(open(PLATFORM_SURFACELESS, ptr::null_mut()));
    }
    Ok(displays)
}

fn lists(library: &Library, display: Option<egl::Display>, extension: &str) -> bool {
    let names = library.query_string(display, egl::EXTENSIONS).map(CStr::to_string_lossy);
    names.is_ok_and(|names| names.split(' ').any(|name| name == extension))
}

fn devices(library: &Library) -> Vec<*mut c_void> {
    type Query = unsafe extern "system" fn(egl::Int, *mut *mut c_void, *mut egl::Int) -> egl::Boolean;
    let query = library.get_proc_address("eglQueryDevicesEXT");
    let Some(query) = query.filter(|_| lists(library, None, "EGL_EXT_platform_device")) else { return Vec::new() };
    let (mut devices, mut count) = (vec![ptr::null_mut(); MOST_DEVICES], 0);
    // SAFETY: that is the function's type in EGL_EXT_device_enumeration, and the list has the stated room.
    unsafe {
        std::mem::transmute::<extern "system" fn(), Query>(query)(MOST_DEVICES as _, devices.as_mut_ptr(), &mut count);
    }
    devices.truncate(count as usize);
    devices
}

impl Display {
    /// The address of a function of any context, or null.
    pub fn function(&self, name: &str) -> *const c_void {
        self.library.get_proc_address(name).map_or(ptr::null(), |function| function as *const c_void)
    }

    /// The name of the Mesa driver, such as `radeonsi`, if that is what this is.
    pub fn mesa_driver(&self) -> Option<String> {
        type Query = unsafe extern "system" fn(egl::EGLDisplay) -> *const c_char;
        let query = self.library.get_proc_address("eglGetDisplayDriverName");
        let query = query.filter(|_| lists(&self.library, Some(self.handle), "EGL_MESA_query_driver"))?;
        // SAFETY: that is the function's type in the extension, and it returns null or a string that the display owns.
        unsafe {
            let name = std::mem::transmute::<extern "system" fn(), Query>(query)(self.handle.as_ptr());
            (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
        }
    }

    /// Makes a context that shares nothing with any other, and makes it the thread's current one.
    pub fn context(&self, profile: Profile, release: Release) -> Result<Handle, egl::Error> {
        let Self { library, handle: display } = self;
        let mask = |bit| [egl::CONTEXT_OPENGL_PROFILE_MASK, bit];
        let (api, [name, value]) = match profile {
            Profile::Es => (egl::OPENGL_ES_API, [egl::NONE; 2]),
            Profile::Core => (egl::OPENGL_API, mask(egl::CONTEXT_OPENGL_CORE_PROFILE_BIT)),
            Profile::Compatibility => (egl::OPENGL_API, mask(egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT)),
        };
        let (major, minor) = ((release / 10).into(), (release % 10).into());
        let attributes = [egl::CONTEXT_MAJOR_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor, name, value, egl::NONE];
        library.bind_api(api)?;
        // SAFETY: null is EGL_NO_CONFIG_KHR, which a driver without that extension refuses.
        let no_config = unsafe { egl::Config::from_ptr(ptr::null_mut()) };
        let context = library.create_context(*display, no_config, None, &attributes)?;
        let handle = Handle { display: self.clone(), context };
        library.make_current(*display, None, None, Some(context))?;
        Ok(handle)
    }
}

/// A context. Dropping it frees every object that was made in it.
pub(super) struct Handle {
    display: Display,
    context: egl::Context,
}

impl Handle {
    /// Leaves the thread without a current context, if this is the current one.
    pub fn release(&self) {
        let Display { library, handle } = &self.display;
        if library.get_current_context() == Some(self.context) {
            let _ = library.make_current(*handle, None, None, None);
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.release();
        let _ = self.display.library.destroy_context(self.display.handle, self.context);
    }
}
