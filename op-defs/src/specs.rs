//! A set of spec files, and the way from them to a checked dialect.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use opsmith_lean::{Collection, Gather, LeanMap, sort, sort_by};

use crate::model::Dialect;
use crate::raw::Table;
use crate::report::{Mistake, Place, Report};
use crate::{Origin, SpecError, check, spec_text, spirv_outline, toml_file};

/// The name and text of each built-in spec file.
static SPIRV_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/spirv_files.rs"));

/// The number of the first built-in source. Users' specs refer to the built-in ones, so the numbers must not meet.
const FIRST_BUILT_IN: u32 = 1 << 31;

/// The origin of a mistake that lies in no file.
const NOWHERE: Origin = Origin { source: u32::MAX, start: 0, end: 0 };

/// The folder, in a specs folder, whose `imported` and lock file stand for the real ones while an update replaces those.
pub const PENDING_UPDATE: &str = ".update";

const MAX_FILE_BYTES: usize = 16 << 20;

/// The built-in SPIR-V specs, checked once.
pub fn spirv() -> Result<&'static Dialect, Report> {
    static CHECKED: OnceLock<Result<Dialect, Report>> = OnceLock::new();
    CHECKED.get_or_init(|| Specs::spirv().check_against(None)).as_ref().map_err(Report::clone)
}

/// Who a spec file belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The importer wrote it from a grammar.
    Imported,
    /// A person wrote it. Its entries merge over the imported ones.
    Authored,
}

/// One raw spec whose keys and values have the right shapes.
pub(crate) struct Document {
    pub(crate) table: Table,
    pub(crate) layer: Layer,
    pub(crate) family: String,
    pub(crate) origin: Origin,
}

/// Gives the place that some bytes of generated TOML were written from.
type Locate = Box<dyn Fn(Range<usize>) -> Option<Place> + Send + Sync>;

/// The specs of one dialect. Adding to them never fails: [`Specs::check`] reports every mistake at once.
///
/// ```
/// use opsmith_op_defs::{Layer, Specs};
///
/// let mut specs = Specs::new();
/// specs.add_toml("toy.toml", "format_version = 1\ndialect = 'toy'\n[op.Print]\nmnemonic = 'print'", Layer::Authored);
/// assert_eq!(specs.check()?.definitions[0].mnemonic, "toy.print");
/// # Ok::<(), opsmith_op_defs::Report>(())
/// ```
#[derive(Default)]
pub struct Specs {
    /// The name and text of each file, by source number.
    files: Vec<(String, String)>,
    /// For each generated file, by source number.
    locators: LeanMap<u32, Locate>,
    paths: Vec<PathBuf>,
    /// The folder that messages name files from.
    root: PathBuf,
    documents: Vec<Document>,
    errors: Vec<SpecError>,
    /// Some file could not be read at all, so a check would report what it defines as unknown.
    incomplete: bool,
    from_macro: bool,
    omits_text: bool,
}

impl Specs {
    /// The source of all that the outline declares.
    pub(crate) const OUTLINE: u32 = FIRST_BUILT_IN + SPIRV_FILES.len() as u32;

    /// No specs yet.
    pub fn new() -> Specs {
        Specs::default()
    }

    /// No specs yet. Messages will name the files in `root` by their paths from there.
    pub fn relative_to(root: &Path) -> Specs {
        Specs { root: root.to_owned(), ..Specs::new() }
    }

    /// The built-in SPIR-V specs.
    pub fn spirv() -> Specs {
        let mut specs = Specs::new();
        for (source, (name, text)) in (FIRST_BUILT_IN..).zip(SPIRV_FILES) {
            let layer = if name.starts_with("spirv/imported") { Layer::Imported } else { Layer::Authored };
            specs.parse(name, &clean(text), source, layer);
        }
        specs
    }

    /// What the files of the built-in specs' outline declare. They are nobody's source, so a mistake has no place.
    pub(crate) fn outline(files: Vec<(Layer, Table)>) -> Result<Dialect, Report> {
        let mut specs = Specs::new();
        for (layer, table) in files {
            specs.documents.push(Document { table, layer, family: String::new(), origin: NOWHERE });
        }
        let mut errors = std::mem::take(&mut specs.errors);
        let (dialect, _) = check::declarations(&specs.documents, None, false, &mut errors);
        if errors.is_empty() { Ok(dialect) } else { Err(specs.report(errors)) }
    }

