use crate::{Layer, Specs};

/// The mistakes reported for an op with a field of each sort, as "text pointed at: message".
fn mistakes(format: &str) -> Vec<String> {
    let spec = r#"format_version = 1
        dialect = "t"
        [op.A]
        operands = [
            { name = "a", kind = "Value" },
            { name = "b", kind = "Value", quantifier = "?" },
            { name = "c", kind = "Value", quantifier = "*" },
            { name = "n", kind = "I32", quantifier = "?" },
        ]
        results = [{ name = "r" }]
        regions = [{ name = "body" }]
        rules = ["type(r) == type(a)", "type(b) == type(a)", "type(c) == type(a)"]"#;
    let mut specs = Specs::new();
    specs.add_toml("t.toml", spec, Layer::Authored);
    let mut definition = specs.check().unwrap().definitions.remove(0);
    let origin = crate::Origin { source: 0, start: 0, end: format.len() as u32 };
    definition.source.format = Some(crate::Spanned { value: format.to_owned(), origin });
    let mut errors = Vec::new();
    assert_eq!(super::compile(&definition, &mut errors).is_some(), errors.is_empty());
    let describe = |error: &crate::SpecError| {
        format!("{}: {}", &format[error.origin.start as usize..error.origin.end as usize], error.message)
    };
    errors.iter().map(describe).collect()
}

#[test]
fn accepts_unambiguous_formats() {
    for format in [
        "$a $body attr-dict `:` type($a)",
        "$a (`(` $b^ `)`)? `:` type($r) attr-dict-with-keyword $body",
        "$a (`,` $b^ (`,` $n^)?)? `[` $c `]` $body attr-dict `:` type($a) (`,` type($b)^)? (`,` type($c^))?",
        "$a oilist(`with` $b | `times` $n | `and` $c) regions attr-dict `:` functional-type(operands, results)",
        "$a (`with` $b^):(`alone`)? $body custom<crate::Hook>($c, ref($a), type($a)) attr-dict",
    ] {
        assert_eq!(mistakes(format), [""; 0], "{format}");
    }
}

#[test]
fn refuses_each_mistake_at_its_place() {
    for (format, expected) in [
        ("$a attr-dict $body `:` type($a)", "attr-dict: the format is ambiguous: `{`"),
        ("$a (`,` $b^)? (`,` $n^)? $body attr-dict `:` type($a)", "(`,` $b^)?: the format is ambiguous: `,`"),
        ("$c `,` $a $body attr-dict `:` type($a)", "$c: the format is ambiguous: `,` and a value"),
        ("$b $a $body attr-dict `:` type($a)", "$b: the format is ambiguous: a value"),
        ("$a $n $body attr-dict `:` type($a)", "$n: the optional attribute `n`"),
        ("$a (`x` $b)? $body attr-dict `:` type($a)", "(`x` $b)?: this optional group has no anchor"),
        ("(`x` $a^)? $body attr-dict `:` type($a)", "$a: this anchor is always there"),
        ("(`x` $b^ $a)? $body attr-dict `:` type($a)", "$a: `a` is required"),
        ("$a $a $body attr-dict `:` type($a)", "$a: `a` appears twice"),
        ("$aa $body attr-dict `:` type($a)", "$aa: `A` has no field `aa`"),
        ("$a, $b", ",: expected a literal"),
        ("$a `: type($a)", "`: type($a): this literal has no closing backquote"),
        ("$a atr-dict", "atr-dict: `atr-dict` is not a directive"),
        ("$a attr-dict `:` type($a)", "$a attr-dict `:` type($a): the format leaves out `body`"),
        ("$a $body attr-dict", "$a $body attr-dict: the type of `a` is not printed"),
        ("$a $body `:` type($a)", "$a $body `:` type($a): the format has no place for attributes"),
    ] {
        let found = mistakes(format);
        assert!(found.first().is_some_and(|first| first.starts_with(expected)), "{format}: {found:?}");
    }
}

#[test]
fn refuses_deep_nesting() {
    assert!(mistakes(&"(".repeat(200_000))[0].contains("nests more than 32 deep"));
}
