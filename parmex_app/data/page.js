// Gradio takes the language of its own words from the browser, and ours is in the address.
Object.defineProperty(navigator, "language", { value: location.pathname.split("/")[2], configurable: true });

window.download = (address) => {
  if (address) Object.assign(document.createElement("a"), { href: address, download: "" }).click();
};

window.confirmed = () => {
  if (!confirm(document.querySelector("[data-confirm]").dataset.confirm)) throw new Error("Not confirmed");
  return [];
};

// A key that is held down must not decide pairs that no one has read.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, input:not([type=checkbox], [type=radio])");
  const isPlainLetter = /^[a-z]$/i.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey);
  if (isTyping || !isPlainLetter || event.repeat) return;
  const button = document.querySelector(`#review .key-${event.key.toLowerCase()}`);
  if (button?.offsetParent) button.click();
});
