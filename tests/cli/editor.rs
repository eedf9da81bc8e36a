//! `opsmith lsp`, driven over its standard streams.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::*;

const ASSEMBLY: &str = "OpCapability Shader\r\nOpCapability Linkage\r\nOpMemoryModel Logical GLSL450\r\n\
                        OpName %int \"😀\" %int = OpTypeInt 32 0\r\n%one = OpConstant %int 1\r\n";

struct Editor {
    shell: Shell,
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// The open document, and its latest diagnostics.
    uri: String,
    diagnostics: Value,
}

impl Editor {
    fn start(shell: Shell, flags: &str) -> Editor {
        let mut server = shell.command(&format!("lsp {flags}")).spawn().unwrap();
        let (input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let mut editor = Editor { shell, server, input, output, uri: String::new(), diagnostics: Value::Null };
        let answer = editor.request("initialize", json!({ "capabilities": {} })).unwrap();
        assert_eq!(answer["capabilities"]["hoverProvider"], true);
        editor.notify("initialized", json!({}));
        editor
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.input).unwrap();
    }

    /// The result, or the error's code.
    fn request(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        Message::from(Request::new(1.into(), method.to_owned(), params)).write(&mut self.input).unwrap();
        loop {
            match Message::read(&mut self.output).unwrap().expect("the server is running") {
                Message::Response(response) => return response.response_result.map_err(|error| error.code),
                Message::Notification(it) if it.params["uri"] == self.uri => {
                    self.diagnostics = it.params["diagnostics"].clone()
                }
                _ => {}
            }
        }
    }

    fn open(&mut self, name: &str, text: &str) -> Value {
        let path = self.shell.0.path().canonicalize().unwrap().join(name);
        self.uri = format!("file://{}", path.display()).replace(' ', "%20");
        self.notify("textDocument/didOpen", json!({ "textDocument": { "uri": self.uri, "version": 1, "text": text } }));
        self.settled()
    }

