"""A mock of the sites' edit page, with the class names that other editors' userscripts rely on."""

from html import escape

# Like the site's, it hides the real field and keeps it up to date.
_TAG_EDITOR = """
<div class="js-tag-editor"><span id="chips"></span>
<input id="tageditor-replacing-tagnames--input"></div>
<script>{
const real = document.querySelector("#tagnames"), editor = document.querySelector(".js-tag-editor");
const entry = editor.querySelector("input"), tags = () => real.value.split(" ").filter(Boolean);
const show = (names) => {
  real.value = names.join(" ");
  chips.replaceChildren(...names.map((name) => {
    const chip = document.createElement("span"), cross = document.createElement("a");
    cross.className = "js-delete-tag";
    cross.onclick = () => show(tags().filter((other) => other !== name));
    chip.className = "s-tag";
    chip.append(name, cross);
    return chip;
  }));
};
real.style.display = "none";
editor.onclick = () => { if (entry.value) show([...tags(), entry.value]); entry.value = ""; };
addEventListener("pageshow", () => show(tags()));
}</script>"""

# It starts in rich text, rewrites the Markdown on leaving that mode, and fills the textarea.
_STACKS = """
<div class="js-stacks-editor-container">
<input type="radio" class="js-editor-toggle-btn" data-mode="1" data-preview="false">
<div class="js-editor ProseMirror" contenteditable><p>Rich text</p></div></div>
<script>{
const backing = document.querySelector(".js-post-body-field");
backing.style.display = "none";
document.querySelector(".js-editor-toggle-btn").onchange = () => {
  document.querySelector(".js-editor").innerHTML = '<pre class="markdown"><code></code></pre>';
  const code = document.querySelector(".js-editor code");
  backing.value = code.textContent = backing.value.replaceAll("*", "_");
  new MutationObserver(() => {
    if (window.mangle?.(code)) return;
    backing.value = code.textContent;
  }).observe(code, { childList: true });
};
}</script>"""

EDITORS = {
    "classic": '<div class="wmd-button-bar"></div>',
    "stacks": _STACKS,
    "unknown": "<style>.js-post-body-field { display: none !important }</style>",
}


def edit_page(title, markdown, tags=(), script="", editor=EDITORS["classic"]):
    return f"""<!doctype html><meta name="viewport" content="width=device-width">
<style>.post-form > input, .post-form > textarea {{ display: block; width: 95% }}</style>
<form class="post-form" onsubmit="window.saved = true; return false">
<input class="js-post-title-field" value="{escape(title)}" onkeyup="window.checked = true">
<textarea class="js-post-body-field" rows="8">\n{escape(markdown)}</textarea>{editor}
<input id="tagnames" class="js-post-tags-field" value="{escape(" ".join(tags))}">{_TAG_EDITOR}
<input class="js-post-edit-comment-field"><button>Save edits</button></form>
<script>{script}</script>"""


def form_of(page):
    """The title, body, tags and summary. Saving is a failure."""
    assert not page.evaluate("window.saved")
    names = ("title", "body", "tags", "edit-comment")
    return [page.input_value(f".js-post-{name}-field") for name in names]


def fill_in(page):
    """Accepts the userscript's offer, and gives what the form then holds."""
    page.get_by_role("button", name="Fill in the form").wait_for()
    page.keyboard.press("Enter")
    page.locator("#retitle-panel").get_by_text("The edit is in the form").wait_for()
    return form_of(page)
