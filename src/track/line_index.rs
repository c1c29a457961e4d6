//! The lines of one version by their keys, for a version that is searched often.

/// Each line's key and index, sorted.
pub struct LineIndex(Vec<(u64, usize)>);

impl LineIndex {
    pub fn new(keys: &[u64]) -> Self {
        let mut lines: Vec<(u64, usize)> = keys.iter().copied().zip(0..).collect();
        lines.sort_unstable();
        Self(lines)
    }

    fn lines_with(&self, key: u64) -> &[(u64, usize)] {
        let rest = &self.0[self.0.partition_point(|line| line.0 < key)..];
        &rest[..rest.partition_point(|line| line.0 == key)]
    }

    /// Where lines with the keys in `block` may begin, in order, going by the rarest of them.
    pub fn possible_starts(&self, block: &[u64]) -> Vec<usize> {
        let mut rarest: Option<(usize, &[(u64, usize)])> = None;
        for (offset, &key) in block.iter().enumerate() {
            let lines = self.lines_with(key);
            if rarest.is_none_or(|(_, fewest)| lines.len() < fewest.len()) {
                rarest = Some((offset, lines));
            }
            if lines.len() <= 1 {
                break;
            }
        }
        let (offset, lines) = rarest.unwrap_or_default();
        lines
            .iter()
            .filter_map(|(_, line)| line.checked_sub(offset))
            .collect()
    }
}
