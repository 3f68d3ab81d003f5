// Bring the chosen line of a conversation into view, without moving the page.
if (!window.heedfulConversation) {
  let shown = null;
  const follow = () => {
    const chosen = document.querySelector(".turn.chosen");
    if (!chosen || chosen === shown || !chosen.offsetHeight) return;
    shown = chosen;
    const frame = chosen.parentElement;
    frame.scrollTop = chosen.offsetTop - Math.max(frame.clientHeight - chosen.offsetHeight, 0) / 2;
  };
  window.heedfulConversation = new MutationObserver(follow);
  window.heedfulConversation.observe(document.body, { childList: true, subtree: true });
  follow();
}
