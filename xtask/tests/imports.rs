//! The direction of imports: no circle in any crate, and the floors of `cordscan-inspect` in order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// The modules of `cordscan-inspect`. Each imports only from those before it.
const FLOORS: [&str; 18] = [
    "place",
    "error",
    "recording",
    "labels",
    "chain",
    "reference",
    "scale",
    "coverage",
    "measure",
    "classify",
    "model",
    "inspection",
    "training",
    "calibration",
    "review",
    "rules",
    "compare",
    "history",
];

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// A module or an item, by its names from the crate's root.
type Name = Vec<String>;

/// What one source file refers to. Its tests are left out.
#[derive(Default)]
struct Module {
    /// The path behind each name that a `use` brings in.
    imports: BTreeMap<String, Name>,
    /// The paths that it uses itself, and doesn't merely hand on.
    paths: Vec<Name>,
}

impl Module {
    fn import(&mut self, tree: &UseTree, mut path: Name, handed_on: bool) {
        let (item, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(&step.tree, path, handed_on);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.import(it, path.clone(), handed_on));
            }
            UseTree::Glob(_) => return self.paths.push(path),
            UseTree::Name(it) => (it.ident.to_string(), it.ident.to_string()),
            UseTree::Rename(it) => (it.ident.to_string(), it.rename.to_string()),
        };
        path.extend((item != "self").then_some(item));
        let name = if name == "self" { path[path.len() - 1].clone() } else { name };
        self.paths.extend((!handed_on).then(|| path.clone()));
        self.imports.insert(name, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Use(it) => {
                self.import(&it.tree, Vec::new(), !matches!(it.vis, syn::Visibility::Inherited))
            }
            Item::Mod(it) if it.ident == "tests" => {}
            other => visit::visit_item(self, other),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names: Name = path.segments.iter().map(|step| step.ident.to_string()).collect();
        if names.len() > 1 || self.imports.contains_key(&names[0]) {
            self.paths.push(names);
        }
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn read(folder: &Path, parent: &[String], modules: &mut BTreeMap<Name, Module>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = (!["lib", "main", "mod"].contains(&&*stem)).then_some(stem);
        let name = Vec::from_iter(parent.iter().cloned().chain(own));
        if path.is_dir() {
            read(&path, &name, modules);
        } else if path.extension().is_some_and(|it| it == "rs") {
            let file = syn::parse_file(&std::fs::read_to_string(&path).unwrap()).unwrap();
            modules.entry(name).or_default().visit_file(&file);
        }
    }
}

/// The module that defines what `path` names in `module`. For another crate's item, it is the one
/// that brings it in.
fn resolve(modules: &BTreeMap<Name, Module>, module: &Name, path: &[String]) -> Name {
    let Some((first, rest)) = path.split_first() else { return module.clone() };
    let child = [module, &path[..1]].concat();
    match (first.as_str(), modules[module].imports.get(first)) {
        ("crate", _) => resolve(modules, &Vec::new(), rest),
        ("super", _) => resolve(modules, &module[..module.len() - 1].to_vec(), rest),
        ("self", _) => resolve(modules, module, rest),
        _ if modules.contains_key(&child) => resolve(modules, &child, rest),
        (_, Some(origin)) if origin[0] != *first => {
            resolve(modules, module, &[origin, rest].concat())
        }
        _ => module.clone(),
    }
}

/// Each module of a crate, and those that it imports from.
fn imports(source: &Path) -> BTreeMap<Name, BTreeSet<Name>> {
    let mut modules = BTreeMap::new();
    read(source, &[], &mut modules);
    let sources = |(name, module): (&Name, &Module)| {
        let found = module.paths.iter().map(|path| resolve(&modules, name, path));
        (name.clone(), found.filter(|other| other != name).collect())
    };
    modules.iter().map(sources).collect()
}

/// The imports that lie on a circle, or between two.
fn circles(mut imports: BTreeMap<Name, BTreeSet<Name>>) -> Vec<String> {
    loop {
        let (before, imported) =
            (imports.clone(), BTreeSet::from_iter(imports.values().flatten().cloned()));
        imports.values_mut().for_each(|sources| sources.retain(|it| before.contains_key(it)));
        imports.retain(|name, sources| !sources.is_empty() && imported.contains(name));
        if imports == before {
            let pairs = before.iter().flat_map(|(a, all)| all.iter().map(move |b| (a, b)));
            return pairs.map(|(a, b)| format!("{} → {}", a.join("::"), b.join("::"))).collect();
        }
    }
}

#[test]
fn a_circle_is_seen_through_what_the_root_hands_on() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("lib.rs", "mod a; mod b; pub use a::A; pub use b::B;");
    write("a.rs", "use crate::B; pub struct A(B);");
    write("b.rs", "pub struct B;");
    assert!(circles(imports(folder.path())).is_empty());
    write("b.rs", "pub struct B(Box<crate::A>);");
    assert_eq!(circles(imports(folder.path())), ["a → b", "b → a"]);
}

#[test]
fn no_crate_has_a_circle_of_imports() {
    let crates = root().join("crates").read_dir().unwrap();
    let folders = crates.map(|entry| entry.unwrap().path()).chain([root().join("xtask")]);
    let found = folders
        .filter(|f| f.join("src").exists())
        .map(|folder| (circles(imports(&folder.join("src"))), folder));
    let found = Vec::from_iter(found.filter(|(circles, _)| !circles.is_empty()));
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn each_floor_of_inspect_imports_only_from_those_before_it() {
    let floor = |name: &Name| {
        let place =
            FLOORS.iter().position(|floor| Some(*floor) == name.first().map(String::as_str));
        place.unwrap_or_else(|| panic!("{name:?} is on no floor"))
    };
    for (module, sources) in imports(&root().join("crates/inspect/src")) {
        for source in sources.into_iter().filter(|source| !source.is_empty()) {
            assert!(floor(&source) <= floor(&module), "{module:?} imports from {source:?}");
        }
    }
}
