// Talks to the server for the queue's page: verdicts, the lease, and the hand-over of an edit.

import * as card from "./card.js";
import { $, $$, copyFrom, post, say } from "./page.js";
import * as tab from "./tab.js";
import * as work from "./work.js";

const RENEW_MS = 30_000;
const SOON_MS = 3000; // by then the server has asked the site about the card, or drafted it
const IDLE_MS = 30 * 60_000; // without a key or a touch, after which the lease is left to lapse
const READING_MS = 1000; // a card that changed by itself takes no verdict for this long
const PAUSE_MS = 1000; // without a letter, after which the reviewer has stopped typing
const SAVE_MS = 300; // after a change, when it is sent
const SLOW_MS = 400; // after which the page says that it is waiting
const PATIENCE_MS = 90_000; // for a reply; Add may have to wait out a minute's pause of the API
const VERDICTS = ["accept", "reject", "skip"];
const GO_AT_ONCE = "retitle: go to the edit page";

const page = $("#queue").dataset;
let secondTier = new URLSearchParams(location.search).has("unsure");
let wanted = 0; // the card to open: the one that a link names, or that was here before a reload
let isCardsPage = page.card !== "0"; // the address names a card, and that card is still on screen
let turn = Promise.resolve(); // requests go one at a time, so replies come in order
let busy = false; // with an action of the reviewer's
let lastInput = Date.now();
let lastLetter = 0; // when one was typed in the editor
let seenAt = 0; // from when the card counts as seen
let copies = 0; // of the last edit's parts
let trouble = ""; // why a renewal last failed
let timer;
let saveTimer;

export const inSecondTier = () => secondTier;
export const goesAtOnce = () => localStorage.getItem(GO_AT_ONCE) !== "false";
export const setGoesAtOnce = (on) => localStorage.setItem(GO_AT_ONCE, on);

export const sayNoSite = () => say("The demo's questions are made up, so they have no page on a site.");

export async function request(action, fields = {}, options = {}) {
  const ask = { tab: tab.name, earlier_tab: tab.earlier.name, second_tier: secondTier, card: card.id(), ...fields };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const update = await post(`${page.url}/${action}`, JSON.stringify(ask), { signal, ...options });
  if (ask.tab === tab.name) tab.settle();
  return update;
}

const requestWithWork = (action, fields, options) =>
  work.sentWith((unsent) => request(action, { ...fields, ...unsent }, options));
const sendLeftovers = () => work.sendLeftovers((unsent) => request("keep", unsent));

// Runs a task that the reviewer did not ask for, and tells of its failure until one succeeds.
function inBackground(task) {
  turn = turn.then(async () => {
    try {
      await task();
      if (trouble === $("#notice").textContent) say("");
    } catch (error) {
      trouble = withComfort(error);
      say(trouble, true);
    }
  });
}

const withComfort = ({ message }) => (card.hasTyping() ? `${message} What you typed is kept.` : message);

function saveSoon() {
  clearTimeout(saveTimer);
  const isSwitch = card.needsRedraw() && !card.isInBody();
  saveTimer = setTimeout(() => inBackground(save), isSwitch ? 0 : SAVE_MS);
}

async function save() {
  if (card.needsRedraw()) {
    const { notice } = await card.redraw(() => requestWithWork("preview", { edit: card.wholeEdit() }));
    if (notice) say(notice);
  } else if (work.isUnsent()) await requestWithWork("keep");
}

function apply(update) {
  if (update.card !== null) card.show(update.card);
  for (const part of ["status", "handover", "pending"]) {
    if (update[part] !== null) $(`#${part}`).innerHTML = update[part];
  }
  if (update.news) $("#news").append(`${update.news} `);
}

function renewIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(renew, milliseconds);
}

// The card is not replaced under these: on another card, the keys still to come would be commands.
const handsAreBusy = () => card.isEditing() || card.isInBody() || card.isInTags() || card.isRejecting() || $("#card dialog[open]");

async function keepCard(mayInterrupt = false) {
  const was = card.id();
  await sendLeftovers();
  if (was && !card.isHeld()) {
    // It is on screen only to say why it takes no verdict.
    if (work.isUnsent()) await requestWithWork("keep");
    return;
  }
  const action = was || wanted ? "open" : "next";
  const shown = was ? { card: was, stamp: card.stamp(), edit: card.wholeEdit() } : { card: wanted, linked: isCardsPage };
  const update = await requestWithWork(action, shown);
  if (handsAreBusy() && !mayInterrupt) {
    update.card = null;
    if (update.lost || update.notice) say(update.lost || update.notice, true);
  }
  const first = !$("#headline");
  apply(update);
  wanted = 0;
  if (card.needsRedraw()) saveSoon(); // its preview failed
  if (first || $("[data-awaits]")) renewIn(SOON_MS);
  if (first || update.card === null || !card.id()) return;
  seenAt = Date.now() + READING_MS;
  if (card.isHeld()) say(was ? "This card has just changed." : "A new card has come.");
}

// A tab in the background, or one that the browser loaded ahead of a click, takes no card.
function renew() {
  renewIn(RENEW_MS);
  if (document.hidden || document.prerendering || Date.now() - lastInput > IDLE_MS) return;
  inBackground(keepCard);
}

