// What every page needs of the browser, and Streamlit does not do. widgets.py is the Python side.
// It is sent inside HTML, so it must hold no less-than sign.

const DOUBLE_CLICK_MS = 600;
const DOUBLE_CLICK_PIXELS = 8;
// Typing that changed nothing starts no run, so the wait for one has an end.
const RUN_STARTS_WITHIN_MS = 2000;
const part = (...names) => names.map((name) => `[data-testid="${name}"]`).join(",");
const BUTTONS = part("stButton", "stDownloadButton");
const LINKS = part("stSidebarNavLink", "stPageLink-NavLink");
const FIELDS = part("stTextInput", "stTextArea", "stNumberInput");

const app = document.querySelector(part("stApp"));
const listen = (type, listener) => window.addEventListener(type, listener, true);
const isRunning = () => app.dataset.testScriptState !== "notRunning";
const isUploading = () => document.querySelector(`${part("stFileUploader")} ${part("stFileChipIconSpinner")}`) !== null;

// The count tells whoever drives the page from outside, such as a test, that a click may be held back.
window.clickHolds = 0;

async function holdClicksUntil(condition) {
  window.clickHolds += 1;
  do await new Promise((resolve) => setTimeout(resolve, 25));
  while (!condition());
  window.clickHolds -= 1;
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function notice(text) {
  const box = Object.assign(document.createElement("div"), { className: "hl-notice", role: "alert", textContent: text });
  box.onclick = () => box.remove();
  return document.body.appendChild(box);
}

// The second half of a double click does nothing, though another button may have taken the first one's place.

let acted = null;

for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
  listen(type, (event) => {
    if (!event.isTrusted) return;
    const isSamePlace = acted && DOUBLE_CLICK_PIXELS > Math.hypot(event.x - acted.x, event.y - acted.y);
    if (isSamePlace) return swallow(event);
    if (type === "pointerdown") acted = null;
    if (type === "click" && event.target.closest('[class*="_once"] button')) ignoreClicksAt(event);
  });
}

async function ignoreClicksAt({ x, y }) {
  const mine = (acted = { x, y, until: performance.now() + DOUBLE_CLICK_MS });
  await holdClicksUntil(() => performance.now() > mine.until && !isRunning());
  if (acted === mine) acted = null;
}

// A click waits until the page has taken what was typed or is being uploaded.

let hasTyped = false;
let runExpectedUntil = 0;
let pressed = null;
let held = null;

const expectRun = () => (runExpectedUntil = performance.now() + RUN_STARTS_WITHIN_MS);
const awaitsRun = () => hasTyped || runExpectedUntil > performance.now();
let isTaking = false;

new MutationObserver(() => {
  isTaking = isRunning() && (isTaking || runExpectedUntil > performance.now());
  if (isRunning()) runExpectedUntil = 0;
}).observe(app, { attributeFilter: ["data-test-script-state"] });

function commit() {
  if (hasTyped) expectRun();
  hasTyped = false;
}

listen("input", ({ target }) => (hasTyped = Boolean(target.closest(FIELDS) && !target.closest(part("stForm")))));
listen("focusout", commit);
listen("keydown", ({ key, target }) => key === "Enter" && target.tagName === "INPUT" && commit());

function mustWait(target) {
  const control = target.closest?.(`${BUTTONS},${LINKS}`);
  if (!control) return null;
  // A download that is made on demand is withdrawn by the next run.
  const isStale = control.matches(part("stDownloadButton")) && isRunning();
  return awaitsRun() || isTaking || isStale || isUploading() ? control : null;
}

async function clickLater(control) {
  if (held) return;
  held = control;
  document.activeElement?.blur();
  commit();
  const key = [...(control.closest(part("stElementContainer"))?.classList ?? [])].find((name) => name.startsWith("st-key-"));
  if (isUploading()) {
    const waiting = notice("Your files are still arriving. Your click counts as soon as they are in.");
    await holdClicksUntil(() => !isUploading());
    waiting.remove();
    expectRun();
  }
  await holdClicksUntil(() => !awaitsRun() && !isRunning());
  held = null;
  const again = control.isConnected ? control : key && document.getElementsByClassName(key)[0];
  const targets = again ? [again, ...again.querySelectorAll("button, a")].filter((one) => one.matches("button, a")) : [];
  targets.find((one) => one.checkVisibility())?.click();
}

// The press decides, since the run that takes the text can move the button from under the pointer.
listen("pointerdown", (event) => (pressed = event.button === 0 ? mustWait(event.target) : null));
listen("pointerup", () => pressed && clickLater(pressed));
listen("click", (event) => {
  const control = event.isTrusted && (pressed ?? mustWait(event.target));
  pressed = null;
  if (control) {
    swallow(event);
    clickLater(control);
  }
});

// An upload that is cut short, as by the Back button, says so.

const place = () => `${location.pathname}?${new URLSearchParams(location.search).get("library")}`;

let chosen = { names: [], from: place() };
let wasUploading = false;

function noteUpload(files) {
  chosen = { names: [...(wasUploading ? chosen.names : []), ...[...files].map((file) => file.name)], from: place() };
}

new MutationObserver(() => {
  const hasEnded = wasUploading && !isUploading();
  wasUploading = isUploading();
  if (!hasEnded) return;
  expectRun();
  if (place() === chosen.from) return;
  notice(`Not added, because the page was left during the upload: ${chosen.names.join(", ")}. Choose them again.`);
}).observe(document.body, { childList: true, subtree: true });

listen("change", ({ target }) => target.type === "file" && noteUpload(target.files));
listen("click", ({ target }) => target.closest?.(part("stFileChipDeleteBtn")) && expectRun());
listen("drop", (event) => event.target.closest(part("stFileUploader")) && noteUpload(event.dataTransfer.files));
listen("beforeunload", (event) => isUploading() && event.preventDefault());

// The judge's name is remembered as it is typed, so it does not depend on a run. judging/identity.py reads it.

const YEAR_SECONDS = 365 * 24 * 3600;

listen("input", ({ target }) => {
  if (!target.closest(".st-key-judge_name")) return;
  document.cookie = `hoplight_judge=${encodeURIComponent(target.value)}; max-age=${YEAR_SECONDS}; path=/; samesite=strict`;
});

// Copy buttons. This older way also works where the page is not served over HTTPS.

listen("click", ({ target }) => {
  const button = target.closest?.("button.hl-copy");
  if (!button) return;
  const write = (event) => {
    event.clipboardData.setData("text/plain", decodeURIComponent(button.dataset.text));
    swallow(event);
  };
  window.addEventListener("copy", write, true);
  button.dataset.result = document.execCommand("copy") ? "Copied" : "The browser refused";
  window.removeEventListener("copy", write, true);
  setTimeout(() => delete button.dataset.result, 2500);
});

// A page completes the address that it was opened with. That is no step for the Back button to retrace.
// Nor is the half-way address of `st.switch_page`, which sets the parameters first and the page after.

const pushState = history.pushState.bind(history);
let isUnseenStep = false;
for (const type of ["pointerdown", "keydown", "popstate"]) listen(type, () => (isUnseenStep = false));
history.pushState = (state, title, url) => {
  const isSamePage = new URL(url, location.href).pathname === location.pathname;
  const isCompleted = isSamePage && !new URLSearchParams(location.search).has("library");
  const isHalfWay = !isSamePage && isUnseenStep;
  isUnseenStep = isSamePage && !isCompleted;
  return isCompleted || isHalfWay ? history.replaceState(state, title, url) : pushState(state, title, url);
};
