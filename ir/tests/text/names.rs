//! Debug names, symbols, and the dictionaries of blocks.

use opsmith_ir::text::Case;
use opsmith_ir::{Ir, Registry, func};

use crate::{assert_stable, parse, round_trip};

#[test]
fn under_debug_names_the_names_in_the_text_are_kept() {
    let text = r#"module attributes {debug_names} {
      func.func @main(%count: i32 {t.flat}, %arg0: i32, %arg1: i32 {debug_name = "two words"}) {
      ^entry:
        %sum = "t.add"(%count, %arg0) : (i32, i32) -> i32
        %sum$0 = "t.add"(%sum, %sum) : (i32, i32) -> i32
        %arg7$1 = "t.def"() : () -> i32
        %a$5$2 = "t.def"() : () -> i32
        %0 = "t.def"() {debug_name = ["one", "other"]} : () -> i32
        "t.jump"()[^bb1, ^loop.body] : () -> ()
      ^bb1 {t.cold}:  // pred: ^entry
        return
      ^loop.body(%i: i32 {t.flat}):  // pred: ^entry
        return
      }
    }"#;
    assert_stable(&Registry::new(), text);
    let ir = parse(&Registry::new(), text).unwrap();
    let entry = ir.body_block(ir.collect::<func::Func>()[0]).unwrap();
    let names: Vec<_> = ir.ops(entry).map(|op| ir.name(op)).collect();
    assert_eq!(names, [Some("sum"), Some("sum"), Some("arg7"), Some("a$5"), Some("one"), None]);
    assert_eq!((ir.name(entry), ir.name(ir.arguments(entry)[1])), (Some("entry"), None));
}

#[test]
fn symbols_get_unique_names_and_keep_their_own() {
    let text: String = (0..7).map(|number| format!("func.func private @f{number}()\n")).collect();
    let mut ir = parse(&Registry::new(), &text).unwrap();
    let names = [Some("f"), Some("f"), Some("f_0"), None, Some("_0"), Some(""), Some("é\n\"")];
    for (function, name) in ir.collect::<func::Func>().into_iter().zip(names) {
        let name = name.map(|name| ir.string_attr(name));
        ir.set_attr(function, Ir::NAME, name);
    }
    let again = parse(&Registry::new(), &round_trip(&ir)).unwrap();
    let found: Vec<_> = again.collect::<func::Func>().into_iter().map(|function| again.name(function)).collect();
    assert_eq!(found, names);
}

#[test]
fn text_saved_on_windows_reads_the_same() {
    let clean = "// comment\nfunc.func @f(%a: i32) {\n  return // more\n}\n";
    let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n").replace(' ', "\t"));
    let print = |text: &str| parse(&Registry::new(), text).unwrap().to_string();
    assert_eq!(print(&saved), print(clean));
}

#[test]
fn expectations_must_match_diagnostics_both_ways() {
    let text = "// expected-error@below {{a type}}\r\n!a = 1\r\n// -----\r\n!a = 1 // expected-error-re {{exp{{.*}}'1'}}\r\n\
                // -----\r\n!a = 1\r\n// expected-error@above {{something else}}";
    let differences = |case: Case| {
        let mut options = opsmith_ir::text::ParseOptions::for_file("f");
        options.first_line = case.first_line;
        let found = Ir::parse_with(&Registry::new(), case.text, &options).err().unwrap();
        case.check_diagnostics("f", found.diagnostics()).err().map(|error| error.to_string()).unwrap_or_default()
    };
    let missed = "f:6:6: error: unexpected error: expected a type, found '1'\n\
                  f:7:4: error: expected error \"something else\" was not produced";
    assert_eq!(Case::split(text).into_iter().map(differences).collect::<Vec<_>>(), ["", "", missed]);
}
