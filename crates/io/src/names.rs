//! Names of columns and classes.

/// What names are compared by: no case, no stray spaces, and `_` for a space.
pub fn folded(name: &str) -> String {
    name.replace('_', " ").split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
