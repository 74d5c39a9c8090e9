// Moves a link's secret from the address into the form. It is sent at the press of the button,
// since some link previews run scripts, and would otherwise use the link up.

const form = document.querySelector("#sign-in");

function takeLink() {
  if (!location.hash) return;
  form.elements.token.value = location.hash.slice(1);
  document.querySelector("#without-link").hidden = true;
  document.querySelector("#with-link").hidden = false;
  form.querySelector("button").focus();
  if ("demo" in form.dataset) form.submit(); // nobody else has its links
}

takeLink();
addEventListener("hashchange", takeLink);
