//! Figures in Graphviz's language, where functions and loops are clusters.

use std::fmt::{self, Write};

use super::figure::Figure;
use super::svg::palette;

pub(super) struct Dot<'a>(pub &'a [Figure]);

/// Text between double quotes, where Graphviz gives meaning to backslashes and to `&name;`.
fn escaped(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|letter| match letter {
            '"' | '\\' => write!(f, "\\{letter}"),
            '&' => f.write_str("&amp;"),
            _ => f.write_char(letter),
        })
    })
}

fn left_aligned<'a>(lines: impl Iterator<Item = &'a String> + Clone) -> impl fmt::Display {
    fmt::from_fn(move |f| lines.clone().try_for_each(|line| write!(f, "{}\\l", escaped(line))))
}

impl fmt::Display for Dot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph cfg {{")?;
        writeln!(f, "graph [fontname=monospace, fontsize=11, labeljust=l];")?;
        writeln!(
            f,
            "node [fontname=monospace, fontsize=11, shape=box, style=filled, fillcolor=white];"
        )?;
        writeln!(f, "edge [fontname=monospace, fontsize=10];")?;
        for (number, figure) in self.0.iter().enumerate() {
            write_clusters(f, number, figure)?;
            write_edges(f, number, figure)?;
        }
        writeln!(f, "}}")
    }
}

fn write_clusters(f: &mut fmt::Formatter<'_>, number: usize, figure: &Figure) -> fmt::Result {
    for (index, region) in figure.regions.iter().enumerate() {
        writeln!(f, "subgraph cluster_f{number}_{index} {{")?;
        if index == 0 {
            writeln!(
                f,
                "  label=\"{}\"; pencolor=transparent;",
                left_aligned(figure.title.iter())
            )?;
        } else {
            let (fill, pen) = (palette::frame(region.depth), palette::FRAME_BORDER);
            writeln!(
                f,
                "  label=\"\"; style=\"rounded,filled\"; fillcolor=\"{fill}\"; pencolor=\"{pen}\";"
            )?;
        }
        for member in region.members.iter().filter(|member| member.region.is_none()) {
            let card = &figure.cards[member.card];
            let label = left_aligned([&card.name].into_iter().chain(&card.lines));
            let style = if card.is_reachable { "" } else { ", style=dashed" };
            writeln!(f, "  f{number}_b{} [label=\"{label}\"{style}];", member.card)?;
        }
        let next_depth = figure.regions.get(index + 1).map_or(0, |next| next.depth);
        (next_depth..=region.depth).try_for_each(|_| writeln!(f, "}}"))?;
    }
    Ok(())
}

fn write_edges(f: &mut fmt::Formatter<'_>, number: usize, figure: &Figure) -> fmt::Result {
    for (from, card) in figure.cards.iter().enumerate() {
        for edge in &card.edges {
            let (label, colour) =
                (escaped(&edge.label), palette::edge(figure, edge.to, edge.to <= from));
            let to = edge.to;
            writeln!(
                f,
                "f{number}_b{from} -> f{number}_b{to} [label=\"{label}\", color=\"{colour}\"];"
            )?;
        }
    }
    Ok(())
}
