//! A dialect's reference: an index, a page for each family, and one for the enums.

use std::collections::BTreeMap;

use heck::ToKebabCase;
use opsmith_op_defs::model::{Dialect, Enumerant};

use super::{code, definition_text, enum_text, enumerant_text, push_prose};

/// The name and Markdown text of each page, the index first.
pub fn pages(dialect: &Dialect) -> Vec<(String, String)> {
    // The body of each page, by its file's stem.
    let mut bodies = BTreeMap::<String, String>::new();
    let mut add = |family: &str, text: String| {
        let stem = match family.to_kebab_case() {
            stem if stem.is_empty() || stem == "index" => "ops".to_owned(),
            stem => stem,
        };
        bodies.entry(stem).or_default().push_str(&text);
    };
    for definition in &dialect.definitions {
        let sigil = ["", "!", "#"][definition.category as usize];
        let title = code(&format!("{sigil}{}", definition.mnemonic));
        add(&definition.family, format!("\n## {title}\n\n{}\n", definition_text(dialect, definition)));
    }
    let enumerant = |owner: &str, is_mask: bool, it: &Enumerant| {
        format!("\n### `{owner}.{}`\n\n{}\n", it.name, enumerant_text(owner, is_mask, it))
    };
    for it in &dialect.enums {
        // A set's enums go with its ops.
        let neighbour = dialect.definitions.iter().find(|definition| it.set.is_some() && definition.set == it.set);
        let family = neighbour.map_or("enums", |definition| &definition.family);
        add(family, format!("\n## `{}`\n\n{}\n", it.name, enum_text(it)));
        it.enumerants.iter().for_each(|member| add(family, enumerant(&it.name, it.is_mask, member)));
    }
    for (index, (owner, member)) in dialect.added_enumerants.iter().enumerate() {
        let heading = if index == 0 { "\n## Additions to other enums\n" } else { "" };
        add("enums", heading.to_owned() + &enumerant(&owner.name, owner.is_mask, member));
    }

    let mut index = format!("# The `{}` dialect\n\n", dialect.name);
    if !dialect.summary.is_empty() {
        push_prose(&mut index, &dialect.summary);
        index += "\n\n";
    }
    index +=
        "An op's syntax is given as its assembly format, if it has one, and as the long form that every op has.\n\n";
    index.extend(bodies.keys().map(|stem| format!("- [{stem}]({stem}.md)\n")));
    let page = |(stem, body)| (format!("{stem}.md"), format!("# `{}`: {stem}\n{body}", dialect.name));
    std::iter::once(("index.md".to_owned(), index)).chain(bodies.into_iter().map(page)).collect()
}
