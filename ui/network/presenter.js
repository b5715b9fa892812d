// The presenter's view: the picture fills the window, and each key press shows the next slide. Python made their HTML safe.

const KEY_STEPS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Home: -Infinity, End: Infinity };

class Presenter {
  constructor(root, picture) {
    Object.assign(this, { root, picture, at: null });
    this.part(".present").onclick = () => this.open();
    this.part(".back").onclick = () => this.move(-1);
    this.part(".next").onclick = () => this.move(1);
    this.part(".leave").onclick = () => this.close();
    root.addEventListener("keydown", (event) => this.press(event));
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  offer(talk) {
    this.talk = talk;
    this.part(".present").hidden = !talk;
    if (this.at !== null) talk ? this.move(0) : this.close();
  }

  open() {
    // As a popover it is above everything else on the page.
    Object.assign(this.root, { popover: "manual", tabIndex: -1 });
    this.root.showPopover();
    this.root.focus();
    this.at = 0;
    this.move(0);
  }

  close() {
    this.at = this.root.popover = null;
    this.root.removeAttribute("tabindex");
    this.picture.showSlide(null);
    this.part(".present").focus();
  }

  press(event) {
    if (this.at === null || !(event.key in KEY_STEPS || event.key === "Escape")) return;
    event.preventDefault();
    event.key === "Escape" ? this.close() : this.move(KEY_STEPS[event.key]);
  }

  move(by) {
    const { question, slides } = this.talk;
    this.at = Math.min(Math.max(this.at + by, 0), slides.length - 1);
    const slide = slides[this.at];
    this.part(".question").textContent = question;
    this.part(".progress").textContent = `${slides.map((_, at) => (at > this.at ? "○" : "●")).join(" ")}\u2003${slide.title}`;
    Object.assign(this.part(".slide"), { innerHTML: slide.html, scrollTop: 0 });
    this.part(".slide").classList.toggle("caption", !slide.lines.length);
    this.picture.showSlide(slide);
  }
}
