// Completions under a field. The server makes them, and a key or a tap takes one.

import { $ } from "./page.js";

export const KEYS = { Tab: "Tab", ArrowDown: "↓", ArrowUp: "↑" };

function button(key, label, take) {
  const made = Object.assign(document.createElement("button"), { type: "button", tabIndex: -1 });
  const hint = Object.assign(document.createElement("kbd"), { textContent: key, ariaHidden: "true" });
  made.append(hint, Object.assign(document.createElement("span"), { textContent: label }));
  made.addEventListener("mousedown", (event) => event.preventDefault()); // a phone keeps its keyboard
  made.addEventListener("click", take);
  return made;
}

// `ask` gives the server's reply for the field's text; `take` is called with a completion's text.
// `remark` is given the server's notice on the text, which is empty if it did not answer.
export function completer(field, list, ask, take, remark = () => {}) {
  let latest = { text: null, reply: Promise.resolve(null) };
  let asking = false;

  async function reply() {
    const text = $(field)?.value;
    if (text === undefined) return null;
    if (text !== latest.text || latest.failed) latest = { text, reply: ask().catch(() => null) };
    const asked = latest;
    const update = await asked.reply;
    asked.failed = update === null;
    return $(field)?.value === text ? update : null;
  }

  // An offer replaces the whole text. On a slow line, the one on screen lacks the latest letters.
  async function takeTapped(label) {
    const { offers = [], spelling } = (await reply()) ?? {};
    const offer = [...offers, spelling].find((each) => each?.[0] === label);
    if (offer) take(offer[1]);
  }

  function show({ offers = [], spelling, notice = "" }) {
    const keys = Object.values(KEYS);
    const buttons = offers.map(([label], index) => button(keys[index], label, () => takeTapped(label)));
    if (spelling) buttons.push(button("Ctrl-S", `Mend: ${spelling[0]}`, () => takeTapped(spelling[0])));
    $(list).replaceChildren(...buttons);
    remark(notice);
  }

  return {
    reply,
    // One request at a time, however fast the letters come.
    async refresh() {
      if (asking) return;
      asking = true;
      latest.text = null;
      let update;
      do update = await reply();
      while ($(field) && $(field).value !== latest.text);
      asking = false;
      if ($(field)) show(update ?? {});
    },
    // Waits for the completions of what is typed now, so that a fast key takes no stale one.
    async takeBy(key) {
      const update = await reply();
      const offer = key in KEYS ? update?.offers[Object.keys(KEYS).indexOf(key)] : update?.spelling;
      if (offer) take(offer[1]);
    },
  };
}
