// The difference between two settings, worked out as `Model.compare` does. Text enters the page only as text.
"use strict";

const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);

// Which factors are active, and each one's place among its values once the others are switched off.
function settle(factors, chosen) {
  const places = [...chosen], active = chosen.map(() => true);
  for (const _ of factors.filter((factor) => factor.condition))  // a pass for each generation of children
    factors.forEach(({ condition }, f) => {
      if (!condition) return;
      const row = condition.parents.reduce((index, p) => index * factors[p].values.length + places[p], 0);
      active[f] = Boolean(condition.active[row]);
      places[f] = active[f] ? chosen[f] : condition.off;
    });
  return { places, active };
}

// The cost or its logarithm, and the gradient of that in the coefficients.
function predict(model, places) {
  const columns = model.bases.map((basis) => basis.rows[places[model.places[basis.factor]]]);
  const x = model.terms.map((term) => term.reduce((product, [b, c]) => product * columns[b][c], 1));
  const { power, multiply, positive } = model;
  const plain = dot(x, model.estimates) / multiply;
  let value = plain, slope = 1 / multiply;
  if (positive && power !== 0) [value, slope] = [Math.log(plain) / power, slope / (power * plain)];
  if (model.share) value = Math.min(Math.max(value, 0), 1);
  const sizes = x.map(Math.abs);
  const unknown = model.aliases.some((a) => Math.abs(dot(x, a)) > 1e-6 * dot(sizes, a.map(Math.abs)));
  return { value: unknown ? NaN : value, gradient: x.map((entry) => entry * slope) };
}

// [value, low, high]: in per cent if every cost is positive, in points for a share, else in the cost's units.
// The planned model answers, unless the settings differ in a parameter that only the wider one has.
function compare({ factors, models }, first, second) {
  const model = models.find(({ places }) => first.every((x, f) => x === second[f] || places.includes(f)));
  const [a, b] = [first, second].map((chosen) => predict(model, settle(factors, chosen).places));
  const errors = model.root[0].map(() => 0);
  a.gradient.forEach((entry, t) => {
    const weight = entry - b.gradient[t];
    if (weight) model.root[t].forEach((r, k) => (errors[k] += weight * r));
  });
  const value = a.value - b.value, half = model.simultaneous * Math.hypot(...errors);
  return [value, value - half, value + half].map((x) =>
    model.positive ? 100 * Math.expm1(x) : model.share ? 100 * Math.min(Math.max(x, -1), 1) : x);
}

const digits = (x, count = 3) =>
  x.toLocaleString("en", { maximumSignificantDigits: count }).replace("-", "−");
const spell = (value) => (value === null ? "none" : typeof value === "number" ? digits(value, 4) : value);

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function ticks(low, high) {
  const rough = (high - low) / 4, unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((multiple) => multiple * unit >= rough * 0.8);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step + 0);
}

function plot(svg, points, now, xLabel, yLabel) {
  svg.replaceChildren();
  const known = points.filter((point) => point.every(Number.isFinite));
  if (known.length < 2) return;
  const ends = known.flatMap((point) => point.slice(2));
  const [left, right] = [known[0][0], known.at(-1)[0]];
  const bottom = Math.min(0, ...ends), top = Math.max(0, ...ends) || (bottom ? 0 : 1);
  const X = (x) => 52 + (292 * (x - left)) / (right - left), Y = (y) => 190 - (160 * (y - bottom)) / (top - bottom);
  const line = (rows, column) => rows.map((point) => `${X(point[0])},${Y(point[column])}`).join(" ");
  for (const y of ticks(bottom, top)) {
    add(svg, "line", { x1: 52, x2: 344, y1: Y(y), y2: Y(y), stroke: y ? "#dfe3e8" : "#59636e" });
    add(svg, "text", { x: 46, y: Y(y) + 4, "text-anchor": "end" }, digits(y));
  }
  for (const x of ticks(left, right)) add(svg, "text", { x: X(x), y: 208, "text-anchor": "middle" }, digits(x, 6));
  add(svg, "text", { x: 198, y: 226, "text-anchor": "middle" }, xLabel);
  add(svg, "text", { x: 0, y: 14 }, yLabel);
  add(svg, "polygon", { points: `${line(known, 2)} ${line([...known].reverse(), 3)}`, fill: "#0072b230" });
  add(svg, "polyline", { points: line(known, 1), fill: "none", stroke: "#0072b2", "stroke-width": 2 });
  if (now.every(Number.isFinite)) add(svg, "circle", { cx: X(now[0]), cy: Y(now[1]), r: 4.5, fill: "#d55e00" });
}

