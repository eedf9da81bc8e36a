use vulkan_runner::Gpu;

use crate::{ARITHMETIC, BARE, INVOCATIONS, RICH, STORAGE, run};

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
}

/// Each group of eight elements is reversed through workgroup memory, so neighbours write parts of one word.
#[test]
fn narrow_elements_move_without_disturbing_their_neighbours() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    let (all, with_halves) = (&[BARE, ARITHMETIC, STORAGE, RICH][..], &[ARITHMETIC, RICH][..]);
    let elements = [
        ("i1", 1, all),
        ("i8", 1, all),
        ("i16", 2, all),
        ("vector<2xi8>", 2, all),
        ("vector<4xi1>", 4, all),
        ("f16", 2, with_halves),
    ];
    for (element, size, targets) in elements {
        let (buffer, tile) =
            (format!("memref<8x8x{element}>"), format!("memref<8x{element}, #gpu.address_space<workgroup>>"));
        let body = format!(
            "%group = gpu.block_id x
             %lane = gpu.thread_id x
             %lanes = gpu.block_dim x
             %one = arith.constant 1 : index
             %last = arith.subi %lanes, %one : index
             %mirror = arith.subi %last, %lane : index
             %tile = memref.alloc() : {tile}
             %own = memref.load %in[%group, %lane] : {buffer}
             memref.store %own, %tile[%lane] : {tile}
             gpu.barrier
             %other = memref.load %tile[%mirror] : {tile}
             memref.store %other, %out[%group, %lane] : {buffer}"
        );
        // Every byte is 0 or 1 for a boolean, and no pair of bytes is a NaN or a subnormal half.
        let byte = |at: usize| {
            if element.trim_end_matches('>').ends_with("i1") {
                (at * at / 3 % 2) as u8
            } else {
                (at * 37) as u8 & 0xbf | 0x10
            }
        };
        let input: Vec<u8> = (0..INVOCATIONS * size).map(byte).collect();
        let expected: Vec<u8> =
            input.chunks(8 * size).flat_map(|group| group.rchunks(size)).flatten().copied().collect();
        for target in targets {
            let mut buffers = [words(&input), vec![u32::MAX; input.len() / 4]];
            run(&mut gpu, target, &format!("%in: {buffer}, %out: {buffer}"), &body, &mut buffers);
            assert_eq!(buffers[1], words(&expected), "{element} on {target}");
        }
    }
}

#[test]
fn a_constant_tensor_and_a_scalar_argument_are_read() {
    let Some(mut gpu) = Gpu::open_or_skip() else { return };
    let body = "
        %table = arith.constant dense<[[1, -2, 3, -4], [50, 60, -70, 80]]> : tensor<2x4xi8>
        %groups = gpu.grid_dim x
        %two = arith.constant 2 : index
        %four = arith.divui %groups, %two : index
        %row = arith.remui %i, %two : index
        %column = arith.remui %i, %four : index
        %byte = tensor.extract %table[%row, %column] : tensor<2x4xi8>
        %wide = arith.extsi %byte : i8 to i32
        %scaled = arith.muli %wide, %factor : i32
        memref.store %scaled, %out[%i] : memref<64xi32>";
    let expected: Vec<u32> = [1, 60, 3, 80].iter().cycle().take(INVOCATIONS).map(|entry| entry * 7).collect();
    for target in [BARE, RICH] {
        let mut buffers = [vec![7], vec![0; INVOCATIONS]];
        run(&mut gpu, target, "%factor: i32, %out: memref<64xi32>", body, &mut buffers);
        assert_eq!(buffers[1], expected);
    }
}
