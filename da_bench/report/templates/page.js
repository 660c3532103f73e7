const filters = document.getElementById("filters");

function applyFilters() {
  const { board, method, fidelity } = Object.fromEntries(new FormData(filters));
  const terms = method.toLowerCase().split(",").map((term) => term.trim()).filter(Boolean);
  for (const section of document.querySelectorAll("section")) {
    section.hidden = board !== "" && section.id !== board;
  }
  for (const row of document.querySelectorAll("tbody tr")) {
    const name = row.dataset.name.toLowerCase();
    const named = terms.length === 0 || terms.some((term) => name.includes(term));
    row.hidden = !named || (fidelity !== "" && row.dataset.fidelity !== fidelity);
  }
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const isText = heading.classList.contains("text");
  const current = heading.getAttribute("aria-sort");
  const ascending = current ? current === "descending" : isText;
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const sign = ascending ? 1 : -1;
  const compare = (first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (isText) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    // Cells without a number, partial means among them, stay last in either direction.
    const lacking = ("value" in b.dataset) - ("value" in a.dataset);
    return lacking || sign * (a.dataset.value - b.dataset.value) || 0;
  };
  body.append(...[...body.rows].sort(compare));
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
for (const heading of document.querySelectorAll("thead th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
applyFilters();
