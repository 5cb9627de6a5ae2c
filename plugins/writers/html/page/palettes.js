// The ways to colour the flame graph. Inlined code has the values of the function that holds it.

const NO_COLOR = 'var(--line)', WAIT_COLOR = 'var(--c0)';
const CODE_COLORS = ['var(--c3)', 'var(--c6)', 'var(--c5)', 'var(--c2)', 'var(--c1)'];

/** @param {FlameNode} node */
const subjectOf = node => /** @type {Partial<CodeFunction>} */ (node.frame);

/** @param {string} color @param {string} words */
const swatch = (color, words) => el('span', {class: 'swatch', style: `--tint:${color}`}, words);

/** @param {string} color @param {number} share @param {string} rest */
const blend = (color, share, rest) => `color-mix(in oklab, ${color} ${Math.round(100 * share)}%, ${rest})`;

/** @returns {Palette} */
function modulePalette() {
  const modules = [...new Set(codeFunctions.map(each => each.module))].filter(Boolean);
  const colors = new Map(CODE_COLORS.slice(0, modules.length).map((color, i) => [modules[i], color]));
  return {
    title: 'module',
    color: node => blend(WAIT_COLOR, node.total[1] / node.total[0] || 0,
                         colors.get(subjectOf(node).module ?? '') ?? 'var(--muted)'),
    legend: view => present([[...colors].map(([module, color]) => swatch(color, module.replace(/.*\//, ''))),
                             modules.length > colors.size && swatch('var(--muted)', 'other modules'),
                             hasWaits(view) && swatch(WAIT_COLOR, 'waiting')]),
  };
}

/** @param {Row[]} rows @returns {Palette | null} */
function bottleneckPalette(rows) {
  const nodes = rows[0].group.columns.filter(column => column.level);
  const names = new Map(rows.map(row =>
    [row, nodes.find(column => cellOf(row, column)?.flags & CELL.bottleneck)?.name]));
  /** @type {Map<string | undefined, string>} */
  const colors = new Map([...new Set(names.values())].filter(Boolean).map((name, i) => [name, tint(i)]));
  /** @param {Row | undefined} row */
  const nameOf = row => row && names.get(row);
  return colors.size ? {
    title: 'bottleneck',
    color: node => colors.get(nameOf(subjectOf(node).row)) ?? NO_COLOR,
    describe: row => nameOf(row) ?? 'no bottleneck',
    legend: () => [...[...colors].map(([name, color]) => swatch(color, String(name))),
                   swatch(NO_COLOR, 'none, or too few samples')],
  } : null;
}

/** @param {Row[]} rows @param {Column} column @returns {Palette | null} */
function metricPalette(rows, column) {
  /** @param {Row | undefined} row @returns {number | null} */
  const valueOf = row => (row && cellOf(row, column)?.value) ?? null;
  const values = rows.map(valueOf).filter(value => value !== null);
  const least = Math.min(...values), most = Math.max(...values);
  /** @param {number} value */
  const colorOf = value => blend('var(--hot)', (value - least) / (most - least || 1), 'var(--c4)');
  return values.length ? {
    title: column.name + (rows[0].group.devices.length > 1 && column.device ? ` (${column.device})` : ''),
    color: node => {
      const value = valueOf(subjectOf(node).row);
      return value === null ? NO_COLOR : colorOf(value);
    },
    describe: row => valueOf(row) === null ? `no ${column.name}`
                                           : `${column.name} ${formatCell(cellOf(row, column), column.unit)}`,
    legend: () => [...[...new Set([least, (least + most) / 2, most])]
                     .map(value => swatch(colorOf(value), formatQuantity(value, column.unit))),
                   swatch(NO_COLOR, 'no value')],
  } : null;
}

/** @returns {Palette[]} */
function codePalettes() {
  const rows = rowsOfScope('function');
  const columns = rows[0]?.group.columns.filter(column => column.isMetric || column.flags & COLUMN.shown) ?? [];
  return present([modulePalette(), rows.length && bottleneckPalette(rows),
                  columns.map(column => metricPalette(rows, column))]);
}
