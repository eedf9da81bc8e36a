//! An input file that is being written, and the parts that many shapes share.

use std::fmt::Arguments;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

/// Which of the two inputs of a link it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    First,
    Second,
}

/// It goes straight to a file, since a child's peak memory starts from that of its parent.
pub(crate) struct Source {
    file: BufWriter<File>,
    pub(crate) side: Side,
}

impl Source {
    pub(crate) fn create(path: &Path, side: Side) -> Source {
        Source { file: BufWriter::new(File::create(path).expect("a new file")), side }
    }

    /// Lets `writeln!` take it.
    pub(crate) fn write_fmt(&mut self, text: Arguments<'_>) {
        self.file.write_fmt(text).expect("room for the input");
    }

    /// Writes `count` items with commas between them.
    pub(crate) fn list(&mut self, count: usize, item: impl Fn(usize) -> String) {
        for i in 0..count {
            write!(self, "{}{}", if i == 0 { "" } else { ", " }, item(i));
        }
    }

    pub(crate) fn open_module(&mut self) {
        let capabilities = "Shader, PhysicalStorageBufferAddresses, VariablePointers";
        let extensions = "SPV_KHR_physical_storage_buffer";
        let requires = format!("#spirv.vce<v1.3, [{capabilities}], [{extensions}]>");
        writeln!(
            self,
            "spirv.module PhysicalStorageBuffer64 GLSL450 requires {requires} attributes {{debug_names}} {{"
        );
    }

    /// Starts a function that has the values `%one` and `%yes`.
    pub(crate) fn open_function(&mut self, name: &str) {
        writeln!(self, "spirv.func @{name}() \"None\" {{\n%one = spirv.Constant 1 : i32\n%yes = spirv.Constant true");
    }

    pub(crate) fn close_function(&mut self) {
        writeln!(self, "spirv.Return\n}}");
    }

    /// The two sides name their entry points apart, so that they link.
    pub(crate) fn entry_point(&mut self, function: &str) {
        let side = self.side;
        writeln!(self, "spirv.EntryPoint \"GLCompute\" @{function} as \"{function}{side:?}\"");
        writeln!(self, "spirv.ExecutionMode @{function} \"LocalSize\", 1, 1, 1");
    }

    /// Ends `@main`, which is the entry point, and the module.
    pub(crate) fn close_module(&mut self) {
        self.close_function();
        self.entry_point("main");
        writeln!(self, "}}");
    }

    /// Ends the module with an empty `@main`.
    pub(crate) fn close_with_main(&mut self) {
        self.open_function("main");
        self.close_module();
    }
}
