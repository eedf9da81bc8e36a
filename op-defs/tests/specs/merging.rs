//! Classes, authored entries over imported ones, and users' specs over the built-in ones.

use opsmith_op_defs::model::{Argument, AttrKind, CapabilityRef, RustPath, Spelling};

use crate::{core, find, mistakes, specs};

const IMPORTED: &str = r#"
[op.Sum]
opcode = 1
aliases = ["SumNV"]
result = true
operands = [{ name = "operand_1", kind = "IdRef" }, { name = "operand_2", kind = "IdRef", aliases = ["second"] }]
[op.Read]
opcode = 2
operands = [{ name = "access", kind = "Access", quantifier = "?" }]
[enum.Access]
mask = true
enumerant.Aligned = { value = 2, parameters = [{ name = "bytes", kind = "LiteralInteger" }] }
"#;

#[test]
fn classes_lie_between_the_imported_and_the_authored_entry() {
    let authored = r#"
        [class.Base]
        traits = ["Pure"]
        summary = "From the base."
        types = { lhs = "Int", rhs = "Int" }
        hooks = { verify = "check" }
        [class.Binary]
        class = "Base"
        names = ["lhs", "rhs"]
        traits = ["Commutative"]
        summary = "From the class."
        [op.Sum]
        class = ["Binary", "Base"]
        types = { rhs = "Float" }
        hooks = { verify = "" }
    "#;
    let dialect = core(IMPORTED, authored).unwrap();
    let sum = find(&dialect, "Sum");
    assert_eq!(sum.summary, "From the class.");
    assert_eq!(sum.source.traits.iter().map(|name| &name.value).collect::<Vec<_>>(), ["Pure", "Commutative"]);
    let types = sum.source.types.iter().map(|(field, constraint)| format!("{}: {}", field.value, constraint.value));
    assert_eq!(types.collect::<Vec<_>>(), ["lhs: Int", "rhs: Float"]);
    assert!(sum.hooks.verify.is_none());
}

#[test]
fn an_authored_entry_outlives_renames_in_the_grammar() {
    let dialect = core(IMPORTED, "[op.SumNV]\nrename = { second = 'rhs' }\nroles = { rhs = 'symbol' }").unwrap();
    let sum = find(&dialect, "Sum");
    assert_eq!((sum.operands[1].field.name.as_str(), &sum.operands[1].spelling), ("rhs", &Spelling::Symbol));
    assert_eq!((&sum.rust_aliases[0][..], &sum.mnemonic_aliases[0][..]), ("SumNV", "spirv.NV.Sum"));
}

#[test]
fn an_enum_with_parameters_is_three_fields() {
    let dialect = core(IMPORTED, "[op.Read]\nrename = { access = 'how', access_literals = 'alignment' }").unwrap();
    let read = find(&dialect, "Read");
    assert_eq!(read.arguments, [Argument::Parameterized { attribute: 0, literals: 1, ids: 0 }]);
    let fields = [&read.attributes[0].field, &read.attributes[1].field, &read.operands[0].field];
    assert_eq!(fields.map(|field| field.name.as_str()), ["how", "alignment", "how_ids"]);
}

#[test]
fn a_correction_needs_a_reason_and_wins() {
    let correction = "[op.Sum]\noperands = [{ name = 'only', kind = 'IdRef' }]\n";
    assert_eq!(
        mistakes(core(IMPORTED, correction)),
        [
            "4:1: `operands` corrects the grammar without a reason (add `reason = \"...\"` to say what the grammar has wrong)"
        ]
    );
    let specs = specs("spirv", IMPORTED, &format!("{correction}opcode = 1\nreason = 'It has one operand.'"));
    assert_eq!(find(&specs.check_against(None).unwrap(), "Sum").operands.len(), 1);
    let needless: Vec<_> = specs.needless_corrections().into_iter().map(|mistake| mistake.error.message).collect();
    assert_eq!(needless, ["the correction of `opcode` in `Sum` is no longer needed"]);
}

