// Kernels on the roofline: their dots and labels, a key to them, and those that have no place.
// The plot is drawn at the size at which it is seen, so that its text stays legible.

const DOT_LIMIT = 300, KEY_ROWS = 10, LABEL_HEIGHT = 15, LETTER_WIDTH = 7.5;

/** @typedef {{left: number, right: number, top: number, bottom: number}} Area */

/** @param {Area} a @param {Area} b */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * The nearest place for a label that is within the plot and free, if there is one. It is then taken.
 * @param {Area} dot @param {number} width @param {Area} plot @param {Area[]} taken
 */
function placeLabel(dot, width, plot, taken) {
  const middle = (dot.top + dot.bottom - LABEL_HEIGHT) / 2;
  for (const step of [0, 1, -1, 2, -2, 3, -3, 4, -4]) {
    for (const left of [dot.right + 3 + 4 * Math.abs(step), dot.left - 3 - 4 * Math.abs(step) - width]) {
      const top = middle + step * (LABEL_HEIGHT + 1), area = {left, right: left + width, top, bottom: top + LABEL_HEIGHT};
      const isInside = left >= plot.left && area.right <= plot.right && top >= plot.top && area.bottom <= plot.bottom;
      if (isInside && !taken.some(other => overlap(area, other))) {
        taken.push({...area, left: left - LETTER_WIDTH, right: area.right + LETTER_WIDTH});
        return area;
      }
    }
  }
  return null;
}

/** @param {Row} row @param {string} name @returns {number} 0 if it is missing or suspect. */
function trustedValue(row, name) {
  const cell = cellOf(row, ownColumn(row, name));
  return cell?.value && cell.status !== 'suspect' ? Math.max(cell.value, 0) : 0;
}

/** @param {Row} row */
function whyNoDot(row) {
  for (const name of ['Arithmetic_Intensity', 'FLOPs_Per_Second']) {
    const cell = cellOf(row, ownColumn(row, name));
    if (cell?.value === 0) return 'no floating-point operations were counted';
    if (!trustedValue(row, name)) return `${name} is ${cell ? describeStatus(cell) : 'not known'}`;
  }
  return `only the largest ${DOT_LIMIT} are drawn`;
}

class RooflineView {
  /** @param {Group} group @param {KernelDot[]} dots */
  constructor(group, dots) {
    this.group = group;
    this.dots = dots;
    /** @type {KernelDot | null} */
    this.chosen = null;
    // A peak can differ between kernels, with their clock or their type of number.
    this.peak = Math.max(...dots.map(({row}) => trustedValue(row, 'Peak_FLOPs_Per_Second')));
    this.bandwidth = Math.max(...dots.map(({row}) => trustedValue(row, 'Peak_Bandwidth')));
    this.roofed = this.peak > 0 && this.bandwidth > 0;
    this.stage = el('div');
    this.picked = el('p', {class: 'picked-kernel', 'aria-live': 'polite', hidden: ''});
    this.element = el('div', {class: 'card'}, el('h3', null, group.devices.join(', ')), this.stage, this.picked,
      el('p', {class: 'hint'}, 'A larger dot took more of the time. ',
         !this.roofed && 'The peaks of this device are not known, so there is no roof.'),
      this.key(), this.omitted());
    this.draw(1000);
    this.width = 0; // Text has no size until it is in the page, so it must be drawn again.
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(this.stage);
  }

  fit() {
    const width = Math.min(this.stage.clientWidth, 1000);
    if (width && width !== this.width) this.draw(width);
  }

  /** @param {KernelDot} dot */
  summary({row, intensity, rate}) {
    const limit = Math.min(this.peak, intensity * this.bandwidth), share = valueNamed(row, 'share');
    return present([share !== null && `${formatQuantity(share, '%')} of the time`,
                    `${formatNumber(intensity)} FLOP/byte`, formatQuantity(rate, 'FLOP/s'),
                    this.roofed && `${formatQuantity(rate / limit * 100, '%')} of the roof`]).join(' · ');
  }

  key() {
    return el('div', {class: 'key'}, this.dots.slice(0, KEY_ROWS).map(dot => el('div', null,
      swatch(`var(--${colorOfName(dot.row.id)})`, String(dot.number)),
      link(dot.row.id, () => this.choose(dot), {class: 'plain link name clip', title: dot.row.fullName}),
      el('span', {class: 'muted'}, this.summary(dot)))));
  }

  omitted() {
    const drawn = new Set(this.dots.map(dot => dot.row)), {rows, rowCount} = this.group;
    const left = rows.filter(row => !drawn.has(row));
    return drawn.size < rowCount && el('details', {class: 'omitted', open: left.length <= KEY_ROWS ? '' : null},
      el('summary', null, `${formatWhole(rowCount - drawn.size)} of ${formatWhole(rowCount)} kernels are not drawn`,
         left.length > KEY_ROWS && `, the largest being ${shorten(left[0].id, 48)}`),
      left.map(row => el('div', null, el('span', {class: 'name', title: row.fullName}, row.id),
                         el('span', {class: 'muted'}, `: ${whyNoDot(row)}`))),
      rows.length < rowCount && el('div', {class: 'muted'}, 'CSV has those that did not fit this page.'));
  }

