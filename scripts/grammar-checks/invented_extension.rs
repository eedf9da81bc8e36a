//! Takes a module that uses `invented-extension.json` through text and back.

use opsmith_spirv::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let registry = Registry::spirv();
    let bytes = std::fs::read(std::env::args().nth(1).ok_or("no module was named")?)?;
    let decoded = Module::from_bytes(&registry, &bytes)?;
    decoded.verify(TargetEnv::Universal1_6)?;

    let text = decoded.to_string();
    for name in ["spirv.FoldACME", "!spirv.fold_acme", "Valley", "FoldingACME", "fold_depth_acme = 7"] {
        assert!(text.contains(name), "no {name} in:\n{text}");
    }
    let encoded = Module::parse(&registry, &text)?.to_bytes()?;
    assert_eq!(encoded.len(), bytes.len());
    assert_eq!(Module::from_bytes(&registry, &encoded)?.to_string(), text);

    let undeclared = Module::parse(&registry, &text.replace(", FoldingACME", ""))?;
    let error = undeclared.verify(TargetEnv::Universal1_6).expect_err("the capability is not declared");
    assert!(error.to_string().contains("FoldingACME"), "{error}");
    Ok(())
}
