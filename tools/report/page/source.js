// Source with heat and branch ratios. Only the rows in sight exist, so a file may be of any length.

const ROW_HEIGHT = 20; // As in style.css.
const SPARE_ROWS = 60;
// Browsers limit an element's height. For a file that would be taller, scrolling is scaled.
const TALLEST = 15e6;

function sourceNotice(file) {
  const text = {
    missing: `The source file is missing (${file.reason}). Counts are shown by line number alone.`,
    changed: `The source file has changed since it was compiled: ${file.reason}. ` +
      "Counts are shown by their old line numbers alone.",
    newer: "The source file was modified after the feedback was written. " +
      "All branches, loops and calls are still in place, but the text may differ from what ran.",
    omitted: file.lines.size ? "This report was written without source." : "The feedback has no source positions.",
  }[file.state];
  return !!text && html("p", {class: "notice"}, text);
}

// Returns the short summary of a site for the margin. Its tooltip has the details.
function marginText(site) {
  const share = index => percent(ratio(site.outcomes[index][1], site.total), 0);
  if (site.kind === "branch") return `${share(0)} true`;
  if (site.kind === "loop") return site.arrivals ? `×${brief(meanTrips(site))}` : "";
  if (site.kind === "circuit") return `${site.flags & OR_FLAG ? "||" : "&&"} ${share(0)}`;
  if (site.kind === "prediction") return isUnpredictable(site) ? `${percent(site.missRate, 0)} missed` : "";
  const [first] = rankedOutcomes(site);
  const isExact = isDecision(site) || site.kind === "icall" || site.kind === "value";
  return first && isExact ? `${percent(first.share, 0)} ${site.name} ${first.label}`.replace("  ", " ") : "";
}

function tooltipText(site) {
  if (site.kind === "prediction") return `mispredicted in ${exact(site.counts[1])} of ${exact(site.total)} samples`;
  const outcomes = rankedOutcomes(site).slice(0, 8).map(({label, count}) => `${label}: ${exact(count)}`);
  return `column ${site.column} ${site.name} ${outcomes.join(", ")}`;
}

// Returns a lookup of each line's counts. On `owner`'s lines they are its own; elsewhere they are
// the sum over all functions.
function linesInView(file, owner) {
  const own = new Map(owner?.lines.filter(item => item.file === file).map(item => [item.line, item]));
  return number => {
    const all = file.lines.get(number) ?? {count: null, sites: []};
    if (!own.has(number)) return all;
    return {count: own.get(number).count, sites: all.sites.filter(site => site.owner === owner)};
  };
}

function sourceRow(number, text, {count, sites}, most, view) {
  const ran = sites.filter(site => site.total).slice(0, 12);
  const kind = count === null ? "plain" : count ? "" : "cold";
  const heat = strength => `background:${heatColour(count, most, strength)}`;
  const ratios = html("span", {class: ran.some(isUnpredictable) ? "ratios warn" : "ratios"},
                      ran.map(marginText).filter(Boolean).join(", "));
  ratios.title = ran.map(site => visible(tooltipText(site))).join("\n");
  const [mark, decisions] = model.decisions ? lineDecisions(view.file, number) : [false, false];
  return html("div", {class: `row ${kind} ${number === view.chosen ? "chosen" : ""}`},
    html("a", {class: "line", href: address({...view.place, line: number}),
               click: event => view.choose(event, number)}, number),
    html("span", {class: "count", title: count !== null && exact(count), style: heat(0.75)},
         count !== null && brief(count)),
    !!model.time && timeCell(view.file, number),
    ratios,
    html("span", {class: "text", style: heat(0.22)}, mark, text, decisions));
}

// `owner` is the function to show, or null for the whole file. `chosen` is a line, or 0.
function sourceView(file, owner, chosen) {
  const text = textLines(file);
  const measured = (owner ? owner.lines.filter(item => item.file === file) :
    [...file.lines].map(([line, {count}]) => ({line, count}))).sort((a, b) => a.line - b.line);
  const length = (text ?? measured).length;
  const most = highest(measured, item => item.count);
  const lineAt = linesInView(file, owner);
  const rows = html("div", {class: "rows"});
  const height = Math.min(length * ROW_HEIGHT, TALLEST);
  const pane = html("div", {class: "source", tabindex: 0, scroll: draw},
                    html("div", {style: `height:${height}px`}, rows));
  const place = owner ? {function: owner.id} : {file: file.path};
  const view = {file, chosen, place, choose(event, number) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.replaceState(null, "", event.currentTarget.href);
    view.chosen = number;
    draw();
  }};
  const speed = () => height < TALLEST ? 1 :
    (length * ROW_HEIGHT - pane.clientHeight) / (height - pane.clientHeight);

  function draw() {
    const top = pane.scrollTop * speed();
    const first = Math.max(Math.floor(top / ROW_HEIGHT) - SPARE_ROWS, 0);
    const end = Math.min(Math.ceil((top + pane.clientHeight) / ROW_HEIGHT) + SPARE_ROWS, length);
    rows.style.top = `${pane.scrollTop - top + first * ROW_HEIGHT}px`;
    replaceContent(rows, Array.from({length: Math.max(end - first, 0)}, (_, offset) => {
      const number = text ? first + offset + 1 : measured[first + offset].line;
      return sourceRow(number, text?.[number - 1] ?? "", lineAt(number), most, view);
    }));
  }

  // The pane has no size until it is in the page.
  queueMicrotask(() => {
    const line = chosen || owner?.line || 1;
    const index = text ? line - 1 : measured.findIndex(item => item.line >= line);
    pane.scrollTop = (index * ROW_HEIGHT - (chosen ? pane.clientHeight / 3 : 2 * ROW_HEIGHT)) / speed();
    draw();
  });
  return html("div", {}, sourceNotice(file), file.lines.size > 0 && pane);
}
