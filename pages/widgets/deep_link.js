{
  const home = new URL(".", location);
  // Without this hint the client guesses where the server is, and logs two 404s.
  window.__streamlit = { BACKEND_BASE_URL: home.href };

  // The client files the chosen theme under the path that it was loaded from. Use the home page's for every page.
  const [own, shared] = [location.pathname, home.pathname].map((path) => `stActiveTheme-${path}`);
  for (const name of ["getItem", "setItem", "removeItem"]) {
    const original = Storage.prototype[name];
    Storage.prototype[name] = function (key, ...rest) {
      return original.call(this, String(key).replace(own, shared), ...rest);
    };
  }
}
