//! Branches that pass one block different values.

use opsmith_spirv::ir::Registry;
use opsmith_spirv::{Module, SpirvRegistry, TargetEnv};

use super::assembler::split;
use super::{bytes_of, parse_with};
use crate::peers;

/// The binary of a function of `%x`, which is valid as text, as a binary, and to `spirv-val`.
fn write(body: &str) -> Vec<u32> {
    let constants: String = (1..5).map(|n| format!("%c{n} = spirv.Constant {n} : i32\n")).collect();
    let module = parse_with("", "", &format!("spirv.func @f(%x: i32) -> i32 \"None\" {{ {constants} {body} }}"));
    module.verify(TargetEnv::default()).unwrap();
    let words = module.to_words().unwrap();
    Module::from_words(&Registry::spirv(), &words).unwrap().verify(TargetEnv::default()).unwrap();
    peers::run("spirv-val", &["-"], &bytes_of(&words)).transpose().unwrap();
    words
}

/// What the one function of `binary` returns for `x`.
fn run(binary: &[u32], x: u32) -> u32 {
    let (code, mut values) = (split(binary), vec![0; binary[3] as usize]);
    let (mut at, mut block, mut previous) = (0, 0, 0);
    loop {
        let (words, value) = (code[at], |id: u32| values[id as usize]);
        let pair_of =
            |words: &[u32], side, key| words[3..].chunks(2).find(|pair| pair[side] == key).map(|it| it[1 - side]);
        let (mut result, mut target) = (None, None);
        match words[0] & 0xFFFF {
            43 => result = Some(words[3]),
            55 => result = Some(x),
            170 => result = Some(u32::from(value(words[3]) == value(words[4]))),
            245 => result = pair_of(words, 1, previous).map(value),
            248 => (previous, block) = (block, words[1]),
            249 => target = Some(words[1]),
            250 => target = Some(words[3 - value(words[1]) as usize]),
            251 => target = pair_of(words, 0, value(words[1])).or(Some(words[2])),
            254 => return value(words[1]),
            _ => {}
        }
        result.into_iter().for_each(|result| values[words[2] as usize] = result);
        at = target.map_or(at + 1, |label| code.iter().position(|words| *words == [2 << 16 | 248, label]).unwrap());
    }
}

#[test]
fn cases_that_share_a_block_each_pass_their_own_values() {
    let switch = "spirv.Switch %x : i32, [default: ^b(%c4, %c1 : i32, i32), 1: ^a(%c1 : i32), 2: ^a(%c2 : i32), \
                  3: ^a(%c1 : i32), 4: ^b(%c1, %c3 : i32, i32), 5: ^end(%c4 : i32), 6: ^end(%c2 : i32)]
                  ^a(%a: i32): spirv.Branch ^end(%a : i32)
                  ^b(%first: i32, %second: i32): spirv.Branch ^end(%second : i32)
                  ^end(%r: i32):";
    for body in [
        format!("spirv.SelectionMerge ^end\n{switch} spirv.ReturnValue %r : i32"),
        format!(
            "%s = spirv.mlir.selection -> i32 {{ {switch} spirv.mlir.merge %r : i32 }}\nspirv.ReturnValue %s : i32"
        ),
    ] {
        let binary = write(&body);
        assert_eq!([0, 1, 2, 3, 4, 5, 6].map(|x| run(&binary, x)), [1, 1, 2, 1, 3, 4, 2]);
    }
}

#[test]
fn a_conditional_branch_with_no_merge_stays_structured() {
    let binary = write(
        "%is_one = spirv.IEqual %x, %c1 : i32
         spirv.BranchConditional %is_one, ^end(%c3 : i32), ^end(%c4 : i32)
         ^end(%r: i32): spirv.ReturnValue %r : i32",
    );
    assert_eq!([1, 2].map(|x| run(&binary, x)), [3, 4]);
}
