// One function as text: its weights, metrics, callers, callees and source lines.

const CALL_ROWS = 12, LINE_ROWS = 12, CONTEXT_LINES = 2;

/**
 * Joins the events' entries that have one key, and gives the largest first.
 * @template {Weights} Entry
 * @param {CodeView} view @param {Entry[]} entries @param {(entry: Entry) => unknown} keyOf
 */
function joinEvents(view, entries, keyOf) {
  /** @type {Map<unknown, Entry[]>} */
  const alike = new Map();
  for (const entry of entries) alike.set(keyOf(entry), [...alike.get(keyOf(entry)) ?? [], entry]);
  return [...alike.values()].map(list => ({...list[0], ...weigh(view, list)}))
                            .filter(entry => entry.total > 0).sort((a, b) => b.total - a.total);
}

/**
 * @param {string} title @param {CodeView} view @param {Call[]} calls @param {number} whole
 * @param {(subject: CodeFunction) => void} choose
 */
function callList(title, view, calls, whole, choose) {
  const all = joinEvents(view, calls, call => call.other);
  /** @param {Call} call */
  const line = ({other, total}) =>
    el('div', {class: 'call'}, el('span', {class: 'number'}, formatShare(view, total)),
       meter(100 * total / whole, 'var(--c3)'),
       el('span', {class: 'name'}, selectableLink(other.name, () => choose(other)),
          other.holder && [' ', tag('inlined')]));
  const rest = el('details', null, el('summary', null, `${formatWhole(all.length - CALL_ROWS)} more`));
  rest.addEventListener('toggle', () => rest.append(...all.slice(CALL_ROWS).map(line)), {once: true});
  return el('div', {id: title.toLowerCase()}, el('h4', null, title),
    all.length ? all.slice(0, CALL_ROWS).map(line) : el('p', {class: 'muted'}, 'None was recorded.'),
    all.length > CALL_ROWS && rest);
}

/** @param {Row} row */
function functionMetrics(row) {
  /** @type {{column: Column, cell: Cell}[]} */
  const known = cellsOf(row).filter((/** @type {{cell: Cell}} */ {cell}) => cell.value !== null);
  const shown = known.filter(({column, cell}) => {
    if (column.isMetric) return column.level <= 1 || cell.flags & CELL.onPath;
    return column.flags & COLUMN.shown || column.name === 'samples';
  });
  return el('div', {id: 'function-metrics'}, el('h4', null, 'Metrics'),
    shown.map(({column, cell}) => el('div', {class: 'input', title: column.description || null},
      el('span', null, column.level ? selectableLink(column.name, () => showTreeOf(row, column)) : column.name,
         cell.flags & CELL.bottleneck && [' ', tag('bottleneck')]),
      el('span', {class: 'number', title: describeStatus(cell)}, formatCell(cell, column.unit)))));
}

/** @param {Line} line */
const lineNumberOf = line => Number(line.source.slice(line.source.lastIndexOf(':') + 1));

/** @param {Line} line */
const fileOf = line => line.path || line.source.replace(/:\d+$/, '');

/** @param {SourceFile | undefined} file */
function sourceCaution(file) {
  if (file?.problem) return `No source text: ${file.problem}`;
  const hasChanged = file && 1000 * file.changed > Date.parse(String(facts.get('date')));
  return hasChanged && 'This file was changed after the run began, so its lines may have moved.';
}

/**
 * The lines of one file in their order, among their neighbours where the page has the text.
 * @param {CodeView} view @param {Line[]} lines @param {Line} hottest
 */
function fileListing(view, lines, hottest) {
  const path = fileOf(lines[0]), file = sourceFiles?.get(path), caution = sourceCaution(file);
  const byNumber = new Map(lines.map(line => [lineNumberOf(line), line]));
  const numbers = new Set(byNumber.keys());
  for (const number of byNumber.keys()) {
    for (let near = number - CONTEXT_LINES; near <= number + CONTEXT_LINES; near++) {
      if (file?.lines.has(near)) numbers.add(near);
    }
  }
  /** @param {number | undefined} weight */
  const share = weight => el('td', {class: 'number'}, weight && formatShare(view, weight));
  return el('tbody', null,
    el('tr', null, el('th', {colspan: 4, class: 'name'}, path,
                      caution && el('div', {class: 'warning'}, caution))),
    [...numbers].sort((a, b) => a - b).map(number => {
      const line = byNumber.get(number), isApart = file?.lines.size && !numbers.has(number - 1);
      return el('tr', {class: present([line === hottest && 'hottest', isApart && 'apart']).join(' ')},
        share(line?.self), share(line?.total),
        el('td', {class: 'name'}, file?.lines.size ? String(number) : line?.source),
        el('td', {class: 'text'}, file?.lines.get(number)?.trimEnd()));
    }));
}

/** @param {CodeView} view @param {CodeFunction} subject */
function lineListing(view, subject) {
  const all = joinEvents(view, subject.lines, line => `${line.path}\n${line.source}`);
  const byOwn = all.toSorted((a, b) => b.self - a.self), holder = el('div', {id: 'lines'});
  /** @param {Line[]} lines */
  const list = lines => {
    const paths = [...new Set(lines.map(fileOf))];
    refill(holder, el('h4', null, 'Source lines'),
      el('div', {class: 'scroll'}, el('table', null,
        el('thead', null, el('tr', null, el('th', {class: 'number'}, 'own'),
                             el('th', {class: 'number'}, 'with calls'), el('th', {colspan: 2}, 'line'))),
        paths.map(path => fileListing(view, lines.filter(line => fileOf(line) === path), byOwn[0])))),
      lines.length < all.length && button(`Show all ${all.length} lines`, () => list(byOwn), null),
      !sourceFiles && el('p', {class: 'hint'}, 'Pages get passed on, so this one has no source text. ',
                         el('code', null, '--option html.source=on'), ' adds it.'));
  };
  if (all.length) {
    list([...new Set([...byOwn.slice(0, LINE_ROWS), ...all.slice(0, LINE_ROWS / 2)])]);
  } else {
    refill(holder, el('h4', null, 'Source lines'), el('p', {class: 'muted'},
      packedCode.linesLeftOut ? 'None is known, or the page had no room for them.'
                              : 'None is known. Lines need -g at compile time.'));
  }
  return holder;
}

/** @param {CodeView} view @param {CodeFunction} subject @param {(subject: CodeFunction) => void} choose */
function functionDetails(view, subject, choose) {
  const {self, total} = weigh(view, subject.weights), {holder, row} = subject;
  const heading = el('h3', {class: 'name'}, subject.name);
  if (!subject.weights.length) return [heading, el('p', null, 'It stands for what this page had no room for.')];
  return [
    heading,
    el('p', {class: 'muted'}, subject.module,
       holder && [' · inlined into ', selectableLink(holder.name, () => choose(holder))]),
    el('p', null, `${view.title}: `, el('b', null, formatWeight(view, self)), ' its own, ',
       el('b', null, formatWeight(view, total)), ' with all that it calls.'),
    el('div', {class: 'columns'}, callList('Callers', view, subject.callers, total, choose),
       callList('Callees', view, subject.callees, total, choose), row && !holder && functionMetrics(row)),
    lineListing(view, subject),
  ];
}
