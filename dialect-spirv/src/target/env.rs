//! Target environments: what the consumer of a module accepts.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use opsmith_ir::{Attr, Enumeration, Ir, Op, Registry};
use opsmith_lean::{Collection, Gather};

use super::features::Features;
use super::options::{Limits, UNIVERSAL};
use super::{Allowance, Availability, Client, Limit, Requirement};
use crate::Version;
use crate::attrs::TargetEnvAttr;
use crate::enums::{Capability, ClientApi};

/// What the consumer of a module accepts.
///
/// The constants are named after spirv-val's environments, and allow every capability and extension that their
/// client API can have. [`TargetEnv::new`] and [`TargetEnv::from_attr`] describe one device, which has only some.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetEnv {
    /// Empty for one device, and for a version that came with an update of the grammar.
    name: &'static str,
    version: Version,
    client: Option<Client>,
    /// The version of the client API.
    pub(crate) client_version: Version,
    offered: Option<Arc<Features>>,
    pub(crate) layouts: BlockLayouts,
    allowances: u8,
    limits: Limits,
}

/// The device features that loosen Vulkan's rules for laying out blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BlockLayouts {
    pub(crate) relaxed: bool,
    pub(crate) uniform_standard: bool,
    pub(crate) scalar: bool,
    pub(crate) workgroup_scalar: bool,
    pub(crate) unchecked: bool,
}

macro_rules! environments {
    ($($constant:ident = $name:literal, $spirv:expr, $client:expr, $client_version:expr;)*) => {
        #[expect(non_upper_case_globals, reason = "spelled like the enumerants that they stand beside")]
        impl TargetEnv {
            $(
                #[doc = concat!("The environment `", $name, "`.")]
                pub const $constant: TargetEnv = TargetEnv::named($name, $spirv, $client, $client_version);
            )*

            /// Every environment that has a name.
            pub const NAMED: &'static [TargetEnv] = &[$(TargetEnv::$constant),*];
        }
    };
}

environments! {
    Universal1_0 = "spv1.0", (1, 0), None, (0, 0);
    Universal1_1 = "spv1.1", (1, 1), None, (0, 0);
    Universal1_2 = "spv1.2", (1, 2), None, (0, 0);
    Universal1_3 = "spv1.3", (1, 3), None, (0, 0);
    Universal1_4 = "spv1.4", (1, 4), None, (0, 0);
    Universal1_5 = "spv1.5", (1, 5), None, (0, 0);
    Universal1_6 = "spv1.6", (1, 6), None, (0, 0);
    Vulkan1_0 = "vulkan1.0", (1, 0), Some(Client::Vulkan), (1, 0);
    Vulkan1_1 = "vulkan1.1", (1, 3), Some(Client::Vulkan), (1, 1);
    Vulkan1_1Spirv1_4 = "vulkan1.1spv1.4", (1, 4), Some(Client::Vulkan), (1, 1);
    Vulkan1_2 = "vulkan1.2", (1, 5), Some(Client::Vulkan), (1, 2);
    Vulkan1_3 = "vulkan1.3", (1, 6), Some(Client::Vulkan), (1, 3);
    Vulkan1_4 = "vulkan1.4", (1, 6), Some(Client::Vulkan), (1, 4);
    OpenCL1_2 = "opencl1.2", (1, 0), Some(Client::OpenCL), (1, 2);
    OpenCL1_2Embedded = "opencl1.2embedded", (1, 0), Some(Client::OpenCL), (1, 2);
    OpenCL2_0 = "opencl2.0", (1, 0), Some(Client::OpenCL), (2, 0);
    OpenCL2_0Embedded = "opencl2.0embedded", (1, 0), Some(Client::OpenCL), (2, 0);
    OpenCL2_1 = "opencl2.1", (1, 0), Some(Client::OpenCL), (2, 1);
    OpenCL2_1Embedded = "opencl2.1embedded", (1, 0), Some(Client::OpenCL), (2, 1);
    OpenCL2_2 = "opencl2.2", (1, 2), Some(Client::OpenCL), (2, 2);
    OpenCL2_2Embedded = "opencl2.2embedded", (1, 2), Some(Client::OpenCL), (2, 2);
    OpenGL4_0 = "opengl4.0", (1, 0), Some(Client::OpenGL), (4, 0);
    OpenGL4_1 = "opengl4.1", (1, 0), Some(Client::OpenGL), (4, 1);
    OpenGL4_2 = "opengl4.2", (1, 0), Some(Client::OpenGL), (4, 2);
    OpenGL4_3 = "opengl4.3", (1, 0), Some(Client::OpenGL), (4, 3);
    OpenGL4_5 = "opengl4.5", (1, 0), Some(Client::OpenGL), (4, 5);
}

