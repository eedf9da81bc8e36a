//! A user's own instructions, with and without hooks.

use opsmith_spirv::binary::{Decoder, Encoder};
use opsmith_spirv::ir::{Diagnostic, Registry};
use opsmith_spirv::{Module, SpirvRegistry, spirv_op};

use super::PREAMBLE;
use super::assembler::{Assembler, split};

/// Holds two 16-bit numbers, which share a word.
#[spirv_op(name = "ACME.Window", opcode = 65001, decode = unpack, encode = pack)]
pub(crate) struct Window {
    value: Operand<Int>,
    low: Attr<u32>,
    high: Attr<u32>,
    result: Output<Int>,
}

fn unpack(cx: &mut Decoder<'_>) -> Result<(), Diagnostic> {
    cx.read_argument(0)?;
    let word = cx.word()?;
    for (field, half) in [word & 0xFFFF, word >> 16].into_iter().enumerate() {
        let half = cx.ir().i32_attr(half);
        cx.draft().set_property(field, half);
    }
    Ok(())
}

fn pack(cx: &mut Encoder<'_>) -> Result<(), Diagnostic> {
    let ir = cx.ir();
    let window: Window = ir.cast(cx.op()).expect("the hook is this op's");
    if window.high(ir) > 0xFFFF {
        return Err(Diagnostic::error("`high` does not fit in 16 bits"));
    }
    cx.value(window.value(ir))?;
    cx.word(window.high(ir) << 16 | window.low(ir));
    Ok(())
}

#[test]
fn hooks_read_and_write_the_words() {
    let registry = Registry::spirv().with::<Window>().unwrap();
    let mut assembler = Assembler::new(&registry);
    let body = "
        %int = OpTypeInt 32 0
        %one = OpConstant %int 1
        %type = OpTypeFunction %int
        %f = OpFunction %int None %type
        %entry = OpLabel
        %window = OpWindow %int %one 0x00090004
        OpReturnValue %window
        OpFunctionEnd";
    let instructions = assembler.instructions(&[PREAMBLE, body].concat());
    let mut module = Module::from_words(&registry, &assembler.binary(0, &instructions)).unwrap();
    let window = module.collect::<Window>()[0];
    assert_eq!((window.low(&module), window.high(&module)), (4, 9));

    let words = module.to_words().unwrap();
    let written = split(&words).into_iter().find(|words| words[0] & 0xFFFF == 65001).unwrap();
    assert_eq!((written.len(), written[4]), (5, 0x0009_0004));

    let too_high = module.i32_attr(1 << 16);
    module.set_property(window.into(), 1, too_high);
    let message = module.to_words().unwrap_err().to_string();
    assert!(message.contains("(OpWindow): error: `high` does not fit"), "{message}");
}
