// A table of answers that sorts and filters, with the chosen cell's evidence beside it and keys to judge it.
const ROWS_AT_A_TIME = 200;
const MOVES = { arrowdown: [1, 0], arrowup: [-1, 0], arrowright: [0, 1], arrowleft: [0, -1] };
const ONLY = {
  "": () => true,
  unsure: (cell) => cell?.unsure,
  empty: (cell) => cell && cell.text === null,
  unjudged: (cell) => !cell?.judge,
};
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

// "> 500" and "< 2020-06" compare numbers and dates. Anything else is looked for in the words.
function passes(cell, wanted) {
  const [, sign, bound] = wanted.match(/^([<>]=?)\s*(.+)/) ?? [];
  if (!sign) return (cell?.text ?? "").toLowerCase().includes(wanted.toLowerCase());
  if ((cell?.order ?? null) === null) return false;
  const isNumber = typeof cell.order === "number";
  const gap = isNumber ? cell.order - Number(bound.replace(/[^\d.-]/g, "")) : collator.compare(cell.order.slice(0, bound.length), bound);
  return gap === 0 ? sign.length > 1 : (sign[0] === ">" ? gap : -gap) > 0;
}

// Numbers and dates, then words, then empty cells, whichever way the column is sorted.
function compare(one, other, direction) {
  const rank = (cell) => ((cell?.order ?? null) !== null ? 0 : cell?.text ? 1 : 2);
  if (rank(one) !== rank(other) || rank(one) === 2) return rank(one) - rank(other);
  const [first, second] = [one, other].map((cell) => cell.order ?? cell.text);
  return direction * (typeof first === "number" ? first - second : collator.compare(first, second));
}

function marked(sentence, words) {
  const start = words ? sentence.toLowerCase().indexOf(words.toLowerCase()) : -1;
  const end = start + words?.length;
  return start < 0 ? [sentence] : [sentence.slice(0, start), element("mark", "", sentence.slice(start, end)), sentence.slice(end)];
}

class Review {
  constructor(name) {
    this.outbox = new Outbox(`hoplight verdicts ${name}`);
    Object.assign(this, { sort: null, wanted: new Map(), stays: new Set(), limit: ROWS_AT_A_TIME, at: {} });
    setInterval(() => this.root?.isConnected && this.tick(), RESEND_MS / 3);
  }

