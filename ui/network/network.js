// Shows a drawing in a view: { step, route, selected }. Users' text only ever reaches a canvas or textContent.

const ROUTE_COLOUR = "#1795ab";
const GREY = "#8b95a5";
const MARGIN = { x: 56, y: 34 };
const HOTTEST = 10;
const ROOMY_PICTURE = 130;
const LONG_EDGE = 170;
const MOST_LABELS_TRIED = 250;
const MOST_EDGES_IN_MOTION = 1200;
// How far forward a node stands.
const [FAINT, PLAIN, STRONG] = [0, 1, 2];

const VIS_OPTIONS = {
  autoResize: false,
  physics: false,
  layout: { improvedLayout: false, randomSeed: 0 },
  nodes: { chosen: false },
  edges: { smooth: false, chosen: false, arrowStrikethrough: false },
  interaction: { hover: true, tooltipDelay: 250, selectConnectedEdges: false, zoomSpeed: 0.6 },
};

function faded(colour, alpha) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return `rgba(${red},${green},${blue},${alpha})`;
}

class Picture {
  constructor(root) {
    this.root = root;
    this.canvas = root.querySelector(".canvas");
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.labels = [];
    this.network = new vis.Network(this.canvas, { nodes: this.nodes, edges: this.edges }, VIS_OPTIONS);
    this.network.on("afterDrawing", (context) => this.drawing && this.label(context));
    this.network.on("click", (event) => this.onPick(this.picked(event.pointer.DOM)));
    for (const name of ["Node", "Edge"]) {
      this.network.on(`hover${name}`, () => this.canvas.classList.add("pointing"));
      this.network.on(`blur${name}`, () => this.canvas.classList.remove("pointing"));
    }
    root.querySelector(".fit").onclick = () => this.fit();
    root.querySelector(".closer").onclick = () => this.zoom(1.4);
    root.querySelector(".farther").onclick = () => this.zoom(1 / 1.4);
    // The style sheet gives the text colour a transition, so this fires when the theme changes.
    root.addEventListener("transitionend", () => this.restyle());
    document.fonts.ready.then(() => root.isConnected && this.network.redraw());
    const observer = new ResizeObserver(() => {
      if (root.isConnected) return this.fit();
      observer.disconnect();
      this.network.destroy();
      delete root.picture;
    });
    observer.observe(this.canvas);
  }

