//! Where an instruction may stand, and what its ids may be, is what its spec declares.

use opsmith_spirv::ir::Registry;
use opsmith_spirv::{Module, SpirvRegistry, TargetEnv, spirv_op};

use super::assembler::Assembler;
use super::{PREAMBLE, parse_with};

/// Says nothing.
#[spirv_op(name = "ACME.Bare", opcode = 65010)]
struct Bare {
    value: Operand,
    result: Output,
}

/// Says only that it may be removed.
#[spirv_op(name = "ACME.Removable", opcode = 65011, traits = [Pure])]
struct Removable {
    value: Operand,
    result: Output,
}

/// Has a trait, and stands anywhere and takes a type all the same.
#[spirv_op(name = "ACME.Open", opcode = 65012, traits = [Pure], section = "any", any_ids = true)]
struct Open {
    value: Operand,
    result: Output,
}

/// Why the decoder refuses `instruction`, at module scope or in a block. Empty if it takes it.
fn refusal(instruction: &str, is_in_block: bool) -> String {
    let registry = Registry::spirv().with::<Bare>().unwrap().with::<Removable>().unwrap().with::<Open>().unwrap();
    let (outer, inner) = if is_in_block { ("", instruction) } else { (instruction, "") };
    let mut assembler = Assembler::new(&registry);
    let instructions = assembler.instructions(&format!(
        "{PREAMBLE}
         %int = OpTypeInt 32 0
         %one = OpConstant %int 1
         {outer}
         %type = OpTypeFunction %int
         %f = OpFunction %int None %type
         %entry = OpLabel
         {inner}
         OpReturnValue %one
         OpFunctionEnd"
    ));
    let written = Module::from_words(&registry, &assembler.binary(5, &instructions)).map(|it| it.to_words().unwrap());
    written.err().map_or(String::new(), |error| error.to_string())
}

#[test]
fn rules_and_traits_have_no_say_in_it() {
    for name in ["Bare", "Removable", "FPGARegALTERA", "UCountLeadingZerosINTEL", "Not"] {
        assert_eq!(refusal(&format!("%x = Op{name} %int %one"), true), "");
        assert!(refusal(&format!("%x = Op{name} %int %one"), false).contains("must be in a function"), "{name}");
        assert!(refusal(&format!("%x = Op{name} %int %int"), true).contains("expected a value"), "{name}");
    }
    for is_in_block in [false, true] {
        assert_eq!(refusal("%x = OpOpen %int %int", is_in_block), "");
    }
}

#[test]
fn text_is_held_to_the_same() {
    let copy = "%0 = spirv.ALTERA.FPGAReg(%x) : (!spirv.void) -> !spirv.void";
    let copy = format!("%x = spirv.Constant i32 : !spirv.void\n{copy}");
    for (body, message) in [
        (format!("spirv.func @f() \"None\" {{ {copy}\nspirv.Return }}"), "takes values, not a type"),
        (copy, "must be in a function"),
    ] {
        let module = parse_with(", FPGARegALTERA", "SPV_ALTERA_fpga_reg", &body);
        let error = module.verify(TargetEnv::default()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
