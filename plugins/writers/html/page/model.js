// Unpacks the JSON that html.c writes.

const STATUS = ['unavailable', 'measured', 'estimated', 'suspect'];
const COLUMN = {shown: 1, statistic: 2, cumulative: 4};
const CELL = {over: 4, folded: 8, onPath: 16, bottleneck: 32};
const TABLE = {runs: 2, ranks: 4};
const RECORD = {dispatch: 1, copy: 2, span: 3, wait: 10};

const data = JSON.parse(document.getElementById('data').textContent);

// Control characters are spelled out, as in a terminal.
const texts = data.texts.map(text => text.trimEnd().replace(/[\x00-\x1f\x7f-\x9f]/g,
  character => character === '\n' ? ' '
                                  : '\\x' + character.charCodeAt(0).toString(16).padStart(2, '0')));

const named = (keys, numbers) => Object.fromEntries(keys.map((key, i) => [key, texts[numbers[i]]]));
const pairsOf = pairs => pairs.map(pair => pair.map(number => texts[number]));
const fold = name => name.toLowerCase().replace(/[- ]/g, '_');

function unpackColumn([kind, flags, level, inputs, ...words], index) {
  const column = {
    index, flags, level, isMetric: kind === 1, inputs: inputs.map(number => texts[number]),
    ...named(['name', 'device', 'unit', 'description', 'formula', 'threshold', 'advice', 'parent',
              'tree', 'treeTitle', 'source'], words),
  };
  if (flags & COLUMN.statistic && column.name.endsWith('_ns')) column.unit = 'ns';
  return column;
}

function unpackSlice([lane, begin, duration, id, amount, name, region, object]) {
  return {lane, begin, duration, end: begin + duration, id, amount, name: texts[name],
          region: texts[region], object: texts[object]};
}

function unpackGroup(packed) {
  const group = {...packed, scope: texts[packed.scope], columns: packed.columns.map(unpackColumn)};
  group.devices = [...new Set(group.columns.map(column => column.device).filter(name => name))];
  group.rows = packed.rows.map(row => ({
    ...row, group, extremes: row.extremes?.map(unpackSlice),
    ...named(['id', 'module', 'source', 'region', 'kernel', 'part', 'host', 'name', 'reason', 'object',
              'callers', 'fullName'], row.label),
  }));
  return group;
}

function unpackSeries(packed, index) {
  const series = {...packed, index, points: []};
  const numbers = packed.points, stride = packed.span > 1 ? 6 : 4;
  for (const key of ['name', 'device', 'unit', 'tree', 'place']) series[key] = texts[packed[key]];
  for (let at = 0, end = 0; at < numbers.length; at += stride) {
    const [gap, length, status, mean, min = mean, max = mean] = numbers.slice(at, at + stride);
    series.points.push({begin: end + gap, end: end += gap + length, status, mean, min, max});
  }
  return series;
}

const facts = new Map(pairsOf(data.facts));
const notes = pairsOf(data.notes);
const groups = data.groups.map(unpackGroup);
const total = groups.findLast(group => group.scope === 'total')?.rows[0];
const kernelGroups = groups.filter(group => group.scope === 'kernel');

// null where the column does not apply. `exact` is a string for counts past 2^53.
function cellOf(row, column, cells = row.cells) {
  const packed = column ? cells[column.index] : null;
  if (packed === null) return null;
  const [exact, status, flags, reason, coverage] = Array.isArray(packed) ? packed : [packed, 1, 0, 0];
  return {value: exact === null ? null : Number(exact), exact, status: STATUS[status], flags,
          reason: texts[reason], coverage};
}

function findColumn(group, name, device) {
  const fitting = group.columns.filter(column => fold(column.name) === fold(name));
  return fitting.find(column => column.device === device) ?? fitting[0];
}

// Each accelerator has columns of its own, and a kernel's row has cells in those of one.
const ownColumn = (row, name) =>
  row.group.columns.find(column => fold(column.name) === fold(name) && cellOf(row, column));

const valueNamed = (row, name) => cellOf(row, ownColumn(row, name))?.value ?? null;

const cellsOf = row =>
  row.group.columns.map(column => ({column, cell: cellOf(row, column)})).filter(({cell}) => cell);

function formatCell(cell, unit) {
  if (cell.value === null) return '–';
  const mark = {estimated: '~', suspect: '?'}[cell.status] ?? '';
  return mark + (typeof cell.exact === 'string' && !unit ? formatWhole(BigInt(cell.exact))
                                                         : formatQuantity(cell.value, unit));
}

function describeStatus(cell) {
  const coverage = cell.coverage ? `, counted ${formatQuantity(cell.coverage * 100, '%')} of the time` : '';
  return cell.status + coverage + (cell.reason ? `: ${cell.reason}` : '');
}

const rowTitle = row => row.group.scope === 'total' ? 'the whole run' : `${row.group.scope} ${row.id}`;

// The trees of one row, each as {name, title, device, row, children, path, bottleneck}.
function treesOf(row) {
  const trees = new Map();
  for (const {column, cell} of cellsOf(row).filter(entry => entry.column.level)) {
    const key = `${column.device}\n${column.tree}`;
    if (!trees.has(key)) {
      const title = column.treeTitle || column.tree || 'Top-down';
      trees.set(key, {name: column.tree, device: column.device, row, children: [], path: [], open: [],
                      title: column.device ? `${title} (${column.device})` : title});
    }
    const tree = trees.get(key);
    const parent = tree.open.slice(0, column.level - 1).findLast(node => node) ?? tree;
    const node = {title: column.name, column, cell, row, children: [],
                  color: parent.color ?? tint(tree.children.length)};
    tree.open.length = column.level - 1;
    tree.open.push(node);
    parent.children.push(node);
    if (cell.flags & (CELL.onPath | CELL.bottleneck)) tree.path.push(node);
    if (cell.flags & CELL.bottleneck) tree.bottleneck = node;
  }
  return [...trees.values()].sort((a, b) => treeRank(a) - treeRank(b));
}

const isAcceleratorTree = tree => kernelGroups.some(group => group.devices.includes(tree.device));

function topKernels(count) {
  const time = row => valueNamed(row, 'total_ns') ?? 0;
  return kernelGroups.flatMap(group => group.rows.slice(0, count))
                     .sort((a, b) => time(b) - time(a)).slice(0, count);
}

// What one section asks of another. Each section fills in its own.
const actions = {showTree: null, showSlice: null};