  /** @param {KernelDot} dot */
  choose(dot) {
    const {row} = this.chosen = dot;
    this.picked.hidden = false;
    refill(this.picked, el('b', {class: 'name'}, row.fullName || row.id), el('br'), this.summary(dot),
           hasTree(row) && [' · ', link('Show its tree', () => showTreeOf(row), null)]);
    this.draw(this.width || this.stage.clientWidth);
    this.stage.querySelector('circle.chosen').focus({preventScroll: true});
  }

  /**
   * The chosen kernel and the largest get a label: the key's number, and where there is room the name.
   * @param {KernelDot} dot @param {Area} around @param {Area} plot @param {Area[]} taken
   */
  label(dot, around, plot, taken) {
    const isNamed = dot === this.chosen || this.dots.length <= KEY_ROWS;
    for (const words of present([isNamed && `${dot.number} ${shorten(dot.row.id, 24)}`, String(dot.number)])) {
      const area = placeLabel(around, words.length * LETTER_WIDTH, plot, taken);
      if (!area) continue;
      const isRight = area.left > around.right, x = isRight ? area.left : area.right;
      return [svg('line', {class: 'leader', x1: (around.left + around.right) / 2, x2: x,
                           y1: (around.top + around.bottom) / 2, y2: area.top + LABEL_HEIGHT / 2}),
              svg('text', {class: 'label', x, y: area.bottom - 3, 'text-anchor': isRight ? 'start' : 'end'}, words)];
    }
    return null;
  }

  /** @param {KernelDot} dot @param {Area} around */
  circle(dot, {left, right, top, bottom}) {
    const words = `${dot.row.id} · ${this.summary(dot)}`;
    return svg('circle', {
      cx: (left + right) / 2, cy: (top + bottom) / 2, r: (right - left) / 2, role: 'button',
      class: dot === this.chosen ? 'chosen' : null, style: `fill:var(--${colorOfName(dot.row.id)})`,
      tabindex: -1, 'aria-label': words, onclick: () => this.choose(dot),
    }, svg('title', null, words));
  }

  /** @param {number} width */
  draw(width) {
    const {dots, roofed, peak, bandwidth} = this, height = clamp(width * 0.8, 300, 400);
    const plot = {left: 58, right: width - 14, top: 16, bottom: height - 44};
    const x = logScale(present([dots.map(dot => dot.intensity), roofed && peak / bandwidth]), plot.left, plot.right);
    const y = logScale(present([dots.map(dot => dot.rate), roofed && peak]), plot.bottom, plot.top);
    const picture = svg('svg', {class: 'roofline', width, height, role: 'group', 'aria-label': 'Roofline'},
                        rooflineAxes(plot, x, y), roofed && roof(plot, x, y, peak, bandwidth));
    this.width = width;
    refill(this.stage, picture);
    const areas = new Map([...this.chosen ? [this.chosen] : [], ...dots].map(dot => {
      const radius = 4 + Math.sqrt(clamp(valueNamed(dot.row, 'share') ?? 0, 0, 100));
      const cx = x(dot.intensity), cy = y(dot.rate);
      return [dot, {left: cx - radius, right: cx + radius, top: cy - radius, bottom: cy + radius}];
    }));
    const labelled = [...areas].filter(([dot]) => dot === this.chosen || dot.number <= KEY_ROWS);
    const origin = picture.getBoundingClientRect();
    const taken = [...picture.querySelectorAll('.limit')].map(text => text.getBoundingClientRect())
      .map(box => ({left: box.left - origin.left, right: box.right - origin.left,
                    top: box.top - origin.top, bottom: box.bottom - origin.top}))
      .concat([...areas.values()]);
    const labels = present(labelled.map(([dot, area]) => this.label(dot, area, plot, taken)));
    picture.append(...labels.filter((/** @type {Element} */ part) => part.tagName === 'line'),
                   ...[...areas].reverse().map(([dot, area]) => this.circle(dot, area)),
                   ...labels.filter((/** @type {Element} */ part) => part.tagName === 'text'));
  }
}

/** @param {Group} group */
function rooflineCard(group) {
  const dots = group.rows
    .map(row => ({row, intensity: trustedValue(row, 'Arithmetic_Intensity'), rate: trustedValue(row, 'FLOPs_Per_Second')}))
    .filter(({intensity, rate}) => intensity && rate).slice(0, DOT_LIMIT).map((dot, i) => ({...dot, number: i + 1}));
  if (!dots.length) return null;
  const view = new RooflineView(group, dots);
  for (const dot of dots) {
    destinations.dots.set(dot.row, () => {
      goTo(view.element.closest('section'));
      view.element.scrollIntoView();
      view.choose(dot);
    });
  }
  return view.element;
}
