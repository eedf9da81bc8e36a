//! What entries need in some cases, extensions, and the roles of scopes.

use crate::{core, find, mistakes};

const IMPORTED: &str = r#"
[op.Wait]
opcode = 1
operands = [{ name = "execution", kind = "IdScope" }, { name = "memory", kind = "IdScope" }, { name = "who", kind = "IdScope" }]
[enum]
Scope.enumerant.Device.value = 1
StorageClass.enumerant.Input.value = 1
ExecutionModel.enumerant.Vertex.value = 0
"#;

#[test]
fn a_need_that_could_never_apply_is_a_mistake() {
    const CLASS: &str = "enum.StorageClass.enumerant.Input";
    for (owner, needs, expected) in [
        ("op.Wait", "{ min_version = '1.1' }", "must say `when` it applies"),
        ("op.Wait", "{ when = 'who == Device', reached_from = 'Vertex' }", "give it one of"),
        ("op.Wait", "{ reached_from = 'Vertx' }", "did you mean `Vertex`?"),
        ("op.Wait", "{ situation = 'Block' }", "the situation `Block` is for storage classes"),
        (CLASS, "{ situation = 'Blok' }", "did you mean `Block`?"),
        (CLASS, "{ situation = 'Block' }, { situation = 'Block' }", "is given twice"),
        (CLASS, "{ when = 'true' }", "`when` is for ops and types"),
        (CLASS, "{ reached_from = 'Vertex' }", "`reached_from` is for ops and built-ins"),
    ] {
        let found = mistakes(core(IMPORTED, &format!("[{owner}]\nneeds = [{needs}]")));
        assert!(matches!(&found[..], [only] if only.starts_with("4:") && only.contains(expected)), "{found:?}");
    }
}

#[test]
fn a_scope_has_the_role_of_its_name_unless_it_is_given_one() {
    let scopes = |authored: &str| {
        let encoding = find(&core(IMPORTED, authored).unwrap(), "Wait").encoding.clone().unwrap();
        (encoding.execution_scopes, encoding.memory_scopes)
    };
    assert_eq!(scopes(""), (vec![0], vec![1]));
    assert_eq!(
        scopes("[op.Wait]\nroles = { execution = 'memory_scope', who = 'execution_scope' }"),
        (vec![2], vec![0, 1])
    );
}
