//! Generated code compiles wherever it stands, and its paths start there.
#![forbid(unused_imports, unused_variables, dead_code, non_snake_case, non_upper_case_globals)]

use opsmith_spirv::include_ops;
use opsmith_spirv::prelude::*;

use crate::{parse_exact, through_binary};

mod engine {
    pub(super) use opsmith_spirv as gpu;
}

fn refuse_seven(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let is_seven = ir.cast::<inner::ops::awkward::Mark>(op).is_some_and(|op| op.limit(ir) == 7);
    if is_seven { Err(Diagnostic::error("is seven")) } else { Ok(()) }
}

mod inner {
    use super::engine;

    engine::gpu::include_ops!("tests/macros/awkward.toml", crate = engine::gpu);
}

#[test]
fn awkward_names_compile_and_a_super_hook_is_the_parents() -> Result<(), Error> {
    use inner::enums::awkward::{Mode, ModeKind};
    assert_eq!([ModeKind::value_, ModeKind::from_value_, ModeKind::contains_].map(ModeKind::value), [1, 2, 4]);
    assert_eq!(Mode::kind_(-1, None).kind(), ModeKind::kind_);

    let registry = Registry::spirv().with_dialect(&inner::DIALECT)?;
    let mark = |limit| format!("%0 = spirv.Awkward.Mark() {{limit = {limit} : i32}} : () -> !spirv.void");
    through_binary(&registry, "", &mark(1))?;
    assert!(through_binary(&registry, "", &mark(7)).is_err_and(|error| error.to_string().contains("is seven")));
    Ok(())
}

#[test]
fn specs_can_be_included_in_a_function() -> Result<(), Error> {
    let note = r#"toy.note "hello""#;
    {
        include_ops!("tests/macros/toy.toml");
        assert_eq!(parse_exact(&Registry::new().with_dialect(&DIALECT)?, note).collect::<ops::Note>().len(), 1);
    }
    {
        include_ops!("tests/macros/toy.toml", crate = engine::gpu::ir);
        parse_exact(&Registry::new().with_dialect(&DIALECT)?, note);
    }
    {
        include_ops!("tests/macros/toy.toml", crate = self::engine::gpu::ir);
        parse_exact(&Registry::new().with_dialect(&DIALECT)?, note);
    }
    Ok(())
}