// The clipboard always gets a title of this question, so the last one's text cannot be pasted into it.
async function handOver(remarks) {
  copies = 0;
  const copied = await copyFrom($("#handover .title"));
  if (remarks.length > 0) say([$("#notice").textContent, ...remarks].join(" "));
  if (goesAtOnce() && copied && !("demo" in page)) goToEditPage();
}

async function perform(action, fields) {
  const [id, isVerdict, letter] = [card.id(), VERDICTS.includes(action), lastLetter];
  if (isVerdict) {
    tab.addStep(id); // before the reply, which may be lost
    $("#handover").replaceChildren();
    $("#news").replaceChildren();
  }
  await sendLeftovers(); // the next card may be one of theirs
  const update = await requestWithWork(action, fields);
  const typedMore = lastLetter !== letter;
  if (typedMore) await pauseInTyping();
  if (update.error) {
    if (isVerdict) tab.dropStep(id);
    await keepCard(true); // it may have changed or gone
    throw new Error(update.error);
  }
  if (action === "undo") tab.dropStep(fields.target);
  if (update.card !== null) {
    if (isVerdict && work.isUnsent()) card.cancel();
    if (work.isUnsent()) await requestWithWork("keep").catch(() => {}); // the browser keeps it too
    $("dialog[open]")?.close();
    if (!["filter", "unfold"].includes(action)) $("#handover").replaceChildren();
    secondTier = action !== "add" && (fields.second_tier ?? secondTier);
    isCardsPage = false;
    history.replaceState(null, "", page.url + (secondTier ? "?unsure" : ""));
    renewIn(SOON_MS);
  }
  apply(update);
  const late = isVerdict && typedMore ? "Your last letters came after that. Undo brings them back." : "";
  return { remarks: [update.notice, late].filter(Boolean), accepted: update.handover !== null };
}

// The card stays until the reviewer stops, so that all of their letters go to its editor.
async function pauseInTyping() {
  while (Date.now() - lastLetter < PAUSE_MS) await new Promise((resume) => setTimeout(resume, 50));
}

async function whileWaiting(task) {
  const reminder = setInterval(() => say("Waiting for the server…"), SLOW_MS);
  $("#queue").ariaBusy = "true";
  try {
    return await task;
  } finally {
    clearInterval(reminder);
    $("#queue").ariaBusy = "false";
  }
}

// Gives whether it was done. A key is never applied to a card that has not been seen.
export async function act(action, fields = {}) {
  if (busy) return false;
  busy = true;
  const shown = card.id();
  const performed = turn.then(() => {
    if (VERDICTS.includes(action) && (card.id() !== shown || Date.now() < seenAt)) {
      throw new Error("The card has only just changed. Look at it, and try again.");
    }
    return perform(action, fields);
  });
  const done = whileWaiting(performed).then(async ({ remarks, accepted }) => {
    if (accepted) await handOver(remarks);
    else say(remarks.join(" "));
    return true;
  });
  turn = done.catch((error) => say(withComfort(error), true)).finally(() => (busy = false));
  return Boolean(await turn);
}

// On a card's own page, and on a card with the reviewer's verdict, undo means that card.
export function undo() {
  const last = isCardsPage && tab.lastStep() !== card.id() ? 0 : tab.lastStep();
  const target = card.hasOwnVerdict() ? card.id() : last;
  if (target) act("undo", { target });
  else say(isCardsPage ? "You have done nothing to this card that could be undone." : "There is nothing to undo.");
}

export function goToEditPage() {
  const link = $("#handover .edit-page") ?? $(".card .edit-page");
  if (!link) return "demo" in page ? sayNoSite() : say("Accept a card first.");
  const opened = window.open(link.href);
  if (opened) opened.opener = null;
  else say("The browser kept the edit page from opening. Press its button.");
}

export function copyNext() {
  const parts = $$("#handover [data-copy]");
  if (parts.length === 0) return say("Accept a card first.");
  copyFrom(parts[++copies % parts.length]);
}

// A part that the edit lacks leaves its title on the clipboard, not another question's text.
export async function copyPart(name) {
  const edit = $("#handover .handover") ?? $(".card .handover");
  if (!edit) return say("Accept a card first.");
  const part = edit.querySelector(`[data-name=${name}]`);
  await copyFrom(part ?? edit.querySelector(".title"));
  if (!part) say(`This edit has no new ${name.toLowerCase()}. ${$("#notice").textContent}`);
}

function noteInput() {
  const wasIdle = Date.now() - lastInput > IDLE_MS;
  lastInput = Date.now();
  if (wasIdle) renew();
}

for (const name of ["keydown", "pointerdown", "wheel"]) addEventListener(name, noteInput, { capture: true });
for (const name of ["visibilitychange", "prerenderingchange"]) {
  document.addEventListener(name, () => {
    lastInput = Date.now();
    renew();
  });
}
document.addEventListener("workchange", saveSoon);
document.addEventListener("input", ({ target }) => {
  if (["title", "markdown"].includes(target.id)) lastLetter = Date.now();
});
addEventListener("pagehide", () => {
  tab.leave(card.isHeld() || card.hasTyping() ? card.id() : wanted);
  if (card.id()) requestWithWork("release", {}, { keepalive: true }).catch(() => {});
});
addEventListener("online", renew);
addEventListener("pageshow", ({ persisted }) => persisted && start()); // from the back-forward cache

export function start() {
  tab.arrive();
  wanted = (isCardsPage ? Number(page.card) : tab.earlier.card) ?? 0;
  lastInput = Date.now();
  renew();
}
