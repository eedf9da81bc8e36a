//! Specs that are loaded at run time.

use std::fs;
use std::path::{Path, PathBuf};

use opsmith_ir::descriptor::{AttrKind, Category};
use opsmith_ir::text::{ParseOptions, PrintOptions};
use opsmith_loader::{LoadError, Loaded, Loader};
use opsmith_spirv::prelude::*;

const QUADS: &str = r#"
[enum.Capability.enumerant.QuadsACME]
value = 64000
implies = ["Shader"]

[enum.QuadOrder]
enumerant.Rows = { value = 0 }
enumerant.Columns = { value = 1 }

[type.QuadACME]
mnemonic = "quad"
opcode = 64001
operands = [{ name = "lane", kind = "Type" }]

[op.QuadSplatACME]
mnemonic = "ACME.QuadSplat"
opcode = 64002
capabilities = ["QuadsACME"]
result = true
operands = [{ name = "value", kind = "IdRef" }, { name = "order", kind = "QuadOrder" }]
types = { value = "Float" }
rules = ["type(result) == QuadACME(type(value))"]
format = "$value `,` $order attr-dict `:` type($value)"
"#;

const SPLAT: &str = r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [QuadsACME, Linkage], []> {
  spirv.func @splat(%x: f32) "None" {
    %0 = spirv.ACME.QuadSplat %x, <Columns> : f32
    spirv.Return
  }
}"#;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Loads one file for each dialect and body.
fn load(registry: &Registry, files: &[(&str, &str)]) -> Result<Loaded, LoadError> {
    let (folder, mut loader) = (tempfile::tempdir().unwrap(), Loader::new());
    for (index, (dialect, body)) in files.iter().enumerate() {
        let path = folder.path().join(format!("{index}.toml"));
        fs::write(&path, format!("format_version = 1\ndialect = \"{dialect}\"\n{body}")).unwrap();
        loader = loader.specs(path);
    }
    loader.load(registry)
}

fn refusal(dialect: &str, body: &str) -> String {
    load(&Registry::spirv(), &[(dialect, body)]).err().expect("the specs loaded").to_string()
}

fn parse(registry: &Registry, text: &str) -> Result<String, String> {
    let ir = Ir::parse_with(registry, text, &ParseOptions::for_file("test.mlir"));
    ir.map(|ir| ir.to_text(&PrintOptions::default())).map_err(|error| error.to_string())
}

fn assert_is_unchanged(loaded: &Loaded, registry: &Registry) {
    assert_eq!(loaded.registry.definitions(), registry.definitions());
    assert_eq!(loaded.registry.enums(), registry.enums());
    assert!(loaded.warnings.is_empty());
}

/// Only a definition whose tables are equal is skipped. One that differs is added or refused, as the next test shows.
#[test]
fn each_built_in_definition_equals_the_compiled_one_but_for_hooks() {
    let registry = opsmith_kernel::register(&Registry::spirv()).unwrap();
    let loader =
        Loader::new().specs(repository().join("op-defs/spirv")).specs(repository().join("dialect-kernel/specs"));
    assert_is_unchanged(&loader.load(&registry).unwrap(), &registry);

    let alone = loader.load(&Registry::new()).unwrap().registry;
    assert!(alone.definitions().len() > 1000);
    assert_ne!(alone.find(Category::Op, "spirv.Store").unwrap(), registry.find(Category::Op, "spirv.Store").unwrap());
}

#[test]
fn a_difference_in_any_table_tells_twins_apart() {
    let registry = load(&Registry::spirv(), &[("spirv", QUADS)]).unwrap().registry;
    let padded =
        format!("[op.Other]\nrules = ['width(x) > 3']\noperands = [{{ name = 'x', kind = 'IdRef' }}]\n{QUADS}");
    let more = load(&registry, &[("spirv", &padded)]).unwrap().registry;
    assert_eq!(
        more.definitions().len(),
        registry.definitions().len() + 1,
        "the tables may lie elsewhere in their pack"
    );

    for (from, to) in [
        ("implies = [\"Shader\"]", "implies = [\"Kernel\"]"),
        ("Columns = { value = 1 }", "Columns = { value = 2 }"),
        ("opcode = 64002", "opcode = 64003"),
        ("capabilities = [\"QuadsACME\"]", "capabilities = [\"Shader\"]"),
        ("\"lane\"", "\"item\""),
        ("value = \"Float\"", "value = \"Int\""),
        ("`,` $order", "$order"),
        ("result = true", "result = true\ntraits = [\"Pure\"]"),
    ] {
        assert!(QUADS.contains(from));
        assert!(load(&registry, &[("spirv", &QUADS.replace(from, to))]).is_err(), "`{to}` made no difference");
    }
}

#[test]
fn loaded_ops_are_parsed_checked_written_and_read() {
    let registry = load(&Registry::spirv(), &[("spirv", QUADS)]).unwrap().registry;
    let module = Module::parse(&registry, SPLAT).unwrap();
    module.verify(TargetEnv::default()).unwrap();
    let back = Module::from_bytes(&registry, &module.to_bytes().unwrap()).unwrap();
    assert!(back.to_text(&PrintOptions::default()).contains(", <Columns> : f32"));
    assert!(parse(&registry, &SPLAT.replace("f32", "i32")).unwrap_err().contains("`value` must be a float"));
    assert!(parse(&Registry::spirv(), SPLAT).is_err(), "the registry that was given stays as it was");
}

