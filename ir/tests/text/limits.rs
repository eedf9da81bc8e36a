//! Deep, long and damaged text. Tests run on stacks of 2 MiB.

use opsmith_ir::text::MAX_NESTING;
use opsmith_ir::{Attr, ErrorKind, Ir, Registry, Type, func};

use crate::{parse, round_trip};

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

fn deep_texts(depth: usize) -> [String; 5] {
    [
        nest("module {", "", "}", depth),
        nest("\"t.a\"() ({", "", "}) : () -> ()", depth),
        format!("\"t.a\"() : () -> ({})", nest("(", "i1", ") -> i1", depth)),
        format!("\"t.a\"() {{a = {}}} : () -> ()", nest("[{a = ", "1", "}]", depth / 2)),
        format!("\"t.a\"() : () -> () loc({})", nest("\"a\"(", "unknown", ")", depth)),
    ]
}

#[test]
fn nesting_past_spirvs_limits_is_read_and_written() {
    for text in deep_texts(1100) {
        round_trip(&parse(&Registry::new(), &text).unwrap());
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let dense = format!("#a = dense<{}> : tensor<1xi1>", nest("[", "1", "]", 200_000));
    for text in deep_texts(200_000).into_iter().chain([dense]) {
        let error = parse(&Registry::new(), &text).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(error.to_string().contains(&MAX_NESTING.to_string()));
    }
}

/// A module that holds `link` applied `levels` times, printed.
fn chain(levels: usize, start: Attr, link: fn(&mut Ir, Attr) -> Attr) -> String {
    let mut ir = Ir::new(&Registry::new());
    let attr = (0..levels).fold(start, |attr, _| link(&mut ir, attr));
    ir.set_attr(ir.root().unwrap(), "t.a", attr);
    assert!(ir.show_attr(attr).len() < 2000);
    round_trip(&ir)
}

#[test]
fn what_doubles_or_forms_a_chain_prints_through_aliases() {
    let doubling_type = |ir: &mut Ir, attr: Attr| ir.function_type(&[attr.as_type().unwrap(); 2], &[]).into();
    let long_type = |ir: &mut Ir, attr: Attr| ir.function_type(&[attr.as_type().unwrap()], &[]).into();
    assert!(chain(200, Type::BOOL.into(), doubling_type).len() < 200 * 400);
    assert!(chain(200, Attr::TRUE, |ir, attr| ir.array_attr(&[attr; 2])).len() < 200 * 400);
    assert!(chain(10_000, Type::BOOL.into(), long_type).len() < 10_000 * 20);
    assert!(chain(10_000, Attr::TRUE, |ir, attr| ir.array_attr(&[attr])).len() < 10_000 * 20);
    assert!(!chain(8, Type::BOOL.into(), doubling_type).contains('!'));
}

#[test]
fn the_text_of_deep_regions_grows_with_their_number() {
    let ir = parse(&Registry::new(), &nest("module {", "", "}", 2000)).unwrap();
    assert!(round_trip(&ir).len() < 2000 * 300);
}

#[test]
fn a_wide_type_with_many_uses_prints_through_an_alias() {
    let text = format!("!wide = ({}i1) -> ()\n{}", "i1, ".repeat(3000), "\"t.a\"() : () -> (!wide)\n".repeat(3000));
    assert!(round_trip(&parse(&Registry::new(), &text).unwrap()).len() < 3 * text.len());
}

#[test]
fn a_long_constant_with_many_uses_prints_through_an_alias() {
    let table = format!("dense<[{}2]> : tensor<1000xi32>", "1, ".repeat(999));
    let text = format!("#table = {table}\n{}", "\"t.a\"() {a = #table} : () -> ()\n".repeat(1000));
    assert!(round_trip(&parse(&Registry::new(), &text).unwrap()).len() < 3 * text.len());
}

#[test]
fn many_symbols_can_share_a_name() {
    let text: String =
        (0..3000).map(|n| format!("func.func private @f{n}() attributes {{debug_name = \"f\"}}\n")).collect();
    let ir = parse(&Registry::new(), &round_trip(&parse(&Registry::new(), &text).unwrap())).unwrap();
    assert_eq!(ir.collect::<func::Func>().into_iter().filter(|&function| ir.name(function) == Some("f")).count(), 3000);
}

#[test]
fn damaged_text_is_refused_with_a_place_or_round_trips() {
    let text = r#"!t = tensor<2x?xf32>
        #l = loc(fused<1>["é":1:2 to :3, callsite("a" at unknown)])
        func.func @f(%a: i32 {x = dense<[[1.5e3], [0x7E00]]> : tensor<2x1xf16>}) -> (i32 {y = array<i8: -1>}) {
          %b:2 = "t.b"(%a)[^c] <{s = @f::@"g\0A"}> ({ ^d(%e: !t): }) {o = #t.o<"é">} : (i32) -> (i32, !t.p<[]>) loc(#l)
        ^c:
          %f = call @f(%b#0) : (i32) -> i32
          return %f : i32
        }"#;
    let (registry, mut random) = (Registry::new(), fastrand::Rng::with_seed(3));
    round_trip(&parse(&registry, text).unwrap());
    let original: Vec<char> = text.chars().collect();
    for _ in 0..4000 {
        let (mut damaged, at) = (original.clone(), random.usize(..original.len()));
        match random.u8(..4) {
            0 => damaged.truncate(at),
            1 => drop(damaged.drain(at..original.len().min(at + random.usize(1..6)))),
            2 => damaged.insert(at, original[random.usize(..original.len())]),
            _ => damaged[at] = original[random.usize(..original.len())],
        }
        match parse(&registry, &String::from_iter(damaged)) {
            Ok(ir) => drop(round_trip(&ir)),
            Err(error) => assert!(error.diagnostics()[0].place().is_some(), "{error}"),
        }
    }
}
