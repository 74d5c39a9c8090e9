// The queue's keys and buttons. The keys are those of the terminal.

import * as card from "./card.js";
import { $, $$, copyFrom, say } from "./page.js";
import * as session from "./session.js";

const TYPING_MS = 120;
const SCROLL_PIXELS = 80;

const send = (action, fields) => session.act(action, { edit: card.edit(), ...fields });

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
    $("#go-at-once").checked = session.goesAtOnce();
    $("#help").showModal();
  },
};
const onACard = {
  accept: () => (card.draftIsUsable() ? send("accept") : card.startFrom()),
  edit: () => (card.draftIsUsable() ? card.editDraft() : card.startFrom()),
  write: () => card.startFrom(),
  reject: card.askWhy,
  skip: () => send("skip"),
  cancel: card.cancel,
  switchAllFixes: card.switchAllFixes,
  tag: () => ($("#add-tag") ? $("#add-tag").click() : say("No missing tag was found.")),
  fixes() {
    card.fixes()[0]?.focus();
    const keys = "↑ ↓ move, Space switches one, n switches all, f goes back.";
    say(card.fixes().length ? keys : "The rules found nothing to fix in the body.");
  },
};
const KEYS = {
  a: "accept", e: "edit", w: "write", r: "reject", s: "skip", f: "fixes", t: "tag", u: "undo", n: "next",
  m: "takeOver", o: "open", g: "go", c: "copy", p: "pending", j: "down", k: "up", "?": "help", h: "help",
};

const command = (name) => onAnyScreen[name] ?? (card.isHeld() ? onACard[name] : undefined);

// Each of these gives what a key does in one part of the page, or nothing.

function inEditor({ key, shiftKey, target }) {
  if (key === "Escape") return card.cancel;
  if (key === "Enter" && !target.matches("button, a, summary")) return () => send("accept");
  if (target.id !== "title") {
    const isForTarget = key === " " && target !== document.body;
    if (key.length === 1 && !isForTarget) $("#title").focus(); // so the letter goes to the title
    return;
  }
  const cycles = (key === "Tab" && !shiftKey && $$("[data-start]").length > 1) || (key === "w" && card.isUntouched());
  if (cycles && card.writesOwnTitle()) return () => card.startFrom();
}

function inReasons({ key }) {
  if (key === "Escape") return card.cancel;
  const button = $$("[data-reason]").find(({ dataset }) => dataset.key === key);
  return button && (() => button.click());
}

function inFixes({ key, target }) {
  const boxes = card.fixes();
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[key];
  if (step) return () => boxes[boxes.indexOf(target) + step]?.focus();
  if (key === "x") return () => target.click();
  if (key === "n") return card.switchAllFixes;
  if (["f", "q", "Escape", "Enter"].includes(key)) return () => target.blur();
  return onCard({ key });
}

function onCard({ key }) {
  if (/^[1-4]$/.test(key) && card.draft()) return () => card.pick(key - 1) || say(`There is no draft ${key}.`);
  return command(KEYS[key]);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  let handler = onCard;
  if (card.isEditing()) handler = inEditor;
  else if (card.isRejecting()) handler = inReasons;
  else if (event.target.name === "fix") handler = inFixes;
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
  if (clicks && target.matches("button, [name=fix], [name=draft]")) target.blur(); // keys are the card's again
  if (target.name === "draft") card.pick($$("[name=draft]").indexOf(target));
  const editLink = target.closest(".edit-page");
  if (editLink) copyFrom(editLink.parentElement.querySelector(".title")); // not another card's title
  if (name) command(name)?.();
  else if (reason) send("reject", { reason });
  else if (start) card.startFrom(button);
});

document.addEventListener("change", ({ target }) => {
  if (target.name === "fix" || target.id === "add-tag") card.noteSwitches();
  if (target.id === "go-at-once") session.setGoesAtOnce(target.checked);
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "editor" && !form.dataset.send) return;
  event.preventDefault();
  if (form.id === "editor") return send("accept");
  const tier = form.dataset.send === "filter" ? { second_tier: $("#second-tier").checked } : {};
  if (await session.act(form.dataset.send, { text: form.elements.text.value, ...tier })) form.reset();
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "title") card.noteTitle();
});

let typingTimer;
document.addEventListener("workchange", () => {
  const target = $("#title");
  if (!card.isEditing()) return;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(async () => {
    const title = target.value;
    const update = card.isEditing() && (await session.request("check", { edit: card.edit() }).catch(() => null));
    if (!update || !target.isConnected || target.value !== title) return;
    $("#doubt").textContent = update.notice;
    $("#doubt").classList.toggle("objects", update.notice.includes("·"));
  }, TYPING_MS);
});

session.start();
