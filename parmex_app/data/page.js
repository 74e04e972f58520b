// Gradio's own words follow the browser's language. Ours is in the address, and only its module can be told so.
window.ready = async () => {
  document.body.dataset.ready = "";
  const loaded = performance.getEntriesByType("resource").map((entry) => entry.name);
  for (const address of loaded.filter((name) => /\/assets\/core-[^/]+\.js$/.test(name))) {
    (await import(address)).changeLocale?.(location.pathname.split("/")[2]);
  }
};

window.download = (address) => {
  if (address) Object.assign(document.createElement("a"), { href: address, download: "" }).click();
};

window.showResult = () => {
  const controls = [...document.querySelectorAll(".controls")].find((row) => row.offsetParent);
  setTimeout(() => controls.scrollIntoView({ behavior: "smooth" }), 200);
};

window.confirmed = () => {
  if (!confirm(document.getElementById("limit").dataset.confirm)) throw new Error("Not confirmed");
  return [];
};

// The server refuses a large file too, but Gradio would say so in English.
function refuseLargeFiles(event) {
  const files = [...(event.dataTransfer?.files ?? event.target.files ?? [])];
  if (!files.length) return;
  const { megabytes, tooLarge } = document.getElementById("limit").dataset;
  const large = files.find((file) => file.size > megabytes * 1e6);
  const refusal = document.getElementById("refusal");
  refusal.hidden = !large;
  if (!large) return;
  refusal.textContent = `${large.name} ${tooLarge}`;
  refusal.scrollIntoView({ block: "nearest" });
  event.preventDefault();
  event.stopImmediatePropagation();
  if (event.target.files) event.target.value = "";
}
document.addEventListener("change", refuseLargeFiles, true);
document.addEventListener("drop", refuseLargeFiles, true);

// A key that is held down must not decide pairs that no one has read.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, input:not([type=checkbox], [type=radio])");
  const isPlainLetter = /^[a-z]$/i.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey);
  if (isTyping || !isPlainLetter || event.repeat) return;
  const button = document.querySelector(`#review .key-${event.key.toLowerCase()}`);
  if (button?.offsetParent) button.click();
});
