// Reads and writes the site's edit form. Nothing here submits it.

const FORMS = ".inline-editor, .post-form, .post-editor";
const STACKS = ".js-stacks-editor-container";
const MAX_TAGS = 5;
const FORM_WAIT_MS = 10_000;
const EDITOR_WAIT_MS = 2_000;
const SETTLE_MS = 150; // for an editor to take a change up, or to undo it

const inForm = (selector) => document.querySelector(`:is(${FORMS}) ${selector}`);
const field = (name) => inForm(`.js-post-${name}-field`);
const isShown = (node) => Boolean(node?.getClientRects().length);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function waitFor(find, ms) {
  for (let waited = 0; !find() && waited < ms; waited += 50) await pause(50);
  return find();
}

// The key events make the page check the field and redraw its preview. They name no key.
function setValue(input, text) {
  input.value = text;
  input.dispatchEvent(new Event("input", { bubbles: true }));
  for (const type of ["keypress", "keyup"]) input.dispatchEvent(new KeyboardEvent(type, { bubbles: true }));
}

// The body. The classic editor is a textarea. The Stacks editor hides that textarea, and holds
// the Markdown itself only in its Markdown mode.

const hasStacks = () => isShown(inForm(`${STACKS} .js-editor`));
const stacksSource = () => (hasStacks() ? inForm(`${STACKS} .js-editor > pre.markdown > code`) : null);

// What is typed in rich-text mode may not have reached the textarea yet.
let richTextChanged = false;
for (const type of ["beforeinput", "keydown", "paste", "cut", "drop", "click"]) {
  const note = ({ target, key }) => {
    const within = type === "click" ? `${STACKS} button` : `${STACKS} .js-editor`;
    const changes = type !== "keydown" || ["Enter", "Backspace", "Delete"].includes(key);
    if (changes && target.closest?.(within) && !stacksSource()) richTextChanged = true;
  };
  document.addEventListener(type, note, true);
}

// Null if it cannot be known.
function readBody() {
  if (stacksSource()) return stacksSource().textContent;
  return richTextChanged ? null : (field("body")?.value ?? null);
}

async function writeBody(text) {
  const textarea = field("body");
  const before = readBody();
  if (!(await waitFor(() => hasStacks() || isShown(textarea), EDITOR_WAIT_MS))) return;
  if (hasStacks() && !stacksSource()) {
    inForm('.js-editor-toggle-btn[data-mode="1"][data-preview="false"]')?.click();
    if (!(await waitFor(stacksSource, EDITOR_WAIT_MS))) return;
  }
  const write = async (markdown) => {
    // The editor watches its own elements. The browser's "insertText" command would empty it.
    if (stacksSource()) stacksSource().textContent = markdown;
    setValue(textarea, markdown);
    await pause(SETTLE_MS);
    return [readBody() ?? "", textarea.value].every((held) => normalised(held) === normalised(markdown));
  };
  if (!(await write(text))) await write(before);
}

// The tags. The site's tag editor keeps them in a hidden field, which is what gets saved.

const tagsIn = (text) => text.split(/\s+/).filter(Boolean);

async function writeTags({ add, remove }) {
  const input = field("tags");
  const tags = [...tagsIn(input.value).filter((tag) => !remove.includes(tag)), ...add];
  if (tags.length > MAX_TAGS) return;
  if (isShown(input)) return setValue(input, tags.join(" "));
  for (const tag of remove) {
    const crosses = [...document.querySelectorAll(".js-tag-editor .js-delete-tag")];
    crosses.find((cross) => cross.parentElement.textContent.trim() === tag)?.click();
  }
  for (const tag of add) {
    const entry = inForm("#tageditor-replacing-tagnames--input");
    if (!entry || entry.value) break; // a tag that is half typed stays
    setValue(entry, tag);
    inForm(".js-tag-editor")?.click();
    await pause(SETTLE_MS);
  }
  await pause(SETTLE_MS);
}