#[test]
fn a_loaded_extension_has_its_least_version() {
    let extension = "[extension.SPV_ACME_quads]\nmin_version = '1.3'";
    let registry = load(&Registry::spirv(), &[("spirv", QUADS), ("spirv", extension)]).unwrap().registry;
    let module = Module::parse(&registry, &SPLAT.replace("[]>", "[SPV_ACME_quads]>")).unwrap();
    assert!(module.verify(TargetEnv::default()).unwrap_err().to_string().contains("1.3"));
}

#[test]
fn what_rust_names_cannot_be_replaced() {
    let by_name = refusal("spirv", "[op.Store]\nopcode = 62\noperands = []");
    assert!(by_name.contains("0.toml:3:5: error: loaded specs cannot replace `spirv.Store`"), "{by_name}");
    let by_number = refusal("spirv", "[op.PutACME]\nopcode = 62\nshadows = 'Store'\noperands = []");
    assert!(by_number.contains("cannot replace `spirv.Store`"), "{by_number}");
    assert!(refusal("builtin", "[op.module]").contains("cannot replace `builtin.module`"));

    let spirv = Registry::spirv();
    let vendors = load(&spirv, &[("spirv", "[op.TerminateRayNV]\nopcode = 5336\noperands = []\ntraits = ['Pure']")]);
    let find = |registry: &Registry| registry.find(Category::Op, "spirv.NV.TerminateRay").unwrap();
    assert_ne!(find(&vendors.unwrap().registry), find(&spirv));
}

#[test]
fn another_dialect_is_replaced_as_a_whole() {
    let registry = opsmith_kernel::register(&Registry::spirv()).unwrap();
    let files = [("arith", "[op.Halt]\nmnemonic = 'halt'"), ("toy", "[op.Print]\nmnemonic = 'print'")];
    let registry = load(&registry, &files).unwrap().registry;
    for (name, is_there) in [("arith.halt", true), ("arith.addi", false), ("toy.print", true), ("scf.for", true)] {
        assert_eq!(registry.find(Category::Op, name).is_some(), is_there, "{name}");
    }
    let error = opsmith_kernel::pass().run(&mut Ir::new(&registry), None).unwrap_err().to_string();
    assert!(error.contains("built-in `arith` dialect"), "{error}");
}

#[test]
fn absent_hooks_are_named_once_and_other_rules_hold() {
    let body = r#"
[op.Neg]
mnemonic = "neg"
operands = [{ name = "x", kind = "Value" }]
types = { x = "Float" }
hooks.verify = "crate::check_neg"
format = "custom<crate::Operand>($x) attr-dict `:` type($x)""#;
    let Loaded { registry, warnings, .. } = load(&Registry::new(), &[("toy", body)]).unwrap();
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].to_string().contains("0.toml:8:17: warning:"), "{}", warnings[0]);
    assert!(warnings[0].message().contains("`crate::check_neg` and 1 more"), "{}", warnings[0]);

    let text = "func.func @f(%x: f32) {\n  \"toy.neg\"(%x) : (f32) -> ()\n  return\n}";
    let printed = parse(&registry, text).unwrap();
    assert_eq!(parse(&registry, &printed).unwrap(), printed);
    assert!(parse(&registry, &text.replace("f32", "i32")).unwrap_err().contains("`x` must be a float"));
}

#[test]
fn an_instruction_whose_hook_is_absent_is_not_guessed_at() {
    let hooked = QUADS.replace("opcode = 64002", "opcode = 64002\nhooks.encode = 'crate::write'");
    let registry = load(&Registry::spirv(), &[("spirv", &hooked)]).unwrap().registry;
    let module = Module::parse(&registry, SPLAT).unwrap();
    assert!(module.to_bytes().unwrap_err().to_string().contains("written by a Rust hook"));
}

#[test]
fn an_enumerant_may_take_its_own_enum() {
    let specs = "[enum.Again.enumerant.More]\nvalue = 1\nparameters = [{ name = 'x', kind = 'Again' }]";
    let registry = load(&Registry::new(), &[("toy", specs)]).unwrap().registry;
    let again = registry.find_enum("toy.again").unwrap();
    assert_eq!(registry.enumerant(again, 1).unwrap().parameters()[0].kind, AttrKind::Enum(again));
}

#[test]
fn mistakes_have_their_places() {
    let misspelt = refusal("spirv", &QUADS.replace("type(value))", "type(valeu))"));
    assert!(misspelt.contains("0.toml:24:41: error:"), "{misspelt}");
    let rust_path = refusal("toy", "[op.Use]\noperands = [{ name = 'x', kind = 'Value' }]\ntypes.x = 'my::Type'");
    assert!(rust_path.contains("0.toml:3:5: error: `my::Type` is a Rust path"), "{rust_path}");
    let no_spirv = load(&Registry::new(), &[("spirv", QUADS)]).err().unwrap().to_string();
    assert!(no_spirv.contains("which is not registered"), "{no_spirv}");
}