  // An empty batch asks for the cells that were read meanwhile. The run that it starts would close a dialog.
  tick() {
    const isBusy = document.querySelector('[data-testid="stDialog"], [data-test-script-state="running"]');
    this.outbox.send(this.post, this.data.filling && !isBusy);
    this.drawStatus();
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  update(root, data, post) {
    const isNewRoot = root !== this.root || root.review !== this;
    const isNewHead = isNewRoot || JSON.stringify(data.titles) !== JSON.stringify(this.data.titles);
    Object.assign(this, { root, data, post });
    root.classList.toggle("fixed", data.read_only);
    this.outbox.acknowledge(data.received);
    if (isNewRoot) this.mount();
    if (isNewHead) this.drawHead();
    this.draw();
  }

  mount() {
    const [sheet, right] = [this.find(".sheet"), this.find(".right")];
    this.root.review = this;
    sheet.onkeydown = (event) => event.target === sheet && this.onKey(event);
    this.find(".keys").onclick = (event) => event.detail < 2 && this.press(event.target.closest("button")?.dataset.key);
    this.find(".only").onchange = () => this.refilter();
    this.find(".more").onclick = () => ((this.limit *= 2), this.draw());
    right.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing && right.value.trim()) this.say({ answer: right.value.trim() });
      else if (event.key === "Escape") sheet.focus();
    };
    // Streamlit would take a letter that is typed here for one of its own shortcuts.
    for (const type of ["keydown", "keyup"]) this.root[`on${type}`] = (event) => event.stopPropagation();
  }

  onKey(event) {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (Object.hasOwn(MOVES, key)) this.move(...MOVES[key]);
    else if (!["y", "e", "x", "u", "o"].includes(key)) return;
    else if (!event.repeat) this.press(key);
    event.preventDefault();
  }

  press(key) {
    const { cell } = this;
    if (!key || this.find(`[data-key="${key}"]`).disabled) return;
    if (key === "e") Object.assign(this.find(".right"), { value: cell.text ?? "" }).select();
    else if (key === "y" || key === "x") this.say({ answer: key === "y" ? cell.text : null });
    else this.say({ act: key === "u" ? "withdraw" : "open" });
  }

  say({ act = "judge", answer = null }) {
    if (!this.cell) return;
    this.outbox.add({ cell: this.cell.id, act, answer, judge: judgeName(this.data) });
    if (this.outbox.answers.length === 1) this.outbox.sentAt = 0;
    this.outbox.send(this.post);
    this.find(".right").value = "";
    this.find(".sheet").focus({ preventScroll: true });
    this.move(act === "judge" ? 1 : 0, 0);
  }

  move(down, right) {
    const within = (place, low, high) => Math.max(low, Math.min(place, high));
    const row = within(this.rows.findIndex((one) => one.id === this.at.row) + down, 0, this.rows.length - 1);
    this.limit = Math.max(this.limit, row + 1);
    this.choose(this.rows[row]?.id, within(this.at.column + right, this.data.labels, this.data.titles.length - 1));
    this.find('[aria-selected="true"]')?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  choose(row, column) {
    if (row !== this.at.row || column !== this.at.column) this.find(".right").value = "";
    this.at = { row, column };
    this.draw();
  }

  refilter() {
    this.stays.clear();
    this.draw();
  }

  // As the judge has just said, though the server does not have it yet.
  latest(cell) {
    const said = this.outbox.answers.findLast((answer) => answer.cell === cell?.id && answer.act === "judge");
    if (!said) return cell;
    return { ...cell, text: said.answer, judge: said.judge, unsure: false, corrected: cell.corrected || said.answer !== cell.text };
  }

  drawHead() {
    const heads = this.data.titles.map((title) => {
      const button = Object.assign(element("button", "", title), { title: "Sort" });
      button.onclick = () => {
        this.sort = { title, direction: this.sort?.title === title ? -this.sort.direction : 1 };
        this.draw();
      };
      const tip = "Words to look for, or a bound such as > 500 or < 2020-06";
      const box = Object.assign(element("input", ""), { placeholder: "Filter", title: tip, ariaLabel: `Filter ${title}`, size: 6 });
      box.value = this.wanted.get(title) ?? "";
      box.oninput = () => (this.wanted.set(title, box.value.trim()), this.refilter());
      return element("th", "", button, box);
    });
    this.find("thead").replaceChildren(element("tr", "", ...heads));
  }

  draw() {
    const { titles, labels } = this.data;
    const all = this.data.rows.map((row) => ({ ...row, cells: row.cells.map((cell) => this.latest(cell)) }));
    const fits = ({ cells }) =>
      cells.slice(labels).some(ONLY[this.find(".only").value]) &&
      titles.every((title, column) => passes(cells[column], this.wanted.get(title) ?? ""));
    // A row that a verdict takes out of the filter stays, so that the next one does not slide under the keys.
    this.rows = all.filter((row) => this.stays.has(row.id) || fits(row));
    this.stays = new Set(this.rows.map((row) => row.id));
    const sorted = titles.indexOf(this.sort?.title);
    if (sorted >= 0) this.rows.sort((one, other) => compare(one.cells[sorted], other.cells[sorted], this.sort.direction));
    this.root.querySelectorAll("thead th").forEach((head, column) => {
      head.ariaSort = column !== sorted ? null : this.sort.direction > 0 ? "ascending" : "descending";
    });
    const row = this.rows.find((one) => one.id === this.at.row) ?? this.rows[0];
    this.at = { row: row?.id, column: Math.min(this.at.column ?? labels, titles.length - 1) };
    this.cell = row?.cells[this.at.column];
    const lines = this.rows.slice(0, this.limit).map((one) => element("tr", "", ...one.cells.map((cell, column) => this.cellPart(one, cell, column))));
    this.find("tbody").replaceChildren(...lines);
    const left = this.rows.length - lines.length;
    Object.assign(this.find(".more"), { hidden: !left, textContent: `Show more of the ${left.toLocaleString()} rows left` });
    this.find(".count").textContent = `${this.rows.length.toLocaleString()} of ${all.length.toLocaleString()} rows`;
    this.drawEvidence(row);
    this.drawStatus();
  }

  cellPart(row, cell, column) {
    if (column < this.data.labels) return element("th", "", cell.text ?? "");
    const words = cell?.text ?? element("span", "muted", cell ? "—" : "not read yet");
    const badge = cell?.judge ? (cell.corrected ? "✎ corrected" : "✓ confirmed") : cell?.unsure ? "? unsure" : "";
    const part = element("td", cell?.unsure ? "unsure" : "", words, ...(badge ? [element("span", "badge", badge)] : []));
    part.ariaSelected = row.id === this.at.row && column === this.at.column;
    // On the press, since the table can be drawn again before the release.
    part.onmousedown = (event) => {
      event.preventDefault();
      this.find(".sheet").focus({ preventScroll: true });
      this.choose(row.id, column);
    };
    return part;
  }

  drawEvidence(row) {
    const { cell } = this;
    const parts = row ? [element("div", "muted", `${row.cells[0].text} · ${this.data.titles[this.at.column]}`)] : ["No row passes the filters."];
    if (row) parts.push(element("div", "answer", cell ? (cell.text ?? (cell.judge ? "Not said" : "No answer found")) : "Not read yet"));
    if (cell?.judge) parts.push(element("div", "muted", `${cell.corrected ? "Corrected" : "Confirmed"} by ${cell.judge}`));
    else if (cell?.unsure) parts.push(element("div", "muted", "Unsure: check it against its sentence."));
    if (cell?.working) parts.push(element("div", "", cell.working));
    if (cell?.sentence) {
      if (cell.text === null) parts.push(element("div", "muted", "The closest sentence:"));
      parts.push(element("blockquote", "", ...marked(cell.sentence, cell.text)), element("div", "muted", cell.source));
    }
    this.find(".evidence").replaceChildren(...parts);
    const isOwn = cell?.judge?.toLowerCase() === judgeName(this.data).toLowerCase();
    const canJudge = cell && !this.data.read_only;
    const enabled = { y: canJudge, e: canJudge, x: canJudge, u: canJudge && isOwn, o: cell?.sentence };
    for (const button of this.root.querySelectorAll(".keys button")) button.disabled = !enabled[button.dataset.key];
    this.find(".right").disabled = !canJudge;
  }

  drawStatus() {
    const { length } = this.outbox.answers;
    const saved = this.data.read_only ? "" : `Judging as ${judgeName(this.data)}. ${length ? `Saving ${length}…` : "All saved"}`;
    const status = this.data.problem || (this.outbox.isLate ? `${length} not saved yet. Keep this tab open, and they are sent again.` : saved);
    const line = this.find(".status");
    if (line.textContent !== status) line.textContent = status;
    line.classList.toggle("alarm", status !== saved);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  // On the window, so that the outbox, the order and the chosen cell outlive a remount.
  const reviews = (window.hoplightReviews ??= new Map());
  if (!reviews.has(data.name)) reviews.set(data.name, new Review(data.name));
  reviews.get(data.name).update(parentElement.querySelector(".review"), data, (batch) => setTriggerValue("batch", batch));
}
