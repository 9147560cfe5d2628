// A click on a heading sorts by its column, and a second click reverses that.
// In a column of numbers, the cells that have none stay last.
document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (!heading) return;
  const table = heading.closest("table");
  const cells = [...table.tBodies[0].rows].map((row) => row.cells[heading.cellIndex]);
  const hasValue = (cell) => "value" in cell.dataset;
  const isNumeric = cells.some(hasValue);
  const before = heading.getAttribute("aria-sort");
  const descends = before ? before === "ascending" : isNumeric;
  const sign = descends ? -1 : 1;
  const collator = new Intl.Collator("en", { numeric: true });
  cells.sort((a, b) =>
    isNumeric
      ? hasValue(b) - hasValue(a) || sign * (a.dataset.value - b.dataset.value) || 0
      : sign * collator.compare(a.textContent, b.textContent),
  );
  table.tBodies[0].append(...cells.map((cell) => cell.parentElement));
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
  table.classList.add("sorted");
});
