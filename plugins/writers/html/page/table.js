// Sortable, filterable tables. A field is {title, note, hint, key(row), cell(row), numeric}.

const PAGE_ROWS = 25;

class TableView {
  constructor({title, fields, rows, rowCount = rows.length, controls, pageRows = PAGE_ROWS}) {
    Object.assign(this, {fields, rows, rowCount, pageRows, limit: pageRows});
    this.filter = el('input', {type: 'search', placeholder: 'Filter', 'aria-label': `Filter ${title}`,
                               oninput: () => this.draw()});
    this.count = el('span', {class: 'muted push', 'aria-live': 'polite'});
    this.headings = fields.map(field =>
      el('th', {scope: 'col', class: field.numeric ? 'number' : null, title: field.hint},
         button(field.title, () => this.sortBy(field), {class: 'plain'}),
         field.note && el('small', null, field.note)));
    this.body = el('tbody');
    this.more = button('Show more', () => { this.limit += 4 * pageRows; this.draw(); },
                       {style: 'margin-top:8px'});
    this.element = el('div', {class: 'card'},
      el('div', {class: 'controls'}, title && el('h3', null, title), this.filter, controls, this.count),
      el('div', {class: 'scroll'}, el('table', null, el('thead', null, el('tr', null, this.headings)),
                                      this.body)),
      this.more);
    this.draw();
  }

  sortBy(field) {
    this.descending = this.order === field ? !this.descending : Boolean(field.numeric);
    this.order = field;
    this.headings.forEach((heading, i) => heading.setAttribute('aria-sort',
      this.fields[i] !== field ? 'none' : this.descending ? 'descending' : 'ascending'));
    this.draw();
  }

  takeOver({filter, order, descending, limit}) {
    const field = order && this.fields.find(({title, note}) => title === order.title && note === order.note);
    this.filter.value = filter.value;
    Object.assign(this, {limit, order: field ?? order, descending: !descending});
    if (this.order) this.sortBy(this.order);
    else this.draw();
  }

  // Rows without a value go last, in either direction.
  sorted(rows) {
    const {key, numeric} = this.order, sign = this.descending ? -1 : 1;
    const compare = numeric ? (a, b) => a - b : new Intl.Collator('en', {numeric: true}).compare;
    return rows.map(row => [key(row), row])
               .sort(([a], [b]) => (a === null) - (b === null) || sign * compare(a, b))
               .map(([, row]) => row);
  }

  draw() {
    const words = fold(this.filter.value.trim()), textual = this.fields.filter(field => !field.numeric);
    let rows = this.rows.filter(row => !words || textual.some(field => fold((field.words ?? field.key)(row)).includes(words)));
    if (this.order) rows = this.sorted(rows);
    refill(this.body, rows.slice(0, this.limit).map(row =>
      el('tr', null, this.fields.map(field => field.cell(row)))));
    this.more.hidden = rows.length <= this.limit;
    this.count.textContent =
      `${formatWhole(Math.min(rows.length, this.limit))} of ${formatWhole(rows.length)}` +
      (this.rowCount > this.rows.length
        ? ` · this page holds the first ${formatWhole(this.rows.length)} of ${formatWhole(this.rowCount)}; CSV has all`
        : '');
  }
}

const textField = (title, key, classes = 'name') => ({
  title, key,
  cell: row => el('td', {class: classes}, el('span', {class: 'clip', title: key(row)}, key(row))),
});

const numberField = (title, key, format) => ({
  title, key, numeric: true,
  cell: row => el('td', {class: 'number'}, key(row) !== null && format(key(row), row)),
});

function nameField(group) {
  const follow = row => {
    const subject = functionOfRow(row);
    return subject ? () => destinations.showFunction(subject) : hasTree(row) && (() => actions.showTree(row));
  };
  const cell = row => {
    const title = row.fullName || row.id, showDot = destinations.dots.get(row);
    return el('td', {class: 'name subject'}, el('div', null,
      follow(row) ? link(row.id, follow(row), {class: 'plain link clip', title})
                  : el('span', {class: 'clip', title}, row.id),
      showDot && link('', showDot, {class: 'plain link dot', title: 'Show it on the roofline'}),
      group.scope === 'rank' && row.id === facts.get('slowest_rank') && tag('slowest', 'over')));
  };
  return {title: group.scope.split('/').at(-1), key: row => row.id, words: row => `${row.id} ${row.fullName}`, cell};
}

// A kernel's least and greatest time lead to the dispatch that took it.
function valueCell(row, column, cell) {
  if (!cell) return el('td');
  const statistic = column.flags & COLUMN.statistic;
  const text = formatCell(cell, unitInCell(column));
  const slice = statistic && row.extremes?.[['min_ns', 'max_ns'].indexOf(column.name)];
  return el('td', {class: cell.flags & CELL.onPath ? 'number hot' : 'number',
                   title: present([cell.value !== null && String(cell.exact), describeStatus(cell)]).join(' ')},
    slice?.duration === cell.value
      ? link(text, () => actions.showSlice(slice), {title: `Show dispatch ${slice.id}`}) : text,
    statistic && column.name === 'share' && meter(cell.value));
}

// Other units are named once, in the heading.
const unitInCell = ({unit}) => ['%', 'ns', 'bytes/s', 'FLOP/s'].includes(unit) ? unit : '';

const devicesOf = row =>
  [...new Set(row.group.columns.filter(column => column.device && cellOf(row, column)).map(column => column.device))];

// Where each row is of one accelerator, those of all share their columns.
const joinsDevices = group => group.devices.length > 1 && /(kernel|dispatch|^rank)$/.test(group.scope) &&
                              group.rows.every(row => devicesOf(row).length <= 1);

