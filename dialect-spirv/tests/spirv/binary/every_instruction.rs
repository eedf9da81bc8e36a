//! An instance of every instruction, with its optional operands absent and present, through binary and text.

use opsmith_spirv::attrs::VceAttr;
use opsmith_spirv::enums::Version;
use opsmith_spirv::ir::descriptor::{Argument, AttrKind, Category, Quantifier};
use opsmith_spirv::ir::{Attr, AttrData, Descriptor, Draft, Ir, Location, Op, Registry, Type, TypeData, View};
use opsmith_spirv::{Instruction, Module, SpirvRegistry, ops};

use super::{bytes_of, cases, count};
use crate::instances::{Generator, Instance, Optional};
use crate::peers;

fn instruction(descriptor: &Descriptor) -> Option<&'static Instruction> {
    descriptor.payload::<Instruction>().filter(|instruction| instruction.opcode().is_some())
}

/// Every op that is one instruction, and again if it has optional fields.
fn instances() -> impl Iterator<Item = (Module, Op)> {
    let mut generator = Generator::new(&Registry::spirv(), 7);
    let ops = generator.ops().into_iter().filter(|op| instruction(op).is_some());
    let has_options = |op: &Descriptor| {
        let fields = op.operands().iter().map(|field| field.quantifier);
        let fields = fields.chain(op.attributes().iter().map(|field| field.quantifier));
        fields.chain(op.results().iter().map(|field| field.quantifier)).any(|how_many| how_many != Quantifier::One)
    };
    let both = ops.flat_map(|op| [(op, Optional::Absent), (op, Optional::Present)]);
    both.filter(move |&(op, optional)| optional == Optional::Absent || has_options(op)).map(move |(op, optional)| {
        let Instance { mut ir, op } = generator.valid(op, optional).unwrap();
        complete(&mut ir, op);
        (Module::from_ir(ir).unwrap(), op)
    })
}

/// Adds what a binary needs and the op-level verifier does not ask for.
fn complete(ir: &mut Ir, op: Op) {
    let parameters = &[Some(ir.enum_attr(Version::V1_6)), Some(ir.array_attr(&[])), Some(ir.array_attr(&[]))];
    let triple = ir.intern_attr(AttrData::Dialect { descriptor: VceAttr::DESCRIPTOR, parameters });
    ir.set_property(ir.root().unwrap(), ops::ModuleOp::DESCRIPTOR.attribute_index("vce_triple").unwrap(), triple);
    if ir.is::<ops::ExtInst>(op) {
        let set = ir.string_attr("NonSemantic.Unknown");
        ir.set_property(op, 0, set);
    }
    // An unnamed one of these would be read as an interned constant.
    if ir.is::<ops::Undef>(op) {
        ir.set_name(op, "kept");
    }
}

/// An op's kind, attributes and types, and its operands' types and constants. `ui32` is `i32` in a binary.
fn describe(ir: &Ir, op: Op) -> String {
    let value = |&value: &_| {
        let number = ir.constant_bits(value).map(|bits| format!("{bits} : ")).unwrap_or_default();
        number + &ir.show_type(ir.value_type(value))
    };
    let attribute =
        |attr: Option<Attr>| attr.map(|attr| if attr.as_block().is_some() { "^".into() } else { ir.show_attr(attr) });
    let fields =
        (0..ir.descriptor(op).operands().len()).map(|field| ir.operand_field(op, field).iter().map(value).collect());
    let (fields, results): (Vec<Vec<String>>, Vec<String>) =
        (fields.collect(), ir.results(op).iter().map(value).collect());
    let mut attributes: Vec<_> = ir.properties(op).map(attribute).collect();
    if ir.is::<ops::EntryPoint>(op) || ir.is::<ops::GraphEntryPointARM>(op) {
        attributes.pop();
    }
    attributes.iter_mut().for_each(|attr| *attr = attr.take().filter(|attr| attr != "[]"));
    format!("{:?} {fields:?} {attributes:?} {results:?} {}", ir.descriptor(op), ir.successors(op).len())
        .replace("ui", "i")
}

