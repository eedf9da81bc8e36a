//! One run of one shader.

use ash::prelude::VkResult;
use ash::vk;

use crate::Gpu;

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// How a shader reaches a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// As a storage buffer.
    Storage,
    /// As a uniform buffer.
    Uniform,
    /// As its push constants. The buffer's binding number stays unused.
    Push,
}

impl Binding {
    fn descriptor_type(self) -> vk::DescriptorType {
        if self == Binding::Uniform { vk::DescriptorType::UNIFORM_BUFFER } else { vk::DescriptorType::STORAGE_BUFFER }
    }
}

impl Gpu {
    /// Binds `buffers` as storage buffers 0, 1, ... of set 0, runs `groups` workgroups of the entry point `main`, and
    /// reads the buffers back. The shader must be valid: drivers do not check.
    pub fn dispatch(&mut self, shader: &[u32], groups: u32, buffers: &mut [Vec<u32>]) -> VkResult<()> {
        self.dispatch_as(shader, groups, buffers, &vec![Binding::Storage; buffers.len()])
    }

    /// Like [`Gpu::dispatch`], with one of `bindings` for each buffer.
    pub fn dispatch_as(
        &mut self,
        shader: &[u32],
        groups: u32,
        buffers: &mut [Vec<u32>],
        bindings: &[Binding],
    ) -> VkResult<()> {
        let pushed = bindings.iter().zip(&*buffers).filter(|&(&binding, _)| binding == Binding::Push);
        let pushed = pushed.flat_map(|(_, words)| words).flat_map(|word| word.to_ne_bytes()).collect();
        let mut run = Run { gpu: self, pushed, objects: Objects::default() };
        let mapped = buffers.iter().map(|words| run.upload(words)).collect::<VkResult<Vec<_>>>()?;
        let set = run.bind_buffers(bindings)?;
        run.compile(shader)?;
        run.execute(set, groups)?;
        for (words, mapping) in buffers.iter_mut().zip(mapped) {
            unsafe { mapping.copy_to_nonoverlapping(words.as_mut_ptr(), words.len()) };
        }
        Ok(())
    }
}

struct Run<'a> {
    gpu: &'a Gpu,
    pushed: Vec<u8>,
    objects: Objects,
}

/// Handles start null, which Vulkan lets one destroy, so a run can stop at any point.
#[derive(Default)]
struct Objects {
    buffers: Vec<vk::Buffer>,
    memories: Vec<vk::DeviceMemory>,
    set_layout: vk::DescriptorSetLayout,
    set_pool: vk::DescriptorPool,
    shader: vk::ShaderModule,
    pipeline_layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    command_pool: vk::CommandPool,
}

impl Run<'_> {
    /// Makes a buffer that holds `words`, and returns where it is mapped.
    fn upload(&mut self, words: &[u32]) -> VkResult<*mut u32> {
        let (device, size) = (&self.gpu.device, size_of_val(words) as u64);
        unsafe {
            let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER;
            let info = vk::BufferCreateInfo::default().size(size).usage(usage);
            let buffer = device.create_buffer(&info, None)?;
            self.objects.buffers.push(buffer);
            let needs = device.get_buffer_memory_requirements(buffer);
            let shared = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let (kind, _) = (0..)
                .zip(self.gpu.memory.memory_types_as_slice())
                .find(|(kind, memory)| {
                    needs.memory_type_bits >> kind & 1 == 1 && memory.property_flags.contains(shared)
                })
                .ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
            let memory = device.allocate_memory(&info, None)?;
            self.objects.memories.push(memory);
            device.bind_buffer_memory(buffer, memory, 0)?;
            let mapping = device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty())?.cast::<u32>();
            mapping.copy_from_nonoverlapping(words.as_ptr(), words.len());
            Ok(mapping)
        }
    }

    fn bind_buffers(&mut self, kinds: &[Binding]) -> VkResult<vk::DescriptorSet> {
        let (device, objects) = (&self.gpu.device, &mut self.objects);
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(STAGE);
        let bindings: Vec<_> =
            (0..).zip(kinds).map(|(at, kind)| binding.binding(at).descriptor_type(kind.descriptor_type())).collect();
        let size = |kind: &Binding| vk::DescriptorPoolSize { ty: kind.descriptor_type(), descriptor_count: 1 };
        let sizes: Vec<_> = kinds.iter().map(size).collect();
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            objects.set_layout = device.create_descriptor_set_layout(&info, None)?;
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            objects.set_pool = device.create_descriptor_pool(&info, None)?;
            let layouts = [objects.set_layout];
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(objects.set_pool).set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            for (binding, &buffer) in bindings.iter().zip(&objects.buffers) {
                let whole = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(binding.binding)
                    .descriptor_type(binding.descriptor_type);
                device.update_descriptor_sets(&[write.buffer_info(&whole)], &[]);
            }
            Ok(set)
        }
    }

    fn compile(&mut self, shader: &[u32]) -> VkResult<()> {
        let (device, objects) = (&self.gpu.device, &mut self.objects);
        let (layouts, size) = ([objects.set_layout], self.pushed.len() as u32);
        let ranges = (size > 0).then_some(vk::PushConstantRange { stage_flags: STAGE, offset: 0, size });
        unsafe {
            objects.shader = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(shader), None)?;
            let info =
                vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(ranges.as_slice());
            objects.pipeline_layout = device.create_pipeline_layout(&info, None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(STAGE);
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stage.module(objects.shader).name(c"main"))
                .layout(objects.pipeline_layout);
            let pipelines = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            objects.pipeline = pipelines.map_err(|(_, error)| error)?[0];
        }
        Ok(())
    }

    fn execute(&mut self, set: vk::DescriptorSet, groups: u32) -> VkResult<()> {
        let (device, objects, compute) = (&self.gpu.device, &mut self.objects, vk::PipelineBindPoint::COMPUTE);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.gpu.queue_family);
            objects.command_pool = device.create_command_pool(&info, None)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(objects.command_pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            device.cmd_bind_pipeline(commands, compute, objects.pipeline);
            device.cmd_bind_descriptor_sets(commands, compute, objects.pipeline_layout, 0, &[set], &[]);
            if !self.pushed.is_empty() {
                device.cmd_push_constants(commands, objects.pipeline_layout, STAGE, 0, &self.pushed);
            }
            device.cmd_dispatch(commands, groups, 1, 1);
            let (from, to) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
            device.cmd_pipeline_barrier(commands, from, to, vk::DependencyFlags::empty(), &[to_host], &[], &[]);
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(self.gpu.queue_family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], vk::Fence::null())?;
            device.queue_wait_idle(queue)
        }
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        let (device, objects) = (&self.gpu.device, &self.objects);
        unsafe {
            device.destroy_command_pool(objects.command_pool, None);
            device.destroy_pipeline(objects.pipeline, None);
            device.destroy_pipeline_layout(objects.pipeline_layout, None);
            device.destroy_shader_module(objects.shader, None);
            device.destroy_descriptor_pool(objects.set_pool, None);
            device.destroy_descriptor_set_layout(objects.set_layout, None);
            objects.buffers.iter().for_each(|&buffer| device.destroy_buffer(buffer, None));
            objects.memories.iter().for_each(|&memory| device.free_memory(memory, None));
        }
    }
}
