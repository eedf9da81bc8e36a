//! What MLIR's ops lead to: symbols by name, successors with operand fields, and the op that a region returns to.

use opsmith_ir::{Ir, Registry, register};
use opsmith_macros::op;

use crate::parse;

#[op(name = "m.global", traits = [SymbolByName], format = "symbol($sym_name) attr-dict", crate = opsmith_ir)]
struct Global {
    sym_name: Attr<String>,
}

#[op(name = "m.use", traits = [UsesSymbolsByName], format = "$target attr-dict", crate = opsmith_ir)]
struct Use {
    #[field(stored = symbol_path)]
    target: Attr,
}

#[op(
    name = "m.switch",
    traits = [Terminator],
    format = "$fallback `[` $given `:` type($given) `]` $cases `[` $shares `:` type($shares) `]` attr-dict",
    crate = opsmith_ir,
)]
struct Switch {
    given: Vec<Operand>,
    #[field(groups = sizes)]
    shares: Vec<Vec<Operand>>,
    sizes: Vec<Attr<u32>>,
    #[field(passes = given)]
    fallback: Successor,
    #[field(passes = shares)]
    cases: Vec<Successor>,
}

#[op(name = "m.later", format = "$body attr-dict `:` type($value)", crate = opsmith_ir)]
struct Later {
    #[field(yields = [value])]
    body: Region,
    value: Output,
}

#[op(name = "m.yield", traits = [Terminator, ReturnLike], format = "$value attr-dict `:` type($value)", crate = opsmith_ir)]
struct Yield {
    value: Operand,
}

fn read(text: &str) -> Result<Ir, String> {
    let registry = register!(Registry::new(), [Global, Use, Switch, Later, Yield]).unwrap();
    parse(&registry, text).map_err(|error| error.to_string())
}

#[test]
fn a_name_leads_to_a_symbol_of_any_sort() {
    let symbols =
        "m.global @a\nfunc.func private @f()\n\"any.op\"() <{sym_name = \"u\"}> : () -> ()\nmodule @m { m.global @b }";
    for name in ["@a", "@f", "@u", "@m", "@m::@b"] {
        assert_eq!(read(&format!("m.use {name}\n{symbols}")).err(), None);
    }
    for name in ["@b", "@m::@a", "@a::@a"] {
        let error = read(&format!("m.use {name}\n{symbols}")).err().unwrap();
        assert!(error.contains(&format!("names the symbol {name}, which is not defined")), "{error}");
    }
    assert!(read("func.func private @a()\nm.global @a").err().unwrap().contains("again"));

    let ir = read("m.global @a\nmodule { m.use @a\nm.global @a }").unwrap();
    let user = ir.collect::<Use>()[0];
    assert_eq!(ir.find_symbol(user, user.target(&ir)), Some(ir.collect::<Global>()[1].into()));
}

#[test]
fn operand_fields_are_checked_against_the_blocks_that_they_go_to() {
    let attempt = |switch: &str| {
        read(&format!("func.func @f(%x: i8) {{\nm.switch {switch}\n^none: return\n^one(%y: i8): return }}")).err()
    };
    assert_eq!(attempt("^one[%x : i8] ^none, ^one[(), (%x) : (), (i8)]"), None);
    assert!(attempt("^none[%x : i8] [:]").unwrap().contains("has 1 branch argument, but successor #0"));
    assert!(attempt("^none[:] ^none, ^one[(%x), () : (i8), ()]").unwrap().contains("successor #1"));
}

#[test]
fn a_return_leaves_the_region_that_it_is_in() {
    let attempt = |inner: &str, outer: &str| {
        let body = format!("%v = m.later {{ m.yield %x : i8 }} : {inner}\nm.yield %v : {inner}");
        read(&format!("func.func @f(%x: i8) -> {outer} {{ {body} }}")).err()
    };
    assert_eq!(attempt("i8", "i8"), None);
    assert!(attempt("i1", "i1").unwrap().contains("`body` of 'm.later' yields i1"));
    assert!(attempt("i8", "i1").unwrap().contains("@f returns i1"));
    assert_eq!(read("%x = \"any.op\"() : () -> i8\n%v = m.later { m.yield %x : i8 } : i8").err(), None);
}
