// Shows the small model's answer at once, and the writer's when it is ready.

import { $, $$, post, say } from "./page.js";
import { fixes, switchedBy } from "./switches.js";

const form = $("#ask");
const fields = $$("#ask input:not([type=hidden]), #ask textarea");
const program = $("#ask details");
const KEPT = `retitle: typed by ${form.dataset.reviewer}`;
let latest = 0; // an answer to an earlier question is not shown

// The tab keeps what is typed through a reload, Back, or a new sign-in.
function keep() {
  const typed = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  $("#left-out").hidden = !typed.code;
  try {
    sessionStorage.setItem(KEPT, JSON.stringify({ typed, open: program.open }));
  } catch {
    say("The browser cannot keep this text, so copy it before you leave the page.", true);
  }
}

function restore() {
  const kept = JSON.parse(sessionStorage.getItem(KEPT));
  if (!kept) return;
  for (const field of fields) field.value = kept.typed[field.name];
  program.open = kept.open;
  $("#left-out").hidden = !kept.typed.code;
}

function showError(error) {
  const line = Object.assign(document.createElement("p"), { className: "alarm", textContent: error.message });
  $("#answer").replaceChildren(line);
}

// Focus goes to the same title or link in the new answer or, failing that, to the answer's start.
function showAnswer(html) {
  const identity = (element) => element.dataset.copy ?? element.href;
  const focused = $("#answer :focus");
  $("#answer").innerHTML = html;
  if (!focused) return;
  const same = $$("#answer :is(a, button)").find((element) => identity(element) === identity(focused));
  (same ?? $("#result")).focus({ preventScroll: true });
}

let tidied = null; // the question whose body's fixes are shown
let tidyings = 0;

// Shows the body with its fixes, as they are switched in `boxes`.
async function tidy(boxes) {
  const [mine, ask] = [++tidyings, new FormData()];
  for (const name of ["title", "markdown", "tags"]) ask.set(name, tidied.get(name));
  for (const box of boxes) ask.append(box.checked ? "on" : "off", box.dataset.key);
  $("#tidied [data-copy]")?.setAttribute("disabled", ""); // it holds the text from before
  try {
    const { html } = await post($("#tidied").dataset.url, ask);
    if (mine !== tidyings) return;
    const focused = $("#tidied :focus")?.dataset.key;
    $("#tidied").innerHTML = html;
    $$("#tidied input").find(({ dataset }) => dataset.key === focused)?.focus({ preventScroll: true });
  } catch (error) {
    if (boxes.length > 0) say(error.message, true); // otherwise the answer shows the same error
  }
}

async function ask() {
  const mine = ++latest;
  const question = new FormData(form);
  if (!program.open) question.delete("code");
  tidied = question;
  $("#tidied").replaceChildren();
  tidy([]);

  function progress(text) {
    if (mine === latest) $("#progress").textContent = text;
  }
  async function answer(query) {
    const { html, model } = await post(form.dataset.url + query, question);
    if (mine === latest) showAnswer(html);
    return model;
  }

  progress("Reading your question…");
  let smallModel;
  try {
    smallModel = await answer("?fast");
  } catch (error) {
    if (mine === latest) showError(error);
  }
  const asksWriter = smallModel !== undefined && "writer" in form.dataset;
  progress(asksWriter ? "This is the small model's answer. The writer's will replace it in a moment…" : "");
  if (mine !== latest) return;
  $("#result").scrollIntoView({ block: $("#result").offsetHeight > innerHeight ? "start" : "nearest" });
  if (!asksWriter) return;
  try {
    const fellBack = (await answer("")) === smallModel;
    progress(fellBack ? "This is the small model's answer. The writer could not answer." : "This is the writer's answer.");
  } catch (error) {
    progress(`This is the small model's answer. ${error.message}`);
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
$("#tidied").addEventListener("change", ({ target }) => {
  switchedBy(target);
  tidy(fixes());
});
form.addEventListener("input", keep);
program.addEventListener("toggle", keep);
restore();
