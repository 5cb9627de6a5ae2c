// The top-down section: an icicle for each tree, the trees as one outline, and a node's details.

const ICICLE_ROW = 28;

// In a run with accelerators, the kernels hang below the time they fill, and the CPU's trees below
// the time in which the host has the work.
function hangBelowElapsed(trees) {
  const [elapsed, ...others] = trees;
  if (elapsed?.name !== 'elapsed') return trees;
  const reading = name => elapsed.children.find(({column}) => column.formula.includes(name));
  const computing = reading('accelerator_compute_ns'), idle = reading('accelerator_idle_ns');
  const hostTrees = idle ? others.filter(tree => !isAcceleratorTree(tree)) : [];
  if (idle) idle.below = hostTrees;
  if (computing) {
    computing.below = topKernels(5).map(row => {
      const column = ownColumn(row, 'share');
      return {title: row.id, row, column, cell: cellOf(row, column), color: computing.color,
              isKernel: true, children: treesOf(row).flatMap(tree => tree.children)};
    });
  }
  return trees.filter(tree => !hostTrees.includes(tree));
}

const branchesOf = node => [...node.children, ...node.below ?? []];

function nodeTags({cell, isKernel}) {
  if (!cell) return null;
  if (isKernel) return tag('kernel');
  if (cell.flags & CELL.bottleneck) return tag('bottleneck');
  return cell.status !== 'measured' && cell.status !== 'estimated' && tag(cell.status);
}

function inputsOf({row, column}) {
  return column.inputs.map(name => {
    const input = findColumn(row.group, name, column.device), cell = cellOf(row, input);
    return el('div', {class: 'input'}, el('code', null, name),
              cell && el('span', {class: 'number', title: describeStatus(cell)},
                         formatCell(cell, input.unit)));
  });
}

function nodeDetails(node, choose) {
  const {column, cell} = node;
  if (!cell) return [el('h3', null, node.title), el('p', null, `Of ${rowTitle(node.row)}.`)];
  if (node.isKernel) {
    return [el('h3', {class: 'name'}, node.row.fullName || node.title),
            definitionList(cellsOf(node.row).filter(entry => entry.column.flags & COLUMN.statistic)
              .map(entry => [entry.column.name, formatCell(entry.cell, entry.column.unit)]))];
  }
  const metrics = metricsInFormula(node.row, column, choose);
  return [
    el('h3', null, `${node.title} · ${formatCell(cell, column.unit)}`),
    column.description && el('p', null, column.description),
    definitionList([
      ['Try', adviceOf(node.row, column)],
      ['Status', describeStatus(cell)],
      ['Threshold', column.threshold && [el('span', {title: column.threshold}, thresholdInWords(node.row, column)), ' ',
                                         cell.flags & CELL.over && tag('over the threshold', 'over')]],
      ['Formula', column.formula && el('code', null, column.formula)],
      ['Metrics', metrics.length && metrics],
      ['Inputs', column.inputs.length && inputsOf(node)],
      ['Source', column.source],
    ]),
  ];
}

class TreeView {
  constructor(row) {
    this.subject = el('div', {class: 'controls'});
    this.icicles = el('div');
    this.outline = el('div', {role: 'tree', 'aria-label': 'Top-down tree',
                              onkeydown: event => this.onKey(event)});
    this.detail = el('div', {id: 'detail', 'aria-live': 'polite'});
    this.element = el('div', {class: 'card'}, this.subject, this.icicles,
                      el('div', {class: 'split'}, this.outline, this.detail));
    this.show(row);
  }

  // Opens on `column`, or on the row's bottleneck.
  show(row, column) {
    const trees = treesOf(row);
    this.roots = row === total ? hangBelowElapsed(trees) : trees;
    this.nodes = [];
    const adopt = (node, parent) => {
      const branches = branchesOf(node);
      Object.assign(node, {parent, depth: parent ? parent.depth + 1 : 0});
      node.expanded = !node.cell || Boolean(node.below?.length) ||
        (!node.isKernel && branches.some(({cell}) => !(cell?.flags & CELL.folded)));
      this.nodes.push(node);
      branches.forEach(branch => adopt(branch, node));
    };
    this.roots.forEach(root => adopt(root));
    this.subject.hidden = row === total;
    refill(this.subject, el('b', {class: 'clip'}, `Of ${rowTitle(row)}`),
           total && treesOf(total).length && link('Show the whole run', () => actions.showTree(total)));
    refill(this.icicles, trees.map(tree => this.icicle(tree)));
    this.choose(this.nodes.find(node => column && node.column === column && node.row === row) ??
                trees.find(tree => tree.bottleneck)?.bottleneck ?? this.nodes[1]);
  }

