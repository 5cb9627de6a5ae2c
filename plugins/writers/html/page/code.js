// The section that shows the code: the flame graph, and below it the chosen function.

/**
 * @template {{title: string}} Choice
 * @param {string} label @param {Choice[]} choices @param {(choice: Choice) => void} choose
 * @returns {HTMLSelectElement}
 */
function chooser(label, choices, choose) {
  const select = el('select', {'aria-label': label, onchange: () => choose(choices[select.selectedIndex])},
                    choices.map(choice => el('option', null, shorten(choice.title, 48))));
  return select;
}

/** Whether the run lost most of its time waiting. */
const isWaitBound = () => Boolean(total && cellOf(total, findColumn(total.group, 'Off_CPU'))?.flags & CELL.onPath);

/**
 * Waits all end in their reason, so there it is the function of the wait that cost most.
 * @param {CodeView} view
 */
function hottestIn(view) {
  const scales = view.scales.map((scale, event) => codeEvents[event].name === WAIT_EVENT ? 0 : scale);
  const waiter = rowsOfScope('wait').map(functionOfRow).find(Boolean);
  const own = scales.some(Boolean) ? {...view, scales} : view;
  if (waiter && hasWaits(view) && (own === view || isWaitBound())) return waiter;
  return codeFunctions.reduce((best, each) =>
    !each.holder && weigh(own, each.weights).self > weigh(own, best.weights).self ? each : best);
}

function codeCautions() {
  const {cut, functionsLeftOut, callsLeftOut} = packedCode;
  return present([
    !packedCode.calls.length && 'Callers need stacks: measure with -g, or with pmux why. ',
    cut && `To fit the page, stacks under ${formatNumber(100 * cut)}% keep only their outer callers and ` +
           'their last function; --format pprof has them whole. ',
    functionsLeftOut && `${formatWhole(functionsLeftOut)} rare functions have no name here. `,
    callsLeftOut && `${formatWhole(callsLeftOut)} rare calls are not listed.`,
  ]);
}

class CodeBrowser {
  constructor() {
    this.views = codeViews();
    const palettes = codePalettes();
    this.view = this.views[isWaitBound() ? this.views.length - 1 : 0];
    this.palette = palettes[0];
    this.viewChooser = chooser('What to show', this.views, view => this.show(view));
    this.legend = el('div', {class: 'legend'});
    this.details = el('div', {id: 'function', class: 'card'});
    this.flames = new FlameGraph({
      color: node => node.parent ? this.palette.color(node) : NO_COLOR,
      caption: node => this.caption(node),
      onChoose: frame => this.choose(/** @type {CodeFunction} */ (frame)),
      controls: [this.viewChooser,
                 el('label', null, 'Colour by ', chooser('Colour by', palettes, palette => this.paint(palette)))],
    });
    this.elements = [
      el('div', {class: 'card'}, this.flames.element, this.legend,
         el('p', {class: 'hint'}, 'Click a function to zoom in and read about it. ', codeCautions())),
      this.details];
    this.show(this.view);
  }

  /** @param {FlameNode} node */
  caption(node) {
    const {module, holder, row} = subjectOf(node), [weight, waited] = node.total;
    return present([formatWeight(this.view, weight ?? 0),
                    waited && waited < weight && `${formatTime(waited)} of it waiting`,
                    holder && 'inlined', module?.replace(/.*\//, ''),
                    node.parent && this.palette.describe?.(row)]).join(' · ');
  }

  /** @param {Palette} palette */
  paint(palette) {
    this.palette = palette;
    refill(this.legend, palette.legend(this.view));
    this.flames.draw();
  }

  /** @param {CodeView} view */
  show(view) {
    this.view = view;
    this.viewChooser.selectedIndex = this.views.indexOf(view);
    refill(this.legend, this.palette.legend(view));
    this.flames.show(stacksIn(view));
    this.choose(hottestIn(view));
  }

  /** @param {CodeFunction} subject */
  choose(subject) {
    this.flames.mark(subject);
    refill(this.details, functionDetails(this.view, subject, other => this.choose(other)));
  }

  /** Changes to a view that has it, if this one has not. @param {CodeFunction} subject */
  reveal(subject) {
    const view = [this.view, ...this.views].find(each => weigh(each, subject.weights).total > 0);
    if (view && view !== this.view) this.show(view);
    this.choose(subject);
  }
}

function codeSection() {
  if (!codeEvents.length) return null;
  const browser = new CodeBrowser(), section = sectionOf('code', 'Code', browser.elements);
  destinations.showFunction = subject => {
    browser.reveal(subject);
    goTo(section);
    const heading = browser.details.querySelector('h3');
    if (heading.getBoundingClientRect().top > innerHeight * 2 / 3) heading.scrollIntoView({block: 'center'});
  };
  return section;
}
