// Draws the differential flame graph. Weights are [A, B], for a mean run of each.

/**
 * @typedef {object} StackEvent
 * @property {string} name
 * @property {boolean} time Whether its weights are nanoseconds.
 * @property {[number, number, number, number][]} stacks The parent or -1, the frame, and what ended
 *   there in A and in B.
 * @typedef {{events: StackEvent[], frames: [string, string][]}} StackData A frame is a function and
 *   its module.
 */

class DifferenceGraph {
  /** @type {Record<string, (weights: number[]) => number>} */
  static WIDTHS = {'Width: A and B': ([a, b]) => a + b, 'Width: A': ([a]) => a, 'Width: B': ([, b]) => b};

  /** @param {StackData} data */
  constructor({events, frames}) {
    this.events = events;
    this.frames = frames.map(([name, module]) => ({name, module}));
    this.event = events[0];
    this.largest = 0;
    this.choice = DifferenceGraph.menu('What to show', events.map(DifferenceGraph.title));
    this.width = DifferenceGraph.menu('Width', Object.keys(DifferenceGraph.WIDTHS));
    this.graph = new FlameGraph({
      color: node => this.color(node),
      caption: node => this.caption(node),
      width: weights => DifferenceGraph.WIDTHS[this.width.value](weights),
      controls: [this.choice, this.width],
    });
    const changes = events.map(({time, stacks}) => time ? Math.abs(DifferenceGraph.change(stacks)) : 0);
    this.choice.selectedIndex = changes.indexOf(Math.max(...changes));
    for (const menu of [this.choice, this.width]) menu.addEventListener('change', () => this.show());
  }

  /** @param {string} label @param {string[]} choices */
  static menu(label, choices) {
    return FlameGraph.make('select', {'aria-label': label}, ...choices.map(text => new Option(text)));
  }

  /** @param {StackEvent} event */
  static title({name, time}) {
    if (name === 'wait') return 'Waits';
    return time ? 'CPU time' : name;
  }

  /** @param {StackEvent['stacks']} stacks */
  static change(stacks) {
    return stacks.reduce((sum, [, , a, b]) => sum + b - a, 0);
  }

  show() {
    this.event = this.events[this.choice.selectedIndex];
    const stacks = this.event.stacks.map(([parent, frame, ...self]) => ({parent, frame: this.frames[frame], self}));
    const {root, nodes} = FlameNode.merge(stacks);
    // Where next to nothing changed, noise should not get the deepest colour.
    this.largest = nodes.reduce((most, {total: [a, b]}) => Math.max(most, Math.abs(b - a)), root.total[0] / 20);
    this.graph.show(stacks);
  }

  /** @param {FlameNode} node */
  color({total: [a, b]}) {
    const depth = Math.min(100, 100 * Math.abs(b - a) / this.largest) || 0;
    return `color-mix(in srgb, var(${b > a ? '--hot' : '--good'}) ${depth.toFixed(0)}%, var(--line))`;
  }

  /** @param {number} amount */
  spell(amount) {
    if (!this.event.time) return amount.toLocaleString('en', {maximumSignificantDigits: 4});
    const step = [1e3, 1e6, 1e9].filter(size => Math.abs(amount) >= size).length;
    return `${Number((amount / 1000 ** step).toPrecision(3))} ${['ns', 'µs', 'ms', 's'][step]}`;
  }

  /** @param {number[]} weights */
  describe([a = 0, b = 0]) {
    return `${this.spell(a)} → ${this.spell(b)} (${b > a ? '+' : ''}${this.spell(b - a)})`;
  }

  /** @param {FlameNode} node */
  caption({frame, total, self}) {
    const own = self.some(Boolean) && self.some((weight, i) => weight !== total[i]);
    return ['module' in frame && frame.module, this.describe(total), own && `itself ${this.describe(self)}`]
      .filter(Boolean).join(' · ');
  }
}

{
  const toggle = /** @type {HTMLElement} */ (document.querySelector('#theme'));
  toggle.hidden = false;
  setUpTheme(toggle);

  /** @type {StackData} */
  const data = JSON.parse(document.querySelector('#stacks')?.textContent ?? '');
  const difference = new DifferenceGraph(data);
  document.querySelector('#flames')?.removeAttribute('hidden');
  document.querySelector('#flames .card')?.append(difference.graph.element);
  difference.show();
}