    fn change(&mut self, text: &str) -> Value {
        let params = json!({ "textDocument": { "uri": self.uri, "version": 2 }, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", params);
        self.settled()
    }

    /// Diagnostics come before the answer to any later request.
    fn settled(&mut self) -> Value {
        assert_eq!(self.request("no/such", Value::Null), Err(-32601));
        self.diagnostics.take()
    }

    fn ask(&mut self, what: &str, line: usize, character: usize) -> Value {
        let params =
            json!({ "textDocument": { "uri": self.uri }, "position": { "line": line, "character": character } });
        self.request(&format!("textDocument/{what}"), params).unwrap()
    }

    fn labels(&mut self, line: usize, character: usize) -> Vec<String> {
        let list = self.ask("completion", line, character);
        list["items"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
    }

    fn quit(mut self) {
        assert_eq!(self.request("shutdown", Value::Null), Ok(Value::Null));
        self.notify("exit", Value::Null);
        let ended = self.server.wait_with_output().unwrap();
        let errors = String::from_utf8_lossy(&ended.stderr);
        assert!(ended.status.success() && !errors.contains("panicked"), "{errors}");
    }
}

fn start(of: &Value) -> (u64, u64) {
    let start = &of["range"]["start"];
    (start["line"].as_u64().unwrap_or_else(|| panic!("{of}")), start["character"].as_u64().unwrap())
}

#[test]
fn assembly_is_checked_described_and_completed() {
    let mut editor = Editor::start(Shell::new(), "--stdio");
    let found = editor.open("a b.spvasm", &ASSEMBLY.replace("OpTypeInt", "OpTypeIn"));
    assert_eq!((start(&found[0]), &found[0]["range"]["end"]["character"]), ((3, 24), &json!(32)));
    assert_mentions(found[0]["message"].as_str().unwrap(), &["did you mean `OpTypeInt`?"]);
    assert_eq!(editor.labels(3, 32), ["OpTypeInt"]);

    let found = editor.change(&ASSEMBLY.replace("32 0", "16 0"));
    assert_eq!(found[0]["severity"], 2);
    assert_mentions(found[0]["message"].as_str().unwrap(), &["Int16"]);
    assert_eq!(editor.change(ASSEMBLY), json!([]));
    assert_mentions(editor.ask("hover", 4, 9)["contents"]["value"].as_str().unwrap(), &["# OpConstant"]);
    assert_eq!(start(&editor.ask("definition", 4, 20)), (3, 17));
    editor.quit();
}

#[test]
fn ir_text_is_checked_described_and_completed() {
    let mut editor = Editor::start(Shell::new(), "");
    let found = editor.open("in.mlir", &MODULE.replace("IAdd", "FAdd"));
    assert_eq!((start(&found[0]).0, &found[0]["severity"]), (2, &json!(1)));
    assert_eq!(editor.change(MODULE), json!([]));
    assert_mentions(editor.ask("hover", 2, 17)["contents"]["value"].as_str().unwrap(), &["# spirv.IAdd"]);
    assert_eq!(editor.labels(2, 19), ["spirv.IAdd", "spirv.IAddCarry"]);

    let caller =
        "  spirv.func @other(%x: i32) -> i32 \"None\" {\n    %0 = spirv.FunctionCall @double(%x)\n^next:\n^next";
    editor.change(&format!("{MODULE}{caller}"));
    for (at, defined) in
        [((2, 21), (1, 21)), ((3, 23), (2, 4)), ((7, 37), (6, 20)), ((7, 30), (1, 13)), ((9, 2), (8, 0))]
    {
        assert_eq!(start(&editor.ask("definition", at.0, at.1)), defined);
    }
    editor.quit();
}

#[test]
fn a_spec_is_checked_with_its_neighbours() {
    let shell = Shell::new();
    shell.write("classes.toml", "format_version = 2\ndialect = 'toy'\n\n[class.Unary]\noperands = [{ name = 'x' }]\n");
    let mut editor = Editor::start(shell, "");
    let spec = "format_version = 2\r\ndialect = 'toy'\r\n[op.Neg]\r\nclass = 'Unary'\r\nsummary = 'Flips a sign.'\r\n";
    let found = editor.open("ops.toml", &format!("{spec}hooks = {{ parse = '😀', verfy = 'f' }}"));
    assert!(found.as_array().unwrap().iter().any(|it| start(it) == (5, 24)), "{found}");
    assert_eq!(editor.labels(5, 27), ["verify"]);
    assert_eq!(editor.change(spec), json!([]));
    assert_mentions(editor.ask("hover", 2, 5)["contents"]["value"].as_str().unwrap(), &["Flips a sign."]);
    let class = editor.ask("definition", 3, 11);
    assert!(class["uri"].as_str().unwrap().ends_with("/classes.toml") && start(&class) == (3, 7), "{class}");
    assert_eq!(editor.open("Cargo.toml", "[package]\nname = 'x'"), json!([]));
    editor.quit();
}

#[test]
fn loaded_specs_are_read_again_when_saved() {
    let shell = Shell::new();
    shell.write("toy.toml", "format_version = 1\n[op.");
    let mut editor = Editor::start(shell, "--specs toy.toml");
    let text = "func.func @f(%x: i32) {\n  toy.Print %x : i32\n  return\n}";
    assert_eq!(start(&editor.open("in.mlir", text)[0]).0, 1);
    editor.shell.write("toy.toml", SPEC);
    editor.open("toy.toml", SPEC);
    editor.notify("textDocument/didSave", json!({ "textDocument": { "uri": editor.uri } }));
    assert_eq!(editor.open("in.mlir", text), json!([]));
    let op = editor.ask("definition", 1, 7);
    assert!(op["uri"].as_str().unwrap().ends_with("/toy.toml") && start(&op) == (3, 4), "{op}");
    editor.quit();
}

#[test]
fn half_typed_documents_and_bad_messages_are_survived() {
    let mut editor = Editor::start(Shell::new(), "");
    editor.input.write_all(b"Content-Length: 8\r\n\r\n\"\\ud83d\"").unwrap();
    for (name, whole) in [("a.spvasm", ASSEMBLY), ("a.mlir", MODULE), ("a.toml", SPEC)] {
        editor.open(name, "");
        for (end, _) in whole.char_indices().step_by(7) {
            let (text, line) = (format!("\u{feff}{}é\r😀", &whole[..end]), whole[..end].matches('\n').count());
            assert!(editor.change(&text).is_array());
            for (line, character) in [(line + 1, 1), (line, 999), (999, 0)] {
                editor.ask("definition", line, character);
            }
            editor.ask("hover", line + 1, 1);
            editor.ask("completion", line, 3);
        }
    }
    assert_eq!(editor.request("textDocument/hover", json!([])), Err(-32602));
    editor.quit();
}
