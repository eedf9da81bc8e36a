//! Describes checked specs in Markdown. The same text is the rustdoc of generated code, a reference page and what
//! `opsmith show` prints.

#[cfg(feature = "pages")]
mod json;
#[cfg(feature = "pages")]
mod pages;

use opsmith_lean::Gather;
use opsmith_op_defs::model::{
    Argument, AttrKind, Attribute, Availability, Behavior, CapabilityRef, Category, Definition, Dialect, Enum,
    Enumerant, Field, Quantifier, Spelling,
};

#[cfg(feature = "pages")]
pub use self::{json::json, pages::pages};

/// An op, a type or an attribute: its summary, instruction, syntax, fields, traits and rules.
pub fn definition_text(dialect: &Dialect, definition: &Definition) -> String {
    let mut out = String::with_capacity(512);
    let noun = ["op", "type", "attribute"][definition.category as usize];
    if definition.summary.is_empty() {
        out.extend(["The ", noun, " `", &definition.mnemonic, "`."]);
    } else {
        push_prose(&mut out, &definition.summary);
    }
    if let Some(encoding) = &definition.encoding {
        out += &match definition.set {
            Some(set) => {
                format!(
                    "\n\n`{}`, instruction {} of {}.",
                    encoding.name,
                    encoding.opcode,
                    code(&dialect.sets[set].import)
                )
            }
            None => format!("\n\n`{}`, opcode {}.", encoding.name, encoding.opcode),
        };
        push_names(&mut out, " Also called ", &encoding.aliases, ", ");
        push_availability(&mut out, &encoding.availability, false);
    }
    if definition.structure {
        out += "\n\nIt gives a module its structure, so it has no op or text of its own.";
    } else {
        push_block(&mut out, "text", &syntax(definition));
    }
    let mut separator = "\n";
    for (field, role) in fields(definition) {
        out += std::mem::take(&mut separator);
        push_field(&mut out, field, &role);
    }
    push_names(&mut out, "\n\nTraits: ", &definition.rules.traits, ", ");
    let mut heading = "\n\nRules:\n";
    for check in &definition.rules.logic.checks {
        out.extend([std::mem::take(&mut heading), "\n- "]);
        push_prose(&mut out, &check.words);
    }
    if definition.hooks.verify.is_some() {
        out += "\n\nA hook checks more.";
    }
    push_behavior(&mut out, &definition.behavior);
    if let Some(example) = &definition.example {
        out += "\n\nExample:";
        push_block(&mut out, "mlir", example.trim());
    }
    without_direction_marks(out)
}

fn push_behavior(out: &mut String, behavior: &Behavior) {
    let Behavior { value, undefined_when, update, identity, effects, rewrites } = behavior;
    let line = |text: &str| code(&text.split_whitespace().gather::<Vec<_>>().join(" "));
    for (lead, text) in
        [("Value", value), ("Undefined when", undefined_when), ("Update", update), ("Identity", identity)]
    {
        text.iter().for_each(|text| out.extend(["\n\n", lead, ": ", &line(&text.value)]));
    }
    if let Some(effects) = effects {
        let each: Vec<_> = effects.value.iter().map(|effect| line(&effect.value)).gather();
        out.extend(["\n\nEffects: ", &if each.is_empty() { "none".to_owned() } else { each.join(", ") }]);
    }
    let mut heading = "\n\nRewrites:\n";
    for rewrite in rewrites {
        out.extend([std::mem::take(&mut heading), "\n- ", &line(&rewrite.value)]);
    }
}

/// An enum or a mask, without its enumerants.
pub fn enum_text(it: &Enum) -> String {
    if it.summary.is_empty() {
        return format!("The {} `{}`.", if it.is_mask { "mask" } else { "enum" }, it.name);
    }
    let mut out = String::new();
    push_prose(&mut out, &it.summary);
    without_direction_marks(out)
}

/// An enumerant of the enum called `owner`: its value, other spellings, availability and parameters.
pub fn enumerant_text(owner: &str, is_mask: bool, enumerant: &Enumerant) -> String {
    let mut out = String::with_capacity(128);
    if !enumerant.summary.is_empty() {
        push_prose(&mut out, &enumerant.summary);
        out += "\n\n";
    }
    let (text, value) = (code(&enumerant.text), enumerant.value);
    out += &if is_mask { format!("{text}, value {value:#x}.") } else { format!("{text}, value {value}.") };
    push_names(&mut out, " Also called ", &enumerant.aliases, ", ");
    if let Some(availability) = &enumerant.availability {
        push_availability(&mut out, availability, owner == "Capability");
    }
    let traits: Vec<_> = enumerant.traits.iter().map(|name| name.value.clone()).gather();
    push_names(&mut out, "\n\nTraits: ", &traits, ", ");
    let mut separator = "\n";
    for parameter in &enumerant.parameters {
        out += std::mem::take(&mut separator);
        push_field(&mut out, &parameter.field, &kind_in_words(&parameter.kind));
    }
    without_direction_marks(out)
}

