// What the timeline draws: lanes of regions, kernels and copies, and charts of values. A track has
// {title, note, height, begin, end}, draws itself from y = 0, and says what lies under a point.

const SLICE_ROW = 20, DEPTH_LIMIT = 6;

// The index of the first item that passes `test`, which all later items must pass too.
function firstWhere(items, test) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

const nameColors = new Map();
function colorOfName(name) {
  if (!nameColors.has(name)) nameColors.set(name, nameColors.size % 7);
  return `c${nameColors.get(name)}`;
}

class LaneTrack {
  constructor(lane, slices) {
    const span = lane.kind === RECORD.span || lane.kind === RECORD.wait;
    const what = {[RECORD.span]: 'regions', [RECORD.wait]: 'waits', [RECORD.copy]: 'copies'}[lane.kind] ?? 'kernels';
    const place = span ? `${texts[lane.thread] || 'thread'} ${lane.place}` : `queue ${lane.place}`;
    const ends = [];
    Object.assign(this, {lane, slices, title: `${texts[lane.device]} ${what}`.trim(),
                         note: lane.shared ? 'all others' : place});
    slices.sort((a, b) => a.begin - b.begin || b.end - a.end);
    for (const slice of slices) {
      const free = ends.findIndex(end => end <= slice.begin);
      slice.depth = Math.min(free < 0 ? ends.length : free, DEPTH_LIMIT - 1);
      ends[slice.depth] = Math.max(ends[slice.depth] ?? slice.end, slice.end);
    }
    this.top = lane.bins ? 16 : 4;
    this.height = Math.max(this.top + ends.length * SLICE_ROW + 4, 36);
    this.begin = Math.min(slices[0]?.begin ?? Infinity, lane.binsBegin ?? Infinity);
    this.end = Math.max(...ends, lane.bins ? lane.binsBegin + lane.bins.length * lane.binWidth : 0);
  }

  drawActivity({pen, x, colors, left, right}) {
    const {bins, binsBegin, binWidth} = this.lane;
    pen.fillStyle = colors.muted;
    for (let i = 0, drawn = left; i < bins.length; i++) {
      const to = Math.min(Math.round(x(binsBegin + (i + 1) * binWidth)), right);
      const from = Math.max(Math.floor(x(binsBegin + i * binWidth)), drawn);
      if (!bins[i] || to <= from) continue;
      const height = Math.ceil(bins[i] / 9);
      pen.fillRect(from, 14 - height, to - from, height);
      drawn = to;
    }
  }

  // Slices thinner than a pixel are drawn once for each pixel.
  draw(view) {
    const {pen, x, colors, left, right} = view, drawn = [], waits = this.lane.kind === RECORD.wait;
    if (this.lane.bins) this.drawActivity(view);
    for (const slice of this.slices) {
      if (slice.begin > view.end) break;
      if (slice.end < view.begin) continue;
      const from = Math.max(x(slice.begin), left), to = Math.min(x(slice.end), right);
      const y = this.top + slice.depth * SLICE_ROW, width = to - from;
      if (to < drawn[slice.depth]) continue;
      drawn[slice.depth] = Math.max(to, from + 1);
      pen.fillStyle = colors[colorOfName(slice.name)];
      pen.globalAlpha = waits && slice.amount > 1 ? 0.6 : 1;
      pen.fillRect(from, y, width > 4 ? width - 1 : Math.max(width, 1), SLICE_ROW - 2);
      pen.globalAlpha = 1;
      if (width < 36) continue;
      pen.fillStyle = colors['on-color'];
      const words = waits && slice.region ? `${slice.name} in ${slice.region}` : slice.name;
      pen.fillText(shorten(words, Math.floor((width - 8) / 6.8)), from + 4, y + 13, width - 8);
    }
    if (!this.slices.includes(view.picked)) return;
    const {begin, end, depth} = view.picked;
    const from = Math.max(x(begin), left - 4), to = Math.min(x(end), right + 4);
    pen.strokeStyle = colors.text;
    pen.lineWidth = 2;
    pen.strokeRect(from - 1, this.top + depth * SLICE_ROW - 1, Math.max(to - from, 0) + 2, SLICE_ROW);
  }

  sliceAt(time, y, slack) {
    const depth = Math.floor((y - this.top) / SLICE_ROW);
    const within = margin => this.slices.findLast(slice =>
      slice.depth === depth && slice.begin - margin <= time && time <= slice.end + margin);
    return within(0) ?? within(slack);
  }

  describe(time, y, slack) {
    const slice = this.sliceAt(time, y, slack);
    return slice && [el('b', null, shorten(slice.name, 200)), el('div', null, describeSlice(slice))];
  }
}

function describeSlice(slice) {
  const {kind} = data.lanes[slice.lane];
  if (kind === RECORD.wait) {
    return present([slice.amount > 1 && `${formatWhole(slice.amount)} waits, together`, formatTime(slice.duration),
                    `from ${formatMoment(slice.begin, slice.duration / 10 || 1)}`,
                    slice.region && `in ${slice.region}`, slice.object && `for ${slice.object}`]).join(' ');
  }
  return present([
    kind === RECORD.dispatch && `dispatch ${slice.id}`,
    `${formatTime(slice.duration)} at ${formatMoment(slice.begin, slice.duration / 10 || 1)}`,
    slice.amount && kind !== RECORD.span &&
      `${formatWhole(slice.amount)} ${kind === RECORD.copy ? 'bytes' : 'work-items'}`,
    slice.region && kind !== RECORD.span && `from region ${slice.region}`,
  ]).join(' · ');
}

