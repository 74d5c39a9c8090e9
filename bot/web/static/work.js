// Saves what the reviewer types and switches: in this browser at once, and then on the server.
// Work stays in the browser until the server has it, so no outage, sign-out or reload loses it.

import { $ } from "./page.js";

const PREFIX = `retitle: unsent work: ${$("#queue").dataset.reviewer}: `;
const MAX_KNOWN = 50;

let card = 0;
let work = null;
let unsent = false;
let known = []; // names the titles and bodies that the server may have from this tab, which `work` replaces

const names = ({ titles, rewrites }) => [...titles.map(({ text }) => text), ...rewrites.map(({ id }) => id)];

function stash() {
  try {
    localStorage.setItem(PREFIX + card, JSON.stringify({ card, work, known }));
  } catch {
    // The browser's store is full. The work still goes to the server.
  }
}

export const isUnsent = () => unsent;

// Begins on a card, with the work that the server has of it.
export function begin(id, saved) {
  [card, work, unsent, known] = [id, saved, false, saved ? names(saved) : []];
}

export function note(changed) {
  if (JSON.stringify(changed) === JSON.stringify(work)) return;
  [work, unsent] = [changed, true];
  stash();
}

// Calls `send` with the fields that carry any unsent work, and gives its reply.
export async function sentWith(send) {
  if (!unsent) return send({});
  const sent = work;
  // If the reply is lost, the server may or may not have this work, so the names add up until one
  // comes. Too many are cut from the middle: the first are certainly stored, and the last may be.
  known = [...new Set([...known, ...names(sent)])];
  if (known.length > MAX_KNOWN) known.splice(MAX_KNOWN / 2, known.length - MAX_KNOWN);
  stash();
  const [id, reply] = [card, await send({ card, work, known })];
  if (id !== card) return reply;
  [known, unsent] = [names(sent), work !== sent];
  if (unsent) stash();
  else localStorage.removeItem(PREFIX + card);
  return reply;
}

// Sends the work that was left unsent on earlier cards and pages, each piece with `send`.
export async function sendLeftovers(send) {
  for (const [key, value] of Object.entries(localStorage)) {
    if (!key.startsWith(PREFIX) || (unsent && key === PREFIX + card)) continue;
    try {
      await send(JSON.parse(value));
      if (localStorage.getItem(key) === value) localStorage.removeItem(key);
    } catch {
      // It stays for the next try. The request that follows reports the failure.
    }
  }
}
