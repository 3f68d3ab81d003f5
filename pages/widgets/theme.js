// Figures are coloured on the server, which hears of a new theme only with the next run. So ask for one.
if (!window.heedfulTheme) {
  const app = document.querySelector('[data-testid="stApp"]');
  let scheme = getComputedStyle(app).colorScheme;
  window.heedfulTheme = new MutationObserver(() => {
    if (scheme === getComputedStyle(app).colorScheme) return;
    scheme = getComputedStyle(app).colorScheme;
    document.querySelector(".st-key-redraw button").click();
  });
  window.heedfulTheme.observe(app, { attributeFilter: ["class"] });
}
