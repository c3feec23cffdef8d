// Every page works without this. It only says that the next one is on its way, and keeps a form from being sent twice.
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
