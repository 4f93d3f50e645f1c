// The tables of functions, calls and sites, which the overview and a function's page share.

// Fewer samples than this say little about a condition.
const LEAST_SAMPLES = 50;
const BAD_MISS_RATE = 0.05;

function functionLink(item) {
  if (!item.lines) return html("span", {title: `${item.name} (not instrumented)`}, item.short);
  return html("a", {href: address({function: item.id}), title: item.name}, item.short);
}

function fileLink(file, line) {
  const href = address(line ? {file: file.path, line} : {file: file.path});
  return html("a", {href, title: file.path}, line ? `${file.name}:${line}` : file.name);
}

// Opens the line within its function, if that function's page shows its file.
function lineLink(owner, {file, line}, text) {
  const place = !line ? {function: owner.id} :
    file === owner.file ? {function: owner.id, line} : {file: file.path, line};
  return html("a", {href: address(place), title: `${owner.name}, ${file.path}:${line}`}, text);
}

function excerpt({file, line}) {
  return html("code", {class: "dim"}, " ", textLines(file)?.[line - 1]?.trim().slice(0, 200) ?? "");
}

function siteLink(site, withOwner) {
  const line = site.line ? `line ${site.line}` : "no position";
  const text = withOwner ? site.owner.short + (site.line ? `:${site.line}` : "") : line;
  return [lineLink(site.owner, site, text), excerpt(site)];
}

// The counts may settle the inclusive cost of a function or a call only to within a range.
function inclusiveText(item) {
  const [least, most] = [item.least, item.most].map(cost => ratio(cost, model.total));
  return most - least < 0.0005 ? percent(least) : `${percent(least)} to ${percent(most)}`;
}

function inclusiveColumn() {
  const cell = item => [inclusiveText(item), bar(ratio(item.least, model.total), ratio(item.most, model.total))];
  return {title: "Inclusive", cell, rank: item => item.least, class: "number"};
}

// An overview with times has two such tables. Each leaves out a column, to make room for long names.
function functionTable(functions, first, without = "") {
  return table([
    wideColumn("Function", item => [functionLink(item), html("span", {class: "dim"}, " ", item.file.name)]),
    ...model.time ? [timeColumn()] : [],
    shareColumn("Self", item => ratio(item.self, model.total)),
    inclusiveColumn(),
    countColumn("Calls", item => item.count),
  ].filter(column => column.title !== without), functions, first);
}

function histogramOf(loop) {
  const buckets = loop.histogram;
  const total = sum(buckets, bucket => bucket[1]);
  return total ? buckets.map(([least, count], index) => {
    const most = buckets[index + 1]?.[0] - 1;
    const label = isNaN(most) ? `${least} or more` : most > least ? `${least} to ${most}` : least;
    return {label: label === "1" ? "1 trip" : `${label} trips`, share: count / total};
  }) : [];
}

function smallHistogram(loop) {
  const buckets = histogramOf(loop);
  const most = highest(buckets, bucket => bucket.share);
  return buckets.length > 0 && html("span", {class: "histogram"}, buckets.map(({label, share}) =>
    html("span", {title: `${label}: ${percent(share)}`},
         html("i", {style: `height:${share && Math.max(100 * share / most, 5)}%`}))));
}

function meanTrips(loop) {
  return loop.arrivals ? Math.round(10 * loop.trips / loop.arrivals) / 10 : null;
}

function hotLoops(sites) {
  return ranked(sites.filter(site => site.kind === "loop" && site.trips), loop => loop.trips);
}

function listSection(title, items, content) {
  return items.length > 0 && section(title, content());
}

function loopTable(sites) {
  const loops = hotLoops(sites);
  return listSection("Hottest loops", loops, () => table([
    wideColumn("Loop", loop => siteLink(loop, true)),
    countColumn("Trips", loop => loop.trips),
    countColumn("Per arrival", meanTrips),
    {title: loops.some(loop => loop.histogram.length) ? "Trip counts" : "", cell: smallHistogram},
  ], loops));
}

function isUnpredictable(site) {
  return site.kind === "prediction" && site.total >= LEAST_SAMPLES && site.missRate >= BAD_MISS_RATE;
}

