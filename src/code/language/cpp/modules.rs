//! `#include`. A header stands for the source file of the same name too, which defines its names.

use crate::code::imports::{Binding, Import, Modules, Packages, Stripped, c_comments_and_strings};
use crate::code::naming::without_extension;
use crate::repo::paths;
use crate::text::pattern;

pub const MODULES: Modules = Modules {
    comments_and_strings: c_comments_and_strings,
    declarations: || {
        pattern!(
            r"(?-u)(?:\b(?:class|struct|union|enum(?: class)?)|#define) +(\w+)|[\w>:][ *&:]+(\w+)\("
        )
    },
    imports,
    namespace: |_| None,
    manifest: None,
    separator: None,
    locate,
    loaded_with: |_, _| Vec::new(),
};

fn imports(file: &Stripped) -> Vec<Import> {
    pattern!(r#"(?m)^ *# *include *["<]([^">\n]+\.h[a-z]*)[">]"#)
        .captures_iter(&file.without_comments)
        .map(|found| Import::new(&found[1], Binding::Glob))
        .collect()
}

fn locate(packages: &Packages, from: &str, header: &str) -> Vec<String> {
    let mut files = packages.first_file(paths::folder(from), &[header.to_owned()]);
    if files.is_empty() {
        for path in packages.files.matching(header) {
            files.push(path.to_owned());
        }
    }
    if files.is_empty() {
        return files;
    }
    let stem = without_extension(paths::name(header));
    for extension in ["c", "cc", "cpp", "cxx"] {
        let name = format!("{stem}.{extension}");
        files.extend(packages.files.named(&name).map(str::to_owned));
    }
    files
}
