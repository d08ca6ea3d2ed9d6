//! The loader, the instance and its validation layers.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext, vk};

use super::OpenError;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const FIRST_LOADER_WITH_LAYER_SETTINGS: u32 = vk::make_api_version(0, 1, 3, 272);

/// What the validation layers have reported, from whichever thread.
type Messages = Mutex<Vec<String>>;

pub(super) struct Instance {
    pub raw: ash::Instance,
    /// The instance extensions that the loader and drivers offer.
    pub extensions: Vec<String>,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// The layers hold a pointer to this until the instance is destroyed.
    messages: Arc<Messages>,
    /// Keeps the loader's library loaded.
    _entry: ash::Entry,
}

impl Instance {
    pub fn new(validate: bool) -> Result<Self, OpenError> {
        // SAFETY: the system's Vulkan loader is trusted, and `Self` keeps it loaded.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| OpenError::NoLoader(error.to_string()))?;
        let offered = |layer| {
            // SAFETY: a query that takes no handles.
            unsafe { entry.enumerate_instance_extension_properties(layer) }.map(|list| extension_names(&list))
        };
        let extensions = offered(None)?;
        let layer_extensions = validate.then(|| offered(Some(VALIDATION_LAYER)).map_err(|_| OpenError::NoLayers));
        let layer_extensions = layer_extensions.transpose()?.unwrap_or_default();
        let has = |list: &[String], name: &CStr| list.iter().any(|known| known.as_bytes() == name.to_bytes());

        let messages = Arc::new(Messages::default());
        let messenger_info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(record_message))
            .user_data(Arc::as_ptr(&messages).cast_mut().cast());
        let mut early_messenger = messenger_info;
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION])
            .disabled_validation_features(&[vk::ValidationFeatureDisableEXT::SHADER_VALIDATION_CACHE]);
        // Current layers fall silent after ten messages of a kind, which would pass a worker's later cases.
        let no_limit = vk::FALSE;
        let settings = [vk::LayerSettingEXT {
            value_count: 1,
            p_values: std::ptr::from_ref(&no_limit).cast(),
            ..vk::LayerSettingEXT::default()
                .layer_name(VALIDATION_LAYER)
                .setting_name(c"enable_message_limit")
                .ty(vk::LayerSettingTypeEXT::BOOL32)
        }];
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);

        let application = vk::ApplicationInfo::default().application_name(c"shaderproof").api_version(super::API);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let mut enabled = Vec::new();
        if has(&extensions, ash::khr::portability_enumeration::NAME) {
            enabled.push(ash::khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        if validate {
            enabled.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut early_messenger).push_next(&mut checks);
        }
        if has(&layer_extensions, ext::layer_settings::NAME) {
            info = info.push_next(&mut settings);
            // An older loader refuses the extension's name, and the layers read the settings without it.
            // SAFETY: a query that takes no handles.
            if unsafe { entry.try_enumerate_instance_version() }? >= Some(FIRST_LOADER_WITH_LAYER_SETTINGS) {
                enabled.push(ext::layer_settings::NAME.as_ptr());
            }
        }

        // SAFETY: all that `info` points to is alive, and `messages` outlives the instance.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&enabled), None) }?;
        let debug_utils = validate.then(|| ext::debug_utils::Instance::new(&entry, &raw));
        let mut instance = Self { raw, extensions, messenger: None, messages, _entry: entry };
        if let Some(debug_utils) = debug_utils {
            // SAFETY: the extension is enabled, and `drop` destroys the messenger first.
            let messenger = unsafe { debug_utils.create_debug_utils_messenger(&messenger_info, None) }?;
            instance.messenger = Some((debug_utils, messenger));
        }
        Ok(instance)
    }

    pub fn physical_devices(&self) -> Result<Vec<vk::PhysicalDevice>, OpenError> {
        // SAFETY: the instance is live.
        Ok(unsafe { self.raw.enumerate_physical_devices() }?)
    }

    /// The validation errors since the last call.
    pub fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.messages.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: each device holds a reference to its instance, so none is left.
        unsafe {
            if let Some((debug_utils, messenger)) = &self.messenger {
                debug_utils.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

/// A string from one of Vulkan's fixed-size arrays.
pub(super) fn text<E>(string: Result<&CStr, E>) -> String {
    string.unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn extension_names(list: &[vk::ExtensionProperties]) -> Vec<String> {
    list.iter().map(|extension| text(extension.extension_name_as_c_str())).collect()
}

unsafe extern "system" fn record_message(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layers pass valid data, and the pointer that `Instance::new` registered.
    let (id, message, messages) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    let [id, message] = [id, message].map(|part| part.unwrap_or_default().to_string_lossy());
    let message = if message.contains(&*id) { message.into_owned() } else { format!("{id}: {message}") };
    messages.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    vk::FALSE
}
