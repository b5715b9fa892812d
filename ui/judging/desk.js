// The judge's desk. It shows prefetched items with no wait for the server, ties each answer to the item that was on
// screen, and keeps every answer in an outbox until the server says that it is on disk.
const SETTLE_MS = 400;
const LOGGED = 10;
const VERDICTS = { 0: 0, 1: 1, 2: 2, 3: 3, s: "skipped", x: "cannot judge" };
const MARKS = { skipped: "S", "cannot judge": "X" };

const isField = (target) => target?.matches?.("input:not([type=checkbox], [type=radio]), textarea, [contenteditable=true]");

const isSame = (one, other) => one.item_id === other?.item_id && one.question_id === other?.question_id;

class Desk {
  constructor(library) {
    this.outbox = new Outbox(`hoplight answers ${library}`);
    Object.assign(this, { history: [], written: new Map(), stamp: 0, task: null, note: "", wrong: [] });
    document.addEventListener("keydown", (event) => this.isShown && this.onKey(event), true);
    setInterval(() => this.isShown && (this.send(), this.drawStatus()), RESEND_MS / 3);
  }

  get isShown() {
    return this.root?.isConnected && this.root.desk === this;
  }

  get judge() {
    return judgeName(this.data);
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  update(root, data, post) {
    const isNewPool = data.pool !== this.data?.pool;
    const isNewRoot = root !== this.root || root.desk !== this;
    Object.assign(this, { root, data, post });
    if (isNewRoot) this.mount();
    this.outbox.acknowledge(data.received);
    if (isNewPool) {
      this.history = this.history.filter(({ judge }) => judge === data.judge);
      if (!data.tasks.some((task) => isSame(task, this.task))) Object.assign(this, { task: null, missedAt: this.task && Date.now() });
      // A select box keeps the focus after a choice, and would swallow the first keys. A name being typed keeps it.
      if (document.activeElement?.matches("input[role=combobox]")) document.activeElement.blur();
    }
    // The item on screen is never replaced from here: only the judge moves on from it.
    if (!this.task) {
      this.notBefore = Date.now() - (this.missedAt ?? 0) < 2 * SETTLE_MS ? Date.now() + SETTLE_MS : 0;
      this.show(this.next());
    } else if (isNewRoot) this.show(this.task, this);
    else this.drawSuggestion();
    this.drawStatus();
    this.send();
  }

  mount() {
    this.root.desk = this;
    const buttons = this.data.grades.map((name, grade) => {
      const button = element("button", "", element("kbd", "", grade), name);
      button.dataset.key = grade;
      return button;
    });
    this.find(".grades").replaceChildren(...buttons);
    // The press counts, since leaving the name's field can bring another item before the release. The second press of
    // a double click was meant for the item before. A click with no press comes from the keyboard.
    const onPress = (detail) => (event) => {
      const button = event.target.closest("button");
      if (button && event.button === 0 && event.detail === detail) this.press(button.dataset.key);
    };
    Object.assign(this.find(".keys"), { onmousedown: onPress(1), onclick: onPress(0) });
    this.find(".note").oninput = (event) => (this.note = event.target.value);
  }

  onKey(event) {
    const target = event.composedPath()[0];
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target === this.find(".note") && ["Enter", "Escape"].includes(event.key)) target.blur();
    if (isField(target) || event.repeat) return;
    const key = event.key.toLowerCase();
    // By position, since Shift changes the character. Where digits need Shift, they stay grades.
    const hop = event.shiftKey && !/^\d$/.test(key) && event.code.match(/^Digit([1-9])$/);
    if (hop) this.root.querySelectorAll(".hop input")[hop[1] - 1]?.click();
    else if (key === "n") this.find(".note").focus();
    else if (Object.hasOwn(VERDICTS, key) || key === "u") this.press(key);
    else return;
    event.preventDefault();
  }

  press(key) {
    if (key === "u") this.undo();
    else if (!this.task) this.missedAt = Date.now();
    else if (Date.now() >= this.notBefore) this.answer(VERDICTS[key]);
    this.drawStatus();
  }

  answer(verdict) {
    const { task, note, wrong, judge } = this;
    this.history.push({ task, note, wrong, verdict, judge, id: this.enqueue(task, judge, verdict, note, wrong) });
    this.show(this.next());
  }

  undo() {
    const last = this.history.pop();
    if (!last) return;
    this.enqueue(last.task, last.judge, last.task.was_skipped ? "skipped" : null, last.task.note, last.task.wrong);
    this.show(last.task, last);
  }

  enqueue(task, judge, verdict, note, wrong_hops) {
    // The server replaces only the judgment that this desk last knew of, which it tells by its time.
    const key = JSON.stringify([task.question_id, task.item_id, judge.toLowerCase()]);
    const last = this.written.get(key);
    const seen = last?.over === task.seen ? last.made : task.seen;
    this.stamp = Math.max(Date.now(), this.stamp + 1);
    const made = new Date(this.stamp).toISOString().replace("Z", "000+00:00");
    this.written.set(key, { over: task.seen, made });
    this.lastId = this.outbox.add({ question_id: task.question_id, item_id: task.item_id, judge, verdict, note, wrong_hops, made, seen });
    this.send();
    return this.lastId;
  }

