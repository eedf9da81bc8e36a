//! Builds a compute shader, verifies it, prints it, and writes its binary: `vote-shader [OUT.spv]`.

mod shader;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let module = shader::shader()?;
    print!("{module}");
    let path = std::env::args_os().nth(1).unwrap_or_else(|| "vote.spv".into());
    std::fs::write(&path, module.to_bytes()?)?;
    eprintln!("wrote {}", path.display());
    Ok(())
}

#[test]
fn sums_are_stored_only_where_the_whole_subgroup_agrees() {
    let module = shader::shader().unwrap();
    // No subgroup spans two workgroups. In the second, every other word has too large a sum, so each vote fails.
    let small = (0..64).map(|index| index % 15);
    let mixed = (0..64).map(|index| if index % 2 == 0 { 5 } else { 15 });
    let given: Vec<u32> = small.clone().chain(mixed.clone()).collect();
    let expected: Vec<u32> = small.map(|n| (0..n).sum()).chain(mixed).collect();

    let (shader, mut words) = (opsmith_runner::Shader::new(&module).unwrap(), given.clone());
    shader.dispatch([2, 1, 1]).bind_mut((0, 0), &mut words).run().unwrap();
    assert_eq!(words, expected);

    let Some(mut gpu) = vulkan_runner::Gpu::open_or_skip() else { return };
    let mut buffers = [given];
    gpu.dispatch(&module.to_words().unwrap(), 2, &mut buffers).unwrap();
    assert_eq!(buffers[0], expected);
}
