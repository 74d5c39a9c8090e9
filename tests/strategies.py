from hypothesis import strategies as st

_AWKWARD = [
    *"\\`*_[]()<>&@#|~:/ \n\r\t\"'=+-.,?!$",
    *["\x1b[2J", "\x1b]52;c;aGk=\x07", "\x9b", "\x00", "\u202e", "\u2066", "\u00ad", "\u2028"],
    *["\ud800", "😀", "👩‍💻", "日本語", "مرحبا", "İ", "ß", "e\u0301"],
    *["<pre>", "</pre>", "<code>", "<p", "<!--", "<script>", "&#39;", "&amp;", "&#xD800;"],
    *["@everyone", "<!channel>", "](http://x.test)", "https://x.test", "word", "C++", "a.b::c"],
]
hostile_text = st.lists(st.sampled_from(_AWKWARD) | st.text(max_size=5), max_size=30).map("".join)