impl TargetEnv {
    /// The attribute by which an op gives the target of all that is in it.
    pub const ATTRIBUTE: &'static str = crate::binary::TARGET_ENV;

    const fn named(name: &'static str, spirv: (u8, u8), client: Option<Client>, (major, minor): (u8, u8)) -> Self {
        // Relaxed layout became core in Vulkan 1.1.
        let layouts = BlockLayouts {
            relaxed: minor > 0,
            uniform_standard: false,
            scalar: false,
            workgroup_scalar: false,
            unchecked: false,
        };
        let (version, client_version) = (Version(spirv.0, spirv.1), Version(major, minor));
        TargetEnv { name, version, client, client_version, offered: None, layouts, allowances: 0, limits: UNIVERSAL }
    }

    /// Those that are [named](Self::NAMED), then one like `Universal1_6` for each later version that the specs have.
    #[doc(hidden)]
    pub fn all() -> impl Iterator<Item = TargetEnv> {
        TargetEnv::NAMED.iter().cloned().chain(TargetEnv::universal_from_1_6().skip(1))
    }

    fn universal_from_1_6() -> impl Iterator<Item = TargetEnv> {
        std::iter::successors(Some(TargetEnv::Universal1_6), |env| {
            let Version(major, minor) = env.version;
            let is_known = |next: &Version| crate::enums::Version::DESCRIPTOR.own_enumerant(next.word()).is_some();
            let mut next = [Version(major, minor.saturating_add(1)), Version(major.saturating_add(1), 0)].into_iter();
            let version = next.find(|next| *next > env.version && is_known(next))?;
            Some(TargetEnv { name: "", version, ..env.clone() })
        })
    }

    /// A target that takes SPIR-V up to `version`, with only these extensions, these capabilities and those that
    /// they imply.
    pub fn new(registry: &Registry, version: Version, capabilities: &[Capability], extensions: &[&str]) -> Self {
        let mut features = Features::new(version);
        for &capability in capabilities {
            features.add(registry, capability);
        }
        features.extensions.add_all(extensions.iter().map(|&name| name.to_owned()));
        TargetEnv::offering(features)
    }

    fn offering(features: Features) -> Self {
        TargetEnv { name: "", version: features.version, offered: Some(Arc::new(features)), ..TargetEnv::default() }
    }

    /// The target that a `#spirv.target_env` or a `#spirv.vce` describes; `None` for any other attribute.
    pub fn from_attr(ir: &Ir, attr: Attr) -> Option<Self> {
        let whole = ir.cast_attr::<TargetEnvAttr>(attr);
        let env = TargetEnv::offering(Features::of_triple(ir, whole.map_or(attr, |whole| whole.triple(ir)))?);
        Some(match whole.and_then(|whole| whole.api(ir)) {
            Some(ClientApi::Vulkan) => env.with_client(Client::Vulkan),
            Some(ClientApi::OpenCL) => env.with_client(Client::OpenCL),
            _ => env,
        })
    }

    /// The target in the [attribute](Self::ATTRIBUTE) of `op`, or of the nearest op around it that has one.
    pub fn around(ir: &Ir, op: impl Into<Op>) -> Option<Self> {
        let op = op.into();
        let mut attrs = std::iter::once(op).chain(ir.ancestors(op)).filter_map(|op| ir.attr(op, TargetEnv::ATTRIBUTE));
        TargetEnv::from_attr(ir, attrs.next()?)
    }

    /// This target under the rules of the first version of `client` that takes its version of SPIR-V.
    pub fn with_client(self, client: Client) -> Self {
        let own = || TargetEnv::NAMED.iter().filter(move |named| named.client == Some(client));
        let model = own().find(|named| named.version >= self.version).or_else(|| own().next_back());
        let model = model.expect("every client has a named environment");
        let layouts = BlockLayouts { relaxed: self.layouts.relaxed || model.layouts.relaxed, ..self.layouts };
        TargetEnv { name: "", client: Some(client), client_version: model.client_version, layouts, ..self }
    }

    /// Lets a vector in a block be aligned as its component is, as Vulkan does from 1.1 on.
    pub fn with_relaxed_block_layout(mut self) -> Self {
        self.layouts.relaxed = true;
        self
    }

    /// Lets uniform buffers be laid out as storage buffers are.
    pub fn with_uniform_buffer_standard_layout(mut self) -> Self {
        self.layouts.uniform_standard = true;
        self
    }

    /// Lets buffers and push constants have [scalar layout](crate::Layout::Scalar).
    pub fn with_scalar_block_layout(mut self) -> Self {
        self.layouts.scalar = true;
        self
    }

    /// Lets blocks in workgroup memory have [scalar layout](crate::Layout::Scalar).
    pub fn with_workgroup_scalar_block_layout(mut self) -> Self {
        self.layouts.workgroup_scalar = true;
        self
    }