// Says how many conditions were sampled, so that an empty list is not mistaken for good news.
function samplingNote(sites) {
  const sampled = sites.filter(site => site.kind === "prediction").length;
  const isPartial = sampled < sitesOfKinds(sites, ["branch"]).length;
  return note(`${counted(sampled, "condition")} sampled in a model of a predictor.`,
              isPartial && " To sample all, train with -fplugin-arg-instr-collect=predictions.");
}

function predictionSection(sites, isOverview) {
  const bad = ranked(sites.filter(isUnpredictable), site => site.misses);
  return (isOverview ? model.sources.length > 0 : bad.length > 0) && section("Badly predictable branches", bad.length > 0 && table([
    wideColumn("Condition", site => siteLink(site, isOverview)),
    shareColumn("Missed", site => site.missRate),
    countColumn("Est. misses", site => site.misses),
  ], bad), isOverview && samplingNote(sites));
}

function shareTable(shares) {
  return table([wideColumn("", item => html("span", {title: item.label}, item.label)),
                ...shares.some(item => "count" in item) ? [countColumn("", item => item.count)] : [],
                shareColumn("", item => item.share)], shares, 8);
}

function rankedOutcomes(site) {
  return ranked(site.outcomes.filter(outcome => outcome[1] !== 0), outcome => outcome[1])
    .map(([label, count]) => ({label, count, share: ratio(count, site.total)}));
}

function describeSite(site) {
  const what = {switch: "switch", goto: "goto *", icall: "indirect call", stride: "stride",
                product: "multiplication"}[site.kind] ?? site.name;
  const isSampled = ["sample", "product"].includes(site.kind);
  return `${what}, ${counted(site.isKnown ? site.total : null, isSampled ? "sample" : "time")}`;
}

function detailSection(title, sites, summaryOf, sharesOf) {
  return listSection(title, sites, () => {
    const holder = html("div");
    return [holder, showSome(holder, sites, site => html("div", {class: "site"},
      html("p", {}, siteLink(site, false)[0], " ", summaryOf(site)), shareTable(sharesOf(site))), 4)];
  });
}

function loopSection(sites) {
  const summaryOf = loop => `${counted(loop.trips, "trip")} in ${counted(loop.arrivals, "arrival")}` +
    `, ${brief(meanTrips(loop))} each`;
  return detailSection("Loops and their trip counts", hotLoops(sites), summaryOf, loop =>
    histogramOf(loop).filter(bucket => bucket.share));
}

function sitesOfKinds(sites, kinds) {
  return ranked(sites.filter(site => kinds.includes(site.kind) && site.total), site => site.total);
}

function outcomeSection(title, sites, kinds) {
  return detailSection(title, sitesOfKinds(sites, kinds), describeSite, rankedOutcomes);
}

// One row for each site, with its commonest outcome.
function leaderSection(title, what, sites, kinds) {
  const found = sitesOfKinds(sites, kinds).filter(site => site.outcomes.length);
  const leader = ({outcomes: [[label]], name}) => name ? `${name} ${label}` : label;
  return listSection(title, found, () => table([
    wideColumn("Site", site => siteLink(site, true)),
    countColumn("Times", site => site.total),
    {title: what, class: "wide narrow", cell: site => html("span", {title: leader(site)}, leader(site))},
    shareColumn("Share", site => ratio(site.outcomes[0][1], site.total)),
  ], found));
}

function branchSection(sites) {
  const branches = sitesOfKinds(sites, ["branch"]).filter(site => site.isKnown);
  return listSection("Branches", branches, () => table([
    wideColumn("Branch", site => siteLink(site, false)),
    countColumn("Times", site => site.total),
    shareColumn("True", site => ratio(site.counts[0], site.total)),
  ], branches, 6));
}

// `end` is "caller" or "callee".
function callTable(calls, end) {
  const nameOf = call => [functionLink(call[end]), !!call.isIndirect && html("span", {class: "dim"}, " indirect")];
  return calls.length > 0 && table([
    wideColumn("Function", nameOf),
    {title: "Line", class: "number", cell: call => lineLink(call.caller, call, call.line || "")},
    countColumn("Calls", call => call.count),
    inclusiveColumn(),
  ], ranked(ranked(calls, call => call.count), call => call.least), 6);
}
