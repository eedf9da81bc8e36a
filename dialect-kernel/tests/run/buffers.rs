//! Buffers of every storage class and length, and those that a kernel owns.

use opsmith_kernel::Options;
use vulkan_runner::{Binding, Gpu};

use crate::{BARE, GROUPS, INVOCATIONS, RICH, kernel, run, shader, wide_index};

#[test]
fn read_only_buffers_have_the_bytes_of_a_memref() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    let elements = [("i8", 1), ("f16", 2), ("f32", 4), ("i64", 8), ("vector<2xi32>", 8), ("vector<4xf32>", 16)];
    for (storage, binding) in [("Uniform", Binding::Uniform), ("PushConstant", Binding::Push)] {
        for (element, size) in elements {
            let (from, to) =
                (format!("memref<8x{element}, #spirv.storage_class<{storage}>>"), format!("memref<8x{element}>"));
            let body = format!("%item = memref.load %from[%i] : {from}\nmemref.store %item, %to[%i] : {to}");
            let text = kernel(&format!("v1.3, {RICH}"), "", &format!("(%from: {from}, %to: {to})"), &body);
            let words: Vec<u32> = (0..32).map(|at| 0x3c11_3522 + at * 0x0001_0203).collect();
            for options in [Options::default(), wide_index()] {
                let mut buffers = [words.clone(), vec![0; 2 * size]];
                gpu.dispatch_as(&shader(&text, &options), 1, &mut buffers, &[binding, Binding::Storage]).unwrap();
                assert_eq!(buffers[1], words[..2 * size], "{from}");
            }
        }
    }
}

#[test]
fn a_dynamic_buffer_is_as_long_as_the_host_makes_it() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    for (memref, columns, rows) in
        [("memref<?x3xi32>", 3, 40), ("memref<?x8xi8>", 8, 60), ("memref<?x1xvector<3xf32>>", 1, 30)]
    {
        let body = format!(
            "%two = arith.constant 2 : index
             %axis = arith.remui %i, %two : index
             %size = memref.dim %in, %axis : {memref}
             memref.store %size, %out[%i] : memref<?xindex>"
        );
        for target in [BARE, RICH] {
            let mut buffers = [vec![0; 120], vec![0; INVOCATIONS]];
            run(&mut gpu, target, &format!("%in: {memref}, %out: memref<?xindex>"), &body, &mut buffers);
            assert_eq!(buffers[1], [rows, columns].repeat(INVOCATIONS / 2), "{memref} on {target}");
        }
    }
}

#[test]
fn an_index_may_have_64_bits() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    let body = "
        %zero = arith.constant 0 : index
        %step = arith.constant 5000000000 : index
        %end = arith.muli %i, %step : index
        %lanes = gpu.block_dim x
        %sum = scf.for %k = %zero to %end step %step iter_args(%sum = %lanes) -> index {
          %next = arith.addi %sum, %k : index
          scf.yield %next : index
        }
        memref.store %sum, %out[%i] : memref<?xindex>";
    let text = kernel("v1.3, [Shader, Int64], []", "", "(%out: memref<?xindex>)", body);
    let mut buffers = [vec![0; 2 * INVOCATIONS]];
    gpu.dispatch(&shader(&text, &wide_index()), GROUPS, &mut buffers).unwrap();
    let sums = (0..INVOCATIONS as u64).map(|i| 8 + (0..i).sum::<u64>() * 5_000_000_000);
    assert_eq!(buffers[0], sums.flat_map(|sum| [sum as u32, (sum >> 32) as u32]).collect::<Vec<_>>());
}

#[test]
fn attributions_are_shared_by_a_workgroup_or_by_no_one() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    let signature =
        "(%out: memref<64xi8>) workgroup(%tile: memref<8xi8, 3>) private(%own: memref<2xi8>, %other: memref<2xi8, 5>)";
    let body = "
        %one = arith.constant 1 : index
        %lane = gpu.thread_id x
        %neighbour = arith.xori %lane, %one : index
        %number = arith.index_cast %i : index to i8
        %hundred = arith.constant 100 : i8
        memref.store %number, %own[%one] : memref<2xi8>
        memref.store %hundred, %other[%one] : memref<2xi8, 5>
        memref.store %number, %tile[%lane] : memref<8xi8, 3>
        gpu.barrier
        %kept = memref.load %own[%one] : memref<2xi8>
        %theirs = memref.load %tile[%neighbour] : memref<8xi8, 3>
        %twice = arith.addi %kept, %kept : i8
        %sum = arith.addi %twice, %theirs : i8
        memref.store %sum, %out[%i] : memref<64xi8>";
    for target in [BARE, RICH] {
        let (text, mut buffers) = (kernel(&format!("v1.3, {target}"), "", signature, body), [vec![0; 16]]);
        gpu.dispatch(&shader(&text, &Options::default()), GROUPS, &mut buffers).unwrap();
        let bytes: Vec<u8> = buffers[0].iter().flat_map(|word| word.to_le_bytes()).collect();
        assert_eq!(bytes, (0..64).map(|i| 2 * i + (i ^ 1)).collect::<Vec<u8>>());
    }
}

/// A workgroup is larger than what the driver runs in step, so one part would be at the second call before another has
/// read the buffer of the first.
#[test]
fn an_allocation_that_runs_twice_gives_two_buffers() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    let mirror = "
        func.func @mirror(%own: index) -> index {
          %lane = gpu.thread_id x
          %last = arith.constant 63 : index
          %opposite = arith.subi %last, %lane : index
          %tile = memref.alloc() : memref<64xindex, 3>
          memref.store %own, %tile[%lane] : memref<64xindex, 3>
          gpu.barrier
          %theirs = memref.load %tile[%opposite] : memref<64xindex, 3>
          return %theirs : index
        }";
    let body = "
        %there = func.call @mirror(%i) : (index) -> index
        %twice = arith.addi %there, %there : index
        %back = func.call @mirror(%twice) : (index) -> index
        memref.store %back, %out[%i] : memref<64xindex>";
    let text =
        kernel(&format!("v1.3, {BARE}"), mirror, "(%out: memref<64xindex>)", body).replace("8, 1, 1", "64, 1, 1");
    let mut buffers = [vec![0; INVOCATIONS]];
    gpu.dispatch(&shader(&text, &Options::default()), 1, &mut buffers).unwrap();
    assert_eq!(buffers[0], (0..64).map(|i| 2 * i).collect::<Vec<u32>>());
}
