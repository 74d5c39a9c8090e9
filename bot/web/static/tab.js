// What belongs to this tab: its name, which holds its lease, and the cards that it can undo.
//
// A duplicated tab starts with a copy of sessionStorage, so the name is stored only while the page
// is away. A page that finds it there is this tab come back, by a reload or by Back.

import { $ } from "./page.js";

const LEFT = `retitle: left: ${$("#queue").dataset.reviewer}`;
const STEPS = `retitle: steps: ${$("#queue").dataset.reviewer}`;
const MAX_STEPS = 500;

export let name = "";
export let earlier = {}; // the name and the card with which the page left

// A new name each time, or a late release of the old name's card would free the new one's.
export function arrive() {
  name = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16)).join("");
  earlier = JSON.parse(sessionStorage.getItem(LEFT)) ?? {};
  if (earlier.address !== location.href) earlier.card = 0;
  sessionStorage.removeItem(LEFT);
}

// The server has ended the earlier name's lease.
export function settle() {
  earlier = {};
}

export function leave(card) {
  sessionStorage.setItem(LEFT, JSON.stringify({ name: earlier.name ?? name, card, address: location.href }));
}

const steps = () => JSON.parse(sessionStorage.getItem(STEPS)) ?? [];
const store = (cards) => sessionStorage.setItem(STEPS, JSON.stringify(cards.slice(-MAX_STEPS)));

export const lastStep = () => steps().at(-1);
export const dropStep = (card) => store(steps().filter((other) => other !== card));
export const addStep = (card) => store([...steps().filter((other) => other !== card), card]);