  // `onPick` gets { node }, { edge }, { route } or {}.
  show(drawing, view, onPick) {
    const isNew = drawing.id !== this.drawing?.id;
    Object.assign(this, { drawing, view, onPick });
    if (isNew) {
      this.hottest = new Set(drawing.nodes.filter(({ kind }) => kind === "entity").slice(0, HOTTEST).map(({ id }) => id));
      // A crowded picture is shown from farther off, so what must stand out is drawn larger.
      this.crowding = Math.max(1, Math.sqrt(drawing.nodes.length / ROOMY_PICTURE));
      this.places = new Map(drawing.nodes.map((node) => [node.id, node]));
      this.looks = new Map();
      const isHeavy = drawing.edges.length > MOST_EDGES_IN_MOTION;
      this.network.setOptions({ interaction: { hideEdgesOnDrag: isHeavy, hideEdgesOnZoom: isHeavy } });
      this.edges.clear();
      this.nodes.clear();
      this.styles = { nodes: [], edges: [] };
      this.root.querySelector(".legend").replaceChildren(...legendEntries(drawing));
      this.root.querySelector(".note").textContent = drawing.note;
    }
    this.restyle();
    if (isNew) this.fit();
    Object.assign(this.root.dataset, { drawing: drawing.id, step: view.step });
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !this.drawing?.nodes.length) return;
    this.network.setSize(`${width}px`, `${height}px`);
    const range = (axis) => [Math.min, Math.max].map((end) => end(...this.drawing.nodes.map((node) => node[axis])));
    const [[left, right], [top, bottom]] = [range("x"), range("y")];
    const scale = Math.min((width - 2 * MARGIN.x) / (right - left), (height - 2 * MARGIN.y) / (bottom - top), 1.6);
    this.network.moveTo({ position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale: Math.max(scale, 0.02) });
    this.network.redraw();
  }

  zoom(factor) {
    this.network.moveTo({ scale: this.network.getScale() * factor, animation: { duration: 180 } });
  }

  restyle() {
    if (!this.drawing) return;
    const style = getComputedStyle(this.root);
    this.theme = { text: style.color, background: style.backgroundColor, font: style.fontFamily };
    const { routes, edges, nodes } = this.drawing;
    const { step, route, selected } = this.view;
    this.chosen = step === "paths" ? routes.find(({ id }) => id === route) : undefined;
    this.boldRoutes = this.chosen ? [this.chosen] : routes.filter(({ number }) => number && step === "paths");
    const bold = new Set(this.boldRoutes.flatMap(({ lines }) => lines));
    const touching = (edge) => [edge.id, edge.from, edge.to].includes(selected);
    const ends = (some) => new Set(some.flatMap(({ from, to }) => [from, to]));
    this.boldEdges = edges.filter(({ id }) => bold.has(id));
    const [onRoute, beside] = [ends(this.boldEdges), ends(edges.filter(touching))];
    this.looks = new Map(nodes.map((node) => [node.id, this.lookOf(node, onRoute.has(node.id), beside.has(node.id))]));
    const nodeStyles = nodes.map((node) => this.nodeStyle(node));
    const edgeStyles = edges.map((edge) => this.edgeStyle(edge, bold.has(edge.id), touching(edge)));
    const changed = [
      ...this.apply("nodes", nodeStyles, ({ x, y, shape, title }) => ({ x, y, shape, title })),
      ...this.apply("edges", edgeStyles, ({ from, to, title }) => ({ from, to, title: title || undefined })),
    ];
    // Labels can change when no shape does.
    if (!changed.length) this.network.redraw();
  }

  // vis-network is slow to take an item, so it gets each new one once, and then only those that changed.
  apply(kind, styles, fixedPart) {
    const [before, now] = [this.styles[kind], styles.map((style) => JSON.stringify(style))];
    const whole = (style, at) => (before[at] ? style : { ...fixedPart(this.drawing[kind][at]), ...style });
    this.styles[kind] = now;
    return this[kind].update(styles.flatMap((style, at) => (now[at] === before[at] ? [] : [whole(style, at)])));
  }

  lookOf(node, isOnRoute, isBesideSelected) {
    const { step, selected } = this.view;
    const isSeed = node.kind === "seed";
    const warm = step === "heat" || step === "paths";
    const isHot = step === "heat" && this.hottest.has(node.id);
    const isStrong = isOnRoute || isHot || node.id === selected || (isSeed && !this.chosen);
    const recedes = step === "seeds" || (Boolean(this.chosen) && this.drawing.kind === "trace");
    const rank = isStrong ? STRONG : recedes && !isBesideSelected ? FAINT : PLAIN;
    const behindRoutes = this.boldRoutes.length > 0 && !isBesideSelected;
    const size = warm ? node.size : 5.5;
    return {
      rank,
      alpha: [0.16, behindRoutes ? 0.42 : 0.9, 1][rank],
      colour: warm && node.color !== GREY ? node.color : isStrong ? ROUTE_COLOUR : GREY,
      size: Math.max(size, isSeed ? 13 : isStrong ? 8.5 : 0) * (isStrong ? this.crowding ** 0.8 : 1),
      ink: behindRoutes ? 0.55 : 0.85,
    };
  }

  nodeStyle({ id }) {
    const { rank, alpha, colour, size } = this.looks.get(id);
    const background = faded(colour, alpha);
    const border = rank === STRONG ? this.theme.text : faded(GREY, alpha * 0.7);
    const borderWidth = id === this.view.selected ? 4 : rank === STRONG ? 1.3 : 0.8;
    return { id, size, borderWidth, color: { background, border } };
  }

  edgeStyle(edge, isBold, isSelected) {
    const { step } = this.view;
    const quiet = step === "seeds" ? 0.06 : this.chosen ? 0.16 : this.boldRoutes.length ? 0.3 : 0.5;
    const [from, to] = [this.places.get(edge.from), this.places.get(edge.to)];
    // Long lines cross the most, so they are the faintest.
    const nearness = Math.min(1, (LONG_EDGE * Math.sqrt(this.crowding)) / Math.hypot(to.x - from.x, to.y - from.y)) ** 1.5;
    const isOtherChain = !edge.isRelation && edge.arrows === "to";
    const colour = isBold ? ROUTE_COLOUR : faded(GREY, isSelected ? 0.95 : isOtherChain ? 0.6 : quiet * nearness);
    const width = edge.id === this.view.selected ? 6 : isBold ? (this.chosen ? 4.5 : 3) : isSelected ? 1.5 : 1;
    return {
      id: edge.id,
      width: width * (isBold ? this.crowding : 1),
      color: { color: colour, inherit: false },
      dashes: !edge.isRelation && !isOtherChain && [3, 4],
      arrows: { to: { enabled: edge.arrows === "to", scaleFactor: isBold ? 0.7 : 0.45 } },
    };
  }

  label(context) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const ratio = context.canvas.width / width;
    const points = new Map(Object.entries(this.network.getPositions()).map(([id, at]) => [id, this.network.canvasToDOM(at)]));
    const radius = (id) => this.looks.get(id).size * this.network.getScale() + 1;
    const inView = ({ x, y }) => x > 0 && y > 0 && x < width && y < height;
    const ranked = (rank) => this.drawing.nodes.filter(({ id }) => this.looks.get(id)?.rank === rank && inView(points.get(id)));
    const [strong, plain] = [ranked(STRONG), ranked(PLAIN)];
    const line = ({ from, to }) => [points.get(from), points.get(to)];
    const boldEdges = this.looks.size ? this.boldEdges : [];

    context.save();
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    const labeller = new Labeller(context, width, height, this.theme);
    for (const { id } of strong) labeller.avoid(boxAround(points.get(id), 2 * radius(id)), 3);
    for (const { id } of plain) labeller.avoid(boxAround(points.get(id), 2 * radius(id)), 1);
    for (const edge of boldEdges) labeller.avoidLine(...line(edge), 2);
    const name = ({ id, label }, style) => labeller.nameNode(id, label, points.get(id), radius(id), style);

    for (const node of strong) name(node, { size: this.chosen ? 15.5 : 14, weight: 650, alpha: 1, rank: 2 });
    for (const route of boldEdges.length ? this.boldRoutes.filter(({ number }) => number) : []) {
      const users = (id) => this.boldRoutes.filter(({ lines }) => lines.includes(id)).length;
      const own = boldEdges.filter(({ id }) => route.lines.includes(id)).sort((a, b) => users(a.id) - users(b.id));
      labeller.numberRoute(route, own.map(line), ROUTE_COLOUR);
    }
    for (const edge of boldEdges) if (edge.words) labeller.nameLine(edge.words, ...line(edge));
    for (const node of plain.slice(0, MOST_LABELS_TRIED)) {
      name(node, { size: 11.5, weight: 400, alpha: this.looks.get(node.id).ink, rank: 1 });
    }
    context.restore();
    this.labels = labeller.labels;
  }

  picked(point) {
    const label = this.labels.find((box) => overlap(box, boxAround(point, 1)));
    if (label?.route) return { route: label.route };
    const node = this.network.getNodeAt(point) ?? label?.id;
    if (node) return { node };
    const edge = this.network.getEdgeAt(point);
    return this.drawing.edges.some(({ id, isRelation }) => id === edge && isRelation) ? { edge } : {};
  }

  // Where a node or an edge is on the canvas, for whoever drives the canvas from outside, such as a test.
  pointOf(id) {
    const edge = this.edges.get(id);
    const at = (node) => this.network.canvasToDOM(this.network.getPosition(node));
    const along = (share) => between(at(edge.from), at(edge.to), share);
    const clear = (point) => this.picked(point).edge === id;
    return edge ? [0.5, 0.3, 0.7, 0.4, 0.6, 0.2, 0.8].map(along).find(clear) : at(id);
  }
}