/// rustc refuses a comment with the characters that can make source code read as something else.
fn without_direction_marks(text: String) -> String {
    if text.is_ascii() {
        text
    } else {
        text.replace(|c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), "")
    }
}

/// The name that a spec calls a capability by.
pub fn capability_name(capability: &CapabilityRef) -> &str {
    match capability {
        CapabilityRef::Known { name, .. } | CapabilityRef::Path(name) => name,
    }
}

/// The short form, if there is a format for it, and the long form.
fn syntax(definition: &Definition) -> String {
    let sigil = ["", "!", "#"][definition.category as usize];
    let name = [sigil, &definition.mnemonic].concat();
    let format = definition.source.format.as_ref().map(|format| [&name, " ", format.value.trim()].concat());
    let variable = |prefix: &str, field: &Field| {
        let quantifier = ["", "?", "..."][field.quantifier as usize];
        [prefix, &field.name, quantifier].concat()
    };
    let group = |open: &str, items: Vec<String>, close: &str| {
        if items.is_empty() { String::new() } else { [open, &items.join(", "), close].concat() }
    };
    let attributes = || definition.attributes.iter().map(|it| variable("$", &it.field)).gather();
    if definition.category != Category::Op {
        let is_by_hand = definition.hooks.parse.is_some();
        return format.unwrap_or_else(|| if is_by_hand { name + "..." } else { name + &group("<", attributes(), ">") });
    }
    let operands: Vec<_> = definition.operands.iter().map(|it| variable("$", &it.field)).gather();
    let long_form: [&str; _] = [
        &name,
        "(",
        &operands.join(", "),
        ")",
        &group("[", definition.successors.iter().map(|it| variable("$", it)).gather(), "]"),
        &group(" {", attributes(), "}"),
        if operands.is_empty() { " : ()" } else { " : (types)" },
        if definition.results.is_empty() { " -> ()" } else { " -> type" },
        &group(" (", definition.regions.iter().map(|it| variable("$", it)).gather(), ")"),
    ];
    format.map_or_else(String::new, |format| format + "\n") + &long_form.concat()
}

/// Every field with its role in words: the arguments in order, then results and regions.
fn fields(definition: &Definition) -> Vec<(&Field, String)> {
    let operand = |index: usize| {
        let operand = &definition.operands[index];
        let role = match &operand.spelling {
            Spelling::Value => "value".to_owned(),
            Spelling::Symbol => "symbol".to_owned(),
            Spelling::String => "string, as a value".to_owned(),
            Spelling::Enum(it) => ["`", &it.name, "`, as a value"].concat(),
        };
        (&operand.field, role)
    };
    let attribute = |index: usize| {
        let Attribute { field, kind, .. } = &definition.attributes[index];
        (field, kind_in_words(kind))
    };
    let mut fields = Vec::new();
    for argument in &definition.arguments {
        match *argument {
            Argument::Operand(index) => fields.push(operand(index)),
            Argument::Attribute(index) => fields.push(attribute(index)),
            Argument::Successor(index) => fields.push((&definition.successors[index], "successor".to_owned())),
            Argument::Parameterized { attribute: index, literals, ids } => fields.extend([
                attribute(index),
                (&definition.attributes[literals].field, "its literal parameters".to_owned()),
                (&definition.operands[ids].field, "its parameters that are values".to_owned()),
            ]),
        }
    }
    fields.extend(definition.results.iter().map(|field| (field, "result".to_owned())));
    fields.extend(definition.regions.iter().map(|field| (field, "region".to_owned())));
    fields
}

fn kind_in_words(kind: &AttrKind) -> String {
    match kind {
        AttrKind::Any => "attribute".to_owned(),
        AttrKind::Unit => "flag".to_owned(),
        AttrKind::Bool => "boolean".to_owned(),
        AttrKind::Integer(width) => format!("{width}-bit integer"),
        AttrKind::Float(width) => format!("{width}-bit float"),
        AttrKind::String => "string".to_owned(),
        AttrKind::Type => "type".to_owned(),
        AttrKind::Value => "value".to_owned(),
        AttrKind::Id => "type or value".to_owned(),
        AttrKind::Block => "block".to_owned(),
        AttrKind::Enum(it) => ["`", &it.name, "`"].concat(),
    }
}

fn push_field(out: &mut String, field: &Field, role: &str) {
    out.extend(["\n- `", &field.name, "`"]);
    field.aliases.iter().for_each(|alias| out.extend([" or `", alias, "`"]));
    let quantifier = match field.quantifier {
        Quantifier::One => "",
        Quantifier::Optional => ", optional",
        Quantifier::Variadic => ", any number",
    };
    out.extend([": ", role, quantifier]);
    if !field.summary.is_empty() {
        *out += ". ";
        push_prose(out, &field.summary);
    }
}

