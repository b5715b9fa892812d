// What a judge says is kept in the tab, and sent again and again, until the server says that it is on disk.
const RESEND_MS = 1500;
const ALARM_MS = 4000;

class Outbox {
  constructor(name) {
    Object.assign(this, { name, answers: JSON.parse(sessionStorage.getItem(name) ?? "[]"), sentAt: 0, waitingSince: Date.now() });
    addEventListener("beforeunload", (event) => this.answers.length && event.preventDefault());
  }

  get isLate() {
    return this.answers.length > 0 && Date.now() - this.waitingSince > ALARM_MS;
  }

  add(answer) {
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    if (!this.answers.length) this.waitingSince = Date.now();
    this.keep([...this.answers, { id, ...answer }]);
    return id;
  }

  send(post, evenEmpty = false) {
    if (!(this.answers.length || evenEmpty) || Date.now() - this.sentAt < RESEND_MS) return;
    this.sentAt = Date.now();
    post({ sent: this.sentAt, answers: this.answers });
  }

  acknowledge(ids) {
    const left = this.answers.filter((answer) => !ids.includes(answer.id));
    if (left.length === this.answers.length) return;
    Object.assign(this, { sentAt: 0, waitingSince: Date.now() });
    this.keep(left);
  }

  keep(answers) {
    this.answers = answers;
    sessionStorage.setItem(this.name, JSON.stringify(answers));
  }
}

// From the field itself, since a name that was just typed has not reached the server yet.
function judgeName(data) {
  const field = document.querySelector(".st-key-judge_name input");
  return field ? field.value.trim().replace(/\s+/g, " ") || data.nameless : data.judge;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className, dir: "auto" });
  made.append(...children);
  return made;
}

