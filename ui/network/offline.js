// The downloaded file's own stepper, list of facts and inspector.
const drawing = JSON.parse(document.getElementById("drawing").textContent);
const root = document.querySelector(".hl-network");
const view = { step: "paths", route: "", selected: "" };
root.picture = new Picture(root);

function change(changes) {
  Object.assign(view, changes);
  root.picture.show(drawing, { ...view }, ({ node, edge, route }) => change({ selected: node ?? edge, route }));
  for (const button of document.querySelectorAll("nav button")) button.classList.toggle("chosen", button.value === view.step);
  for (const section of document.querySelectorAll("section")) section.classList.toggle("chosen", section.id === view.route);
  document.querySelector("section.chosen")?.scrollIntoView({ block: "nearest" });
  const selected = [...drawing.nodes, ...drawing.edges].find(({ id }) => id === view.selected);
  Object.assign(document.getElementById("inspector"), { hidden: !selected, textContent: selected?.title ?? "" });
}

for (const button of document.querySelectorAll("nav button")) button.onclick = () => change({ step: button.value });
for (const section of document.querySelectorAll("section")) {
  section.onclick = () => change({ step: "paths", route: section.id === view.route ? "" : section.id });
}
change({});
