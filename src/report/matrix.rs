//! The traceability matrix as CSV: one row for each criterion and test.

use super::view::Status;

const HEADER: [&str; 14] = [
    "document",
    "line",
    "phase",
    "id",
    "text",
    "claim",
    "proof",
    "standing",
    "test_file",
    "test_line",
    "test",
    "result",
    "sources",
    "waiver",
];

/// A spreadsheet reads a cell that begins with one of these as a formula; an apostrophe makes it text.
fn inert(cell: &str) -> String {
    if cell
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\r'])
    {
        format!("'{cell}")
    } else {
        cell.to_owned()
    }
}

pub fn csv(status: &Status) -> anyhow::Result<String> {
    // Always quoted, so that a spreadsheet that splits on semicolons finds no cell inside the text.
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::new());
    writer.write_record(HEADER)?;
    for criterion in &status.criteria {
        let sources = criterion
            .sources
            .iter()
            .map(|source| format!("{}:{}", source.path, source.line))
            .collect::<Vec<_>>()
            .join(" ");
        let waiver = criterion
            .waiver
            .map(super::audit::describe_waiver)
            .unwrap_or_default();
        let standing = if criterion.frozen {
            "frozen"
        } else {
            criterion.standing.name()
        };
        for test in criterion
            .tests
            .iter()
            .map(Some)
            .chain(criterion.tests.is_empty().then_some(None))
        {
            let (line, test_line) = (
                criterion.line.to_string(),
                test.map(|test| test.line.to_string()).unwrap_or_default(),
            );
            let own = [
                criterion.doc,
                &line,
                criterion.phase.unwrap_or_default(),
                criterion.id.unwrap_or_default(),
                criterion.text,
                criterion.claim.name(),
                criterion.proof.name(),
                standing,
            ];
            let of_test = test.map_or([""; 4], |test| {
                [
                    test.path,
                    &test_line,
                    &test.name,
                    test.result.map_or("", |result| result.name()),
                ]
            });
            writer.write_record(
                own.into_iter()
                    .chain(of_test)
                    .chain([sources.as_str(), &waiver])
                    .map(inert),
            )?;
        }
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
