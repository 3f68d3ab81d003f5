// PNG and SVG are drawn by the visitor's own Plotly, so the server needs no Chrome for them.
export default function ({ data, parentElement }) {
  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = async () => {
      const figure = JSON.parse(data.figure);
      const format = button.dataset.format;
      const { width, height } = figure.layout;
      const scale = format === "png" ? data.scale : 1;
      await window.Plotly.downloadImage(figure, { format, width, height, scale, filename: data.name });
    };
  }
}
