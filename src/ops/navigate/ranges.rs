//! Writes a list of IDs, with a range for each run of numbers.

/// `AC-1..3, AC-7` for `AC-1`, `AC-2`, `AC-3` and `AC-7`.
pub fn write(ids: &[String], separator: &str) -> String {
    let mut parts = Vec::new();
    for run in ids.chunk_by(|id, next| successor(id).as_ref() == Some(next)) {
        if let [first, _, .., last] = run
            && let Some((_, number)) = last.rsplit_once('-')
        {
            parts.push(format!("{first}..{number}"));
        } else {
            parts.extend_from_slice(run);
        }
    }
    parts.join(separator)
}

fn successor(id: &str) -> Option<String> {
    let (stem, digits) = id.rsplit_once('-')?;
    let next = digits.parse::<u64>().ok()?.checked_add(1)?;
    Some(format!("{stem}-{next:0width$}", width = digits.len()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_three_or_more_numbers_in_a_row_make_a_range() {
        for (ids, written) in [
            ("AC-1 AC-2 AC-3 AC-7", "AC-1..3, AC-7"),
            ("AC-1 AC-2", "AC-1, AC-2"),
            ("AC-008 AC-009 AC-010", "AC-008..010"),
            ("AC-A-1 AC-B-2 AC-A-3", "AC-A-1, AC-B-2, AC-A-3"),
            ("AC-1 AC-2a AC-3", "AC-1, AC-2a, AC-3"),
        ] {
            let ids: Vec<String> = ids.split(' ').map(str::to_owned).collect();
            assert_eq!(super::write(&ids, ", "), written);
        }
    }
}
