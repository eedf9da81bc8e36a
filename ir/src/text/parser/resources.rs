//! `dense_resource<name>`, and the metadata at the end of a text that holds its bytes.

use opsmith_lean::{Collection, LeanMap};

use super::tokens::hex_bytes;
use super::{Parsed, Parser};
use crate::{Attr, AttrData};

impl Parser<'_> {
    /// Takes `<name> : type`.
    pub(super) fn dense_resource(&mut self) -> Parsed<Attr> {
        self.expect("<")?;
        let name = &self.resource_name()?;
        self.expect(">")?;
        self.expect(":")?;
        let (start, ty) = (self.at, self.ty()?);
        if self.ir.element_type(ty) == ty {
            return Err(self.error_at(start, "a resource needs a vector, tensor or memref type"));
        }
        if self.blobs.is_none() {
            self.blobs = Some(self.look_ahead(Self::find_metadata)?);
        }
        let blob = self.blobs.as_ref().and_then(|blobs| blobs.get(name)).map(Vec::as_slice);
        Ok(self.ir.intern_attr(AttrData::DenseResource { ty, name, blob }))
    }

    fn resource_name(&mut self) -> Parsed<String> {
        Ok(if self.at_string() { self.string()?.into_owned() } else { self.word()?.to_owned() })
    }

    /// Reads all metadata in the text, wherever it stands.
    fn find_metadata(&mut self) -> Parsed<LeanMap<String, Vec<u8>>> {
        let mut blobs = LeanMap::new();
        self.advance(0);
        while self.at < self.text.len() {
            match self.peek() {
                b'"' => _ = self.bytes()?,
                b'{' if self.rest().starts_with(b"{-#") => blobs.add_all(self.metadata()?),
                _ => self.advance(self.at + 1),
            }
        }
        Ok(blobs)
    }

    /// Takes `{-# dialect_resources: { builtin: { name: "0x..." } } #-}`.
    pub(super) fn metadata(&mut self) -> Parsed<Vec<(String, Vec<u8>)>> {
        let mut blobs = Vec::new();
        self.advance(self.at + "{-#".len());
        while !self.rest().starts_with(b"#-}") {
            self.expect("dialect_resources")?;
            self.expect(":")?;
            self.list("{", "}", |parser| {
                parser.expect("builtin")?;
                parser.expect(":")?;
                parser.list("{", "}", |parser| parser.blob().map(|blob| blobs.push(blob)))
            })?;
            self.eat(",");
        }
        self.advance(self.at + "#-}".len());
        Ok(blobs)
    }

    fn blob(&mut self) -> Parsed<(String, Vec<u8>)> {
        let name = self.resource_name()?;
        self.expect(":")?;
        let (start, bytes) = (self.at, hex_bytes(&self.bytes()?).filter(|bytes| bytes.len() >= 4));
        Ok((name, bytes.ok_or_else(|| self.error_at(start, "expected \"0x\", four bytes of alignment, and the data"))?))
    }
}
