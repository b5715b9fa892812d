// Streamlit calls this again whenever the data changes. The picture is kept, and its zoom with it.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".hl-network");
  if (data.drawing.words) root.querySelector(".canvas").ariaLabel = `${data.drawing.words.picture}. The panel beside it lists the same paths.`;
  root.picture ??= new Picture(root);
  root.picture.show(data.drawing, data.view, (picked) => setTriggerValue("picked", picked));
}
