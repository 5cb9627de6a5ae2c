// A node's threshold, formula and advice, for people who have not learnt the metric language.

const NAME_PATTERN = '`[^`]+`|(?<![\\w.:])[A-Za-z_][\\w.:]*';
const NUMBER_PATTERN = '-?[\\d.]+(?:e[-+]?\\d+)?';
const LANGUAGE_WORDS = new Set(['if', 'else', 'and', 'or', 'not', 'true', 'false', 'none']);

/** @type {Record<string, string>} */
const OPERATOR_WORDS = {'>': 'is above', '>=': 'is at least', '<': 'is below', '<=': 'is at most',
                        '==': 'is', '!=': 'is not', '&&': 'and', '||': 'or', '!': 'not'};

/** @param {Row} row @param {Column} column @param {string} word */
function meaningOf(row, column, word) {
  /** @type {Record<string, string>} */
  const relatives = {self: column.name, parent: column.parent};
  const name = Object.hasOwn(relatives, word) ? relatives[word] : word.replaceAll('`', '');
  /** @type {Column | undefined} */
  const found = findColumn(row.group, name, column.device);
  return {name, found, cell: cellOf(row, found)};
}

/**
 * "L1_Bound is above 10% (here 31.2%) and ..."
 * @param {Row} row @param {Column} column
 */
function thresholdInWords(row, column) {
  const bare = new RegExp(`^${NUMBER_PATTERN}$`).test(column.threshold);
  const comparison = `(?<=^|\\(|\\b(?:and|or|not) |[&|] )(${NAME_PATTERN}) *([<>]=?) *(${NUMBER_PATTERN})` +
                     '(?= *(?:$|\\)|and|or|[&|]))';
  const pattern = new RegExp(`${comparison}|(${NAME_PATTERN})|[<>=!]=|[<>!]|&&|\\|\\|`, 'g');
  const words = (bare ? `self > ${column.threshold}` : column.threshold).replace(pattern,
    (all, subject, operator, bound, word) => {
      if (word) return meaningOf(row, column, word).name;
      if (!subject) return ` ${OPERATOR_WORDS[all]} `;
      const {name, found, cell} = meaningOf(row, column, subject), unit = found?.unit ?? '';
      return `${name} ${OPERATOR_WORDS[operator]} ${bound}${unit === '%' ? unit : ` ${unit}`}` +
             (cell ? ` (here ${formatCell(cell, unit)})` : '');
    });
  return `It matters when ${words.replace(/ +/g, ' ').trim()}.`;
}

/**
 * What the formula names besides counters and functions, each with its value if the report has it.
 * @param {Row} row @param {Column} column @param {(column: Column) => void} choose
 */
function metricsInFormula(row, column, choose) {
  const counters = new Set(column.inputs.map(fold));
  const words = column.formula.match(new RegExp(`(?:${NAME_PATTERN})(?: *\\()?`, 'g')) ?? [];
  return [...new Set(words)].filter(word => !word.endsWith('(') && !LANGUAGE_WORDS.has(word))
    .map(word => meaningOf(row, column, word))
    .filter(({name, found}) => found ? found.isMetric && found !== column
                                     : !counters.has(fold(name)) && !/[.:]/.test(name))
    .map(({name, found, cell}) => el('div', {class: 'input'},
      el('code', null, found?.level && cell ? selectableLink(name, () => choose(found)) : name),
      cell ? el('span', {class: 'number', title: describeStatus(cell)}, formatCell(cell, found?.unit))
           : el('span', {class: 'number muted'}, 'not reported')));
}

/**
 * Its advice, and whose that is if it came down from an ancestor.
 * @param {Row} row @param {Column} column
 */
function adviceOf(row, column) {
  let owner = column;
  for (const above of row.group.columns.slice(0, column.index).reverse()) {
    if (above.name !== owner.parent || above.device !== column.device) continue;
    if (above.advice === column.advice) owner = above;
  }
  return column.advice && [column.advice, owner !== column && el('span', {class: 'muted'}, ` (as for ${owner.name})`)];
}
