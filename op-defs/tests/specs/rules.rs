//! The constraint language: the words that rules compile to, the types that they derive, and their mistakes.

use opsmith_op_defs::Report;
use opsmith_op_defs::model::Dialect;
use opsmith_op_defs::rule::{MAX_NESTING, Slot};

use crate::{find, mistakes, specs};

const OP: &str = r#"
[enum.Mode]
enumerant = { Fast.value = 0, Exact.value = 1, 2D.value = 2 }
[type.Box]
operands = [{ name = "item", kind = "Type" }, { name = "mode", kind = "Mode" }]
projections = { element = "item" }
[op.Mix]
operands = [
  { name = "lhs", kind = "Value" },
  { name = "rhs", kind = "Value" },
  { name = "mode", kind = "Mode" },
  { name = "bias", kind = "Value", quantifier = "?" },
  { name = "rest", kind = "Value", quantifier = "*" },
]
results = [{ name = "result" }]
"#;

/// Checks the op `Mix` with `more` added to it, on line 18.
fn check(more: &str) -> Result<Dialect, Report> {
    specs("demo", "", &format!("{OP}{more}")).check_against(None)
}

fn words(more: &str) -> Vec<String> {
    find(&check(more).unwrap(), "Mix").rules.logic.checks.iter().map(|check| check.words.clone()).collect()
}

fn rule(text: &str) -> String {
    format!("rules = ['{text}']")
}

#[test]
fn constraints_are_put_into_words() {
    for (constraint, expected) in [
        ("Int<8|16>", "an 8- or 16-bit integer"),
        ("Bool | UInt | Float<32>", "a boolean, an unsigned integer or a 32-bit float"),
        ("VectorOf<Int | Float, 2|3>", "a vector of 2 or 3 integers or floats"),
        ("TensorOf < Box >", "a tensor of boxes"),
    ] {
        assert_eq!(words(&format!("types.lhs = '{constraint}'")), [format!("`lhs` must be {expected}")]);
    }
}

#[test]
fn rules_are_put_into_words() {
    for (text, expected) in [
        ("width(lhs) * 2 <= width(result)", "the bit width of `lhs` times 2 must be at most the bit width of `result`"),
        ("when mode == 2D then not present(bias)", "when `mode` is 2D, `bias` must not be present"),
        ("Fast != lhs.mode", "Fast must not be the mode of `lhs`"),
        ("not (lhs is Int or rhs is Int)", "`lhs` must not be an integer and `rhs` must not be an integer"),
        ("mode not in [Fast, Exact]", "`mode` must not be Fast or Exact"),
        ("len(rest) > 0 else \"needs more\"", "needs more"),
    ] {
        assert_eq!(words(&rule(text)), [expected]);
    }
}

#[test]
fn named_constraints_and_traits_take_arguments() {
    let declarations = r#"
        types.lhs = "Lanes<Float, 4>"
        traits = ["Wider(result, lhs)"]
        [constraint.Lanes]
        parameters = ["T", "N"]
        is = "VectorOf<T>"
        rules = ["count(self) % N == 0"]
        summary = "whole groups of {N} lanes"
        [trait.Wider]
        parameters = ["a", "b"]
        rules = ["width(a) > width(b)"]
        message = "{a} must be wider than {b}"
    "#;
    assert_eq!(words(declarations), ["`lhs` must be whole groups of 4 lanes", "result must be wider than lhs"]);
}

#[test]
fn types_are_derived_through_equations_and_defaults() {
    use Slot::{Operand, Result};
    let derivable = |more: &str, known: &[Slot]| find(&check(more).unwrap(), "Mix").rules.derivable(known);
    let same = "traits = ['AllTypesMatch(lhs, rhs, result)']";
    assert_eq!(derivable(same, &[Result(0)]), [Result(0), Operand(0), Operand(1)]);
    assert_eq!(derivable("types.result = 'VectorOf<Bool, 2>'", &[]), [Result(0)]);
    assert_eq!(derivable("defaults.rest = 'element(lhs)'", &[Operand(0)]), [Operand(0), Operand(3)]);
    // Not backwards through a projection, not under a condition, and not from a field that may be absent.
    assert_eq!(derivable(&rule("type(result) == element(lhs)"), &[Result(0)]), [Result(0)]);
    assert_eq!(derivable(&rule("when mode == Fast then result == type(lhs)"), &[Operand(0)]), [Operand(0)]);
    assert_eq!(derivable(&rule("type(result) == type(bias)"), &[Operand(2)]), [Operand(2)]);
}