  send() {
    // An empty batch asks whether the rest of the pool is ready, so that the count does not stay short.
    this.outbox.send(this.post, this.data.growing);
  }

  next() {
    const unsent = (task) => this.outbox.answers.findLast((answer) => isSame(answer, task) && answer.judge === this.judge);
    return this.data.tasks.find((task) => (unsent(task)?.verdict ?? null) === null) ?? null;
  }

  show(task, draft = task) {
    const question = this.find(".question");
    if (task && this.task && task.question_id !== this.task.question_id) {
      question.animate({ background: ["rgb(252 190 40 / 55%)", "transparent"] }, 1500);
    }
    Object.assign(this, { task, note: draft?.note ?? "", wrong: draft?.wrong ?? [] });
    question.textContent = task?.question ?? "";
    this.find(".need").textContent = task?.need ? `Needed: ${task.need}` : "";
    Object.assign(this.find(".note"), { value: this.note, disabled: !task });
    const item = this.find(".item");
    item.dataset.key = task ? `${task.question_id} ${task.item_id}` : "";
    item.replaceChildren(...(task ? this.itemParts(task) : [element("div", "text waiting")]));
    item.scrollTop = 0;
    this.drawSuggestion();
  }

  itemParts(task) {
    const label = element("div", "muted", [task.was_skipped && "Skipped earlier", task.citation].filter(Boolean).join(" · "));
    if (!task.hops.length) return [label, element("div", "text", task.text)];
    // The server has escaped the names in it.
    const figure = Object.assign(element("div", "figure"), { innerHTML: task.figure });
    return [label, figure, ...task.hops.map((hop, position) => this.hopPart(hop, position))];
  }

  hopPart(hop, position) {
    const box = Object.assign(element("input", ""), { type: "checkbox", checked: this.wrong.includes(position) });
    box.onchange = () => (this.wrong = [...this.wrong.filter((other) => other !== position), ...(box.checked ? [position] : [])]);
    const words = [element("div", "link", hop.link), element("div", "text", hop.sentence), element("div", "muted", hop.citation)];
    const mark = element("label", "muted", box, " Wrong hop ", element("kbd", "", `⇧${position + 1}`));
    return element("div", "hop", element("div", "", ...words), mark);
  }

  drawSuggestion() {
    const suggestion = (this.data.tasks.find((task) => isSame(task, this.task)) ?? this.task)?.suggestion;
    this.find(".suggestion")?.remove();
    if (suggestion) this.find(".item").append(element("div", "suggestion muted", suggestion));
  }

  drawStatus() {
    const { done, total, skipped, growing, refused, overtaken, problem } = this.data;
    const unsaved = new Set(this.outbox.answers.map((answer) => answer.id));
    const { isLate } = this.outbox;
    Object.assign(this.find("progress"), { value: done, max: total || 1 });
    this.find(".count").textContent = `${done} of ${total} judged${skipped ? `, ${skipped} skipped` : ""}${growing ? ", more to come" : ""}`;
    this.find(".judge").replaceChildren("Grading as ", element("b", "", this.judge));
    const isOvertaken = overtaken.includes(this.lastId);
    let status = unsaved.size ? `Saving ${unsaved.size}…` : "All saved";
    if (isLate) status = `${unsaved.size} not saved yet. ${problem || "The server is not answering."} Keep this tab open, and they are sent again.`;
    else if (refused.length) status = `${refused.length} not saved: the library no longer has their text.`;
    else if (isOvertaken) status = "Not saved: you judged that item meanwhile on another page, and that judgment stays.";
    else if (!unsaved.size && isField(document.activeElement)) status = "All saved. Click the item to use the keys.";
    const line = this.find(".status");
    if (line.textContent !== status) line.textContent = status;
    line.classList.toggle("alarm", isLate || isOvertaken || refused.length > 0);
    for (const button of this.root.querySelectorAll(".keys button")) {
      button.disabled = button.dataset.key === "u" ? !this.history.length : !this.task;
    }
    const waiting = this.find(".waiting");
    if (waiting) waiting.textContent = unsaved.size ? "Waiting for the server…" : "Nothing more to judge in this pool.";
    const state = (id) => (unsaved.has(id) ? "saving…" : refused.includes(id) ? "not saved" : overtaken.includes(id) ? "judged elsewhere" : "saved");
    const rows = this.history.slice(-LOGGED).reverse().map(({ task, verdict, id }) =>
      element("li", "", element("b", "", MARKS[verdict] ?? verdict), element("span", "gist", task.text.slice(0, 80)), element("span", "muted", state(id))));
    this.find(".log").replaceChildren(...rows);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  // On the window, so that the outbox and the item on screen outlive a remount.
  const desks = (window.hoplightDesks ??= new Map());
  if (!desks.has(data.library)) desks.set(data.library, new Desk(data.library));
  desks.get(data.library).update(parentElement.querySelector(".desk"), data, (batch) => setTriggerValue("batch", batch));
}
