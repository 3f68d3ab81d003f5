// One action is one step for Back, though a change of page rewrites the address several times.
// A rewrite that nobody asked for, as when a link is tidied, is no step: Back could never get past it.
if (!window.heedfulHistory) {
  window.heedfulHistory = true;
  let hasActed = false;
  for (const type of ["pointerdown", "click", "keydown", "change"]) addEventListener(type, () => (hasActed = true), true);
  addEventListener("popstate", () => (hasActed = false));
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    hasActed ? push(...entry) : history.replaceState(...entry);
    hasActed = false;
  };
}