function seriesTitle({name, device, place, repeat}) {
  const details = present([device, place, repeat && `run ${repeat + 1}`]).join(', ');
  return details ? `${name} (${details})` : name;
}

function formatSeriesValue({flags, unit}, value) {
  if (flags & COLUMN.cumulative) {
    return unit === 'ns' ? `${formatTime(value)}/s` : `${formatShort(value)}${unit && ' ' + unit}/s`;
  }
  return Math.abs(value) >= 1e4 && unit !== 'ns' ? `${formatShort(value)} ${unit}`
                                                 : formatQuantity(value, unit);
}

// One series, or the level 1 nodes of a tree stacked on each other. A point without a value is a gap.
class ChartTrack {
  constructor(members, title) {
    const [first] = members;
    Object.assign(this, {members, title: title ?? first.name, height: title ? 84 : 56,
                         name: seriesTitle({...first, name: title ?? first.name}),
                         begin: first.points[0].begin, end: first.points.at(-1).end});
    this.note = this.name.slice(this.title.length + 2, -1);
    this.hasValues = members.some(({points}) => points.some(point => point.status));
  }

  color(member) {
    return `c${this.members.length > 1 ? this.members.indexOf(member) % 7 : 0}`;
  }

  // The visible points of each member, with the sum of those below them.
  layers(view) {
    const floors = new Map();
    return this.members.map(({points}) => points
      .slice(firstWhere(points, point => point.end > view.begin),
             firstWhere(points, point => point.begin >= view.end))
      .filter(point => point.status).map(point => {
        const floor = floors.get(point.begin) ?? 0;
        floors.set(point.begin, floor + Math.max(point.mean, 0));
        return {point, floor};
      }));
  }

  draw(view) {
    const {pen, x, colors, left, right} = view, layers = this.layers(view), alone = layers.length === 1;
    let least = 0, most = 0;
    for (const {point, floor} of layers.flat()) {
      least = Math.min(least, alone ? point.min : 0);
      most = Math.max(most, alone ? point.max : floor + point.mean);
    }
    const y = value => this.height - 3 - (value - least) / (most - least || 1) * (this.height - 19);
    const fillBand = (layer, alpha, bounds) => {
      pen.globalAlpha = alpha;
      pen.beginPath();
      for (const entry of layer) {
        const from = Math.max(x(entry.point.begin), left), [low, high] = bounds(entry).map(y);
        pen.rect(from, Math.min(low, high), Math.min(x(entry.point.end), right) - from,
                 Math.max(Math.abs(low - high), alone ? 1.5 : 0));
      }
      pen.fill();
      pen.globalAlpha = 1;
    };
    layers.forEach((layer, i) => {
      pen.fillStyle = colors[this.color(this.members[i])];
      fillBand(layer, alone ? 0.25 : 0.9, ({point, floor}) => [floor, floor + point.mean]);
      if (!alone) return;
      if (this.members[0].span > 1) fillBand(layer, 0.3, ({point}) => [point.min, point.max]);
      fillBand(layer, 1, ({point}) => [point.mean, point.mean]);
    });
    this.drawLegend(view, layers.flat().length ? formatSeriesValue(this.members[0], most) : null);
  }

  drawLegend({pen, colors, left}, peak) {
    pen.fillStyle = colors.muted;
    if (this.members.length === 1 || !peak) {
      pen.fillText(peak ? `peak ${peak}` : 'no values here', left + 4, 12);
      return;
    }
    for (const member of this.members) {
      pen.fillStyle = colors[this.color(member)];
      pen.fillText(`■ ${member.name}`, left + 4, 12);
      left += pen.measureText(`■ ${member.name}`).width + 14;
    }
  }

  describe(time) {
    return present(this.members.map(member => {
      const point = member.points[firstWhere(member.points, each => each.end > time)];
      const format = value => formatSeriesValue(member, value);
      return point?.begin <= time && el('div', null, el('b', null, member.name), ' ', present([
        point.status && format(point.mean), point.status !== 1 && `(${STATUS[point.status]})`,
        point.status && member.span > 1 &&
          `mean of up to ${member.span} intervals, ${format(point.min)} to ${format(point.max)}`,
      ]).join(' '));
    }));
  }
}

function laneTracks() {
  const slices = data.lanes.map(() => []), seen = new Map();
  const add = slice => {
    const key = `${slice.lane} ${slice.begin} ${slice.id} ${slice.duration} ${slice.name}`;
    if (!seen.has(key)) slices[slice.lane].push(seen.set(key, slice).get(key));
    return seen.get(key);
  };
  for (const row of kernelGroups.flatMap(group => group.rows)) {
    colorOfName(row.id);
    row.extremes &&= row.extremes.map(add);
  }
  data.slices.map(unpackSlice).forEach(add);
  const order = ({lane}) => [RECORD.span, RECORD.dispatch, RECORD.copy, RECORD.wait].indexOf(lane.kind);
  return data.lanes.map((lane, i) => new LaneTrack(lane, slices[i])).sort((a, b) => order(a) - order(b));
}

// Most telling first: trees, plain metrics, the counters that were asked for, then the rest.
function chartTracks() {
  const all = data.series.map(unpackSeries), stacks = new Map();
  for (const series of all.filter(each => each.level === 1)) {
    const key = seriesTitle({...series, name: series.tree});
    stacks.set(key, [...stacks.get(key) ?? [], series]);
  }
  const rank = ({kind, level, flags}) => level ? 2 : kind ? 0 : flags & COLUMN.shown ? 1 : 3;
  return [
    ...[...stacks.values()].map(members => new ChartTrack(members, members[0].tree || 'top-down')),
    ...all.sort((a, b) => rank(a) - rank(b)).map(series => new ChartTrack([series])),
  ];
}