function valueField(group, column, cellsOfRow, isJoined) {
  const alike = isJoined ? group.columns.filter(({name}) => name === column.name) : [column];
  const cell = row => cellOf(row, alike.find(each => cellOf(row, each)) ?? column, cellsOfRow(row));
  return {
    numeric: true, hint: column.description || null,
    title: column.flags & COLUMN.statistic ? column.name.replace(/_ns$/, '') : column.name,
    note: present([!unitInCell(column) && column.unit,
                   !isJoined && group.devices.length > 1 && column.device]).join(' · '),
    key: row => cell(row)?.value ?? null,
    cell: row => valueCell(row, column, cell(row)),
  };
}

function bottleneckField(group) {
  const nodes = group.columns.filter(column => column.level);
  const key = row => row.bottleneck ??= nodes.filter(
    column => cellOf(row, column)?.flags & CELL.bottleneck).map(column => column.name).join(', ');
  return group.rows.some(key) && textField('bottleneck', key, 'words');
}

function groupTable(group) {
  const state = {exclusive: false, everything: false};
  const cellsOfRow = row => state.exclusive ? row.exclusive : row.cells;
  const isJoined = joinsDevices(group);
  const filled = group.columns.filter(column => group.rows.some(row => cellOf(row, column)?.value != null))
    .filter((column, _, all) => !isJoined || all.find(({name}) => name === column.name) === column);
  const statistics = filled.filter(column => column.flags & COLUMN.statistic ||
                                             (group.scope === 'rank' && column.name === 'duration_time'));
  const others = filled.filter(column => !statistics.includes(column));
  const main = others.filter(column => column.isMetric ? column.level <= 1 : column.flags & COLUMN.shown)
                     .slice(0, 12);
  const holder = el('div', {style: 'margin-bottom:12px'});
  const toggle = (key, label) => el('label', null, el('input', {type: 'checkbox', onchange: event => {
    state[key] = event.target.checked;
    build();
    event.target.focus();
  }}), ' ', label);
  const controls = [group.rows[0].exclusive && toggle('exclusive', 'Without nested regions'),
                    main.length < others.length && toggle('everything', 'All columns')];
  let view;
  function build() {
    const values = columns => columns.map(column => valueField(group, column, cellsOfRow, isJoined));
    const titles = {part: group.scope.includes('/') && group.scope.split('/')[0]};
    const labels = (...keys) => keys.filter(key => group.rows.some(row => row[key]))
                                    .map(key => textField(titles[key] || key, row => row[key]));
    const before = view;
    view = new TableView({
      title: group.scope === 'kernel' || group.scope === 'dispatch' ? group.devices.join(', ') : '',
      rows: group.rows, rowCount: group.rowCount, controls,
      fields: present([nameField(group), labels('name'), bottleneckField(group), labels('part', 'reason', 'host', 'kernel'),
                       isJoined && textField('device', row => devicesOf(row).join(), 'words'),
                       values(statistics), labels('region', 'module', 'source', 'object'),
                       values(state.everything ? others : main), labels('callers')]),
    });
    const slowest = group.scope === 'rank' && view.fields.find(field => field.title === 'duration_time');
    if (before) view.takeOver(before);
    else if (slowest && facts.has('slowest_rank')) view.sortBy(slowest);
    refill(holder, view.element);
  }
  build();
  return holder;
}

function scopeSections() {
  const titles = {cpu: 'CPUs', dispatch: 'Dispatches', process: 'Processes'};
  const titleOf = (scope, outer) =>
    (titles[scope] ?? `${scope[0].toUpperCase()}${scope.slice(1)}s`) + (outer ? ` by ${outer}` : '');
  const scopes = [...new Set(groups.map(group => group.scope))].filter(scope => scope !== 'total');
  scopes.sort((a, b) => (a === 'dispatch') - (b === 'dispatch'));
  return scopes.map(scope => sectionOf(`by-${scope.replace('/', '-')}`,
    titleOf(...scope.split('/').reverse()),
    groups.filter(group => group.scope === scope).map(groupTable)));
}

function spreadFields() {
  if (!total.spreads) return [];
  const part = index => ({column}) => total.spreads[column.index][index] ?? null;
  const [mean, deviation, min, max] = [1, 2, 3, 4].map(part);
  const format = (value, {column}) => formatQuantity(value, unitInCell(column));
  const imbalance = entry => mean(entry) > 0 ? (max(entry) / mean(entry) - 1) * 100 : null;
  return [numberField('min', min, format), numberField('mean', mean, format),
          numberField('max', max, format),
          total.group.flags & TABLE.ranks
            ? numberField('imbalance', imbalance, value => formatQuantity(value, '%'))
            : numberField('deviation', deviation, format)];
}

function totalsSection() {
  if (!total) return null;
  const table = (title, rows) => rows.length && new TableView({title, rows, pageRows: 40, fields: present([
    {title: 'name', key: ({column}) => column.name,
     cell: ({column}) => el('td', {class: 'name',
                                   title: present([column.description, column.formula]).join('\n')},
                            el('span', {class: 'clip'}, column.name))},
    {title: 'value', numeric: true, key: ({cell}) => cell.value,
     cell: ({column, cell}) => valueCell(total, column, cell)},
    textField('unit', ({column}) => unitInCell(column) ? '' : column.unit, 'words muted'),
    rows.some(({column}) => column.device) && textField('device', ({column}) => column.device, 'words'),
    spreadFields(),
    textField('status', ({cell}) => describeStatus(cell), 'muted'),
  ])}).element;
  const entries = cellsOf(total).filter(({column}) => !column.level);
  return sectionOf('totals', 'Totals',
    table('Metrics', entries.filter(({column}) => column.isMetric)),
    table('Counters', entries.filter(({column}) => !column.isMetric)));
}
