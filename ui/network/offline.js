// The downloaded file's own stepper, list of facts and inspector.
const { drawing, routes, talks } = JSON.parse(document.getElementById("data").textContent);
const root = document.querySelector(".hl-network");
const view = { step: "paths", routes, selected: "" };
root.picture = new Picture(root);

function change(changes) {
  Object.assign(view, changes);
  root.picture.show(drawing, { ...view, talk: talks[view.routes.join()] }, ({ node, edge, route }) => change(route ? { routes: [route] } : { selected: node ?? edge }));
  for (const button of document.querySelectorAll("nav button")) button.classList.toggle("chosen", button.value === view.step);
  for (const section of document.querySelectorAll("section")) section.classList.toggle("chosen", view.routes.includes(section.id));
  document.querySelector("section.chosen")?.scrollIntoView({ block: "nearest" });
  const selected = [...drawing.nodes, ...drawing.edges].find(({ id }) => id === view.selected);
  Object.assign(document.getElementById("inspector"), { hidden: !selected, textContent: selected?.title ?? "" });
}

for (const button of document.querySelectorAll("nav button")) button.onclick = () => change({ step: button.value });
for (const section of document.querySelectorAll("section")) {
  section.onclick = () => change({ step: "paths", routes: section.id === view.routes.join() ? [] : [section.id] });
}
change({});
