// The difference between two settings, worked out as `Model.compare` does. Text enters the page only as text.
"use strict";

const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);

const FORMS = {
  log: Math.log, sqrt: Math.sqrt, reciprocal: (x) => 1 / x, square: (x) => x * x,
  signed_cube_root: (x, origin) => Math.cbrt(x - origin),
};

function nearestPlace(values, value) {
  if (typeof value !== "number") return values.indexOf(value);
  const gaps = values.map((each) => (each === null ? Infinity : Math.abs(each - value)));
  return gaps.indexOf(Math.min(...gaps));
}

// The setting with null for each parameter whose condition fails.
function settle(factors, chosen) {
  const values = [...chosen];
  for (const _ of factors.filter((factor) => factor.condition))  // a pass for each generation of children
    factors.forEach(({ condition }, f) => {
      if (!condition) return;
      const place = (p) => Math.max(nearestPlace(factors[p].values, values[p]), 0);
      const row = condition.parents.reduce((index, p) => index * factors[p].values.length + place(p), 0);
      values[f] = condition.active[row] ? chosen[f] : null;
    });
  return values;
}

// A factor's columns at a value. Between two listed numbers they are a line in the factor's own form.
function columnsAt({ values, rows, form, origin }, value) {
  if (values.includes(value)) return rows[values.indexOf(value)];
  if (value === null) return rows[values.indexOf(origin)];
  if (typeof value !== "number") return rows[0].map(() => NaN);
  const numbers = values.filter((each) => each !== null), scale = (x) => (FORMS[form] ?? Number)(x, origin);
  const above = numbers.findIndex((each) => each > value), upper = above < 0 ? numbers.length - 1 : Math.max(above, 1);
  const share = (scale(value) - scale(numbers[upper - 1])) / (scale(numbers[upper]) - scale(numbers[upper - 1]));
  return rows[upper].map((entry, c) => share * entry + (1 - share) * rows[upper - 1][c]);
}

// The cost or its logarithm, and the gradient of that in the coefficients.
function predict(model, values) {
  const columns = model.bases.map((basis) => columnsAt(basis, values[model.places[basis.factor]]));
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
  const [a, b] = [first, second].map((chosen) => predict(model, settle(factors, chosen)));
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
const spell = (value) => (value === null ? "none" : typeof value === "number" ? digits(value, Number.isInteger(value) ? 15 : 4) : value);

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
  const [left, right] = [points[0][0], points.at(-1)[0]];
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
  const stretches = [[]];
  for (const point of points) known.includes(point) ? stretches.at(-1).push(point) : stretches.push([]);
  for (const part of stretches.filter((each) => each.length)) {
    add(svg, "polygon", { points: `${line(part, 2)} ${line([...part].reverse(), 3)}`, fill: "#0072b230" });
    add(svg, "polyline", { points: line(part, 1), fill: "none", stroke: "#0072b2", "stroke-width": 2 });
  }
  if (now.every(Number.isFinite)) add(svg, "circle", { cx: X(now[0]), cy: Y(now[1]), r: 4.5, fill: "#d55e00" });
}

// The features, if any, whose combination no instance comes near. Near is the next value that occurs, or
// within a tenth of the instances.
function neverRun({ tied }, values) {
  const nearTo = (column, x) => {
    if (typeof x !== "number") return (value) => String(value) === x;
    const sorted = column.map(Number).sort((a, b) => a - b), reach = Math.floor(sorted.length / 10);
    const from = sorted.findIndex((each) => each >= x), to = sorted.findLastIndex((each) => each <= x);
    const at = (place) => sorted[Math.min(Math.max(place, 0), sorted.length - 1)], middle = Math.round((from + to) / 2);
    const low = Math.min(at(to), at(middle - reach)), high = Math.max(at(from < 0 ? Infinity : from), at(middle + reach));
    const gap = (sorted.at(-1) - sorted[0]) / 10;  // a value that many instances share is no licence to jump
    return (value) => low <= value && value <= high && (value == at(to) || value == at(from) || Math.abs(value - x) <= gap);
  };
  return tied.find(({ places, rows }) => {
    const tests = places.map((f, c) => nearTo(rows.map((row) => row[c]), values[f]));
    return !rows.some((row) => row.every((value, c) => tests[c](value)));
  })?.places;
}

function sentence(study, unit, sides, [value, low, high]) {
  const { factors } = study, [a, b] = sides.map((chosen) => settle(factors, chosen));
  const named = (values, places) => places.filter((f) => values[f] !== null).map((f) => `${factors[f].name} = ${spell(values[f])}`).join(", ");
  const all = factors.map((_, f) => f), differing = all.filter((f) => a[f] !== b[f]);
  const unseen = neverRun(study, a);
  if (unseen) return `No instance was run with ${named(a, unseen).replaceAll(", ", " and ")}, so the runs say nothing about it.`;
  if (!differing.length) return "A and B are the same setting.";
  if (!Number.isFinite(value)) return "The runs cannot estimate this difference.";
  const signed = (x) => (x > 0 ? "+" : "") + digits(x) + unit;
  const shown = all.filter((f) => factors[f].role === "feature" && factors[f].planned);
  const verdict = low > 0 || high < 0 ? `${(value < 0) === study.maximise ? "B" : "A"} is better.` : "Neither is clearly better.";
  return `${shown.length ? `At ${named(a, shown)}, the` : "The"} ${study.response} with A (${named(a, differing)}) is ` +
    `${digits(Math.abs(value))}${unit} ${value < 0 ? "lower" : "higher"} than with B (${named(b, differing)}); ` +
    `the interval is ${signed(low)} to ${signed(high)}. ${verdict}`;
}

