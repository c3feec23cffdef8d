// Every page works without this. It says that the next one is on its way, keeps a form from being sent twice,
// and ticks whole lists.
const loading = document.getElementById("loading");

addEventListener("submit", (event) => {
  if (loading.textContent && event.target.method === "post") event.preventDefault();
  else loading.textContent = "Working…";
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not(.skip, [download])");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) loading.textContent = "Loading…";
});

for (const end of ["pageshow", "hashchange"]) addEventListener(end, () => (loading.textContent = ""));
addEventListener("keydown", (event) => event.key === "Escape" && (loading.textContent = ""));

for (const bar of document.querySelectorAll(".ticking")) {
  const form = bar.closest("form");
  const boxes = [...form.querySelectorAll(`[type=checkbox][name=${bar.dataset.name}]`)];
  const count = () => (bar.firstElementChild.textContent = `${boxes.filter((box) => box.checked).length} of ${boxes.length} ticked`);
  bar.addEventListener("click", ({ target }) => {
    if (target.value) for (const box of boxes) box.checked = target.value === "all";
    count();
  });
  form.addEventListener("change", count);
  addEventListener("pageshow", count);
  bar.hidden = false;
  count();
}
