// Labels are placed in screen space, most important first, and one that finds no room is left out.
// So they never overlap, keep their size, and more of them appear as the reader zooms in.

const LONGEST_LINE = 22;
const LONGEST_LABEL = 48;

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

  nameNode(id, name, point, radius, { size, weight, alpha, rank }) {
    const text = wrapped(name);
    const [w, h] = this.measure(text, size, weight);
    const [across, down] = [radius + w / 2 + 1, radius + h / 2 + 1];
    const slant = w / 2 + radius / 3;
    const offsets = [[0, down], [0, -down], [across, 0], [-across, 0], [slant, down], [-slant, down], [slant, -down], [-slant, -down]];
    const boxes = offsets.map(([x, y]) => boxAround({ x: point.x + x, y: point.y + y }, w, h));
    const box = this.firstFree(boxes, 0) ?? this.firstFree(boxes, rank) ?? (rank > 1 && this.firstFree(boxes, Infinity));
    if (box) this.write({ ...box, id }, text, this.theme.text, alpha);
  }

  nameLine(words, from, to) {
    const [w, h] = this.measure(words, 12, 600);
    const box = this.firstFree([0.5, 0.35, 0.65].map((share) => boxAround(between(from, to, share), w, h)), 3);
    if (box) this.write(box, words, this.theme.text, 0.8);
  }

  // `lines` are pairs of points, the most telling first.
  numberRoute(route, lines, colour) {
    const boxes = lines.flatMap(([from, to]) => [0.5, 0.32, 0.68].map((share) => boxAround(between(from, to, share), 22)));
    const box = this.firstFree(boxes, 3) ?? this.firstFree(boxes, Infinity);
    if (!box) return;
    const { context } = this;
    const [x, y] = [box.x + 11, box.y + 11];
    context.beginPath();
    context.arc(x, y, 10, 0, 2 * Math.PI);
    Object.assign(context, { globalAlpha: 1, fillStyle: colour, strokeStyle: this.theme.background, lineWidth: 3 });
    context.stroke();
    context.fill();
    this.measure("", 12.5, 700);
    context.fillStyle = "#fff";
    context.fillText(route.number, x, y + 0.5);
    this.labels.push({ ...box, route: route.id, text: String(route.number) });
  }

  measure(text, size, weight) {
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

  write(box, text, colour, alpha) {
    const { context } = this;
    text.split("\n").forEach((line, number, lines) => {
      const [x, y] = [box.x + box.w / 2, box.y + (box.h * (number + 0.5)) / lines.length];
      Object.assign(context, { globalAlpha: 0.92, strokeStyle: this.theme.background, lineWidth: 4, fillStyle: colour });
      context.strokeText(line, x, y);
      context.globalAlpha = alpha;
      context.fillText(line, x, y);
    });
    this.labels.push({ ...box, text });
  }
}
