// The checkboxes of a post's fixes: one for each fix, and one for each kind.

import { $$ } from "./page.js";

export const fixes = () => $$("[name=fix]");

// Several as one: all off if any is on, or else the usual ones on. Gives those that it set.
export function switchTogether(boxes) {
  const free = boxes.filter((box) => !box.disabled);
  const on = !free.some((box) => box.checked);
  for (const box of free) box.checked = on && ("usual" in box.dataset || free.length === 1);
  return free;
}

// Call it when a box has been clicked. Gives the fixes' boxes that this has set.
export const switchedBy = (box) =>
  box.name === "kind" ? switchTogether([...box.closest(".kind").querySelectorAll("[name=fix]")]) : [box];

export const valuesOf = (boxes) => Object.fromEntries(boxes.map((box) => [box.dataset.key, box.checked]));
