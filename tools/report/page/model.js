// Turns the data that report/functions.c and report/files.c write into linked objects.

const model = {};

const OR_FLAG = 4;
const UNKNOWN_ENTRIES_FLAG = 32;
const NO_SITES = Object.freeze([]);

function plus(left, right) {
  return left === null || right === null ? null : left + right;
}

// A site's outcomes, as [label, count].
function outcomesOf({kind, flags, counts, entries}) {
  if (kind === "branch") return [["true", counts[0]], ["false", counts[1]]];
  if (kind === "loop") return [["trip", counts[3]], ["exit", counts[5]]];
  if (kind === "circuit") {
    const [settles, continues] = flags & OR_FLAG ? ["true", "false"] : ["false", "true"];
    return [[`left ${settles}`, counts[0]], [`left ${continues}`, plus(counts[1], counts[2])]];
  }
  if (kind === "product") {
    return ["left is 0", "right is 0", "left is 1", "right is 1"]
      .map((label, index) => [label, counts[index + 1]]);
  }
  if (flags & UNKNOWN_ENTRIES_FLAG) entries = entries.map(([label]) => [label, null]);
  return isDecision({kind}) && counts.length ? [...entries, ["default", counts[0]]] : entries;
}

function isDecision({kind}) {
  return ["branch", "loop", "circuit", "switch", "goto"].includes(kind);
}

function readSite(owner, kind, [file, line, column, flags, counts, entries = [], name = ""]) {
  const site = {owner, kind, file: model.files[file], line, column, flags, counts, entries, name};
  site.outcomes = outcomesOf(site);
  if (kind === "icall") site.outcomes = entries.map(([label, count]) => [model.shortNames.get(label) ?? label, count]);
  site.isKnown = site.outcomes.every(outcome => outcome[1] !== null);
  site.total = isDecision(site) ? sum(site.outcomes, outcome => outcome[1]) : counts[0];
  return site;
}

// Shortens a C++ name for lists, where the end matters most: `int ns::A<T>::get(int) const` becomes
// `A::get`.
function shortName({name, symbol}) {
  if (!symbol?.startsWith("_Z")) return name;
  const operators = [];
  let text = name.replace(/operator(\(\)|[-<>=]+| [\w :*&]+)/g, match => `@${operators.push(match) - 1}`)
    .replace(/ #\d+$|\[abi:\w+\]/g, "");
  for (let before; text !== before;) {
    before = text;
    text = text.replace(/<[^<>]*>|\([^()]*\)( const| volatile| &+)*/g, "");
  }
  const parts = text.trim().split(" ").pop().split("::").filter(Boolean);
  return parts.slice(-2).join("::").replace(/@(\d+)/g, (match, index) => operators[index] ?? match) || name;
}

function lineOf(file, number) {
  let line = file.lines.get(number);
  if (!line) file.lines.set(number, line = {count: null, cost: 0, sites: NO_SITES});
  return line;
}

function readLines(owner) {
  const numbers = owner.lines;
  owner.lines = [];
  for (let i = 0; i < numbers.length; i += 4) {
    const item = {file: model.files[numbers[i]], line: numbers[i + 1], count: numbers[i + 2], cost: numbers[i + 3]};
    owner.lines.push(item);
    if (!item.line) continue;
    const total = lineOf(item.file, item.line);
    total.count += item.count;
    total.cost += item.cost;
    if (item.file === owner.file) owner.last = Math.max(owner.last, item.line);
  }
}

// Scales a condition's sampled miss rate to the whole run. The condition ran as often as the `&&`
// or `||` before it evaluated its right operand or, if there is none, as often as its line.
function estimateMisses(site, lineCounts) {
  const circuits = (site.file.lines.get(site.line)?.sites ?? []).filter(other =>
    other.kind === "circuit" && other.owner === site.owner && other.column < site.column);
  const before = ranked(circuits, circuit => circuit.column)[0];
  site.missRate = ratio(site.counts[1], site.counts[0]);
  site.misses = Math.round(site.missRate * (before?.outcomes[1][1] ?? lineCounts.get(site.line) ?? 0));
}

function readSites(owner) {
  const tables = Object.fromEntries(Object.entries(owner.sites).map(([kind, records]) =>
    [kind, records.map(record => readSite(owner, kind, record))]));
  tables.loop?.forEach((loop, index) => {
    loop.trips = loop.counts[3];
    loop.arrivals = plus(loop.counts[0], loop.counts[1]);
    loop.histogram = tables.trips?.[index]?.entries ?? [];
  });
  delete tables.trips;
  owner.sites = Object.values(tables).flat();
  for (const site of owner.sites.filter(item => item.line)) {
    const line = lineOf(site.file, site.line);
    if (line.sites === NO_SITES) line.sites = [site];
    else line.sites.push(site);
  }
  if (!tables.prediction) return;
  const lineCounts = new Map(owner.lines.map(({line, count}) => [line, count]));
  tables.prediction.forEach(site => estimateMisses(site, lineCounts));
}

function readCalls(caller) {
  caller.calls = caller.calls.map(([file, line, callee, count, isIndirect, least, most]) =>
    ({caller, callee: model.functions[callee], file: model.files[file], line, count, isIndirect, least, most}));
  for (const call of caller.calls) call.callee.callers.push(call);
}

// Returns the coverage of functions, lines and branches, each as [number reached, total].
function coverageOf(functions, files) {
  const coverage = {functions: [0, 0], lines: [0, 0], branches: [0, 0]};
  const add = (share, count) => {
    share[0] += count > 0;
    share[1]++;
  };
  for (const item of functions) {
    add(coverage.functions, item.count + item.self);
    for (const site of item.sites.filter(other => isDecision(other) && other.isKnown)) {
      for (const outcome of site.outcomes) add(coverage.branches, outcome[1]);
    }
  }
  for (const file of files) {
    for (const line of file.lines.values()) if (line.count !== null) add(coverage.lines, line.count);
  }
  return coverage;
}

function loadModel() {
  Object.assign(model, JSON.parse(document.getElementById("data").textContent));
  model.files.forEach((file, id) => Object.assign(file, {
    id, name: file.path.split("/").pop(), lines: new Map(), functions: []}));
  model.functions.forEach((item, id) => Object.assign(item, {
    id, short: shortName(item), file: model.files[item.file], last: item.line, callers: []}));
  model.shortNames = new Map(model.functions.map(item => [item.name, item.short]));
  model.instrumented = ranked(model.functions.filter(item => item.lines), item => item.self);
  for (const item of model.instrumented) {
    item.file.functions.push(item);
    readLines(item);
    readSites(item);
  }
  model.functions.forEach(readCalls);
  for (const file of model.files) file.self = sum([...file.lines.values()], line => line.cost);
  model.sources = ranked(model.files.filter(file => file.path && file.lines.size), file => file.self);
  model.total = sum(model.instrumented, item => item.self);
  model.sites = model.instrumented.flatMap(item => item.sites);
  readDecisions();
  readTimes();
}

// Returns the file's lines, or null if the report does not have its text.
function textLines(file) {
  if (file.text === undefined) return null;
  return file.textLines ??= file.text.replace(/^\ufeff/, "").replace(/\n$/, "").split("\n");
}