#[test]
fn a_users_specs_build_on_the_built_in_ones() {
    let authored = r#"
        [enum.Capability.enumerant.QuadSumACME]
        value = 65000
        implies = ["Shader"]
        [enum.Dim]
        summary = "Hides the built-in enum."
        enumerant.Flat = { value = 0 }
        [op.QuadSum]
        opcode = 65000
        capabilities = ["QuadSumACME", "crate::Other"]
        extensions = ["SPV_ACME_quad_sum"]
        operands = [{ name = "storage", kind = "StorageClass" }, { name = "dim", kind = "Dim" }]
    "#;
    let dialect = specs("spirv", "", authored).check().unwrap();
    assert!(matches!(&dialect.added_enumerants[..], [(of, added)] if of.name == "Capability" && added.value == 65000));
    let op = find(&dialect, "QuadSum");
    let needs = &op.encoding.as_ref().unwrap().availability;
    let own = CapabilityRef::Known { name: "QuadSumACME".into(), value: 65000 };
    assert_eq!(needs.capabilities, [own, CapabilityRef::Path("crate::Other".into())]);
    assert_eq!(needs.min_version, None, "no core version has what an extension brings");
    let paths = op.attributes.iter().map(|attribute| match &attribute.kind {
        AttrKind::Enum(reference) => reference.path.clone(),
        other => panic!("{other:?} is no enum"),
    });
    let expected = [RustPath::Spirv("enums::StorageClass".into()), RustPath::Local("enums::Dim".into())];
    assert_eq!(paths.collect::<Vec<_>>(), expected);
}

fn by_topic(first: &str, second: &str) -> Result<opsmith_op_defs::model::Dialect, opsmith_op_defs::Report> {
    let mut specs = specs("spirv", IMPORTED, first);
    let text = format!("format_version = 1\ndialect = 'spirv'\n{second}");
    specs.add_toml("topic.toml", &text, opsmith_op_defs::Layer::Authored);
    specs.check_against(None)
}

#[test]
fn authored_files_add_to_one_entry() {
    let first =
        "[op.Sum]\nsummary = 'Own.'\ntraits = ['Pure']\ntypes.operand_1 = 'Int'\n[enum.Access]\nsummary = 'How.'";
    let second = "[class.Late]\nsummary = 'Shared.'\n[op.Sum]\nclass = 'Late'\ntraits = ['Commutative']\n\
        types.operand_2 = 'Int'\n[trait.Hint]\n[enum.Access]\nenumerant.Aligned.traits = ['Hint']";
    let dialect = by_topic(first, second).unwrap();
    let sum = find(&dialect, "Sum");
    assert_eq!((sum.summary.as_str(), sum.source.types.len()), ("Own.", 2));
    assert_eq!(sum.rules.traits, ["Pure", "Commutative"]);
    assert_eq!(dialect.enums[0].enumerants[0].traits[0].value, "Hint");

    let found = mistakes(by_topic(first, "[op.Sum]\ntypes.operand_1 = 'Float'"));
    assert_eq!(found, ["4:7: `operand_1` is given twice for the op `Sum` (an earlier file gives it too)"]);
}

#[test]
fn an_enumerant_takes_only_traits_that_mark() {
    let traits = "[trait.Hint]\n[trait.Wide]\nparameters = ['x']\nrules = ['width(x) > 32']";
    let found = mistakes(by_topic(traits, "[enum.Access]\nenumerant.Aligned.traits = ['Hnt', 'Wide']"));
    assert!(found[0].contains("there is no `[trait.Hnt]`") && found[0].contains("`Hint`"), "{found:?}");
    assert!(found[1].contains("`Wide` speaks of fields"), "{found:?}");
}

#[test]
fn a_file_gives_its_ops_a_class_before_their_own() {
    let authored = "op_class = 'All'\n[class.All]\nsummary = 'All.'\ntraits = ['Pure']\n[class.Own]\nsummary = 'Own.'\n\
        [op.Sum]\nclass = 'Own'\n[op.Read]";
    let dialect = core(IMPORTED, authored).unwrap();
    let [sum, read] = ["Sum", "Read"].map(|name| find(&dialect, name));
    assert_eq!([&sum.summary, &read.summary], ["Own.", "All."]);
    assert_eq!(sum.rules.traits, ["Pure"]);
}