    /// The spec that a macro made of its input. A name that it does not know is taken for a Rust path.
    #[doc(hidden)]
    pub fn from_macro(table: Table, origin: Origin) -> Specs {
        let mut specs = Specs { from_macro: true, ..Specs::new() };
        specs.add_document(Document { table, layer: Layer::Authored, family: String::new(), origin });
        specs
    }

    /// The specs that a dialect's [`spec_text`](Dialect::spec_text) was written from.
    pub fn from_spec_text(text: &str) -> Specs {
        let mut specs = Specs::new();
        (specs.documents, specs.from_macro) = spec_text::read(text, &mut specs.errors).unwrap_or_default();
        specs
    }

    /// Adds the TOML in `text`. Errors call it `name`, and the stem of that is its ops' family.
    pub fn add_toml(&mut self, name: &str, text: &str, layer: Layer) {
        if text.len() > MAX_FILE_BYTES {
            return self.cannot_read(Path::new(name), &too_large());
        }
        let text = clean(text);
        self.parse(name, &text, self.files.len() as u32, layer);
        self.files.push((name.to_owned(), text));
    }

    /// Adds imported TOML that was written from another file, in which `locate` places its mistakes.
    pub fn add_generated(&mut self, name: &str, text: &str, locate: Locate) {
        let source = self.files.len();
        self.add_toml(name, text, Layer::Imported);
        self.locators.add_all(self.files.get(source).map(|_| (source as u32, locate)));
    }

    /// Adds a TOML file, or those in a folder and in its `imported` and `authored` folders.
    pub fn add_path(&mut self, path: &Path) {
        if !path.is_dir() {
            return self.add_file(path);
        }
        self.paths.push(path.to_owned());
        let mut files = Vec::new();
        // An update that was cut short has left its whole result here.
        let pending = Some(path.join(PENDING_UPDATE)).filter(|folder| folder.is_dir());
        for folder in [pending.as_deref().unwrap_or(path).join("imported"), path.join("authored"), path.to_owned()] {
            match toml_files(&folder) {
                Ok(found) => files.extend(found),
                Err(error) => return self.cannot_read(&folder, &error),
            }
        }
        if files.is_empty() {
            self.cannot_read(path, &io::Error::other("the folder holds no .toml file"));
        }
        for file in &files {
            self.add_file(file);
        }
    }

    /// Leaves [`Dialect::spec_text`] out, for a caller that generates no code.
    pub fn omit_text(&mut self) {
        self.omits_text = true;
    }

    /// Every file and folder that [`Specs::add_path`] read.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Whether these specs build on the built-in ones: they add to the `spirv` dialect, or say `uses = "spirv"`.
    pub fn builds_on_spirv(&self) -> bool {
        builds_on_spirv(&self.documents)
    }

    /// Checks the specs, against the built-in ones if they [build on them](Specs::builds_on_spirv).
    pub fn check(&self) -> Result<Dialect, Report> {
        self.check_against(base_of(&self.documents)?)
    }

    /// Checks the specs of any number of dialects, each as [`Specs::check`] does.
    pub fn check_each(&mut self) -> Result<Vec<Dialect>, Report> {
        fn dialect_of(document: &Document) -> Option<&str> {
            document.table.get("dialect")?.as_str()
        }
        sort_by(&mut self.documents, |a, b| dialect_of(a).cmp(&dialect_of(b)));
        let groups = self.documents.chunk_by(|a, b| dialect_of(a) == dialect_of(b));
        self.check_groups(groups.map(|group| Ok((group, base_of(group)?))).gather::<Result<_, Report>>()?)
    }

    /// Checks the specs, which may use what `base` defines.
    pub fn check_against(&self, base: Option<&Dialect>) -> Result<Dialect, Report> {
        Ok(self.check_groups(vec![(&self.documents, base)])?.remove(0))
    }

    /// Checks each group of documents as one dialect, against its base.
    fn check_groups(&self, groups: Vec<(&[Document], Option<&Dialect>)>) -> Result<Vec<Dialect>, Report> {
        let (mut errors, mut dialects) = (self.errors.clone(), Vec::new());
        if self.documents.is_empty() && errors.is_empty() {
            errors.push(SpecError::new(NOWHERE, "no specs were given"));
        } else if !self.incomplete {
            for &(documents, base) in &groups {
                let is_built_in = documents.iter().any(|document| document.origin.source >= FIRST_BUILT_IN);
                dialects.push(Dialect {
                    builds_on_spirv: base.is_some(),
                    spec_text: (!self.omits_text && (self.from_macro || !is_built_in))
                        .then(|| spec_text::write(documents, self.from_macro)),
                    ..check::dialect(documents, base, self.from_macro, &mut errors)
                });
            }
        }
        if errors.is_empty() { Ok(dialects) } else { Err(self.report(errors)) }
    }

