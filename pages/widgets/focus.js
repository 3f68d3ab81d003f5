// Streamlit leaves the keyboard behind when a popover opens, and drops it when the focused control is redrawn.
if (!window.heedfulFocus) {
  let isKeyboard = false, focused = null, popover = null;
  addEventListener("keydown", () => (isKeyboard = true), true);
  addEventListener("pointerdown", () => (isKeyboard = false), true);
  addEventListener("focusin", (event) => (focused = event.target));
  window.heedfulFocus = new MutationObserver(() => {
    const open = document.querySelector('[data-testid="stPopoverBody"]');
    const isLost = focused && !focused.isConnected && document.activeElement === document.body;
    if (isKeyboard && open && (open !== popover || isLost)) {
      open.tabIndex = -1;
      open.focus();
    } else if (isKeyboard && isLost) {
      const chosenView = document.querySelector('[data-testid="stMain"] [role="radio"][aria-checked="true"]');
      chosenView?.focus({ preventScroll: true });
    }
    popover = open;
  });
  window.heedfulFocus.observe(document.body, { childList: true, subtree: true });
}
