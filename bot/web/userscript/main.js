// Shows the link's edit, fills it in when asked to, and says what the form then holds.

const plainTitle = (title) => title.replace(/ ?\[(?:closed|duplicate|on hold|migrated)\]\s*$/i, "").replace(/\s+/g, " ").trim();

// A part is the title, the body or the tags. `now` says what the form holds of it: the "old"
// text, the "new" one, or some "other". `saved` says the same of the post as the site has it.

function titlePart({ title }) {
  const input = field("title");
  const stateOf = (text) => (plainTitle(text) === plainTitle(title.old) ? "old" : title.new && text === title.new ? "new" : "other");
  return {
    name: "title",
    changes: Boolean(title.new) && plainTitle(title.new) !== plainTitle(title.old),
    now: stateOf(input.value),
    saved: stateOf(input.defaultValue),
    shown: [removed(title.old), " ", added(title.new)],
    text: title.new,
    write: () => setValue(input, title.new),
  };
}

async function bodyPart({ body }) {
  if (!body) return { name: "body", changes: false, now: "old" };
  const stateOf = async (text) => {
    const found = text === null ? null : await digest(text);
    return found === body.old ? "old" : found === body.new ? "new" : "other";
  };
  const [current, original] = [readBody(), field("body")?.defaultValue ?? null];
  const [now, saved] = [await stateOf(current), await stateOf(original)];
  const reviewed = now === "old" ? current : saved === "old" ? original : null;
  const result = reviewed === null ? null : spliced(reviewed, body.splices);
  const isSound = result && (await digest(result.text)) === body.new;
  return {
    name: "body",
    changes: body.old !== body.new,
    now: now === "old" && !isSound ? "other" : now,
    saved,
    shown: isSound ? [bodyChanges(result.stretches)] : [],
    text: isSound ? result.text : "",
    write: () => writeBody(result.text),
  };
}

function tagsPart({ tags }) {
  const stateOf = (text) => {
    const holds = (present, absent) => present.every((tag) => tagsIn(text).includes(tag)) && !absent.some((tag) => tagsIn(text).includes(tag));
    return text === undefined ? "other" : holds(tags.remove, tags.add) ? "old" : holds(tags.add, tags.remove) ? "new" : "other";
  };
  return {
    name: "tags",
    changes: tags.add.length + tags.remove.length > 0,
    now: stateOf(field("tags")?.value),
    saved: field("tags")?.type === "hidden" ? "other" : stateOf(field("tags")?.defaultValue), // a hidden input keeps no default
    shown: [...tags.remove.flatMap((tag) => [removed(`−${tag}`), " "]), ...tags.add.flatMap((tag) => [added(`+${tag}`), " "])],
    write: () => writeTags(tags),
  };
}

const partsOf = async (edit) => [titlePart(edit), await bodyPart(edit), tagsPart(edit)];
const isPending = (part) => part.changes && part.now === "old";
const isFilled = (part) => part.changes && part.now === "new" && part.saved !== "new";
const isLeft = (part) => part.changes && part.now !== "new";
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const summaryOf = (edit, parts) => capitalised(parts.map((part) => edit.summary[part.name]).filter(Boolean).join("; "));
const changeLines = (parts) => parts.map((part) => line(capitalised(part.name), ...part.shown));
const titleToWrite = (edit) => (edit.title.new ? [] : [line("Left for you", "write the title in your own words.")]);

// The summary field's phrases, less those of these parts. What the person typed is among them.
function summaryWithout(edit, parts) {
  const ours = summaryOf(edit, parts).toLowerCase().split("; ");
  return field("edit-comment").value.split("; ").filter((phrase) => phrase.trim() && !ours.includes(phrase.toLowerCase()));
}

// A line for each part that the person must change, with its text to copy.
function leftLines(edit, parts) {
  const left = parts.filter(isLeft);
  const lines = left.map(({ name, text, shown }) => {
    if (name === "tags") return line("Tags, for you to change", ...shown);
    return text ? line(`${capitalised(name)}, for you to paste`, copyable(name, text)) : line("Body", "look at the card again, which fetches the new text.");
  });
  const whole = summaryOf(edit, parts.filter((part) => isFilled(part) || isLeft(part)));
  if (whole && (left.length || !field("edit-comment"))) lines.push(line("Summary, once all of it is done", copyable("summary", whole)));
  return [...titleToWrite(edit), ...lines];
}

