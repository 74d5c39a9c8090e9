// The card on screen: what the reviewer has picked on it, and the title that they are writing.

import { $, $$ } from "./page.js";

const data = () => $(".card")?.dataset ?? {};
export const id = () => Number(data().id ?? 0);
export const stamp = () => (isHeld() ? Number(data().stamp) : null);
export const isHeld = () => "stamp" in data();
export const draftIsUsable = () => "usable" in data(); // it has one, and its site allows it
export const draft = () => $("[name=draft]:checked")?.value ?? "";
export const fixes = () => $$("[name=fix]");
export const isEditing = () => $("#editor")?.hidden === false;
export const isRejecting = () => $("#reasons")?.hidden === false;

let editedDraft = ""; // the draft that the editor was opened on, if it was
let loaded = ""; // what was last put in the editor
let typed = new Map(); // what has been made of each starting point

// The edit to send: of the picked draft, or of the editor's title while that is open.
export function edit() {
  const ownTitle = isEditing() && draftIsUsable() && !editedDraft;
  return {
    title: isEditing() ? $("#title").value : draft(),
    draft: ownTitle ? "" : (isEditing() && editedDraft) || draft(),
    fixes: fixes().filter((box) => box.checked).map((box) => Number(box.value)),
    add_tag: $("#add-tag")?.checked ?? false,
    version: Number(data().version),
  };
}

export function pick(index) {
  const choice = $$("[name=draft]")[index];
  if (!choice) return false;
  choice.checked = true;
  for (const title of $$("[data-beside]")) title.hidden = Number(title.dataset.beside) !== index;
  return true;
}

export function switchAllFixes() {
  const anyOn = fixes().some((box) => box.checked);
  for (const box of fixes()) box.checked = !anyOn;
}

function load(text, start = null) {
  const field = $("#title");
  $("#editor").hidden = false;
  for (const button of $$("[data-start]")) button.ariaPressed = String(button === start);
  field.value = loaded = text;
  field.focus();
  field.setSelectionRange(text.length, text.length);
  field.dispatchEvent(new Event("input", { bubbles: true }));
  $("#editor").scrollIntoView({ block: "nearest" });
}

export function editDraft() {
  editedDraft = draft();
  load(editedDraft);
}

// Loads one of the asker's wordings; by default, the next. What was typed comes round again.
export function startFrom(wanted) {
  const starts = $$("[data-start]");
  const current = isEditing() ? $("[data-start][aria-pressed=true]") : null;
  if (current) typed.set(current, $("#title").value);
  const start = wanted ?? starts[(starts.indexOf(current) + 1) % starts.length];
  editedDraft = "";
  load(typed.get(start) ?? start?.dataset.start ?? "", start);
}

export const writesOwnTitle = () => isEditing() && !editedDraft;

// Until a key is typed or the cursor moves, `w` can mean the next starting point.
export function isUntouched() {
  const { value, selectionStart } = $("#title");
  return value === loaded && selectionStart === value.length && /\S$/.test(value) && $$("[data-start]").length > 1;
}

export function askWhy() {
  $("#verdicts").hidden = true;
  $("#reasons").hidden = false;
}

export function cancel() {
  if (!isHeld()) return;
  document.activeElement.blur();
  $("#editor").hidden = $("#reasons").hidden = true;
  $("#verdicts").hidden = false;
}

// Shows a card. If it is a newer form of the same one, the reviewer's choices carry over.
export function show(html) {
  const [was, before, picked, editing] = [id(), isHeld() ? edit() : null, draft(), isEditing()];
  const fixesOff = fixes().filter((box) => !box.checked).map((box) => box.parentElement.textContent);
  const tagOff = $("#add-tag")?.checked === false;
  $("#card").innerHTML = html;
  typed = new Map();
  if (id() !== was) scrollTo(0, 0);
  if (id() !== was || !before || !isHeld()) return;
  pick($$("[name=draft]").findIndex((choice) => choice.value === picked));
  for (const box of fixes()) box.checked = !fixesOff.includes(box.parentElement.textContent);
  if (tagOff) $("#add-tag")?.click();
  if (editing) load(before.title);
}
