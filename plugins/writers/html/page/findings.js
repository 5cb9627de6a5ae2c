// What the page opens with: the elapsed time, and what `pmux why` says.

/** @type {[string, string][]} */
const findings = pairsOf(data.findings);

function elapsedTime() {
  const ns = Number(facts.get('elapsed_ns')) || (total && valueNamed(total, 'duration_time'));
  const [runs, ranks] = ['runs', 'ranks'].map(key => Number(facts.get(key)));
  const slowest = facts.get('slowest_rank'), median = Number(facts.get('median_rank_ns'));
  return ns && el('p', {id: 'elapsed'}, el('b', null, formatTime(ns)), ' elapsed',
    runs > 1 && `, the mean of ${runs} runs`, ranks > 1 && ` on ${formatWhole(ranks)} ranks`,
    slowest && [' · the slowest is ', el('a', {href: '#by-rank'}, `rank ${slowest}`),
                `; the median rank took ${formatTime(median)}`]);
}

/**
 * The sentence, with the first function that it names as a link.
 * @param {string} sentence
 */
function placeWithLink(sentence) {
  /** @type {{at: number, subject: CodeFunction} | undefined} */
  let first;
  for (const subject of codeFunctions) {
    const at = sentence.indexOf(` in ${subject.name}`), after = at + ' in '.length + subject.name.length;
    if (at >= 0 && /^( \(|[.,:]( |$))/.test(sentence.slice(after)) && (!first || at < first.at)) first = {at, subject};
  }
  if (!first) return sentence;
  const {subject} = first, start = first.at + ' in '.length;
  return [sentence.slice(0, start),
          selectableLink(subject.name, () => destinations.showFunction?.(subject)),
          sentence.slice(start + subject.name.length)];
}

function findingsCard() {
  /** @type {Record<string, string>} */
  const leads = {also: 'Also: ', advice: 'Try: '};
  return findings.length && el('div', {id: 'findings', class: 'card'}, findings.map(([kind, sentence]) =>
    el('p', {class: kind}, leads[kind] && el('b', null, leads[kind]),
       kind === 'place' ? placeWithLink(sentence) : sentence)));
}

/** @param {string} advice */
const isAdvised = advice => findings.some(([, sentence]) => sentence === advice);

/** From the whole run inwards. @param {{name: string}} tree */
function treeRank({name}) {
  /** @type {Record<string, number>} */
  const ranks = {elapsed: -2, wall_time: -1, thread_time: 1};
  return Object.hasOwn(ranks, name) ? ranks[name] : 0;
}
