//! What holds for every program that passes the op-level checks.

use std::sync::LazyLock;

use opsmith_spirv::ir::text::{ParseOptions, PrintOptions};
use opsmith_spirv::ir::{Error, Ir, Registry};
use opsmith_spirv::{Module, SpirvRegistry, TargetEnv};

/// The dialects that the tool has.
pub static REGISTRY: LazyLock<Registry> =
    LazyLock::new(|| opsmith_kernel::register(&Registry::spirv()).expect("the dialects do not clash"));

/// One environment for each family of target-level rules.
pub const TARGETS: [TargetEnv; 3] = [TargetEnv::Universal1_6, TargetEnv::Vulkan1_3, TargetEnv::OpenCL2_2];

/// Parses and checks `text`, which may use dialects that nobody has registered.
pub fn parse(text: &str) -> Result<Ir, Error> {
    let mut options = ParseOptions::default();
    options.allow_unregistered = true;
    Ir::parse_with(&REGISTRY, text, &options)
}

/// Asserts that a refusal says why.
pub fn assert_explained(error: &Error) {
    let diagnostics = error.diagnostics();
    assert!(!diagnostics.is_empty() && diagnostics.iter().all(|it| !it.message().is_empty()), "no cause: {error}");
}

/// Asserts that the short and the generic text of `ir` parse back, print the same, and stand for one program.
pub fn assert_text_round_trip(ir: &Ir) -> Ir {
    let mut generic = PrintOptions::default();
    generic.generic = true;
    // Only the generic form has a place for the location of every op.
    generic.locations = true;
    let [from_short, from_generic] = [&PrintOptions::default(), &generic].map(|options| {
        let text = ir.to_text(options);
        let again = parse(&text).unwrap_or_else(|error| panic!("printed text does not parse: {error}\n{text}"));
        assert_same_text("text prints differently the second time", &text, &again.to_text(options));
        again
    });
    generic.locations = false;
    assert_same_text("the two forms differ", &from_generic.to_text(&generic), &from_short.to_text(&generic));
    from_short
}

/// Asserts that a binary that the encoder wrote can be read, and stops changing after one more round trip.
pub fn assert_binary_settles(written: &[u32]) {
    let round_trip = |words: &[u32]| {
        let module = Module::from_words(&REGISTRY, words);
        let module = module.unwrap_or_else(|error| panic!("a written binary does not decode: {error}"));
        module.to_words().unwrap_or_else(|error| panic!("a written binary does not encode again: {error}"))
    };
    let second = round_trip(written);
    assert!(second == round_trip(&second), "the binary changes with every round trip");
}

/// Asserts that two texts are equal, and otherwise shows the first line where they differ.
pub fn assert_same_text(fault: &str, expected: &str, found: &str) {
    let (left, right) = expected.lines().zip(found.lines()).find(|(left, right)| left != right).unwrap_or_default();
    assert!(expected == found, "{fault}:\n- {left}\n+ {right}");
}
