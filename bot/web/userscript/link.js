// Reads the edit in the link's fragment. Anyone can write such a link, so every part is checked.

const ANY_FORMAT = "#retitle=";
const PREFIX = "#retitle=2.";
const MAX_UNPACKED = 1_000_000; // bytes

const isText = (value, longest) => typeof value === "string" && value.length <= longest;
const isLine = (value, longest) => isText(value, longest) && !/[\r\n]/.test(value);
const isCount = (value) => Number.isInteger(value) && value >= 0;
const isTags = (tags) => Array.isArray(tags) && tags.length <= 10 && tags.every((tag) => isText(tag, 35) && /^\S+$/.test(tag));
const isSplice = ([keep, drop, add]) => isCount(keep) && isCount(drop) && isText(add, MAX_UNPACKED);
const isBody = (body) => isText(body.old, 64) && isText(body.new, 64) && body.splices.every(isSplice);

const isEdit = ({ title, body, tags, summary }) =>
  isText(title.old, 1000) &&
  isLine(title.new, 150) &&
  (body === null || isBody(body)) &&
  [tags.add, tags.remove].every(isTags) &&
  [summary.title, summary.body, summary.tags].every((part) => isLine(part, 300));

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
  let size = 0;
  const limited = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_UNPACKED) throw new RangeError("the edit is too large");
      output.enqueue(chunk);
    },
  });
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limited)).json();
}

// The edit, or null if the link is cut short or is not an edit.
async function readEdit(fragment) {
  try {
    const edit = await unpack(fragment.slice(PREFIX.length));
    return isEdit(edit) ? edit : null;
  } catch {
    return null;
  }
}

// As `normalised` in edit_link.py.
function normalised(markdown) {
  const text = markdown.replace(/\r\n?/g, "\n");
  let end = text.length;
  while (end > 0 && " \t\n".includes(text[end - 1])) end -= 1;
  return text.slice(0, end).replace(/^[ \t\n]*\n/, "");
}

async function digest(markdown) {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(normalised(markdown)));
  return Array.from(new Uint8Array(hash, 0, 8), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// The reviewed body in stretches, each with what becomes of it, and the whole new body.
function spliced(markdown, splices) {
  const characters = [...normalised(markdown)]; // Python counts an emoji as one
  let at = 0;
  const take = (count) => {
    at += count;
    return characters.slice(at - count, at).join("");
  };
  const stretches = splices.map(([keep, drop, added]) => ({ kept: take(keep), dropped: take(drop), added }));
  stretches.push({ kept: take(characters.length), dropped: "", added: "" });
  return { stretches, text: stretches.map(({ kept, added }) => kept + added).join("") };
}
