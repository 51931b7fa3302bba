//! The paths of edges. They run sideways only in the *channel* above each row, where no box is.

use std::collections::BTreeMap;

use super::layout::{Grid, WIRE_GAP};

/// The room at the top of a channel for labels, for each track in it, and at the bottom for arrows.
const LABEL_ROOM: i64 = 12;
const TRACK: i64 = 10;
const ARROW_ROOM: i64 = 18;
/// How far apart two wires must be to look like two.
const CLEARANCE: i64 = 6;

/// An edge, or the part of one that is in this region.
pub(super) struct Wire {
    pub points: Vec<(i64, i64)>,
    pub card: usize,
    pub goes_back: bool,
    /// Whether it ends at its card, and not at the frame of a loop.
    pub arrives: bool,
}

/// A channel, and the position in it to which wires go sideways. All that agree share a track.
type Net = (usize, i64);

/// A wire before it has its heights.
struct Route {
    /// The node that it leaves, unless it comes in at the top, and its position there.
    from: Option<usize>,
    x: i64,
    nets: Vec<Net>,
    to: usize,
    card: usize,
}

fn routes(grid: &Grid, is_loop: bool) -> Vec<Route> {
    let inlet = |node: usize| grid.nodes[node].x + grid.nodes[node].inlet;
    let mut routes = Vec::new();
    if is_loop {
        let card = grid.members[0].card;
        routes.push(Route { from: None, x: inlet(0), nets: Vec::new(), to: 0, card });
    }
    for (from, node) in grid.nodes.iter().enumerate() {
        for port in &node.ports {
            let (below, target) = (node.row + 1, &grid.nodes[port.node]);
            let detour = match port.node <= from {
                true => target.lane,
                false => target.trunk.filter(|_| target.row > below).map(inlet),
            };
            let nets =
                detour.map(|x| (below, x)).into_iter().chain([(target.row, inlet(port.node))]);
            let (x, to, card) = (node.x + port.x, port.node, port.card);
            routes.push(Route { from: Some(from), x, nets: nets.collect(), to, card });
        }
    }
    routes
}

/// The track of each net that is not a straight line. Nets that overlap get tracks in the order
/// that keeps wires going the same way from crossing.
fn assign_tracks(routes: &[Route]) -> BTreeMap<Net, i64> {
    let mut spans = BTreeMap::<Net, (i64, i64)>::new();
    for route in routes {
        let mut x = route.x;
        for &net in &route.nets {
            if x != net.1 {
                let span = spans.entry(net).or_insert((net.1, net.1));
                *span = (span.0.min(x), span.1.max(x));
            }
            x = net.1;
        }
    }
    let mut spans: Vec<_> = spans.into_iter().collect();
    spans.sort_by_key(|&((channel, _), span)| (channel, span));
    let mut tracks = BTreeMap::new();
    let mut rest = &mut spans[..];
    while let Some(&((channel, _), (_, mut end))) = rest.first() {
        let overlapping = rest.iter().take_while(|&&(net, span)| {
            let overlaps = net.0 == channel && span.0 < end + WIRE_GAP;
            end = end.max(span.1);
            overlaps
        });
        let group;
        (group, rest) = rest.split_at_mut(overlapping.count());
        group.sort_by_key(|&((_, x), (_, right))| if right > x { (0, x) } else { (1, -x) });
        tracks.extend(group.iter().map(|it| it.0).zip(0..));
    }
    tracks
}

/// The top of each row, that of the exits included, and the wires.
pub(super) fn route(grid: &Grid, is_loop: bool) -> (Vec<i64>, Vec<Wire>) {
    let routes = routes(grid, is_loop);
    let tracks = assign_tracks(&routes);
    let mut track_counts = vec![0; grid.rows + 1];
    for (&(channel, _), &track) in &tracks {
        track_counts[channel] = track_counts[channel].max(track + 1);
    }
    let mut heights = vec![0; grid.rows + 1];
    grid.nodes.iter().for_each(|node| heights[node.row] = heights[node.row].max(node.height));

    let (mut first_tracks, mut tops, mut y) = (Vec::new(), Vec::new(), 0);
    for row in 0..=grid.rows {
        y += if row == 0 { 0 } else { LABEL_ROOM };
        first_tracks.push(y + TRACK);
        y += track_counts[row] * TRACK + if row == grid.rows { TRACK } else { ARROW_ROOM };
        tops.push(y);
        y += heights[row];
    }

    let wire = |Route { from, mut x, nets, to, card }: Route| {
        let source = from.map(|from: usize| &grid.nodes[from]);
        let mut points = vec![(x, source.map_or(0, |node| tops[node.row] + node.height))];
        for net in nets {
            if x != net.1 {
                let (top, track) = (first_tracks[net.0], tracks[&net]);
                // Step aside from another wire that goes down here from a higher track.
                let mut near = tracks.range((net.0, x - CLEARANCE + 1)..(net.0, x + CLEARANCE));
                if let Some((&(_, other), _)) = near.find(|it| *it.1 < track)
                    && grid.nodes[to].lane != Some(x)
                {
                    let aside = other + CLEARANCE * (net.1 - other).signum();
                    points.extend([(x, top - CLEARANCE), (aside, top - CLEARANCE)]);
                    x = aside;
                }
                let y = top + track * TRACK;
                points.extend([(x, y), (net.1, y)]);
            }
            x = net.1;
        }
        points.push((x, tops[grid.nodes[to].row]));
        let arrives = grid.members.get(to).is_some_and(|member| member.region.is_none());
        Wire { points, card, goes_back: from.is_some_and(|from| to <= from), arrives }
    };
    let wires = routes.into_iter().map(wire).collect();
    (tops, wires)
}
