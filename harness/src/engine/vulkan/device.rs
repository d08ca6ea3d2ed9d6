//! A logical device with the queue, command buffer and memory that its cases reuse.

use std::cell::RefCell;
use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::adapter::{Adapter, FeatureChain};
use super::instance::Instance;
use super::{OpenError, features};
use crate::engine::EngineError;
use crate::script::Requirements;

/// The features and extensions that a device has on only because a script asked, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Requested(Vec<String>);

impl Requested {
    pub fn by(requirements: &Requirements) -> Self {
        let members = requirements.features.iter().map(|feature| feature.member());
        let extensions = requirements.device_extensions.iter().map(String::as_str);
        let standing = |name: &&str| features::CORE_EXTENSIONS.contains(name) || always_enabled().any(|on| on == *name);
        let mut names: Vec<_> = (members.filter(|name| features::ON_REQUEST.contains(name)))
            .chain(extensions.filter(|name| !standing(name)))
            .map(str::to_owned)
            .collect();
        names.sort();
        names.dedup();
        Self(names)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|requested| requested == name)
    }
}

/// The extensions that are enabled wherever they are offered.
fn always_enabled<'a>() -> impl Iterator<Item = &'a str> {
    let listed = features::GROUPS.iter().flat_map(|group| group.extensions).chain(features::PLAIN_EXTENSIONS);
    listed.copied().chain(super::interface::BARE_EXTENSIONS.map(|(_, name)| name))
}

pub(super) struct Device {
    pub raw: ash::Device,
    /// Its functions may be called only if the adapter has the extension.
    pub feedback: ash::ext::transform_feedback::Device,
    pub requested: Requested,
    pub allocator: ManuallyDrop<RefCell<Allocator>>,
    pub queue: vk::Queue,
    pub command_pool: vk::CommandPool,
    pub command_buffer: vk::CommandBuffer,
    pub fence: vk::Fence,
    instance: Arc<Instance>,
}

impl Device {
    /// Enables all that the adapter has, except what is only [on request](features::ON_REQUEST).
    pub fn new(adapter: &Adapter, requested: Requested) -> Result<Self, OpenError> {
        let extensions = always_enabled().chain(requested.0.iter().map(String::as_str));
        let extensions: Vec<_> =
            extensions.filter(|name| name.starts_with("VK_") && adapter.has(name)).flat_map(CString::new).collect();
        let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let mut chain = FeatureChain::new(&adapter.groups, |name| {
            adapter.has(name) && (!features::ON_REQUEST.contains(&name) || requested.contains(name))
        });
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo { p_next: chain.head().cast_const().cast(), ..Default::default() }
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions);
        // SAFETY: all that `info` points to is alive, and names only what the adapter reported.
        let raw = unsafe { adapter.instance.raw.create_device(adapter.raw, &info, None) }?;

        let allocator = allocator(adapter, &raw).inspect_err(|_| {
            // SAFETY: the device has no objects yet.
            unsafe { raw.destroy_device(None) }
        })?;
        let mut device = Self {
            // SAFETY: the device was created with this queue.
            queue: unsafe { raw.get_device_queue(adapter.queue_family, 0) },
            feedback: ash::ext::transform_feedback::Device::new(&adapter.instance.raw, &raw),
            raw,
            requested,
            allocator: ManuallyDrop::new(RefCell::new(allocator)),
            command_pool: vk::CommandPool::null(),
            command_buffer: vk::CommandBuffer::null(),
            fence: vk::Fence::null(),
            instance: Arc::clone(&adapter.instance),
        };
        // SAFETY: the device is live, and `drop` destroys whichever of these were made.
        unsafe {
            let pool = vk::CommandPoolCreateInfo::default().queue_family_index(adapter.queue_family);
            device.command_pool = device.raw.create_command_pool(&pool, None)?;
            let one =
                vk::CommandBufferAllocateInfo::default().command_pool(device.command_pool).command_buffer_count(1);
            device.command_buffer = device.raw.allocate_command_buffers(&one)?[0];
            device.fence = device.raw.create_fence(&Default::default(), None)?;
        }
        match device.validation() {
            Ok(()) => Ok(device),
            Err(error) => Err(OpenError::Failed(error.to_string())),
        }
    }

    /// Fails with the first error that the validation layers have reported since the last call.
    pub fn validation(&self) -> Result<(), EngineError> {
        self.instance.take_messages().into_iter().next().map_or(Ok(()), |first| Err(EngineError::Validation(first)))
    }
}

fn allocator(adapter: &Adapter, device: &ash::Device) -> Result<Allocator, OpenError> {
    // Most cases fit in the first block, and a software driver may clear a whole block when it is allocated.
    const FIRST_BLOCK: u64 = 4 << 20;
    const LARGEST_BLOCK: u64 = 64 << 20;
    Allocator::new(&AllocatorCreateDesc {
        instance: adapter.instance.raw.clone(),
        device: device.clone(),
        physical_device: adapter.raw,
        debug_settings: Default::default(),
        buffer_device_address: false,
        allocation_sizes: AllocationSizes::new(FIRST_BLOCK, FIRST_BLOCK)
            .with_max_device_memblock_size(LARGEST_BLOCK)
            .with_max_host_memblock_size(LARGEST_BLOCK),
    })
    .map_err(|error| OpenError::Failed(error.to_string()))
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: objects borrow the device, so none is left, and every submission has been waited for.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_fence(self.fence, None);
            self.raw.destroy_command_pool(self.command_pool, None);
            self.raw.destroy_device(None);
        }
    }
}
