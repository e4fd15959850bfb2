// Draws spans and evaluation reports, for the playground and for `qner evaluate --html`.
// Text only ever enters the page as a text node.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const chip = (label) => element("span", { className: `chip ${label}` }, label);
export const modelName = ({ name, version }) => `${name}@${version}`;
const count = (number) => number.toLocaleString("en");
const key = ({ start, end, label }) => `${start} ${end} ${label}`;

// The text with its spans marked. Those that `others` lacks are underlined.
export function highlight(text, spans, others = spans) {
  const characters = Array.from(text); // Offsets count code points, and strings count UTF-16 units.
  const slice = (start, end) => characters.slice(start, end).join("");
  const shared = new Set(others.map(key));
  const line = element("span", { className: "question", dir: "auto" });
  let done = 0;
  for (const span of spans) {
    const mark = element("mark", { className: span.label }, slice(span.start, span.end));
    mark.dataset.label = span.label;
    mark.classList.toggle("differs", !shared.has(key(span)));
    line.append(slice(done, span.start), mark);
    done = span.end;
  }
  line.append(slice(done));
  return line;
}

export function table(label, headings, rows) {
  const cells = (tag, values) => element("tr", {}, ...values.map((v) => element(tag, {}, v)));
  const head = element("thead", {}, cells("th", headings));
  const body = element("tbody", {}, ...rows.map((row) => cells("td", row)));
  const region = { className: "scrolls", role: "region", ariaLabel: label, tabIndex: 0 };
  return element("div", region, element("table", {}, head, body));
}

const term = (name, ...value) => [element("dt", {}, name), element("dd", {}, ...value)];

function figures({ f_measure, precision, recall, interval }) {
  const range = element("small", {}, `95% interval: ${interval.map(percent).join(" to ")}`);
  const terms = [
    term("F-measure", percent(f_measure), range),
    term("Precision", percent(precision)),
    term("Recall", percent(recall)),
  ];
  return element("dl", { className: "figures" }, ...terms.map((t) => element("div", {}, ...t)));
}

function measures(data) {
  const row = (name, { precision, recall, f_measure, counts }) => [
    name,
    ...[f_measure, precision, recall].map(percent),
    ...[counts.correct, counts.incorrect, counts.spurious, counts.expected].map(count),
  ];
  return table(
    "Scores by label",
    ["Label", "F-measure", "Precision", "Recall", "Correct", "Incorrect", "Spurious", "Expected"],
    [...Object.entries(data.per_label).map(([label, m]) => row(chip(label), m)), row("All", data)],
  );
}

function mistakes({ errors, examples, wrong_examples: wrong }) {
  const title = `Errors in ${count(wrong)} of ${count(examples)} questions`;
  const shown = errors.length < wrong ? ` (the first ${count(errors.length)} are shown)` : "";
  const list = element("ol", { className: "errors" });
  for (const { index, text, expected, found } of errors) {
    const terms = [
      ...term("Expected", highlight(text, expected, found)),
      ...term("Found", highlight(text, found, expected)),
    ];
    list.append(element("li", { value: index + 1 }, element("dl", {}, ...terms)));
  }
  return [element("h3", {}, title + shown), list];
}

function leftOut({ dropped = {} }) {
  const kinds = Object.entries(dropped).map(([label, spans]) => `${label} (${count(spans)})`);
  const note = `Spans with other labels were left out: ${kinds.join(", ")}`;
  return kinds.length ? [element("p", { className: "note" }, note)] : [];
}

// One of /evaluate's objects, under the name of its golden file.
export function report(name, data) {
  const verdict = data.suitable
    ? element("span", { className: "chip good" }, "Suitable")
    : element("span", { className: "chip bad" }, "Not suitable");
  return element(
    "section",
    { className: "card report" },
    element("h2", {}, element("bdi", {}, name), " ", verdict),
    element("p", { className: "note" }, `Tagged by ${modelName(data.model)}`),
    ...leftOut(data),
    figures(data),
    measures(data),
    ...mistakes(data),
  );
}
