//! Loading a C API from a shared library.

use std::ffi::{CStr, c_char};

use libloading::Library;

use crate::route::prefix;

/// Declares a table of C functions, named as the library exports them, that keeps its library loaded.
macro_rules! c_api {
    (struct $name:ident { $(fn $function:ident($($parameter:ty),*) $(-> $result:ty)?;)* }) => {
        #[allow(non_snake_case)]
        struct $name {
            $($function: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
            library: libloading::Library,
        }

        impl $name {
            fn resolve(library: libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: each signature is the one in the library's header, and the table owns the library.
                unsafe { Ok(Self { $($function: *library.get(stringify!($function).as_bytes())?,)* library }) }
            }
        }
    };
}
pub(super) use c_api;

/// Opens the first of `names` that has the API. Packagers name the same library differently.
pub(super) fn open<T>(names: &[&str], resolve: fn(Library) -> Result<T, libloading::Error>) -> Result<T, String> {
    let mut errors = Vec::new();
    for name in names {
        // SAFETY: these compilers' initialisers only set up their own state.
        match unsafe { Library::new(prefix::locate("lib", name)) }.and_then(resolve) {
            Ok(api) => return Ok(api),
            Err(error) => errors.push(error.to_string()),
        }
    }
    Err(errors.into_iter().next().unwrap_or_default())
}

/// Copies a string that a library returned.
///
/// # Safety
///
/// `text` must be null or point to a string that ends with a zero byte.
pub(super) unsafe fn copy_string(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}
