// Shows a drawing in a view: { step, routes, selected, talk }. Here, users' text only ever reaches a canvas or textContent.

const ROUTE_COLOUR = "#1795ab";
const ANSWER_COLOUR = "#1a7f49";
const STRENGTH_LINES = {
  stated: { colour: ROUTE_COLOUR, dashes: false },
  suggested: { colour: "#b9770e", dashes: [11, 9] },
  weak: { colour: "#788394", dashes: [1, 9] },
};
const GREY = "#8b95a5";
const MARGIN = { x: 56, y: 34 };
const HOTTEST = 10;
const SLIDE_TYPE = 1.6;
const ROOMY_PICTURE = 130;
const LONG_EDGE = 170;
const MANY_BOLD_EDGES = 7;
const MOST_LABELS_TRIED = 250;
const MOST_EDGES_IN_MOTION = 1200;
// How far forward a node stands.
const [FAINT, PLAIN, NEAR, STRONG] = [0, 1, 2, 3];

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

const lineOf = (route) => STRENGTH_LINES[route.strength ?? "stated"];

const adding = ({ event }) => (event.srcEvent.shiftKey ? { adding: "yes" } : {});

class Picture {
  constructor(root) {
    this.root = root;
    this.canvas = root.querySelector(".canvas");
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.labels = [];
    this.boldRoutes = [];
    this.presenter = new Presenter(root, this);
    this.network = new vis.Network(this.canvas, { nodes: this.nodes, edges: this.edges }, VIS_OPTIONS);
    this.network.on("afterDrawing", (context) => this.drawing && this.label(context));
    this.network.on("click", (event) => (this.slide ? this.presenter.move(1) : this.onPick({ ...this.picked(event.pointer.DOM), ...adding(event) })));
    for (const name of ["Node", "Edge"]) {
      this.network.on(`hover${name}`, () => this.canvas.classList.add("pointing"));
      this.network.on(`blur${name}`, () => this.canvas.classList.remove("pointing"));
    }
    // The wheel scrolls the page. With Ctrl, which is also what a pinch sends, it zooms.
    this.canvas.addEventListener("wheel", (event) => event.ctrlKey || event.metaKey || event.stopPropagation(), true);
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
      this.hottest = new Set(drawing.nodes.filter(({ kind, color }) => ["entity", "answer", "document"].includes(kind) && color !== GREY).slice(0, HOTTEST).map(({ id }) => id));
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
    }
    this.restyle();
    if (isNew) this.fit();
    this.presenter.offer(view.talk);
    Object.assign(this.root.dataset, { drawing: drawing.id, step: view.step });
  }

  // A slide stands in for the view until it is null again.
  showSlide(slide) {
    this.slide = slide;
    this.restyle();
    this.fit();
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !this.drawing?.nodes.length) return;
    this.network.setSize(`${width}px`, `${height}px`);
    const nodes = this.slide?.lines.length ? [...this.framed].map((id) => this.places.get(id)) : this.drawing.nodes;
    const range = (axis) => [Math.min, Math.max].map((end) => end(...nodes.map((node) => node[axis])));
    const [[left, right], [top, bottom]] = [range("x"), range("y")];
    const margin = nodes === this.drawing.nodes ? 2 : 5;
    const scale = Math.min((width - margin * MARGIN.x) / (right - left), (height - margin * MARGIN.y) / (bottom - top), 1.6);
    this.network.moveTo({ position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale: Math.max(scale, 0.02) });
    this.network.redraw();
  }

  zoom(factor) {
    this.network.moveTo({ scale: this.network.getScale() * factor, animation: { duration: 180 } });
  }

  restyle() {
    if (!this.drawing) return;
    const style = getComputedStyle(this.root);
    this.theme = { text: style.color, background: style.backgroundColor, font: style.fontFamily, magnified: this.slide ? SLIDE_TYPE : 1 };
    const { routes, edges, nodes } = this.drawing;
    const { step, selected } = (this.shown = this.slide ? { step: this.slide.step } : this.view);
    const numbered = step === "paths" ? routes.filter(({ number }) => number) : [];
    const chosen = step === "paths" ? routes.filter(({ id }) => this.view.routes.includes(id)) : [];
    this.hasChosen = chosen.length > 0;
    this.boldRoutes = this.hasChosen ? chosen : numbered;
    this.thinRoutes = this.slide || this.isFanOpen() ? [] : numbered.filter((route) => !this.boldRoutes.includes(route));
    // A line that several routes share is drawn as the first of them.
    const byLine = (some) => new Map(some.flatMap((route) => route.lines.map((id) => [id, route])).reverse());
    [this.bold, this.thin] = [byLine(this.boldRoutes), byLine(this.thinRoutes)];
    const touching = (edge) => [edge.id, edge.from, edge.to].includes(selected);
    const ends = (isWanted) => new Set(edges.filter(isWanted).flatMap(({ from, to }) => [from, to]));
    this.framed = ends(({ id }) => this.bold.has(id));
    if (this.slide) this.bold = new Map([...this.bold].filter(([id]) => this.slide.lines.includes(id)));
    this.boldEdges = edges.filter(({ id }) => this.bold.has(id));
    const [onRoute, near] = [ends(({ id }) => this.bold.has(id)), ends((edge) => this.thin.has(edge.id) || touching(edge))];
    this.looks = new Map(nodes.map((node) => [node.id, this.lookOf(node, onRoute.has(node.id), near.has(node.id))]));
    const nodeStyles = nodes.map((node) => this.nodeStyle(node));
    const edgeStyles = edges.map((edge) => this.edgeStyle(edge, touching(edge)));
    const changed = [
      ...this.apply("nodes", nodeStyles, ({ x, y, title }) => ({ x, y, title })),
      ...this.apply("edges", edgeStyles, ({ from, to, title }) => ({ from, to, title: title || undefined })),
    ];
    // Labels can change when no shape does.
    if (!changed.length) this.network.redraw();
  }

  isMarked(id) {
    return id === this.shown.selected || Boolean(this.shown.ringed?.includes(id));
  }

  isFanOpen() {
    return this.drawing.fan.length > 0 && this.boldRoutes.includes(this.drawing.routes[0]);
  }

  // vis-network is slow to take an item, so it gets each new one once, and then only those that changed.
  apply(kind, styles, fixedPart) {
    const [before, now] = [this.styles[kind], styles.map((style) => JSON.stringify(style))];
    const whole = (style, at) => (before[at] ? style : { ...fixedPart(this.drawing[kind][at]), ...style });
    this.styles[kind] = now;
    return this[kind].update(styles.flatMap((style, at) => (now[at] === before[at] ? [] : [whole(style, at)])));
  }

  lookOf(node, isOnRoute, isNear) {
    const { step } = this.shown;
    const isSeed = node.kind === "seed";
    // The answer is not given away before a path has reached it.
    const isAnswer = node.kind === "answer" && step === "paths" && (isOnRoute || !this.slide);
    const warm = step === "heat" || step === "paths";
    const isHot = step === "heat" && this.hottest.has(node.id);
    const isStrong = isOnRoute || isHot || isAnswer || this.isMarked(node.id) || (isSeed && !this.hasChosen);
    const recedes = step === "seeds" || (this.hasChosen && Boolean(this.slide)) || this.isFanOpen();
    // A fan is no part of the search's earlier steps.
    const isUnreached = step !== "paths" && this.drawing.fan.includes(node.id);
    const rank = isStrong ? STRONG : isUnreached || (recedes && !isNear) ? FAINT : isNear || isSeed ? NEAR : PLAIN;
    const isBehind = this.boldRoutes.length > 0;
    const size = warm ? node.size : 5.5;
    return {
      rank,
      isAnswer,
      shape: node.kind === "answer" && !isAnswer ? "dot" : node.shape,
      alpha: [0.14, isBehind ? 0.36 : 0.9, 0.85, 1][rank],
      colour: isAnswer ? ANSWER_COLOUR : warm && node.color !== GREY ? node.color : isStrong ? ROUTE_COLOUR : GREY,
      size: Math.max(size, isAnswer ? 19 : isSeed && isStrong ? 13 : isStrong ? 10 : 0) * (isStrong ? this.crowding ** 0.8 : 1),
    };
  }

  nodeStyle({ id }) {
    const { rank, alpha, colour, size, shape } = this.looks.get(id);
    const background = faded(colour, alpha);
    const border = rank === STRONG ? this.theme.text : faded(GREY, alpha * 0.7);
    const borderWidth = this.isMarked(id) ? 4 : rank === STRONG ? 1.3 : 0.8;
    return { id, size, shape, borderWidth, color: { background, border } };
  }

  edgeStyle(edge, isSelected) {
    const { step, selected } = this.shown;
    const [isBold, route] = [this.bold.has(edge.id), this.bold.get(edge.id) ?? this.thin.get(edge.id)];
    const quiet = step === "seeds" || this.isFanOpen() ? 0.06 : this.hasChosen ? 0.2 : this.boldRoutes.length ? 0.3 : 0.5;
    const [from, to] = [this.places.get(edge.from), this.places.get(edge.to)];
    // Long lines cross the most, so they are the faintest.
    const nearness = Math.min(1, (LONG_EDGE * Math.sqrt(this.crowding)) / Math.hypot(to.x - from.x, to.y - from.y)) ** 1.5;
    const colour = route ? faded(lineOf(route).colour, isBold ? 1 : 0.6) : faded(GREY, isSelected ? 0.95 : quiet * nearness);
    const width = edge.id === selected ? 6.5 : isBold ? (this.hasChosen && this.boldEdges.length < MANY_BOLD_EDGES ? 4.5 : 2.6) : route ? 1.9 : isSelected ? 1.5 : 1;
    const dashes = route && lineOf(route).dashes;
    return {
      id: edge.id,
      width: width * (route ? this.crowding : 1),
      color: { color: colour, inherit: false },
      dashes: dashes ? dashes.map((length) => (length * width * this.crowding) / 4.5) : !edge.isRelation && [3, 4],
      arrows: { to: { enabled: edge.arrows === "to", scaleFactor: isBold ? 0.8 : 0.45 } },
    };
  }

  label(context) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const ratio = context.canvas.width / width;
    const points = new Map(Object.entries(this.network.getPositions()).map(([id, at]) => [id, this.network.canvasToDOM(at)]));
    const radius = (id) => this.looks.get(id).size * this.network.getScale() + 1;
    const inView = ({ x, y }) => x > 0 && y > 0 && x < width && y < height;
    const ranked = (rank) => this.drawing.nodes.filter(({ id }) => this.looks.get(id)?.rank === rank && inView(points.get(id)));
    const [strong, near, plain] = [STRONG, NEAR, PLAIN].map(ranked);
    const line = ({ from, to }) => [points.get(from), points.get(to)];
    const boldEdges = this.looks.size ? this.boldEdges : [];

    context.save();
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    const labeller = new Labeller(context, width, height, this.theme);
    for (const { id } of strong) labeller.avoid(boxAround(points.get(id), 2 * radius(id)), 3);
    for (const { id } of near) labeller.avoid(boxAround(points.get(id), 2 * radius(id)), 2);
    for (const { id } of plain) labeller.avoid(boxAround(points.get(id), 2 * radius(id)), 1);
    for (const edge of boldEdges) labeller.avoidLine(...line(edge), 2);
    const name = ({ id, label }, style) => labeller.nameNode(id, label, points.get(id), radius(id), style);

    const number = (route) => {
      const users = (id) => this.drawing.routes.filter(({ lines }) => lines.includes(id)).length;
      // A number on the open path would seem to be that path's.
      const isOwn = (id) => route.lines.includes(id) && (this.boldRoutes.includes(route) || !this.bold.has(id));
      const own = this.drawing.edges.filter(({ id }) => isOwn(id)).sort((a, b) => users(a.id) - users(b.id));
      labeller.numberRoute(route, own.map(line), lineOf(route).colour);
    };
    const numbers = (routes) => (boldEdges.length && !this.slide ? routes.filter((route) => route.number) : []).forEach(number);
    const words = () => boldEdges.forEach((edge) => edge.words && labeller.nameLine(edge, ...line(edge), this.theme.text, this.isFanOpen()));

    if (this.hasChosen) words();
    const [hub] = this.isFanOpen() ? this.drawing.fan : [];
    for (const node of strong) {
      const outward = hub && node.id !== hub ? Math.sign(points.get(node.id).x - points.get(hub).x) : 0;
      const fill = this.looks.get(node.id).isAnswer && ANSWER_COLOUR;
      name(node, { size: outward ? 13 : this.hasChosen ? 15.5 : 14, weight: 650, alpha: 1, rank: 2, fill, outward, minds: this.hasChosen ? 2 : 0, isNeeded: !outward });
    }
    numbers(this.boldRoutes);
    const isHot = ({ id }) => this.hottest.has(id);
    const cooler = (nodes) => nodes.filter((node) => !isHot(node)).slice(0, MOST_LABELS_TRIED);
    const middling = { size: 12.5, weight: 500, alpha: 0.85, rank: 2 };
    for (const node of cooler(near)) name(node, middling);
    numbers(this.thinRoutes);
    if (!this.hasChosen) words();
    for (const node of [...near, ...plain].filter(isHot)) name(node, { ...middling, isNeeded: true });
    for (const node of cooler(plain)) {
      name(node, { size: 11.5, weight: 400, alpha: this.boldRoutes.length ? 0.5 : 0.85, rank: 1 });
    }
    context.restore();
    this.labels = labeller.labels;
  }

  picked(point) {
    const label = this.labels.find((box) => overlap(box, boxAround(point, 1)));
    if (label?.route) return { route: label.route };
    const node = this.network.getNodeAt(point) ?? label?.id;
    if (node) return { node };
    const edge = label?.edge ?? this.network.getEdgeAt(point);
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
