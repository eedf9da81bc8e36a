//! Several threads give what one gives.

use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, thread};

use opsmith_ir::text::{ParseOptions, PrintOptions};
use opsmith_ir::{Ir, Registry};

static JOBS: AtomicUsize = AtomicUsize::new(0);

fn threaded() -> Registry {
    Registry::new().with_workers(|job| {
        JOBS.fetch_add(1, Ordering::Relaxed);
        thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(job)));
    })
}

/// 700 functions of 31 ops, and a module in the last. `change` edits the text of each.
fn program(change: impl Fn(usize, String) -> String) -> String {
    let function = |number: usize| {
        let mut text = format!("func.func @f{number}(%v0: i32) -> i32 {{\n");
        (0..30).for_each(|op| _ = writeln!(text, "%v{} = call @f{op}(%v{op}) : (i32) -> i32", op + 1));
        let inner = if number == 699 { "builtin.module { func.func @inner() { return } }\n" } else { "" };
        change(number, text + inner + "return %v30 : i32\n}\n")
    };
    (0..700).map(function).collect()
}

#[test]
fn the_text_is_the_same() {
    let text = program(|_, text| text);
    let [alone, shared] = [Registry::new(), threaded()].map(|registry| Ir::parse(&registry, &text).unwrap());
    let mut options = PrintOptions::default();
    for all in [false, true] {
        (options.generic, options.locations) = (all, all);
        let jobs = JOBS.load(Ordering::Relaxed);
        assert!(alone.to_text(&options) == shared.to_text(&options));
        assert!(JOBS.load(Ordering::Relaxed) > jobs);
    }
    let full = shared.write_text(&mut &mut [0; 100_000][..], &options);
    assert_eq!(full.unwrap_err().kind(), io::ErrorKind::WriteZero);
}

#[test]
fn names_are_the_same() {
    let named = |_, text: String| text.replace("%v1", "%sum").replace("%v2", "%sum$");
    let with_debug_names = format!("module attributes {{debug_names}} {{ {} }}", program(named));
    // These stand in no table of their own, so the names that they take depend on the functions before them.
    let with_inner_symbols = program(|number, text| {
        let twin = format!("func.func private @t{number}() attributes {{debug_name = \"twin\"}}\nreturn %v30");
        text.replace("return %v30", &twin)
    });
    for (text, sign) in [(with_debug_names, "%sum0"), (with_inner_symbols, "@twin_0")] {
        let mut options = ParseOptions::default();
        options.verify = false;
        let print = |registry| Ir::parse_with(&registry, &text, &options).unwrap().to_string();
        let [alone, shared] = [Registry::new(), threaded()].map(print);
        assert!(alone == shared && alone.contains(sign));
    }
}

#[test]
fn the_faults_are_the_same() {
    // The walk finds the first two, and a hook the last.
    let faults = [
        (350, "call @f7(%v7)", "call @f7(%v9)"),
        (699, "{ return }", "{ return\nreturn }"),
        (500, "return %v30 : i32", "return"),
    ];
    for (place, good, bad) in faults {
        let text = program(|number, text| if number == place { text.replace(good, bad) } else { text });
        let error = |registry| Ir::parse(&registry, &text).err().expect("it has a fault").to_string();
        assert_eq!(error(Registry::new()), error(threaded()));
    }
}