    /// Accepts any offsets and strides in blocks, so long as they are given.
    pub fn with_any_block_layout(mut self) -> Self {
        self.layouts.unchecked = true;
        self
    }

    /// Accepts what `allowance` stands for.
    pub fn allowing(mut self, allowance: Allowance) -> Self {
        self.allowances |= allowance.bits();
        self
    }

    /// Accepts at most `most` of what `limit` counts.
    pub fn with_limit(mut self, limit: Limit, most: u32) -> Self {
        self.limits[limit as usize] = most;
        self
    }

    pub(crate) fn grants(&self, allowance: Allowance) -> bool {
        self.allowances & allowance.bits() == allowance.bits()
    }

    pub(crate) fn limit(&self, limit: Limit) -> usize {
        self.limits[limit as usize] as usize
    }

    /// Whether it is one of OpenCL's embedded profiles.
    pub(crate) fn is_embedded(&self) -> bool {
        self.name.ends_with("embedded")
    }

    /// The newest version of SPIR-V that it takes.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The API whose rules apply on top of SPIR-V's.
    pub fn client(&self) -> Option<Client> {
        self.client
    }

    /// Whether a module for this target can meet every one of `requirements`.
    pub fn allows(&self, requirements: &[Requirement]) -> bool {
        requirements.iter().all(|requirement| {
            let mut capabilities = requirement.capabilities().peekable();
            let has_capability = capabilities.peek().is_none()
                || capabilities.any(|capability| self.allows_capability(capability))
                || requirement.availability.waived_by.iter().any(|extension| self.allows_extension(extension));
            has_capability && self.has(requirement.availability)
        })
    }

    /// Whether a module for this target may declare `capability`.
    pub fn allows_capability(&self, capability: Capability) -> bool {
        if let Some(offered) = &self.offered {
            return offered.has(capability);
        }
        // A user's own capability is in no client's list, for or against.
        let built_in = Capability::DESCRIPTOR.own_enumerant(capability.value());
        built_in.and_then(|known| known.payload::<Availability>()).is_none_or(|own| {
            self.has(own)
                && own.capabilities.iter().all(|&implied| self.allows_capability(Capability::from_value(implied)))
        })
    }

    /// The same, whatever version `capability` and those that it implies came with.
    pub(crate) fn supports_capability(&self, capability: Capability) -> bool {
        TargetEnv { version: Version(u8::MAX, 0), ..self.clone() }.allows_capability(capability)
    }

    /// Whether a module for this target may declare the extension `name`.
    pub fn allows_extension(&self, name: &str) -> bool {
        self.offered.as_ref().is_none_or(|offered| offered.has_extension(name))
    }

    /// Whether it lists what it offers.
    pub(crate) fn is_one_device(&self) -> bool {
        self.offered.is_some()
    }

    /// Whether it insists on what a spec's `enforced_in` goes with.
    pub(crate) fn enforces(&self, enforced_in: Option<&[Client]>) -> bool {
        enforced_in.is_none_or(|clients| self.client.is_some_and(|client| clients.contains(&client)))
    }

    fn has(&self, availability: &Availability) -> bool {
        self.client.is_none_or(|client| !availability.unsupported_in.contains(&client))
            && availability.has_arrived(self.version, |extension| self.allows_extension(extension))
    }
}

/// The newest SPIR-V, with no client API's rules.
impl Default for TargetEnv {
    fn default() -> Self {
        TargetEnv::universal_from_1_6().last().unwrap_or(TargetEnv::Universal1_6)
    }
}

/// Its name, as [`FromStr`] reads it, or a description of one that has none.
impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name, self.client) {
            ("", Some(client)) => write!(f, "the {client:?} target"),
            ("", None) if !self.is_one_device() => write!(f, "spv{}.{}", self.version.0, self.version.1),
            ("", None) => f.write_str("the target"),
            (name, _) => f.write_str(name),
        }
    }
}

/// A name that is not that of a [`TargetEnv`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownTargetEnv(String);

impl fmt::Display for UnknownTargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<String> = TargetEnv::all().map(|env| env.to_string()).gather();
        write!(f, "there is no target environment {:?}; there are {}", self.0, names.join(", "))
    }
}

impl std::error::Error for UnknownTargetEnv {}

/// Reads spirv-val's name for an environment, such as `vulkan1.3` or `spv1.5`.
impl FromStr for TargetEnv {
    type Err = UnknownTargetEnv;

    fn from_str(name: &str) -> Result<Self, UnknownTargetEnv> {
        TargetEnv::all().find(|env| env.to_string() == name).ok_or_else(|| UnknownTargetEnv(name.to_owned()))
    }
}
