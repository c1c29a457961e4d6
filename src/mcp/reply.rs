//! What every result has around it, its pages, and the bound on its size.

use std::num::NonZeroUsize;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ops::omissions::Omissions;
use crate::report::json::JSON_VERSION;

/// A page ends before the item that would take it past this size.
const PAGE_BYTES: usize = 20_000;
const USUAL_LIMIT: usize = 50;
const MOST_BYTES: usize = 30_000;
const MOST_ERROR_BYTES: usize = 4_000;
const MOST_NOTES: usize = 10;
const MOST_CUTS_LISTED: usize = 20;

/// Tried in turn until the reply fits. Lists give way before text does.
const CAPS: [Cap; 7] = [
    Cap::new(100, 8_000),
    Cap::new(30, 8_000),
    Cap::new(10, 8_000),
    Cap::new(5, 4_000),
    Cap::new(3, 2_000),
    Cap::new(2, 500),
    Cap::new(1, 100),
];

#[derive(Serialize, JsonSchema)]
pub struct Reply<Output> {
    version: u32,
    #[serde(flatten)]
    output: Output,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<Page>,
    /// Warnings, such as of a file that could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    /// The lists and texts that were shortened to keep this result small.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cut: Vec<String>,
}

pub fn within_bounds(
    output: impl Serialize,
    page: Option<Page>,
    notes: Vec<String>,
) -> Result<Value> {
    let is_paged = page.is_some();
    let whole = serde_json::to_value(Reply {
        version: JSON_VERSION,
        output,
        page,
        notes: first_few(notes, MOST_NOTES),
        cut: Vec::new(),
    })?;
    let mut reply = whole.clone();
    for cap in CAPS {
        if reply.to_string().len() <= MOST_BYTES {
            break;
        }
        reply = whole.clone();
        let mut cuts = Vec::new();
        for (key, value) in reply.as_object_mut().into_iter().flatten() {
            // An item cut from a page would be on no other page.
            if !is_paged {
                cap.shorten(value, key, &mut cuts);
            }
            cap.shorten_parts(value, key, &mut cuts);
        }
        reply["cut"] = first_few(cuts, MOST_CUTS_LISTED).into();
    }
    Ok(reply)
}

#[derive(Clone, Copy)]
struct Cap {
    items: usize,
    text_bytes: usize,
}

impl Cap {
    const fn new(items: usize, text_bytes: usize) -> Self {
        Self { items, text_bytes }
    }

    fn shorten(self, value: &mut Value, place: &str, cuts: &mut Vec<String>) {
        match value {
            Value::Array(items) if items.len() > self.items => {
                cuts.push(format!("{place}: {} of {} items", self.items, items.len()));
                items.truncate(self.items);
            }
            Value::String(text) if text.len() > self.text_bytes => {
                let end = text.floor_char_boundary(self.text_bytes);
                cuts.push(format!("{place}: {end} of {} bytes", text.len()));
                text.replace_range(end.., "…");
            }
            _ => {}
        }
    }

    fn shorten_parts(self, value: &mut Value, place: &str, cuts: &mut Vec<String>) {
        let mut visit = |part: &mut Value, place: String| {
            self.shorten(part, &place, cuts);
            self.shorten_parts(part, &place, cuts);
        };
        match value {
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    visit(item, format!("{place}[{index}]"));
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    visit(field, format!("{place}.{key}"));
                }
            }
            _ => {}
        }
    }
}

fn first_few(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most {
        let more = lines.len() - most;
        lines.truncate(most);
        lines.push(format!("and {more} more"));
    }
    lines
}

pub fn short_error(mut message: String) -> String {
    if message.len() > MOST_ERROR_BYTES {
        message.replace_range(message.floor_char_boundary(MOST_ERROR_BYTES).., "…");
    }
    message
}

#[derive(Deserialize, JsonSchema)]
pub struct Paging {
    /// Where to start: `page.next_offset` of the last result.
    #[serde(default)]
    offset: usize,
    /// The most items on the page; 50 by default. A page also ends at 20 kB.
    limit: Option<NonZeroUsize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Page {
    offset: usize,
    /// The items on all pages.
    total: usize,
    /// Null on the last page.
    next_offset: Option<usize>,
}

/// Takes one page of a result's lists. They are counted as one, in the order in which they are taken.
pub struct Pager {
    offset: usize,
    limit: usize,
    total: usize,
    taken: usize,
    bytes: usize,
}

impl Pager {
    pub fn new(paging: &Paging) -> Self {
        Self {
            offset: paging.offset,
            limit: paging.limit.map_or(USUAL_LIMIT, NonZeroUsize::get),
            total: 0,
            taken: 0,
            bytes: 0,
        }
    }

    /// The part of a list that is on the page.
    pub fn take<T: Serialize>(&mut self, mut all: Vec<T>) -> Result<Vec<T>> {
        let window = self.window(all.len());
        self.fill(all.drain(window))
    }

    /// The items that may be on the page. Pass a view of each to [`Self::fill`].
    pub fn candidates<'a, T>(&mut self, all: &'a [T]) -> &'a [T] {
        &all[self.window(all.len())]
    }

    /// As many as fit, and always one on an empty page, so that paging moves on.
    pub fn fill<T: Serialize>(&mut self, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
        let mut kept = Vec::new();
        for item in items {
            self.bytes += serde_json::to_vec(&item)?.len() + 1;
            if self.bytes > PAGE_BYTES && self.taken > 0 {
                self.limit = self.taken;
                break;
            }
            self.taken += 1;
            kept.push(item);
        }
        Ok(kept)
    }

    fn window(&mut self, length: usize) -> std::ops::Range<usize> {
        let start = self.offset.saturating_sub(self.total).min(length);
        self.total += length;
        start..start + (self.limit - self.taken).min(length - start)
    }

    pub fn take_omissions<'m>(&mut self, all: Omissions<'m>) -> Result<Omissions<'m>> {
        Ok(Omissions {
            unread: self.take(all.unread)?,
            phases_without_criteria: self.take(all.phases_without_criteria)?,
            left_out: self.take(all.left_out)?,
        })
    }

    pub fn page(self) -> Page {
        let end = self.offset + self.taken;
        Page {
            offset: self.offset,
            total: self.total,
            next_offset: if end < self.total { Some(end) } else { None },
        }
    }
}
