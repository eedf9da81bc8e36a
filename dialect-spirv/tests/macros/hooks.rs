//! Every hook, on one op whose binary packs two attributes into a word.

use opsmith_spirv::binary::{Decoder, Encoder};
use opsmith_spirv::ir::text::{Declined, Namer, Parser, Printer};
use opsmith_spirv::prelude::*;

use crate::through_binary;

#[spirv_op(
    name = "ACME.Tile",
    opcode = 65000,
    verify = verify,
    infer = infer,
    parse = parse,
    print = print,
    name_hint = name_hint,
    encode = encode,
    decode = decode,
    interfaces = [Area],
)]
struct Tile {
    value: Operand<Float>,
    rows: Attr<u32>,
    columns: Attr<u32>,
    result: Output,
}

trait Area {
    fn area(&self, ir: &Ir) -> u32;
}

impl Area for Tile {
    fn area(&self, ir: &Ir) -> u32 {
        self.rows(ir) * self.columns(ir)
    }
}

fn verify(op: Tile, ir: &Ir) -> Result<(), Diagnostic> {
    if op.area(ir).is_power_of_two() { Ok(()) } else { Err(Diagnostic::error("must cover a power of two")) }
}

fn infer(op: &mut Infer) -> Result<Type, Diagnostic> {
    let element = op.operand_type("value")?;
    Ok(op.ir_mut().vector(element, 2))
}

fn parse(parser: &mut Parser) -> Result<(), Diagnostic> {
    parser.field("value")?;
    parser.field("rows")?;
    parser.expect("by")?;
    parser.field("columns")?;
    parser.attr_dict()?;
    parser.expect(":")?;
    parser.type_of("value")
}

fn print(printer: &mut Printer) -> Result<(), Declined> {
    printer.text(" ").field("value")?.text(" ").field("rows")?.text(" by ").field("columns")?;
    printer.attr_dict().text(" : ").type_of("value");
    Ok(())
}

fn name_hint(namer: &mut Namer) {
    namer.text("tile");
}

fn encode(encoder: &mut Encoder) -> Result<(), Diagnostic> {
    let ir = encoder.ir();
    let op: Tile = ir.cast(encoder.op()).unwrap();
    encoder.value(op.value(ir))?;
    encoder.word(op.rows(ir) << 16 | op.columns(ir));
    Ok(())
}

fn decode(decoder: &mut Decoder) -> Result<(), Diagnostic> {
    decoder.read_argument(0)?;
    let word = decoder.word()?;
    for (field, number) in [word >> 16, word & 0xffff].into_iter().enumerate() {
        let attr = decoder.ir().i32_attr(number);
        decoder.draft().set_property(field, attr);
    }
    Ok(())
}

#[test]
fn hooks_take_an_op_through_text_and_binary() -> Result<(), Error> {
    let registry = Registry::spirv().with::<Tile>()?;
    // The attribute is not one that the hooks know of.
    let m = through_binary(&registry, "", "%0 = spirv.ACME.Tile %x 2 by 8 {relaxed_precision} : f32")?;
    assert!(m.to_words()?.contains(&0x0002_0008));
    let text = m.to_string();
    assert!(text.contains("%tile = spirv.ACME.Tile") && text.contains("2 by 8 {relaxed_precision} : f32"), "{text}");
    assert_eq!(m.show_type(m.value_type(m.collect::<Tile>()[0].result(&m))), "vector<2xf32>");

    let areas = m.walk(m.op().id()).filter_map(|op| Some(m.interface::<dyn Area>(op)?.area(&m)));
    assert_eq!(areas.collect::<Vec<_>>(), [16]);

    let error = through_binary(&registry, "", "%0 = spirv.ACME.Tile %x 3 by 8 : f32").err().unwrap();
    assert!(error.to_string().contains("'spirv.ACME.Tile' op must cover a power of two"), "{error}");
    Ok(())
}
