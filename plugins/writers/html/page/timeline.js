// One time axis for all tracks, with zoom by mouse and keyboard.

const AXIS_HEIGHT = 22, FIRST_CHARTS = 5;
const CANVAS_COLORS = ['text', 'muted', 'line', 'accent', 'on-color', 'c0', 'c1', 'c2', 'c3', 'c4', 'c5', 'c6'];

class TimelineView {
  constructor(lanes, charts) {
    Object.assign(this, {lanes, charts, begin: 0});
    this.shown = charts.filter(chart => chart.hasValues).slice(0, lanes.length ? 3 : FIRST_CHARTS);
    this.end = this.length = [...lanes, ...charts].reduce((end, track) => Math.max(end, track.end), 1);
    this.canvas = el('canvas', {
      tabindex: 0, role: 'application', 'aria-label': 'Timeline', 'aria-describedby': 'timeline-help',
      onkeydown: event => this.onKey(event), onpointerdown: event => this.onPress(event),
      onpointermove: event => this.onMove(event), onpointerup: event => this.onRelease(event),
      onpointerleave: () => { this.tip.hidden = true; }, ondblclick: () => this.reset(),
      onwheel: event => this.onWheel(event),
    });
    this.tip = el('div', {class: 'tip', hidden: ''});
    this.range = el('span', {id: 'range', class: 'muted push', 'aria-live': 'polite'});
    this.chips = el('div', {class: 'controls'});
    this.details = el('p', {id: 'picked', 'aria-live': 'polite', hidden: ''});
    this.element = el('div', {class: 'card'}, this.controls(), this.chips,
                      el('div', {class: 'stage'}, this.canvas, this.tip), this.details, this.help());
    this.listCharts();
    new ResizeObserver(() => this.draw()).observe(this.element);
    document.addEventListener('themechange', () => { this.colors = null; this.draw(); });
  }

  controls() {
    const chooser = el('select', {'aria-label': 'Chart to add'},
      this.charts.map((chart, i) => el('option', {value: i}, shorten(chart.name, 80))));
    const add = () => {
      this.shown = [...new Set([...this.shown, this.charts[chooser.value]])];
      this.listCharts();
    };
    return el('div', {class: 'controls'}, button('Zoom in', () => this.zoom(0.5)),
              button('Zoom out', () => this.zoom(2)), button('Reset', () => this.reset()),
              this.charts.length && [chooser, button('Add chart', add)], this.range);
  }

  help() {
    return el('p', {id: 'timeline-help', class: 'hint'},
      'Drag or Ctrl+wheel to zoom. Keys: + and − zoom, ← and → move, 0 resets',
      this.lanes.length ? ', N and P step through slices. ' : '. ',
      data.recordCount > data.slices.length &&
        `The ${formatWhole(data.slices.length)} longest of ${formatWhole(data.recordCount)} records ` +
        'are drawn; the grey bars give the busy time of them all, and --format perfetto has each one. ',
      data.lanes.some(lane => lane.kind === RECORD.wait) &&
        'A pale slice stands for several short waits, and is as long as all together. ',
      data.series.some(series => series.span > 1) &&
        'Neighbouring intervals are joined: the line is their mean, and the band their range. ',
      data.seriesCut && 'Some series were left out; CSV has them all.');
  }

  listCharts() {
    this.chips.hidden = !this.shown.length;
    refill(this.chips, this.shown.map(chart => button(`${shorten(chart.name, 48)} ×`, () => {
      this.shown = this.shown.filter(other => other !== chart);
      this.listCharts();
      this.canvas.focus();
    }, {class: 'chip', 'aria-label': `Remove ${chart.name}`})));
    this.draw();
  }

  get tracks() {
    return [...this.shown, ...this.lanes];
  }

  x = time => this.left + (time - this.begin) / (this.end - this.begin) * (this.right - this.left);
  timeAt = x => this.begin + (x - this.left) / (this.right - this.left) * (this.end - this.begin);

  setRange(begin, width) {
    width = clamp(width, Math.min(50, this.length), this.length);
    this.begin = clamp(begin, 0, this.length - width);
    this.end = this.begin + width;
    this.draw();
  }

  reset() {
    this.setRange(0, this.length);
  }

  zoom(factor, center = (this.begin + this.end) / 2) {
    this.setRange(center - (center - this.begin) * factor, (this.end - this.begin) * factor);
  }

  pan(share) {
    this.setRange(this.begin + (this.end - this.begin) * share, this.end - this.begin);
  }

  pick(slice, reveal) {
    this.picked = slice;
    this.details.hidden = !slice;
    if (slice) refill(this.details, el('b', {class: 'name'}, slice.name), ' · ', describeSlice(slice));
    if (reveal) this.setRange(slice.begin - slice.duration * 4, slice.duration * 9);
    else this.draw();
  }

  step(direction) {
    this.ordered ??= this.lanes.flatMap(lane => lane.slices).sort((a, b) => a.begin - b.begin);
    const at = this.picked ? this.ordered.indexOf(this.picked) + direction
                           : firstWhere(this.ordered, slice => slice.begin >= this.begin);
    const slice = this.ordered[at], width = this.end - this.begin;
    if (!slice) return;
    this.pick(slice);
    if (slice.end < this.begin || slice.begin > this.end) this.setRange(slice.begin - width / 2, width);
  }

