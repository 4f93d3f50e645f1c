// A function's control-flow graph.

// How many blocks are drawn until the reader asks for more.
const FIRST_BLOCKS = 80;

function readBlocks(owner) {
  return JSON.parse(owner.blocks).map(([file, line, last, count, size, ...targets], id) =>
    ({id, file: model.files[file], line, last, count, size, targets}));
}

function connect(blocks) {
  const shown = new Map(blocks.map(block => [block.id, block]));
  for (const from of blocks) {
    from.edges = [];
    for (let i = 0; i < from.targets.length; i += 2) {
      const to = shown.get(from.targets[i]);
      if (to) from.edges.push({from, to, count: from.targets[i + 1]});
    }
  }
}

// Spreads the ends of the edges along the top and bottom of each box.
function assignPorts(edges) {
  for (const [end, neighbour, port] of [[0, 1, "upperPort"], [-1, -2, "lowerPort"]]) {
    const sharing = new Map(edges.map(edge => [edge.points.at(end), []]));
    for (const edge of edges) sharing.get(edge.points.at(end)).push(edge);
    for (const [box, group] of sharing) {
      group.sort((a, b) => a.points.at(neighbour).x - b.points.at(neighbour).x);
      group.forEach((edge, index) => {
        edge[port] = box.x + BOX_WIDTH * ((index + 0.5) / group.length - 0.5);
      });
    }
  }
}

// Returns the edge's SVG path, drawn from its upper end, and a place near its source for its count.
function edgeShape(edge) {
  const half = BOX_HEIGHT / 2;
  if (edge.from === edge.to) {
    const [x, y] = [edge.from.x + BOX_WIDTH / 2, edge.from.y];
    return {path: `M${x},${y - 10} c30,-10 30,30 0,20`, x: x + 22, y: y - 14};
  }
  const xs = [edge.upperPort, ...edge.points.slice(1, -1).map(point => point.x), edge.lowerPort];
  let path = `M${xs[0]},${edge.points[0].y + half}`;
  for (let i = 1; i < xs.length; i++) {
    const y = edge.points[i].y;
    const middle = y - LAYER_HEIGHT / 2;
    path += ` C${xs[i - 1]},${middle} ${xs[i]},${middle} ${xs[i]},${y - half}`;
    if (i + 1 < xs.length) path += ` v${BOX_HEIGHT}`;
  }
  const step = edge.isBack ? xs.length - 1 : 1;
  return {path, x: (xs[step - 1] + xs[step]) / 2, y: edge.points[step].y - LAYER_HEIGHT / 2 + 3};
}

function drawEdge(edge, most) {
  const {path, x, y} = edgeShape(edge);
  const title = () => svg("title", {}, `block ${edge.from.id} to ${edge.to.id}: ${exact(edge.count)}`);
  return [
    svg("path", {d: path, class: `edge ${edge.isBack ? "back" : ""} ${edge.count ? "" : "cold"}`,
                 "stroke-width": 1 + 2.5 * Math.sqrt(ratio(edge.count, most)),
                 [edge.isBack ? "marker-start" : "marker-end"]: "url(#arrow)"}, title()),
    svg("text", {class: "label", x, y}, brief(edge.count), title()),
  ];
}

function drawBlock(owner, block, most) {
  const frame = {x: -BOX_WIDTH / 2, y: -BOX_HEIGHT / 2, width: BOX_WIDTH, height: BOX_HEIGHT, rx: 5};
  const lines = block.last > block.line ? `lines ${block.line} to ${block.last}` : `line ${block.line}`;
  // A block that ends in a switch is labelled with its last line, which has the condition.
  const line = block.targets.length > 2 ? block.last : block.line;
  const code = excerpt({file: block.file, line}).textContent.trim().replaceAll("\t", " ");
  const text = code || (block.size ? "" : "(unwinding)");
  return svg("a", {href: lineLink(owner, {file: block.file, line}, "").getAttribute("href"),
                   transform: `translate(${block.x},${block.y})`},
    svg("title", {}, `block ${block.id}, ${block.line ? lines : "no position"}: ${exact(block.count)}`),
    svg("rect", {...frame, class: block.count ? "" : "cold"}),
    svg("rect", {...frame, style: `stroke:none;fill:${heatColour(block.count, most, 0.55)}`}),
    svg("text", {y: -4}, line ? `:${line}` : `#${block.id}`, " · ", brief(block.count)),
    svg("text", {y: 12}, text.length > 22 ? `${text.slice(0, 21)}…` : text));
}

function drawGraph(owner, blocks) {
  connect(blocks);
  const {width, height} = layOut(blocks);
  const edges = blocks.flatMap(block => block.edges);
  assignPorts(edges.filter(edge => edge.from !== edge.to));
  const most = highest(blocks, block => block.count);
  const drawn = edges.map(edge => drawEdge(edge, most));
  return svg("svg", {width, height, viewBox: `0 0 ${width} ${height}`},
    svg("marker", {id: "arrow", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 9, markerHeight: 9,
                   markerUnits: "userSpaceOnUse", orient: "auto-start-reverse"},
        svg("path", {d: "M0,0 L10,5 L0,10 z"})),
    drawn.map(parts => parts[0]), blocks.map(block => drawBlock(owner, block, most)),
    drawn.map(parts => parts[1]));
}

// Zooms about the middle of what is in sight.
function zoom(pane, factor) {
  const picture = pane.firstChild;
  const [x, y] = [pane.scrollLeft + pane.clientWidth / 2, pane.scrollTop + pane.clientHeight / 2];
  for (const side of ["width", "height"]) picture.setAttribute(side, picture.getAttribute(side) * factor);
  pane.scrollTo(x * factor - pane.clientWidth / 2, y * factor - pane.clientHeight / 2);
}

function graphView(owner, limit) {
  const all = readBlocks(owner);
  if (!all.length) return html("p", {class: "notice"}, "The feedback has no blocks for this function.");
  const ran = all.filter(block => block.count).length;
  limit ||= all.length <= FIRST_BLOCKS ? all.length : Math.min(ran || FIRST_BLOCKS, FIRST_BLOCKS);
  const blocks = ranked(all, block => block.count).slice(0, limit).sort((a, b) => a.id - b.id);
  const pane = html("div", {class: "graph", tabindex: 0}, drawGraph(owner, blocks));
  queueMicrotask(() => pane.scrollTo(blocks[0].x - pane.clientWidth / 2, 0));
  const offer = (count, text) => count > blocks.length &&
    html("a", {href: address({function: owner.id, view: "graph", blocks: count})}, text);
  return [html("nav", {},
    html("button", {type: "button", click: () => zoom(pane, 1.4)}, "Zoom in"),
    html("button", {type: "button", click: () => zoom(pane, 1 / 1.4)}, "Zoom out"),
    html("span", {class: "dim"}, blocks.length < all.length && `The ${blocks.length} hottest of `,
         counted(all.length, "block"), ", before optimisation. Blue edges go back.",
         owner.graphs > 1 && ` This is the hottest of the graphs of ${owner.graphs} builds.`),
    ran < all.length && offer(ran, `Show the ${ran} that ran`), offer(all.length, "Show all")), pane];
}
