//! spirv-as and spirv-val, through the SPIRV-Tools C API.

use std::ffi::{c_char, c_int, c_void};
use std::{ptr, slice};

use super::library::{self, c_api, copy_string};
use super::{Message, Rejection, shaderc};
use crate::route::{prefix, spirv_minor};

type Handle = *mut c_void;

/// An `spv_binary_t` or `spv_const_binary_t`.
#[repr(C)]
struct Binary {
    code: *const u32,
    words: usize,
}

/// An `spv_text_t`.
#[repr(C)]
struct Text {
    characters: *const u8,
    length: usize,
}

/// An `spv_diagnostic_t`.
#[repr(C)]
struct Diagnostic {
    line: usize,
    column: usize,
    index: usize,
    error: *const c_char,
    is_text_source: bool,
}

c_api! {
    struct Api {
        fn spvContextCreate(c_int) -> Handle;
        fn spvContextDestroy(Handle);
        fn spvTextToBinary(Handle, *const u8, usize, *mut *mut Binary, *mut *mut Diagnostic) -> c_int;
        fn spvBinaryToText(Handle, *const u32, usize, u32, *mut *mut Text, *mut *mut Diagnostic) -> c_int;
        fn spvTextDestroy(*mut Text);
        fn spvBinaryDestroy(*mut Binary);
        fn spvDiagnosticDestroy(*mut Diagnostic);
        fn spvValidatorOptionsCreate() -> Handle;
        fn spvValidatorOptionsDestroy(Handle);
        fn spvValidatorOptionsSetScalarBlockLayout(Handle, bool);
        fn spvValidatorOptionsSetWorkgroupScalarBlockLayout(Handle, bool);
        fn spvValidatorOptionsSetAllowLocalSizeId(Handle, bool);
        fn spvValidateWithOptions(Handle, Handle, *const Binary, *mut *mut Diagnostic) -> c_int;
    }
}

/// Which specification a module must meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::route) enum Rules {
    /// SPIR-V's alone, which is what Amber asks of a script's shaders.
    Universal,
    /// Vulkan's as well, with every optional layout allowed.
    Vulkan,
}

impl Rules {
    /// The `spv_target_env` for SPIR-V 1.`minor`.
    fn environment(self, minor: u8) -> c_int {
        const UNIVERSAL: [c_int; 7] = [0, 2, 10, 17, 20, 22, 24];
        const VULKAN_1_2: c_int = 23;
        const VULKAN_1_3: c_int = 25;
        match self {
            Self::Universal => UNIVERSAL[usize::from(minor.min(6))],
            Self::Vulkan if minor < 6 => VULKAN_1_2,
            Self::Vulkan => VULKAN_1_3,
        }
    }
}

pub(in crate::route) struct SpirvTools(Api);

impl SpirvTools {
    pub fn load() -> Result<Self, String> {
        // Debian builds no shared SPIRV-Tools, but its libshaderc exports the API.
        let names = [["libSPIRV-Tools.so", "libSPIRV-Tools-shared.so"], shaderc::LIBRARY_NAMES].concat();
        library::open(&names, Api::resolve).map(Self).map_err(|error| {
            format!("SPIRV-Tools is missing ({error}): {}", prefix::how_to_install(shaderc::PACKAGE, "spirv-tools"))
        })
    }

    pub fn version(&self) -> String {
        // SAFETY: the signature is libspirv.h's, and the function returns a static string.
        unsafe {
            let get = self.0.library.get::<unsafe extern "C" fn() -> *const c_char>(b"spvSoftwareVersionString");
            get.map_or_else(|_| "as built into libshaderc".to_owned(), |get| copy_string(get()))
        }
    }

    /// Assembles `text` as a SPIR-V 1.`minor` module.
    pub fn assemble(&self, text: &str, minor: u8) -> Result<Vec<u32>, Rejection> {
        let mut binary = ptr::null_mut();
        // SAFETY: the text is given with its length. On success `binary` is ours to read and then destroy.
        unsafe {
            self.call(Rules::Universal.environment(minor), |context, diagnostic| {
                (self.0.spvTextToBinary)(context, text.as_ptr(), text.len(), &mut binary, diagnostic)
            })?;
            let words = slice::from_raw_parts((*binary).code, (*binary).words).to_vec();
            (self.0.spvBinaryDestroy)(binary);
            Ok(words)
        }
    }

    /// The assembly of a module, without a header and with names for its IDs.
    pub fn disassemble(&self, module: &[u32]) -> Result<String, Rejection> {
        const NO_HEADER: u32 = 1 << 5;
        const FRIENDLY_NAMES: u32 = 1 << 6;
        let (mut text, options) = (ptr::null_mut(), NO_HEADER | FRIENDLY_NAMES);
        // SAFETY: the module is given with its length. On success `text` is ours to read and then destroy.
        unsafe {
            self.call(Rules::Universal.environment(spirv_minor(module)), |context, diagnostic| {
                (self.0.spvBinaryToText)(context, module.as_ptr(), module.len(), options, &mut text, diagnostic)
            })?;
            let copy = String::from_utf8_lossy(slice::from_raw_parts((*text).characters, (*text).length)).into_owned();
            (self.0.spvTextDestroy)(text);
            Ok(copy)
        }
    }

    pub fn validate(&self, module: &[u32], rules: Rules) -> Result<(), Rejection> {
        let api = &self.0;
        let binary = Binary { code: module.as_ptr(), words: module.len() };
        // SAFETY: `binary` describes `module`, and the options are destroyed once, after their last use.
        self.call(rules.environment(spirv_minor(module)), |context, diagnostic| unsafe {
            let options = (api.spvValidatorOptionsCreate)();
            (api.spvValidatorOptionsSetScalarBlockLayout)(options, true);
            (api.spvValidatorOptionsSetWorkgroupScalarBlockLayout)(options, true);
            (api.spvValidatorOptionsSetAllowLocalSizeId)(options, true);
            let status = (api.spvValidateWithOptions)(context, options, &binary, diagnostic);
            (api.spvValidatorOptionsDestroy)(options);
            status
        })
    }

    /// Runs `function` with a context and a place for a diagnostic, and turns its status into a result.
    fn call(
        &self,
        environment: c_int,
        function: impl FnOnce(Handle, *mut *mut Diagnostic) -> c_int,
    ) -> Result<(), Rejection> {
        // SAFETY: the context and the diagnostic are used only where they are not null, and destroyed once.
        unsafe {
            let context = (self.0.spvContextCreate)(environment);
            if context.is_null() {
                return Err("this SPIRV-Tools is too old for the SPIR-V version".to_owned().into());
            }
            let mut diagnostic = ptr::null_mut();
            let status = function(context, &mut diagnostic);
            let message = diagnostic.as_ref().map(|diagnostic| Message {
                line: u32::try_from(diagnostic.line + 1).ok().filter(|_| diagnostic.is_text_source),
                text: format!("invalid SPIR-V: {}", copy_string(diagnostic.error).trim_end()),
            });
            (self.0.spvDiagnosticDestroy)(diagnostic);
            (self.0.spvContextDestroy)(context);
            match (status, message) {
                (0, _) => Ok(()),
                (_, Some(message)) => Err(Rejection(vec![message])),
                (_, None) => Err(format!("SPIRV-Tools failed with status {status}").into()),
            }
        }
    }
}
