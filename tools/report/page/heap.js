// Shows the heap, from the tree that report/heap.c writes.

// Lists the largest classes of a node's sizes or lifetimes. The tooltip has them all.
function heapClasses(node, classes, others = {}) {
  const parts = ranked([
    ...classes.map(({from, to, count}) => [to > from ? `${brief(from)}–${brief(to)}` : brief(from), count]),
    ...Object.entries(others).filter(([, count]) => count),
  ], ([, count]) => count).map(([name, count]) => `${name} (${percent(Math.min(ratio(count, node.blocks), 1), 0)})`);
  return html("span", {title: parts.join(", ")}, parts.slice(0, 2).join(", "), parts.length > 2 && ", …");
}

// The columns after the first, which names the node.
function heapColumns() {
  const peak = countColumn("Peak", node => node.peak);
  return [
    countColumn("Bytes", node => node.bytes),
    shareColumn("Of all bytes", node => ratio(node.bytes, model.heap.bytes)),
    countColumn("Blocks", node => node.blocks),
    {...peak, cell: node => [node.contexts > 1 && "≤ ", peak.cell(node)]},
    {title: "Sizes", cell: node => heapClasses(node, node.sizes)},
    {title: "Lifetimes", cell: node => heapClasses(node, node.lifetimes, {
      "other thread": node.handed_on, "unknown": node.unfollowed, "not freed": node.unfreed})},
    {title: "Resized", class: "number", cell: node => node.resized > 0 && percent(ratio(node.resized, node.blocks), 0)},
  ];
}

function heapFrames(node, isFirst) {
  const first = [isFirst ? `${node.allocator ?? "indirect call"} at ` : "from ", frameLink(node.frames[0])];
  return node.frames.length > 1 ? callPath(node.frames, first) : first;
}

// Draws the tree as a table, in which callers are indented under the call that they share. At first,
// a node is open if it has a large share, as a wrapper does.
function heapTree() {
  const holder = html("div");
  const measures = {bytes: model.heap.bytes, blocks: model.heap.allocations, peak: model.heap.peak};
  let measure = "bytes";
  const share = node => ratio(node[measure], measures[measure]);
  const isOpen = (node, depth) => node.isOpen ?? (share(node) >= 0.25 && depth < 3);
  const rowsOf = (parent, depth) => ranked(parent.children, node => node[measure]).flatMap(node =>
    [{...node, node, depth}, ...isOpen(node, depth) ? rowsOf(node, depth + 1) : []]);
  function nameOf({node, depth}) {
    const toggle = () => {
      node.isOpen = !isOpen(node, depth);
      draw();
    };
    return html("div", {style: `display:flex;align-items:baseline;gap:.4em;padding-left:${depth * 1.2}em`},
      html("button", {type: "button", click: toggle, "aria-expanded": String(isOpen(node, depth)), title: "Callers",
                      style: `padding:0 .3em;visibility:${node.children.length ? "visible" : "hidden"}`},
           isOpen(node, depth) ? "−" : "+"),
      html("div", {style: "min-width:0"}, heapFrames(node, depth === 0)));
  }
  function draw() {
    const rows = rowsOf(model.heap, 0);
    const choice = key => html("button", {type: "button", disabled: key === measure && "", click: () => {
      measure = key;
      draw();
    }}, key);
    const columns = heapColumns().map(column => ({...column, rank: null}));
    const wasWhole = holder.querySelector(".more")?.hidden;
    replaceContent(holder, note("Order by ", Object.keys(measures).map(key => [choice(key), " "])),
                   table([wideColumn("Calling context", nameOf), ...columns], rows, wasWhole ? rows.length : 25));
  }
  draw();
  return holder;
}

function heapSection() {
  const heap = model.heap;
  if (!heap) return false;
  const whole = section("Heap",
    note(`${counted(heap.allocations, "allocation")} of ${brief(heap.bytes)} bytes, with at most ${brief(heap.peak)} live. `,
         heap.estimated ? `The number of allocations is exact, and the rest is estimated from ${counted(heap.samples, "sample")}. `
                        : "All figures are exact, except that sizes and peaks from 65,536 up are rounded down. ",
         "A lifetime is the number of allocations that a block's thread made while it lived."),
    heapTree());
  whole.style.gridColumn = "1 / -1";
  return whole;
}

// What is allocated under each of a function's calls.
function functionHeapSection(item) {
  const isHere = frame => frame.function === item.short && item.lines.some(({file, line}) =>
    line === frame.line && file.path === frame.file);
  const lines = new Map();
  function visit(node) {
    const frame = node.frames.find(isHere);
    if (!frame) return node.children.forEach(visit);
    const total = lines.get(frame.line) ?? {frame, bytes: 0, blocks: 0};
    lines.set(frame.line, {frame, bytes: total.bytes + node.bytes, blocks: total.blocks + node.blocks});
  }
  model.heap?.children.forEach(visit);
  const rows = ranked([...lines.values()], row => row.bytes);
  return listSection(model.heap?.estimated ? "Allocations, estimated" : "Allocations", rows, () => table([
    wideColumn("Under the call at", row => frameLink(row.frame)),
    countColumn("Bytes", row => row.bytes), countColumn("Blocks", row => row.blocks)], rows));
}
