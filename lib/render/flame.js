// A flame graph with zoom, search and inversion, for the report and the comparison. It needs only
// theme.css and flame.css. Names only ever become text nodes and attributes.

/**
 * @typedef {{name: string}} FlameFrame Stacks are merged where they have the same object.
 * @typedef {object} FlameStack
 * @property {number} parent The index of an earlier stack, or -1.
 * @property {FlameFrame | null} frame Its innermost; with null, it is the same stack as its parent.
 * @property {number[]} self What ended here: one weight, or as many as the caller needs.
 * @typedef {object} FlameOptions
 * @property {(node: FlameNode) => string} color A CSS colour, which is drawn softened.
 * @property {(node: FlameNode) => string} caption What to say after the name.
 * @property {(weights: number[]) => number} [width] Of the weights; without it, the first.
 * @property {(frame: FlameFrame) => void} [onChoose]
 * @property {Node[]} [controls] Put before the graph's own.
 * @typedef {{node: FlameNode | null, left: number, span: number, depth: number}} FlameBox
 */

class FlameNode {
  /** @param {FlameFrame} frame @param {FlameNode | null} parent */
  constructor(frame, parent) {
    this.frame = frame;
    this.parent = parent;
    /** @type {number[]} */
    this.self = [];
    /** @type {number[]} */
    this.total = [];
    /** @type {Map<FlameFrame, FlameNode> | null} */
    this.byFrame = null;
    /** @type {[FlameNode, number[]][]} Inverted: callers that are not yet sorted into children. */
    this.pending = [];
  }

  /** @param {number[]} sums @param {number[]} weights */
  static add(sums, weights) {
    for (let i = 0; i < weights.length; i++) sums[i] = (sums[i] ?? 0) + weights[i];
  }

  /** The root, and all nodes with parents first. @param {FlameStack[]} stacks */
  static merge(stacks) {
    const root = new FlameNode({name: 'all'}, null), ends = /** @type {FlameNode[]} */ ([]);
    for (const {parent, frame, self} of stacks) {
      const caller = ends[parent] ?? root, node = frame ? caller.child(frame) : caller;
      FlameNode.add(node.self, self);
      ends.push(node);
    }
    const nodes = [...new Set([root, ...ends])];
    for (const node of nodes.toReversed()) {
      FlameNode.add(node.total, node.self);
      if (node.parent) FlameNode.add(node.parent.total, node.total);
    }
    return {root, nodes};
  }

  /**
   * The tree whose first level is where stacks end. It can be far larger, so it grows on demand.
   * @param {FlameNode[]} nodes
   */
  static invert(nodes) {
    const root = new FlameNode(nodes[0].frame, null);
    root.total = nodes[0].total;
    root.pending = nodes.filter(node => node.self.some(Boolean)).map(node => [node, node.self]);
    return root;
  }

  /** @param {FlameFrame} frame */
  child(frame) {
    this.byFrame ??= new Map();
    const node = this.byFrame.get(frame) ?? new FlameNode(frame, this);
    this.byFrame.set(frame, node);
    return node;
  }

  get children() {
    for (const [source, weights] of this.pending.splice(0)) {
      if (!source.parent) continue;
      const node = this.child(source.frame);
      FlameNode.add(node.total, weights);
      if (!this.parent) FlameNode.add(node.self, weights);
      node.pending.push([source.parent, weights]);
    }
    return [...this.byFrame?.values() ?? []];
  }
}

class FlameGraph {
  static ROW_PIXELS = 19;
  static BOX_LIMIT = 4000;