  // Children that add up to more than their parent, as Intel's can, are squeezed into its width.
  icicle(tree) {
    const blocks = [];
    let levels = 0;
    const place = (parent, left, width, level) => {
      const size = node => Math.max(node.cell.value ?? 0, 0);
      const sum = parent.children.reduce((result, node) => result + size(node), 0);
      const scale = width / Math.max(sum, level ? size(parent) : 100);
      for (const node of parent.children.filter(child => size(child) * scale >= 0.15)) {
        const span = size(node) * scale;
        const label = `${node.title} ${formatCell(node.cell, node.column.unit)}`;
        node.block = button(span > 3 && label, () => this.choose(node, true), {
          title: label, 'aria-label': label, tabindex: -1,
          class: present([!tree.path.includes(node) && tree.bottleneck && 'quiet',
                          node.cell.status === 'suspect' && 'doubtful']).join(' '),
          style: `left:${left}%;width:${span}%;top:${level * ICICLE_ROW}px;--tint:${node.color}`});
        blocks.push(node.block);
        levels = Math.max(levels, level + 1);
        place(node, left, span, level + 1);
        left += span;
      }
    };
    place(tree, 0, 100, 0);
    return levels && [el('div', {class: 'eyebrow'}, tree.title),
                      el('div', {class: 'icicle', style: `height:${levels * ICICLE_ROW}px`}, blocks)];
  }

  item(node) {
    const {cell} = node, chosen = node === this.chosen;
    const onclick = event => {
      if (chosen || event.target.classList.contains('twisty')) node.expanded = !node.expanded;
      this.choose(node, true);
    };
    return el('div', {
      role: 'treeitem', onclick, tabindex: chosen ? 0 : -1, 'aria-selected': chosen,
      'aria-level': node.depth + 1, 'aria-expanded': branchesOf(node).length ? node.expanded : null,
      class: !cell || cell.flags & CELL.onPath ? 'strong' : cell.flags & CELL.folded ? 'muted' : null,
    },
    el('span', {class: 'twig', style: `--depth:${node.depth}`}, el('span', {class: 'twisty'}),
       el('span', {class: 'clip', title: node.title}, node.title), nodeTags(node)),
    cell && [meter(cell.value, node.color),
             el('span', {class: 'number'}, formatCell(cell, node.column.unit))]);
  }

  choose(node, focus) {
    this.chosen?.block?.classList.remove('chosen');
    this.chosen = node;
    node.block?.classList.add('chosen');
    for (let above = node.parent; above; above = above.parent) above.expanded = true;
    const walk = at => [at, ...at.expanded ? branchesOf(at).flatMap(walk) : []];
    this.visible = this.roots.flatMap(walk);
    refill(this.outline, this.visible.map(each => this.item(each)));
    refill(this.detail, nodeDetails(node, column =>
      this.choose(this.nodes.find(each => each.column === column && each.row === node.row) ?? node, true)));
    this.detail.scrollTop = 0;
    if (focus) this.focus();
  }

  focus() {
    const item = this.outline.querySelector('[aria-selected="true"]');
    item.focus({preventScroll: true});
    this.detail.scrollIntoView({block: 'nearest'});
    item.scrollIntoView({block: 'nearest'});
  }

  onKey(event) {
    const node = this.chosen, at = this.visible.indexOf(node);
    const open = node.expanded && branchesOf(node).length;
    const expand = expanded => Object.assign(node, {expanded});
    const move = {
      ArrowDown: () => this.visible[at + 1],
      ArrowUp: () => this.visible[at - 1],
      ArrowRight: () => open ? this.visible[at + 1] : expand(true),
      ArrowLeft: () => open ? expand(false) : node.parent,
      Home: () => this.visible[0],
      End: () => this.visible.at(-1),
      Enter: () => expand(!open),
      ' ': () => expand(!open),
    }[event.key];
    if (!move) return;
    event.preventDefault();
    this.choose(move() ?? node, true);
  }
}

const hasTree = row => row.group.columns.some(column => column.level && row.cells[column.index] !== null);

function treeSection() {
  const first = [total, ...groups.map(group => group.rows[0])].find(row => row && hasTree(row));
  if (!first) return null;
  const view = new TreeView(first), section = sectionOf('topdown', 'Top-down', view.element);
  actions.showTree = (row, column) => {
    view.show(row, column);
    goTo(section);
    view.focus();
  };
  return section;
}
