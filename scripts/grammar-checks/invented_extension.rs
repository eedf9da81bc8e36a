//! Takes a module that uses `invented-extension.json` through text and back.

use opsmith_spirv::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let registry = Registry::spirv();
    let bytes = std::fs::read(std::env::args().nth(1).ok_or("no module was named")?)?;
    let decoded = Module::from_bytes(&registry, &bytes)?;
    decoded.verify(TargetEnv::default())?;
    decoded.verify("spv1.7".parse()?)?;
    decoded.verify(TargetEnv::Universal1_6).expect_err("the module is of SPIR-V 1.7");

    let text = decoded.to_string();
    let definitions = ["spirv.FoldACME", "spirv.FoldCountACME", "spirv.CrumpleACME", "!spirv.fold_acme", "Valley"];
    let uses = ["v1.7", "FoldingACME", "fold_depth_acme = 7", r#"["PleatedACME", 3]"#, r#"PleatedACME", 4, 5]"#];
    for name in definitions.into_iter().chain(uses) {
        assert!(text.contains(name), "no {name} in:\n{text}");
    }
    let encoded = Module::parse(&registry, &text)?.to_bytes()?;
    assert_eq!(encoded.len(), bytes.len());
    assert_eq!(Module::from_bytes(&registry, &encoded)?.to_string(), text);

    let undeclared = Module::parse(&registry, &text.replace(", FoldingACME", ""))?;
    let error = undeclared.verify(TargetEnv::default()).expect_err("the capability is not declared");
    assert!(error.to_string().contains("FoldingACME"), "{error}");
    Ok(())
}
