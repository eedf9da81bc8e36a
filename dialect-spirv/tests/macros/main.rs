//! The macros as another crate uses them.

mod added_names;
mod extensions;
mod fields;
mod hooks;
mod hygiene;
mod places;
mod rules;
mod spirv;

use opsmith_spirv::prelude::*;

/// Parses `text`, and checks that it prints as it was written, but for indentation and the `module` around it.
fn parse_exact(registry: &Registry, text: &str) -> Ir {
    let ir = Ir::parse(registry, text).unwrap();
    let lines = |text: &str| text.trim().lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>();
    assert_eq!(lines(&ir.to_string()), lines(&format!("module {{\n{}\n}}", text.trim())));
    ir
}

/// Checks that `text` is refused with a message that holds `complaint`.
#[track_caller]
fn assert_refused(registry: &Registry, text: &str, complaint: &str) {
    let message = Ir::parse(registry, text).err().map(|error| error.to_string());
    assert!(message.as_ref().is_some_and(|message| message.contains(complaint)), "{message:?}");
}

/// A module that declares `capabilities`, with `body` in a function of `%x: f32`, after a trip through the binary.
fn through_binary(registry: &Registry, capabilities: &str, body: &str) -> Result<Module, Error> {
    let text = format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage{capabilities}], []> {{
           spirv.func @f(%x: f32) \"None\" {{\n{body}\n spirv.Return }}
         }}"
    );
    let words = Module::parse(registry, &text)?.to_words()?;
    let decoded = Module::from_words(registry, &words)?;
    assert_eq!(Module::parse(registry, &decoded.to_string())?.to_words()?, words);
    Ok(decoded)
}
