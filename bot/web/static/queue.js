// The queue's keys and buttons. The keys are those of the terminal.

import * as card from "./card.js";
import { KEYS as OFFER_KEYS, completer } from "./offers.js";
import { $, $$, copyFrom, say } from "./page.js";
import * as session from "./session.js";
import { switchedBy, switchTogether, valuesOf } from "./switches.js";

const SCROLL_PIXELS = 80;

const send = (action, fields) => session.act(action, { edit: card.edit(), ...fields });
const switches = () => $$("#fixes input:enabled");
const sayNoMarkdown = () => say("Only the title can be edited here.");

function accept() {
  if (!$("#new-tag")?.value.trim()) return send("accept", { edit: card.wholeEdit() });
  $("#new-tag").focus();
  say("You have begun a tag. Add it with Enter, or delete it.");
}

function addTags(tags) {
  $("#new-tag").value = "";
  $("#tag-offers").replaceChildren();
  card.noteTags(Object.fromEntries(tags.map((tag) => [tag, true])));
}

function remarkOnTitle(notice) {
  $("#doubt").textContent = notice;
  $("#doubt").classList.toggle("objects", /· (?!from)/.test(notice));
}

const titleOffers = completer("#title", "#offers", () => session.request("check", { edit: card.edit() }), card.putTitle, remarkOnTitle);
const tagOffers = completer("#new-tag", "#tag-offers", () => session.request("tags", { text: $("#new-tag").value }), async (tag) => {
  const { tags } = (await tagOffers.reply()) ?? { tags: [] };
  addTags([...tags.slice(0, -1), tag]);
});

// Enter adds what is typed, or with nothing typed goes back to the card.
async function enterTags() {
  if (!$("#new-tag").value.trim()) return $("#new-tag").blur();
  const update = await tagOffers.reply();
  if (update) addTags(update.tags);
  else say("The tag was not added. Try again.", true);
}

const onAnyScreen = {
  undo: session.undo,
  takeOver() {
    const button = $("[data-do=takeOver]");
    if (button) session.act("take_over", { target: Number(button.dataset.card) });
  },
  next: () => card.isHeld() || session.act("next"),
  open: () => ($("#question-link") ? $("#question-link").click() : card.id() && session.sayNoSite()),
  async go() {
    const title = $("#handover .title") ?? $(".card .handover .title");
    if (title) await copyFrom(title);
    session.goToEditPage();
  },
  copy: session.copyNext,
  copyTitle: () => session.copyPart("Title"),
  copyBody: () => session.copyPart("Body"),
  copySummary: () => session.copyPart("Summary"),
  pending: async () => (await session.act("pending")) && $("#not-live").showModal(),
  addLinks: () => $("#add").showModal(),
  down: () => scrollBy(0, SCROLL_PIXELS),
  up: () => scrollBy(0, -SCROLL_PIXELS),
  filters() {
    $("#tags").value = $("#headline")?.dataset.tags ?? "";
    $("#second-tier").checked = session.inSecondTier();
    $("#filters").showModal();
  },
  help() {
    if (!$("#help")) return say("There is help once the queue has loaded."); // it depends on the card's site
    $("#go-at-once").checked = session.goesAtOnce();
    $("#help").showModal();
  },
};
const onACard = {
  accept: () => (card.draftIsUsable() ? accept() : card.write()),
  edit: () => (card.draftIsUsable() ? card.editDraft() : card.write()),
  write: card.write,
  reject: card.askWhy,
  rejectAsClose: () => $("[data-do=rejectAsClose]") && send("reject", { reason: "close" }),
  skip: () => send("skip"),
  cancel: card.cancel,
  unfold: () => $("[data-do=unfold]") && send("unfold"),
  switchAllFixes: () => card.noteFixes(switchTogether(card.foundFixes())),
  tag: () => ($("#new-tag") ? $("#new-tag").focus() : sayNoMarkdown()),
  body: () => ($("#markdown") ? card.editBody() : sayNoMarkdown()),
  fixes() {
    switches()[0]?.focus();
    const keys = "↑ ↓ move, Space switches one, n switches all, f goes back.";
    say(switches().length ? keys : "There are no fixes.");
  },
};
const KEYS = {
  a: "accept", e: "edit", w: "write", r: "reject", s: "skip", f: "fixes", t: "tag", u: "undo", n: "next",
  m: "takeOver", o: "open", g: "go", c: "copy", p: "pending", j: "down", k: "up", "?": "help", h: "help",
  b: "body", d: "unfold", x: "rejectAsClose", T: "copyTitle", B: "copyBody", S: "copySummary",
};

