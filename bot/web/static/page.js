// What the queue and the tool share: asking the server, notices and the clipboard.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

const NOTICE_MS = 1500; // and a moment for each letter
const LETTER_MS = 50;
const notice = $("#notice");
let noticeTimer;

// An open dialog would cover the notice, and a closed one would hide it.
const placeNotice = () => ($("dialog[open]") ?? document.body).append(notice);
document.addEventListener("close", placeNotice, { capture: true });

// An error stays until the next notice.
export function say(text, isError = false) {
  placeNotice();
  notice.textContent = text;
  notice.classList.toggle("error", isError && text !== "");
  clearTimeout(noticeTimer);
  if (!isError) noticeTimer = setTimeout(() => (notice.textContent = ""), NOTICE_MS + LETTER_MS * text.length);
}

const failure = (message, status) => Object.assign(new Error(message), { status });

// Gives the reply's JSON, or throws an error that is worded for people. Its status is the reply's, or 0.
export async function post(url, body, options = {}) {
  const headers = { Accept: "application/json", "X-CSRF-Token": $("meta[name=csrf-token]").content };
  const response = await fetch(url, { method: "POST", headers, body, ...options }).catch(() => {
    throw failure("The server cannot be reached.", 0);
  });
  if (response.status === 401) throw failure("You are signed out. Load the page again to sign in.", 401);
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  const why = reply?.error ?? `the server answered ${response.status}`;
  throw failure(`${why[0].toUpperCase()}${why.slice(1)}.`, response.status);
}

// Over plain HTTP there is no navigator.clipboard, and this older way is the only one.
function copyBySelecting(text) {
  const focused = document.activeElement;
  const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
  Object.assign(field.style, { position: "fixed", top: 0, opacity: 0 });
  ($("dialog[open]") ?? document.body).append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  focused?.focus({ preventScroll: true });
  return copied;
}

// Copies a button's data-copy, and says truthfully whether that worked.
export async function copyFrom(button) {
  const { copy: text, name } = button.dataset;
  let copied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    copied = copyBySelecting(text);
  }
  say(copied ? `${name} copied.` : `The browser refused to copy the ${name.toLowerCase()}. Select it, and copy it yourself.`, !copied);
  return copied;
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  if (button) copyFrom(button);
});
