//! Links the tool at a fixed address on Linux, as GCC is linked.
//!
//! The op tables hold some 37,000 pointers. Relocating them takes a quarter of the time of a run on a typical shader.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    // A static link picks its own start-up files, which the flag would contradict.
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
