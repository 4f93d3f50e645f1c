// Lays a graph out in layers, by Sugiyama's method: back edges are reversed, each edge gets a point
// in every layer that it crosses, and points are moved towards their neighbours in adjacent layers.

const BOX_WIDTH = 170;
const BOX_HEIGHT = 40;
const LAYER_HEIGHT = 88;
const LANE_WIDTH = 26;
const LAYOUT_SWEEPS = 8;

// Marks the back edges, and returns the nodes in a topological order of the remaining edges.
function orderNodes(nodes) {
  const finished = [];
  const state = new Map();
  for (const root of nodes) {
    const path = state.has(root) ? [] : [{node: root, next: 0}];
    while (path.length) {
      const step = path.at(-1);
      const edge = step.node.edges[step.next++];
      state.set(step.node, edge ? "open" : "done");
      if (!edge) finished.push(path.pop().node);
      else if (state.has(edge.to)) edge.isBack = state.get(edge.to) === "open";
      else path.push({node: edge.to, next: 0});
    }
  }
  return finished.reverse();
}

function assignLayers(ordered) {
  for (const node of ordered) {
    for (const edge of node.edges.filter(item => !item.isBack)) {
      edge.to.layer = Math.max(edge.to.layer, node.layer + 1);
    }
  }
}

// An edge's points run from its upper end to its lower one.
function routeEdge(edge, layers) {
  const [upper, lower] = edge.isBack ? [edge.to, edge.from] : [edge.from, edge.to];
  edge.points = [upper];
  for (let layer = upper.layer + 1; layer <= lower.layer; layer++) {
    const point = layer === lower.layer ? lower : {layer, width: LANE_WIDTH, above: [], below: []};
    if (point !== lower) layers[layer].push(point);
    point.above.push(edge.points.at(-1));
    edge.points.at(-1).below.push(point);
    edge.points.push(point);
  }
}

// Puts each point of a layer as near as possible to the position that `wishOf` gives it. Points
// that would overlap are moved as a group, to the mean of their wanted positions.
function placeLayer(layer, wishOf) {
  for (const point of layer) point.wish = wishOf(point);
  layer.sort((a, b) => a.wish - b.wish);
  const groups = [];
  let offset = 0;
  for (const point of layer) {
    point.offset = offset + point.width / 2;
    offset += point.width;
    const group = {size: 1, shift: point.wish - point.offset};
    while (groups.length && groups.at(-1).shift >= group.shift) {
      const {size, shift} = groups.pop();
      group.shift = (shift * size + group.shift * group.size) / (size + group.size);
      group.size += size;
    }
    groups.push(group);
  }
  let next = 0;
  for (const {size, shift} of groups) {
    for (const point of layer.slice(next, next += size)) point.x = point.offset + shift;
  }
}

// Each node has `edges`, with `from` and `to`. Gives nodes `x` and `y`, and edges `points`.
function layOut(nodes) {
  for (const node of nodes) Object.assign(node, {layer: 0, width: BOX_WIDTH + 30, above: [], below: []});
  assignLayers(orderNodes(nodes));
  const layers = Array.from({length: highest(nodes, node => node.layer) + 1}, () => []);
  for (const node of nodes) layers[node.layer].push(node);
  for (const edge of nodes.flatMap(node => node.edges)) routeEdge(edge, layers);

  const towards = side => point => point[side].length ?
    sum(point[side], other => other.x) / point[side].length : point.x ?? 0;
  for (let sweep = 0; sweep <= LAYOUT_SWEEPS; sweep++) {
    for (const layer of sweep % 2 ? [...layers].reverse() : layers) {
      placeLayer(layer, towards(sweep % 2 ? "below" : "above"));
    }
  }
  const points = layers.flat();
  const left = points.reduce((least, point) => Math.min(least, point.x - point.width / 2), Infinity);
  for (const point of points) {
    point.x += LANE_WIDTH - left;
    point.y = (point.layer + 0.5) * LAYER_HEIGHT;
  }
  return {width: highest(points, point => point.x + point.width / 2) + 2 * LANE_WIDTH,
          height: layers.length * LAYER_HEIGHT};
}
