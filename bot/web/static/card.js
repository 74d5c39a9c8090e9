// The card on screen: what the reviewer has picked on it, and the titles that they are writing.

import { $, $$ } from "./page.js";
import * as work from "./work.js";

const data = () => $(".card")?.dataset ?? {};
export const id = () => Number(data().id ?? 0);
export const stamp = () => (isHeld() ? Number(data().stamp) : null);
export const isHeld = () => "stamp" in data();
export const hasOwnVerdict = () => "ownVerdict" in data();
export const draftIsUsable = () => "usable" in data(); // it has one, and its site allows it
export const draft = () => $("[name=draft]:checked")?.value ?? "";
export const fixes = () => $$("[name=fix]");
export const isEditing = () => $("#editor")?.hidden === false;
export const isRejecting = () => $("#reasons")?.hidden === false;

// The reviewer's work on the card, as `storage.work.Work` defines it. The first title is the editor's.
let state = null;

const isTouched = ({ start, text }) => text.trim() !== "" && text !== start;
const typed = () => state?.titles.filter(isTouched) ?? [];
const drafts = () => $$("[name=draft]").map((choice) => choice.value);
export const hasTyping = () => typed().length > 0;
export const writesOwnTitle = () => isEditing() && !state.titles[0].from_draft;

function listTyped() {
  const waiting = typed().filter((title) => !isEditing() || title !== state.titles[0]);
  const rows = waiting.map((title) => {
    const row = $("#typed template").content.cloneNode(true);
    const button = row.querySelector("button");
    row.querySelector("span").textContent = title.text;
    if (isHeld()) button.addEventListener("click", () => load(title));
    else button.dataset.copy = title.text;
    return row;
  });
  $("#typed ul").replaceChildren(...rows);
  $("#typed").hidden = rows.length === 0;
}

function change(fields) {
  Object.assign(state, fields);
  work.note(structuredClone(state));
  document.dispatchEvent(new Event("workchange"));
}

export function noteTitle() {
  state.titles[0].text = $("#title").value;
  change({});
}

export function noteSwitches() {
  const off = fixes().filter((box) => !box.checked);
  const switched = Object.fromEntries(off.map((box) => [box.dataset.key, false]));
  change({ fixes: switched, add_tag: $("#add-tag")?.checked ?? state.add_tag });
}

// The edit to send: of the picked draft, or of the editor's title while that is open.
export function edit() {
  const title = isEditing() ? state.titles[0] : { text: draft(), start: draft(), from_draft: true };
  const judged = draftIsUsable() ? "" : draft(); // a draft that cannot be used is still judged
  return {
    title: title.text,
    draft: title.from_draft ? title.start : judged,
    fixes: fixes().filter((box) => box.checked).map((box) => Number(box.value)),
    add_tag: $("#add-tag")?.checked ?? false,
    version: Number(data().version),
  };
}

function mark(index) {
  const choice = $$("[name=draft]")[index];
  if (!choice) return false;
  choice.checked = true;
  for (const title of $$("[data-beside]")) title.hidden = Number(title.dataset.beside) !== index;
  return true;
}

export function pick(index) {
  if (!mark(index)) return false;
  change({ draft: draft() });
  if (isEditing() && draftIsUsable()) load(titleFrom(draft(), true));
  return true;
}

export function switchAllFixes() {
  const anyOn = fixes().some((box) => box.checked);
  for (const box of fixes()) box.checked = !anyOn;
  noteSwitches();
}

// What has been made of that draft or starting point so far.
const titleFrom = (start, from_draft) =>
  typed().find((title) => title.start === start && title.from_draft === from_draft) ?? { start, text: start, from_draft };

// Puts a title in the editor. The one that was there is listed under it, if it was typed in.
function load(title) {
  const field = $("#title");
  $("#editor").hidden = false;
  if (title.from_draft && mark(drafts().indexOf(title.start))) state.draft = title.start;
  for (const button of $$("[data-start]")) button.ariaPressed = String(button.dataset.start === title.start);
  field.value = title.text;
  field.focus();
  field.setSelectionRange(title.text.length, title.text.length);
  change({ titles: [title, ...typed().filter((other) => other !== title)], editing: true });
  listTyped();
  $("#editor").scrollIntoView({ block: "nearest" });
}

// Goes on with what was typed, unless it was typed over another of the card's drafts.
export function editDraft() {
  const isOfAnother = ({ start, from_draft }) => from_draft && start !== draft() && drafts().includes(start);
  load(typed().find((title) => !isOfAnother(title)) ?? titleFrom(draft(), true));
}

// Loads one of the asker's wordings; by default the next, or the one that was being typed in.
export function startFrom(button) {
  const starts = $$("[data-start]").map(({ dataset }) => dataset.start);
  const begun = !button && !isEditing() && typed().find((title) => !title.from_draft);
  const current = isEditing() ? starts.indexOf(state.titles[0].start) : -1;
  load(begun || titleFrom(button?.dataset.start ?? starts[(current + 1) % starts.length] ?? "", false));
}

// Until a key is typed or the cursor moves, `w` can mean the next starting point.
export function isUntouched() {
  const { value, selectionStart } = $("#title");
  const asLoaded = value === state.titles[0].start && selectionStart === value.length;
  return asLoaded && /\S$/.test(value) && $$("[data-start]").length > 1;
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
  change({ titles: typed(), editing: false });
  listTyped();
}

// A selector for the focused control, by which a newer form of the card can focus it again.
function focusedControl() {
  const { id: name, dataset } = $("#card :focus") ?? { dataset: {} };
  if (name) return `#${name}`;
  const kind = ["key", "do"].find((attribute) => dataset[attribute]);
  return kind && `#card [data-${kind}="${dataset[kind]}"]`;
}

// Shows a card with the reviewer's work on it: the page's own if that is the newer, or the server's.
export function show(html) {
  const [was, ownIsNewer, focused] = [id(), isHeld() || work.isUnsent(), focusedControl()];
  $("#card").innerHTML = html;
  const isSame = id() === was;
  if (!isSame || !isHeld()) scrollTo(0, 0);
  if (!isSame || !ownIsNewer) {
    state = id() ? JSON.parse(data().work) : null;
    work.begin(id(), structuredClone(state));
  }
  if (!state) return;
  mark(drafts().indexOf(state.draft));
  for (const box of fixes()) box.checked = state.fixes[box.dataset.key] ?? true;
  if ($("#add-tag")) $("#add-tag").checked = state.add_tag;
  if (isHeld() && state.editing && state.titles.length > 0) load(state.titles[0]);
  else listTyped();
  if (isSame && focused) $(focused)?.focus({ preventScroll: true });
}
