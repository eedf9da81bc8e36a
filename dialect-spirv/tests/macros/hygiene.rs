//! The macros expand wherever a user puts them, whatever is in scope there.

use opsmith_spirv::prelude::*;

use crate::{assert_refused, parse_exact};

/// Has no prelude, and its own meanings for the prelude's names.
#[no_implicit_prelude]
#[expect(dead_code, reason = "they only stand in the way")]
mod hostile {
    struct Result;
    struct Option;
    struct String;
    struct Vec;
    struct Box;
    struct Some;
    struct None;
    struct Ok;
    struct Err;
    trait From {}
    trait Into {}
    mod core {}
    mod std {}
    mod constants {
        #![expect(non_upper_case_globals, reason = "they are named like fields and parameters")]
        pub(super) const text: u8 = 0;
        pub(super) const size: u8 = 0;
        pub(super) const value: u8 = 0;
        pub(super) static ir: u8 = 0;
        pub(super) static builder: u8 = 0;
    }
    #[expect(unused_imports, reason = "they only stand in the way")]
    use self::constants::{builder, ir, size, text, value};

    #[::opsmith_spirv::spirv_enum(mask)]
    pub(super) enum Extras {
        Plain = 1,
        Sized { size: Attr<u32>, names: Vec<Attr<String>> },
    }

    #[::opsmith_spirv::spirv_enumerant(kind = Decoration, value = 65000)]
    pub(super) struct Marked;

    #[::opsmith_spirv::spirv_op(name = "ACME.Everything", opcode = 65000, capabilities = [Shader], traits = [Pure])]
    pub(super) struct Everything {
        value: Operand<Float>,
        text: Attr<String>,
        vce: Attr<VceAttr>,
        extras: Option<Attr<WithParameters<Extras>>>,
        result: Output<Bool>,
    }

    #[::opsmith_spirv::spirv_op(name = "ACME.Lists")]
    pub(super) struct Lists {
        triples: Vec<Attr<VceAttr>>,
        modes: Vec<Attr<Scope>>,
        steps: Vec<Attr<i32>>,
    }

    ::opsmith_spirv::include_ops!("tests/macros/toy.toml");
}

#[test]
fn a_users_own_result_option_and_string_do_not_matter() -> Result<(), Error> {
    let registry = Registry::spirv().with::<hostile::Everything>()?.with::<hostile::Marked>()?;
    parse_exact(&registry.with::<hostile::Lists>()?.with_dialect(&hostile::DIALECT)?, r#"toy.note "hello""#);
    Ok(())
}

mod engine {
    pub(super) use opsmith_spirv as gpu;
}

#[engine::gpu::spirv_op(name = "ACME.Reexported", crate = engine::gpu)]
struct Reexported {
    scope: Attr<Scope>,
}

#[engine::gpu::op(name = "toy.reexported", crate = engine::gpu::ir)]
struct OtherReexported;

#[test]
fn the_runtime_can_be_reached_through_a_re_export() {
    assert_eq!(Reexported::DESCRIPTOR.name(), "spirv.ACME.Reexported");
    assert_eq!(OtherReexported::DESCRIPTOR.name(), "toy.reexported");
}

fn refuse(_: Op, _: &Ir) -> Result<(), Diagnostic> {
    Err(Diagnostic::error("is refused"))
}

macro_rules! unary {
    ($visibility:vis $name:ident, $mnemonic:literal, $constraint:ty) => {
        #[op(name = $mnemonic, verify = $crate::hygiene::refuse)]
        $visibility struct $name {
            ty: TypeParam<$constraint>,
        }
    };
}

unary!(pub(crate) Wrapped, "toy.wrapped", VectorOf<Float, 2>);

#[test]
fn the_macros_work_inside_macro_rules() -> Result<(), Error> {
    let registry = Registry::new().with::<Wrapped>()?;
    assert_refused(&registry, r#""toy.wrapped"() <{ty = f32}> : () -> ()"#, "`ty` must be");
    assert_refused(&registry, r#""toy.wrapped"() <{ty = vector<2xf32>}> : () -> ()"#, "is refused");
    Ok(())
}

#[test]
fn fields_may_have_the_names_of_keywords_and_of_generated_items() -> Result<(), Error> {
    #[op(name = "toy.names", format = "$type $ir $builder $build $id (`(` $with^ `)`)? `:` $S attr-dict")]
    #[derive(PartialEq)]
    struct Names {
        r#type: Attr<u32>,
        ir: Attr<u32>,
        builder: Attr<u32>,
        build: Attr<u32>,
        id: Attr<u32>,
        with: Option<Attr<u32>>,
        S: Attr<u32>,
    }

    let ir = &parse_exact(&Registry::new().with::<Names>()?, "toy.names 1 2 3 4 5(6) : 7");
    let op = ir.collect::<Names>()[0];
    assert_eq!([op.r#type(ir), op.ir_(ir), op.builder_(ir), op.build_(ir), op.id(ir), op.S(ir)], [1, 2, 3, 4, 5, 7]);
    assert_eq!((op.with_(ir), op), (Some(6), ir.collect::<Names>()[0]));
    Ok(())
}
