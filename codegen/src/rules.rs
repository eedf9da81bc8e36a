//! Emits compiled rules as static tables.
//!
//! All rules of one expansion share one flat array of nodes in which equal parts are stored once. That is far less
//! work for rustc than a tree of constants for each op.

use std::collections::HashMap;
use std::sync::Arc;

use opsmith_op_defs::model::{Definition, RustPath, Spelling};
use opsmith_op_defs::rule::{Expr, Operation, Slot};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use crate::rust::Emitter;

/// The nodes of one expansion.
#[derive(Default)]
pub(crate) struct Pool {
    nodes: Vec<TokenStream>,
    by_content: HashMap<(Operation, Vec<u32>), u32>,
    /// Spares a walk over the trees that many rules share.
    by_identity: HashMap<usize, u32>,
    /// Each definition must name the users' types that it needs to the emitter, so no walk can be spared.
    has_user_types: bool,
}

impl Pool {
    /// The static that all tables point to, if any does.
    pub(crate) fn finish(self) -> Option<TokenStream> {
        let (nodes, count) = (&self.nodes, self.nodes.len());
        (count > 0).then(|| quote!(static __NODES: [__ir::Node; #count] = { use __ir::Node as __N; [#(#nodes),*] };))
    }
}

/// A `&'static Rules` for `definition`.
pub(crate) fn rules(emitter: &mut Emitter<'_>, definition: &Definition) -> TokenStream {
    let logic = &definition.rules.logic;
    let operands = definition.operands.iter().enumerate();
    let enum_spelled = operands.filter(|(_, operand)| matches!(operand.spelling, Spelling::Enum(_)));
    let mut read_values: Vec<usize> = enum_spelled.map(|(field, _)| field).collect();
    let deferred = [&logic.conditions, &logic.target_checks, &logic.vulkan_checks];
    let has_deferred = deferred.iter().any(|checks| !checks.is_empty());
    let has_nodes =
        has_deferred || !(logic.checks.is_empty() && logic.derivations.is_empty() && logic.projections.is_empty());
    if !has_nodes && logic.parents.is_empty() && read_values.is_empty() {
        let none = emitter.share_constant("__ir::Rules", "NONE");
        return quote!(&#none);
    }
    let owner = if emitter.pool.has_user_types { definition.name.as_str() } else { "" };
    let key = format!("rules {:p} {read_values:?} {owner}", Arc::as_ptr(logic));
    let name = emitter.share_by(key, |emitter| {
        let mut checks = Vec::new();
        for check in &logic.checks {
            check.condition.visit_fields(&mut |part| {
                if let Operation::OperandValue(field) = *part.operation() {
                    read_values.push(field);
                }
                true
            });
            let (condition, words) = (node_literal(emitter, &check.condition), &check.words);
            checks.push(quote!(__ir::Check(#condition, #words)));
        }
        let deferred = deferred.into_iter().filter(|_| has_deferred).map(|checks| {
            let checks = checks.iter().map(|check| {
                let (condition, words) = (node_literal(emitter, &check.condition), &check.words);
                quote!(__ir::Check(#condition, #words))
            });
            quote!(&[#(#checks),*])
        });
        let deferred: Vec<_> = deferred.collect();
        read_values.sort_unstable();
        read_values.dedup();
        let mut derivations = Vec::new();
        for derivation in &logic.derivations {
            let field = match derivation.target {
                Slot::Operand(field) => field,
                Slot::Result(field) => definition.operands.len() + field,
            };
            let term = node_literal(emitter, &derivation.term);
            derivations.push(quote!(__ir::Derivation(#field, #term)));
        }
        let mut projections = Vec::new();
        for (name, term) in &logic.projections {
            let term = node_literal(emitter, term);
            projections.push(quote!((#name, #term)));
        }
        let (nodes, parents) = (if has_nodes { quote!(&__NODES) } else { quote!(&[]) }, &logic.parents);
        let lists = [
            (quote!(checks), checks),
            (quote!(deferred), deferred),
            (quote!(derivations), derivations),
            (quote!(projections), projections),
            (quote!(parents), parents.iter().map(|parent| quote!(#parent)).collect()),
            (quote!(read_values), read_values.iter().map(|field| quote!(#field)).collect()),
        ];
        let lists =
            lists.iter().filter(|(_, items)| !items.is_empty()).map(|(key, items)| quote!(#key: &[#(#items),*]));
        let value = quote!(__ir::Rules { nodes: #nodes, #(#lists,)* ..__ir::Rules::NONE });
        (quote!(__ir::Rules), value)
    });
    quote!(&#name)
}

fn node_literal(emitter: &mut Emitter<'_>, expr: &Expr) -> Literal {
    Literal::u32_suffixed(node(emitter, expr))
}

/// The position of `expr` in the pool, to which it is added if it is new.
fn node(emitter: &mut Emitter<'_>, expr: &Expr) -> u32 {
    if let Some(&id) = emitter.pool.by_identity.get(&expr.identity()).filter(|_| !emitter.pool.has_user_types) {
        return id;
    }
    let operands: Vec<u32> = expr.operands().iter().map(|operand| node(emitter, operand)).collect();
    let key = (expr.operation().clone(), operands);
    let known = emitter.pool.by_content.get(&key).copied();
    let id = known.unwrap_or(emitter.pool.nodes.len() as u32);
    if known.is_none() || emitter.pool.has_user_types {
        let tokens = node_tokens(emitter, &key.0, &key.1);
        emitter.pool.nodes.extend(known.is_none().then_some(tokens));
    }
    emitter.pool.by_content.insert(key, id);
    emitter.pool.by_identity.insert(expr.identity(), id);
    id
}

fn node_tokens(emitter: &mut Emitter<'_>, operation: &Operation, operands: &[u32]) -> TokenStream {
    let mut descriptor = |path: &RustPath| {
        emitter.pool.has_user_types |= matches!(path, RustPath::User(_));
        let view = emitter.rust_type(path);
        quote!(__ir::descriptor_of::<#view>)
    };
    match operation {
        Operation::Operand(field) => quote!(__N::Operand(#field)),
        Operation::OperandValue(field) => quote!(__N::OperandValue(#field)),
        Operation::Result(field) => quote!(__N::Result(#field)),
        Operation::Attribute(field) => quote!(__N::Attribute(#field)),
        Operation::Number(number) => quote!(__N::Number(#number)),
        Operation::Text(text) => quote!(__N::Text(#text)),
        Operation::MakeInt(width) => quote!(__N::MakeInt(#width)),
        Operation::MakeSInt(width) => quote!(__N::MakeSInt(#width)),
        Operation::MakeFloat(width) => quote!(__N::MakeFloat(#width)),
        Operation::Project(name) => quote!(__N::Project(#name, #(#operands),*)),
        Operation::MakeList => quote!(__N::MakeList(&[#(#operands),*])),
        Operation::Make(ty) => {
            let descriptor = descriptor(&ty.path);
            quote!(__N::Make(#descriptor, &[#(#operands),*]))
        }
        Operation::IsType(ty) => {
            let descriptor = descriptor(&ty.path);
            quote!(__N::IsType(#descriptor))
        }
        Operation::UserEnumerant { of, name } => {
            let (kind, name) = (emitter.enum_kind(of), format_ident!("{name}"));
            quote!(__N::Number(#kind::#name.value() as i64))
        }
        // The rest hold nothing but their operands, and have the same names on both sides.
        _ => {
            let name = format_ident!("{}", format!("{operation:?}"));
            if operands.is_empty() { quote!(__N::#name) } else { quote!(__N::#name(#(#operands),*)) }
        }
    }
}