    /// The authored corrections that say what the imported specs now say.
    pub fn needless_corrections(&self) -> Vec<Mistake> {
        self.report(check::needless_corrections(&self.documents)).mistakes
    }

    /// Gives each error its file, line and column. An error that a class causes in many ops is reported once.
    pub fn report(&self, mut errors: Vec<SpecError>) -> Report {
        sort_by(&mut errors, |a, b| (a.origin, &a.message).cmp(&(b.origin, &b.message)));
        errors.dedup();
        let mut sources = LeanMap::new();
        let place = |error: SpecError| {
            let Origin { source, start, end } = error.origin;
            if let Some(place) = self.locators.get(&source).and_then(|locate| locate(start as usize..end as usize)) {
                return Mistake { error, place: Some(place) };
            }
            let file = sources.entry(source).or_insert_with(|| self.source(source));
            let place = file.as_ref().map(|(name, text, lines)| Place::new(name, text, lines, start as _, end as _));
            Mistake { error, place }
        };
        Report { mistakes: errors.into_iter().map(place).gather() }
    }

    /// A source's name, its text, and the byte at which each line starts.
    fn source(&self, source: u32) -> Option<(&str, String, Vec<usize>)> {
        let (name, text) = match source.checked_sub(FIRST_BUILT_IN) {
            Some(index) => SPIRV_FILES.get(index as usize).map(|&(name, text)| (name, clean(text)))?,
            None => self.files.get(source as usize).map(|(name, text)| (name.as_str(), text.clone()))?,
        };
        let lines = std::iter::once(0).chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).gather();
        Some((name, text, lines))
    }

    fn add_file(&mut self, path: &Path) {
        if self.paths.iter().any(|known| known == path) {
            return;
        }
        self.paths.push(path.to_owned());
        let is_imported = path.parent().is_some_and(|folder| folder.ends_with("imported"));
        let layer = if is_imported { Layer::Imported } else { Layer::Authored };
        let is_too_large = fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES as u64);
        match if is_too_large { Err(too_large()) } else { fs::read_to_string(path) } {
            Ok(text) => self.add_toml(&self.name_of(path), &text, layer),
            Err(error) => self.cannot_read(path, &error),
        }
    }

    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().into_owned()
    }

    fn cannot_read(&mut self, path: &Path, error: &io::Error) {
        self.errors.push(SpecError::new(NOWHERE, format!("cannot read {}: {error}", self.name_of(path))));
        self.incomplete = true;
    }

    fn parse(&mut self, name: &str, text: &str, source: u32, layer: Layer) {
        let Some(table) = toml_file::parse(text, source, &mut self.errors) else {
            self.incomplete = true;
            return;
        };
        let family = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.add_document(Document { table, layer, family, origin: Origin { source, start: 0, end: 0 } });
    }

    fn add_document(&mut self, mut document: Document) {
        check::schema::conform(&mut document.table, &mut self.errors);
        check::hand_out_op_class(&mut document.table);
        self.documents.push(document);
    }
}

fn builds_on_spirv(documents: &[Document]) -> bool {
    let any = |key, value| documents.iter().any(|it| it.table.get(key).and_then(|node| node.as_str()) == Some(value));
    // Only a whole core grammar defines the operand kinds.
    let is_core = documents.iter().any(|document| !document.table.items_of("kind").is_empty());
    any("uses", "spirv") || (any("dialect", "spirv") && !is_core)
}

fn base_of(documents: &[Document]) -> Result<Option<&'static Dialect>, Report> {
    builds_on_spirv(documents).then(spirv_outline).transpose()
}

/// The text without a byte-order mark and with plain line ends, which moves no line or column.
fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

fn too_large() -> io::Error {
    io::Error::other(format!("a spec file may hold at most {} MiB", MAX_FILE_BYTES >> 20))
}

/// The TOML files in `folder` by name, without the hidden ones that editors leave.
fn toml_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if folder.is_dir() {
        for entry in fs::read_dir(folder)? {
            let name = entry?.file_name();
            if name.as_encoded_bytes().to_ascii_lowercase().ends_with(b".toml")
                && !name.as_encoded_bytes().starts_with(b".")
            {
                files.push(folder.join(name));
            }
        }
    }
    sort(&mut files);
    Ok(files)
}
