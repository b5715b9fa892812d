// Shows an answer's HTML, which Python has made safe, and reports a click on a citation.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".hl-reply");
  if (root.shown !== data) root.innerHTML = root.shown = data;
  root.onclick = ({ target }) => {
    if (target.dataset.number) setTriggerValue("cited", Number(target.dataset.number));
  };
}