  /** @param {FlameOptions} options */
  constructor(options) {
    const make = FlameGraph.make;
    this.options = options;
    this.tree = FlameNode.merge([]);
    this.root = this.zoomed = this.tree.root;
    /** @type {FlameFrame | null} */
    this.marked = null;
    /** @type {Map<EventTarget | null, FlameNode>} */
    this.drawn = new Map();
    this.drawnWidth = 0;
    this.isFresh = true;
    this.search = make('input', {type: 'search', placeholder: 'Search', 'aria-label': 'Search the stacks'});
    this.invert = make('input', {type: 'checkbox', name: 'invert'});
    this.reset = make('button', {type: 'button'}, 'Reset zoom');
    this.matches = make('span', {class: 'flame-matches', 'aria-live': 'polite'});
    this.boxes = make('div', {class: 'flame-boxes'});
    this.caption = make('div', {class: 'flame-caption'});
    this.view = make('div', {class: 'flame-view', role: 'group', 'aria-label': 'Flame graph'}, this.boxes);
    this.element = make('div', {class: 'flame'},
      make('div', {class: 'flame-controls'}, ...options.controls ?? [],
           make('label', {}, this.invert, ' Invert'), this.reset, this.search, this.matches),
      this.view, this.caption);
    this.listen();
  }

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children
   */
  static make(tag, attributes, ...children) {
    const element = document.createElement(tag);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    element.append(...children);
    return element;
  }

  listen() {
    this.search.addEventListener('input', () => this.draw());
    this.invert.addEventListener('change', () => this.orient());
    this.reset.addEventListener('click', () => this.zoom(this.root));
    this.boxes.addEventListener('keydown', event => this.onKey(event));
    for (const type of ['pointerover', 'focusin']) {
      this.boxes.addEventListener(type, ({target}) => this.describe(this.drawn.get(target)));
    }
    this.boxes.addEventListener('pointerleave', () => this.describe(this.zoomed));
    this.boxes.addEventListener('click', ({target}) => {
      const node = this.drawn.get(target);
      if (!node) return;
      if (node.parent) this.options.onChoose?.(node.frame);
      this.zoom(node);
      this.focus(node);
    });
    new ResizeObserver(() => {
      if (this.view.offsetWidth !== this.drawnWidth) requestAnimationFrame(() => this.draw());
    }).observe(this.view);
  }

  /** @param {FlameStack[]} stacks */
  show(stacks) {
    this.tree = FlameNode.merge(stacks);
    this.orient();
  }

  /** Outlines the boxes of this frame. @param {FlameFrame | null} frame */
  mark(frame) {
    this.marked = frame;
    for (const [box, node] of this.drawn) {
      /** @type {HTMLElement} */ (box).classList.toggle('marked', node.frame === frame);
    }
  }

  orient() {
    this.root = this.invert.checked ? FlameNode.invert(this.tree.nodes) : this.tree.root;
    this.isFresh = true;
    this.zoom(this.root);
  }

  /** @param {FlameNode} node */
  zoom(node) {
    this.zoomed = node;
    this.draw();
  }

  /** @param {FlameNode} node */
  widthOf(node) {
    return (this.options.width ? this.options.width(node.total) : node.total[0]) || 0;
  }

  /** Widest first. @param {FlameNode} node */
  branchesOf(node) {
    return node.children.filter(child => this.widthOf(child) > 0)
                        .sort((a, b) => this.widthOf(b) - this.widthOf(a));
  }

  /**
   * Spans are shares of the width. What is narrower than `least` is joined in a box without a node,
   * so that it does not pass for its caller's own. It gives up past the limit on boxes.
   * @param {number} least
   */
  place(least) {
    const above = [], whole = this.widthOf(this.zoomed);
    for (let node = this.zoomed.parent; node; node = node.parent) above.push(node);
    /** @type {FlameBox[]} */
    const boxes = [{node: this.zoomed, left: 0, span: 1, depth: above.length}];
    for (const {node, left, depth} of boxes) {
      let at = left, rest = 0;
      for (const child of node ? this.branchesOf(node) : []) {
        const span = this.widthOf(child) / whole;
        if (span < least) {
          rest += span;
          continue;
        }
        boxes.push({node: child, left: at, span, depth: depth + 1});
        at += span;
      }
      if (rest >= least) boxes.push({node: null, left: at, span: rest, depth: depth + 1});
      if (boxes.length > FlameGraph.BOX_LIMIT) break;
    }
    return [...above.reverse().map((node, depth) => ({node, left: 0, span: 1, depth})), ...boxes];
  }

