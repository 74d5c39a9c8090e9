// Fills in the site's edit form from the link's fragment, and never saves. Anyone can write such
// a link, so its parts are checked, used only as text, and all shown to the person.

(async () => {
  const PREFIX = "#retitle=";
  const FORMS = ".inline-editor, .post-form, .post-editor";
  const LONGEST = { title: 150, old_title: 1000, summary: 300, tag: 35 };
  const LONGEST_IN_FIX = { old: 1000, new: 100, before: 100, after: 100 };
  const MAX_FIXES = 60;
  const FORM_WAIT_MS = 10_000;

  const hasTexts = (value, limits) =>
    Object.entries(limits).every(([name, most]) => typeof value?.[name] === "string" && value[name].length <= most);

  function readEdit() {
    try {
      const edit = JSON.parse(decodeURIComponent(location.hash.slice(PREFIX.length)));
      const fixesFit = edit.fixes.length <= MAX_FIXES && edit.fixes.every((fix) => hasTexts(fix, LONGEST_IN_FIX) && fix.old);
      return hasTexts(edit, LONGEST) && fixesFit ? edit : null;
    } catch {
      return null;
    }
  }

  const field = (name) => document.querySelector(`:is(${FORMS}) .js-post-${name}-field`);

  async function formAppears() {
    for (const end = Date.now() + FORM_WAIT_MS; !field("title") && Date.now() < end; ) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return Boolean(field("title"));
  }

  function fill(input, text) {
    input.value = text;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    input.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true })); // so that the page checks it
  }

  function element(tag, style, ...children) {
    const made = document.createElement(tag);
    made.style.cssText = style;
    made.append(...children);
    return made;
  }

  const removed = (text) => element("del", "background:#fbe6e3;color:#ab2b22", text);
  const added = (text) => element("ins", "background:#dff3e5;color:#17693a;text-decoration:none", text);
  const inContext = (fix) => [fix.before, removed(fix.old), added(fix.new), fix.after];

  // Each line is a label and what follows it.
  function report(heading, lines = []) {
    const items = lines.map(([label, ...rest]) => element("li", "margin:3px 0", element("b", "", `${label}: `), ...rest));
    const look = "margin:0 0 16px;padding:12px 16px;border:1px solid #1f5fbf;border-radius:8px;background:#f4f8ff;color:#1e2126;overflow-wrap:anywhere";
    const box = element("div", look, element("b", "", heading), element("ul", "margin:6px 0 0;padding:0;list-style:none", ...items));
    box.id = "retitle-report";
    box.role = "status";
    (field("title")?.closest(FORMS) ?? document.body).prepend(box);
  }

  function fillBody(edit) {
    const fixes = edit.fixes.map((fix, id) => ({ ...fix, id }));
    const body = field("body");
    const { text, applied } = body ? applyFixes(body.value, fixes) : { applied: [] };
    if (applied.length) fill(body, text);
    return fixes.map((fix) => [applied.includes(fix.id) ? "Body" : "Left for you to fix", ...inContext(fix)]);
  }

  const plain = (title) => title.replace(/ ?\[(?:closed|duplicate|on hold|migrated)\]\s*$/i, "").replace(/\s+/g, " ").trim();

  if (!location.hash.startsWith(PREFIX)) return;
  const edit = readEdit();
  if (!(await formAppears())) return report("Retitle found no edit form here, and changed nothing.");
  if (!edit) return report("Retitle cannot read this link, and changed nothing.");
  if (plain(field("title").value) !== plain(edit.old_title)) {
    return report("The title has changed since your review, so Retitle changed nothing.", [["You reviewed", edit.old_title]]);
  }

  const lines = [];
  if (edit.title) fill(field("title"), edit.title);
  lines.push(edit.title ? ["Title", removed(edit.old_title), " ", added(edit.title)] : ["Left for you", "write the title in your own words"]);
  lines.push(...fillBody(edit));
  if (edit.tag) lines.push(["Left for you", "add the tag ", added(edit.tag)]);
  const summary = field("edit-comment");
  if (summary) fill(summary, edit.summary);
  lines.push([summary ? "Summary" : "Summary, for you to paste", edit.summary]);
  report("Retitle filled in this edit. Check it, then save it yourself.", lines);
})();
