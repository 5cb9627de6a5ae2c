// The switch between light and dark, for the report and the comparison.

/**
 * Follows the system until `toggle` is pressed, and then remembers the choice. Each change is told
 * by the event `themechange` on the document.
 * @param {HTMLElement} toggle
 */
function setUpTheme(toggle) {
  const root = document.documentElement, system = matchMedia('(prefers-color-scheme: dark)');
  const isDark = () => root.dataset.theme ? root.dataset.theme === 'dark' : system.matches;
  const announce = () => {
    toggle.textContent = isDark() ? 'Light' : 'Dark';
    document.dispatchEvent(new Event('themechange'));
  };
  /** @param {(storage: Storage) => void} use */
  const withStorage = use => {
    try {
      use(localStorage);
    } catch {
      // A sandbox or the user's settings forbid it; the switch still works.
    }
  };
  withStorage(storage => {
    const theme = storage.getItem('pmux-theme');
    if (theme) root.dataset.theme = theme;
  });
  toggle.addEventListener('click', () => {
    const theme = root.dataset.theme = isDark() ? 'light' : 'dark';
    withStorage(storage => storage.setItem('pmux-theme', theme));
    announce();
  });
  system.addEventListener('change', announce);
  announce();
}
