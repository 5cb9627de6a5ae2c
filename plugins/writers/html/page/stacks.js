// Unpacks what code.c writes: events, functions with their calls and lines, and stacks.

const WAIT_EVENT = 'wait';
const packedCode = data.code ?? {events: [], functions: [], weights: [], calls: [], lines: [], stacks: []};

/** @type {CodeEvent[]} */
const codeEvents = /** @type {number[][]} */ (packedCode.events).map(([name, isTime, total], index) =>
  ({index, name: texts[name], isTime: Boolean(isTime), total}));

/** @param {{name: string, module: string}} code */
const functionKey = ({name, module}) => `${module}\n${name}`;

/** Stacks name unknown code after its module. @param {Row} row */
function functionKeyOfRow({id, module}) {
  const isNamed = id !== '[unknown]' || !module;
  if (isNamed) return functionKey({name: id, module});
  return functionKey({name: module.startsWith('[') ? module : `[${module}]`, module});
}

/** @param {string} scope @returns {Row[]} */
const rowsOfScope = scope => /** @type {Group[]} */ (groups).filter(group => group.scope === scope)
                                                            .flatMap(group => group.rows);

function unpackFunctions() {
  /** @param {string} name @param {string} module @returns {CodeFunction} */
  const make = (name, module) => ({name, module, weights: [], callers: [], callees: [], lines: []});
  const all = [make('[rare functions]', ''), make('[rare callers]', '')];
  const rows = new Map(rowsOfScope('function').map(row => [functionKeyOfRow(row), row]));
  for (const [name, module, holder] of packedCode.functions) {
    const subject = make(texts[name], texts[module]);
    if (holder) subject.holder = all[holder];
    subject.row = rows.get(functionKey(subject.holder ?? subject));
    all.push(subject);
  }
  for (const [event, at, total, self] of packedCode.weights) all[at].weights.push({event, self, total});
  for (const [event, callee, total, caller] of packedCode.calls) {
    all[callee].callers.push({event, self: 0, total, other: all[caller]});
    all[caller].callees.push({event, self: 0, total, other: all[callee]});
  }
  for (const [event, at, total, self, source, path] of packedCode.lines) {
    all[at].lines.push({event, self, total, source: texts[source], path: texts[path]});
  }
  return all;
}

const codeFunctions = unpackFunctions();

// A wait's row can name inlined code, but a function of its own wins.
const functionsByKey = new Map(codeFunctions.toReversed()
  .sort((a, b) => Number(!a.holder) - Number(!b.holder)).map(subject => [functionKey(subject), subject]));

/** @param {Row} row */
const functionOfRow = row =>
  /(^|\/)(function|wait)$/.test(row.group.scope) ? functionsByKey.get(functionKeyOfRow(row)) : undefined;

/** @type {Map<string, SourceFile> | undefined} By path; only where the page was asked to have them. */
const sourceFiles = packedCode.sources && new Map(packedCode.sources.map(
  (/** @type {[number, number, number, ...[number, string][]]} */ [path, problem, changed, ...lines]) =>
    [texts[path], {problem: texts[problem], changed, lines: new Map(lines)}]));

/** Cycles first, then the clocks. Weights add up over runs, and are shown as those of one. */
function codeViews() {
  const waits = codeEvents.find(event => event.name === WAIT_EVENT);
  /** @param {CodeEvent} event */
  const isCycles = event => /^(cpu_)?cycles\b/.test(fold(event.name));
  const sampled = codeEvents.filter(event => event !== waits)
    .sort((a, b) => Number(isCycles(b)) - Number(isCycles(a)) || Number(b.isTime) - Number(a.isTime));
  const runs = Number(facts.get('runs')) || 1, clock = sampled.find(event => event.isTime);
  /** @param {string} title @param {string} unit @param {[CodeEvent, number][]} parts @returns {CodeView} */
  const view = (title, unit, ...parts) =>
    ({title, unit, scales: codeEvents.map(event => new Map(parts).get(event) ?? 0)});
  const views = sampled.map(event =>
    view(event === clock ? 'CPU time' : event.name, event.isTime ? 'ns' : '', [event, 1 / runs]));
  if (!waits) return views;
  views.push(view('Waits', 'ns', [waits, 1 / runs]));
  // Without a clock, the run's CPU time is shared out by cycles.
  const cycles = sampled.find(isCycles), cpuNs = total && valueNamed(total, 'task_clock');
  const running = clock ?? (cpuNs && cycles);
  if (running) {
    views.push(view('CPU time and waits', 'ns', [waits, 1 / runs],
                    [running, clock ? 1 / runs : cpuNs / running.total]));
  }
  return views;
}

/** @param {CodeView} view */
const hasWaits = view => codeEvents.some(event => event.name === WAIT_EVENT && view.scales[event.index]);

/** Each has its weight, and how much of that was waiting. @param {CodeView} view */
function stacksIn(view) {
  /** @type {FlameStack[]} */
  const stacks = [];
  /** @type {number[]} */
  const events = [], places = [];
  for (let at = 0; 3 * at < packedCode.stacks.length; at++) {
    const [distance, number, self] = packedCode.stacks.slice(3 * at, 3 * at + 3);
    const event = events[at] = distance ? events[at - distance] : number, weight = self * view.scales[event];
    places[at] = stacks.length;
    if (!view.scales[event]) continue;
    stacks.push({parent: distance ? places[at - distance] : -1, frame: distance ? codeFunctions[number] : null,
                 self: [weight, codeEvents[event].name === WAIT_EVENT ? weight : 0]});
  }
  return stacks;
}

/** @param {CodeView} view @param {Weights[]} list */
function weigh(view, list) {
  const sums = {self: 0, total: 0};
  for (const {event, self, total} of list) {
    sums.self += self * view.scales[event];
    sums.total += total * view.scales[event];
  }
  return sums;
}

/** @param {CodeView} view */
const wholeOf = view => codeEvents.reduce((sum, {index, total}) => sum + total * view.scales[index], 0);

/** @param {CodeView} view @param {number} weight */
const formatShare = (view, weight) => formatQuantity(100 * weight / (wholeOf(view) || 1), '%');

/** @param {CodeView} view @param {number} weight */
const formatWeight = (view, weight) =>
  `${formatShare(view, weight)} (${view.unit ? formatQuantity(weight, view.unit) : formatShort(weight)})`;
