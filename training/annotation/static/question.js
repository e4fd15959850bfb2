// One question and its spans. Offsets are code points, as in Python, and not UTF-16 units.

const overlaps = ([start, end], [from, to]) => start < to && from < end;

export const without = (spans, range) => spans.filter((span) => !overlaps(span, range));

/** A label for one word of a name of another type is meant for the whole name. */
export function labelled(spans, range, label, isOneWord) {
  const name = spans.find((span) => overlaps(span, range));
  const [start, end] = isOneWord && name && name[2] !== label ? name : range;
  return [...without(spans, range), [start, end, label]].sort((a, b) => a[0] - b[0]);
}

export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** The question as nodes: an option for each word, and a group for each name. */
export function draw({ text, words, spans }, first, last) {
  const characters = Array.from(text);
  const cut = (start, end) => characters.slice(start, end).join("");
  const line = document.createDocumentFragment();
  let [parent, name, done] = [line, undefined, 0];
  words.forEach((word, i) => {
    const span = spans.find((span) => overlaps(span, word));
    if (span !== name) parent = line;
    const gap = cut(done, word[0]);
    parent.append(first < i && i <= last ? element("span", { class: "gap" }, gap) : gap);
    if (span && span !== name) {
      const attributes = { role: "group", "data-label": span[2], "aria-label": span[2] };
      parent = line.appendChild(element("span", attributes));
    }
    const selected = first <= i && i <= last;
    const attributes = { id: `word-${i}`, role: "option", "data-word": i, "aria-selected": selected };
    parent.append(element("span", attributes, cut(...word)));
    [name, done] = [span, word[1]];
  });
  line.append(cut(done));
  return line;
}

/** The spans in words, for a screen reader and for the list of earlier questions. */
export function describe({ text, spans }) {
  const characters = Array.from(text);
  const names = spans.map(([start, end, label]) => `${characters.slice(start, end).join("")} ${label}`);
  return names.join(", ") || "no names";
}
