// The page is whole without this file. It adds tabs, sorting, and MPA and CFD for the ticked entries.

function setUpTabs() {
  const nav = document.querySelector("nav");
  const tabs = [...nav.querySelectorAll("a")];
  const panelOf = (tab) => document.getElementById(tab.hash.slice(1));

  function show(chosen) {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
      panelOf(tab).hidden = tab !== chosen;
    }
  }
  function choose(tab) {
    show(tab);
    tab.focus();
    history.replaceState(null, "", tab.hash);
    document.getElementById("language").hash = tab.hash;
  }
  const showLinked = () => show(tabs.find((tab) => tab.hash === location.hash) ?? tabs[0]);

  nav.setAttribute("role", "tablist");
  tabs.forEach((tab, place) => {
    tab.setAttribute("role", "tab");
    tab.setAttribute("aria-controls", panelOf(tab).id);
    panelOf(tab).setAttribute("role", "tabpanel");
    tab.addEventListener("click", (event) => {
      event.preventDefault();
      choose(tab);
    });
    tab.addEventListener("keydown", (event) => {
      const target = { ArrowRight: place + 1, ArrowLeft: place - 1, Home: 0, End: -1 }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      choose(tabs.at(target % tabs.length));
    });
  });
  addEventListener("hashchange", showLinked);
  showLinked();
}

function setUpSorting(heading) {
  const table = heading.closest("table");
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const flipped = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
    const order = flipped ?? heading.dataset.sort;
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
    const value = (row) => row.cells[heading.cellIndex].dataset.value;
    const compare = heading.classList.contains("name") ? (a, b) => a.localeCompare(b) : (a, b) => a - b;
    const sign = order === "ascending" ? 1 : -1;
    table.tBodies[0].append(...[...table.tBodies[0].rows].sort((a, b) => sign * compare(value(a), value(b))));
  });
}

function together(errors) {
  const systems = errors.length;
  const failures = [...errors[0]].map((_, pair) => errors.filter((own) => own[pair] === "1").length);
  const failed = failures.filter((count) => count > 0);
  const diversity = failed.reduce((sum, count) => sum + (systems - count) / (systems - 1), 0);
  return {
    mpa: failures.filter((count) => count < systems).length / failures.length,
    cfd: failed.length ? diversity / failed.length : 0,
  };
}

function setUpTicks(board) {
  const output = board.querySelector("output");
  function update() {
    const errors = [...board.querySelectorAll("input:checked")].map((box) => box.dataset.errors);
    if (errors.length < 2) {
      output.textContent = output.dataset.tooFew;
      return;
    }
    const { mpa, cfd } = together(errors);
    output.textContent = `${errors.length} ${output.dataset.entries}: MPA ${mpa.toFixed(4)}, CFD ${cfd.toFixed(4)}`;
  }
  for (const box of board.querySelectorAll("input")) box.hidden = false;
  board.addEventListener("change", update);
  addEventListener("pageshow", update); // a browser restores the ticks when the reader comes back
  update();
}

setUpTabs();
document.querySelectorAll("[data-sort]").forEach(setUpSorting);
document.querySelectorAll(".board").forEach(setUpTicks);
