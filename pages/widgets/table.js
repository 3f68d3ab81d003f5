// Streamlit's own table is a canvas, which can neither mark a match nor wrap a long line.
export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".table");
  if (frame.drawn !== data.html) {
    const focused = parentElement.activeElement?.closest("tr")?.dataset.number;
    frame.innerHTML = frame.drawn = data.html;
    frame.querySelector(`tr[data-number="${focused}"] button`)?.focus();
  }
  frame.onclick = ({ target }) => {
    const row = target.closest("tr[data-number]");
    if (row) setTriggerValue("act", { name: target.dataset.act ?? "select", number: row.dataset.number });
  };
}