function sentence(study, unit, [value, low, high]) {
  if (!Number.isFinite(value)) return "The runs cannot estimate this difference.";
  if (low === 0 && high === 0) return "To the model, A and B are the same.";
  const signed = (x) => (x > 0 ? "+" : "") + digits(x) + unit;
  const verdict = low > 0 || high < 0 ? `${(value < 0) === study.maximise ? "B" : "A"} is better.` : "Neither is clearly better.";
  return `A changes ${study.response} by ${signed(value)} from B (${signed(low)} to ${signed(high)}). ${verdict}`;
}

// A menu or a slider whose value is a place among the factor's values.
function control(parent, factor, start) {
  if (!factor.planned && factor.role === "parameter")
    parent = parent.querySelector("details") ?? add(add(parent, "details"), "summary", {}, "More").parentNode;
  const label = add(parent, "label", {}, `${factor.name} `);
  const offered = factor.values.filter((value) => value !== null || !factor.condition);
  let input;
  if (offered.every((value) => typeof value === "number")) {
    const output = add(label, "output", {}, spell(factor.values[start]));
    input = add(label, "input", { type: "range", min: 0, max: offered.length - 1 });
    input.addEventListener("input", () => (output.textContent = spell(factor.values[input.value])));
  } else {
    input = add(label, "select");
    offered.forEach((value, place) => add(input, "option", { value: place }, spell(value)));
  }
  input.setAttribute("aria-label", factor.name);
  input.value = start;
  label.hidden = factor.role === "feature" && !factor.planned;
  return input;
}

function explorer(box) {
  const study = JSON.parse(box.querySelector("script").textContent), { factors } = study;
  const unit = study.models[0].positive ? "%" : study.models[0].share ? " points" : "";
  const [first, second, instance] = box.querySelectorAll("fieldset");
  const pairs = factors.map((factor) =>
    factor.role === "feature"
      ? Array(2).fill(control(instance, factor, factor.start))
      : [control(first, factor, factor.suggested), control(second, factor, factor.start)]);
  const slides = (f) => factors[f].role === "feature" && factors[f].planned && factors[f].values.some(Number.isFinite);
  const answer = box.querySelector(".answer"), svg = box.querySelector("svg");
  let along = factors.findIndex((_, f) => slides(f));
  instance.hidden = !instance.querySelector("label:not([hidden])");
  if (along < 0) svg.remove();

  function update() {
    const sides = [0, 1].map((side) => pairs.map((pair) => Number(pair[side].value)));
    sides.forEach((chosen, side) => settle(factors, chosen).active.forEach((on, f) => (pairs[f][side].disabled = !on)));
    const now = compare(study, ...sides);
    answer.textContent = sentence(study, unit, now);
    [answer.dataset.value, answer.dataset.low, answer.dataset.high] = now;
    if (along < 0) return;
    const { name, values } = factors[along];
    const points = values.map((x, place) => [x, ...compare(study, ...sides.map((chosen) => chosen.with(along, place)))]);
    plot(svg, points, [values[sides[0][along]], now[0]], name, `${study.response}: A against B ${unit && `(${unit.trim()})`}`);
  }

  pairs.forEach((pair, f) => new Set(pair).forEach((input) => input.addEventListener("input", () => {
    if (slides(f)) along = f;
    update();
  })));
  update();
}

document.querySelectorAll(".explorer").forEach(explorer);
