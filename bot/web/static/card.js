// The card on screen: what the reviewer has picked on it, and what they are writing.

import { $, $$, say } from "./page.js";
import { fixes, valuesOf } from "./switches.js";
import * as work from "./work.js";

const data = () => $(".card")?.dataset ?? {};
export const id = () => Number(data().id ?? 0);
export const stamp = () => (isHeld() ? Number(data().stamp) : null);
export const isHeld = () => "stamp" in data();
export const hasOwnVerdict = () => "ownVerdict" in data();
export const draftIsUsable = () => "usable" in data(); // it has one, and its site allows it
export const draft = () => $("[name=draft]:checked")?.value ?? "";
export const isEditing = () => $("#editor")?.hidden === false;
export const isInBody = () => $("#body-editor")?.hidden === false;
export const isInTags = () => document.activeElement?.id === "new-tag";
export const isRejecting = () => $("#reasons")?.hidden === false;

// The reviewer's work on the card, as `storage.work.Work` defines it. The first title is the editor's.
let state = null;
let changes = 0; // counts those that alter the fixes, the tags or the body
let drawn = 0; // how many of them the page shows
let opened = null; // the Markdown in the text area, as a `storage.work.Rewrite`

const isTouched = ({ start, text }) => text.trim() !== "" && text !== start;
const typed = () => state?.titles.filter(isTouched) ?? [];
const drafts = () => $$("[name=draft]").map((choice) => choice.value);
export const hasTyping = () => typed().length > 0 || state?.rewrites.length > 0;
export const writesOwnTitle = () => isEditing() && !state.titles[0].draft;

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

export function putTitle(text) {
  $("#title").value = text;
  $("#title").focus();
  noteTitle();
}

function changeEdit(fields) {
  changes++;
  change(fields);
}

export const noteFixes = (boxes) => changeEdit({ fixes: { ...state.fixes, ...valuesOf(boxes) } });
export const noteTags = (tags) => changeEdit({ tags: { ...state.tags, ...tags } });
export const foundFixes = () => fixes().filter(({ dataset }) => !state.rewrites.some(({ id }) => id === dataset.key));

export function noteBody() {
  const others = state.rewrites.filter(({ id }) => id !== opened.id);
  opened = { ...opened, id: crypto.getRandomValues(new Uint32Array(2)).join("-"), text: $("#markdown").value };
  changeEdit({ rewrites: [opened, ...others] });
}

function loadBody() {
  opened = JSON.parse($("#post").dataset.markdown);
  if (opened && $("#markdown") && $("#markdown").value !== opened.text) $("#markdown").value = opened.text;
}

export function editBody() {
  cancel();
  $("#body-editor").hidden = false;
  $("#markdown").setSelectionRange(0, 0); // first, since the focus scrolls to the cursor
  $("#markdown").focus();
  $("#markdown").scrollTop = 0;
}

export const needsRedraw = () => isHeld() && drawn !== changes;

// Shows the parts that `ask` gets from the server, unless the work has changed again meanwhile.
export async function redraw(ask) {
  const [card, count] = [id(), changes];
  const update = await ask();
  if (card !== id() || count !== changes) return update;
  drawn = count;
  if (update.edit === null) return update;
  const [parts, focused] = [document.createElement("template"), focusedControl()];
  parts.innerHTML = update.edit;
  for (const part of [...parts.content.children]) document.getElementById(part.id)?.replaceWith(part);
  loadBody();
  if (focused && !$("#card :focus")) $(focused)?.focus({ preventScroll: true });
  return update;
}

// As `Choices.title`: with its spelling mended, unless that is switched off.
function pickedDraft() {
  const text = state?.fixes.title === false ? draft() : ($("[name=draft]:checked")?.dataset.mended ?? "");
  return { start: text, text, draft: draft() };
}

// The edit to send: of the picked draft, or of the editor's title while that is open.
export function edit() {
  const title = isEditing() ? state.titles[0] : pickedDraft();
  const judged = draftIsUsable() ? "" : draft(); // a draft that cannot be used is still judged
  return { title: title.text, draft: title.draft || judged, version: Number(data().version) };
}

export const wholeEdit = () => ({ ...edit(), work: structuredClone(state) });

function mark(index) {
  const choice = $$("[name=draft]")[index];
  if (!choice) return false;
  choice.checked = true;
  for (const title of $$("[data-beside]")) title.hidden = Number(title.dataset.beside) !== index;
  return true;
}

export function pick(index) {
  if (!mark(index)) return false;
  changeEdit({ draft: draft() });
  if (isEditing() && draftIsUsable()) load(typed().find((title) => title.draft === draft()) ?? pickedDraft());
  return true;
}

// What has been made of that starting point so far.
const titleFrom = (start) => typed().find((title) => title.start === start && !title.draft) ?? { start, text: start, draft: "" };

// Puts a title in the editor. The one that was there is listed under it, if it was typed in.
function load(title) {
  const field = $("#title");
  $("#editor").hidden = false;
  if (isInBody()) $("#body-editor").hidden = true;
  if (mark(drafts().indexOf(title.draft))) state.draft = title.draft;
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
  const isOfAnother = (title) => title.draft !== draft() && drafts().includes(title.draft);
  load(typed().find((title) => !isOfAnother(title)) ?? pickedDraft());
}

// Opens the title that was being written, or else an empty one.
export const write = () => load(typed().find((title) => !title.draft) ?? titleFrom(""));

// Loads one of the asker's wordings; by default the next, and after the last an empty title.
export function startFrom(button) {
  const starts = $$("[data-start]").map(({ dataset }) => dataset.start);
  load(titleFrom(button?.dataset.start ?? starts[starts.indexOf(state.titles[0].start) + 1] ?? ""));
}

export function askWhy() {
  say(""); // on a phone, the last notice would cover two reasons
  $("#verdicts").hidden = true;
  $("#reasons").hidden = false;
}

export function cancel() {
  if (!isHeld()) return;
  document.activeElement.blur();
  $("#editor").hidden = $("#reasons").hidden = true;
  $("#verdicts").hidden = false;
  if (isInBody()) $("#body-editor").hidden = true;
  change({ titles: typed(), editing: false });
  listTyped();
}

// A selector for the focused control, by which a newer form of the card can focus it again.
function focusedControl() {
  const { id: name, name: group, dataset } = $("#card :focus") ?? { dataset: {} };
  if (name) return `#${name}`;
  const kind = ["key", "do"].find((attribute) => dataset[attribute]);
  return kind && `#card ${group ? `[name=${group}]` : ""}[data-${kind}="${CSS.escape(dataset[kind])}"]`;
}

// Shows a card with the reviewer's work on it: the server's, unless the page has some that is unsent.
export function show(html) {
  const [was, focused] = [id(), focusedControl()];
  $("#card").innerHTML = html;
  const isSame = id() === was;
  if (!isSame || !isHeld()) scrollTo(0, 0);
  if (!isSame || !work.isUnsent()) {
    state = id() ? JSON.parse(data().work) : null;
    work.begin(id(), structuredClone(state));
  }
  drawn = changes;
  if (!state) return;
  if (work.isUnsent()) changeEdit({});
  loadBody();
  mark(drafts().indexOf(state.draft));
  if (isHeld() && state.editing && state.titles.length > 0) load(state.titles[0]);
  else listTyped();
  if (isSame && focused) $(focused)?.focus({ preventScroll: true });
}
