//! Splits a line of shell into simple commands. It is only read, never given to a shell.

pub struct Simple {
    pub words: Vec<String>,
    /// Whether its meaning hangs on a variable, a substitution or a placeholder.
    pub is_dynamic: bool,
    /// Whether it is piped, redirected or run conditionally, other than by `&&`.
    pub needs_shell: bool,
}

/// `None` if the quotes do not pair up.
pub fn split(line: &str) -> Option<Vec<Simple>> {
    let (mut commands, mut start, mut end) = (Vec::new(), 0, None);
    let (mut quote, mut is_dynamic, mut needs_shell, mut depth) = (None, false, false, 0usize);
    let mut chars = line.char_indices().chain([(line.len(), ';')]).peekable();
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map(|&(_, next)| next);
        match (quote, c) {
            (Some(open), c) if c == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') if at + 1 < line.len() => drop(chars.next()),
            (_, '$') if next.is_some_and(|next| next.is_alphanumeric() || "({_".contains(next)) => {
                is_dynamic = true
            }
            (_, '`' | '…') => is_dynamic = true,
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.saturating_sub(1),
            (None, '<' | '{') => is_dynamic = true,
            (None, '>') => {
                needs_shell = true;
                end.get_or_insert(
                    line[..at]
                        .strip_suffix(" 2")
                        .map_or(at, str::len)
                        .max(start),
                );
            }
            (None, '&') if line[..at].ends_with('>') => {}
            (None, ';' | '|' | '&') if at == line.len() || !(is_dynamic && depth > 0) => {
                let is_doubled = chars.next_if(|&(_, next)| next == c && c != ';').is_some();
                let is_plain = c == ';' || (c == '&' && is_doubled);
                let text = line[start..end.take().unwrap_or(at)].trim();
                let text = if is_dynamic
                    || text.ends_with(')') && text.contains('(') && !text.starts_with('(')
                {
                    text
                } else {
                    text.trim_matches(['(', ')'])
                };
                let words = shlex::split(text)?;
                is_dynamic |= words.iter().any(|word| word == "...");
                commands.extend((!words.is_empty()).then_some(Simple {
                    words,
                    is_dynamic,
                    needs_shell: needs_shell || !is_plain,
                }));
                (start, is_dynamic, needs_shell) = (
                    (at + 1 + usize::from(is_doubled)).min(line.len()),
                    false,
                    c == '|',
                );
            }
            _ => {}
        }
    }
    quote.is_none().then_some(commands)
}
