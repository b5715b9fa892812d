// Labels are placed in screen space, most important first, and one that finds no room is left out,
// unless it must be shown: then it stands farther off, on a line to its node.
// So they never overlap, keep their size, and more of them appear as the reader zooms in.

const LONGEST_LINE = 22;
const LONGEST_LABEL = 48;
const SHORT_LINE = 90;
const [RINGS, RING_GAP, SPOKES] = [20, 14, 16];

function overlap(a, b) {
  return a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
}

function boxAround(point, w, h = w) {
  return { x: point.x - w / 2, y: point.y - h / 2, w, h };
}

function between(from, to, share) {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

// On two lines if it is long, broken at the space nearest its middle.
function wrapped(name) {
  const letters = [...name];
  const text = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : name;
  const fromMiddle = (at) => Math.abs(at - text.length / 2);
  const [at] = [...text.matchAll(/ /g)].map(({ index }) => index).sort((a, b) => fromMiddle(a) - fromMiddle(b));
  return text.length > LONGEST_LINE && at ? `${text.slice(0, at)}\n${text.slice(at + 1)}` : text;
}

// Boxes that touch the line without covering it, above it first.
function besideLine(from, to, shares, w, h, gap) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const up = to.x < from.x ? -1 : 1;
  const [x, y] = [(up * (to.y - from.y)) / length, (up * (from.x - to.x)) / length];
  const away = (Math.abs(x) * w + Math.abs(y) * h) / 2 + gap;
  const shifted = (point, by) => ({ x: point.x + x * by, y: point.y + y * by });
  return shares.flatMap((share) => [away, -away].map((by) => boxAround(shifted(between(from, to, share), by), w, h)));
}

// Boxes round a point, ever farther from it.
function inRings(point, across, down, w, h) {
  return Array.from({ length: RINGS * SPOKES }, (_, at) => {
    const [away, angle] = [RING_GAP * (1 + Math.floor(at / SPOKES)), (2 * Math.PI * at) / SPOKES];
    return boxAround({ x: point.x + (across + away) * Math.sin(angle), y: point.y + (down + away) * Math.cos(angle) }, w, h);
  });
}

class Labeller {
  constructor(context, width, height, theme) {
    Object.assign(this, { context, width, height, theme, labels: [], obstacles: [] });
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  }

  // A label keeps off what has at least its own rank.
  avoid(box, rank) {
    this.obstacles.push({ ...box, rank });
  }

  avoidLine(from, to, rank) {
    const steps = Math.min(80, Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 10));
    for (let step = 1; step < steps; step++) this.avoid(boxAround(between(from, to, step / steps), 3), rank);
  }

  nameNode(id, name, point, radius, { size, weight, alpha, rank, fill, outward = 0, minds = 0, isNeeded = false }) {
    const text = wrapped(name);
    const [w, h] = this.measure(text, size, weight).map((length, axis) => length + (fill ? [12, 6][axis] : 0));
    const [across, down] = [radius + w / 2 + 1, radius + h / 2 + 1];
    const slant = w / 2 + radius / 3;
    const offsets = [[0, down], [0, -down], [across, 0], [-across, 0], [slant, down], [-slant, down], [slant, -down], [-slant, -down]];
    if (outward) offsets.unshift([outward * across, 0]);
    const boxes = offsets.map(([x, y]) => boxAround({ x: point.x + x, y: point.y + y }, w, h));
    const all = isNeeded ? [...boxes, ...inRings(point, across, down, w, h)] : boxes;
    const box = this.firstFree(boxes, minds) ?? this.firstFree(all, rank) ?? (rank > 1 && this.firstFree(all, Infinity));
    if (box && !boxes.includes(box)) this.lead(point, box);
    if (box && fill) this.writeOn({ ...box, id }, text, fill);
    else if (box) this.write({ ...box, id }, text, this.theme.text, alpha);
  }

  // The lines of a fan are close together, so each one's words stand on it, near its start.
  nameLine({ id, words, arrows }, from, to, colour, isInFan) {
    // Read from left to right against its arrow, "Acme founded by Jo" would become "Jo founded by Acme".
    const text = isInFan ? words : wrapped(arrows && to.x < from.x ? `← ${words}` : words);
    const [w, h] = this.measure(text, 13.5, 600);
    const boxes = isInFan ? [0.33, 0.45].map((share) => boxAround(between(from, to, share), w, h)) : besideLine(from, to, [0.5, 0.38, 0.62], w, h, 7);
    const box = this.firstFree(boxes, 2) ?? this.firstFree(boxes, 3) ?? this.firstFree(boxes, Infinity);
    if (box) this.write({ ...box, edge: id }, text, colour, 1);
  }

  // `lines` are pairs of points, the most telling first. The number stands beside a short line, which so stays free to click.
  numberRoute(route, lines, colour) {
    const side = this.measure("", 11.5, 700)[1] + 4;
    const shares = [0.55, 0.4, 0.7, 0.25];
    const boxes = lines.flatMap(([from, to]) =>
      Math.hypot(to.x - from.x, to.y - from.y) < SHORT_LINE
        ? besideLine(from, to, shares, side, side, 1)
        : shares.map((share) => boxAround(between(from, to, share), side)),
    );
    const box = this.firstFree(boxes, 3) ?? this.firstFree(boxes, Infinity);
    if (box) this.writeOn({ ...box, route: route.id }, String(route.number), colour);
  }

  measure(text, points, weight) {
    const size = points * this.theme.magnified;
    this.context.font = `${weight} ${size}px ${this.theme.font}`;
    const widths = text.split("\n").map((line) => this.context.measureText(line).width);
    return [Math.max(...widths) + 6, widths.length * (size + 2)];
  }

  firstFree(boxes, rank) {
    return boxes.find(
      (box) =>
        box.x >= 0 && box.y >= 0 && box.x + box.w <= this.width && box.y + box.h <= this.height &&
        !this.labels.some((label) => overlap(box, label)) &&
        !this.obstacles.some((obstacle) => obstacle.rank >= rank && overlap(box, obstacle)),
    );
  }

  lead({ x, y }, box) {
    const { context } = this;
    const within = (at, start, length) => Math.min(Math.max(at, start), start + length);
    Object.assign(context, { globalAlpha: 0.7, strokeStyle: this.theme.text, lineWidth: 1 });
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(within(x, box.x, box.w), within(y, box.y, box.h));
    context.stroke();
  }

  writeOn(box, text, fill) {
    const { context } = this;
    Object.assign(context, { globalAlpha: 1, fillStyle: fill });
    context.beginPath();
    context.roundRect(box.x, box.y, box.w, box.h, 12);
    context.fill();
    this.write(box, text, "#fff", 1, "transparent");
  }

  write(box, text, colour, alpha, halo = this.theme.background) {
    const { context } = this;
    text.split("\n").forEach((line, number, lines) => {
      const [x, y] = [box.x + box.w / 2, box.y + (box.h * (number + 0.5)) / lines.length];
      Object.assign(context, { globalAlpha: 0.92, strokeStyle: halo, lineWidth: 4, fillStyle: colour });
      context.strokeText(line, x, y);
      context.globalAlpha = alpha;
      context.fillText(line, x, y);
    });
    this.labels.push({ ...box, text });
  }
}
