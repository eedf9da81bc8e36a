//! Lowers a module that mixes complex numbers with SPIR-V, and prints it: `complex-lowering [OUT.spv]`.

mod dialect;
mod lower;

use opsmith_spirv::prelude::*;

const INPUT: &str = include_str!("../input.mlir");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::parse(&dialect::registry()?, INPUT)?;
    lower::lower(&mut module)?;
    module.verify(TargetEnv::Universal1_0)?;
    print!("{module}");
    if let Some(path) = std::env::args_os().nth(1) {
        std::fs::write(path, module.to_bytes()?)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input() -> Module {
        Module::parse(&dialect::registry().unwrap(), INPUT).unwrap()
    }

    #[test]
    fn signatures_pointers_and_block_arguments_are_retyped() {
        let mut module = input();
        lower::lower(&mut module).unwrap();
        module.verify(TargetEnv::Universal1_0).unwrap();
        let text = module.to_string();
        assert!(!text.contains("cx."), "{text}");
        for expected in ["!spirv.ptr<vector<2xf32>, Private>", "(%arg0: vector<2xf32>) -> vector<2xf32>", "spirv.Dot"] {
            assert!(text.contains(expected), "no `{expected}` in {text}");
        }
    }

    #[test]
    fn an_op_with_no_pattern_is_named_at_its_line() {
        let error = Conversion::from_dialect("cx")
            .keep::<dialect::Add>()
            .keep::<dialect::Make>()
            .run(&mut input())
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Transform);
        assert!(
            error.to_string().ends_with(":15:13: error: cannot convert 'cx.norm': no pattern converts it"),
            "{error}"
        );
    }
}
