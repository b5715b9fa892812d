// Streamlit sends a note only when its box is left. Until then the tab keeps the text, and puts it back after a reload.
// This is sent inside HTML, so it must hold no less-than sign.

const BOXES = '[class*="st-key-finding-"] textarea';
const setText = Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set;

function draftKey(box) {
  const name = [...box.closest('[class*="st-key-finding-"]').classList].find((one) => one.startsWith("st-key-finding-"));
  return `hoplight draft ${new URLSearchParams(location.search).get("library")} ${name}`;
}

// A draft holds the note that it began from, so that it can be joined to what someone else has written since.
const began = new WeakMap();

addEventListener("input", ({ target }) => {
  if (target.matches?.(BOXES)) sessionStorage.setItem(draftKey(target), JSON.stringify([began.get(target) ?? "", target.value]));
}, true);

addEventListener("focusin", ({ target }) => target.matches?.(BOXES) && began.set(target, target.value), true);

// A reload can also take the focus away, and then nothing is sent: so the draft goes only if the page is still there.
addEventListener("focusout", ({ target }) => {
  if (!target.matches?.(BOXES)) return;
  const key = draftKey(target);
  const draft = sessionStorage.getItem(key);
  setTimeout(() => sessionStorage.getItem(key) === draft && sessionStorage.removeItem(key), 1000);
}, true);

const restored = new WeakSet();

function restore() {
  for (const box of document.querySelectorAll(BOXES)) {
    if (restored.has(box) || box.disabled) continue;
    restored.add(box);
    const [from, draft] = JSON.parse(sessionStorage.getItem(draftKey(box)) ?? "[]");
    sessionStorage.removeItem(draftKey(box));
    if (draft === undefined || box.value === draft || (box.value !== from && box.value.includes(draft.trim()))) continue;
    const text = box.value === from ? draft : `${box.value}\n\n${draft.startsWith(from) ? draft.slice(from.length).trim() : draft}`;
    box.focus();
    setText.call(box, text);
    box.dispatchEvent(new Event("input", { bubbles: true }));
    setTimeout(() => box.blur(), 100);
  }
}

new MutationObserver(restore).observe(document.body, { childList: true, subtree: true });
restore();
