// Follows the network's scripts, and gives their legend the words of a database.

legendEntries = function (drawing) {
  const has = (kind) => drawing.nodes.some((node) => node.kind === kind);
  const scale = drawing.scale && scaleEntry(drawing);
  if (scale) scale.firstChild.data = scale.firstChild.data.replace("passages", "rows");
  return [
    has("seed") && legendEntry("seed", "Table the question points at"),
    has("entity") && legendEntry("entity", has("seed") ? "Other table" : "Table"),
    has("passage") && legendEntry("passage", "Stored value"),
    drawing.routes.length > 0 && legendEntry("route", "Join path"),
    drawing.edges.some((edge) => edge.isRelation) && legendEntry("arrow", "Foreign key"),
    scale,
  ].filter(Boolean);
};
