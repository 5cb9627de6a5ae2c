// Moving about the page.

/**
 * Shows a section as a link to it would, so that Back returns to where the reader was.
 * @param {HTMLElement} section
 */
function goTo(section) {
  history.pushState(null, '', `#${section.id}`);
  section.scrollIntoView();
}

/**
 * A link whose words can be selected, as a button's cannot.
 * @param {string} words @param {() => void} follow
 * @returns {HTMLElement}
 */
const selectableLink = (words, follow) => el('span', {
  class: 'selectable', role: 'link', tabindex: 0,
  onclick: (/** @type {Event} */ event) => {
    const selection = getSelection(), target = /** @type {Node} */ (event.target);
    if (selection?.isCollapsed || !selection?.containsNode(target, true)) follow();
  },
  onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === 'Enter' && follow(),
}, words);

/** Of the row's node `column`, or of its bottleneck. @param {Row} row @param {Column} [column] */
const showTreeOf = (row, column) => /** @type {Function | null} */ (actions.showTree)?.(row, column);

/** Each is filled in by its section, if the page has that. */
const destinations = {
  /** @type {((subject: CodeFunction) => void) | null} */
  showFunction: null,
  /** @type {Map<Row, () => void>} */
  dots: new Map(),
};
