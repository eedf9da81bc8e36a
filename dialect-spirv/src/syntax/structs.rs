//! Struct types: `!spirv.struct<Name#twin, (member: f32 [offset, Decoration=value], ...), Decoration>`.
//!
//! The name and the twin number are the struct's *head*. A struct refers to itself by its head alone.

use opsmith_ir::descriptor::AttrKind;
use opsmith_ir::parts::TWIN;
use opsmith_ir::text::{Declined, Parser, Printer, Style};
use opsmith_ir::{Attr, AttrData, Ir, NamedAttr, Type, TypeData, View};
use opsmith_lean::{Collection, Gather, LeanSet, sort_by_key};

use super::{Parsed, Printed, plain_number};
use crate::decoration::{DECORATION, ORDER, enumerant_of, key_of};
use crate::types::StructType;

const OFFSET: &str = "offset";

/// What the parser knows of the cycles that it is in the middle of.
#[derive(Default)]
struct Recursion {
    /// The heads of the structs whose bodies are being read.
    open: Vec<Attr>,
    /// The heads that have been referred to, and whose definitions are still to end.
    awaited: LeanSet<Attr>,
    /// The structs that may lead to one of those.
    leading: LeanSet<Type>,
    /// The heads that have been given a body as those of recursive structs.
    defined: LeanSet<Attr>,
}

pub(crate) fn parse(parser: &mut Parser<'_>) -> Parsed {
    parser.expect("<")?;
    let (position, head) = (parser.position(), parse_head(parser)?);
    let is_open = head != Attr::EMPTY && parser.state::<Recursion>().open.contains(&head);
    if head != Attr::EMPTY && parser.eat(">") {
        if !is_open && !parser.in_alias() {
            return Err(parser.error_at(position, "a struct with no body must stand inside the struct that it names"));
        }
        let ty = parser.finish_as_reference(head);
        if is_open || parser.ir().type_parameters(ty).is_empty() {
            parser.state::<Recursion>().awaited.insert(head);
        }
        return Ok(());
    }
    if is_open {
        let error = parser.error_at(position, "this struct is defined again inside itself");
        return Err(error.with_note("leave out the body to refer to it, or tell the two apart as in 'Name#1'"));
    }
    if head != Attr::EMPTY {
        parser.expect(",")?;
    }
    parser.state::<Recursion>().open.push(head);
    let (members, parameters) = parse_body(parser, head != Attr::EMPTY)?;
    parser.state::<Recursion>().open.pop();
    let ty = define(parser, head, &members, &parameters);
    parser.finish_as(ty.ok_or_else(|| parser.error_at(position, "a recursive struct of this name has another body"))?);
    Ok(())
}

/// The struct with this head and body. One that lies on a cycle is known by its head alone.
fn define(parser: &mut Parser<'_>, head: Attr, members: &[Type], parameters: &[Option<Attr>]) -> Option<Type> {
    let mut recursion = std::mem::take(parser.state::<Recursion>());
    let (ir, is_awaited) = (parser.ir(), recursion.awaited.remove(&head));
    let leads_on = |&member: &Type| {
        let reached = innermost(ir, member);
        recursion.leading.contains(&reached) || recursion.awaited.contains(&ir.type_attrs(reached))
    };
    let leads_on = !recursion.awaited.is_empty() && members.iter().any(leads_on);
    // One that only seems to be on a cycle here must be the type that it is wherever else it is spelled.
    let plain = TypeData::Dialect { descriptor: StructType::DESCRIPTOR, parameters, attrs: head };
    let is_known_by_head = is_awaited || recursion.defined.contains(&head) || leads_on && ir.find_type(plain).is_none();
    let declared = (is_known_by_head && head != Attr::EMPTY).then(|| ir.declare_type(StructType::DESCRIPTOR, head));
    let ty = match declared.filter(|&ty| ir.define_type(ty, parameters)) {
        None if is_awaited => return None,
        None => ir.intern_type(plain),
        Some(ty) => {
            recursion.defined.insert(head);
            ty
        }
    };
    if recursion.awaited.is_empty() {
        recursion.leading = LeanSet::new();
    } else if leads_on {
        recursion.leading.insert(ty);
    }
    *parser.state() = recursion;
    Some(ty)
}

/// What is left of `ty` without the pointers and arrays around it.
fn innermost(ir: &Ir, mut ty: Type) -> Type {
    while ir.cast_type::<StructType>(ty).is_none()
        && let Some(inner) = ir.type_parameters(ty).iter().find_map(|parameter| parameter.as_ref()?.as_type())
    {
        ty = inner;
    }
    ty
}

