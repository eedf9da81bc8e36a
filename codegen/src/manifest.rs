//! Finds what the crate being built calls the runtime crates, which its manifest may rename.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::{env, fs};

use opsmith_lean::Gather;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use toml::de::{DeTable, DeValue};

const IR: &str = "opsmith-ir";
const SPIRV: &str = "opsmith-spirv";

/// The paths of `opsmith-ir` and `opsmith-spirv`, for specs that need the second or only the first.
///
/// `given` is the user's own path to the one that is needed. `opsmith-spirv` serves for both.
pub fn runtime_paths(needs_spirv: bool, given: Option<TokenStream>) -> (TokenStream, TokenStream) {
    let (package, path) = match given {
        Some(path) => (if needs_spirv { SPIRV } else { IR }, path),
        None => {
            let wanted = if needs_spirv { &[SPIRV][..] } else { &[IR, SPIRV] };
            let found = env::var_os("CARGO_MANIFEST_DIR").and_then(|folder| dependency(folder.as_ref(), wanted));
            let (package, name) = found.unwrap_or((wanted[0], wanted[0].to_owned()));
            let name = Ident::new(&name.replace('-', "_"), Span::call_site());
            (package, quote!(::#name))
        }
    };
    if package == SPIRV { (quote!(#path::ir), path) } else { (path, quote!(::opsmith_spirv)) }
}

/// The manifests that [`runtime_paths`] may read: the crate's, and that of the workspace around it.
pub(crate) fn manifests() -> Vec<PathBuf> {
    let Some(folder) = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from) else { return Vec::new() };
    let mut manifests = vec![folder.join("Cargo.toml")];
    manifests.extend(workspace(&folder).map(|(path, _)| path).filter(|path| !manifests.contains(path)));
    manifests
}

/// The best of the `wanted` packages that the crate in `folder` depends on, and its name there.
///
/// One that is always there comes before one that a feature or a platform brings.
fn dependency(folder: &Path, wanted: &[&'static str]) -> Option<(&'static str, String)> {
    let text = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
    let manifest = parse(&text)?;
    let workspace = LazyCell::new(|| workspace(folder).map(|(_, text)| text).unwrap_or_default());
    let inherited = LazyCell::new(|| parse(&workspace));
    let targets = get(&manifest, "target").and_then(DeValue::as_table).into_iter().flat_map(|table| table.values());
    let scopes: Vec<&DeValue> = [&manifest].into_iter().chain(targets.map(|target| target.get_ref())).gather();
    ["dependencies", "dev-dependencies", "build-dependencies"].into_iter().find_map(|section| {
        let tables =
            scopes.iter().enumerate().filter_map(|(scope, table)| Some((scope, get(table, section)?.as_table()?)));
        let entries = tables.flat_map(|(scope, table)| table.iter().map(move |entry| (scope, entry)));
        let found = entries.filter_map(|(scope, (name, entry))| {
            let (name, entry) = (&**name.get_ref(), entry.get_ref());
            let renamed = match get(entry, "workspace") {
                Some(_) => inherited
                    .as_ref()
                    .and_then(|root| package(get(get(get(root, "workspace")?, "dependencies")?, name)?)),
                None => package(entry),
            };
            let rank = wanted.iter().position(|&package| package == renamed.as_deref().unwrap_or(name))?;
            let is_optional = get(entry, "optional").and_then(DeValue::as_bool) == Some(true);
            let is_usable = !name.starts_with(char::is_numeric) && name.chars().all(is_name_character);
            is_usable.then_some((is_optional || scope > 0, rank, name))
        });
        found.min().map(|(_, rank, name)| (wanted[rank], name.to_owned()))
    })
}

/// The path and text of the nearest manifest that has a workspace.
fn workspace(member: &Path) -> Option<(PathBuf, String)> {
    member.ancestors().map(|folder| folder.join("Cargo.toml")).find_map(|path| {
        let text = fs::read_to_string(&path).ok()?;
        let is_workspace = get(&parse(&text)?, "workspace").is_some();
        is_workspace.then_some((path, text))
    })
}

fn parse(text: &str) -> Option<DeValue<'_>> {
    Some(DeValue::Table(DeTable::parse(text).ok()?.into_inner()))
}

fn get<'a, 'text>(table: &'a DeValue<'text>, key: &str) -> Option<&'a DeValue<'text>> {
    Some(table.get(key)?.get_ref())
}

fn package(dependency: &DeValue) -> Option<String> {
    Some(get(dependency, "package")?.as_str()?.to_owned())
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dependency_that_is_always_there_is_preferred() {
        let root = tempfile::tempdir().unwrap();
        let member = root.path().join("member");
        fs::create_dir(&member).unwrap();
        fs::write(root.path().join("Cargo.toml"), "[workspace.dependencies]\ngpu.package = 'opsmith-spirv'").unwrap();
        for (manifest, expected) in [
            ("[dependencies]\nopsmith-spirv = '1'\nopsmith-ir = '1'", (IR, "opsmith-ir")),
            ("[dependencies]\nopsmith-ir.optional = true\ngpu.workspace = true", (SPIRV, "gpu")),
            ("[dependencies]\nopsmith-spirv = '1'\n[target.wasm32.dependencies]\nopsmith-ir = '1'", (SPIRV, SPIRV)),
            ("[dependencies]\nir = { package = 'opsmith-ir', optional = true }", (IR, "ir")),
        ] {
            fs::write(member.join("Cargo.toml"), manifest).unwrap();
            assert_eq!(dependency(&member, &[IR, SPIRV]), Some((expected.0, expected.1.to_owned())), "{manifest}");
        }
    }
}
