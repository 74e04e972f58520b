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

function refusalOf(event, files) {
  const { megabytes, tooLarge, folder } = document.getElementById("limit").dataset;
  const entries = [...(event.dataTransfer?.items ?? [])].map((item) => item.webkitGetAsEntry());
  const directory = entries.find((entry) => entry?.isDirectory);
  const large = files.find((file) => file.size > megabytes * 1e6);
  if (directory) return `${directory.name} ${folder}`;
  return large ? `${large.name} ${tooLarge}` : "";
}

// Gradio would refuse these too, but in English.
function checkFiles(event) {
  const files = [...(event.dataTransfer?.files ?? event.target.files ?? [])];
  if (!files.length) return;
  const refusal = document.getElementById("refusal");
  refusal.textContent = refusalOf(event, files);
  refusal.hidden = !refusal.textContent;
  if (refusal.hidden) return;
  refusal.scrollIntoView({ block: "nearest" });
  event.preventDefault();
  event.stopImmediatePropagation();
  if (event.target.files) event.target.value = "";
}

// Gradio takes a drop only in an empty box. One that has files gets these through its own button.
function addToFilledBox(event) {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault(); // or the browser would leave the page, to open the file
  const input = event.target.closest(".block:has(.file-preview)")?.querySelector("input[type=file]");
  if (!input) return;
  event.stopImmediatePropagation();
  input.files = event.dataTransfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

document.addEventListener("change", checkFiles, true);
document.addEventListener("drop", checkFiles, true);
document.addEventListener("drop", addToFilledBox, true);
document.addEventListener("dragover", (event) => event.preventDefault());

// The second half of a double click would decide a pair that no one has read.
document.addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest("#review button") && event.stopImmediatePropagation(),
  true,
);

// A key that is held down must not decide pairs that no one has read.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, input:not([type=checkbox], [type=radio])");
  const isPlainLetter = /^[a-z]$/i.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey);
  if (isTyping || !isPlainLetter || event.repeat) return;
  const button = document.querySelector(`#review .key-${event.key.toLowerCase()}`);
  if (button?.offsetParent) button.click();
});
