// The tabs. The address names the open one, so a reload keeps it and Back returns to the last.

export function connectTabs(root, onOpen) {
  const tabs = [...root.querySelectorAll("[role=tab]")];
  const panelOf = (tab) => document.getElementById(tab.getAttribute("aria-controls"));

  function showAddressed() {
    const addressed = document.getElementById(location.hash.slice(1));
    const open = addressed?.closest("[role=tabpanel]") ?? panelOf(tabs[0]);
    for (const tab of tabs) {
      tab.ariaSelected = panelOf(tab) === open;
      panelOf(tab).hidden = panelOf(tab) !== open;
    }
    onOpen(open.id);
  }

  for (const [place, tab] of tabs.entries()) {
    tab.addEventListener("click", () => {
      if (panelOf(tab).hidden) history.pushState(null, "", `#${panelOf(tab).id}`);
      showAddressed();
    });
    tab.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) tabs.at((place + step) % tabs.length).focus();
    });
  }
  addEventListener("popstate", showAddressed);
  showAddressed();
}
