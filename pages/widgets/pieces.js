// A row of pieces that Python has labelled and coloured. One can be clicked, or with `data.ranges` several dragged over.
// The arrow keys move, Shift with them extends a range, and Enter or Space chooses.
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, End: Infinity, Home: -Infinity };

function draw(frame, data) {
  frame.className = `pieces ${data.look}`;
  frame.ariaLabel = data.label;
  frame.replaceChildren();
  for (const piece of data.pieces) {
    const node = document.createElement("span");
    node.textContent = piece.text;
    node.className = `piece ${piece.look}`;
    node.title = piece.hint;
    node.style.background = piece.fill;
    if (piece.detail) node.appendChild(document.createElement("small")).textContent = piece.detail;
    if (piece.value !== null) {
      Object.assign(node, { role: "button", tabIndex: -1, ariaPressed: String(piece.is_chosen), value: piece.value });
    }
    node.classList.toggle("chosen", piece.is_chosen);
    frame.append(piece.has_space ? " " : "", node);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".pieces"), content = JSON.stringify(data);
  if (frame.drawn === content) return;
  const focused = parentElement.activeElement?.value;
  draw(frame, data);
  frame.drawn = content;

  const buttons = [...frame.querySelectorAll("[role=button]")], chosen = frame.querySelector(".chosen");
  const indexOf = (node) => buttons.indexOf(node?.closest("[role=button]"));
  let current = buttons.findIndex((button) => button.value === focused), anchor = null;
  if (current >= 0) buttons[current].focus({ preventScroll: true });
  else current = Math.max(indexOf(chosen), 0);
  if (buttons.length) buttons[current].tabIndex = 0;
  if (chosen && focused === undefined) frame.scrollTop = chosen.offsetTop - frame.clientHeight / 2;

  const range = () => [Math.min(anchor ?? current, current), Math.max(anchor ?? current, current)];
  const moveTo = (index) => {
    buttons[current].tabIndex = -1;
    current = Math.min(Math.max(index, 0), buttons.length - 1);
    buttons[current].tabIndex = 0;
    buttons[current].focus();
    const [first, last] = range();
    frame.classList.toggle("extending", anchor !== null);
    buttons.forEach((button, at) => button.classList.toggle("pending", anchor !== null && first <= at && at <= last));
  };
  const choose = () => {
    setTriggerValue("chosen", range().map((index) => buttons[index].value));
    anchor = null;
  };

  frame.onkeydown = (event) => {
    if (indexOf(event.target) < 0) return;
    if (event.key in STEPS) {
      anchor = data.ranges && event.shiftKey ? (anchor ?? current) : null;
      moveTo(current + STEPS[event.key]);
    } else if (event.key === "Enter" || event.key === " ") choose();
    else return;
    event.preventDefault();
  };
  frame.onclick = ({ target, detail }) => {
    if (indexOf(target) < 0 || (data.ranges && detail > 0)) return; // a pointer has chosen a range already
    moveTo(indexOf(target));
    choose();
  };
  frame.onpointerdown = ({ target, button, shiftKey, pointerId }) => {
    if (!data.ranges || button !== 0 || indexOf(target) < 0) return;
    anchor = shiftKey ? current : indexOf(target);
    moveTo(indexOf(target));
    frame.setPointerCapture(pointerId);
  };
  frame.onpointermove = ({ clientX, clientY, pointerId }) => {
    const index = frame.hasPointerCapture(pointerId) ? indexOf(parentElement.elementFromPoint(clientX, clientY)) : -1;
    if (index >= 0) moveTo(index);
  };
  frame.onpointerup = ({ pointerId }) => frame.hasPointerCapture(pointerId) && choose();
  frame.onpointercancel = () => {
    anchor = null;
    moveTo(current);
  };
}
