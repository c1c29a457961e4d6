//! The shared commands of .NET projects and Swift packages.

use super::{Filters, Frame, Part, nearest_with};
use crate::code::Test;
use crate::proof::Suite;
use crate::repo::paths;

pub fn dotnet(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    let has_a_project = |folder: &&str| {
        let mut files = suite.snapshot.files.under(folder).iter();
        files.any(|file| file.ends_with(".csproj") && paths::folder(file) == *folder)
    };
    let folder = paths::folders(path).find(has_a_project)?;
    let class = test.group_names().join("+");
    Some(Part {
        frame: Frame::new(folder, &["dotnet", "test"], Filters::Pattern("--filter")),
        target: None,
        filter: Some(format!("FullyQualifiedName~{class}.{}", test.own_name())),
    })
}

pub fn swift(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    let folder = nearest_with(suite, path, "Package.swift")?;
    Some(Part {
        frame: Frame::new(folder, &["swift", "test"], Filters::Repeated("--filter")),
        target: None,
        filter: Some(regex::escape(&test.names.join("/"))),
    })
}
