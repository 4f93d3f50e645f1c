// Shows the time that perf measured, from the data that report/times.c writes. Each time is a share
// of all the samples.

// The C library runs `__memchr_evex` for `memchr`, and `cfree@GLIBC_2.2.5` for `free`.
function publicName(symbol) {
  return symbol.replace(/@.*/, "").replace(/^_*(GI_)?_*(libc_|IO_)?/, "").replace(/^cfree$/, "free")
    .replace(/_(sse|ssse|avx|evex|erms|fma).*/, "");
}

// These are not calls to Clang, so only the record of their sizes counts them.
function memoryUse(owner, file, line, name) {
  const site = owner?.sites.find(item => item.name === "size" && item.line === line && item.file === file);
  return {call: site && {caller: owner, file, line, count: site.total},
          callee: {short: name === "memset" ? name : "memcpy or memmove"}};
}

// Finds the uninstrumented function that `symbol` is, and the call of it on the caller's line. A line's
// only call needs no name, as its callee may jump on to another. A stack that was walked without frame
// pointers can name a wrong caller, which then has no such call.
function libraryUse(outsiders, owner, file, line, symbol, image) {
  if (/^mem(cpy|move|set)$/.test(publicName(symbol))) return memoryUse(owner, file, line, publicName(symbol));
  const named = outsiders.get(symbol) ?? outsiders.get(publicName(symbol));
  const calls = owner?.calls.filter(call => call.line === line && call.file === file) ?? [];
  const isOnlyCall = calls.length === 1 && !calls[0].callee.lines && !calls[0].isIndirect && !image.startsWith("[");
  const call = calls.find(({callee}) => callee === named) ?? (isOnlyCall ? calls[0] : undefined);
  return {call, callee: call?.callee ?? named};
}

// A line also reaches a library through an inlined function of the C++ library, or through a pointer to a
// function that ends in a tail call. The feedback does not count those ways.
function roundaboutCall(owner, file, line, image) {
  const leadsOn = call => call.line === line && call.file === file && (call.isIndirect || call.callee.file.isLibrary);
  return !image.startsWith("[") && owner?.calls.some(leadsOn) ? {caller: owner, file, line, count: null} : undefined;
}

function readTimes() {
  if (!model.time) return;
  const total = sum(model.time.rows, row => row[0]);
  const outsiders = new Map(model.functions.filter(item => !item.lines).map(item => [item.symbol ?? item.name, item]));
  const lines = new Map();
  const outside = new Map();
  const add = (map, key, item, time) => {
    if (!map.has(key)) map.set(key, {...item, time: 0});
    map.get(key).time += time;
  };
  for (const item of model.instrumented) item.time = 0;
  for (const [weight, ownerId, fileId, line, symbol, name, image] of model.time.rows) {
    const [owner, file, time] = [model.functions[ownerId], model.files[fileId], weight / total];
    if (symbol !== undefined) {
      const use = libraryUse(outsiders, owner, file, line, symbol, image);
      const [call, callee] = [use.call ?? roundaboutCall(owner, file, line, image), use.callee];
      const item = {call, callee, image, name: callee?.short ?? name};
      add(outside, JSON.stringify([item.name, image, call && [ownerId, fileId, line]]), item, time);
      if (call) addLineTime(file, line, time);
      continue;
    }
    owner.time += time;
    if (line) add(lines, `${ownerId} ${fileId} ${line}`, {owner, file, line}, time);
    if (line) addLineTime(file, line, time);
  }
  model.time.lines = ranked([...lines.values()], item => item.time);
  model.time.outside = ranked([...outside.values()], item => item.time);
}

function addLineTime(file, number, time) {
  const line = lineOf(file, number);
  line.time = (line.time ?? 0) + time;
}

function timeColumn() {
  return shareColumn("Time", item => item.time);
}

function timeCell(file, number) {
  const time = file.lines.get(number)?.time;
  return html("span", {class: "time", title: !!time && "Time on this line and in its library calls"}, !!time && percent(time));
}

function lineTimeTable(lines, withOwner) {
  const countOf = ({owner, file, line}) => owner.lines.find(item => item.file === file && item.line === line)?.count ?? null;
  return table([wideColumn("Line", item => siteLink(item, withOwner)), timeColumn(), countColumn("Executions", countOf)],
               lines, withOwner ? 10 : 6);
}

function libraryTimeTable(items, withOwner) {
  const callerOf = ({call}) => !!call && siteLink({owner: call.caller, file: call.file, line: call.line}, withOwner)[0];
  return table([
    wideColumn("Function", item => [item.name, html("span", {class: "dim"}, " ", item.image)]),
    ...items.some(item => item.call) ? [{title: "Called from", cell: callerOf}] : [],
    timeColumn(),
    countColumn("Calls", item => (item.call ?? item.callee)?.count ?? null),
  ], items);
}

function timeTile() {
  if (!model.time) return false;
  const share = Math.min(sum(model.time.outside, item => item.time), 1);
  return html("div", {class: "tile"}, html("b", {}, percent(share)),
              `of ${exact(model.time.samples)} ${model.time.event} samples are outside the program`, bar(share));
}

function timeSections() {
  if (!model.time) return false;
  const {lines, outside} = model.time;
  const functions = ranked(model.instrumented.filter(item => item.time), item => item.time);
  const unplaced = sum(functions, item => item.time) - sum(lines, item => item.time);
  return [
    listSection("Time by function", functions, () => functionTable(functions, undefined, "Inclusive")),
    listSection("Time in libraries and the kernel", outside, () => libraryTimeTable(outside, true)),
    section("Time by line", lines.length > 0 ? [lineTimeTable(lines, true),
      unplaced >= 0.0005 && note(`Another ${percent(unplaced)} is in code that has no one line.`)] :
      note("No sample has a line, so an inlined function's time is its caller's. Build with -g to get lines.")),
  ];
}

function functionTimeSections(owner) {
  const lines = model.time?.lines.filter(item => item.owner === owner) ?? [];
  const calls = model.time?.outside.filter(item => item.call?.caller === owner) ?? [];
  return [listSection("Time by line", lines, () => lineTimeTable(lines, false)),
          listSection("Time in library calls", calls, () => libraryTimeTable(calls, false))];
}