fn parse_head(parser: &mut Parser<'_>) -> Parsed<Attr> {
    let name = match () {
        _ if parser.at("(") || parser.at("#") => None,
        _ if parser.at("[") => Some(parser.attribute()?),
        _ => Some(parser.word_or_string()?),
    };
    let twin = if parser.eat("#") { Some(parser.integer()?) } else { None };
    let ir = parser.ir();
    let (head, twin) = (ir.with_entry(Attr::EMPTY, Ir::NAME, name), twin.map(|twin| ir.i32_attr(twin)));
    Ok(ir.with_entry(head, TWIN, twin))
}

fn parse_body(parser: &mut Parser<'_>, keeps_order: bool) -> Parsed<(Vec<Type>, [Option<Attr>; 3])> {
    let (mut members, mut dictionaries) = (Vec::new(), Vec::new());
    parser.list("(", ")", |parser| {
        let mut entries = Vec::new();
        if parser.look_ahead(|parser| parser.at_string() || parser.word().is_ok() && parser.at(":")) {
            let name = parser.word_or_string()?;
            add_entry(parser, &mut entries, Ir::NAME, name)?;
            parser.expect(":")?;
        }
        members.push(parser.ty()?);
        if parser.at("[") {
            let mut is_first = true;
            parser.list("[", "]", |parser| {
                if !(std::mem::take(&mut is_first) && parser.at_number()) {
                    return parse_decoration(parser, &mut entries);
                }
                let offset = parser.integer().map(|offset| parser.ir().i32_attr(offset))?;
                add_entry(parser, &mut entries, OFFSET, offset)
            })?;
        }
        dictionaries.push(dictionary(parser.ir(), entries, keeps_order));
        Ok(())
    })?;
    let mut decorations = Vec::new();
    while parser.eat(",") {
        parse_decoration(parser, &mut decorations)?;
    }
    parser.expect(">")?;
    let (ir, types) = (parser.ir(), members.iter().map(|&ty| ty.into()).gather::<Vec<Attr>>());
    Ok((
        members,
        [ir.array_attr(&types), ir.array_attr(&dictionaries), dictionary(ir, decorations, keeps_order)].map(Some),
    ))
}

fn dictionary(ir: &mut Ir, entries: Vec<NamedAttr>, keeps_order: bool) -> Attr {
    let mut numbers = Vec::new();
    for entry in &entries {
        if ir.as_str(entry.name) != Some(OFFSET) {
            numbers.add_all(number_of(ir, entry));
        }
    }
    let dictionary = ir.dictionary(entries);
    if !keeps_order || numbers.is_sorted() {
        return dictionary;
    }
    let numbers: Vec<Attr> = numbers.into_iter().map(|number| ir.i32_attr(number)).gather();
    let order = ir.array_attr(&numbers);
    ir.with_entry(dictionary, ORDER, Some(order))
}

/// The number of the decoration that an entry gives.
fn number_of(ir: &Ir, entry: &NamedAttr) -> Option<u32> {
    Some(enumerant_of(ir, ir.as_str(entry.name)?)?.value())
}

/// Takes `Decoration`, `Decoration=value`, or a dictionary of what is no decoration.
fn parse_decoration(parser: &mut Parser<'_>, entries: &mut Vec<NamedAttr>) -> Parsed {
    if parser.at("{") {
        let others = parser.dictionary()?;
        entries.extend(parser.ir().entries(others));
        return Ok(());
    }
    let (position, number) = (parser.position(), parser.enumerant(DECORATION, Style::Bare)?);
    let key = key_of(parser.ir(), number).ok_or_else(|| parser.error_at(position, "no decoration has this number"))?;
    let parameters = parser.ir().registry().enumerant(DECORATION, number).map_or(&[][..], |known| known.parameters());
    let value = if !parser.eat("=") {
        Attr::UNIT
    } else if parameters.first().is_some_and(|first| first.kind == AttrKind::Value) && !parser.at("[") {
        parser.constant()?.into()
    } else {
        let value = parser.attribute()?;
        // A bare number is read as 64 bits wide, and a decoration holds 32.
        let number = parser.ir().as_signed(value).filter(|number| (i32::MIN.into()..=u32::MAX.into()).contains(number));
        number.map_or(value, |number| parser.ir().i32_attr(number as u32))
    };
    add_entry(parser, entries, &key, value)
}

