// Puts the page together.

function aboutSection() {
  const sources = pairsOf(data.definitions).map(pair => pair.join(' ').trim()).join(', ');
  const left = data.noteCount - notes.length;
  return sectionOf('about', 'About this run', el('div', {class: 'card'},
    definitionList([...[...facts].filter(([key]) => !key.startsWith('request.') && key !== 'start_ns'),
                    ['definitions', sources]]),
    notes.map(([level, text]) => el('p', {class: level === 'note' ? 'muted' : 'warning'}, `${level}: ${text}`)),
    left && el('p', {class: 'warning'}, `${formatWhole(left)} more notes are in the text report.`),
    data.rowsLeftOut && el('p', {class: 'warning'},
      `Tables with ${formatWhole(data.rowsLeftOut)} rows did not fit this page; CSV has them.`),
    el('p', {class: 'hint'}, '~ marks an estimated value, ? a suspect one, and – one that is unavailable.')));
}

const [timeline, roofline] = [timelineSection(), rooflineSection()];
const sections = present([verdictSection(), codeSection(), treeSection(), timeline, scopeSections(),
                          roofline, totalsSection(), aboutSection()]);
refill(document.getElementById('main'), sections);
refill(document.getElementById('nav'),
       sections.map(section => el('a', {href: `#${section.id}`}, section.dataset.title)));
if (facts.get('command')) document.title = `${shorten(facts.get('command'), 60)} · pmux`;
setUpTheme(document.getElementById('theme'));
