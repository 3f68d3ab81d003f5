export default function ({ data, parentElement }) {
  const [input, button] = parentElement.querySelectorAll("input, button");
  input.value = data;
  button.textContent = "Copy link";
  input.onfocus = () => input.select();
  button.onclick = () => {
    input.select();
    // The Clipboard API is missing on a plain http server, such as a classroom's.
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  };
}
