//! Lists the SPIR-V specs, so that the crate embeds whichever files the folder holds, and writes their outline.

#[path = "build/outline.rs"]
mod outline;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut outline = outline::Outline::default();
    println!("cargo::rerun-if-changed=spirv");
    let mut list = String::from("&[\n");
    // An update that was cut short has left its whole result in `.update`.
    let imported = if Path::new("spirv/.update").is_dir() { ".update/imported" } else { "imported" };
    for (layer, folder) in [("imported", imported), ("authored", "authored")] {
        for name in toml_files(&Path::new("spirv").join(folder))? {
            let (name, path) = (format!("spirv/{layer}/{name}"), format!("spirv/{folder}/{name}"));
            list += &format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n");
            outline.add(fs::read_to_string(&path)?.trim_start_matches('\u{feff}'), layer == "imported");
        }
    }
    list += "]\n";
    let out_dir = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo did not set OUT_DIR"))?;
    outline.write(Path::new(&out_dir))?;
    fs::write(PathBuf::from(out_dir).join("spirv_files.rs"), list)
}

fn toml_files(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    if folder.is_dir() {
        for entry in fs::read_dir(folder)? {
            names.push(entry?.file_name().to_string_lossy().into_owned());
        }
    }
    names.retain(|name| name.to_ascii_lowercase().ends_with(".toml") && !name.starts_with('.'));
    names.sort();
    Ok(names)
}
