//! Checks types and attributes, and all that they hold, each once however many ops use it.

use super::{Verifier, fields};
use crate::descriptor::Descriptor;
use crate::id::Unpacked;
use crate::parts::Step;
use crate::rules::{self, show_attr};
use crate::{Attr, AttrData, Diagnostic, ErrorKind, Op, Type, TypeData, ValueDef};

impl Verifier<'_> {
    /// Checks `attr`, which may hold a type, and blames `user` for its faults.
    #[inline]
    pub(super) fn check_interned(&mut self, user: Op, attr: Attr) {
        let is_trivial = attr == Attr::EMPTY || matches!(attr.unpack(), Unpacked::Block(_) | Unpacked::SmallI32(_));
        if !is_trivial && !self.verified.interned.has_met(attr) {
            self.check_new_interned(user, attr);
        }
    }

    #[inline(never)]
    fn check_new_interned(&mut self, user: Op, root: Attr) {
        self.verified.interned.add_root(root);
        while let Some(step) = self.verified.interned.step(self.ir) {
            if let Step::Enter(attr) = step {
                self.check_attr(user, attr);
            }
        }
    }

    fn check_attr(&mut self, user: Op, attr: Attr) {
        let ir = self.ir;
        match ir.attr_data(attr) {
            AttrData::Type(ty) => self.check_type(user, ty),
            AttrData::Dialect { descriptor, parameters } => self.check_parameters(user, attr, descriptor, parameters),
            AttrData::Value(value) => match ir.value_def(value) {
                ValueDef::Reserved => {
                    self.fault(user, "has a type or an attribute that names an undefined value".to_owned())
                }
                ValueDef::Result(op) if ir.is_erased(op) => {
                    let name = ir.descriptor(op).name();
                    self.fault(user, format!("has a type or an attribute that names the result of an erased '{name}'"));
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn check_type(&mut self, user: Op, ty: Type) {
        let TypeData::Dialect { descriptor, parameters, .. } = self.ir.type_data(ty) else { return };
        if parameters.len() < descriptor.attributes().len() {
            self.is_malformed = true;
            self.fault(user, format!("uses a !{} that is declared but never defined", descriptor.name()));
        } else {
            self.check_parameters(user, ty.into(), descriptor, parameters);
        }
    }

    fn check_parameters(&mut self, user: Op, attr: Attr, descriptor: &'static Descriptor, parameters: &[Option<Attr>]) {
        let mut faults = Vec::new();
        fields::check_attributes(self.ir, descriptor, parameters, &mut faults);
        if !faults.is_empty() {
            // Printing it could need the missing parameter, so it is only named.
            self.is_malformed = true;
            let (sigil, name) = (if attr.as_type().is_some() { '!' } else { '#' }, descriptor.name());
            for fault in faults {
                self.report(
                    user,
                    Diagnostic::new(ErrorKind::Structure, format!("uses a malformed {sigil}{name}: {fault}")),
                );
            }
            return;
        }
        let mut broken = Vec::new();
        rules::check_parameters(self.ir, descriptor, parameters, attr.as_type(), &mut broken);
        if broken.is_empty() && descriptor.extras.verify.is_some() {
            self.hooked_attrs.push((self.step, user, attr));
        }
        for diagnostic in broken {
            self.report_interned(user, attr, diagnostic);
        }
    }

    #[cold]
    pub(super) fn report_interned(&mut self, user: Op, attr: Attr, diagnostic: Diagnostic) {
        let noun = if attr.as_type().is_some() { "the type " } else { "" };
        self.report(
            user,
            diagnostic.prefixed(&format!("uses {noun}{}, which is not valid: ", show_attr(self.ir, attr))),
        );
    }
}
