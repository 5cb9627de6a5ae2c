// Each kernel's FLOP rate against its arithmetic intensity, under the device's two limits.

// Whole powers of ten around the values.
function logScale(values, from, to) {
  const logs = values.map(Math.log10);
  const low = Math.floor(Math.min(...logs) - 0.15), high = Math.ceil(Math.max(...logs) + 0.15);
  const place = value => from + (Math.log10(value) - low) / (high - low) * (to - from);
  const ticks = Array.from({length: high - low + 1}, (_, i) => 10 ** (low + i));
  return Object.assign(place, {low: ticks[0], high: ticks.at(-1),
                               ticks: ticks.filter((_, i) => i % Math.ceil(ticks.length * (to > from ? 56 : 28) / Math.abs(to - from)) === 0)});
}

function rooflineAxes({left, right, top, bottom}, x, y) {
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

function roof(plot, x, y, peak, bandwidth) {
  const ridge = peak / bandwidth, start = Math.max(x.low, y.low / bandwidth);
  const corners = [[start, start * bandwidth], [ridge, peak], [x.high, peak]].map(([a, b]) => [x(a), y(b)]);
  const [[x0, y0], [x1, y1]] = corners, angle = Math.atan2(y1 - y0, x1 - x0) * 180 / Math.PI;
  return [
    svg('polyline', {class: 'roof', points: corners.join(' ')}),
    svg('text', {class: 'limit', x: plot.right - 6, y: y1 - 7, 'text-anchor': 'end'},
        `peak ${formatQuantity(peak, 'FLOP/s')}`),
    svg('text', {class: 'limit', transform: `translate(${x1} ${y1}) rotate(${angle})`, x: -24, y: -7, 'text-anchor': 'end'},
        `memory ${formatQuantity(bandwidth, 'bytes/s')}`),
  ];
}

function rooflineSection() {
  const cards = present(kernelGroups.map(rooflineCard));
  return cards.length && sectionOf('roofline', 'Roofline', cards);
}
