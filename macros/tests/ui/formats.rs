use opsmith_macros::op;

#[op(name = "toy.a", format = "$valeu attr-dict `:` type($value)")]
struct MisspeltField {
    value: Operand,
}

#[op(name = "toy.b", format = "$value attr-dict")]
struct TypeUnknown {
    value: Operand,
}

#[op(name = "toy.c", format = "attr-dict $body")]
struct DictionaryBeforeRegion {
    body: Region,
}

#[op(name = "toy.d", format = "(`,` $first^)? (`,` $second^)? attr-dict")]
struct GroupsStartAlike {
    first: Option<Attr<u32>>,
    second: Option<Attr<u32>>,
}

#[op(name = "toy.e", format = "`limit` $limit attr-dict")]
struct OptionalOutsideGroup {
    limit: Option<Attr<u32>>,
}

fn main() {}
