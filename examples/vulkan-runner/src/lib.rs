//! Runs a compute shader on Vulkan, for the examples and tests.

// Every Vulkan call is unsafe. What makes them sound: each handle comes from the live device that it is used with and
// is destroyed only after the queue is idle, and a mapping is used only within its buffer's size.
#![expect(unsafe_code, reason = "Vulkan is a C API")]

mod dispatch;

use std::error::Error;

use ash::vk;
pub use dispatch::Binding;

/// A Vulkan 1.2 device with a compute queue, and every feature that it has turned on.
pub struct Gpu {
    /// Keeps the library loaded.
    _entry: ash::Entry,
    instance: ash::Instance,
    device: ash::Device,
    memory: vk::PhysicalDeviceMemoryProperties,
    queue_family: u32,
}

impl Gpu {
    /// Opens the first device that can compute.
    pub fn open() -> Result<Gpu, Box<dyn Error>> {
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            match open_device(&instance) {
                Ok((physical, device, queue_family)) => {
                    let memory = instance.get_physical_device_memory_properties(physical);
                    Ok(Gpu { _entry: entry, instance, device, memory, queue_family })
                }
                Err(error) => {
                    instance.destroy_instance(None);
                    Err(error)
                }
            }
        }
    }

    /// Opens a device for a test. With no driver it says that the test is skipped, and returns `None`.
    ///
    /// # Panics
    /// With no driver where `OPSMITH_REQUIRE_PEERS` is set, as it is in CI.
    pub fn open_or_skip() -> Option<Gpu> {
        Gpu::open()
            .inspect_err(|error| {
                assert!(std::env::var_os("OPSMITH_REQUIRE_PEERS").is_none(), "no Vulkan driver: {error}");
                // Written to the stream itself, since the test harness hides what a passing test prints.
                let _ = std::io::Write::write_fmt(
                    &mut std::io::stderr(),
                    format_args!("SKIPPED: no Vulkan driver: {error}\n"),
                );
            })
            .ok()
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

fn open_device(instance: &ash::Instance) -> Result<(vk::PhysicalDevice, ash::Device, u32), Box<dyn Error>> {
    unsafe {
        let with_compute = |physical| {
            let is_recent = instance.get_physical_device_properties(physical).api_version >= vk::API_VERSION_1_2;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
            is_recent.then_some((physical, family as u32))
        };
        let devices = instance.enumerate_physical_devices()?;
        let (physical, family) =
            devices.into_iter().find_map(with_compute).ok_or("no Vulkan 1.2 device can compute")?;
        let (mut of_1_1, mut of_1_2) =
            (vk::PhysicalDeviceVulkan11Features::default(), vk::PhysicalDeviceVulkan12Features::default());
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut of_1_1).push_next(&mut of_1_2);
        instance.get_physical_device_features2(physical, &mut features);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        Ok((physical, instance.create_device(physical, &info, None)?, family))
    }
}
