// The box above the form. Whatever comes from the link goes into it as text.

const PANEL = "retitle-panel";
const CONTEXT = 40; // characters on each side of a change
const LOOK = {
  panel: "box-sizing:border-box;width:100%;margin:0 0 16px;padding:12px 16px;border:1px solid #1f5fbf;border-radius:8px;background:#f4f8ff;color:#1e2126;font-size:14px;line-height:1.45;overflow-wrap:anywhere;outline:none",
  source: "box-sizing:border-box;display:block;width:100%;margin:4px 0;padding:6px 8px;border:1px solid #c9d3e0;border-radius:4px;background:#fff;color:#1e2126;font:13px/1.5 monospace;white-space:pre-wrap",
  button: "min-height:44px;padding:0 16px;border:1px solid #1f5fbf;border-radius:6px;font:inherit;cursor:pointer",
};

function element(tag, style, ...children) {
  const made = document.createElement(tag);
  made.style.cssText = style;
  made.append(...children);
  return made;
}

// Characters that could hide or reorder a change are named.
const exposed = (text) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (char) => `[U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`);
const withLineEnds = (text) => exposed(text).replaceAll("\n", "↵\n");
const removed = (text) => element("del", "background:#fbe6e3;color:#ab2b22;text-decoration:line-through", withLineEnds(text));
const added = (text) => element("ins", "background:#c9edd5;color:#0f532c;text-decoration:none", withLineEnds(text));
const line = (label, ...content) => element("div", "margin-top:8px", element("b", "", `${label}: `), ...content);

// Every change is shown whole. Only unchanged text is cut, at whole words.
function bodyChanges(stretches) {
  const shown = stretches.flatMap((stretch, n) => {
    const head = n > 0 ? stretch.kept.slice(0, CONTEXT).replace(/\S*$/, "") : "";
    const tail = n < stretches.length - 1 ? stretch.kept.slice(-CONTEXT).replace(/^\S*/, "") : "";
    const gap = element("span", "color:#59636e", `${head ? "…\n" : ""}${tail || !head ? "…" : ""}`);
    const kept = stretch.kept.length > 3 * CONTEXT ? [exposed(head), gap, exposed(tail)] : [exposed(stretch.kept)];
    return [...kept, removed(stretch.dropped), added(stretch.added)];
  });
  const box = element("div", LOOK.source);
  for (const piece of shown) box.append(piece);
  return box;
}

function button(label, act, isMain = false) {
  const made = element("button", `${LOOK.button};${isMain ? "background:#1f5fbf;color:#fff" : "background:#fff;color:#1f5fbf"}`, label);
  made.type = "button"; // or it would submit the form
  made.addEventListener("click", act);
  return made;
}

function copyable(name, text) {
  const box = element("textarea", LOOK.source);
  Object.assign(box, { value: text, readOnly: true, rows: text.length > 150 ? 4 : 2, ariaLabel: name });
  const copy = button(`Copy the ${name}`, async () => {
    box.select();
    copy.textContent = await navigator.clipboard.writeText(text).then(() => "Copied", () => "Selected: copy it yourself");
  });
  return element("div", "", box, copy);
}

const removePanel = () => document.getElementById(PANEL)?.remove();

function showPanel(heading, lines = [], action = null) {
  removePanel();
  const panel = element("div", LOOK.panel, element("b", "font-size:16px", heading), ...lines);
  Object.assign(panel, { id: PANEL, role: "status", tabIndex: -1 });
  if (action) panel.append(element("div", "position:sticky;bottom:0;padding:8px 0;background:inherit", action));
  (field("title")?.closest(FORMS) ?? document.body).prepend(panel);
  return panel;
}
