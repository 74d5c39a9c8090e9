// Applies prose fixes to a post's Markdown. The rules that find them ran on the displayed post
// (bot/review/editing); this only finds each one's place, and skips it if that is in any doubt.
//
//   applyFixes(markdown, [{id, old, new, before, after}, ...]) gives {text, applied: [id, ...]}

function applyFixes(markdown, fixes) {
  const PROTECTED = new RegExp(
    [
      /^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?=[^`\n]*$)|~{3,})[^]*?(?:^[ \t]*\1[`~]*[ \t]*$|(?![^]))/, // fenced code
      /^(?: {4}| {0,3}\t| {0,3}(?:[-*+]|\d+[.)])(?: {5}|\t)).*/, // indented code
      /^ {0,3}(?:(?:[-*+]|\d+[.)]) +)?>.*(?:\n(?![ \t]*$).+)*/, // a quotation, up to a blank line
      /^ {0,3}\[[^\]\n]+\]:.*/, // a link's definition
      /\\[^\w\s]/, // an escaped character, which opens nothing
      /(?<!`)(`+)(?!`)(?:(?!\n[ \t]*\n)[^])*?(?<!`)\2(?!`)/, // inline code
      /<(pre|code|kbd|a|blockquote|script|style)\b[^]*?(?:<\/\3>|(?![^]))/,
      /<!--[^]*?(?:-->|(?![^]))|<\/?[a-z][^<>\n]*>/,
      /\[[^[\]]*\](?:\([^()\n]*\))?|\bhttps?:\/\/\S+/, // links and images
      /\$\$[^]*?\$\$|\$[^$\n]*\$|\\begin\{[^]*?(?:\\end\{|(?![^]))/, // formulas
      /"[^"\n]*"|“[^“”\n]*”/,
    ]
      .map((pattern) => pattern.source)
      .join("|"),
    "gim",
  );
  // What Markdown may hold between two characters that are displayed side by side.
  const MARKUP = "(?:[\\s*_`\\\\]|</?(?:b|i|em|strong|code|kbd|br) ?/?>)*";
  const LINE_BREAK = "(?:\\s|<br ?/?>)+";
  const LINE_START = /(?:^|\n|<br ?\/?>|<p>)[ #*_+-]*(?:\d+[.)][ *_]+)?(?:<\w+>)*$/i;
  const LINE_END = /^[ \t#*_]*(?:$|\n|<br|<\/)/i;
  const REACH = 40; // characters to look at around a place

  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const loosely = (text) => [...text.replace(/[\s*_`\\]/g, "")].map(literal).join(MARKUP);

  const source = markdown.replace(/\r\n?/g, "\n");
  const locked = new Uint8Array(source.length);
  for (const { index, 0: found } of source.matchAll(PROTECTED)) {
    locked.fill(1, index, index + found.length);
  }

  // The one place where the fix stands in its context outside anything protected, or null.
  function place(fix) {
    const old = fix.old.split(/\s+/).map(literal).join(LINE_BREAK);
    const pattern = `${old}(?=${MARKUP}${loosely(fix.after)})(?<=${loosely(fix.before)}${MARKUP}${old})`;
    const places = [];
    for (const { index: start, 0: found } of source.matchAll(new RegExp(pattern, "g"))) {
      const end = start + found.length;
      const before = source.slice(Math.max(0, start - REACH), start);
      const after = source.slice(end, end + REACH);
      const splitsWord = /[a-z\d]{2}/i.test(before.slice(-1) + found[0]) || /[a-z\d]{2}/i.test(found.at(-1) + after.slice(0, 1));
      const anchored = (fix.before || LINE_START.test(before)) && (fix.after || LINE_END.test(after));
      if (anchored && !splitsWord && !locked.subarray(start, end).includes(1)) {
        places.push({ start, end, fix });
      }
    }
    return places.length === 1 ? places[0] : null;
  }

  // A removal takes with it the emphasis that it would leave empty, and its paragraph's blank line.
  function widen({ start, end, fix }) {
    if (fix.new) return { start, end, fix };
    while (/[*_]/.test(source[end] ?? "") && source[start - 1] === source[end]) {
      start -= 1;
      end += 1;
    }
    const blankLines = !fix.before && !fix.after && source.slice(end).match(/^(?:[ \t]*\n){2,}/);
    if (blankLines && /(?:^|\n\n)$/.test(source.slice(Math.max(0, start - 2), start))) {
      end += blankLines[0].length;
    }
    return { start, end, fix };
  }

  const places = fixes.map(place).filter(Boolean).map(widen);
  const applied = [];
  let text = "";
  let done = 0;
  for (const { start, end, fix } of places.sort((a, b) => a.start - b.start)) {
    if (start >= done) {
      text += source.slice(done, start) + fix.new;
      done = end;
      applied.push(fix.id);
    }
  }
  if (applied.length === 0) return { text: markdown, applied };
  return { text: done === source.length ? text.replace(/\n+$/, "") : text + source.slice(done), applied };
}