  /** The frames that the search finds; says how much of all has one of them on its stack. */
  find() {
    const words = this.search.value.trim().toLowerCase();
    const found = new Set(), covered = new Set();
    let width = 0;
    for (const node of words ? this.tree.nodes.slice(1) : []) {
      const fits = node.frame.name.toLowerCase().includes(words), inside = covered.has(node.parent);
      if (fits) found.add(node.frame);
      if (fits || inside) covered.add(node);
      if (fits && !inside) width += this.widthOf(node);
    }
    const share = 100 * width / (this.widthOf(this.tree.root) || 1);
    this.matches.textContent = words && (found.size ? `${share.toFixed(1)}% match` : 'No match');
    this.boxes.classList.toggle('searched', Boolean(words));
    return found;
  }

  draw() {
    const pixels = this.drawnWidth = this.view.offsetWidth;
    if (!pixels) return; // Once it has a place, the observer asks again.
    let least = 2 / pixels, boxes = this.place(least);
    while (boxes.length > FlameGraph.BOX_LIMIT && least < 0.1) boxes = this.place(least *= 2);
    const found = this.find(), elements = document.createDocumentFragment();
    const zoomedDepth = boxes.findIndex(box => box.node === this.zoomed);
    this.drawn.clear();
    for (const {node, left, span, depth} of boxes) {
      const box = document.createElement(node ? 'button' : 'i');
      box.style.cssText = `left:${100 * left}%;width:${100 * span}%;top:${depth * FlameGraph.ROW_PIXELS}px`;
      elements.append(box);
      if (!node) {
        box.title = 'Too narrow to draw: zoom in';
        continue;
      }
      box.style.setProperty('--tint', this.options.color(node));
      box.tabIndex = node === this.zoomed ? 0 : -1;
      box.setAttribute('aria-label', node.frame.name);
      box.classList.toggle('found', found.has(node.frame));
      box.classList.toggle('above', depth < zoomedDepth);
      if (span * pixels > 24) box.textContent = node.frame.name;
      this.drawn.set(box, node);
    }
    this.boxes.style.height = `${((boxes.at(-1)?.depth ?? 0) + 1) * FlameGraph.ROW_PIXELS}px`;
    this.boxes.replaceChildren(elements);
    if (this.isFresh) this.skipTrunk(boxes);
    this.reset.disabled = this.zoomed === this.root;
    this.mark(this.marked);
    this.describe(this.zoomed);
  }

  /** Scrolls past the callers that nearly all stacks share, where they would fill the view. @param {FlameBox[]} boxes */
  skipTrunk(boxes) {
    const end = this.invert.checked ? 0 : boxes.findLast(box => box.span > 0.9)?.depth ?? 0;
    this.view.scrollTop = end * FlameGraph.ROW_PIXELS - 0.6 * this.view.clientHeight;
    this.isFresh = false;
  }

  /** @param {FlameNode | undefined} node */
  describe(node) {
    if (!node) return;
    this.caption.replaceChildren(FlameGraph.make('b', {}, node.frame.name),
                                 FlameGraph.make('span', {}, this.options.caption(node)));
  }

  /** @param {FlameNode | null | undefined} wanted */
  focus(wanted) {
    for (const [box, node] of this.drawn) {
      if (node === wanted) /** @type {HTMLElement} */ (box).focus();
    }
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const node = this.drawn.get(event.target);
    if (!node) return;
    const siblings = node.parent ? this.branchesOf(node.parent) : [], at = siblings.indexOf(node);
    /** @type {Record<string, FlameNode | null>} */
    const targets = {ArrowUp: node.parent, ArrowDown: this.branchesOf(node)[0], Escape: this.root,
                     ArrowLeft: siblings[at - 1], ArrowRight: siblings[at + 1]};
    if (!(event.key in targets) || event.altKey) return;
    event.preventDefault();
    if (event.key === 'Escape') this.zoom(this.root);
    this.focus(targets[event.key]);
  }
}
