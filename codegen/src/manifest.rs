//! Finds what the crate being built calls the runtime crates, which its manifest may rename.

use std::path::{Path, PathBuf};
use std::{env, fs};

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
            let (package, name) = dependency(wanted).unwrap_or((wanted[0], wanted[0].to_owned()));
            let name = Ident::new(&name.replace('-', "_"), Span::call_site());
            (package, quote!(::#name))
        }
    };
    if package == SPIRV { (quote!(#path::ir), path) } else { (path, quote!(::opsmith_spirv)) }
}

/// The first of the `wanted` packages that the crate depends on, and its name there.
fn dependency(wanted: &[&'static str]) -> Option<(&'static str, String)> {
    let folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?);
    let text = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
    let manifest = parse(&text)?;
    let targets = get(&manifest, "target").and_then(DeValue::as_table).into_iter().flat_map(|table| table.values());
    let scopes: Vec<&DeValue> = [&manifest].into_iter().chain(targets.map(|target| target.get_ref())).collect();
    for section in ["dependencies", "dev-dependencies"] {
        let tables = scopes.iter().filter_map(|scope| get(scope, section)?.as_table());
        let mut packages = Vec::new();
        for (name, entry) in tables.flatten() {
            let (name, entry) = (name.get_ref().to_string(), entry.get_ref());
            let renamed = match get(entry, "workspace") {
                Some(_) => inherited_package(&folder, &name),
                None => package(entry),
            };
            packages.push((renamed.unwrap_or_else(|| name.clone()), name));
        }
        for &package in wanted {
            let is_usable = |name: &str| !name.starts_with(char::is_numeric) && name.chars().all(is_name_character);
            if let Some((_, name)) = packages.iter().find(|(found, name)| found == package && is_usable(name)) {
                return Some((package, name.clone()));
            }
        }
    }
    None
}

/// The package that the nearest workspace gives the dependency `name`, if it renames it.
fn inherited_package(member: &Path, name: &str) -> Option<String> {
    member.ancestors().find_map(|folder| {
        let text = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
        let manifest = parse(&text)?;
        Some(get(get(&manifest, "workspace")?, "dependencies").and_then(|all| package(get(all, name)?)))
    })?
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
