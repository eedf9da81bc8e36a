//! Mistakes in what an op does are reported when its code is generated.

use opsmith_op_defs::{Layer, Specs};

const OP: &str = r#"
format_version = 2
dialect = "toy"

[enum.Mode.enumerant]
Fast.value = 0

[op.Add]
result = true
operands = [{ name = "lhs", kind = "Value" }, { name = "rhs", kind = "Value" }, { name = "mode", kind = "Mode", quantifier = "?" }]
"#;

#[test]
fn each_mistake_is_named() {
    let deep = format!("value = '{}lhs'", "(".repeat(10_000));
    let long = format!("value = 'lhs{}'", " + rhs".repeat(10_000));
    for (keys, message) in [
        ("value = 'lhs + rsh'", "did you mean `rhs`?"),
        ("value = 'sdvi(lhs, rhs)'", "there is no function `sdvi`"),
        ("value = 'sdiv(lhs)'", "`sdiv` takes 2 arguments, but is given 1"),
        ("value = 'lhs +'", "expected a value, but found the end"),
        ("value = 'lhs é'", "expected the end, but found `é`"),
        ("value = 'popcount(lhs) / rhs'", "`/` takes floats here, but is given an integer"),
        ("value = 'udiv(lhs, rhs)'\nundefined_when = 'rhs < 1'", "`<` takes floats here"),
        ("types.lhs = 'Int'\nvalue = 'sqrt(lhs)'", "`sqrt` takes floats here, but is given an integer"),
        ("types.rhs = 'Float | VectorOf<BFloat>'\nvalue = 'udiv(lhs, rhs)'", "`udiv` takes integers or booleans here"),
        ("types.result = 'Int'\ntraits = ['SameOperandsAndResultType']\nvalue = 'lhs / rhs'", "`/` takes floats here"),
        ("types = { lhs = 'Int', rhs = 'Float' }\nvalue = 'lhs + rhs'", "`+` takes integers or booleans here"),
        ("types = { lhs = 'Int', result = 'Float' }\nvalue = 'lhs + 1'", "gives floats, but its value is an integer"),
        ("types.result = 'Float'\nvalue = 'zext(lhs)'", "`zext` gives integers or booleans, but is asked for a float"),
        ("value = 'mode'", "`mode` holds no number"),
        ("value = 'select(has(mode, Slow), lhs, rhs)'", "`Mode` has no enumerant `Slow`"),
        ("value = '99999999999999999999'", "an integer of at most 63 bits"),
        ("value = 'copy(rhs)'", "`copy` does not fit the op's operands"),
        ("undefined_when = 'rhs == 0'", "`undefined_when` needs a `value`"),
        ("value = 'lhs'\neffects = ['read']", "an op that has a value has no effects"),
        ("identity = '0'", "`identity` needs an `update`"),
        ("update = 'old + lhs'", "`update` needs a `value` or an `identity`"),
        ("update = 'old'\nvalue = 'old'\neffects = []", "an op with an `update` has effects"),
        ("value = 'old'", "there is no operand `old`"),
        ("effects = ['raed(lhs)']", "did you mean `read`?"),
        ("effects = ['write(pointer)']", "there is no operand `pointer`"),
        ("effects = ['regions']", "the op has no regions"),
        ("rewrites = ['Add(x) -> x']", "`Add` takes 2 operands, but is given 1"),
        ("rewrites = ['Add(x, 0) -> y']", "the pattern has no variable `y`"),
        ("rewrites = ['Add(x, Sub(x, y)) -> y']", "there is no op `Sub`"),
        ("rewrites = ['x -> Add(x, 0)']", "must start with `Add(`"),
        ("rewrites = ['Add(x, y) -> Add(x, y)']", "changes nothing"),
        ("[type.Cell]\neffects = []", "only an op can say what it does"),
        (&deep, "may nest at most 64 deep"),
        (&long, "at most 256 terms"),
    ] {
        let mut specs = Specs::new();
        specs.add_toml("toy.toml", &format!("{OP}{keys}\n"), Layer::Authored);
        let report = specs.check().expect_err(message).to_string();
        assert!(report.contains(message), "{message}\n{report}");
    }
}
