//! Figures as SVG.

use std::fmt::{self, Formatter, Write};

use super::figure::{Card, Figure};
use super::layout::{LINE, Layout, PADDING, Placed, WIRE_GAP, lay_out, text_width};
use super::routing::Wire;

/// The colours, which the dot format shares.
pub(super) mod palette {
    use super::Figure;

    pub const FRAME_BORDER: &str = "#9db9e0";

    /// The inside of a loop, which gets darker with depth and then starts again.
    pub fn frame(depth: usize) -> &'static str {
        ["#b9d0f0", "#eef4fd", "#dce8fa", "#cadcf5"][depth % 4]
    }

    pub fn edge(figure: &Figure, to: usize, goes_back: bool) -> &'static str {
        match (goes_back, figure.cards[to].is_exception_pad) {
            (true, _) => "#1d5fc2",
            (_, true) => "#c2620f",
            _ => "#4a5260",
        }
    }
}

const STYLE: &str = "\
text { font-family: 'DejaVu Sans Mono', Menlo, Consolas, monospace; font-size: 12px; fill: #1c2027 }
.name { font-weight: bold }
.label { font-size: 11px; fill: #4a5260 }
.true { fill: #17772f }
.false { fill: #c0262d }
.block { fill: none; stroke: #6b7482 }
.unreachable { opacity: 0.55; stroke-dasharray: 4 3 }
.edge { fill: none; stroke-width: 1.4 }";

/// The radius of an edge's corners, which show which way it turns where edges join.
const CORNER: i64 = 6;
const ARROW: i64 = 8;

pub(super) struct Svg<'a>(pub &'a [Figure]);

fn text(f: &mut Formatter<'_>, (x, y): (i64, i64), class: &str, text: &str) -> fmt::Result {
    // Viewers drop leading spaces.
    let x = x + text_width(&text[..text.len() - text.trim_start().len()]);
    write!(f, r#"<text x="{x}" y="{y}" class="{class}">"#)?;
    text.trim_start().chars().try_for_each(|letter| match letter {
        '<' => f.write_str("&lt;"),
        '>' => f.write_str("&gt;"),
        '&' => f.write_str("&amp;"),
        _ => f.write_char(letter),
    })?;
    f.write_str("</text>\n")
}

impl fmt::Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let drawn: Vec<_> = self.0.iter().map(|figure| (figure, lay_out(figure))).collect();
        let title_height = |figure: &Figure| PADDING + figure.title.len() as i64 * LINE;
        let titles = self.0.iter().flat_map(|figure| &figure.title);
        let widths = titles.map(|line| text_width(line) + 2 * WIRE_GAP);
        let width = widths.chain(drawn.iter().map(|it| it.1[0].width)).max().unwrap_or(1);
        let height: i64 = drawn.iter().map(|it| title_height(it.0) + it.1[0].height).sum();
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}""#)?;
        writeln!(f, r#" viewBox="0 0 {width} {height}">"#)?;
        writeln!(f, "<style>\n{STYLE}\n</style>")?;
        writeln!(f, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
        let mut top = 0;
        for (figure, layouts) in &drawn {
            for (row, line) in (1..).zip(&figure.title) {
                text(f, (WIRE_GAP, top + PADDING + row * LINE), "name", line)?;
            }
            top += title_height(figure);
            write_region(f, figure, layouts, 0, (0, top))?;
            top += layouts[0].height;
        }
        writeln!(f, "</svg>")
    }
}

fn write_region(
    f: &mut Formatter<'_>,
    figure: &Figure,
    layouts: &[Layout],
    region: usize,
    (left, top): (i64, i64),
) -> fmt::Result {
    for placed @ &Placed { member, corner, size: (width, height), .. } in &layouts[region].boxes {
        let (x, y) = (left + corner.0, top + corner.1);
        if let Some(inner) = member.region {
            let (fill, border) =
                (palette::frame(figure.regions[inner].depth), palette::FRAME_BORDER);
            write!(f, r#"<rect class="loop" x="{x}" y="{y}" width="{width}" height="{height}""#)?;
            writeln!(f, r#" rx="8" fill="{fill}" stroke="{border}"/>"#)?;
            write_region(f, figure, layouts, inner, (x, y))?;
        } else {
            write_card(f, &figure.cards[member.card], placed, (x, y))?;
        }
    }
    layouts[region].wires.iter().try_for_each(|wire| write_wire(f, figure, wire, (left, top)))
}

fn write_card(
    f: &mut Formatter<'_>,
    card: &Card,
    placed: &Placed,
    (x, y): (i64, i64),
) -> fmt::Result {
    let ((width, height), heading) = (placed.size, LINE + PADDING);
    f.write_str(if card.is_reachable { "<g>\n" } else { "<g class=\"unreachable\">\n" })?;
    let rect = format!(r#"<rect x="{x}" y="{y}" width="{width}""#);
    let tint = if card.lines.is_empty() { "white" } else { "#e8ebf0" };
    writeln!(
        f,
        r#"{rect} height="{height}" fill="white"/>{rect} height="{heading}" fill="{tint}"/>"#
    )?;
    writeln!(f, r#"{rect} height="{height}" class="block"/>"#)?;
    text(f, (x + PADDING, y + LINE), "name", &card.name)?;
    for (row, line) in (1..).zip(&card.lines) {
        text(f, (x + PADDING, y + heading + row * LINE), "code", line)?;
    }
    for port in placed.ports.iter().filter(|port| !port.label.is_empty()) {
        let class = match port.label {
            "true" => "label true",
            "false" => "label false",
            _ => "label",
        };
        text(f, (x + port.x + 4, y + height + 13), class, port.label)?;
    }
    f.write_str("</g>\n")
}

fn write_wire(
    f: &mut Formatter<'_>,
    figure: &Figure,
    wire: &Wire,
    origin: (i64, i64),
) -> fmt::Result {
    let points: Vec<_> = wire.points.iter().map(|(x, y)| (origin.0 + x, origin.1 + y)).collect();
    let colour = palette::edge(figure, wire.card, wire.goes_back);
    write!(f, r#"<path class="edge" stroke="{colour}" d="M{},{}"#, points[0].0, points[0].1)?;
    for &[before, (x, y), after] in points.array_windows() {
        let distance = |to: (i64, i64)| (to.0 - x).abs() + (to.1 - y).abs();
        let radius = CORNER.min(distance(before) / 2).min(distance(after) / 2);
        let towards =
            |to: (i64, i64)| (x + radius * (to.0 - x).signum(), y + radius * (to.1 - y).signum());
        let (start, end) = (towards(before), towards(after));
        write!(f, " L{},{} Q{x},{y} {},{}", start.0, start.1, end.0, end.1)?;
    }
    let (x, y) = points[points.len() - 1];
    writeln!(f, r#" L{x},{}"/>"#, if wire.arrives { y - ARROW } else { y })?;
    if wire.arrives {
        writeln!(f, r#"<path class="arrow" fill="{colour}" d="M{x},{y} l-4,-{ARROW} h8 z"/>"#)?;
    }
    Ok(())
}
