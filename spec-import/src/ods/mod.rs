//! Imports a dialect from the records of MLIR's ODS.
//!
//! Each record becomes lines of TOML. The checker then has the last word: a rule or a format that it refuses becomes a
//! [`Gap`], like all that the records say only in C++.

mod condition;
mod constraints;
mod cpp;
mod effects;
mod enums;
mod fields;
mod folder;
mod format;
mod format_tree;
mod known;
mod ops;
mod output;
mod predicates;
mod records;
mod terms;
mod traits;
mod types;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

pub use folder::OdsPlan;
use opsmith_op_defs::{Layer, Specs};
pub use output::Gap;

use self::output::{Line, Lines, Names, one_line, quoted};
use self::records::{Record, Records};
use crate::Error;

/// The first line of every file.
const MARK: &str = "# Written by `opsmith import-ods`. Do not edit: add to it or correct it in ../authored.";

/// The specs that the records of one dialect come to.
pub struct OdsImport {
    dialect: String,
    /// Each with its name.
    files: Vec<(&'static str, Vec<Line>)>,
    op_count: usize,
}

/// What predicates and formats need to know of the dialect.
struct Dialect<'a> {
    name: &'a str,
    namespace: &'a str,
    types: Vec<Type<'a>>,
    /// The other types whose names are known: each class, and the constraint that it comes to.
    other_types: Vec<(&'a str, String)>,
    /// The classes of all interfaces of types.
    interfaces: HashSet<&'a str>,
}

struct Type<'a> {
    record: Record<'a>,
    key: String,
    /// Those that rules can read.
    parameters: Vec<String>,
}

impl<'a> Dialect<'a> {
    fn type_of(&self, class: &str) -> Option<&Type<'a>> {
        self.types.iter().find(|ty| cpp::names(class, self.namespace, ty.record.text("cppType")))
    }

    /// The constraint that the types of `class` meet, and no others.
    fn constraint_of(&self, class: &str) -> Option<&str> {
        let other = || self.other_types.iter().find(|(full, _)| cpp::names(class, self.namespace, full));
        self.type_of(class).map(|ty| ty.key.as_str()).or_else(|| Some(&other()?.1))
    }

    fn has_parameter(&self, class: &str, name: &str) -> bool {
        self.type_of(class).is_some_and(|ty| ty.parameters.iter().any(|own| own == name))
    }

    fn has_parameters(&self, class: &str) -> bool {
        self.type_of(class).is_some_and(|ty| ty.record.dag("parameters").next().is_some())
    }
}

struct Importer<'a> {
    records: &'a Records,
    dialect: Dialect<'a>,
    header: Lines,
    types: Lines,
    attributes: Lines,
    enums: Lines,
    constraints: Lines,
    /// What each record that has been translated is called.
    attribute_keys: HashMap<&'a str, String>,
    enum_keys: HashMap<&'a str, String>,
    constraint_keys: HashMap<&'a str, Option<String>>,
    enum_names: Names,
    /// Types are constraints too.
    constraint_names: Names,
    widths: BTreeSet<u32>,
}

impl<'a> Importer<'a> {
    fn new(records: &'a Records, dialect: Record<'a>) -> Self {
        let interfaces = records.of_class("TypeInterface").map(|it| it.text("cppInterfaceName")).collect();
        let widths: Vec<String> = [2, 4, 8, 16, 32, 48, 64, 128].map(|width| format!("I{width}")).into();
        let mut header = Lines::default();
        if !dialect.text("summary").is_empty() {
            header.set("summary", &one_line(dialect.text("summary")));
        }
        // A dump has what some files say, and C++ may define more.
        header.line("partial = true".to_owned());
        header.line("opaque_types = true".to_owned());
        Importer {
            records,
            dialect: Dialect {
                name: dialect.text("name"),
                namespace: dialect.text("cppNamespace"),
                types: Vec::new(),
                other_types: constraints::of_other_dialects(records, dialect.text("name")),
                interfaces,
            },
            header,
            types: Lines::default(),
            attributes: Lines::default(),
            enums: Lines::default(),
            constraints: Lines::default(),
            attribute_keys: HashMap::new(),
            enum_keys: HashMap::new(),
            constraint_keys: HashMap::new(),
            enum_names: Names::without(opsmith_op_defs::built_in_kinds()),
            constraint_names: Names::without(
                opsmith_op_defs::rule::BUILT_IN_CONSTRAINTS.into_iter().chain(widths.iter().map(String::as_str)),
            ),
            widths: BTreeSet::new(),
        }
    }
}

