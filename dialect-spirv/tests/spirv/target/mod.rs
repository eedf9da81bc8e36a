//! The target level. Each verdict is also compared with spirv-val's, where that is installed.

mod availability;
mod control_flow;
mod inference;
mod layout;
mod modules;
mod needs;
mod pairs;
mod vendor;
mod vulkan;

use opsmith_spirv::{Module, TargetEnv};

/// A module with one entry point, `@main`, whose body can use `%true`, `%zero`, `%one`, `%half` and each global.
#[derive(Clone)]
struct Shader {
    version: &'static str,
    capabilities: String,
    extensions: &'static str,
    memory: &'static str,
    model: &'static str,
    modes: Vec<&'static str>,
    /// Each global's name, what follows that in its definition, and its type.
    globals: Vec<(&'static str, &'static str, String)>,
    interface: Option<&'static str>,
    declarations: &'static str,
    body: String,
    env: TargetEnv,
    flags: Vec<&'static str>,
}

fn stage(model: &'static str, modes: &[&'static str]) -> Shader {
    Shader {
        version: "1.3",
        capabilities: "Shader".to_owned(),
        extensions: "",
        memory: "Logical GLSL450",
        model,
        modes: modes.to_vec(),
        globals: Vec::new(),
        interface: None,
        declarations: "",
        body: "spirv.Return".to_owned(),
        env: TargetEnv::Universal1_6,
        flags: Vec::new(),
    }
}

fn compute() -> Shader {
    stage("GLCompute", &[r#""LocalSize", 1, 1, 1"#])
}

fn fragment() -> Shader {
    stage("Fragment", &[r#""OriginUpperLeft""#])
}

fn vertex() -> Shader {
    stage("Vertex", &[])
}

impl Shader {
    fn version(&self, version: &'static str) -> Shader {
        Shader { version, ..self.clone() }
    }

    fn with(&self, capabilities: &str) -> Shader {
        Shader { capabilities: format!("{}, {capabilities}", self.capabilities), ..self.clone() }
    }

    fn extension(&self, extensions: &'static str) -> Shader {
        Shader { extensions, ..self.clone() }
    }

    fn env(&self, env: TargetEnv) -> Shader {
        Shader { env, ..self.clone() }
    }

    fn vulkan(&self) -> Shader {
        self.env(TargetEnv::Vulkan1_3)
    }

    fn declare(&self, declarations: &'static str) -> Shader {
        Shader { declarations, ..self.clone() }
    }

    fn global(&self, name: &'static str, decorations: &'static str, class: &str, data: &str) -> Shader {
        let mut shader = self.clone();
        shader.globals.push((name, decorations, format!("!spirv.ptr<{data}, {class}>")));
        shader
    }

    /// Gives `@main` these ops and a return.
    fn run(&self, ops: &str) -> Shader {
        Shader { body: format!("{ops}\nspirv.Return"), ..self.clone() }
    }

    fn text(&self) -> String {
        let Shader { version, capabilities, extensions, memory, model, declarations, body, .. } = self;
        let (mut globals, mut addresses, mut interface) = (String::new(), String::new(), String::new());
        for (name, decorations, ty) in &self.globals {
            globals += &format!("spirv.GlobalVariable @{name} {decorations} : {ty}\n");
            addresses += &format!("%{name} = spirv.mlir.addressof @{name} : {ty}\n");
            if *version >= "1.4" || ty.ends_with("Input>") || ty.ends_with("Output>") {
                interface += &format!(", @{name}");
            }
        }
        let interface = self.interface.unwrap_or(&interface);
        let modes: String = self.modes.iter().map(|mode| format!("spirv.ExecutionMode @main {mode}\n")).collect();
        format!(
            "spirv.module {memory} requires #spirv.vce<v{version}, [{capabilities}], [{extensions}]> \
               attributes {{explicit_blocks}} {{
             {globals}{declarations}
             spirv.func @main() \"None\" {{
               %true = spirv.Constant true
               %zero = spirv.Constant 0 : i32
               %one = spirv.Constant 1 : i32
               %half = spirv.Constant 0.5 : f32
               {addresses}{body}
             }}
             spirv.EntryPoint \"{model}\" @main{interface}
             {modes}}}"
        )
    }

    #[track_caller]
    fn module(&self) -> Module {
        Module::parse(&crate::registry(), &self.text()).unwrap_or_else(|error| panic!("{error}\nin {}", self.text()))
    }

    /// What the verifier says, if anything, once spirv-val has agreed on the verdict.
    #[track_caller]
    fn faults(&self) -> Vec<String> {
        let module = self.module();
        let faults = module.verify(self.env.clone()).err().map(|error| error.into_diagnostics()).unwrap_or_default();
        let faults: Vec<String> = faults.iter().map(ToString::to_string).collect();
        let env = self.env.to_string();
        let arguments = [&["--target-env", &env, "-"], &self.flags[..]].concat();
        if let Some(verdict) = crate::peers::run("spirv-val", &arguments, &module.to_bytes().unwrap()) {
            assert_eq!(verdict.is_ok(), faults.is_empty(), "{faults:?} against {verdict:?} in {}", self.text());
        }
        faults
    }

    #[track_caller]
    fn passes(&self) {
        assert_eq!(self.faults(), [""; 0]);
    }

    /// Expects one fault, whose text holds `part`.
    #[track_caller]
    fn fails(&self, part: &str) {
        let faults = self.faults();
        assert!(matches!(&faults[..], [only] if only.contains(part)), "expected {part:?}, got {faults:#?}");
    }
}
