//! The two step lines of the chart of criteria over time, as SVG path data in a box of 100 by 100.

use serde::Serialize;

use crate::review::trend::Point;

#[derive(Serialize)]
pub struct Chart {
    pub total: String,
    pub done: String,
    /// The count at the top of the box.
    pub top: usize,
}

/// `None` with fewer than two points.
pub fn chart(points: &[Point]) -> Option<Chart> {
    let (first, top) = (
        points.first().filter(|_| points.len() > 1)?,
        points.iter().map(|point| point.total).max()?.max(1),
    );
    let span = points
        .iter()
        .map(|point| point.time - first.time)
        .max()?
        .max(1);
    let line = |count: fn(&Point) -> usize| {
        let mut x = 0.0f64;
        let step = |point: &Point| {
            // Clocks can disagree, and the last step needs some width to be seen.
            x = x.max((point.time - first.time) as f64 / span as f64 * 97.0);
            format!(
                "H{x:.1}V{:.1}",
                100.0 - count(point) as f64 / top as f64 * 100.0
            )
        };
        format!("M0 100{}H100", points.iter().map(step).collect::<String>())
    };
    Some(Chart {
        total: line(|point| point.total),
        done: line(|point| point.done),
        top,
    })
}
