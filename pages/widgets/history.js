// A menu click first goes to the bare page, and the view is added a moment later. Make that one step for Back.
if (!window.heedfulHistory) {
  window.heedfulHistory = true;
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    const fillsIn = !location.search && new URL(url, location).pathname === location.pathname;
    return fillsIn ? history.replaceState(state, title, url) : push(state, title, url);
  };
}
