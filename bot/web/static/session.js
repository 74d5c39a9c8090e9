// Talks to the server for the queue's page: verdicts, the lease, and the hand-over of an edit.

import * as card from "./card.js";
import { $, $$, copyFrom, post, say } from "./page.js";

const RENEW_MS = 30_000;
const SOON_MS = 3000; // by then the server has asked the site about the card, or drafted it
const IDLE_MS = 30 * 60_000; // without a key or a touch, after which the lease is left to lapse
const READING_MS = 1000; // a card that changed by itself takes no verdict for this long
const GO_AT_ONCE = "retitle: go to the edit page";

const page = $("#queue").dataset;
let secondTier = new URLSearchParams(location.search).has("unsure");
let linked = Number(page.card); // the card that a report's link names, until it is shown
let turn = Promise.resolve(); // requests go one at a time, so replies come in order
let busy = false; // with an action of the reviewer's
let lastInput = Date.now();
let seenAt = 0; // from when the card counts as seen
let copies = 0; // of the last edit's parts
let trouble = ""; // why a renewal last failed
let timer;

export const isBusy = () => busy;
export const inSecondTier = () => secondTier;
export const goesAtOnce = () => (localStorage.getItem(GO_AT_ONCE) ?? String(!("demo" in page))) === "true";
export const setGoesAtOnce = (on) => localStorage.setItem(GO_AT_ONCE, on);

export function setTier(second) {
  secondTier = second;
}

export function request(action, fields = {}, options = {}) {
  const ask = { second_tier: secondTier, card: card.id(), ...fields };
  return post(`${page.url}/${action}`, JSON.stringify(ask), options);
}

function apply(update) {
  if (update.card !== null) card.show(update.card);
  for (const part of ["status", "handover", "pending"]) {
    if (update[part] !== null) $(`#${part}`).innerHTML = update[part];
  }
}

function renewIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(renew, milliseconds);
}

// Were the editor closed under someone's hands, their letters would be taken for commands.
const handsAreBusy = () => card.isEditing() || card.isRejecting() || $("#card dialog[open]");

async function keepCard(mayInterrupt = false) {
  const [was, wanted] = [card.id(), linked || card.id()];
  if (was && !card.isHeld()) return; // it is on screen only to say why it takes no verdict
  const update = await request(wanted ? "open" : "next", { card: wanted, stamp: card.stamp() });
  if (handsAreBusy() && !mayInterrupt) update.card = null;
  const first = !$("#headline");
  apply(update);
  linked = 0;
  if (first || $("[data-awaits]")) renewIn(SOON_MS);
  if (first || update.card === null || !card.id()) return;
  seenAt = Date.now() + READING_MS;
  if (card.isHeld()) say(was ? "This card has just changed." : "A new card has come.");
}

// A tab in the background, or one that the browser loaded ahead of a click, takes no card.
export function renew() {
  renewIn(RENEW_MS);
  if (document.hidden || document.prerendering || Date.now() - lastInput > IDLE_MS) return;
  turn = turn.then(async () => {
    try {
      await keepCard();
      if (trouble === $("#notice").textContent) say("");
    } catch (error) {
      say((trouble = error.message), true);
    }
  });
}

async function handOver() {
  copies = 0;
  const title = $("#handover [data-name=Title]");
  if (title) await copyFrom(title);
  else say("That is the generated draft, so write the title on the site.");
  if (goesAtOnce()) goToEditPage();
}

async function perform(action, fields) {
  const update = await request(action, fields);
  if (update.error) {
    await keepCard(true); // it may have changed or gone
    throw new Error(update.error);
  }
  if (update.card !== null) {
    $("dialog[open]")?.close();
    if (action !== "filter") $("#handover").replaceChildren();
    history.replaceState(null, "", page.url + (secondTier ? "?unsure" : ""));
    renewIn(SOON_MS);
  }
  apply(update);
  say(update.notice);
  if (update.handover !== null) await handOver();
}

// Gives whether it was done. A key is never applied to a card that has not been seen.
export async function act(action, fields = {}) {
  if (busy) return false;
  busy = true;
  const shown = card.id();
  const done = turn.then(async () => {
    const isVerdict = ["accept", "reject", "skip"].includes(action);
    if (isVerdict && (card.id() !== shown || Date.now() < seenAt)) {
      throw new Error("The card has only just changed. Look at it, and try again.");
    }
    await perform(action, fields);
    return true;
  });
  turn = done.catch((error) => say(error.message, true)).finally(() => (busy = false));
  return Boolean(await turn);
}

export function goToEditPage() {
  const link = $("#handover .edit-page") ?? $(".card .edit-page");
  if (!link) return say("Accept a card first.");
  const opened = window.open(link.href);
  if (opened) opened.opener = null;
  else say("The browser kept the edit page from opening. Press its button.");
}

export function copyNext() {
  const parts = $$("#handover [data-copy]");
  if (parts.length === 0) return say("Accept a card first.");
  const summary = parts.findIndex((part) => part.dataset.name === "Summary");
  copyFrom(parts[(summary + copies++) % parts.length]);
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
addEventListener("pagehide", () => card.isHeld() && request("release", {}, { keepalive: true }).catch(() => {}));