// A menu; or a slider with a box for typing. It holds the value, so a browser that restores a form changes nothing.
function control(parent, factor, start, changed) {
  if (!factor.planned && factor.role === "parameter")
    parent = parent.querySelector("details") ?? add(add(parent, "details"), "summary", {}, "More").parentNode;
  const row = add(parent, "div", { class: "control" }), named = { "aria-label": factor.name, autocomplete: "off" };
  add(row, "span", {}, factor.name);
  row.hidden = factor.role === "feature" && !factor.planned;
  const gaps = !factor.condition && factor.values.includes(null);
  const offered = [...factor.offered, ...(gaps ? [null] : [])], own = { value: start };
  const choose = (value) => ((own.value = value), changed());
  let box, picker;
  if (offered.every((value) => typeof value === "number")) {
    const [min, max] = [offered[0], offered.at(-1)];
    box = add(row, "input", { ...named, type: "text", inputmode: "decimal", "aria-label": `${factor.name}, typed` });
    picker = add(row, "input", { ...named, type: "range", min: 0, max: offered.length - 1 });
    box.addEventListener("change", () => {
      // A box of the type "number" would drop a decimal comma, and read 0,3 as 3.
      const grouped = /^-?[1-9]\d{0,2}(,\d{3})+(\.|$)/.test(box.value) && Math.max(max, -min) >= 1000;
      const read = Number(box.value.replace("−", "-").replaceAll(",", grouped ? "" : ".").trim() || NaN);
      const typed = Number.isFinite(read) ? read : own.value;
      choose(Math.min(Math.max(factor.integer ? Math.round(typed) : typed, min), max));
    });
  } else {
    if (!offered.includes(start)) own.value = row.hidden ? start : offered[nearestPlace(offered, start)];
    picker = add(row, "select", named);
    offered.forEach((value, place) => add(picker, "option", { value: place }, spell(value)));
  }
  picker.addEventListener("input", () => choose(offered[picker.value]));
  own.show = (active) => {
    picker.value = nearestPlace(offered, own.value);
    picker.disabled = !active;
    if (box) [box.value, box.disabled] = [factor.integer ? own.value : Number(own.value.toPrecision(6)), !active];
  };
  return own;
}

function explorer(box, number) {
  const data = box.querySelector("script").textContent, study = JSON.parse(data), { factors } = study;
  const { unit } = study;
  const [first, second, instance] = box.querySelectorAll("fieldset");
  const slides = (f) => factors[f].role === "feature" && factors[f].planned && factors[f].offered.some(Number.isFinite);
  const answer = box.querySelector(".answer"), svg = box.querySelector("svg");
  const key = `explorer ${location.pathname} ${number} ${data.length}`;
  let along = factors.findIndex((_, f) => slides(f)), kept;
  try { kept = JSON.parse(sessionStorage.getItem(key)); } catch { /* storage may be switched off */ }
  const pairs = factors.map((factor, f) => {
    const make = (parent, side) =>
      control(parent, factor, kept ? kept[side][f] : factor[side ? "second" : "first"], () => {
        if (slides(f)) along = f;
        const sides = update();
        try { sessionStorage.setItem(key, JSON.stringify(sides)); } catch { /* as above */ }
      });
    return factor.role === "feature" ? Array(2).fill(make(instance, 0)) : [make(first, 0), make(second, 1)];
  });
  instance.hidden = !instance.querySelector(".control:not([hidden])");
  if (along < 0) svg.remove();

  function update() {
    const sides = [0, 1].map((side) => pairs.map((pair) => pair[side].value));
    sides.forEach((chosen, side) =>
      settle(factors, chosen).forEach((value, f) => pairs[f][side].show(value !== null || !factors[f].condition)));
    const known = (a, b) => (neverRun(study, a) ? [NaN, NaN, NaN] : compare(study, a, b)), now = known(...sides);
    answer.textContent = sentence(study, unit, sides, now);
    answer.classList.toggle("notice", Boolean(neverRun(study, sides[0])));
    [answer.dataset.value, answer.dataset.low, answer.dataset.high] = now;
    if (along >= 0) {
      const { name, offered } = factors[along];
      const points = offered.map((x) => [x, ...known(...sides.map((chosen) => chosen.with(along, x)))]);
      plot(svg, points, [sides[0][along], now[0]], name, `${study.response}: A against B ${unit && `(${unit.trim()})`}`);
    }
    return sides;
  }

  addEventListener("pageshow", update);
  update();
}

document.querySelectorAll(".explorer").forEach(explorer);
