// PNG and SVG are drawn by the visitor's own Plotly, so the server needs no Chrome for them.
export default function ({ data, parentElement }) {
  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = async () => {
      const figure = JSON.parse(data.figure);
      const format = button.dataset.format;
      const { width, height } = figure.layout;
      const scale = format === "png" ? data.scale : 1;
      // A link outside the document, because a click on one inside it would close the menu.
      const link = document.createElement("a");
      const image = await fetch(await window.Plotly.toImage(figure, { format, width, height, scale }));
      link.href = URL.createObjectURL(await image.blob());
      link.download = `${data.name}.${format}`;
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    };
  }
}