/// How many operands `spirv-dis` shows for `op`, after its result type.
fn operand_count(ir: &Ir, op: Op) -> usize {
    let descriptor = ir.descriptor(op);
    let items = |field: usize, is_list: bool| match ir.property(op, field).map(|attr| ir.attr_data(attr)) {
        Some(AttrData::Array(items)) if is_list => items.len(),
        Some(AttrData::Dense { .. }) => ir.successors(op).len() - 1,
        attr => usize::from(attr.is_some()),
    };
    let of_argument = |&argument: &Argument| match argument {
        Argument::Attribute(field) if descriptor.attributes()[field].name == "name" => 1.max(items(field, false)),
        Argument::Attribute(field) => items(field, descriptor.attributes()[field].quantifier == Quantifier::Variadic),
        Argument::Parameterized { attribute, literals, .. } => items(attribute, false) + items(literals, true),
        _ => 0,
    };
    descriptor.arguments().iter().map(of_argument).sum::<usize>()
        + ir.field_operands(op).len()
        + ir.successors(op).len()
        // Its storage class is a word in the binary, and part of the result's type in the IR.
        + usize::from(ir.is::<ops::GenericCastToPtrExplicit>(op))
}

#[test]
fn every_op_comes_back_from_binary_and_text_and_is_what_spirv_dis_sees() {
    let (registry, mut faults, mut has_peer, mut total) = (Registry::spirv(), Vec::new(), true, 0);
    for (module, op) in instances() {
        let (expected, descriptor) = (describe(&module, op), module.descriptor(op));
        let holds_it = |other: &Module| {
            let mut same_kind = other.walk(other.op()).filter(|&op| other.descriptor(op) == descriptor);
            // It is read as the interned constant that it spells.
            descriptor == ops::ConstantCompositeReplicateEXT::DESCRIPTOR
                || same_kind.any(|op| describe(other, op) == expected)
        };
        let mut check = || -> Result<(), Box<dyn std::error::Error>> {
            let words = module.to_words()?;
            let read = Module::from_words(&registry, &words)?;
            let parsed = Module::parse(&registry, &read.to_string())?;
            if !holds_it(&read) || !holds_it(&parsed) {
                return Err(format!("is changed:\n{read}").into());
            }
            match has_peer.then(|| peers::run("spirv-dis", &["--raw-id", "-"], &bytes_of(&words))).flatten() {
                Some(listing) => check_listing(&listing?, &module, op)?,
                None => has_peer = false,
            }
            Ok(())
        };
        faults.extend(check().err().map(|fault| format!("{expected}: {fault}")));
        total += 1;
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(total > 1500, "only {total} instances");
}

/// Looks for a line that names the op's instruction and has as many operands.
fn check_listing(listing: &str, ir: &Ir, op: Op) -> Result<(), String> {
    let instruction = instruction(ir.descriptor(op)).unwrap();
    let skipped = usize::from(instruction.has_result_type() && instruction.set().is_none());
    // It shows the instructions of a non-semantic set that it does not know by their numbers.
    let is_non_semantic = instruction.set().is_some_and(|set| set.import().starts_with("NonSemantic."));
    let number = instruction.opcode().filter(|_| is_non_semantic).map(|number| number.to_string());
    let is_it = |line: &str| {
        // Each string counts as one operand.
        let line = line.replace("\\\\", "").replace("\\\"", "");
        let line: String = line.split('"').step_by(2).collect::<Vec<_>>().join("text");
        let is_name = |token: &str| {
            token == instruction.name() || (line.contains("OpExtInst ") && Some(token) == number.as_deref())
        };
        let mut tokens = line.split_whitespace().skip_while(|&token| !is_name(token));
        tokens.next().is_some() && tokens.count() == skipped + operand_count(ir, op)
    };
    if listing.lines().any(is_it) { Ok(()) } else { Err(format!("is not in this listing:\n{listing}")) }
}

#[test]
fn every_type_comes_back_from_binary_and_text() {
    let registry = Registry::spirv();
    let is_wanted = |of: &&&Descriptor| of.category() == Category::Type && instruction(of).is_some();
    let types: Vec<&'static Descriptor> = registry.definitions().iter().filter(is_wanted).copied().collect();
    assert!(types.len() > 45);
    for (descriptor, is_full) in types.into_iter().flat_map(|descriptor| [(descriptor, false), (descriptor, true)]) {
        let mut module =
            Module::parse(&registry, "spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [], []> {}").unwrap();
        let ty = sample_type(&mut module, descriptor, is_full);
        let mut draft = Draft::new(ops::GlobalConstant::DESCRIPTOR, Location::UNKNOWN);
        draft.set_property(0, opsmith_spirv::attrs::UndefAttr::get(&mut module));
        draft.result_types.push(ty);
        let (constant, body) = (module.create_op(&draft), module.body_block(module.op()).unwrap());
        module.set_name(constant, "kept");
        module.move_op(constant, body, None);

        // Rules are not the point here, so nothing is verified.
        let (bytes, shown) = (module.to_bytes().unwrap(), module.show_type(ty));
        let mut read = opsmith_spirv::binary::decode(&registry, "type.spv", &bytes).unwrap();
        let found = read.collect::<ops::GlobalConstant>()[0].r#type(&read);
        assert_eq!(read.show_type(found), shown);
        assert_eq!(read.parse_type(&shown).unwrap(), found, "{shown}");
        let name = if descriptor.name() == "spirv.encoded_float" {
            "OpTypeFloat"
        } else {
            instruction(descriptor).unwrap().name()
        };
        let Some(listing) = peers::run("spirv-dis", &["-"], &bytes) else { continue };
        assert!(listing.unwrap().split_whitespace().any(|token| token == name), "{shown}");
    }
}

fn sample_type(ir: &mut Ir, descriptor: &'static Descriptor, is_full: bool) -> Type {
    let two = ir.i32_attr(2);
    let parameter = |field: &opsmith_spirv::ir::descriptor::Field<AttrKind>| {
        let item = match field.kind {
            _ if field.quantifier == Quantifier::Optional && !is_full => return None,
            AttrKind::Type => Type::F32.into(),
            AttrKind::Value | AttrKind::Id => ir.intern_constant(Type::I32, two).into(),
            AttrKind::Enum(descriptor) => {
                let value = ir.registry().enumerants(descriptor).last().unwrap().value();
                ir.intern_attr(AttrData::Enum { descriptor, value })
            }
            AttrKind::String => ir.string_attr("name"),
            AttrKind::Any => Attr::EMPTY,
            _ => ir.i32_attr(1),
        };
        let is_list = field.quantifier == Quantifier::Variadic;
        Some(if is_list { ir.array_attr(&[item; 2][..if is_full { 2 } else { 0 }]) } else { item })
    };
    let parameters: Vec<_> = descriptor.attributes().iter().map(parameter).collect();
    ir.intern_type(TypeData::Dialect { descriptor, parameters: &parameters, attrs: Attr::EMPTY })
}

#[test]
fn every_absorbed_instruction_is_in_a_valid_case() {
    let binaries: Vec<Vec<u32>> = cases::valid().map(|(_, binary, _)| binary).collect();
    let registry = Registry::spirv();
    let absorbed = registry.payloads::<opsmith_spirv::__private::Structure>().map(|structure| structure.0);
    let is_missing = |name: &&str| binaries.iter().all(|binary| count(binary, name) == 0);
    let missing: Vec<&str> = absorbed.map(|of| instruction(of).unwrap().name()).filter(is_missing).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
