//! IDs that a comment gives as examples. Code that parses roadmaps has many of those.

use super::attachment::SourceFile;
use crate::spec::ids::Mention;
use crate::text::{line_start, pattern, span_at};

fn line_before<'a>(file: &SourceFile<'a>, mention: &Mention) -> &'a str {
    let source = file.text.as_str();
    &source[line_start(source, mention.span.start)..mention.span.start]
}

/// Whether it stands in a comment's fenced block, or in a checklist item that a comment quotes.
pub fn is_quoted_example(file: &SourceFile, mention: &Mention) -> bool {
    let Some(comment) = span_at(&file.blocks, mention.span.start) else {
        return false;
    };
    if pattern!(r"`[-*] \[.\] ?$").is_match(line_before(file, mention)) {
        return true;
    }
    let source = file.text.as_str();
    let fence = pattern!(r#"(?m)^[\s/!*#;"'-]*```"#);
    let fences_above = fence.find_iter(&source[comment.start..mention.span.start]);
    !fences_above.count().is_multiple_of(2)
        && fence.is_match(&source[mention.span.end..comment.end])
}

/// Whether it leads a checklist item in a string or in quoted code. A file that has one handles
/// criteria as data, so its undeclared IDs are made up.
pub fn is_sample_item(file: &SourceFile, mention: &Mention) -> bool {
    let before = line_before(file, mention);
    if span_at(&file.blocks, mention.span.start).is_some() {
        return pattern!(r"`[-*] \[.\] ?$").is_match(before);
    }
    pattern!(r"[-*] \[.\] ?\**$").is_match(before)
}

/// An ID after "e.g." need not exist.
pub fn follows_for_example(file: &SourceFile, mention: &Mention) -> bool {
    let lead = pattern!(r#"(?i)(e\.g\.|for example|such as)[,:]? [`"']*([\w-]+, )*$"#);
    lead.is_match(line_before(file, mention))
}
