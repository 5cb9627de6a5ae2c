// Building elements and spelling numbers. Users' text only ever becomes text nodes and attributes.

function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key.startsWith('on')) node.addEventListener(key.slice(2), value);
    else if (value != null) node.setAttribute(key, value);
  }
  node.append(...present(children));
  return node;
}

const present = children => children.flat(3).filter(child => child);
const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const refill = (node, ...children) => node.replaceChildren(...present(children));
const button = (label, onclick, attributes) =>
  el('button', {type: 'button', onclick, ...attributes}, label);
const link = (label, onclick, attributes) =>
  button(label, onclick, {class: 'plain link', ...attributes});
const tag = (word, kind = word) => el('span', {class: `tag ${kind}`}, word);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const tint = index => `var(--c${index % 7})`;
const shorten = (text, length) => text.length > length ? text.slice(0, length - 1) + '…' : text;

const meter = (percent, color) =>
  el('div', {class: 'meter', style: color && `--tint:${color}`},
     el('i', {style: `width:${clamp(percent || 0, 0, 100)}%`}));

const definitionList = pairs =>
  el('dl', null, pairs.filter(([, value]) => value)
                     .map(([term, value]) => [el('dt', null, term), el('dd', null, value)]));

const wholeFormat = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const formatWhole = value => wholeFormat.format(value);

function formatNumber(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size < 1e-3 && size > 0)) return value.toExponential(2);
  return size >= 1000 ? formatWhole(value) : String(Number(value.toPrecision(4)));
}

function formatShort(value, unit = '') {
  const step = clamp(Math.floor(Math.log10(Math.abs(value) || 1) / 3), 0, 6);
  const suffix = ['', 'k', 'M', 'G', 'T', 'P', 'E'][step] + unit;
  return formatNumber(Number((value / 1000 ** step).toPrecision(3))) + (unit ? ' ' : '') + suffix;
}

const timeUnit = ns =>
  [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']].find(([size]) => Math.abs(ns) >= size) ?? [1, 'ns'];

function formatTime(ns) {
  const [size, name] = timeUnit(ns);
  return `${formatNumber(ns / size)} ${name}`;
}

// A moment, with as many digits as tell it from one `step` later.
function formatMoment(ns, step, reach = ns) {
  const [size, name] = timeUnit(reach);
  return `${(ns / size).toFixed(clamp(Math.ceil(-Math.log10(step / size)), 0, 9))} ${name}`;
}

function formatQuantity(value, unit) {
  if (unit === '%') return `${value.toFixed(value && Math.abs(value) < 0.1 ? 2 : 1)}%`;
  if (unit === 'ns') return formatTime(value);
  if (['bytes', 'bytes/s', 'FLOP/s'].includes(unit)) return formatShort(value, unit.replace('bytes', 'B'));
  return formatNumber(value) + (unit ? ` ${unit}` : '');
}

const sectionOf = (id, title, ...children) =>
  el('section', {id, 'data-title': title}, el('h2', null, title), children);