function showResult(edit, parts) {
  const [filled, left] = [parts.filter(isFilled), parts.filter(isLeft)];
  const names = (some) => new Intl.ListFormat("en").format(some.map((part) => part.name));
  let heading = filled.length ? "The edit is in the form. Check it, then save it yourself." : "This link has nothing left to fill in.";
  if (left.length) heading = `${filled.length ? `Filled in the ${names(filled)}, but not` : "Could not fill in"} the ${names(left)}.`;
  return showPanel(heading, [...leftLines(edit, parts), ...changeLines(filled)]);
}

async function fill(edit, evenIfBodyDiffers) {
  const parts = await partsOf(edit); // the form may have changed since the offer
  const [title, body] = parts;
  if (title.now === "other" || (body.now === "other" && !evenIfBodyDiffers)) return offer(edit, parts);
  showPanel("Filling in…").focus();
  for (const part of parts.filter(isPending)) await part.write();
  const readBack = await partsOf(edit);
  if (field("edit-comment")) {
    const phrases = [summaryOf(edit, readBack.filter(isFilled)), ...summaryWithout(edit, parts)];
    setValue(field("edit-comment"), phrases.filter(Boolean).join("; "));
  }
  showResult(edit, readBack).focus(); // away from the fields, where a second Enter would save
}

// Until the person does something else, Enter fills in, even if the page has moved the focus to
// a field in which Enter would save. A key that is still held from the previous page does not.
let onEnter = null;
let isBusyElsewhere = false;
addEventListener("pointerdown", () => (isBusyElsewhere = true), true);
addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Tab" || event.key?.length === 1) isBusyElsewhere = true;
    const isOurs = !isBusyElsewhere || event.target.matches?.(`#${PANEL}, body`);
    if (event.key !== "Enter" || !isOurs || !location.hash.startsWith(ANY_FORMAT)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) onEnter?.();
  },
  true,
);

function offer(edit, parts) {
  const [title, body] = parts;
  const pending = parts.filter(isPending);
  const summary = pending.length ? [line("Summary", exposed(summaryOf(edit, parts.filter((part) => isPending(part) || isFilled(part)))))] : [];
  const preview = [...changeLines(pending), ...summary];
  const caution = element("div", "", "Anyone can write such a link: go on only if this edit is yours. Nothing is saved.");
  const why = element("div", "", "Someone has edited the post, or you have changed this form.");
  const accept = (evenIfBodyDiffers) => () => {
    onEnter = null;
    fill(edit, evenIfBodyDiffers);
  };
  if (title.now === "other") {
    showPanel("The title is not the one that you reviewed, so nothing was filled in.", [why, line("You reviewed", exposed(edit.title.old))]);
  } else if (body.now === "other") {
    const rest = pending.length ? button("It still fits: fill in without the body", accept(true)) : null;
    showPanel("The body is not the text that you reviewed, so it is left alone.", [why, ...(rest ? [caution] : []), ...preview], rest);
  } else if (pending.length) {
    const unchecked = edit.body ? [] : [line("Body", "not in this link. Check that it is still what you reviewed.")];
    onEnter = accept(false);
    const panel = showPanel("This link holds an edit.", [caution, ...preview, ...unchecked, ...titleToWrite(edit)], button("Fill in the form (Enter)", onEnter, true));
    if (!isBusyElsewhere) panel.focus();
  } else {
    showResult(edit, parts);
  }
}

async function start() {
  const fragment = location.hash;
  onEnter = null;
  if (!fragment.startsWith(ANY_FORMAT)) return removePanel();
  const edit = fragment.startsWith(PREFIX) ? await readEdit(fragment) : null;
  await waitFor(() => field("title") && field("body"), FORM_WAIT_MS);
  const parts = edit && field("title") ? await partsOf(edit) : null;
  if (location.hash !== fragment) return; // another link has been pasted since
  const advise = (heading, advice) => showPanel(heading, [element("div", "", advice)]);
  if (!field("title")) return advise("Retitle found no edit form here.", "Are you signed in, and may you edit this post?");
  if (!fragment.startsWith(PREFIX)) return advise("This link is from another version of Retitle.", "Open the edit from Retitle again, or install its userscript again.");
  if (!edit) return advise("This link is cut short or damaged.", "Copy the link in Retitle, and paste it into this page's address bar.");
  // After Back, the browser may restore the summary but not all that it names.
  const undone = parts.filter(isPending);
  if (field("edit-comment")?.value && undone.length) field("edit-comment").value = summaryWithout(edit, undone).join("; ");
  offer(edit, parts);
}

addEventListener("hashchange", () => {
  isBusyElsewhere = false;
  start();
});
addEventListener("pageshow", start); // after Back, and once the browser has restored the fields
start();