const command = (name) => onAnyScreen[name] ?? (card.isHeld() ? onACard[name] : undefined);

// Each of these gives what a key does in one part of the page, or nothing.

function inEditor({ key, shiftKey, target }) {
  if (key === "Escape") return card.cancel;
  if (key === "Enter" && !target.matches("button, a, summary")) return accept;
  if (target.id !== "title") {
    const isForTarget = key === " " && target !== document.body;
    if (key.length === 1 && !isForTarget) $("#title").focus(); // so the letter goes to the title
    return;
  }
  if (!card.writesOwnTitle()) return;
  if (key === "Tab" && shiftKey) return () => card.startFrom();
  if (key in OFFER_KEYS && target.selectionStart === target.value.length) return () => titleOffers.takeBy(key);
}

function inTags({ key, shiftKey, target }) {
  if (key === "Escape") return () => target.blur();
  if (key in OFFER_KEYS && !shiftKey && target.value) return () => tagOffers.takeBy(key);
  const last = $$("[name=tag]:checked").at(-1);
  if (key === "Backspace" && !target.value && last) return () => last.click();
}

const inBody = ({ key }) => key === "Escape" && card.cancel;

function inReasons({ key }) {
  if (key === "Escape") return card.cancel;
  const button = $$("[data-reason]").find(({ dataset }) => dataset.key === key);
  return button && (() => button.click());
}

function inFixes({ key, target }) {
  const boxes = switches();
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[key];
  if (step) return () => boxes[boxes.indexOf(target) + step]?.focus();
  if (key === "x") return () => target.click();
  if (key === "n") return onACard.switchAllFixes;
  if (["f", "q", "Escape", "Enter"].includes(key)) return () => target.blur();
  return onCard({ key });
}

function onCard({ key }) {
  if (/^[1-4]$/.test(key) && card.draft()) return () => card.pick(key - 1) || say(`There is no draft ${key}.`);
  return command(KEYS[key]);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey && event.key === "s" && card.isEditing()) {
    event.preventDefault();
    titleOffers.takeBy("spelling");
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  let handler = onCard;
  if (card.isInTags()) handler = inTags;
  else if (event.target.id === "markdown" || (card.isInBody() && event.key === "Escape")) handler = inBody;
  else if (card.isEditing()) handler = inEditor;
  else if (card.isRejecting()) handler = inReasons;
  else if (event.target.closest("#fixes")) handler = inFixes;
  const action = handler(event);
  if (!action) return;
  event.preventDefault();
  const moves = ["j", "k", "ArrowDown", "ArrowUp"].includes(event.key);
  if (!event.repeat || moves) action(); // a key that is held down gives one verdict
});

document.addEventListener("click", ({ target, detail: clicks }) => {
  const button = target.closest("button");
  const { do: name, reason, start } = button?.dataset ?? {};
  if (clicks > 1 && button?.closest(".actions")) return; // a double click is not about the next card
  if (clicks && target.matches("button, #card [type=checkbox], [name=draft]")) target.blur(); // keys are the card's again
  if (target.name === "draft") card.pick($$("[name=draft]").indexOf(target));
  const editLink = target.closest(".edit-page");
  if (editLink) copyFrom(editLink.parentElement.querySelector(".title")); // not another card's title
  if (name) command(name)?.();
  else if (reason) send("reject", { reason });
  else if (start) card.startFrom(button);
});

document.addEventListener("change", ({ target }) => {
  if (target.closest("#fixes")) card.noteFixes(switchedBy(target));
  if (target.name === "tag") card.noteTags(valuesOf([target]));
  if (target.id === "go-at-once") session.setGoesAtOnce(target.checked);
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const ofCard = { editor: accept, tagging: enterTags }[form.id];
  if (!ofCard && !form.dataset.send) return;
  event.preventDefault();
  if (ofCard) return ofCard();
  const tier = form.dataset.send === "filter" ? { second_tier: $("#second-tier").checked } : {};
  if (await session.act(form.dataset.send, { text: form.elements.text.value, ...tier })) form.reset();
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "title") card.noteTitle();
  if (target.id === "markdown") card.noteBody();
  if (target.id === "new-tag") tagOffers.refresh();
});

document.addEventListener("workchange", () => card.isEditing() && titleOffers.refresh());

session.start();
