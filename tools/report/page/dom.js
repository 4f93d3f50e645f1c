// Builds the page from nodes. Names, paths and source only ever become text nodes or attribute
// values, so nothing in them is markup.

// Escapes control characters, and those that change the direction of the text after them.
function visible(text) {
  return String(text).replace(/[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, character => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

// A child is a node, a list of children or text. null and false stand for nothing.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== false) node.setAttribute(name, visible(value));
  }
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== false) node.append(child instanceof Node ? child : visible(child));
  }
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function replaceContent(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

const exactFormat = new Intl.NumberFormat("en");
const briefFormat = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3});

// A count that is not known is null.
function exact(count) {
  return count === null ? "unknown" : exactFormat.format(count);
}

function brief(count) {
  if (count === null) return "?";
  if (count >= 1e15) return count.toExponential(1);
  return count < 1e4 ? exact(count) : briefFormat.format(count);
}

function counted(count, noun) {
  return `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function ratio(part, whole) {
  return whole ? part / whole : 0;
}

// Formats a share. It never rounds to 0% or 100%, so those mean never and always.
function percent(share, digits = 1) {
  const step = 10 ** -digits;
  if (share > 0 && share * 100 < step) return `<${step.toFixed(digits)}%`;
  if (share < 1 && share * 100 > 100 - step) return `>${(100 - step).toFixed(digits)}%`;
  return `${(share * 100).toFixed(digits)}%`;
}

function sum(items, valueOf) {
  return items.reduce((total, item) => total + valueOf(item), 0);
}

function highest(items, valueOf) {
  return items.reduce((most, item) => Math.max(most, valueOf(item)), 0);
}

function ranked(items, valueOf) {
  return items.map(item => [valueOf(item), item]).sort((a, b) => b[0] - a[0]).map(pair => pair[1]);
}

// The part between `share` and `most` is pale.
function bar(share, most = share) {
  const part = (width, kind) => html("i", {class: kind, style: `width:${Math.min(width, 1) * 100}%`});
  return html("span", {class: "bar"}, part(share, null), most > share && part(most - share, "pale"));
}

// Taking a root of the share keeps counts apart over a few orders of magnitude. Smaller ones are
// pale.
function heatColour(count, most, strength) {
  return `rgb(var(--heat) / ${count ? strength * (0.06 + 0.94 * ratio(count, most) ** 0.4) : 0})`;
}

function address(parameters) {
  return `#${new URLSearchParams(parameters)}`;
}

function section(title, ...content) {
  return html("section", {}, html("h2", {}, title), content);
}

function note(...content) {
  return html("p", {class: "dim"}, content);
}

// Shows the first items in `holder`, and returns a button that adds more.
function showSome(holder, items, nodeOf, first) {
  let shown = 0;
  const button = html("button", {class: "more", type: "button", click: () => show(200)});
  function show(count) {
    holder.append(...items.slice(shown, shown += count).map(nodeOf));
    button.textContent = `${exact(Math.max(items.length - shown, 0))} more`;
    button.hidden = shown >= items.length;
  }
  show(first);
  return button;
}

// Builds a table. Each column has `title` and `cell`. It may have `class`, and `rank`, which makes
// it sortable.
function table(columns, items, first = 10) {
  const holder = html("div");
  function draw(order) {
    const head = columns.map(column =>
      html("th", {class: column.class ?? null, "aria-sort": column === order && "descending"},
           column.rank ? html("button", {type: "button", click: () => draw(column)}, column.title)
                       : column.title));
    const body = html("tbody");
    const rowOf = item => html("tr", {}, columns.map(column =>
      html("td", {class: column.class ?? null}, column.cell(item))));
    const more = showSome(body, order ? ranked(items, order.rank) : items, rowOf, first);
    replaceContent(holder, html("table", {}, columns.some(column => column.title) &&
                                html("thead", {}, html("tr", {}, head)), body), more);
  }
  draw(null);
  return holder;
}

function wideColumn(title, cell) {
  return {title, cell, class: "wide"};
}

function countColumn(title, rank) {
  const cell = item => html("span", {title: exact(rank(item))}, brief(rank(item)));
  return {title, cell, rank: title && rank, class: "number"};
}

function shareColumn(title, rank) {
  const cell = item => [percent(rank(item)), bar(rank(item))];
  return {title, cell, rank: title && rank, class: "number"};
}
