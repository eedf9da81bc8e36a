//! The settings of an image type, by name.

use opsmith_ir::{Ir, Type};

use crate::enums::{AccessQualifier, Dim, ImageFormat};
use crate::types::ImageType;

/// What kind of image [`SpirvTypes::image`](crate::SpirvTypes::image) makes. It starts as one layer of colours, with
/// one sample for each texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct ImageSettings {
    dim: Dim,
    is_depth: bool,
    is_arrayed: bool,
    is_multisampled: bool,
    usage: Usage,
    format: ImageFormat,
    access: Option<AccessQualifier>,
}

/// The numbers are those of the type's `sampled` parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Usage {
    KnownAtRunTime = 0,
    Sampled = 1,
    Storage = 2,
}

impl ImageSettings {
    /// A texture, which is sampled or fetched from.
    pub fn texture(dim: Dim) -> Self {
        let (usage, format) = (Usage::Sampled, ImageFormat::Unknown);
        ImageSettings { dim, is_depth: false, is_arrayed: false, is_multisampled: false, usage, format, access: None }
    }

    /// A storage image, which is read and written with no sampler.
    pub fn storage(dim: Dim, format: ImageFormat) -> Self {
        ImageSettings { usage: Usage::Storage, format, ..ImageSettings::texture(dim) }
    }

    /// An input attachment of a render pass.
    pub fn subpass_input() -> Self {
        ImageSettings::storage(Dim::SubpassData, ImageFormat::Unknown)
    }

    /// An OpenCL kernel's image, whose texel type is void.
    pub fn kernel(dim: Dim, access: AccessQualifier) -> Self {
        ImageSettings { usage: Usage::KnownAtRunTime, access: Some(access), ..ImageSettings::texture(dim) }
    }

    /// It holds depths.
    pub fn depth(self) -> Self {
        ImageSettings { is_depth: true, ..self }
    }

    /// It has layers.
    pub fn arrayed(self) -> Self {
        ImageSettings { is_arrayed: true, ..self }
    }

    /// It has several samples for each texel.
    pub fn multisampled(self) -> Self {
        ImageSettings { is_multisampled: true, ..self }
    }

    pub(super) fn intern(self, ir: &mut Ir, component: Type) -> Type {
        let [depth, arrayed, multisampled] = [self.is_depth, self.is_arrayed, self.is_multisampled].map(u32::from);
        let image = ImageType::with(component, self.dim, depth, arrayed, multisampled, self.usage as u32, self.format);
        match self.access {
            Some(access) => image.access_qualifier(access).get(ir),
            None => image.get(ir),
        }
    }
}