fn push_availability(out: &mut String, availability: &Availability, is_capability: bool) {
    let Availability { min_version, last_version, capabilities, extensions, provisional, .. } = availability;
    match (min_version, extensions.is_empty()) {
        (Some((major, minor)), true) => *out += &format!(" Since SPIR-V {major}.{minor}."),
        (Some((major, minor)), false) => {
            push_names(out, &format!(" Since SPIR-V {major}.{minor}, or with "), extensions, " or ");
        }
        (None, true) => *out += " In no core version.",
        (None, false) => push_names(out, " Needs the extension ", extensions, " or "),
    }
    if let Some((major, minor)) = last_version {
        *out += &format!(" Removed after SPIR-V {major}.{minor}.");
    }
    let capabilities: Vec<_> = capabilities.iter().map(|it| capability_name(it).to_owned()).gather();
    let (lead, separator) = if is_capability { (" Implies ", " and ") } else { (" Needs the capability ", " or ") };
    push_names(out, lead, &capabilities, separator);
    push_names(out, " Needs no capability with ", &availability.waived_by, " or ");
    let models: Vec<_> = availability.models.iter().map(|(name, _)| name.clone()).gather();
    push_names(out, " Only for the execution model ", &models, " or ");
    push_names(out, " Not supported by ", &availability.unsupported_in, " or ");
    let sometimes = availability.needs.iter().flat_map(|need| &need.capabilities);
    let sometimes: Vec<_> = sometimes.map(|it| capability_name(it).to_owned()).gather();
    push_names(out, " Some uses also need ", &sometimes, " or ");
    if *provisional {
        *out += " Provisional.";
    }
}

/// A sentence that lists names, unless there are none.
fn push_names(out: &mut String, lead: &str, names: &[String], separator: &str) {
    for (index, name) in names.iter().enumerate() {
        out.extend([if index == 0 { lead } else { separator }, &code(name)]);
    }
    if !names.is_empty() {
        out.push('.');
    }
}

/// A run of backticks that `text` does not hold, of at least `least`.
fn fence(text: &str, least: usize) -> String {
    let (mut run, mut length) = (0, least);
    for &byte in text.as_bytes() {
        run = if byte == b'`' { run + 1 } else { 0 };
        if run >= length {
            length = run + 1;
        }
    }
    "`".repeat(length)
}

fn push_block(out: &mut String, language: &str, text: &str) {
    let fence = fence(text, 3);
    out.extend(["\n\n", &fence, language, "\n", &text.replace('\r', ""), "\n", &fence]);
}

/// Any text as a code span.
fn code(text: &str) -> String {
    if text.bytes().all(|byte| byte > b'`' || (b' '..b'`').contains(&byte)) {
        return ["`", text, "`"].concat();
    }
    let fence = fence(text, 1);
    [&fence, " ", &text.replace(char::is_control, " "), " ", &fence].concat()
}

/// Adds text as one line in which only code spans are markup, so that it can start no link, tag or doctest.
fn push_prose(out: &mut String, text: &str) {
    let mut rest = text.trim();
    if rest.starts_with(['#', '-', '+', '=']) {
        out.push('\\');
    }
    // Slices are copied whole, since this runs unoptimized in macros for every rule of every op.
    let (mut index, mut span_end) = (0, 0);
    while let Some(&byte) = rest.as_bytes().get(index) {
        let escape = match byte {
            ..b' ' => " ",
            _ if index < span_end => "",
            b'`' => match rest[index + 1..].find('`') {
                Some(length @ 1..) if !rest[index + length + 2..].starts_with('`') => {
                    span_end = index + length + 2;
                    ""
                }
                _ => "\\",
            },
            b'\\' | b'*' | b'[' | b']' | b'<' | b'>' | b'&' | b'|' | b'~' => "\\",
            b'_' if index == 0 || !rest.as_bytes()[index - 1].is_ascii_alphanumeric() => "\\",
            _ => "",
        };
        index += 1;
        if !escape.is_empty() {
            out.extend([&rest[..index - 1], escape, if byte < b' ' { "" } else { &rest[index - 1..index] }]);
            (rest, span_end, index) = (&rest[index..], span_end.saturating_sub(index), 0);
        }
    }
    out.push_str(rest);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_stays_text() {
        for (text, expected) in [
            ("Adds `a[0] * b` to x_y.", "Adds `a[0] * b` to x_y."),
            ("<script> [a](b) *é*", "\\<script\\> \\[a\\](b) \\*é\\*"),
            ("One.\n```\npanic!()\n```", "One. \\`\\`\\` panic!() \\`\\`\\`"),
            ("# `a\nb` `open", "\\# `a b` \\`open"),
        ] {
            let mut out = String::new();
            push_prose(&mut out, text);
            assert_eq!(out, expected);
        }
    }

    #[test]
    fn code_outlasts_its_own_backticks() {
        assert_eq!(code("a`b\n"), "`` a`b  ``");
        assert_eq!(fence("x ```` y", 3), "`````");
    }
}
