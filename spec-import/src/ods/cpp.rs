//! Takes apart the small C++ expressions that ODS builds its predicates from.

/// `text` without spaces and without the namespaces of MLIR and LLVM.
pub(super) fn normal(text: &str) -> String {
    let mut text: String = text.split_whitespace().collect();
    for namespace in ["::mlir::", "::llvm::", "mlir::", "llvm::"] {
        text = text.replace(namespace, "");
    }
    text
}

/// Where the bracket that `text` ends with opens.
fn opening(text: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, byte) in text.strip_suffix(')')?.bytes().enumerate().rev() {
        match byte {
            b'(' if depth == 0 => return Some(at),
            b'(' => depth -= 1,
            b')' => depth += 1,
            _ => {}
        }
    }
    None
}

/// `text` without the parentheses around all of it, and without a leading `::`.
pub(super) fn unwrapped(mut text: &str) -> &str {
    while opening(text) == Some(0) {
        text = &text[1..text.len() - 1];
    }
    text.trim_start_matches("::")
}

/// What is called and its arguments, if `text` ends with a call: `a.f(b)` gives `a.f` and `b`.
pub(super) fn call(text: &str) -> Option<(&str, &str)> {
    opening(text).map(|at| (&text[..at], &text[at + 1..text.len() - 1]))
}

/// The receiver, the name and the arguments of a method's call.
pub(super) fn method(text: &str) -> Option<(&str, &str, &str)> {
    let (callee, arguments) = call(text)?;
    let (receiver, name) = callee.rsplit_once('.')?;
    Some((receiver, name, arguments))
}

/// The classes and the argument of `function<A,B>(x)`.
pub(super) fn templated<'a>(text: &'a str, function: &str) -> Option<(&'a str, &'a str)> {
    let (callee, argument) = call(text)?;
    let classes = callee.strip_prefix(function)?.strip_prefix('<')?.strip_suffix('>')?;
    (!classes.contains(['(', '<'])).then_some((classes, argument))
}

/// The parts of `text` between the `operator`s that stand in no brackets.
pub(super) fn split<'a>(text: &'a str, operator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            _ if depth == 0 && at >= start && text.as_bytes()[at..].starts_with(operator.as_bytes()) => {
                parts.push(&text[start..at]);
                start = at + operator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

/// Whether `name`, as code in `namespace` writes it, can mean the class `full`.
pub(super) fn names(name: &str, namespace: &str, full: &str) -> bool {
    let (name, full) = (name.trim_start_matches("::"), normal(full));
    full.trim_start_matches("::") == name || full == normal(&format!("{namespace}::{name}"))
}

/// Whether `text` is a number that is not negative, and that specs write alike.
pub(super) fn is_number(text: &str) -> bool {
    text.parse::<u32>().is_ok_and(|number| number.to_string() == text)
}