impl OdsImport {
    /// Translates `dialect` from the output of `llvm-tblgen --dump-json` in the file at `path`.
    pub fn read(path: &Path, dialect: &str) -> Result<OdsImport, Error> {
        let records = Records::read(path)?;
        let Some(record) = records.of_class("Dialect").find(|it| it.text("name") == dialect) else {
            let known: BTreeSet<_> = records.of_class("Dialect").map(|it| one_line(it.text("name"))).collect();
            let known = if known.is_empty() { "no dialects".to_owned() } else { Vec::from_iter(known).join(", ") };
            return Err(Error::in_file(
                path,
                format_args!("there is no dialect {dialect:?}; the records have {known}"),
            ));
        };
        let mut importer = Importer::new(&records, record);
        importer.import_types();
        importer.import_attributes();
        let (ops, op_count) = importer.import_ops();
        importer.define_widths();
        let Importer { header, types, attributes, enums, constraints, .. } = importer;
        let files = [
            ("attributes.toml", attributes),
            ("constraints.toml", constraints),
            ("dialect.toml", header),
            ("enums.toml", enums),
            ("ops.toml", ops),
            ("types.toml", types),
        ];
        let start = || {
            [MARK.to_owned(), "format_version = 2".to_owned(), format!("dialect = {}", quoted(dialect))]
                .map(Line::Needed)
        };
        let files = files.into_iter().filter(|(_, lines)| !lines.all.is_empty());
        let files = files.map(|(name, lines)| (name, start().into_iter().chain(lines.all).collect())).collect();
        let mut import = OdsImport { dialect: dialect.to_owned(), files, op_count };
        import
            .settle()
            .map_err(|report| Error::in_file(path, format_args!("the records make no valid specs\n{report}")))?;
        Ok(import)
    }

    /// Gives up each line that the checker refuses, until it refuses none or one that is needed.
    fn settle(&mut self) -> Result<(), opsmith_op_defs::Report> {
        loop {
            let mut specs = Specs::new();
            self.add_to(&mut specs);
            let Err(report) = specs.check_against(None) else { return Ok(()) };
            let placed = report.mistakes.iter().filter_map(|mistake| {
                let place = mistake.place.as_ref()?;
                let file = self.files.iter().position(|(name, _)| *name == place.file)?;
                Some((file, place.line - 1, &mistake.error.message)).filter(|_| place.line <= self.files[file].1.len())
            });
            // A format may fail only because a rule did.
            let (formats, others): (Vec<_>, Vec<_>) =
                placed.partition(|&(file, line, _)| self.files[file].1[line].is_format());
            let mut has_changed = false;
            for (file, line, reason) in if others.is_empty() { formats } else { others } {
                has_changed |= self.files[file].1[line].give_up(reason);
            }
            if !has_changed {
                return Err(report);
            }
        }
    }

    fn texts(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.files.iter().map(|(name, lines)| (*name, lines.iter().map(|line| line.text() + "\n").collect()))
    }

    /// Adds them to `specs`, as imported ones.
    pub fn add_to(&self, specs: &mut Specs) {
        self.texts().for_each(|(name, text)| specs.add_toml(name, &text, Layer::Imported));
    }

    fn lines(&self) -> impl Iterator<Item = &Line> {
        self.files.iter().flat_map(|(_, lines)| lines)
    }

    /// All that the specs leave out.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.lines().filter_map(|line| if let Line::Gap(gap) = line { Some(gap) } else { None })
    }

    /// How many ops there are, and how many of them have a format.
    pub fn op_counts(&self) -> (usize, usize) {
        (self.op_count, self.lines().filter(|line| line.is_format()).count())
    }
}