#[test]
fn a_mistake_is_reported_at_its_token() {
    for (more, expected) in [
        (rule("type(lsh) == type(rhs)"), "18:16: `Mix` has no field `lsh` (did you mean `lhs`?)"),
        (rule("mode == Exect"), "18:19: `Mode` has no enumerant `Exect` (did you mean `Exact`?)"),
        (rule("widht(lhs) == 8"), "18:11: no type has a projection or a parameter `widht` (did you mean `width`?)"),
        (rule("width(lhs) = 8"), "18:22: expected nothing more, found `=` (equality is written `==`)"),
        (rule("width(lhs, rhs) == 8"), "18:11: `width` takes 1 argument, but is given 2"),
        (
            format!("types.lhs = 'Int'\n{}", rule("lhs.mode == Fast")),
            "19:15: no type that `lhs` may have has a projection or a parameter `mode`",
        ),
        (rule("present(lhs)"), "18:19: `lhs` is not optional"),
        (rule("has(mode, Fast)"), "18:15: `Mode` is not a mask (compare an enumerant with `==`)"),
        (rule("value(result) == 1"), "18:17: `result` is a result, so it has no value yet"),
        (rule("when lhs is Int"), "18:26: expected `then`, but the text ends here"),
        (
            rule("count(lhs) == type(rhs)"),
            "18:25: these can never be equal: the component count of `lhs` is a number, and the type of `rhs` is a type",
        ),
        (
            rule("type(lhs) == Int"),
            "18:24: more than one type is an integer (test a type with `is`, or name just one, such as `UInt<32>`)",
        ),
        (
            "types.lhs = 'VectorOf<Flaot>'".into(),
            "18:23: there is no constraint or type `Flaot` (did you mean `Float`?)",
        ),
        ("traits = ['Comutative']".into(), "18:12: there is no trait `Comutative` (did you mean `Commutative`?)"),
        (
            "defaults.result = 'type(bias)'".into(),
            "18:20: this cannot give the type of `result` \
             (a default reads attributes, and the types of other fields that are always there)",
        ),
    ] {
        assert_eq!(mistakes(check(&more)), [expected]);
    }
}

#[test]
fn all_mistakes_are_reported_and_that_of_a_class_once() {
    let more = r#"class = "Odd"
        types = { lhs = "Nothing", rhs = "Int<" }
        [op.Other]
        class = "Odd"
        operands = []
        [class.Odd]
        traits = ["Missing"]
    "#;
    assert_eq!(mistakes(check(more)).len(), 3);
}

#[test]
fn limits_stop_deep_cyclic_and_exploding_rules() {
    let nested = |depth: usize| rule(&format!("{}lhs is Int{}", "(".repeat(depth), ")".repeat(depth)));
    assert!(check(&nested(MAX_NESTING)).is_ok());
    let doubling: String = (0..20).map(|n| format!("[constraint.C{n}]\nis = 'C{0} | C{0}'\n", n + 1)).collect();
    for (more, expected) in [
        (nested(200_000), "limit of 32 levels"),
        (rule(&format!("{}lhs is Int", "not ".repeat(200_000))), "limit of 32 levels"),
        (rule(&format!("0{} == 0", " + 1".repeat(200_000))), "limit of 32 levels"),
        (rule(&vec!["lhs is Int"; 20_000].join(" or ")), "more than 4096 operations"),
        ("types.lhs = 'Loop'\n[constraint.Loop]\nis = 'VectorOf<Loop>'".into(), "use itself"),
        (format!("types.lhs = 'C0'\n{doubling}[constraint.C20]\nis = 'Int'"), "more than 4096 operations"),
    ] {
        let found = mistakes(check(&more));
        assert!(found.len() == 1 && found[0].contains(expected), "{found:?}");
    }
}

#[test]
fn scrambled_rules_never_panic() {
    let tokens: Vec<&str> = "lhs rest mode self result Int Box Fast 2D 7 \" ( ) [ ] < > , . | == != - * :: when then \
        else not and is in type len has like member present é"
        .split(' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(4);
    let mut scrambled =
        || (0..random.usize(1..8)).map(|_| tokens[random.usize(..tokens.len())]).collect::<Vec<_>>().join(" ");
    let rules: Vec<String> = (0..5000).map(|_| format!("'{}',\n", scrambled())).collect();
    assert!(mistakes(check(&format!("rules = [{}]", rules.concat()))).len() > 4000);
}

#[test]
fn only_target_rules_ask_about_other_ops() {
    for text in ["made_by(lhs, Pure)", "argument(lhs)", "maker(lhs).size == 1", "outer(size) == 1"] {
        let report = check(&rule(text)).err().map(|report| report.to_string()).unwrap_or_default();
        assert!(report.contains("cannot ask about other ops"), "{text}: {report}");
    }
    let report = check(&rule("made_by(lhs, Puree)")).err().map(|report| report.to_string()).unwrap_or_default();
    assert!(report.contains("there is no trait `Puree`"), "{report}");
}

#[test]
fn a_trait_stands_for_its_rules_in_a_condition() {
    let declarations = r#"
        rules = ["when mode == Fast then Plain(lhs)"]
        [trait.Plain]
        parameters = ["x"]
        rules = ["fixed(x)"]
    "#;
    assert_eq!(words(declarations), ["when `mode` is Fast, `lhs` must be a plain number constant"]);
}
