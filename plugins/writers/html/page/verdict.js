// The top of the page: what ran, the bottleneck, its evidence and what to try.

function evidenceOf(tree) {
  const withPath = node => node === tree.path[0] ? tree.path : node;
  const nodes = tree.path.length > 1 && treeRank(tree) >= 0 ? tree.path : tree.children.flatMap(withPath);
  return el('div', {class: 'evidence'}, nodes.map(node => [
    link(node.title, () => actions.showTree(tree.row, node.column),
         {class: 'plain link clip', style: `padding-left:${(node.column.level - 1) * 12}px`}),
    meter(node.cell.value, node.color),
    el('span', {class: 'number', title: describeStatus(node.cell)},
       formatCell(node.cell, node.column.unit)),
  ]));
}

function openVerdict(tree) {
  const doubtful = tree.children.find(({cell}) => cell.value === null || cell.status === 'suspect');
  return [
    el('p', {class: 'headline'}, doubtful ? 'No verdict' : 'No bottleneck stands out'),
    el('p', null, doubtful ? `${doubtful.title} is ${describeStatus(doubtful.cell)}`
                           : 'No node is over its threshold.'),
    tree.children.some(node => node.cell.value !== null) && evidenceOf(tree),
  ];
}

function foundVerdict(tree) {
  const {column, cell} = tree.bottleneck;
  const advice = tree.path.findLast(node => node.column.advice)?.column.advice;
  return [
    el('p', {class: 'headline'}, column.name, ' ',
       el('span', {class: 'share'}, formatCell(cell, column.unit))),
    !findings.length && column.description && el('p', null, column.description),
    evidenceOf(tree),
    cell.status !== 'measured' && el('p', {class: 'hint'}, describeStatus(cell)),
    advice && !isAdvised(advice) && el('p', {class: 'advice'}, el('b', null, 'Try: '), advice),
  ];
}

const verdictCard = (tree, title = tree.title) =>
  el('div', {class: tree.bottleneck ? 'card found' : 'card'},
     el('div', {class: 'eyebrow clip', title}, tree.bottleneck && 'Bottleneck · ', title),
     tree.bottleneck ? foundVerdict(tree) : openVerdict(tree));

function verdictCards() {
  const [kernel] = topKernels(1), kernelTrees = kernel ? treesOf(kernel) : [];
  const hasValues = tree => tree.children.some(node => node.cell.value !== null);
  const trees = (total ? treesOf(total) : []).filter(
    tree => tree.name === 'elapsed' || !kernelTrees.length || !isAcceleratorTree(tree));
  if (trees.some(tree => tree.name === 'wall_time' && hasValues(tree)) && trees.at(-1).name === 'thread_time') {
    trees.pop();
  }
  const cards = [
    ...(trees.some(hasValues) ? trees.filter(hasValues) : trees).map(tree => verdictCard(tree)),
    ...kernelTrees.filter(hasValues).map(tree => verdictCard(tree, `top kernel ${kernel.id}`)),
  ];
  return cards.length ? cards : el('div', {class: 'card'},
    el('p', {class: 'headline'}, 'No verdict'),
    el('p', null, 'This run has no top-down tree. ', el('code', null, 'pmux doctor'),
       ' says what can be counted on a machine.'));
}

// Plain metrics first, then the counters that were asked for.
function tiles() {
  const shown = cellsOf(total).filter(({column, cell}) =>
    !column.level && cell.value !== null && (column.isMetric || column.flags & COLUMN.shown));
  shown.sort((a, b) => b.column.isMetric - a.column.isMetric);
  return el('div', {class: 'tiles'}, shown.slice(0, 6).map(({column, cell}) =>
    el('div', {class: 'card', title: column.description || column.name},
       el('div', {class: 'eyebrow clip'}, column.name,
          total.group.devices.length > 1 && column.device && ` (${column.device})`),
       el('b', {class: 'clip'}, formatCell(cell, column.unit)))));
}

function verdictSection() {
  const warnings = notes.filter(([level]) => level !== 'note');
  const status = facts.get('exit_status');
  const about = [...['machine', 'host', 'date', 'format'].map(key => facts.get(key)),
                 status && status !== '0' && `exit status ${status}`];
  return el('section', {id: 'verdict', 'data-title': 'Verdict'},
    el('h1', null, shorten(facts.get('command') || facts.get('target') || facts.get('inputs') || 'pmux report', 240)),
    el('div', {class: 'muted'}, present(about).join(' · ')),
    elapsedTime(), findingsCard(),
    el('div', {class: 'verdicts'}, verdictCards()),
    total && tiles(),
    warnings.length && el('div', {id: 'warnings', class: 'card warning'},
      warnings.slice(0, 4).map(([, text]) => el('p', null, `Warning: ${text}`)),
      warnings.length > 4 && el('p', null, el('a', {href: '#about'}, `All ${warnings.length} warnings`))));
}
