//! A physical device: who made it and what it supports.

use std::collections::HashSet;
use std::ptr;
use std::sync::Arc;

use ash::vk;

use super::features::{self, Group, MOST_MEMBERS};
use super::instance::{Instance, extension_names, text};
use super::{OpenError, lacks};
use crate::engine::EngineError;
use crate::format::Format;

/// What kind of hardware a device is, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum DeviceKind {
    Discrete,
    Integrated,
    Virtual,
    Cpu,
    Other,
}

/// What a device says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// Such as `llvmpipe (LLVM 15.0.6, 256 bits)`.
    pub name: String,
    /// The kind of hardware.
    pub kind: DeviceKind,
    /// The driver's registered ID, which is zero before Vulkan 1.2.
    pub driver_id: vk::DriverId,
    /// Such as `llvmpipe`.
    pub driver_name: String,
    /// The driver's own words, such as `Mesa 22.3.6 (LLVM 15.0.6)`, or else its version number.
    pub driver_version: String,
    /// Such as `1.3.230`.
    pub api_version: String,
}

impl DeviceInfo {
    pub(super) fn query(instance: &Instance, device: vk::PhysicalDevice) -> Self {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        // SAFETY: `device` is the instance's, and the driver's properties are asked for only where they exist.
        let properties = unsafe {
            let properties = instance.raw.get_physical_device_properties(device);
            if properties.api_version >= vk::API_VERSION_1_2 {
                let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
                instance.raw.get_physical_device_properties2(device, &mut chain);
            }
            properties
        };
        let dotted = |version| {
            [vk::api_version_major, vk::api_version_minor, vk::api_version_patch]
                .map(|part| part(version).to_string())
                .join(".")
        };
        let words = text(driver.driver_info_as_c_str());
        Self {
            name: text(properties.device_name_as_c_str()),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
                vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceKind::Virtual,
                vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
                _ => DeviceKind::Other,
            },
            driver_id: driver.driver_id,
            driver_name: text(driver.driver_name_as_c_str()),
            driver_version: if words.is_empty() { dotted(properties.driver_version) } else { words },
            api_version: dotted(properties.api_version),
        }
    }
}

/// Room for any features structure.
#[repr(C)]
struct Flags {
    structure_type: vk::StructureType,
    next: *mut Flags,
    members: [vk::Bool32; MOST_MEMBERS],
}

/// A `VkPhysicalDeviceFeatures2` with a structure chained for each further group.
pub(super) struct FeatureChain(Vec<Flags>);

impl FeatureChain {
    pub fn new(groups: &[&Group], enabled: impl Fn(&str) -> bool) -> Self {
        let flags = |group: &&Group| {
            let mut members = [vk::FALSE; MOST_MEMBERS];
            members.iter_mut().zip(group.names()).for_each(|(member, name)| *member = enabled(name).into());
            Flags { structure_type: group.structure_type, next: ptr::null_mut(), members }
        };
        Self(groups.iter().map(flags).collect())
    }

    /// Links the structures and returns the first.
    pub fn head(&mut self) -> *mut vk::PhysicalDeviceFeatures2<'_> {
        let link = |next: *mut Flags, flags: &mut Flags| {
            flags.next = next;
            ptr::from_mut(flags)
        };
        self.0.iter_mut().rfold(ptr::null_mut(), link).cast()
    }
}

pub(super) struct Adapter {
    pub instance: Arc<Instance>,
    pub raw: vk::PhysicalDevice,
    /// The version that both the device and this engine know.
    pub api_version: u32,
    pub limits: vk::PhysicalDeviceLimits,
    pub subgroup_stages: vk::ShaderStageFlags,
    pub subgroup_sizes: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>,
    /// A family that can both draw and dispatch.
    pub queue_family: u32,
    /// The features structures that the device has.
    pub groups: Vec<&'static Group>,
    /// Its extensions, features and true properties, by name.
    supported: HashSet<String>,
}

impl Adapter {
    pub fn new(instance: Arc<Instance>, raw: vk::PhysicalDevice) -> Result<Self, OpenError> {
        // SAFETY: `raw` is the instance's.
        let (properties, families, extensions) = unsafe {
            (
                instance.raw.get_physical_device_properties(raw),
                instance.raw.get_physical_device_queue_family_properties(raw),
                instance.raw.enumerate_device_extension_properties(raw)?,
            )
        };
        if properties.api_version < vk::API_VERSION_1_2 {
            return Err(OpenError::Unfit("Vulkan 1.2"));
        }
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let (queue_family, _) = ((0..).zip(families).find(|(_, family)| family.queue_flags.contains(both)))
            .ok_or(OpenError::Unfit("a queue for both graphics and compute"))?;

        let mut adapter = Self {
            instance,
            raw,
            api_version: properties.api_version.min(super::API),
            limits: properties.limits,
            subgroup_stages: Default::default(),
            subgroup_sizes: Default::default(),
            queue_family,
            groups: Vec::new(),
            supported: extension_names(&extensions).into_iter().collect(),
        };
        adapter.query_features();
        adapter.query_properties();
        Ok(adapter)
    }

    fn query_features(&mut self) {
        let present =
            |group: &&Group| group.extensions.is_empty() || group.extensions.iter().any(|name| self.has(name));
        self.groups = features::GROUPS.iter().filter(present).collect();
        let mut chain = FeatureChain::new(&self.groups, |_| false);
        // SAFETY: each structure of the chain has its type's layout, with room to spare, and the device knows them all.
        unsafe { (self.instance.raw.fp_v1_1().get_physical_device_features2)(self.raw, chain.head()) };
        for (group, flags) in self.groups.iter().zip(&chain.0) {
            let members = group.names().zip(flags.members);
            self.supported.extend(members.filter(|&(_, flag)| flag != vk::FALSE).map(|(name, _)| name.to_owned()));
        }
    }

    fn query_properties(&mut self) {
        let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
        let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup).push_next(&mut floats);
        if self.has("VK_EXT_subgroup_size_control") {
            chain = chain.push_next(&mut sizes);
        }
        // SAFETY: the device knows every structure of the chain.
        unsafe { self.instance.raw.get_physical_device_properties2(self.raw, &mut chain) };
        self.subgroup_stages = subgroup.supported_stages;
        self.subgroup_sizes = vk::PhysicalDeviceSubgroupSizeControlProperties { p_next: ptr::null_mut(), ..sizes };

        let operations = features::SUBGROUP_OPERATIONS.iter();
        let stages = features::SUBGROUP_STAGES.iter();
        let facts = (features::float_controls(&floats).into_iter().map(|(name, flag)| (name, flag != vk::FALSE)))
            .chain(operations.map(|&(name, flag)| (name, subgroup.supported_operations.contains(flag))))
            .chain(stages.map(|&(name, flag)| (name, subgroup.supported_stages.contains(flag))));
        self.supported.extend(facts.filter(|&(_, holds)| holds).map(|(name, _)| name.to_owned()));
    }

    /// Whether the device has an extension, feature or property.
    pub fn has(&self, name: &str) -> bool {
        self.supported.contains(features::bare_name(name))
    }

    /// Skips unless the device has an extension, feature or property.
    pub fn require(&self, name: &str) -> Result<(), EngineError> {
        if self.has(name) { Ok(()) } else { Err(lacks(name)) }
    }

    pub fn format_properties(&self, format: Format) -> vk::FormatProperties {
        // SAFETY: the device is the instance's.
        unsafe { self.instance.raw.get_physical_device_format_properties(self.raw, vk_format(format)) }
    }
}

pub(super) fn vk_format(format: Format) -> vk::Format {
    vk::Format::from_raw(format as i32)
}
