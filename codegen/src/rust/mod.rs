//! Checked specs to Rust tokens.
//!
//! The output has two halves. The names that users see are plain structs. All that stands behind them, descriptors
//! and `impl` blocks, is in a scope of its own, where `__ir` and `__spirv` name the runtime crates' plumbing.

mod attributes;
mod builder;
mod convertible;
mod emitter;
mod enums;
mod extras;
mod names;
mod pack;
mod parts;
mod setters;
mod site;
mod view;

use emitter::Emitter;
pub use emitter::{Declaration, Spill};
use names::identifier;
use opsmith_op_defs::model::{Category, Definition, Dialect};
use proc_macro2::TokenStream;
use quote::quote;
pub use site::Paths;

/// Leaves out the typed views of ops whose mnemonics have a prefix after the dialect's, as vendors' and sets' do.
/// Their descriptors stay, so they are still read, checked and written.
pub struct Gate {
    /// The cargo feature that would bring the views, for rustc to name to one who misses them.
    pub feature: String,
    /// The starts of the mnemonics, without the dialect, that keep their views.
    pub open: Vec<String>,
}

impl Gate {
    fn shuts_out(&self, definition: &Definition) -> bool {
        let name = definition.mnemonic.split_once('.').map_or("", |(_, name)| name);
        definition.category == Category::Op
            && name.contains('.')
            && !self.open.iter().any(|open| name.starts_with(open))
    }
}

/// The modules `ops`, `types`, `attrs` and `enums`, and a static `DIALECT` that registers all of them.
pub fn dialect(dialect: &Dialect, paths: &Paths, gate: Option<&Gate>) -> TokenStream {
    dialect_in_parts(dialect, paths, gate, &|items, _| items)
}

/// The same, with each definition's items handed to `spill`. So a caller that formats them need not hold all as trees,
/// which take sixty times the room of their text.
pub fn dialect_in_parts(dialect: &Dialect, paths: &Paths, gate: Option<&Gate>, spill: Spill<'_>) -> TokenStream {
    let mut emitter = Emitter::new(dialect, paths, None, spill);
    let entries = emit_all(&mut emitter, gate);
    let (mut public, private) = emitter.finish();
    let (allow, (outer_import, inner_import)) = (paths.allow_lints(), paths.imports());
    let modules =
        [("ops", "Ops"), ("types", "Types"), ("attrs", "Attributes"), ("enums", "Enums")].map(|(name, what)| {
            let (ident, doc) = (identifier(name), format!("{what} of the `{}` dialect.", dialect.name));
            let own = public.remove(&(name, None));
            let sets = dialect.sets.iter().enumerate().filter_map(|(index, set)| {
                let items = public.remove(&(name, Some(index)))?;
                let (ident, doc) = (identifier(&set.module), format!("{what} of the extended set `{}`.", set.name));
                Some(quote!(#[doc = #doc] pub mod #ident { #inner_import #items }))
            });
            quote!(#[doc = #doc] #allow pub mod #ident { #inner_import #own #(#sets)* })
        });
    let (ir, doc) = (&paths.ir, format!("Everything in the `{}` dialect, for `Registry::with_dialect`.", dialect.name));
    // The private half is in a block and not a module, so that the paths of hooks start where the code stands.
    quote! {
        #outer_import
        #(#modules)*

        #[doc = #doc] #allow
        pub static DIALECT: #ir::__private::DialectDescriptor = __Dialect::ALL;

        #allow
        enum __Dialect {}

        #allow
        const _: () = {
            #private
            static __ENTRIES: &[__ir::Entry] = &[#(#entries),*];
            impl __Dialect {
                const ALL: __ir::DialectDescriptor = __ir::DialectDescriptor::generated(&__DEFINITIONS, __ENTRIES);
            }
        };
    }
}

/// The same definitions side by side, as an attribute macro expands to.
pub fn items(dialect: &Dialect, paths: &Paths, declaration: &Declaration) -> TokenStream {
    let mut emitter = Emitter::new(dialect, paths, Some(declaration), &|items, _| items);
    emit_all(&mut emitter, None);
    let (public, private) = emitter.finish();
    let (public, allow) = (public.into_values(), paths.allow_lints());
    quote!(#(#public)* #allow const _: () = { #private };)
}

/// Emits everything, and returns the entries to register beside `__DEFINITIONS`.
fn emit_all(emitter: &mut Emitter<'_>, gate: Option<&Gate>) -> Vec<TokenStream> {
    let dialect = emitter.dialect;
    let mut entries = Vec::from_iter(emitter.spec_text());
    if let Some(text) = &dialect.spec_text {
        emitter.push(quote!(static __SPECS: __ir::SpecText = __ir::SpecText::new(#text);));
    }
    let packed = opsmith_op_defs::lower(dialect).pack();
    let descriptors = pack::pack(emitter, &packed);
    for (definition, table) in dialect.enums.iter().zip(&packed.enums) {
        entries.push(enums::enumeration(emitter, definition, table));
    }
    for ((of, enumerant), table) in dialect.added_enumerants.iter().zip(&packed.added_enumerants) {
        entries.push(enums::added_enumerant(emitter, of, enumerant, table));
    }
    if !dialect.extensions.is_empty() {
        let place = packed.extensions;
        let all = emitter.add_static(quote!(__spirv::Extensions), quote!(__spirv::Extensions::packed(&__PACK, #place)));
        entries.push(quote!(__ir::Entry::Payload(&#all)));
    }
    for (definition, descriptor) in dialect.definitions.iter().zip(descriptors) {
        parts::require_foreign_parts(emitter, definition);
        if definition.structure {
            entries.push(quote!(__ir::Entry::Payload(&__spirv::Structure(&#descriptor))));
        } else if let Some(gate) = gate.filter(|gate| gate.shuts_out(definition)) {
            emitter.declare_absent(definition, &gate.feature);
        } else {
            view::view(emitter, definition, &descriptor);
            // SPIR-V is what others are lowered to, and its ops are too many to pay for this.
            if definition.category == Category::Op && dialect.name != "spirv" {
                convertible::convertible(emitter, definition);
            }
        }
    }
    entries
}