  onKey(event) {
    const act = {
      '+': () => this.zoom(0.5), '=': () => this.zoom(0.5), '-': () => this.zoom(2), '0': () => this.reset(),
      ArrowLeft: () => this.pan(-0.25), ArrowRight: () => this.pan(0.25),
      n: () => this.step(1), p: () => this.step(-1), Escape: () => this.pick(null),
    }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  }

  onWheel(event) {
    if (event.ctrlKey || event.metaKey) this.zoom(event.deltaY < 0 ? 0.8 : 1.25, this.timeAt(event.offsetX));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.right);
    else return;
    event.preventDefault();
  }

  // The track under the pointer, and the arguments for asking it what is there.
  under({offsetX, offsetY}) {
    let y = offsetY - AXIS_HEIGHT;
    const track = y >= 0 && offsetX >= this.left && this.tracks.find(each => (y -= each.height) < 0);
    return track ? [track, this.timeAt(offsetX), y + track.height, this.timeAt(this.left + 3) - this.begin] : [];
  }

  onPress(event) {
    if (event.button || event.offsetX < this.left) return;
    this.drag = [event.offsetX, event.offsetX];
    this.canvas.setPointerCapture(event.pointerId);
  }

  onMove(event) {
    const [track, ...place] = this.drag ? [] : this.under(event), content = track?.describe(...place);
    this.tip.hidden = !content?.length;
    if (this.drag) {
      this.drag[1] = clamp(event.offsetX, this.left, this.right);
      this.draw();
    } else if (!this.tip.hidden) {
      refill(this.tip, content);
      this.tip.style.cssText = `top:${event.offsetY + 14}px;` + (event.offsetX < this.right / 2
        ? `left:${event.offsetX + 14}px` : `right:${this.right - event.offsetX + 14}px`);
    }
  }

  onRelease(event) {
    if (!this.drag) return;
    const [from, to] = this.drag.sort((a, b) => a - b), [track, ...place] = this.under(event);
    this.drag = null;
    if (to - from > 4) this.setRange(this.timeAt(from), this.timeAt(to) - this.timeAt(from));
    else this.pick(track?.sliceAt?.(...place));
  }

  // A canvas cannot read the style sheet's colours itself.
  readColors() {
    return Object.fromEntries(CANVAS_COLORS.map(name => {
      this.canvas.style.color = `var(--${name})`;
      return [name, getComputedStyle(this.canvas).color];
    }));
  }

  drawAxis(height) {
    const {pen, colors} = this, rough = (this.end - this.begin) / ((this.right - this.left) / 110);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].map(factor => factor * power).find(size => size >= rough);
    const moment = (time, precision) => formatMoment(time, precision, this.end);
    for (let i = 0, first = Math.ceil(this.begin / step); i < 50 && (first + i) * step <= this.end; i++) {
      const time = (first + i) * step, x = Math.round(this.x(time));
      pen.fillStyle = colors.line;
      pen.fillRect(x, 4, 1, height);
      pen.fillStyle = colors.muted;
      if (x < this.right - 60) pen.fillText(moment(time, step), x + 4, 14);
    }
    this.range.textContent = `${moment(this.begin, step / 10)} to ${moment(this.end, step / 10)}`;
  }

  drawTrack(track) {
    const {pen, colors} = this, letters = Math.floor((this.left - 8) / 6.8);
    pen.fillStyle = colors.line;
    pen.fillRect(0, 0, this.right, 1);
    pen.fillStyle = colors.text;
    pen.fillText(shorten(track.title, letters), 0, 16, this.left - 8);
    pen.fillStyle = colors.muted;
    pen.fillText(shorten(track.note, letters), 0, 30, this.left - 8);
    pen.save();
    pen.beginPath();
    pen.rect(this.left, 1, this.right, track.height);
    pen.clip();
    track.draw(this);
    pen.restore();
    pen.translate(0, track.height);
  }

  draw() {
    const {canvas} = this, scale = devicePixelRatio;
    const height = this.tracks.reduce((sum, track) => sum + track.height, AXIS_HEIGHT);
    canvas.style.height = `${height}px`;
    if (!canvas.clientWidth) return;
    this.right = canvas.clientWidth;
    this.left = Math.min(170, Math.round(this.right / 4));
    this.colors ??= this.readColors();
    Object.assign(canvas, {width: this.right * scale, height: height * scale});
    this.pen = canvas.getContext('2d');
    this.pen.scale(scale, scale);
    this.pen.font = `11.5px ${getComputedStyle(canvas).fontFamily}`;
    this.drawAxis(height);
    this.pen.translate(0, AXIS_HEIGHT);
    this.tracks.forEach(track => this.drawTrack(track));
    if (!this.drag) return;
    Object.assign(this.pen, {globalAlpha: 0.2, fillStyle: this.colors.accent});
    this.pen.fillRect(this.drag[0], -height, this.drag[1] - this.drag[0], height);
  }
}

function timelineSection() {
  if (!data.lanes.length && !data.series.length) return null;
  const view = new TimelineView(laneTracks(), chartTracks());
  const section = sectionOf('timeline', 'Timeline', view.element);
  actions.showSlice = slice => {
    view.pick(slice, true);
    goTo(section);
    view.canvas.focus({preventScroll: true});
  };
  return section;
}
