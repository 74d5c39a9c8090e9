// Shows the small model's answer at once, and the writer's when it is ready.

import { $, post } from "./page.js";

const form = $("#ask");
let latest = 0; // an answer to an earlier question is not shown

function showError(error) {
  const line = Object.assign(document.createElement("p"), { className: "alarm", textContent: error.message });
  $("#answer").replaceChildren(line);
}

async function ask() {
  const [mine, fields] = [++latest, new FormData(form)];
  const progress = (text) => mine === latest && ($("#progress").textContent = text);
  async function show(query) {
    const { html } = await post(form.dataset.url + query, fields);
    if (mine === latest) $("#answer").innerHTML = html;
  }

  progress("Reading your question…");
  try {
    await show("?fast");
  } catch (error) {
    if (mine === latest) showError(error);
    return progress("");
  } finally {
    $("#result").scrollIntoView({ block: "nearest" });
  }
  if (!("writer" in form.dataset) || mine !== latest) return progress("");
  progress("This is the small model's answer. The writer's will replace it in a moment…");
  try {
    await show("");
    progress("This is the writer's answer.");
  } catch (error) {
    progress(`This is the small model's answer; the writer failed. ${error.message}`);
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
