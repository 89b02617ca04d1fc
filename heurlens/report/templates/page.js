// Finding one's way: the menu, links into folded parts, the claims' filter, wide tables, and printing.

const menu = document.querySelector("nav details"), here = menu.querySelector("summary span");
const links = [...menu.querySelectorAll("a")], wide = matchMedia("(min-width: 1180px)");

function showPlace() {
  const passed = links.filter((link) => document.querySelector(link.hash).getBoundingClientRect().top < 90);
  const atEnd = scrollY > 0 && innerHeight + scrollY > document.documentElement.scrollHeight - 2;
  const current = (atEnd ? links : passed).at(-1) ?? links[0];
  if (current.hasAttribute("aria-current")) return;
  for (const link of links) link.removeAttribute("aria-current");
  current.setAttribute("aria-current", "location");
  here.textContent = [current.dataset.study, current.textContent].filter(Boolean).join(" › ");
  if (wide.matches) current.scrollIntoView({ block: "nearest" });
}

function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  for (let fold = target?.closest("details"); fold; fold = fold.parentNode.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

function markWideTables() {
  for (const box of document.querySelectorAll(".scroll"))
    box.parentNode.classList.toggle("scrolls", box.scrollWidth > box.clientWidth + 1);
}

function filterClaims(box) {
  const shown = box.querySelector("input:checked").value;
  for (const row of box.querySelectorAll("tr[data-verdict]")) row.hidden = shown !== "" && row.dataset.verdict !== shown;
  for (const source of box.querySelectorAll("tbody")) source.hidden = !source.querySelector("tr[data-verdict]:not([hidden])");
}

const fitMenu = () => (menu.open = wide.matches);
wide.addEventListener("change", fitMenu);
menu.addEventListener("click", (event) => event.target.closest("a") && fitMenu());
addEventListener("scroll", showPlace, { passive: true });
addEventListener("resize", markWideTables);
addEventListener("toggle", markWideTables, true);
addEventListener("hashchange", unfoldTarget);
for (const box of document.querySelectorAll(".claims")) {
  box.addEventListener("change", () => filterClaims(box));
  addEventListener("pageshow", () => filterClaims(box));
}

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("main details:not([open])")];
  for (const fold of folded) fold.open = true;
});
addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)));

fitMenu();
showPlace();
markWideTables();