fn add_entry(parser: &mut Parser<'_>, entries: &mut Vec<NamedAttr>, key: &str, value: Attr) -> Parsed {
    let name = parser.ir().string_attr(key);
    match entries.iter().find(|entry| entry.name == name) {
        Some(entry) if entry.value == value => {}
        Some(_) => return Err(parser.error("a decoration is given twice; give it once, with an array of its values")),
        None => entries.push(NamedAttr { name, value }),
    }
    Ok(())
}

pub(crate) fn print(printer: &mut Printer<'_>) -> Printed {
    let (ir, ty) = (printer.ir(), printer.this_type());
    let &[Some(members), Some(dictionaries), Some(decorations)] = ir.type_parameters(ty) else { return Err(Declined) };
    let (members, dictionaries) = ir.as_array(members).zip(ir.as_array(dictionaries)).ok_or(Declined)?;
    if members.len() != dictionaries.len() {
        return Err(Declined);
    }
    let has_head = print_head(printer.text("<"), ir.type_attrs(ty))?;
    if !(has_head && ir.is_declared_type(ty) && printer.is_reference(ty)) {
        printer.text(if has_head { ", (" } else { "(" });
        for (position, (member, &dictionary)) in members.iter().zip(dictionaries).enumerate() {
            print_member(
                printer.text(if position == 0 { "" } else { ", " }),
                member.as_type().ok_or(Declined)?,
                dictionary,
            );
        }
        print_decorations(printer.text(")"), ir.entries(decorations).to_vec(), ", ");
    }
    printer.skip_attributes().text(">");
    Ok(())
}

/// Says whether there was one.
fn print_head(printer: &mut Printer<'_>, head: Attr) -> Result<bool, Declined> {
    let ir = printer.ir();
    let (name, twin) = (ir.entry(head, Ir::NAME), ir.entry(head, TWIN).and_then(|twin| plain_number(ir, twin)));
    if ir.entries(head).len() != usize::from(name.is_some()) + usize::from(twin.is_some()) {
        return Err(Declined);
    }
    match name.map(|name| (name, ir.attr_data(name))) {
        Some((_, AttrData::String(text))) => _ = printer.word_or_string(text),
        Some((name, AttrData::Bytes(_) | AttrData::Array(_))) => _ = printer.attribute(name),
        Some(_) => return Err(Declined),
        None => {}
    }
    if let Some(twin) = twin {
        printer.text("#").integer(twin);
    }
    Ok(head != Attr::EMPTY)
}

fn print_member(printer: &mut Printer<'_>, ty: Type, dictionary: Attr) {
    let ir = printer.ir();
    let mut entries = ir.entries(dictionary).to_vec();
    if let Some(name) = ir.entry(dictionary, Ir::NAME).and_then(|name| ir.as_str(name)) {
        entries.retain(|entry| ir.as_str(entry.name) != Some(Ir::NAME));
        printer.word_or_string(name).text(": ");
    }
    printer.ty(ty);
    if entries.is_empty() {
        return;
    }
    printer.text(" [");
    let offset = ir.entry(dictionary, OFFSET).and_then(|offset| plain_number(ir, offset));
    if let Some(offset) = offset {
        entries.retain(|entry| ir.as_str(entry.name) != Some(OFFSET));
        printer.integer(offset);
    }
    print_decorations(printer, entries, if offset.is_some() { ", " } else { "" });
    printer.text("]");
}

/// Writes `before` and the decorations, unless there are none.
fn print_decorations(printer: &mut Printer<'_>, mut entries: Vec<NamedAttr>, before: &str) {
    let ir = printer.ir();
    let order = entries.iter().position(|entry| ir.as_str(entry.name) == Some(ORDER));
    let order = order.and_then(|at| ir.as_array(entries.remove(at).value)).unwrap_or_default();
    sort_by_key(&mut entries, |entry| {
        let number = number_of(ir, entry);
        (order.iter().position(|&listed| plain_number(ir, listed) == number).unwrap_or(order.len()), number)
    });
    printer.text(if entries.is_empty() { "" } else { before }).list(entries, |printer, entry| {
        let Some(number) = number_of(ir, &entry) else {
            let name = ir.as_str(entry.name).unwrap_or_default();
            printer.text("{").word_or_string(name).text(" = ").attribute(entry.value).text("}");
            return;
        };
        printer.enumerant(DECORATION, number, Style::Bare);
        match ir.attr_data(entry.value) {
            AttrData::Unit => printer,
            AttrData::Int { ty: Type::I32, bits } => printer.text("=").bits(Type::I32, bits),
            AttrData::Value(value) => printer.text("=").constant(value),
            _ => printer.text("=").attribute(entry.value),
        };
    });
}
