// What colour, size, shape and line mean in this picture.

const STRENGTH_ENTRIES = {
  stated: ["Stated", "Each hop is stated by its sentence"],
  suggested: ["Suggested", "There is a reason for doubt. Read its sentences"],
  weak: ["Weak", "The documents do not really make this link"],
};

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function legendEntry(symbol, words, tooltip = "") {
  const entry = Object.assign(element("span", "entry"), { title: tooltip });
  entry.append(element("i", symbol), words);
  return entry;
}

function scaleEntry({ kind, scale, words }) {
  const isHeat = kind === "trace";
  const shown = (value) => (isHeat ? `${Number((100 * value).toPrecision(2))}%` : value.toLocaleString("en"));
  const ramp = element("i", "ramp");
  ramp.style.background = `linear-gradient(to right, ${scale.colours.join(",")})`;
  const entry = element("span", "entry");
  entry.title = isHeat ? "Share of personalised PageRank, on a log axis" : "On a log axis";
  entry.append(`Colour and size: ${isHeat ? "heat" : (words?.size ?? "passages")} ${shown(scale.low)}`, ramp, `${shown(scale.high)} (log)`);
  return entry;
}

function legendEntries(drawing) {
  const { nodes, routes, words } = drawing;
  const has = (kind) => nodes.some((node) => node.kind === kind);
  const entry = (symbol, usual, tooltip) => (words ? words[symbol] && legendEntry(symbol, words[symbol]) : legendEntry(symbol, usual, tooltip));
  const strengths = Object.keys(STRENGTH_ENTRIES).filter((strength) => routes.some((route) => route.strength === strength));
  return [
    has("seed") && entry("seed", "Starting point", "Seed"),
    has("answer") && entry("star", "Answer"),
    entry("entity", "Entity"),
    has("document") && entry("document", "Document"),
    has("figure") && entry("figure", "Figure"),
    has("passage") && entry("passage", "Passage"),
    routes.some(({ strength }) => !strength) && entry("route", "Leads to the result"),
    ...strengths.map((strength) => legendEntry(`route ${strength}`, ...STRENGTH_ENTRIES[strength])),
    entry("arrow", "Reading direction", "A line with no arrow joins entities that share a sentence or a section"),
    drawing.scale && scaleEntry(drawing),
    drawing.note && element("span", "note", drawing.note),
  ].filter(Boolean);
}
