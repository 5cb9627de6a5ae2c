// Each kernel's FLOP rate against its arithmetic intensity, under the device's two limits.

const PLOT = {width: 1000, height: 400, left: 70, right: 980, top: 16, bottom: 356};

// Whole powers of ten around the values.
function logScale(values, from, to) {
  const logs = values.map(Math.log10);
  const low = Math.floor(Math.min(...logs) - 0.15), high = Math.ceil(Math.max(...logs) + 0.15);
  const place = value => from + (Math.log10(value) - low) / (high - low) * (to - from);
  const ticks = Array.from({length: high - low + 1}, (_, i) => 10 ** (low + i));
  return Object.assign(place, {low: ticks[0], high: ticks.at(-1),
                               ticks: ticks.filter((_, i) => i % Math.ceil(ticks.length / 12) === 0)});
}

function rooflineAxes(x, y) {
  const {left, right, top, bottom} = PLOT;
  return [
    x.ticks.map(tick => [svg('line', {class: 'grid', x1: x(tick), x2: x(tick), y1: top, y2: bottom}),
      svg('text', {x: x(tick), y: bottom + 16, 'text-anchor': 'middle'}, formatShort(tick))]),
    y.ticks.map(tick => [svg('line', {class: 'grid', x1: left, x2: right, y1: y(tick), y2: y(tick)}),
      svg('text', {x: left - 6, y: y(tick) + 4, 'text-anchor': 'end'}, formatShort(tick))]),
    svg('text', {x: (left + right) / 2, y: bottom + 38, 'text-anchor': 'middle'},
        'Arithmetic intensity (FLOP/byte)'),
    svg('text', {transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)`, 'text-anchor': 'middle'},
        'FLOP/s'),
  ];
}

function roof(x, y, peak, bandwidth) {
  const ridge = peak / bandwidth, start = Math.max(x.low, y.low / bandwidth);
  const corners = [[start, start * bandwidth], [ridge, peak], [x.high, peak]].map(([a, b]) => [x(a), y(b)]);
  const [[x0, y0], [x1, y1]] = corners, angle = Math.atan2(y1 - y0, x1 - x0) * 180 / Math.PI;
  return [
    svg('polyline', {class: 'roof', points: corners.join(' ')}),
    svg('text', {x: PLOT.right - 6, y: y1 - 7, 'text-anchor': 'end'},
        `peak ${formatQuantity(peak, 'FLOP/s')}`),
    svg('text', {transform: `translate(${x1} ${y1}) rotate(${angle})`, x: -24, y: -7, 'text-anchor': 'end'},
        `memory ${formatQuantity(bandwidth, 'bytes/s')}`),
  ];
}

function kernelMarks(kernels, x, y, limitAt) {
  const labels = [];
  return kernels.map(({row, intensity, rate}) => {
    const radius = 4 + Math.sqrt(clamp(valueNamed(row, 'share') ?? 0, 0, 100));
    const [cx, cy, limit] = [x(intensity), y(rate), limitAt(intensity)];
    const summary = present([row.id, `${formatNumber(intensity)} FLOP/byte`, formatQuantity(rate, 'FLOP/s'),
                             limit && `${formatQuantity(rate / limit * 100, '%')} of the roof`]).join(' · ');
    const show = () => hasTree(row) && actions.showTree(row), flip = cx > PLOT.right - 220;
    const labelled = labels.length < 10 &&
      labels.every(([a, b]) => Math.abs(a - cx) > 200 || Math.abs(b - cy) > 14) && labels.push([cx, cy]);
    return [
      svg('circle', {cx, cy, r: radius, style: `fill:var(--${colorOfName(row.id)})`, role: 'button',
                     tabindex: labelled ? 0 : -1, 'aria-label': summary, onclick: show,
                     onkeydown: event => event.key === 'Enter' && show()}, svg('title', null, summary)),
      labelled && svg('text', {class: 'label', x: cx + (flip ? -1 : 1) * (radius + 4), y: cy + 9,
                               'text-anchor': flip ? 'end' : 'start'}, shorten(row.id, 28)),
    ];
  }).reverse();
}

function rooflineCard(group) {
  const trusted = (row, name) => {
    const cell = cellOf(row, findColumn(group, name));
    return cell?.value > 0 && cell.status !== 'suspect' ? cell.value : null;
  };
  const kernels = group.rows.slice(0, 300)
    .map(row => ({row, intensity: trusted(row, 'Arithmetic_Intensity'), rate: trusted(row, 'FLOPs_Per_Second')}))
    .filter(({intensity, rate}) => intensity && rate);
  if (!kernels.length) return null;
  // A peak can differ between kernels, with their clock or their type of number.
  const [peak, bandwidth] = ['Peak_FLOPs_Per_Second', 'Peak_Bandwidth']
    .map(name => Math.max(...kernels.map(({row}) => trusted(row, name))));
  const roofed = peak > 0 && bandwidth > 0;
  const x = logScale(present([kernels.map(each => each.intensity), roofed && peak / bandwidth]), PLOT.left, PLOT.right);
  const y = logScale(present([kernels.map(each => each.rate), roofed && peak]), PLOT.bottom, PLOT.top);
  return el('div', {class: 'card'}, el('h3', null, group.devices.join(', ')),
    svg('svg', {class: 'roofline', viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: 'group',
                'aria-label': 'Roofline'},
        rooflineAxes(x, y), roofed && roof(x, y, peak, bandwidth),
        kernelMarks(kernels, x, y, intensity => roofed && Math.min(peak, intensity * bandwidth))),
    el('p', {class: 'hint'}, 'A larger dot took more of the time. ',
       !roofed && 'The peaks of this device are not known, so there is no roof. ',
       kernels.length < group.rowCount &&
         `${formatWhole(kernels.length)} of ${formatWhole(group.rowCount)} kernels are shown; ` +
         'a kernel needs FLOPs and memory traffic to have a place.'));
}

function rooflineSection() {
  const cards = present(kernelGroups.map(rooflineCard));
  return cards.length && sectionOf('roofline', 'Roofline', cards);
}
