//! Lets generated code check, as it compiles, that a type has the part that a rule takes from it.

use crate::Descriptor;
use crate::descriptor::same_text;

impl Descriptor {
    /// Whether it has a projection or a parameter called `name`.
    #[doc(hidden)]
    pub const fn has_part(&self, name: &str) -> bool {
        let (mut projections, mut parameters) = (self.rules.projections, self.shape.attributes);
        while let [(projection, _), rest @ ..] = projections {
            if same_text(projection, name) {
                return true;
            }
            projections = rest;
        }
        while let [parameter, rest @ ..] = parameters {
            if same_text(parameter.name, name) {
                return true;
            }
            let mut aliases = parameter.aliases;
            while let [alias, rest @ ..] = aliases {
                if same_text(alias, name) {
                    return true;
                }
                aliases = rest;
            }
            parameters = rest;
        }
        false
    }
}
